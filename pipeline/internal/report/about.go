package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
)

func about(p *page, r *record.Record) {
	lines := []string{fmt.Sprintf("Run %s, started %s", code(r.RunID), r.StartedAt.UTC().Format("2006-01-02 15:04 UTC"))}
	if r.Base == "" {
		lines = append(lines, "Base: a repository with no commit")
	} else {
		lines = append(lines, strings.TrimSpace("Base: "+code(record.Short(r.Base))+" "+code(r.BaseName)))
	}
	if r.Head != "" {
		lines = append(lines, "Head: "+code(record.Short(r.Head))+" "+code(r.Branch))
	}
	for _, tool := range slices.Sorted(maps.Keys(r.Tools)) {
		lines = append(lines, plain(tool+" "+r.Tools[tool]))
	}
	if s := r.Sandbox; s != nil {
		lines = append(lines, "Sandbox: "+plain(strings.Join(append([]string{s.Mechanism}, s.InForce...), "; ")))
	}
	for _, change := range r.ModelChanges {
		line := fmt.Sprintf("%s took over from %s for %s (%s)", code(change.To), code(change.From), plain(change.Where), plain(change.Reason))
		if !change.At.IsZero() {
			line += " at " + clock(change.At)
		}
		lines = append(lines, line)
	}
	p.headed("About this run", lines)
	var rows [][]string
	for _, c := range r.Calls {
		rows = append(rows, []string{code(c.Key), code(c.Model), fmt.Sprint(c.Tokens.Read), fmt.Sprint(c.Tokens.Written), fmt.Sprintf("%.1f", c.Seconds), plain(c.Ending)})
	}
	if len(rows) > 0 {
		p.table([]string{"Call", "Model", "Read", "Written", "Seconds", "Ending"}, rows)
	}
}
