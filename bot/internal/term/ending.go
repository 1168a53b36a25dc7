package term

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/nextstep"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// Ending prints a run's last lines: what happened, what was kept, and what to type next.
func Ending(out *os.File, r *record.Record, reportPath, repo string) {
	paint, pass := paletteFor(out), r.Stage1()
	lines := []string{""}
	if nextstep.PlanWaits(r) {
		lines = append(append(lines, planLines(pass, paint)...), "")
	}
	if round := r.Round(); round != nil {
		for _, task := range round.Tasks {
			if result := r.Result(task.ID); result != nil && result.Answer() != "" {
				lines = append(lines, "The model answers: "+text.Clean(result.Answer()), "")
			}
		}
	}
	headline, detail := r.Summary()
	colour := paint.warn
	if r.Verdict == record.VerdictPassed || headline == "Planned" {
		colour = paint.good
	} else if r.Outcome == record.Failed || r.Outcome == record.Errored {
		colour = paint.bad
	}
	if r.Outcome == record.Errored { // the error itself has just been printed
		detail = "What was done is kept."
	}
	lines = append(lines, colour(headline+".")+" "+text.Line(detail, 1000))
	if r.Outcome == record.NeedsInput {
		for i, question := range pass.Questions {
			lines = append(lines, fmt.Sprintf("  %d. %s", i+1, text.Line(question, 600)))
		}
	}
	if tests := r.Proof().Tests; r.Verdict == record.VerdictPassed && len(tests) > 0 {
		lines = append(lines, "Proof:  "+text.Line(strings.Join(tests, ", "), 200))
	}
	lines = append(lines, cautions(r.Proof(), paint)...)
	if r.Review != nil && len(r.Review.Findings) > 0 {
		worst := r.Review.Findings[0]
		lines = append(lines, fmt.Sprintf("Review: %s by the model, unchecked. The first (%s): %s", text.Count(len(r.Review.Findings), "finding"), text.Line(worst.Severity, 20), text.Line(worst.Problem, 160)))
	}
	if r.Head != "" {
		lines = append(lines, fmt.Sprintf("Branch: %s (%s)", text.Line(r.Branch, 200), extent(r)))
		if r.Snapshot != "" && r.Snapshot == r.Base {
			lines = append(lines, "        It also holds your uncommitted work, so apply it rather than merge or push it.")
		}
	}
	lines = append(lines,
		fmt.Sprintf("Run:    %s, %s, %d tokens read, %d written", r.RunID, clock(r.Seconds), r.Tokens.Read, r.Tokens.Written),
		"Report: "+reportPath, "Next:")
	for _, command := range nextstep.Commands(r, repo) {
		lines = append(lines, "  "+command)
	}
	fmt.Fprintln(out, strings.Join(lines, "\n"))
}

// cautions are the first few changed expectations and pieces of code that seem written for the tests.
func cautions(proof record.Proof, paint palette) (lines []string) {
	const most = 3
	for _, e := range proof.Expectations[:min(len(proof.Expectations), most)] {
		lines = append(lines, paint.warn("Changed expectation")+" in "+text.Line(e.Test, 200)+":",
			"  old: "+cmp.Or(text.Line(e.Old, 160), "nothing"), "  new: "+cmp.Or(text.Line(e.New, 160), "nothing"))
	}
	for _, s := range proof.Suspects[:min(len(proof.Suspects), most)] {
		lines = append(lines, fmt.Sprintf("%s %s:%d: %s", paint.warn("Look at"), text.Line(s.File, 200), s.Line, text.Line(s.Problem, 200)))
	}
	return lines
}

// extent counts the commits only while the record's are the branch's.
func extent(r *record.Record) string {
	files, commits := text.Count(len(r.Files), "file"), r.OnBranch(r.Commits())
	if len(r.Adopted) > 0 || !slices.Contains(commits, r.Head) {
		return files
	}
	return text.Count(len(commits), "commit") + ", " + files
}
