// Package compare holds a record against its replay and against its commits. Times, tools' output and commit ids
// differ from one run to the next, so they are left out.
package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
)

// claim is one thing that a record says. commit marks the last claim about a commit.
type claim struct {
	step, value string
	commit      bool
}

// SoFar compares the steps that a replay has finished. same counts the commits that agree.
func SoFar(recorded, again *record.Record) (same int, difference *record.Difference) {
	want, got := claims(recorded), claims(again)
	for i := range min(len(want), len(got)) {
		switch {
		case want[i].step != got[i].step:
			return same, &record.Difference{Step: want[i].step, Recorded: want[i].value, Replayed: got[i].step + ": " + got[i].value}
		case want[i].value != got[i].value:
			return same, &record.Difference{Step: want[i].step, Recorded: want[i].value, Replayed: got[i].value}
		case want[i].commit:
			same++
		}
	}
	return same, nil
}

// Whole compares a replay that has ended. It may have gone further than a run that was stopped.
func Whole(recorded, again *record.Record) (same int, difference *record.Difference) {
	if same, difference = SoFar(recorded, again); difference != nil {
		return same, difference
	}
	want, got := claims(recorded), claims(again)
	switch {
	case len(got) < len(want):
		return same, &record.Difference{Step: want[len(got)].step, Recorded: want[len(got)].value, Replayed: "no such step"}
	case !recorded.Finished():
		return same, nil
	case len(got) > len(want):
		return same, &record.Difference{Step: got[len(want)].step, Recorded: "no such step", Replayed: got[len(want)].value}
	}
	want, got = ending(recorded), ending(again)
	for i := range want {
		if want[i].value != got[i].value {
			return same, &record.Difference{Step: want[i].step, Recorded: want[i].value, Replayed: got[i].value}
		}
	}
	return same, nil
}

// FirstBuilt returns the index of the first pass of stage 1 whose plan was built, or else of the last.
func FirstBuilt(r *record.Record) int {
	if i := slices.IndexFunc(r.Planning, func(pass *record.Planning) bool { return pass.Stopped != "" }); i >= 0 {
		return i
	}
	return len(r.Planning) - 1
}

// claims lists what a record says of its finished steps, in order. A later save only adds to the list.
func claims(r *record.Record) (all []claim) {
	for _, pass := range r.Planning[FirstBuilt(r):] {
		for _, round := range pass.Rounds {
			all = append(all, claim{step: fmt.Sprintf("round %d of refining", round.Number), value: show([]any{round.Candidate, round.Violations, round.Critique})})
		}
		if pass.Plan == nil {
			continue
		}
		all = append(all, claim{step: "the refinement", value: show([]any{pass.Breaker, pass.Refinement})},
			claim{step: "the plan", value: show([]any{pass.Plan.Tasks, pass.Plan.MustPass})})
		if pass.Checkpoint != record.Amended {
			all = append(all, attempts(r, pass.Plan.Tasks)...)
		}
	}
	for _, revision := range r.Revisions {
		all = append(all, attempts(r, revision.Tasks)...)
	}
	return all
}

func attempts(r *record.Record, tasks []record.Task) (all []claim) {
	for _, task := range tasks {
		for _, a := range cmp.Or(r.Result(task.ID), &record.Result{}).Attempts {
			step := fmt.Sprintf("%s, attempt %d: ", task.ID, a.Number)
			var looks []string
			for _, look := range a.Looks {
				looks = append(looks, look.Request)
			}
			all = append(all, claim{step: step + "the tree", value: cmp.Or(a.Tree, "none")}, claim{step: step + "the look-ups", value: show(looks)},
				claim{step: step + "the checks", value: checks(a)}, claim{step: step + "the tests", value: tests(a.Tests)},
				claim{step: step + "the diff", value: a.Diff, commit: a.Commit != ""})
		}
	}
	return all
}

func ending(r *record.Record) []claim {
	var statuses []string
	for _, result := range r.Results {
		statuses = append(statuses, result.TaskID+" "+string(result.Status))
	}
	tested := "none"
	if r.Final != nil {
		tested = r.Final.Tree
	}
	var findings []record.Finding
	if r.Review != nil {
		findings = r.Review.Findings
	}
	return []claim{
		{step: "the tasks' results", value: strings.Join(statuses, ", ")}, {step: "the whole suite", value: tests(r.Final)},
		{step: "the base", value: r.Base}, {step: "the tested tree", value: tested}, {step: "the changed files", value: show(r.Files)}, {step: "the review", value: show(findings)},
		{step: "the outcome", value: fmt.Sprintf("%s, tests %s", r.Outcome, r.Tests)}, {step: "the verdict", value: string(r.Verdict)},
	}
}

// checks names only the check that failed, as one that needs a tool is skipped where that is absent.
func checks(a *record.Attempt) string {
	said := a.Step + " " + string(a.Status)
	for _, check := range a.Checks {
		if check.Status == record.StatusFailed || check.Status == record.StatusDeferred {
			said += fmt.Sprintf(" (%s %s)", check.Name, check.Status)
		}
	}
	return said
}

func tests(t *record.TestRun) string {
	if t == nil {
		return "not run"
	}
	said := fmt.Sprintf("%s, with %d passing", t.Result, t.Passed)
	for i, ids := range [][]string{t.Fixed, t.Added, t.NewlyFailing, t.StillFailing, t.FailingBefore, t.Missing, t.Broken, t.Untested} {
		if len(ids) > 0 {
			label := []string{"fixed", "added", "newly failing", "had to pass", "failing before", "missing", "broken", "untested"}[i]
			said += "; " + label + ": " + strings.Join(ids, ", ")
		}
	}
	return said
}

// show makes a list that is empty equal to one that is absent, as a stored record does.
func show(value any) string {
	data, _ := json.Marshal(value) // parts of a record always marshal
	return strings.ReplaceAll(string(data), "null", "[]")
}
