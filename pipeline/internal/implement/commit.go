package implement

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// record adds a finished attempt to its task, with a commit of tree unless that is nil. The record is saved
// before the branch moves, so a kill in between loses nothing.
func (b *Builder) record(result *record.Result, attempt *record.Attempt, tree *gitops.Snapshot) error {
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

func (b *Builder) commit(result *record.Result, attempt *record.Attempt, tree *gitops.Snapshot) error {
	rec := b.run.Record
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
	if rec.Branch == "" {
		if rec.Branch, err = b.freeBranch(); err != nil {
			return err
		}
	}
	attempt.Files, attempt.Diff, attempt.Tree, attempt.Commit = files, patch, tree.Hash(), commit
	rec.Head, rec.Files = commit, net
	return nil
}

// revert commits an earlier tree.
func (b *Builder) revert(result *record.Result, tree *gitops.Snapshot, why string) error {
	attempt := &record.Attempt{Step: record.StepRevert, Status: record.StatusPassed, Error: why}
	return b.record(result, attempt, tree)
}

// freeBranch returns the name that the user asked for, or the template's with a number if that is taken.
func (b *Builder) freeBranch() (string, error) {
	rec := b.run.Record
	if wanted := rec.Request.Branch; wanted != "" {
		return wanted, b.run.Repo.CheckBranch(wanted)
	}
	change := rec.Change(rec.Request.Title, nil)
	stem := convention.Branch(b.run.Settings.Templates.Branch, change, rec.RunID)
	if change.Issue = 0; b.run.Settings.Templates.Branch == "" && b.run.Repo.CheckBranch(stem) != nil {
		stem = convention.Branch("", change, rec.RunID)
	}
	name := stem
	for n := 2; n < 100 && errors.Is(b.run.Repo.CheckBranch(name), fs.ErrExist); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	if b.run.Repo.CheckBranch(name) != nil { // a branch named "pullwright" blocks every name under it
		name = "pullwright-" + rec.RunID
	}
	return name, b.run.Repo.CheckBranch(name)
}

// moveBranch brings the branch to the record's head, but only from one of the run's own commits.
func (b *Builder) moveBranch() error {
	rec := b.run.Record
	for {
		err := b.moveOwnBranch()
		// Another run with the same title may have taken the name since it was chosen, before this one had the branch.
		if !errors.Is(err, fs.ErrExist) || rec.Request.Branch != "" || len(rec.Commits()) > 1 || len(rec.Adopted) > 0 {
			return err
		}
		free, freeErr := b.freeBranch()
		if freeErr != nil || free == rec.Branch {
			return err
		}
		rec.Branch = free
		if err := b.run.Save("Take another branch"); err != nil {
			return err
		}
	}
}

func (b *Builder) moveOwnBranch() error {
	rec := b.run.Record
	at, _, err := b.run.Repo.Resolve("refs/heads/" + rec.Branch)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if at != "" && !slices.Contains(slices.Concat(rec.Commits(), rec.Adopted), at) {
		if holds, err := b.run.Repo.IsAncestor(rec.Head, at); err == nil && !holds && len(rec.Commits()) == 1 && rec.Request.Branch == "" {
			return fmt.Errorf("the branch %s is another's: %w", rec.Branch, fs.ErrExist)
		}
		return fmt.Errorf("the branch %s has commits that are not this run's, and they must not be lost: "+
			"rename it with `git branch -m`, then resume", rec.Branch)
	}
	return b.run.Repo.MoveBranch(rec.Branch, at, rec.Head)
}
