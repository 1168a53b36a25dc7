package implement

import (
	"context"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
)

// This file ends a task that did not pass.

// stop ends a task that the model cannot do. A planned task keeps its commits, and the rest is planned again.
func (j *job) stop(reason string) error {
	if reason = "the model cannot do it: " + reason; j.task.Kind != "" || len(j.run.Record.Revisions) > 0 || j.disputed() != nil {
		return j.giveUp(reason)
	}
	j.result.Status, j.result.Reason = record.StatusStopped, reason
	return nil
}

// disputed returns the first attempt that failed only the generated test, or nil.
func (j *job) disputed() *record.Attempt {
	if i := slices.IndexFunc(j.result.Attempts, func(a *record.Attempt) bool { return a.Status == record.StatusDisputed }); i >= 0 {
		return j.result.Attempts[i]
	}
	return nil
}

// giveUp ends a task that did not pass. A generated test is evidence and no more: one that could not be
// written is dropped, and so is one that fails against code which passes the repository's own tests.
func (j *job) giveUp(reason string) error {
	j.result.Reason = reason
	status, restore := record.StatusFailed, (*gitops.Snapshot)(nil)
	if j.task.Kind == record.KindTest {
		head, err := j.head()
		if err != nil {
			return err
		}
		if restore, err = withFilesOf(head, j.from, j.task.Files); err != nil {
			return err
		}
		status = record.StatusDropped
	} else if disputed := j.disputed(); disputed != nil {
		tree, err := j.run.Repo.Snapshot(disputed.Commit)
		if err != nil {
			return err
		}
		if restore, err = j.withoutGenerated(tree); err != nil {
			return err
		}
		status, j.result.Reason = record.StatusDisputed, "it passes the repository's own tests and fails the generated one"
	}
	if restore != nil && len(j.result.Commits()) > 0 && j.result.Last().Step != record.StepRevert {
		if err := j.revert(j.result, restore, "The generated test is taken out: "+j.result.Reason+"."); err != nil {
			return err
		}
	}
	j.result.Status = status
	return nil
}

// withoutGenerated takes the test that was written first out of a tree. Other edits to its file stay, where they merge.
func (b *Builder) withoutGenerated(tree *gitops.Snapshot) (*gitops.Snapshot, error) {
	task, result := b.testWrittenFirst()
	if result == nil {
		return tree, nil
	}
	before, err := b.run.Repo.Snapshot(result.From)
	if err != nil {
		return nil, err
	}
	after, err := b.run.Repo.Snapshot(lastCommitted(result.Attempts).Commit)
	if err != nil {
		return nil, err
	}
	written, _ := after.Stat(task.Files[0])
	if _, existed := before.Stat(task.Files[0]); existed {
		if now, _ := tree.Stat(task.Files[0]); now != written {
			if merged, conflicts, err := b.run.Repo.Carry(context.Background(), after, before, tree); err != nil || len(conflicts) == 0 {
				return merged, err
			}
		}
	}
	return withFilesOf(tree, before, task.Files)
}

// withFilesOf returns tree with some files as they are in another, and without those that the other lacks.
func withFilesOf(tree, other *gitops.Snapshot, files []string) (*gitops.Snapshot, error) {
	var changes []repofs.Change
	for _, file := range files {
		if _, there := other.Stat(file); there {
			data, err := other.Read(file)
			if err != nil {
				return nil, err
			}
			changes = append(changes, repofs.Change{Path: file, Data: data})
		} else if _, exists := tree.Stat(file); exists {
			changes = append(changes, repofs.Change{Path: file, Delete: true})
		}
	}
	return tree.With(changes)
}
