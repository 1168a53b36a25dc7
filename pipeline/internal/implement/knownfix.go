package implement

import (
	"context"
	"slices"
	"time"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/known"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// fixRounds is how many known fixes may follow one another. An interpreter shows one missing import at a time.
const fixRounds = 4

// fixKnown mends the last attempt's failure with no model, if it is a known issue that has a fix, and commits that as a
// correction if it helps. A fix is held to the same rules as a model's edits.
func (j *job) fixKnown(ctx context.Context) (fixed bool, err error) {
	start, last, attempts := time.Now(), j.result.Last(), j.result.Attempts
	if last == nil || last.Commit != j.tip() || len(attempts) > fixRounds &&
		!slices.ContainsFunc(attempts[len(attempts)-fixRounds:], func(a *record.Attempt) bool { return a.Strategy != record.KnownFix }) {
		return false, nil
	}
	d := &draft{job: j}
	if d.tree, err = j.head(); err != nil {
		return false, err
	}
	changed, err := j.from.Differing(d.tree)
	if err != nil {
		return false, err
	}
	changes, matches := known.Fix(j.checker.Known.Match(last.Error), j.from, d.tree, changed)
	if permitted := j.permit(changes) == nil; len(changes) == 0 || !permitted {
		return false, nil
	}
	if d.tree, err = d.tree.With(changes); err != nil {
		return false, err
	}
	if err := d.fix(ctx); err != nil || j.checkNew(d.tree.Hash()) != nil {
		return false, err
	}
	attempt := &record.Attempt{Step: record.StepCorrection, Strategy: record.KnownFix, Mended: known.IDs(matches), Fixes: d.fixes}
	if err := j.judge(ctx, attempt, d.tree); err != nil || attempt.Status == record.StatusRefused || !j.helped(matches, last, attempt) {
		return false, err
	}
	attempt.Seconds = run.Since(start)
	return true, j.record(j.result, attempt, d.tree)
}

// helped reports whether the checks got at least as far as before, and show less of what was fixed.
func (j *job) helped(fixed []known.Match, before, after *record.Attempt) bool {
	shown := func(a *record.Attempt) int {
		return len(slices.DeleteFunc(j.checker.Known.Match(a.Error), func(m known.Match) bool {
			return !slices.ContainsFunc(fixed, func(f known.Match) bool { return f.Same(m) && f.File() == m.File() })
		}))
	}
	return after.Status == record.StatusPassed || len(after.Checks) >= len(before.Checks) && shown(after) < shown(before)
}
