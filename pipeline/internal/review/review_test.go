package review

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

func TestKeep(t *testing.T) {
	change := parse("a.go", "@@ -1,6 +1,5 @@\n sum := 0\n-for i := 1; i < n; i++ {\n+for i := range n {\n }\n-mu.Unlock()\n return sum\n")
	review := &record.Review{}
	keep(review, reply{Findings: []record.Finding{
		{File: "a.go", Line: 9, Quote: "for i := range n {", Problem: "New.", Severity: "odd"},
		{File: "a.go", Line: 2, Quote: "for i := 1; i < n", Problem: "About the old code.", Severity: "critical"},
		{File: "a.go", Line: 4, Quote: "mu.Unlock()", Problem: "It is needed.", Severity: "critical"},
		{File: "a.go", Line: 1, Quote: "sum := 0", Problem: "Unchanged."},
	}}, change)
	got := fmt.Sprintln(review.Dropped)
	for _, f := range review.Findings {
		got += fmt.Sprintln(f.Severity, f.Line, f.Problem)
	}
	if want := "2\nimprovement 2 New.\ncritical 4 On a line that this change removes: It is needed.\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestMissingMustQuoteTheRequestInEveryPart(t *testing.T) {
	const request = "Add `mul`, div and power.\n\n- [ ] Größe prüfen\n- [ ] 添加除法功能"
	for want, parts := range map[string][]string{
		"[{div and Power Absent.}]": {`[{"quote": "div and Power", "problem": "Absent."}, {"quote": "add logging"}, {"quote": "pow"}, {"quote": "..."}]`},
		"[{Add mul ... power }]":    {`["Add mul ... power"]`},
		"[{größe prüfen } {除法 }]":   {`["größe prüfen", "除法"]`},
		"[{power }]":                {`["mul", "power"]`, `["div and power"]`},
	} {
		replies := make([]reply, len(parts))
		for i, part := range parts {
			if err := json.Unmarshal([]byte(part), &replies[i].Missing); err != nil {
				t.Fatal(err)
			}
		}
		if got := fmt.Sprint(missing(replies, request)); got != want {
			t.Errorf("%s: got %s, want %s", parts, got, want)
		}
	}
}

func TestHunksAreSetApart(t *testing.T) {
	got := parse("a.go", "@@ -1 +1 @@\n-a\n+b\n@@ -9 +9 @@\n+c\n").parts(1000)
	if want := "[a.go\n-a\n1 +b\n...\n9 +c\n]"; fmt.Sprint(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAHunkNamesItsDefinition(t *testing.T) {
	defs := lang.Scan("a.py", []byte("class A:\n    def f(self):\n        a = 1\n        b = 2\n        return b\n"))
	got := parse("a.py", "@@ -4,2 +4,2 @@\n b = 2\n-return a\n+return b\n").placed(defs).parts(1000)
	if want := "[a.py\n... in A.f\n4  b = 2\n-return a\n5 +return b\n]"; fmt.Sprint(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnObjectionFindsItsTest(t *testing.T) {
	changed := []record.Expectation{{Test: "a.py > test_vat"}, {Test: "a.py > test_sum"}}
	objected, accepted := objections([]reply{{Objections: []claim{{Test: "test_sum", Problem: "Not asked."}}}}, changed)
	if got := fmt.Sprint(objected, accepted); got != "[{a.py > test_sum Not asked.}] [a.py > test_vat]" {
		t.Error(got)
	}
}
