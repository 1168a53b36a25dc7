package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/implement"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// Revision asks for more work on a run that has ended. Tip is the branch's commit now, with any that
// people have added. Of each task, only Title, Description, Files, Comment and Suggestion are read; without Files,
// it is planned.
type Revision struct {
	Tip    string
	Reason string
	Tasks  []record.Task
	// KeepGood leaves the branch and its verdict as they were where a comment cannot be met.
	KeepGood bool
}

// NeedsModel reports whether Revise would call a model, and so needs the job's Server. Suggestions alone need none,
// unless their lines have changed, or the run has more to do.
func (v Revision) NeedsModel(repo *gitops.Repo, rec *record.Record) bool {
	tree, err := repo.Snapshot(cmp.Or(v.Tip, rec.Tip()))
	if err != nil || len(rec.Review.Unmet()) > 0 || len(leftOver(rec, v.Tasks)) > 0 {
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
func Revise(ctx context.Context, job Job, id string, revision Revision) (*record.Record, error) {
	rec, version, err := record.LoadWithCommit(job.Repo, id)
	if err != nil {
		return nil, err
	}
	if !rec.Finished() || len(revision.Tasks) == 0 {
		return nil, fmt.Errorf("run %s cannot be revised: that takes a run that has passed or failed, and a task", id)
	}
	if err := checkCommands(job, rec); err != nil {
		return nil, err
	}
	follow(rec, revision.Tip)
	tree, err := job.Repo.Snapshot(rec.Tip())
	if err != nil {
		return nil, err
	}
	round := &record.Revision{Reason: text.Line(revision.Reason, 300), KeepGood: revision.KeepGood}
	for _, asked := range revision.Tasks {
		round.Tasks = append(round.Tasks, record.Task{
			Kind: record.KindRevision, Title: text.Line(asked.Title, 72), Description: text.Shorten(text.Clean(asked.Description), 4000),
			Files: filesOf(asked, rec, tree), Comment: asked.Comment, Suggestion: asked.Suggestion,
		})
	}
	round.Tasks = append(round.Tasks, leftOver(rec, round.Tasks)...)
	for i := range round.Tasks {
		task := &round.Tasks[i]
		task.ID, task.Dependencies = fmt.Sprintf("r%d-%d", len(rec.Revisions)+1, i+1), nil
		if task.Kind == "" && i > 0 {
			task.Dependencies = []string{round.Tasks[i-1].ID}
		}
	}
	beginRound(rec, round)
	return drive(ctx, job, rec, version)
}

// filesOf returns the files that a task starts from. A comment's must exist. A question about the whole change needs no
// plan, and starts from the files that were changed.
func filesOf(task record.Task, rec *record.Record, tree *gitops.Snapshot) []string {
	const most = 3
	if !task.Comment {
		return task.Files
	}
	files := slices.Clone(task.Files)
	if len(files) == 0 && wording.EndsWithQuestion(task.Description) {
		for _, file := range rec.Files[:min(len(rec.Files), most)] {
			files = append(files, file.Path)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { _, exists := tree.Stat(file); return !exists })
}

// beginRound adds a revision, and forgets what was found out about the branch before it.
func beginRound(rec *record.Record, round *record.Revision) {
	if last := rec.Round(); last != nil {
		last.Before = nil
	}
	round.Before = rec.Standing()
	rec.Revisions = append(rec.Revisions, round)
	rec.Context, rec.Final, rec.Review, rec.Tests = nil, nil, nil, record.TestsNone
}

// leftOver returns the planned tasks of the last round that left nothing on the branch.
func leftOver(rec *record.Record, asked []record.Task) (tasks []record.Task) {
	for _, task := range rec.CurrentTasks() {
		result := rec.Result(task.ID)
		if task.Kind != "" || result == nil || result.Done() {
			continue
		}
		onBranch := len(result.Commits()) > 0 && result.Last().Step != record.StepRevert
		askedAgain := len(task.Files) > 0 && slices.ContainsFunc(asked, func(other record.Task) bool { return slices.Equal(other.Files, task.Files) })
		if !onBranch && !askedAgain {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// follow is adopt, also where a person has dropped the commits after tip.
func follow(rec *record.Record, tip string) {
	if tip != rec.Head && slices.Contains(rec.Commits(), tip) {
		goOnFrom(rec, tip)
	}
	adopt(rec, tip)
}

// adopt makes a commit that people added the run's head.
func adopt(rec *record.Record, tip string) {
	if tip == "" || tip == rec.Head || tip == rec.Base && rec.Head == "" || slices.Contains(rec.Commits(), tip) {
		return
	}
	goOnFrom(rec, tip)
}

// goOnFrom moves the run's head. No tree from before is ever restored, as that would undo people's work.
func goOnFrom(rec *record.Record, tip string) {
	rec.Head, rec.Final, rec.Adopted = tip, nil, append(rec.Adopted, tip)
	if round := rec.Round(); round != nil && round.Before != nil && !rec.Finished() {
		round.Before.Head, round.Before.Final = tip, nil
	}
	rec.Branch = cmp.Or(rec.Branch, rec.Request.Branch)
	for _, result := range rec.Results {
		if result.Status != record.StatusRunning {
			continue
		}
		result.From = tip
		for _, attempt := range result.Attempts {
			if attempt.Status == record.StatusDisputed {
				attempt.Status = record.StatusFailed
			}
		}
	}
}

// Annotate saves a change to a record outside a run. It needs only the job's Repo and Publish.
func Annotate(job Job, id string, change func(*record.Record)) (*record.Record, error) {
	unlock, err := lock(job.Repo, id)
	if err != nil {
		return nil, err
	}
	defer unlock()
	rec, version, err := record.LoadWithCommit(job.Repo, id)
	if err != nil {
		return nil, err
	}
	change(rec)
	if version, err = record.Save(job.Repo, rec, version, nil, "Annotate"); err == nil && job.Publish != nil {
		err = job.Publish(rec, version)
	}
	return rec, errors.Join(err, writeReport(job.Repo, rec))
}
