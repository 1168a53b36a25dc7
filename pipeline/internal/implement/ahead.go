package implement

import (
	"context"
	"slices"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/policy"
	"github.com/pullwright/pullwright/skills"
)

// This file guesses the first calls of later tasks and candidates, so that a server with several slots can answer them early.

// askAhead announces the first call of each later task whose prompt does not hang on work that is still to be done.
// A guess that cannot be made is left out: the task meets the fault when its turn comes.
func (j *job) askAhead(ctx context.Context) {
	if !j.asker.LooksAhead() {
		return
	}
	pending := []record.Task{j.task}
	for _, task := range j.later() {
		if j.independent(task, pending) && j.startsWithModel(task) {
			later := &job{Builder: j.Builder, task: task, result: &record.Result{TaskID: task.ID}, from: j.from, notBegun: true}
			if move, err := later.nextMove(ctx, nil); err == nil {
				if d, err := later.newDraft(nil, move, nil); err == nil {
					d.guess(ctx)
				}
			}
		}
		pending = append(pending, task)
	}
}

// independent reports whether none of the pending tasks writes what a task builds on.
func (b *Builder) independent(task record.Task, pending []record.Task) bool {
	ancestors, reads := b.ancestors(task), slices.Clone(task.Files)
	for _, other := range b.tasks {
		if slices.Contains(ancestors, other.ID) {
			reads = append(reads, other.Files...)
		}
	}
	return !slices.ContainsFunc(pending, func(other record.Task) bool {
		forAll := other.Kind == record.KindTest || other.Kind == record.KindLibraries
		return forAll || slices.Contains(ancestors, other.ID) ||
			slices.ContainsFunc(other.Files, func(file string) bool { return slices.Contains(reads, file) })
	})
}

// startsWithModel reports whether a task comes to its first call without running a package manager or a handler.
func (b *Builder) startsWithModel(task record.Task) bool {
	return task.Kind != record.KindLibraries && task.Suggestion == nil && !slices.ContainsFunc(task.Skills, func(id string) bool {
		s, _ := b.run.Skills.Get(id)
		return s.Mode == skills.DeterministicOnly && s.Entrypoint != ""
	})
}

// drawAhead announces the first calls of the next draws. The first that passes may end the drawing, so it goes
// no further than there are slots.
func (d *draft) drawAhead(ctx context.Context, later []policy.Draw) {
	if !d.asker.LooksAhead() || !d.startsWithModel(d.task) {
		return
	}
	for _, next := range later[:min(len(later), d.run.Settings.Parallel-1)] {
		try := *d
		try.draw = next
		try.guess(ctx)
	}
}

// guess announces the draft's first call.
func (d *draft) guess(ctx context.Context) {
	d.guessing = true
	if q, err := d.compose(ctx, "writing the code", nil); err == nil {
		d.asker.Ahead(ctx, q)
	}
}
