package term

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	diffLines  = 30
	errorLines = 6
)

// describe words the events that need no memory of earlier ones.
func describe(e event.Event, paint palette) []string {
	switch e := e.(type) {
	case event.Notice:
		return []string{paint.warn("note:") + " " + text.Line(e.Text, 600)}
	case event.Judged:
		return []string{roundLine(e.Round)}
	case event.BreakerMoved:
		why := e.Breaker.TripReason
		if e.Breaker.State == record.Recovered {
			why = e.Breaker.Fallback
		}
		return []string{paint.warn("circuit breaker "+e.Breaker.State+":") + " " + why}
	case event.Planned:
		return append([]string{"planned " + text.Count(len(e.Plan.Tasks), "task")}, taskLines(e.Plan)...)
	case event.Looked:
		return []string{paint.dim(fmt.Sprintf("%s: %s (%s)", text.Line(e.Look.By, 12), text.Line(e.Look.Request, 200), text.Line(e.Look.Found, 60)))}
	case event.Attempted:
		return attemptLines(e.TaskID, e.Attempt, paint)
	case event.TaskEnded:
		if r := e.Result; r.Reason != "" {
			return []string{fmt.Sprintf("%s %s: %s", text.Line(r.TaskID, 12), paint.status(r.Status, string(r.Status)), text.Line(r.Reason, 400))}
		}
	}
	return nil
}

func roundLine(round *record.Round) string {
	line := fmt.Sprintf("round %d (%s): ", round.Number, round.Source)
	switch {
	case round.Critique != nil:
		return line + fmt.Sprintf("score %d", round.Critique.Score)
	case len(round.Violations) > 0:
		return line + "breaks a rule: " + text.Line(round.Violations[0].Message, 200)
	default:
		return line + fmt.Sprintf("the same as round %d", round.Repeats)
	}
}

func taskLines(plan *record.Plan) (lines []string) {
	for _, task := range plan.Tasks {
		line := task.ID + " " + task.Title
		if len(task.Files) > 0 {
			line += " (" + strings.Join(task.Files, ", ") + ")"
		}
		if len(task.Dependencies) > 0 {
			line += ", after " + strings.Join(task.Dependencies, ", ")
		}
		lines = append(lines, "  "+text.Line(line, 300))
	}
	return lines
}

func attemptLines(taskID string, a *record.Attempt, paint palette) []string {
	id := text.Line(taskID, 12)
	switch {
	case a.Cause == record.CauseCannot: // the task's last line gives the reason
		return nil
	case a.Status == record.StatusRefused:
		return []string{id + ": " + paint.warn("reply not used:") + " " + text.Line(a.Refusal, 240)}
	case a.Status == record.StatusAnswered:
		return []string{id + ": answered, with no change"}
	case a.Status == record.StatusUnchanged:
		return []string{id + ": nothing left to change"}
	case a.Step == record.StepRevert:
		return []string{fmt.Sprintf("%s: revert %s", id, record.Short(a.Commit))}
	}
	lines := []string{fmt.Sprintf("%s: %s %s, checks %s", id, a.Step, record.Short(a.Commit), paint.status(a.Status, string(a.Status)))}
	if a.Deferred() {
		lines[0] += ", failing tests left to a later task"
	}
	if len(a.Candidates) > 0 {
		lines[0] += ", the best of " + text.Count(len(a.Candidates), "candidate")
	}
	if len(a.Mended) > 0 {
		lines[0] += ", with a fix for " + text.Line(strings.Join(a.Mended, ", "), 120)
	}
	if a.Step == record.StepCorrection {
		for _, line := range excerpt(a.Diff, diffLines, "diff --git", "index ", "--- ") {
			colour := paint.dim
			if strings.HasPrefix(line, "+") {
				colour = paint.good
			} else if strings.HasPrefix(line, "-") {
				colour = paint.bad
			}
			lines = append(lines, "  | "+colour(line))
		}
	}
	for _, line := range excerpt(a.Error, errorLines) {
		lines = append(lines, "  ! "+line)
	}
	return lines
}

// excerpt returns the first lines of untrusted text, without those that start with one of skip.
func excerpt(s string, most int, skip ...string) []string {
	lines := slices.DeleteFunc(strings.Split(text.Clean(s), "\n"), func(line string) bool {
		return line == "" || slices.ContainsFunc(skip, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
	})
	if len(lines) > most {
		lines = append(lines[:most], "… "+text.Count(len(lines)-most, "more line"))
	}
	return lines
}

// planLines shows what a person approves: the scope, the assumptions and the tasks.
func planLines(pass *record.Planning, paint palette) []string {
	c := pass.Refinement
	lines := []string{paint.bold("Objective:") + " " + text.Line(c.CoreObjective, 600)}
	for i, items := range [][]string{c.ScopeIn, c.ScopeOut, c.Constraints, c.Assumptions, pass.Breaker.Unresolved, pass.Plan.Design.Lines()} {
		if len(items) > 0 {
			lines = append(lines, paint.bold([]string{"In scope:", "Out of scope:", "Constraints:", "Assumptions:", "Unresolved critiques:", "Design:"}[i]))
		}
		for _, item := range items {
			lines = append(lines, "  - "+text.Line(item, 600))
		}
	}
	return slices.Concat(lines, []string{paint.bold("Plan:")}, taskLines(pass.Plan))
}
