package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
)

var expectationWords = map[string]string{
	record.ExpectationChanged:  "the old form fails on this code",
	record.ExpectationLoosened: "loosened or rewritten, and no proof",
	record.ExpectationRemoved:  "deleted",
}

// shownExpectations is how many changed expectations the opening shows. Results has the others.
const shownExpectations = 3

// expectations shows what the existing tests demanded, and what they demand now.
func expectations(p *page, changed []record.Expectation) {
	oldAndNew(p, changed[:min(len(changed), shownExpectations)])
	if len(changed) > shownExpectations {
		var names []string
		for _, e := range changed[shownExpectations:] {
			names = append(names, e.Test)
		}
		p.paragraph("Also changed, and shown under Results: %s", codes(names))
	}
}

func oldAndNew(p *page, changed []record.Expectation) {
	for _, e := range changed {
		p.paragraph("**Changed expectation** in %s: %s", code(e.Test), expectationWords[e.Kind])
		p.fence("diff", marked("- ", e.Old)+marked("+ ", e.New))
	}
}

func marked(mark, lines string) (out string) {
	for line := range strings.Lines(lines) {
		out += mark + strings.TrimSuffix(line, "\n") + "\n"
	}
	return out
}

func suspects(p *page, found []record.Suspect) {
	var lines []string
	for _, s := range found {
		lines = append(lines, fmt.Sprintf("%s: %s %s", code(fmt.Sprintf("%s:%d", s.File, s.Line)), code(s.Quote), plain(s.Problem)))
	}
	p.headed("Warning: this code seems written for the tests", lines)
}

func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}
