package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// advice is what the model was told about its last reply. Self-corrections has it.
var advice = regexp.MustCompile(`(could not be used) \(.*?\)\.( Task |$)`)

// opening is all that is not folded: the verdict, what changed, the proof, what to look at, and the next step.
func opening(p *page, r *record.Record) {
	headline, detail := r.Summary()
	p.paragraph("# %s: %s", headline, prose(r.Request.Title))
	p.paragraph("%s", prose(advice.ReplaceAllString(detail, "$1.$2")))
	if added := newDependencies(r); len(added) > 0 {
		p.paragraph("**New dependency:** %s", strings.Join(added, "; "))
	}
	whatChanged(p, r)
	if lines := evidence(r); len(lines) > 0 {
		label := "Checks"
		if r.Outcome == record.Passed && len(r.Proof().Tests) > 0 {
			label = "Proof"
		}
		p.paragraph("**%s:** %s", label, strings.Join(lines, " "))
	}
	suspects(p, r.Proof().Suspects)
	expectations(p, r.Proof().Expectations)
	if r.Outcome == record.NeedsInput {
		p.labelled("Questions", r.Stage1().Questions)
	}
	if r.Stage1().Breaker.State == record.Recovered {
		p.labelled("Unresolved critiques", r.Stage1().Breaker.Unresolved)
	}
	p.headed("Look at", concerns(r))
	p.paragraph("**Next:** %s", nextStep(r))
}

// whatChanged is the review's summary of the final diff. Without one, it lists the changed definitions.
func whatChanged(p *page, r *record.Record) {
	if r.Review != nil && r.Review.Summary != "" {
		p.paragraph("**What changed**, in the model's words: %s", prose(r.Review.Summary))
		return
	}
	const most = 4
	var lines []string
	for _, f := range r.Files[:min(len(r.Files), most)] {
		lines = append(lines, code(f.Path)+": "+cmp.Or(r.Edits(f, codes), fmt.Sprintf("%s, +%d −%d", plain(f.Status), f.Added, f.Removed)))
	}
	if len(r.Files) > most {
		lines = append(lines, text.Count(len(r.Files)-most, "more file")+", under Files changed")
	}
	p.headed("What changed", lines)
	tasks := r.Tasks()
	if i := slices.IndexFunc(tasks, func(task record.Task) bool { return task.Why != "" }); i >= 0 && len(lines) > 0 {
		p.paragraph("**Why**, in the model's words: %s", prose(tasks[i].Why))
	}
}

func newDependencies(r *record.Record) (lines []string) {
	for _, rule := range r.Libraries {
		switch {
		case rule.Unapproved:
			lines = append(lines, code(rule.Name)+", which the request names, is added only once a maintainer approves. Check that it is the package you mean.")
		case rule.New:
			lines = append(lines, code(rule.Name)+", which the request names.")
		}
	}
	if i := slices.IndexFunc(r.Tasks(), func(task record.Task) bool { return task.Kind == record.KindLibraries }); i >= 0 && len(lines) == 0 {
		return []string{prose(r.Tasks()[i].Description)}
	}
	return lines
}

func nextStep(r *record.Record) string {
	resume, answer, revise := code("pullwright resume "+r.RunID), code("pullwright resume "+r.RunID+` -m "…"`), code("pullwright revise "+r.RunID+` -m "…"`)
	approve := resume
	if r.Forge != nil {
		approve, resume, answer, revise = "`/pullwright approve`", "`/pullwright retry`", "a comment", "`/pullwright fix …`"
	}
	switch pass := r.Stage1(); {
	case r.Outcome == record.NeedsInput && pass.Asks():
		return "answer the questions with " + answer + "."
	case r.Outcome == record.NeedsInput, r.Outcome == record.Passed && r.PlanOnly:
		return "read the plan below, and build it with " + approve + "."
	case r.Outcome == record.Running:
		return "wait or, if no process is working on it, go on with " + resume + "."
	case !r.Finished():
		return "go on with " + resume + "."
	case r.Verdict == record.VerdictIncomplete:
		return "do not merge yet. Finish the change by hand, or say what is missing with " + revise + "."
	case r.Outcome == record.Failed:
		return "do not merge. Self-corrections has each error. Mend it by hand, or give a hint with " + revise + "."
	case r.Verdict == record.VerdictUnproven, r.Verdict == record.VerdictUntested:
		return "check by hand that it does what was asked, or ask for a test with " + revise + "."
	}
	return "read the diff and merge it, or ask for changes with " + revise + "."
}
