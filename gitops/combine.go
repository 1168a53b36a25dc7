package gitops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// Carry returns onto with the change between two other snapshots, as a cherry-pick would make it.
// If there are conflicts, it returns their paths and no snapshot.
func (r *Repo) Carry(ctx context.Context, from, to, onto *Snapshot) (result *Snapshot, conflicts []string, err error) {
	switch {
	case from.id == onto.id:
		return to, nil, nil
	case from.id == to.id || to.id == onto.id:
		return onto, nil, nil
	}
	sides, err := r.fork(from, onto, to)
	if err != nil {
		return nil, nil, err
	}
	if result, conflicts, err = r.Combine(ctx, sides[0], sides[1]); result != nil {
		result.commit = onto.commit
	}
	return result, conflicts, err
}

// fork commits two trees on a third. Git before 2.40 cannot be told the merge base, so it gets a history that has no other.
func (r *Repo) fork(ancestor, ours, theirs *Snapshot) (sides [2]string, err error) {
	root, err := r.commit(ancestor, nil, "from", time.Unix(0, 0))
	for i, tree := range []*Snapshot{ours, theirs} {
		if err == nil {
			sides[i], err = r.commit(tree, []string{root}, "side", time.Unix(0, 0))
		}
	}
	return sides, err
}

// Combine merges two commits as `git merge` would, following renames, and returns as Carry does. No ref moves.
// Git sees only the objects: no setting, hook or merge driver has a say, so every clone gets the same result.
func (r *Repo) Combine(ctx context.Context, ours, theirs string) (result *Snapshot, conflicts []string, err error) {
	if result, conflicts, err = r.mergeTree(ctx, ours, theirs); len(conflicts) > 0 {
		result = nil
	}
	return result, conflicts, err
}

// mergeTree is Combine, with a result that has markers in the files that conflict.
func (r *Repo) mergeTree(ctx context.Context, ours, theirs string) (result *Snapshot, conflicts []string, err error) {
	for _, commit := range []string{ours, theirs} {
		if _, err := r.readCommit(commit); err != nil {
			return nil, nil, err
		}
	}
	v, err := r.newView(map[string]string{
		"git/config": "[merge]\nconflictStyle = diff3\n", "git/info/attributes": fmt.Sprintf("* conflict-marker-size=%d\n", markerSize),
	})
	if err != nil {
		return nil, nil, err
	}
	defer v.Remove() //nolint:errcheck // the next command tries again
	out, err := v.git(ctx, localCall{}, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	failure, failed := errors.AsType[*localGitError](err)
	if err != nil && !failed {
		return nil, nil, err
	}
	fields := strings.Split(strings.TrimRight(out, "\x00"), "\x00")
	switch {
	case failed && (failure.code > 1 || !plumbing.IsHash(fields[0])):
		return nil, nil, fmt.Errorf("git cannot merge %.12s and %.12s (%s); that takes Git 2.38 or later, and their history and files in this clone",
			ours, theirs, failure.said)
	case failed && len(fields) == 1: // a conflict that belongs to no one file
		conflicts = []string{"a renamed folder"}
	case failed:
		conflicts = slices.Compact(fields[1:])
	}
	if err := r.objects.Adopt(v.at("git/objects")); err != nil {
		return nil, nil, err
	}
	result = &Snapshot{repo: r, id: plumbing.NewHash(fields[0]), commit: ours}
	return result, conflicts, r.requireTree(result.id)
}
