package gitops

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// RunRef is the ref that holds a run's record. RunRef("") is the prefix of them all.
func RunRef(id string) string { return runPrefix + id }

// MoveRun sets a run's record to a commit, such as a fetched one. The ref must be at from, which
// is "" for a run that is not here yet, or at `to` already; if not, the error matches fs.ErrExist.
func (r *Repo) MoveRun(id, from, to string) error {
	if !isRunID(id) {
		return fmt.Errorf("%.60q is not a valid run id; use letters, digits and hyphens", id)
	}
	target, err := r.readCommit(to)
	if err != nil {
		return err
	}
	return r.swapRef(RunRef(id), from, target.Hash.String(), func(string) error { return errRunMoved(id) })
}

// IsAncestor reports whether commit is ancestor or descends from it. Where a shallow clone lacks
// the history to tell, the error matches fs.ErrNotExist, and Remote.Deepen mends that.
func (r *Repo) IsAncestor(ancestor, commit string) (bool, error) {
	target, err := r.readCommit(ancestor)
	if err != nil {
		return false, err
	}
	start, err := r.readCommit(commit)
	if err != nil {
		return false, err
	}
	// Nothing behind the ancestor can lead to it. That history is walked twice as fast as the
	// search, so the search ends soon after the two meet, whatever the commits' dates say.
	behind, search := r.walkFrom(target.Hash), r.walkFrom(start.Hash)
	for len(search.queue) > 0 && !search.seen[target.Hash] {
		behind.step(nil)
		behind.step(nil)
		search.step(behind.seen)
	}
	if search.seen[target.Hash] {
		return true, nil
	}
	for slices.ContainsFunc(search.missing, func(id plumbing.Hash) bool { return !behind.seen[id] }) {
		if len(behind.queue) == 0 {
			return false, errorLike(fs.ErrNotExist, "cannot tell whether %.12s descends from %.12s: %s", commit, ancestor, r.whyMissing(plumbing.CommitObject))
		}
		behind.step(nil)
	}
	return false, nil
}

// historyWalk visits commits and their parents, breadth first.
type historyWalk struct {
	repo           *Repo
	queue, missing []plumbing.Hash
	seen           map[plumbing.Hash]bool
}

func (r *Repo) walkFrom(id plumbing.Hash) *historyWalk {
	return &historyWalk{repo: r, queue: []plumbing.Hash{id}, seen: map[plumbing.Hash]bool{id: true}}
}

func (w *historyWalk) step(skip map[plumbing.Hash]bool) {
	if len(w.queue) == 0 {
		return
	}
	id := w.queue[0]
	if w.queue = w.queue[1:]; skip[id] {
		return
	}
	commit, err := w.repo.readCommit(id.String())
	if err != nil {
		w.missing = append(w.missing, id)
		return
	}
	for _, parent := range commit.ParentHashes {
		if !w.seen[parent] {
			w.seen[parent], w.queue = true, append(w.queue, parent)
		}
	}
}
