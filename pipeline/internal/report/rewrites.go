package report

import (
	"fmt"

	"github.com/pullwright/pullwright/internal/record"
)

// tested says which commits the evidence is about, once they are no longer the attempts' own.
func tested(r *record.Record) []string {
	if len(r.Rewrites) == 0 || r.Final == nil {
		return nil
	}
	line := fmt.Sprintf("Tested: the files of %s, against the base %s.", code(record.Short(r.Head)), code(record.Short(r.Base)))
	if r.Base == "" {
		line = fmt.Sprintf("Tested: the files of %s.", code(record.Short(r.Head)))
	}
	if update := r.LastUpdate(); update != nil {
		var earlier []string
		for _, result := range r.Results[:min(max(update.Results, 0), len(r.Results))] {
			earlier = append(earlier, result.Commits()...)
		}
		var stale []string
		checked := append(r.OnBranch([]string{update.NewHead}), r.Head)
		for _, commit := range r.OnBranch(earlier) {
			if commit != checked[0] && commit != r.Head {
				stale = append(stale, record.Short(commit))
			}
		}
		if len(stale) > 0 {
			line += " Tested only on an earlier base: " + codes(stale) + "."
		}
	}
	return []string{line}
}

// rewrites lists the squashes and updates.
func rewrites(p *page, r *record.Record) {
	if len(r.Rewrites) == 0 {
		return
	}
	var rows [][]string
	for _, w := range r.Rewrites {
		base, checks := code(record.Short(w.OldBase)), "the same files"
		if w.Kind != record.Squash {
			base, checks = base+" → "+code(record.Short(w.NewBase)), "repeated; tests: "+plain(w.Tests)
		}
		for _, check := range w.Checks {
			if check.Status != record.StatusPassed {
				checks += "; " + plain(fmt.Sprintf("%s %s: %s", check.Name, check.Status, check.Detail))
			}
		}
		rows = append(rows, []string{plain(w.Kind), base, code(record.Short(w.OldHead)) + " → " + code(record.Short(w.NewHead)), checks})
	}
	p.paragraph("The branch was tidied, updated or checked again. The commits above stay under %s.", code("refs/pullwright/runs/"+r.RunID))
	p.table([]string{"Step", "Base", "Head", "Checks"}, rows)
	for _, w := range r.Rewrites {
		conflicts(p, w)
	}
}

// conflicts explains how a merge was resolved.
func conflicts(p *page, w *record.Rewrite) {
	if len(w.Conflicts) == 0 {
		return
	}
	p.paragraph("The merge %s had conflicts with %s. Its checks hold.", code(record.Short(w.NewHead)), code(record.Short(w.NewBase)))
	if w.Explanation != "" {
		p.paragraph("The model says: %s", plain(w.Explanation))
	}
	for _, c := range w.Conflicts {
		if p.paragraph("%s was resolved by %s.", code(c.Path), plain(c.By)); c.Diff != "" {
			p.paragraph("Against this branch's side:")
			p.fence("diff", c.Diff)
		}
	}
	if len(w.AlsoChanged) > 0 {
		p.paragraph("The resolution also changed %s.", codes(w.AlsoChanged))
	}
}
