package report

import (
	"fmt"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// lookups lists the stops for the environment, every query that left the machine, and every source that a prompt got.
func lookups(p *page, r *record.Record) {
	for _, fault := range r.Faults {
		p.paragraph("The run stopped for a fault of the environment, %s: %s", code(fault.Issue), code(fault.Line))
	}
	var lines []string
	for _, l := range r.Lookups {
		what, result := "Looked up", codes(l.Sources)+", in "+text.Count(len(l.Calls), "prompt")
		if l.Kind == record.LookupSearch {
			what = "Searched the web for"
		}
		switch {
		case l.Error != "":
			result = "failed, as " + plain(l.Error)
		case len(l.Sources) == 0:
			result = "nothing found"
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", what, code(l.Query), result))
	}
	p.headed("References", lines)
}
