package clean

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
)

// snapshotLoss says which uncommitted text would be lost with a run's snapshot, if any would. A version of a file is
// safe if the work tree and the commit before the snapshot have each of its lines, or if a lasting commit has it.
func (c *Cleaner) snapshotLoss(ctx context.Context, r *record.Record) (why string, err error) {
	if r.Snapshot == "" {
		return "", nil
	}
	commit, err := c.Repo.Logged(r.Snapshot)
	if err != nil {
		return "", nil //nolint:nilerr // it is not in this clone, so nothing can be lost here
	}
	parent := strings.Join(commit.Parents, "")
	before, errBefore := c.Repo.Snapshot(parent)
	snapshot, errSnapshot := c.Repo.Snapshot(r.Snapshot)
	if err := errors.Join(errBefore, errSnapshot); err != nil {
		return "", err
	}
	diffs, err := before.Diff(snapshot)
	var committed map[string]bool
	for _, diff := range diffs {
		entry, exists := snapshot.Stat(diff.Path)
		if !exists || entry.Mode == repofs.Submodule || entry.Mode == repofs.Symlink || c.linesRemain(diff.Path, before, snapshot) {
			continue
		}
		if committed == nil {
			if committed, err = c.Repo.ObjectsSince(ctx, parent, c.lasting); err != nil {
				return "", err
			}
		}
		if !committed[entry.Hash] {
			return fmt.Sprintf("its snapshot has text of %s that is nowhere else: see `git show %s:%[1]s`; `pullwright clean %[3]s` removes it anyway",
				diff.Path, record.Short(r.Snapshot), r.RunID), nil
		}
	}
	return "", err
}

func (c *Cleaner) linesRemain(path string, before, snapshot *gitops.Snapshot) bool {
	saved, err := snapshot.Read(path)
	old, _ := before.Read(path) // a version that is absent has no lines
	now, _ := repofs.ReadSmall(repofs.Folder(c.Repo.Root()), path, repofs.MaxFileBytes)
	remain := map[string]bool{"": true}
	for line := range strings.Lines(string(old) + "\n" + string(now)) {
		remain[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(string(saved)) {
		if !remain[strings.TrimSpace(line)] {
			return false
		}
	}
	return err == nil
}
