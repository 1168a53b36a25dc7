package commands

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/clean"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline"
)

// maxNoteBytes is what fits whole into a task's description.
const maxNoteBytes = 3900

// Revise has a passed or failed run, the latest if id is "", do what the note asks, on top of any commits that
// people have added to its branch. It returns as Run does.
func Revise(ctx context.Context, opts Options, id, note string) (*Result, error) {
	switch note = strings.TrimSpace(text.Clean(note)); {
	case note == "":
		return nil, usageError{errors.New("say what to change, with -m TEXT")}
	case len(note) > maxNoteBytes:
		return nil, usageError{fmt.Errorf("the text has %d bytes, and a revision takes %d: ask in several rounds, or start a new run with the branch as --base", len(note), maxNoteBytes)}
	}
	repo, rec, err := openRun(opts, id)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	revision := pipeline.Revision{Reason: note}
	if revision.Tip, err = tipToRevise(ctx, repo, rec); err != nil {
		return nil, err
	}
	for _, task := range (inbox.Command{Note: note}).Tasks() {
		revision.Tasks = append(revision.Tasks, task.Task)
	}
	local, err := loadSaved(repo, rec)
	if err != nil {
		return nil, err
	}
	job, err := newJob(ctx, repo, rec.Base, opts, local)
	if err != nil {
		return nil, err
	}
	if dirty, err := repo.Uncommitted(ctx); err == nil && dirty {
		opts.Emit(event.Notice{Text: "A revision builds on the run's branch, and does not see later edits to your files."})
	}
	rec, err = pipeline.Revise(ctx, job, rec.RunID, revision)
	return result(repo, rec), err
}

// tipToRevise returns the branch's commit, or why the run cannot go on from it.
func tipToRevise(ctx context.Context, repo *gitops.Repo, rec *record.Record) (string, error) {
	id := rec.RunID
	switch {
	case rec.Finished():
	case len(rec.Results) == 0:
		return "", fmt.Errorf("run %[1]s has built nothing yet: go on with `pullwright resume %[1]s`, where -m TEXT amends it", id)
	default:
		return "", fmt.Errorf("run %[1]s has not ended: finish it with `pullwright resume %[1]s`, then revise it", id)
	}
	tip, err := runBranchTip(repo, rec)
	if tip == "" || err != nil {
		return "", err
	}
	if own, err := clean.IsRunBranch(ctx, repo, rec, tip); err != nil {
		return "", err
	} else if !own {
		return "", fmt.Errorf("the branch %s no longer has a commit of run %s: rename it with `git branch -m`, or start a new run with it as --base", rec.Branch, id)
	}
	if repo.BranchInUse(rec.Branch) {
		return "", fmt.Errorf("the branch %s is checked out, and a run never changes your files: leave it with `git switch -` or `git switch --detach`, then revise", rec.Branch)
	}
	return tip, nil
}

// runBranchTip is "" if the run has no branch, or it was deleted.
func runBranchTip(repo *gitops.Repo, rec *record.Record) (string, error) {
	if rec.Branch == "" {
		return "", nil
	}
	tip, _, err := repo.Resolve("refs/heads/" + rec.Branch)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return tip, err
}
