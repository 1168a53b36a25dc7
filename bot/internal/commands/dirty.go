package commands

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

var errDirtyPull = usageError{errors.New("--pr with --dirty would publish your uncommitted work: commit and push it first, or leave out --pr")}

func errSnapshotPull(rec *record.Record) error {
	return fmt.Errorf("run %[1]s started from a snapshot of your uncommitted work, which is never published: "+
		"take its change with `pullwright apply %[1]s`, then commit and push", rec.RunID)
}

// startFromWorkTree makes a commit of the user's files the order's base, unless they equal HEAD.
func startFromWorkTree(ctx context.Context, repo *gitops.Repo, order *pipeline.Order) error {
	head, _, err := repo.Resolve("")
	if err != nil {
		return err
	}
	if order.Base != head {
		return usageError{errors.New("--dirty starts from your files, which are on HEAD: leave out --base, or switch to that branch")}
	}
	committed, err := repo.Snapshot(head)
	if err != nil {
		return err
	}
	files, err := repo.WorkTree(ctx)
	if err != nil || files.Hash() == committed.Hash() {
		return err
	}
	order.Base, err = repo.Commit(files, head, "Snapshot of uncommitted work\n\nTaken by `pullwright run --dirty`.", time.Now())
	order.Snapshot = order.Base
	return err
}

// uncommittedNotices say whether the run saw the user's uncommitted work, if there is any.
func uncommittedNotices(ctx context.Context, repo *gitops.Repo, order pipeline.Order) []string {
	if order.Snapshot != "" {
		return []string{fmt.Sprintf("The run starts from a snapshot of uncommitted work, %s, which is the first commit of its branch.", record.Short(order.Snapshot))}
	}
	if dirty, err := repo.Uncommitted(ctx); err == nil && dirty {
		return []string{"Uncommitted work was not seen: a run starts from a commit, unless it has --dirty."}
	}
	return nil
}
