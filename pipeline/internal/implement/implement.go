// Package implement is stage 2: for each task it asks for code, commits it, checks it and corrects it.
// Every decision is made from the record, so a new process picks up where the last one ended.
package implement

import (
	"context"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/reference"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/view"
)

// Builder carries out the plan of one run.
type Builder struct {
	run     *run.Run
	asker   *ask.Asker
	checker *check.Checker
	index   *view.Index
	tasks   []record.Task
	// review is what the review found, while its correction is made.
	review string
	// foresight is what has been looked up for the prompts of tasks that have not begun.
	foresight reference.Reader
}

// New makes a Builder for the run's latest plan. What a resumed run has committed is checked against
// today's protected paths, and its branch catches up with its record.
func New(r *run.Run, asker *ask.Asker, checker *check.Checker, index *view.Index) (*Builder, error) {
	b := &Builder{run: r, asker: asker, checker: checker, index: index, tasks: r.Record.CurrentTasks()}
	if r.Record.Head == "" {
		return b, nil
	}
	for _, result := range r.Record.Results {
		if err := b.revalidate(result); err != nil {
			return nil, err
		}
	}
	return b, b.moveBranch()
}

func (b *Builder) revalidate(result *record.Result) error {
	commits := result.Commits()
	if len(commits) == 0 || result.Status == record.StatusUnmet || slices.Contains(b.run.Record.Adopted, result.From) && result.Status == record.StatusRunning {
		return nil
	}
	from, err := b.run.Repo.Snapshot(result.From)
	if err != nil {
		return err
	}
	to, err := b.run.Repo.Snapshot(commits[len(commits)-1])
	if err != nil {
		return err
	}
	changed, err := from.Differing(to)
	for _, file := range changed {
		if err := b.run.CheckProtected(from, file); err != nil {
			return fmt.Errorf("this run holds a change that today's settings forbid (%w): start a new run", err)
		}
	}
	return err
}

// Build takes the tasks to their ends, until one stops because the model cannot do it.
func (b *Builder) Build(ctx context.Context) error {
	for _, task := range b.tasks {
		if b.Unchanged() { // what an earlier round left over waits for a change
			return nil
		}
		if err := b.build(ctx, task); err != nil || b.run.Record.Result(task.ID).Status == record.StatusStopped {
			return err
		}
	}
	return nil
}

// build takes one task to its end, unless the record says that it has ended.
func (b *Builder) build(ctx context.Context, task record.Task) error {
	result := b.run.Record.Result(task.ID)
	if result == nil {
		var err error
		if result, err = b.begin(task); err != nil {
			return err
		}
	}
	if result.Status != record.StatusRunning {
		b.withdraw(task, result) // its planning may have failed
		return nil
	}
	j, err := b.newJob(task, result)
	if err != nil {
		return err
	}
	j.askAhead(ctx)
	ctx, cancel := context.WithCancel(ctx) // ends the calls for candidates that the task did not need
	defer cancel()
	if err := j.work(ctx); err != nil {
		return err
	}
	return b.end(task, result)
}

func (b *Builder) newJob(task record.Task, result *record.Result) (*job, error) {
	from, err := b.run.Repo.Snapshot(result.From)
	return &job{Builder: b, task: task, result: result, from: from}, err
}

// begin skips a task whose dependency failed. Any other starts from the last good tree.
func (b *Builder) begin(task record.Task) (*record.Result, error) {
	rec := b.run.Record
	result := &record.Result{TaskID: task.ID, Status: record.StatusRunning}
	if blocker := b.blocker(task); blocker != "" {
		result.Status, result.Reason = record.StatusSkipped, "it depends on "+blocker+", which did not pass"
		b.run.Emit(event.TaskEnded{Result: result})
	} else if err := b.revertFailed(); err != nil {
		return nil, err
	}
	result.From = b.tip()
	rec.Results = append(rec.Results, result)
	return result, b.run.Save("Begin " + task.ID)
}

// blocker returns a task that this one depends on, however far back, and that ended without passing.
func (b *Builder) blocker(task record.Task) string {
	for _, id := range b.ancestors(task) {
		if result := b.run.Record.Result(id); result != nil && result.Status == record.StatusFailed {
			return id
		}
	}
	return ""
}

// ancestors lists the tasks that a task depends on, nearest first. The plan is in topological order.
func (b *Builder) ancestors(task record.Task) (ids []string) {
	wanted := slices.Clone(task.Dependencies)
	for _, other := range slices.Backward(b.tasks) {
		if slices.Contains(wanted, other.ID) {
			ids, wanted = append(ids, other.ID), append(wanted, other.Dependencies...)
		}
	}
	return ids
}

func (b *Builder) revertFailed() error {
	for _, result := range b.run.Record.CurrentResults() {
		commits := result.Commits()
		if result.Status != record.StatusFailed || len(commits) == 0 || commits[len(commits)-1] != b.tip() || result.Last().Step == record.StepRevert {
			continue
		}
		good, err := b.run.Repo.Snapshot(result.From)
		if err != nil {
			return err
		}
		return b.revert(result, good, "The task did not pass, so the next one starts without it.")
	}
	return nil
}

func (b *Builder) noneFailed() bool {
	return !slices.ContainsFunc(b.run.Record.CurrentResults(), func(r *record.Result) bool { return r.Status == record.StatusFailed })
}

// tip is the commit that the next one goes on.
func (b *Builder) tip() string { return b.run.Record.Tip() }

func (b *Builder) head() (*gitops.Snapshot, error) { return b.run.Repo.Snapshot(b.tip()) }

// testWrittenFirst returns the task of the test that was written before the code, while that test is on the branch and
// no revision has followed. Otherwise the result is nil.
func (b *Builder) testWrittenFirst() (record.Task, *record.Result) {
	rec := b.run.Record
	takenOut := slices.ContainsFunc(rec.Results, func(r *record.Result) bool { return r.Status == record.StatusDisputed })
	for _, task := range rec.Tasks() {
		if result := rec.Result(task.ID); task.Kind == record.KindTest && result != nil && result.Done() && len(rec.Revisions) == 0 && !takenOut {
			return task, result
		}
	}
	return record.Task{}, nil
}

// generatedTests returns the file of that test.
func (b *Builder) generatedTests() []string {
	task, _ := b.testWrittenFirst()
	return task.Files
}
