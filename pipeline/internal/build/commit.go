package build

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/testguard"
)

const (
	diffBytes = 40_000
	slugBytes = 40
)

// record adds a finished attempt to its task, with a commit of tree unless that is nil. The record is saved
// before the branch moves, so a kill in between loses nothing.
func (b *Builder) record(result *audit.Result, attempt *audit.Attempt, tree *gitops.Snapshot, subject, body string) error {
	attempt.Number = len(result.Attempts) + 1
	if tree != nil {
		if err := b.commit(attempt, tree, b.message(result.TaskID, attempt, subject, body)); err != nil {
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

func (b *Builder) commit(attempt *audit.Attempt, tree *gitops.Snapshot, message string) error {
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
	commit, err := b.run.Repo.Commit(tree, b.tip(), message, time.Now())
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

func (b *Builder) describe(from, to *gitops.Snapshot) (files []audit.File, patch string, err error) {
	diffs, err := from.Diff(to)
	for _, diff := range diffs {
		file := audit.File{Path: diff.Path, Status: diff.Status, Added: diff.Added, Removed: diff.Removed}
		if _, existed := b.run.Base.Stat(diff.Path); testguard.IsTest(diff.Path) {
			file.Flag = audit.FlagNewTest
			if existed {
				file.Flag = audit.FlagEditedTest
			}
		}
		files, patch = append(files, file), patch+diff.Patch
	}
	return files, text.Shorten(text.Clean(patch), diffBytes), err
}

// revert commits an earlier tree.
func (b *Builder) revert(result *audit.Result, tree *gitops.Snapshot, why string) error {
	attempt := &audit.Attempt{Step: audit.StepRevert, Status: audit.StatusPassed, Error: why}
	return b.record(result, attempt, tree, "Revert the failing part of "+result.TaskID, why)
}

// message keeps a model's words to one inert line each, so that they can forge no trailer.
func (b *Builder) message(taskID string, attempt *audit.Attempt, subject, body string) string {
	checks := audit.StatusFailed
	if attempt.Status == audit.StatusPassed {
		checks = audit.StatusPassed
	}
	paragraphs := []string{text.Inert(text.Line(subject, 72))}
	if body = text.Inert(text.Line(body, 600)); body != "" {
		paragraphs = append(paragraphs, "> "+strings.Join(text.Wrap(body, 70), "\n> "))
	}
	return fmt.Sprintf("%s\n\nPullwright-Run: %s\nPullwright-Task: %s\nPullwright-Step: %s\nPullwright-Checks: %s\n",
		strings.Join(paragraphs, "\n\n"), b.run.Record.RunID, taskID, attempt.Step, checks)
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

func slug(title, fallback string) string {
	s := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(title), "-"), "-")
	if len(s) > slugBytes {
		s = s[:slugBytes+1]
		s = s[:max(strings.LastIndexByte(s, '-'), slugBytes/2)]
	}
	if s = strings.Trim(s, "-"); s == "" {
		return fallback
	}
	return s
}

// freeBranch returns the name that the user asked for, or the title's slug with a number if that is taken.
func (b *Builder) freeBranch() (string, error) {
	record := b.run.Record
	if wanted := record.Request.Branch; wanted != "" {
		return wanted, b.run.Repo.CheckBranch(wanted)
	}
	stem := "pullwright/" + slug(record.Request.Title, record.RunID)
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
	at, _, err := b.run.Repo.Resolve("refs/heads/" + record.Branch)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if at != "" && !slices.Contains(slices.Concat(record.Commits(), record.Adopted), at) {
		return fmt.Errorf("the branch %s has commits that are not this run's, and they must not be lost: "+
			"rename it with `git branch -m`, then resume", record.Branch)
	}
	return b.run.Repo.MoveBranch(record.Branch, at, record.Head)
}
