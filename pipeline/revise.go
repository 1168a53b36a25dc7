package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/store"
)

// revisionFiles is how many files a follow-up task gets when it names none.
const revisionFiles = 3

// Revision asks for more work on a run that has ended. Tip is the branch's commit now, with any that
// people have added. Of each task, only Title, Description and Files are read; Files may be empty.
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
		task := audit.Task{Kind: audit.KindRevision, Title: text.Line(asked.Title, 72), Description: text.Shorten(text.Clean(asked.Description), 4000), Files: asked.Files}
		if len(task.Files) == 0 {
			if task.Files, err = filesFor(ctx, job, record, task); err != nil {
				return nil, err
			}
		}
		round.Tasks = append(round.Tasks, task)
	}
	round.Tasks = append(round.Tasks, leftOver(record, round.Tasks)...)
	for i := range round.Tasks {
		task := &round.Tasks[i]
		task.ID, task.Dependencies = fmt.Sprintf("r%d-%d", len(record.Revisions)+1, i+1), nil
		if task.Kind == "" && i > 0 {
			task.Dependencies = []string{round.Tasks[i-1].ID}
		}
	}
	record.Revisions = append(record.Revisions, round)
	record.Final, record.Review, record.Tests = nil, nil, audit.TestsNone
	return drive(ctx, job, record, version)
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

// filesFor chooses files for a task that names none: those of a task that failed, or else the best match,
// any that its text names, the run's own files and the other matches, in that order.
func filesFor(ctx context.Context, job Job, record *audit.Record, task audit.Task) ([]string, error) {
	for _, earlier := range record.CurrentTasks() {
		if result := record.Result(earlier.ID); result != nil && result.Status == audit.StatusFailed && len(earlier.Files) > 0 {
			return earlier.Files, nil
		}
	}
	tip := cmp.Or(record.Head, record.Base)
	tree, err := job.Repo.Snapshot(tip)
	if err != nil {
		return nil, err
	}
	located, err := Locate(ctx, job.Repo, tip, task.Title+"\n"+task.Description, revisionFiles)
	var files, rest []string
	for i, file := range located {
		if i == 0 || strings.Contains(task.Description, path.Base(file.Path)) {
			files = append(files, file.Path)
		} else {
			rest = append(rest, file.Path)
		}
	}
	for _, file := range record.Files {
		if _, there := tree.Stat(file.Path); there && !lang.IsTest(file.Path) && !slices.Contains(files, file.Path) {
			files = append(files, file.Path)
		}
	}
	files = append(files, slices.DeleteFunc(rest, func(file string) bool { return slices.Contains(files, file) })...)
	return files[:min(len(files), revisionFiles)], err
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
