package implement

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// record adds a finished attempt to its task, with a commit of tree unless that is nil. The record is saved
// before the branch moves, so a kill in between loses nothing.
func (b *Builder) record(result *audit.Result, attempt *audit.Attempt, tree *gitops.Snapshot) error {
	attempt.Number, attempt.At = len(result.Attempts)+1, run.Now()
	if tree != nil {
		if err := b.commit(result, attempt, tree); err != nil {
			return err
		}
	}
	result.Attempts = append(result.Attempts, attempt)
	b.run.Emit(event.Attempted{TaskID: result.TaskID, Attempt: attempt})
	if err := b.run.Save(fmt.Sprintf("Attempt %d at %s", attempt.Number, result.TaskID)); err != nil || tree == nil {
		return err
	}
	return b.moveBranch()
}

func (b *Builder) commit(result *audit.Result, attempt *audit.Attempt, tree *gitops.Snapshot) error {
	record := b.run.Record
	parent, err := b.head()
	if err != nil {
		return err
	}
	files, patch, err := b.describe(parent, tree)
	if err != nil {
		return err
	}
	net, _, err := b.describe(b.run.Base, tree)
	if err != nil {
		return err
	}
	for i := range files { // the attempt has its whole diff
		files[i].Code = ""
	}
	// An attempt that was checked is kept even if the run is stopped just now.
	commit, err := b.store(context.Background(), tree, b.word(b.explain(result, attempt, files)), b.tip())
	if err != nil {
		return err
	}
	if record.Branch == "" {
		if record.Branch, err = b.freeBranch(); err != nil {
			return err
		}
	}
	attempt.Files, attempt.Diff, attempt.Tree, attempt.Commit = files, patch, tree.Hash(), commit
	record.Head, record.Files = commit, net
	return nil
}

// revert commits an earlier tree.
func (b *Builder) revert(result *audit.Result, tree *gitops.Snapshot, why string) error {
	attempt := &audit.Attempt{Step: audit.StepRevert, Status: audit.StatusPassed, Error: why}
	return b.record(result, attempt, tree)
}

// freeBranch returns the name that the user asked for, or the template's with a number if that is taken.
func (b *Builder) freeBranch() (string, error) {
	record := b.run.Record
	if wanted := record.Request.Branch; wanted != "" {
		return wanted, b.run.Repo.CheckBranch(wanted)
	}
	change := record.Change(record.Request.Title, nil)
	stem := convention.Branch(b.run.Settings.Templates.Branch, change, record.RunID)
	if change.Issue = 0; b.run.Settings.Templates.Branch == "" && b.run.Repo.CheckBranch(stem) != nil {
		stem = convention.Branch("", change, record.RunID)
	}
	name := stem
	for n := 2; n < 100 && errors.Is(b.run.Repo.CheckBranch(name), fs.ErrExist); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	if b.run.Repo.CheckBranch(name) != nil { // a branch named "pullwright" blocks every name under it
		name = "pullwright-" + record.RunID
	}
	return name, b.run.Repo.CheckBranch(name)
}

// moveBranch brings the branch to the record's head, but only from one of the run's own commits.
func (b *Builder) moveBranch() error {
	record := b.run.Record
	for {
		err := b.moveOwnBranch()
		// Another run with the same title may have taken the name since it was chosen, before this one had the branch.
		if !errors.Is(err, fs.ErrExist) || record.Request.Branch != "" || len(record.Commits()) > 1 || len(record.Adopted) > 0 {
			return err
		}
		free, freeErr := b.freeBranch()
		if freeErr != nil || free == record.Branch {
			return err
		}
		record.Branch = free
		if err := b.run.Save("Take another branch"); err != nil {
			return err
		}
	}
}

func (b *Builder) moveOwnBranch() error {
	record := b.run.Record
	at, _, err := b.run.Repo.Resolve("refs/heads/" + record.Branch)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if at != "" && !slices.Contains(slices.Concat(record.Commits(), record.Adopted), at) {
		if holds, err := b.run.Repo.IsAncestor(record.Head, at); err == nil && !holds && len(record.Commits()) == 1 && record.Request.Branch == "" {
			return fmt.Errorf("the branch %s is another's: %w", record.Branch, fs.ErrExist)
		}
		return fmt.Errorf("the branch %s has commits that are not this run's, and they must not be lost: "+
			"rename it with `git branch -m`, then resume", record.Branch)
	}
	return b.run.Repo.MoveBranch(record.Branch, at, record.Head)
}
