package term

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/text"
)

// Ending prints a run's last lines: what happened, what was kept, and what to type next.
func Ending(out *os.File, r *audit.Record, reportPath, repo string) {
	paint, pass := paletteFor(out), r.Stage1()
	lines := []string{""}
	waits := pass.Plan != nil && !r.Building() && (r.Outcome == audit.Passed || r.Outcome == audit.NeedsInput)
	if waits {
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
	if r.Verdict == audit.VerdictPassed || headline == "Planned" {
		colour = paint.good
	} else if r.Outcome == audit.Failed || r.Outcome == audit.Errored {
		colour = paint.bad
	}
	if r.Outcome == audit.Errored { // the error itself has just been printed
		detail = "What was done is kept."
	}
	lines = append(lines, colour(headline+".")+" "+text.Line(detail, 1000))
	if r.Outcome == audit.NeedsInput {
		for i, question := range pass.Questions {
			lines = append(lines, fmt.Sprintf("  %d. %s", i+1, text.Line(question, 600)))
		}
	}
	if tests := r.Proof().Tests; r.Verdict == audit.VerdictPassed && len(tests) > 0 {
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
	for _, command := range next(r, waits, repo) {
		lines = append(lines, "  "+command)
	}
	fmt.Fprintln(out, strings.Join(lines, "\n"))
}

// cautions are the first few changed expectations and pieces of code that seem written for the tests.
func cautions(proof audit.Proof, paint palette) (lines []string) {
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
func extent(r *audit.Record) string {
	files, commits := text.Count(len(r.Files), "file"), r.OnBranch(r.Commits())
	if len(r.Adopted) > 0 || !slices.Contains(commits, r.Head) {
		return files
	}
	return text.Count(len(commits), "commit") + ", " + files
}

func next(r *audit.Record, waits bool, repo string) []string {
	_, where := elsewhere(repo)
	command := func(name string) string { return "pullwright " + name + " " + r.RunID + where }
	resume, revise := command("resume"), command("revise")+` -m "WHAT TO CHANGE"`
	switch {
	case waits:
		return []string{resume + "   # build this plan", resume + ` -m "NOTE"   # amend it`}
	case r.Outcome == audit.NeedsInput:
		return []string{resume + ` -m "YOUR ANSWERS"`}
	case !r.Finished():
		return []string{resume}
	case r.Head == "":
		return []string{command("report"), revise}
	default:
		return []string{command("diff") + "    # see the change", command("apply") + "   # put it into your files", revise, command("report")}
	}
}

// elsewhere returns the git command and our own flag for a repository that may not be the current folder's.
func elsewhere(repo string) (git, flag string) {
	if repo == "." {
		return "git", ""
	}
	return "git -C " + quote(repo), " --repo " + quote(repo)
}

func quote(word string) string {
	quoted, err := syntax.Quote(text.Clean(word), syntax.LangBash)
	if err != nil {
		return fmt.Sprintf("%q", word)
	}
	return quoted
}
