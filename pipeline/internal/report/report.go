// Package report renders a record as GitHub-flavoured Markdown. It reads nothing but the record.
package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/text"
)

// brevity is how much a page leaves out. Each level also leaves out what the ones before it do.
type brevity int

const (
	whole brevity = iota
	noTrivia
	noDiffs
	noOutput
	noHistory
	summaryOnly
	verdictOnly
)

// Markdown opens with what a reviewer needs in ten seconds, and folds the long parts.
func Markdown(r *audit.Record) string { return render(r, whole, "") }

// Within is the report in at most limit code points. It drops whole parts, least important first, so it stays
// valid Markdown. If it drops any, it adds where, a sentence that says where the whole report is.
func Within(r *audit.Record, limit int, where string) string {
	for level := whole; level <= verdictOnly; level++ {
		if markdown := render(r, level, where); utf8.RuneCountInString(markdown) <= limit {
			return markdown
		}
	}
	headline, _ := r.Summary()
	return string([]rune(headline)[:min(len(headline), max(limit, 0))])
}

func render(r *audit.Record, level brevity, where string) string {
	p := &page{brevity: level}
	headline, detail := r.Summary()
	p.paragraph("# %s: %s", headline, plain(r.Request.Title))
	p.paragraph("%s", plain(detail))
	if level < verdictOnly {
		summary(p, r)
	}
	if level > whole {
		p.paragraph("This report is shortened. %s", where)
	}
	for i, section := range []struct {
		title  string
		dropAt brevity
		write  func(*page, *audit.Record)
	}{
		{"Problem and scope", summaryOnly, problem}, {"Critic trail", noHistory, criticTrail}, {"Plan", noHistory, plan},
		{"Results", summaryOnly, results}, {"Self-corrections", noHistory, corrections}, {"Files changed", summaryOnly, files},
	} {
		if level < section.dropAt {
			p.paragraph("## %d. %s", i+1, section.title)
			section.write(p, r)
		}
	}
	p.fold(noTrivia, "About this run", func() { about(p, r) })
	return strings.TrimSuffix(p.String(), "\n")
}

func summary(p *page, r *audit.Record) {
	suspects(p, r.Proof().Suspects)
	expectations(p, r.Proof().Expectations)
	if r.Outcome == audit.NeedsInput {
		p.labelled("Questions", r.Stage1().Questions)
	}
	if r.Stage1().Breaker.State == audit.Recovered {
		p.labelled("Unresolved critiques", r.Stage1().Breaker.Unresolved)
	}
	if lines := evidence(r); len(lines) > 0 {
		p.paragraph("**Evidence**")
		p.bullets(lines)
	}
	if lines := concerns(r); len(lines) > 0 {
		p.paragraph("**Look at**")
		p.bullets(lines)
	}
	if r.Stage1().Direct {
		p.paragraph("Quick effort: the request is one small task, so no model refined, judged, planned or reviewed it.")
	}
	p.paragraph("%s", figures(r))
}

// figures is the one line of numbers.
func figures(r *audit.Record) string {
	var scores []string
	for _, round := range r.Stage1().Rounds {
		if round.Critique != nil {
			scores = append(scores, fmt.Sprint(round.Critique.Score))
		}
	}
	corrected := 0
	for _, result := range r.Results {
		corrected += result.Corrections()
	}
	return strings.Join([]string{
		duration(r.Seconds), "breaker " + plain(r.Stage1().Breaker.State), "scores " + cmp.Or(strings.Join(scores, " → "), "none"),
		text.Count(corrected, "correction"), text.Count(len(r.Files), "file"),
		fmt.Sprintf("%d tokens read, %d written", r.Tokens.Read, r.Tokens.Written),
	}, " · ")
}

func about(p *page, r *audit.Record) {
	lines := []string{fmt.Sprintf("Run %s, started %s", code(r.RunID), r.StartedAt.UTC().Format("2006-01-02 15:04 UTC"))}
	if r.Base == "" {
		lines = append(lines, "Base: a repository with no commit")
	} else {
		lines = append(lines, strings.TrimSpace("Base: "+code(audit.Short(r.Base))+" "+code(r.BaseName)))
	}
	if r.Head != "" {
		lines = append(lines, "Head: "+code(audit.Short(r.Head))+" "+code(r.Branch))
	}
	for _, tool := range slices.Sorted(maps.Keys(r.Tools)) {
		lines = append(lines, plain(tool+" "+r.Tools[tool]))
	}
	if s := r.Sandbox; s != nil {
		lines = append(lines, "Sandbox: "+plain(strings.Join(append([]string{s.Mechanism}, s.InForce...), "; ")))
	}
	for _, change := range r.ModelChanges {
		lines = append(lines, fmt.Sprintf("%s took over from %s for %s (%s)", code(change.To), code(change.From), plain(change.Where), plain(change.Reason)))
	}
	p.bullets(lines)
	var rows [][]string
	for _, c := range r.Calls {
		rows = append(rows, []string{code(c.Key), code(c.Model), fmt.Sprint(c.Tokens.Read), fmt.Sprint(c.Tokens.Written), fmt.Sprintf("%.1f", c.Seconds), plain(c.Ending)})
	}
	if len(rows) > 0 {
		p.table([]string{"Call", "Model", "Read", "Written", "Seconds", "Ending"}, rows)
	}
}
