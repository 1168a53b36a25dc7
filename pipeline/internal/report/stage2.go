package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

func resultsGist(r *record.Record) string {
	return fmt.Sprintf("%s, %d tokens read, %d written", duration(r.Seconds), r.Tokens.Read, r.Tokens.Written)
}

func results(p *page, r *record.Record) {
	defer about(p, r)
	if len(r.Results) == 0 {
		p.paragraph("No task was started.")
		return
	}
	var rows [][]string
	for _, task := range r.Tasks() {
		result := cmp.Or(r.Result(task.ID), &record.Result{Status: "not started"})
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
			fmt.Sprint(result.Corrections()), codes(slices.Compact(slices.Sorted(slices.Values(paths)))), codes(each(result.Commits(), record.Short)),
		})
	}
	p.table([]string{"Task", "Status", "Skills", "Seconds", "Corrections", "Files", "Commits"}, rows)
	p.headed("Comments that brought no change", unchanged(r))
	rewrites(p, r)
	if held := alsoPassed(r); len(held) > 0 && r.Outcome == record.Passed {
		p.paragraph("Also passed: %s", plain(strings.Join(held, ", ")))
	}
	p.headed("Proof: these fail on the base's code, and pass twice on this", each(r.Proof().Tests, code))
	oldAndNew(p, r.Proof().Expectations[min(len(r.Proof().Expectations), shownExpectations):])
	review(p, r.Review)
	if b := r.Baseline; b != nil && len(b.Commands) > 0 {
		p.paragraph("**Checks on the base**: %d passed, %d failed", b.Passed, len(b.Failing))
		commands(p, b.Commands)
	}
	if f := r.Final; f != nil && len(f.Commands) > 0 {
		p.paragraph("**Checks on the branch**: %d passed, %d failed, %d skipped", f.Passed, len(f.NewlyFailing)+len(f.StillFailing)+len(f.FailingBefore), len(f.Skipped))
		commands(p, f.Commands)
	}
	looks(p, r)
	lookups(p, r)
}

// unchanged says what became of the comments that were only answered, or could not be met.
func unchanged(r *record.Record) (lines []string) {
	for _, result := range r.Results {
		switch result.Status {
		case record.StatusAnswered:
			lines = append(lines, plain(result.TaskID)+" was answered, in the model's words: "+prose(result.Answer()))
		case record.StatusUnmet:
			lines = append(lines, plain(result.TaskID)+" could not be met: "+prose(result.Reason))
		}
	}
	return lines
}

// looks lists what the planner and each task asked to see of the repository.
func looks(p *page, r *record.Record) {
	var lines []string
	for _, look := range r.Looks() {
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", plain(look.By), code(look.Request), plain(look.Found)))
	}
	p.headed("Look-ups in the repository", lines)
}

func commands(p *page, ran []record.Command) {
	for _, command := range ran {
		p.paragraph("%s", commandLine(command))
		p.fence("text", text.Shorten(command.Output, 3000))
	}
}

func review(p *page, review *record.Review) {
	if review == nil {
		return
	}
	p.paragraph("**Review** by a model. Nothing here was checked.")
	if c := review.Correction; c != nil {
		outcome := map[bool]string{true: "It was kept, and what follows is the review after it", false: "None that passed the checks came of it"}
		p.paragraph("It asked for a correction. %s.", outcome[c.Kept])
		p.fence("text", c.Problem)
	}
	lines := each(review.Unmet(), plain)
	for _, f := range review.Findings {
		lines = append(lines, fmt.Sprintf("**%s**, %s: %s %s Fix: %s", plain(f.Severity), code(fmt.Sprintf("%s:%d", f.File, f.Line)), code(f.Quote), prose(f.Problem), prose(f.Suggestion)))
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

func correctionsGist(r *record.Record) string {
	corrected := 0
	for _, result := range r.Results {
		corrected += result.Corrections()
	}
	if corrected == 0 {
		return "none"
	}
	return fmt.Sprint(corrected)
}

// corrections shows, for each task that needed more than one try, every error and the diff that answered it.
func corrections(p *page, r *record.Record) {
	for _, result := range r.Results {
		if len(result.Attempts) == 0 || len(result.Attempts) == 1 && result.Done() && len(result.Last().Mended)+len(result.Last().Candidates) == 0 {
			continue
		}
		for _, a := range result.Attempts {
			when := ""
			if !a.At.IsZero() {
				when = ", " + clock(a.At)
			}
			p.paragraph("**%s, attempt %d**%s: %s", plain(result.TaskID), a.Number, when, attemptLine(a)+candidates(a)+knownIssues(a))
			if a.Strategy == record.ForReview && a.Commit != "" && r.Review != nil && r.Review.Correction != nil && slices.Contains(r.CurrentResults(), result) {
				p.fence("text", r.Review.Correction.Problem)
			}
			if a.Commit != "" && a.Step != record.StepRevert {
				p.fence("diff", a.Diff)
			}
			if a.Status == record.StatusFailed || a.Status == record.StatusDisputed {
				p.paragraph("Its error:")
				p.fence("text", a.Error)
			}
		}
	}
	if len(p.blocks) == 0 {
		p.paragraph("None.")
	}
}

func attemptLine(a *record.Attempt) string {
	switch {
	case a.Step == record.StepRevert:
		return fmt.Sprintf("revert, %s. %s", code(record.Short(a.Commit)), plain(a.Error))
	case a.Cause == record.CauseCannot:
		return "the model cannot do it: " + plain(a.Refusal)
	case a.Status == record.StatusRefused:
		return "the reply was not used: " + plain(a.Refusal)
	case a.Commit == "":
		return plain(string(a.Status))
	}
	var checks []string
	for _, check := range a.Checks {
		checks = append(checks, fmt.Sprintf("%s %s", check.Name, check.Status))
	}
	line := fmt.Sprintf("%s (%s, %s), %s. %s.", plain(a.Step), plain(strings.ReplaceAll(a.Strategy, "_", " ")), cmp.Or(code(a.Model), "no model"), code(record.Short(a.Commit)), plain(strings.Join(checks, ", ")))
	if a.Lesson != "" {
		line += " The model was shown the lesson " + code(a.Lesson) + "."
	}
	return line
}

// candidates says what the checks chose among.
func candidates(a *record.Attempt) string {
	if len(a.Candidates) == 0 {
		return ""
	}
	counts := map[string]int{}
	for _, c := range a.Candidates {
		if c.Repeats && c.Status != record.StatusPassed {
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
	if counts[string(record.StatusPassed)] > 1 {
		line += " Of those that passed, this one's text is most like the others'."
	}
	return line
}
