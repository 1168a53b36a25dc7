package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/text"
)

const shownDiffBytes = 6000

func results(p *page, r *audit.Record) {
	if len(r.Results) == 0 {
		p.paragraph("No task was started.")
		return
	}
	var rows [][]string
	for _, task := range r.Tasks() {
		result := cmp.Or(r.Result(task.ID), &audit.Result{Status: "not started"})
		var paths []string
		for _, attempt := range result.Attempts {
			for _, file := range attempt.Files {
				paths = append(paths, file.Path)
			}
		}
		status := plain(string(result.Status))
		if last := result.Last(); last != nil && last.Deferred() {
			status += ", failing tests left to a later task"
		}
		rows = append(rows, []string{
			plain(task.ID), status, cmp.Or(codes(task.Skills), "general"), fmt.Sprintf("%.0f", result.Seconds()),
			fmt.Sprint(result.Corrections()), codes(slices.Compact(slices.Sorted(slices.Values(paths)))), codes(each(result.Commits(), audit.Short)),
		})
	}
	p.table([]string{"Task", "Status", "Skills", "Seconds", "Corrections", "Files", "Commits"}, rows)
	rewrites(p, r)
	if b := r.Baseline; b != nil && len(b.Commands) > 0 {
		p.fold(noTrivia, fmt.Sprintf("Checks on the base: %d passed, %d failed", b.Passed, len(b.Failing)), func() { commands(p, b.Commands) })
	}
	if f := r.Final; f != nil && len(f.Commands) > 0 {
		failed := len(f.NewlyFailing) + len(f.StillFailing) + len(f.FailingBefore)
		p.fold(noOutput, fmt.Sprintf("Checks on the branch: %d passed, %d failed, %d skipped", f.Passed, failed, len(f.Skipped)), func() { commands(p, f.Commands) })
	}
	looks(p, r)
	lookups(p, r)
	review(p, r.Review)
}

// looks lists what the planner and each task asked to see of the repository.
func looks(p *page, r *audit.Record) {
	var lines []string
	for _, look := range r.Looks() {
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", plain(look.By), code(look.Request), plain(look.Found)))
	}
	if len(lines) > 0 {
		p.fold(noTrivia, text.Count(len(lines), "look-up")+" in the repository", func() { p.bullets(lines) })
	}
}

func commands(p *page, ran []audit.Command) {
	for _, command := range ran {
		p.paragraph("%s", commandLine(command))
		p.fence("text", text.Shorten(command.Output, 3000))
	}
}

func review(p *page, review *audit.Review) {
	if review == nil {
		return
	}
	p.paragraph("**Review** by a model. Nothing here was checked.")
	if c := review.Correction; c != nil {
		outcome := map[bool]string{true: "It was kept, and what follows is the review after it", false: "None that passed the checks came of it"}
		p.paragraph("It asked for a correction. %s.", outcome[c.Kept])
		p.fold(noOutput, "What it asked for", func() { p.fence("text", c.Problem) })
	}
	lines := each(review.Unmet(), plain)
	for _, f := range review.Findings {
		lines = append(lines, fmt.Sprintf("**%s**, %s: %s %s Fix: %s", plain(f.Severity), code(fmt.Sprintf("%s:%d", f.File, f.Line)), code(f.Quote), plain(f.Problem), plain(f.Suggestion)))
	}
	if len(lines)+len(review.Gaps) == 0 {
		lines = append(lines, "No findings.")
	}
	if review.Dropped > 0 {
		lines = append(lines, fmt.Sprintf("Left out: %s that named no changed line, or only the old code.", text.Count(review.Dropped, "finding")))
	}
	p.bullets(append(lines, each(review.Gaps, plain)...))
	p.labelled("Suggested follow-ups", review.FollowUps)
}

// corrections shows, for each task that needed more than one try, every error and the diff that answered it.
func corrections(p *page, r *audit.Record) {
	shown := false
	for _, result := range r.Results {
		if len(result.Attempts) == 0 || len(result.Attempts) == 1 && result.Done() && len(result.Last().Mended)+len(result.Last().Candidates) == 0 {
			continue
		}
		shown = true
		for _, a := range result.Attempts {
			p.paragraph("**%s, attempt %d**: %s", plain(result.TaskID), a.Number, attemptLine(a)+candidates(a)+knownIssues(a))
			if a.Commit != "" && a.Step != audit.StepRevert {
				p.fold(noDiffs, "Diff", func() { p.fence("diff", text.Shorten(a.Diff, shownDiffBytes)) })
			}
			if a.Status == audit.StatusFailed || a.Status == audit.StatusDisputed {
				p.fold(noOutput, "Error", func() { p.fence("text", a.Error) })
			}
		}
	}
	if !shown {
		p.paragraph("None.")
	}
}

func attemptLine(a *audit.Attempt) string {
	switch {
	case a.Step == audit.StepRevert:
		return fmt.Sprintf("revert, %s. %s", code(audit.Short(a.Commit)), plain(a.Error))
	case a.Cause == audit.CauseCannot:
		return "the model cannot do it: " + plain(a.Refusal)
	case a.Status == audit.StatusRefused:
		return "the reply was not used: " + plain(a.Refusal)
	case a.Commit == "":
		return plain(string(a.Status))
	}
	var checks []string
	for _, check := range a.Checks {
		checks = append(checks, fmt.Sprintf("%s %s", check.Name, check.Status))
	}
	line := fmt.Sprintf("%s (%s, %s), %s. %s.", plain(a.Step), plain(strings.ReplaceAll(a.Strategy, "_", " ")), cmp.Or(code(a.Model), "no model"), code(audit.Short(a.Commit)), plain(strings.Join(checks, ", ")))
	if a.Lesson != "" {
		line += " The model was shown the lesson " + code(a.Lesson) + "."
	}
	return line
}

// candidates says what the checks chose among.
func candidates(a *audit.Attempt) string {
	if len(a.Candidates) == 0 {
		return ""
	}
	counts := map[string]int{}
	for _, c := range a.Candidates {
		if c.Repeats && c.Status != audit.StatusPassed {
			counts["repeated"]++
		} else {
			counts[string(c.Status)]++
		}
	}
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[status], plain(status)))
	}
	line := fmt.Sprintf(" Drawn: %s (%s).", text.Count(len(a.Candidates), "candidate"), strings.Join(parts, ", "))
	if counts[string(audit.StatusPassed)] > 1 {
		line += " Of those that passed, this one's text is most like the others'."
	}
	return line
}

func files(p *page, r *audit.Record) {
	if len(r.Files) == 0 {
		p.paragraph("None.")
		return
	}
	var rows [][]string
	for _, f := range r.Files {
		rows = append(rows, []string{code(f.Path), plain(f.Status), fmt.Sprintf("+%d −%d", f.Added, f.Removed), plain(f.Flag)})
	}
	p.table([]string{"File", "Change", "Lines", "Note"}, rows)
}
