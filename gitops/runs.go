package gitops

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
	conflict := errorLike(fs.ErrExist, "another process changed the record of run %s; let it finish, then resume the run", id)
	return r.saveFiles(runPrefix+id, append([]string{previous}, keep...), files, message, conflict)
}

// saveFiles moves a ref from the first of parents to a new commit that holds exactly files.
func (r *Repo) saveFiles(ref string, parents []string, files map[string][]byte, message string, conflict error) (string, error) {
	commit, err := r.commitFiles(parents, files, message)
	if err != nil {
		return "", err
	}
	err = r.swapRef(ref, commit, func(current string) error {
		if strings.EqualFold(current, parents[0]) {
			return nil
		}
		return conflict
	})
	if err != nil {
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
		if commit, _, err = r.followRef(runPrefix + id); err != nil {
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
	names, err := r.refNames(runPrefix)
	var ids []string
	for _, name := range names {
		if id := strings.TrimPrefix(name, runPrefix); isRunID(id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// RunCommits maps each run to the latest commit of its record. Unlike LoadRun on each, it reads the packed refs once.
// A broken ref maps to "".
func (r *Repo) RunCommits() (map[string]string, error) {
	commits := map[string]string{}
	loose, _ := os.ReadDir(filepath.Join(r.commonDir, runPrefix)) // the folder is optional
	for _, entry := range loose {
		if id := entry.Name(); isRunID(id) && !entry.IsDir() {
			commits[id], _, _ = r.followRef(runPrefix + id)
		}
	}
	// In this order, a ref that git gc packs meanwhile is not missed.
	err := r.eachPackedRef(func(name, commit string) {
		id, isRun := strings.CutPrefix(name, runPrefix)
		if _, known := commits[id]; isRun && !known && isRunID(id) {
			commits[id] = commit
		}
	})
	return commits, err
}
