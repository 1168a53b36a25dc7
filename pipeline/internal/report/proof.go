package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
)

var expectationWords = map[string]string{
	audit.ExpectationChanged:  "the old form fails on this code",
	audit.ExpectationLoosened: "loosened or rewritten, and no proof",
	audit.ExpectationRemoved:  "deleted",
}

// expectations shows what the existing tests demanded, and what they demand now. The first few are never folded.
func expectations(p *page, changed []audit.Expectation) {
	const unfolded, most = 3, 40
	show := func(some []audit.Expectation) {
		for _, e := range some {
			p.paragraph("%s: %s", code(e.Test), expectationWords[e.Kind])
			p.fence("diff", marked("- ", e.Old)+marked("+ ", e.New))
		}
	}
	if len(changed) == 0 {
		return
	}
	p.paragraph("**Changed expectations**")
	show(changed[:min(len(changed), unfolded)])
	if len(changed) > unfolded {
		var names []string
		for _, e := range changed[unfolded:] {
			names = append(names, e.Test)
		}
		p.paragraph("Also: %s", codes(names))
		p.fold(noOutput, "Their old and new forms", func() { show(changed[unfolded:min(len(changed), most)]) })
	}
}

func marked(mark, lines string) (out string) {
	for line := range strings.Lines(lines) {
		out += mark + strings.TrimSuffix(line, "\n") + "\n"
	}
	return out
}

func suspects(p *page, found []audit.Suspect) {
	var lines []string
	for _, s := range found {
		lines = append(lines, fmt.Sprintf("%s: %s %s", code(fmt.Sprintf("%s:%d", s.File, s.Line)), code(s.Quote), plain(s.Problem)))
	}
	if len(lines) > 0 {
		p.paragraph("**Warning: this code seems written for the tests**")
		p.bullets(lines)
	}
}

func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}
