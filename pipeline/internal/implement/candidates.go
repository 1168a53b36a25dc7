package implement

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/settings"
)

// This file draws an attempt's candidates, and lets the checks choose among them.

// laterSeeds keeps the seeds of candidates apart from those of single draws, which are their attempts' numbers.
const laterSeeds = 100

// draw is how one candidate is asked for. line counts in the subject's body, and is 0 for whole code.
// A seed above 0 also raises the temperature, and hotter raises it further.
type draw struct {
	number, line, seed int
	hotter             bool
}

// candidate is a draw after its checks. Without a tree, it was refused or changed nothing.
type candidate struct {
	attempt *audit.Attempt
	tree    *gitops.Snapshot
	// votes counts the draws that gave this tree.
	votes int
	note  int
}

// draws plans the attempt. Several are made where they are cheap, which is for one function, and always at thorough effort.
func (d *draft) draws() []draw {
	most, first := d.run.Settings.Limits.Candidates, draw{}
	again := d.strategy == audit.Fresh || d.strategy == audit.First && d.refused != nil && d.hidesBody()
	if d.strategy == audit.Fresh || d.refusalsInARow() > 1 {
		first.seed = len(d.result.Attempts) + 1
	}
	thorough := d.run.Settings.Effort == settings.Thorough
	if thorough {
		most *= 2
	}
	var draws []draw
	if again && most > 1 {
		draws = d.lineDraws(most)
	}
	if cheap := again && d.hidesBody(); !cheap && !thorough || d.task.Kind == audit.KindTest || len(d.longFiles()) > 0 {
		most = 1
	}
	for i := range most {
		if most > 1 && (i > 0 || first.seed > 0 || d.subject.unwritten() && again) {
			first.seed, first.hotter = laterSeeds+d.drawn()+i, d.drawn()+i >= (most+1)/2
		}
		draws = append(draws, first)
	}
	for i := range draws {
		draws[i].number = i + 1
	}
	return draws
}

// drawn counts the candidates of the task's earlier attempts.
func (j *job) drawn() (n int) {
	for _, attempt := range j.result.Attempts {
		n += len(attempt.Candidates)
	}
	return n
}

// choose makes draws until enough pass, and returns the best.
func (d *draft) choose(ctx context.Context, blank audit.Attempt) (*candidate, error) {
	var all []*candidate
	var notes []audit.Candidate
	restarted, draws := false, d.draws()
	skipped := func(next draw) bool { return next.line > 0 && restarted }
	for i, next := range draws {
		if skipped(next) {
			continue
		}
		d.drawAhead(ctx, slices.DeleteFunc(slices.Clone(draws[i+1:]), skipped))
		try, attempt := *d, blank
		try.draw = next
		err := try.produce(ctx, &attempt)
		restarted = restarted || try.restarted
		note := audit.Candidate{Number: next.number, Line: try.lineNumber()}
		if err == nil {
			note.Tree = try.tree.Hash()
		}
		if twin := slices.IndexFunc(all, func(c *candidate) bool { return err == nil && notes[c.note].Tree == note.Tree }); twin >= 0 {
			all[twin].votes++
			note.Status, note.Repeats = all[twin].attempt.Status, true
		} else {
			c := &candidate{attempt: &attempt, votes: 1, note: len(notes)}
			if c.tree, err = try.settle(ctx, &attempt, err); err != nil {
				return nil, err
			}
			all, note.Status, note.Repeats = append(all, c), attempt.Status, attempt.Cause == audit.CauseNoChange
		}
		if notes = append(notes, note); d.enough(all) || attempt.Model == "" { // with no model, another draw is the same
			break
		}
	}
	best := d.best(all, notes)
	if len(notes) > 1 {
		notes[best.note].Chosen, best.attempt.Candidates = true, notes
	}
	return best, nil
}

// settle takes what produce returned to a judged attempt, and returns the tree to commit, if any.
func (d *draft) settle(ctx context.Context, attempt *audit.Attempt, produced error) (*gitops.Snapshot, error) {
	attempt.Lesson = d.lesson
	if refused, ok := errors.AsType[*refusal](produced); ok {
		return nil, d.refuse(ctx, attempt, refused)
	} else if produced != nil {
		return nil, produced
	}
	attempt.Forms, attempt.Fixes = d.forms, d.fixes
	return d.judgeAndFix(ctx, attempt)
}

func passing(all []*candidate) []*candidate {
	return slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return c.attempt.Status != audit.StatusPassed })
}

// enough reports whether drawing can end. Thorough effort wants two passing draws that are the same, or three that are not.
func (d *draft) enough(all []*candidate) bool {
	passed := passing(all)
	if all[len(all)-1].attempt.Status == audit.StatusUnchanged {
		return true
	}
	if d.run.Settings.Effort != settings.Thorough {
		return len(passed) > 0
	}
	return len(passed) >= 3 || slices.ContainsFunc(passed, func(c *candidate) bool { return c.votes > 1 })
}

// best is the passing candidate that the others agree with, or else the one that came nearest. A changed line that
// does not pass is only a guess, and is never committed.
func (d *draft) best(all []*candidate, notes []audit.Candidate) *candidate {
	if passed := passing(all); len(passed) > 0 {
		return agreed(d.tree, passed)
	}
	whole := slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return notes[c.note].Line > 0 })
	if len(whole) == 0 { // the whole draws repeated lines that failed
		c := all[len(all)-1]
		c.tree, c.attempt = nil, &audit.Attempt{
			Step: c.attempt.Step, Strategy: c.attempt.Strategy, Model: c.attempt.Model,
			Status: audit.StatusRefused, Cause: audit.CauseNoChange, Refusal: alreadyFailed,
		}
		return c
	}
	return slices.MinFunc(whole, func(a, b *candidate) int { return compare(a.attempt, b.attempt) })
}

// compare puts first the attempt that is nearer to passing.
func compare(a, b *audit.Attempt) int {
	order := []audit.Status{audit.StatusUnchanged, audit.StatusPassed, audit.StatusDisputed, audit.StatusFailed, audit.StatusRefused}
	failures := func(a *audit.Attempt) int {
		if a.Tests == nil || len(a.Tests.Broken) > 0 {
			return math.MaxInt
		}
		return len(a.Tests.NewlyFailing) + len(a.Tests.StillFailing) + len(a.Tests.Missing)
	}
	return cmp.Or(cmp.Compare(slices.Index(order, a.Status), slices.Index(order, b.Status)), cmp.Compare(failures(a), failures(b)))
}

// failedBefore reports whether an earlier attempt of the task, or one of its candidates, had this tree.
func (j *job) failedBefore(tree string) bool {
	return slices.ContainsFunc(j.result.Attempts, func(a *audit.Attempt) bool {
		return a.Tree == tree || slices.ContainsFunc(a.Candidates, func(c audit.Candidate) bool { return c.Tree == tree })
	})
}
