package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/implement"
	"github.com/pullwright/pullwright/pipeline/internal/store"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// Revision asks for more work on a run that has ended. Tip is the branch's commit now, with any that
// people have added. Of each task, only Title, Description, Files, Comment and Suggestion are read; without Files,
// it is planned.
type Revision struct {
	Tip    string
	Reason string
	Tasks  []audit.Task
	// KeepGood leaves the branch and its verdict as they were where a comment cannot be met.
	KeepGood bool
}

// NeedsModel reports whether Revise would call a model, and so needs the job's Server. Suggestions alone need none,
// unless their lines have changed, or the run has more to do.
func (v Revision) NeedsModel(repo *gitops.Repo, record *audit.Record) bool {
	tree, err := repo.Snapshot(cmp.Or(v.Tip, record.Tip()))
	if err != nil || len(record.Review.Unmet()) > 0 || len(leftOver(record, v.Tasks)) > 0 {
		return true
	}
	for _, task := range v.Tasks {
		if tree = implement.Suggested(repo, tree, task.Suggestion); tree == nil {
			return true
		}
	}
	return false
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
	follow(record, revision.Tip)
	tree, err := job.Repo.Snapshot(record.Tip())
	if err != nil {
		return nil, err
	}
	round := &audit.Revision{Reason: text.Line(revision.Reason, 300), KeepGood: revision.KeepGood}
	for _, asked := range revision.Tasks {
		round.Tasks = append(round.Tasks, audit.Task{
			Kind: audit.KindRevision, Title: text.Line(asked.Title, 72), Description: text.Shorten(text.Clean(asked.Description), 4000),
			Files: filesOf(asked, record, tree), Comment: asked.Comment, Suggestion: asked.Suggestion,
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

// filesOf returns the files that a task starts from. A comment's must exist. A question about the whole change needs no
// plan, and starts from the files that were changed.
func filesOf(task audit.Task, record *audit.Record, tree *gitops.Snapshot) []string {
	const most = 3
	if !task.Comment {
		return task.Files
	}
	files := slices.Clone(task.Files)
	if len(files) == 0 && wording.EndsWithQuestion(task.Description) {
		for _, file := range record.Files[:min(len(record.Files), most)] {
			files = append(files, file.Path)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { _, exists := tree.Stat(file); return !exists })
}

// beginRound adds a revision, and forgets what was found out about the branch before it.
func beginRound(record *audit.Record, round *audit.Revision) {
	if last := record.Round(); last != nil {
		last.Before = nil
	}
	round.Before = record.Standing()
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

// follow is adopt, also where a person has dropped the commits after tip.
func follow(record *audit.Record, tip string) {
	if tip != record.Head && slices.Contains(record.Commits(), tip) {
		goOnFrom(record, tip)
	}
	adopt(record, tip)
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
	if round := record.Round(); round != nil && round.Before != nil && !record.Finished() {
		round.Before.Head, round.Before.Final = tip, nil
	}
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
