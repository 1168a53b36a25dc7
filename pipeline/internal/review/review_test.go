package review

import (
	"fmt"
	"testing"

	"github.com/pullwright/pullwright/internal/audit"
)

func TestKeep(t *testing.T) {
	change, review := parse("a.go", "@@ -1,3 +1,3 @@\n sum := 0\n-for i := 1; i < n; i++ {\n+for i := range n {\n }\n"), &audit.Review{}
	keep(review, reply{Findings: []audit.Finding{
		{File: "a.go", Line: 9, Quote: "for i := range n {", Problem: "New.", Severity: "odd"},
		{File: "a.go", Line: 2, Quote: "for i := 1; i < n", Problem: "Old.", Severity: "critical"},
		{File: "a.go", Line: 1, Quote: "sum := 0", Problem: "Unchanged."},
	}}, change)
	got := fmt.Sprintln(review.Dropped)
	for _, f := range review.Findings {
		got += fmt.Sprintln(f.Severity, f.Line, f.Problem)
	}
	if want := "1\nimprovement 2 New.\ncritical 2 On a line that this change removes: Old.\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
