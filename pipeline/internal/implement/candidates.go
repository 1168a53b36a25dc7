package implement

import (
	"context"
	"errors"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/policy"
)

// This file draws an attempt's candidates, and lets the checks choose among them.

// candidate is a draw after its checks. Without a tree, it was refused or changed nothing.
type candidate struct {
	attempt *record.Attempt
	tree    *gitops.Snapshot
	talk    conversation
	// votes counts the draws that gave this tree.
	votes int
	note  int
}

// choose makes draws until enough pass, and returns the best.
func (d *draft) choose(ctx context.Context, blank record.Attempt) (*candidate, error) {
	var all []*candidate
	var notes []record.Candidate
	for i, next := range d.move.Draws {
		d.drawAhead(ctx, d.move.Draws[i+1:])
		try, attempt := *d, blank
		try.draw = next
		err := try.produce(ctx, &attempt)
		note := record.Candidate{Number: next.Number}
		if err == nil {
			note.Tree = try.tree.Hash()
		}
		if twin := slices.IndexFunc(all, func(c *candidate) bool { return err == nil && notes[c.note].Tree == note.Tree }); twin >= 0 {
			all[twin].votes++
			note.Status, note.Repeats = all[twin].attempt.Status, true
		} else {
			c := &candidate{attempt: &attempt, talk: try.talk, votes: 1, note: len(notes)}
			if c.tree, err = try.settle(ctx, &attempt, err); err != nil {
				return nil, err
			}
			all, note.Status, note.Repeats = append(all, c), attempt.Status, attempt.Cause == record.CauseNoChange
		}
		if notes = append(notes, note); d.enough(all) || attempt.Model == "" { // with no model, another draw is the same
			break
		}
	}
	best := slices.MinFunc(all, func(a, b *candidate) int { return policy.Nearer(a.attempt, b.attempt) })
	if passed := passing(all); len(passed) > 0 {
		best = agreed(d.tree, passed)
	}
	if len(notes) > 1 {
		notes[best.note].Chosen, best.attempt.Candidates = true, notes
	}
	return best, nil
}

// settle takes what produce returned to a judged attempt, and returns the tree to commit, if any.
func (d *draft) settle(ctx context.Context, attempt *record.Attempt, produced error) (*gitops.Snapshot, error) {
	attempt.Lesson, attempt.Looks = d.lesson, d.looks
	refused, isRefusal := errors.AsType[*refusal](produced)
	// No conversation goes on from code that a handler wrote, or from sections that were thrown away.
	if d.calls > 0 && !slices.Contains(d.forms, record.FormHandler) && (!isRefusal || !d.move.Sections) {
		attempt.Conversation = d.talk.number
	}
	if produced == nil || refusedFor(produced, causeAnswered) {
		attempt.Answer = d.keepAnswer(d.answered)
	}
	if refusedFor(produced, causeAnswered) {
		attempt.Status = record.StatusAnswered
		return nil, nil
	} else if isRefusal {
		return nil, d.refuse(ctx, attempt, refused)
	} else if produced != nil {
		return nil, produced
	}
	attempt.Forms, attempt.Fixes = d.forms, d.fixes
	if err := d.judge(ctx, attempt, d.tree); err != nil || attempt.Status == record.StatusRefused {
		return nil, err
	}
	return d.tree, nil
}

// refuse notes why a reply was not used. A reply that changes nothing is right if earlier tasks did this one's work.
func (j *job) refuse(ctx context.Context, attempt *record.Attempt, refused *refusal) error {
	if refusedFor(refused, record.CauseNoChange, record.CauseNoCode) && j.review == "" && len(j.result.Commits()) == 0 && j.touchedEarlier() {
		if err := j.judge(ctx, attempt, j.from); err != nil {
			return err
		}
		if attempt.Status == record.StatusPassed {
			attempt.Status = record.StatusUnchanged
			return nil
		}
	}
	attempt.Status, attempt.Cause = record.StatusRefused, refused.cause
	attempt.Refusal = text.Shorten(j.run.Scrub(refused.reason), 1200)
	return nil
}

func (j *job) touchedEarlier() bool {
	return j.task.Kind == "" && len(j.task.Files) > 0 && !slices.ContainsFunc(j.task.Files, func(file string) bool {
		return !slices.ContainsFunc(j.run.Record.Files, func(changed record.File) bool { return changed.Path == file })
	})
}

func passing(all []*candidate) []*candidate {
	return slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return c.attempt.Status != record.StatusPassed })
}

// enough reports whether drawing can end. Thorough effort wants two passing draws that are the same, or three that are not.
func (d *draft) enough(all []*candidate) bool {
	passed := passing(all)
	if last := all[len(all)-1].attempt; last.Status == record.StatusUnchanged || last.Status == record.StatusAnswered || last.Cause == record.CauseCannot {
		return true
	}
	if d.run.Settings.Effort != settings.Thorough {
		return len(passed) > 0
	}
	return len(passed) >= 3 || slices.ContainsFunc(passed, func(c *candidate) bool { return c.votes > 1 })
}

// checkNew refuses a tree that is the task's start, or that an earlier attempt or one of its candidates had.
func (j *job) checkNew(tree string) error {
	if slices.ContainsFunc(j.result.Attempts, func(a *record.Attempt) bool {
		return a.Tree == tree || slices.ContainsFunc(a.Candidates, func(c record.Candidate) bool { return c.Tree == tree })
	}) {
		return &refusal{record.CauseNoChange, "that is the code of an earlier attempt, which failed: write it another way"}
	}
	if tree == j.from.Hash() && j.task.Kind != record.KindMerge {
		return &refusal{record.CauseNoChange, "that leaves the files as they were before the task: make the change"}
	}
	return nil
}
