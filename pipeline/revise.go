package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/store"
)

// Revision asks for more work on a run that has ended. Tip is the branch's commit now, with any that
// people have added. Of each task, only Title, Description and Files are read; without Files, it is planned.
type Revision struct {
	Tip    string
	Reason string
	Tasks  []audit.Task
}

// Revise adds a round of tasks to a passed or failed run and builds them, and returns as Start does.
// Earlier tasks whose work never reached the branch get another turn after them.
func Revise(ctx context.Context, job Job, id string, revision Revision) (*audit.Record, error) {
	record, version, err := store.Load(job.Repo, id)
	if err != nil {
		return nil, err
	}
	if !record.Finished() || len(revision.Tasks) == 0 {
		return nil, fmt.Errorf("run %s cannot be revised: that takes a run that has passed or failed, and a task", id)
	}
	if err := checkCommands(job, record); err != nil {
		return nil, err
	}
	if revision.Tip != record.Head && slices.Contains(record.Commits(), revision.Tip) { // a person dropped the commits after it
		goOnFrom(record, revision.Tip)
	}
	adopt(record, revision.Tip)
	round := &audit.Revision{Reason: text.Line(revision.Reason, 300)}
	for _, asked := range revision.Tasks {
		round.Tasks = append(round.Tasks, audit.Task{
			Kind: audit.KindRevision, Title: text.Line(asked.Title, 72), Description: text.Shorten(text.Clean(asked.Description), 4000), Files: asked.Files,
		})
	}
	round.Tasks = append(round.Tasks, leftOver(record, round.Tasks)...)
	for i := range round.Tasks {
		task := &round.Tasks[i]
		task.ID, task.Dependencies = fmt.Sprintf("r%d-%d", len(record.Revisions)+1, i+1), nil
		if task.Kind == "" && i > 0 {
			task.Dependencies = []string{round.Tasks[i-1].ID}
		}
	}
	beginRound(record, round)
	return drive(ctx, job, record, version)
}

// beginRound adds a revision, and forgets what was found out about the branch before it.
func beginRound(record *audit.Record, round *audit.Revision) {
	record.Revisions = append(record.Revisions, round)
	record.Context, record.Final, record.Review, record.Tests = nil, nil, nil, audit.TestsNone
}

// leftOver returns the planned tasks of the last round that left nothing on the branch.
func leftOver(record *audit.Record, asked []audit.Task) (tasks []audit.Task) {
	for _, task := range record.CurrentTasks() {
		result := record.Result(task.ID)
		if task.Kind != "" || result == nil || result.Done() {
			continue
		}
		onBranch := len(result.Commits()) > 0 && result.Last().Step != audit.StepRevert
		askedAgain := len(task.Files) > 0 && slices.ContainsFunc(asked, func(other audit.Task) bool { return slices.Equal(other.Files, task.Files) })
		if !onBranch && !askedAgain {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// adopt makes a commit that people added the run's head.
func adopt(record *audit.Record, tip string) {
	if tip == "" || tip == record.Head || tip == record.Base && record.Head == "" || slices.Contains(record.Commits(), tip) {
		return
	}
	goOnFrom(record, tip)
}

// goOnFrom moves the run's head. No tree from before is ever restored, as that would undo people's work.
func goOnFrom(record *audit.Record, tip string) {
	record.Head, record.Final, record.Adopted = tip, nil, append(record.Adopted, tip)
	record.Branch = cmp.Or(record.Branch, record.Request.Branch)
	for _, result := range record.Results {
		if result.Status != audit.StatusRunning {
			continue
		}
		result.From = tip
		for _, attempt := range result.Attempts {
			if attempt.Status == audit.StatusDisputed {
				attempt.Status = audit.StatusFailed
			}
		}
	}
}

// Annotate saves a change to a record outside a run. It needs only the job's Repo and Publish.
func Annotate(job Job, id string, change func(*audit.Record)) (*audit.Record, error) {
	unlock, err := lock(job.Repo, id)
	if err != nil {
		return nil, err
	}
	defer unlock()
	record, version, err := store.Load(job.Repo, id)
	if err != nil {
		return nil, err
	}
	change(record)
	if version, err = store.Save(job.Repo, record, version, nil, "Annotate"); err == nil && job.Publish != nil {
		err = job.Publish(record, version)
	}
	return record, errors.Join(err, writeReport(job.Repo, record))
}
