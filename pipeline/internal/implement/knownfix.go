package implement

import (
	"context"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/known"
)

// fixRounds bounds the checks that fixes cost. An interpreter shows one missing import at a time.
const fixRounds = 4

// judgeAndFix judges the draft, and mends the known issues that need no model. It returns the tree to commit,
// or nil if the attempt is refused.
func (d *draft) judgeAndFix(ctx context.Context, attempt *audit.Attempt) (*gitops.Snapshot, error) {
	unjudged, tree := *attempt, d.tree
	if err := d.judge(ctx, attempt, tree); err != nil {
		return nil, err
	}
	for range fixRounds {
		next, fixed, err := d.mend(attempt.Error, tree)
		if err != nil || next == nil {
			return tree, err
		}
		d.tree = next
		if err := d.fix(ctx); err != nil {
			return nil, err
		}
		if next = d.tree; next.Hash() == d.from.Hash() || d.failedBefore(next.Hash()) {
			*attempt = unjudged
			return nil, d.refuse(ctx, attempt, &refusal{audit.CauseNoChange, "but for a slip, that is the code from before, which failed: write it another way"})
		}
		trial := unjudged
		trial.Fixes = d.fixes
		if err := d.judge(ctx, &trial, next); err != nil {
			return nil, err
		}
		if !d.helped(fixed, attempt, &trial) {
			break
		}
		trial.Known, trial.Mended = unique(append(attempt.Known, trial.Known...)), unique(append(attempt.Mended, known.IDs(fixed)...))
		*attempt, tree = trial, next
	}
	return tree, nil
}

// mend returns tree with the fixes for an error applied, or nil. They are held to the same rules as a model's edits.
func (d *draft) mend(failure string, tree *gitops.Snapshot) (*gitops.Snapshot, []known.Match, error) {
	matches := d.bench.Known.Match(failure)
	if len(matches) == 0 {
		return nil, nil, nil
	}
	changed, err := check.Changed(d.from, tree)
	if err != nil {
		return nil, nil, err
	}
	changes, fixed := known.Fix(matches, d.from, tree, changed)
	if permitted := d.permit(edit.Result{Changes: changes}) == nil; len(changes) == 0 || !permitted {
		return nil, nil, nil
	}
	next, err := tree.With(changes)
	return next, fixed, err
}

// helped reports whether the checks got at least as far as before, and show less of what was fixed.
func (d *draft) helped(fixed []known.Match, before, after *audit.Attempt) bool {
	shown := func(a *audit.Attempt) int {
		return len(slices.DeleteFunc(d.bench.Known.Match(a.Error), func(m known.Match) bool {
			return !slices.ContainsFunc(fixed, func(f known.Match) bool { return f.Same(m) && f.File() == m.File() })
		}))
	}
	return after.Status == audit.StatusPassed || len(after.Checks) >= len(before.Checks) && shown(after) < shown(before)
}
