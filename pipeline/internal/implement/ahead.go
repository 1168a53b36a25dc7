package implement

import (
	"context"
	"slices"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/reference"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/skills"
)

// This file guesses the first calls of later tasks and candidates, so that a server with several slots can answer them early.

// workToCome is an empty file, in no commit, that stands for the work between now and a later task. With it, that
// task's tree is one on which no check has failed, as it will be if the work passes.
const workToCome = ".pullwright-work-to-come"

// askAhead announces the first call of each later task whose prompt does not hang on work that is still to be done.
// A guess that cannot be made is left out: the task meets the fault when its turn comes.
func (j *job) askAhead(ctx context.Context) {
	if !j.asker.LooksAhead() {
		return
	}
	pending := []audit.Task{j.task}
	for _, task := range j.later() {
		if j.independent(task, pending) && j.startsWithModel(task) {
			if q, found := j.foresee(ctx, task); found {
				j.asker.Ahead(ctx, q)
			}
		}
		pending = append(pending, task)
	}
}

// independent reports whether none of the pending tasks writes what a task builds on.
func (b *Builder) independent(task audit.Task, pending []audit.Task) bool {
	ancestors, reads := b.ancestors(task), slices.Clone(task.Files)
	for _, other := range b.tasks {
		if slices.Contains(ancestors, other.ID) {
			reads = append(reads, other.Files...)
		}
	}
	return !slices.ContainsFunc(pending, func(other audit.Task) bool {
		forAll := other.Kind == audit.KindTest || other.Kind == audit.KindLibraries
		return forAll || slices.Contains(ancestors, other.ID) ||
			slices.ContainsFunc(other.Files, func(file string) bool { return slices.Contains(reads, file) })
	})
}

// startsWithModel reports whether a task comes to its first call without running a package manager or a handler.
func (b *Builder) startsWithModel(task audit.Task) bool {
	return task.Kind != audit.KindLibraries && !slices.ContainsFunc(task.Skills, func(id string) bool {
		s, _ := b.run.Skills.Get(id)
		return s.Mode == skills.DeterministicOnly && s.Entrypoint != ""
	})
}

// foresee rehearses a later task up to its first call.
func (j *job) foresee(ctx context.Context, task audit.Task) (ask.Question, bool) {
	from, err := j.from.With([]repofs.Change{{Path: workToCome}})
	if err != nil {
		return ask.Question{}, false
	}
	// The task looks its APIs up anew when its turn comes, as the work before it may change the answers.
	defer func(own *reference.Reader) { j.bench.References = own }(j.bench.References)
	j.bench.References = &j.foresight
	return j.asker.Foresee(func(copied *run.Run, asker *ask.Asker) error {
		result := &audit.Result{TaskID: task.ID, Status: audit.StatusRunning, From: j.result.From}
		copied.Record.Results = append(copied.Record.Results, result)
		return (&job{Builder: j.on(copied, asker), task: task, result: result, from: from}).step(ctx)
	})
}

// drawAhead announces the first calls of the next draws. The first that passes may end the drawing, so it goes
// no further than there are slots.
func (d *draft) drawAhead(ctx context.Context, later []draw) {
	if !d.asker.LooksAhead() || !d.startsWithModel(d.task) {
		return
	}
	for _, next := range later[:min(len(later), d.run.Settings.Parallel-1)] {
		q, found := d.asker.Foresee(func(copied *run.Run, asker *ask.Asker) error {
			try, j := *d, *d.job
			j.Builder = d.on(copied, asker)
			try.job, try.draw = &j, next
			return try.produce(ctx, &audit.Attempt{})
		})
		if found {
			d.asker.Ahead(ctx, q)
		}
	}
}

// on returns the Builder of a rehearsal.
func (b *Builder) on(copied *run.Run, asker *ask.Asker) *Builder {
	other := *b
	other.run, other.asker = copied, asker
	return &other
}

// plannedEarlier reports whether a file belongs to a task before this one. A prompt shows such a file only for a
// reason stronger than that it was located, so that it is the same before and after an unrelated task.
func (j *job) plannedEarlier(file string) bool {
	at := slices.IndexFunc(j.tasks, func(task audit.Task) bool { return task.ID == j.task.ID })
	return slices.ContainsFunc(j.tasks[:max(at, 0)], func(task audit.Task) bool { return slices.Contains(task.Files, file) })
}
