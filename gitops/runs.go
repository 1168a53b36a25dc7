package gitops

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
)

const runPrefix = "refs/pullwright/runs/"

var runID = lazy.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$`)

func isRunID(id string) bool { return runID.MatchString(id) && !badRef.MatchString(id) }

// SaveRun adds a commit that holds exactly files to refs/pullwright/runs/<id>, and returns it.
// The ref must be at previous, which is "" for a new run; if it is not, the error matches
// fs.ErrExist. The keep commits become further parents, so that they travel with the record and
// git gc spares them.
func (r *Repo) SaveRun(id, previous string, files map[string][]byte, keep []string, message string) (string, error) {
	if !isRunID(id) {
		return "", fmt.Errorf("%.60q is not a valid run id; use letters, digits and hyphens", id)
	}
	return r.saveFiles(runPrefix+id, append([]string{previous}, keep...), files, message, errRunMoved(id))
}

func errRunMoved(id string) error {
	return errorLike(fs.ErrExist, "another process changed the record of run %s; let it finish, then resume the run", id)
}

// saveFiles moves a ref from the first of parents to a new commit that holds exactly files.
func (r *Repo) saveFiles(ref string, parents []string, files map[string][]byte, message string, conflict error) (string, error) {
	commit, err := r.commitFiles(parents, files, message)
	if err != nil {
		return "", err
	}
	if err := r.swapRef(ref, parents[0], commit, func(string) error { return conflict }); err != nil {
		return "", err
	}
	return commit, nil
}

// commitFiles stores a commit that holds exactly files, for Pullwright's own refs. Parents that are "" are left out.
func (r *Repo) commitFiles(parents []string, files map[string][]byte, message string) (string, error) {
	changes := make([]repofs.Change, 0, len(files))
	for path, data := range files {
		changes = append(changes, repofs.Change{Path: path, Data: data})
	}
	tree, err := (&Snapshot{repo: r, id: emptyTree}).With(changes)
	if err != nil {
		return "", err
	}
	return r.commit(tree, parents, message, time.Now())
}

// LoadRun returns the latest commit of a run's record, and its files. An unknown run gives an
// error that matches fs.ErrNotExist.
func (r *Repo) LoadRun(id string) (commit string, files *Snapshot, err error) {
	if isRunID(id) {
		if commit, err = r.readRef(runPrefix + id); err != nil {
			return "", nil, err
		}
	}
	if commit == "" {
		return "", nil, errorLike(fs.ErrNotExist, "this repository has no run %.60q; list the runs with `pullwright runs`", id)
	}
	if files, err = r.Snapshot(commit); err != nil {
		return "", nil, err
	}
	return commit, files, nil
}

// RunIDs lists the runs that have a record, sorted by id.
func (r *Repo) RunIDs() ([]string, error) {
	commits, err := r.RunCommits()
	return slices.Sorted(maps.Keys(commits)), err
}

// RunCommits maps each run to the latest commit of its record. Unlike LoadRun on each, it starts Git once.
func (r *Repo) RunCommits() (map[string]string, error) {
	refs, err := r.listRefs(context.Background(), runPrefix)
	commits := make(map[string]string, len(refs))
	for name, commit := range refs {
		if id := strings.TrimPrefix(name, runPrefix); isRunID(id) {
			commits[id] = commit
		}
	}
	return commits, err
}

// RecentRuns lists the latest commits of the n records that changed last, newest first.
func (r *Repo) RecentRuns(n int) ([]string, error) {
	out, err := r.localGit(context.Background(), localCall{}, "for-each-ref", "--sort=-committerdate", fmt.Sprint("--count=", n), "--format=%(objectname)", runPrefix)
	return strings.Fields(out), err
}
