// Package task makes the tasks of an evaluation: from a repository's commits, or from a file of SWE-bench or HumanEvalPack.
package task

import (
	"maps"
	"slices"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/repofs"
)

// Task is a request, the commit that it starts from, and the real change, which no agent sees.
type Task struct {
	ID, Request string
	// Skip, if set, says why this cannot be a task. Only ID is then sure to be set.
	Skip string

	Repo *gitops.Repo
	Base string
	// The real change is Commit, or else Fix with Tests.
	Commit     string
	Fix, Tests []repofs.Change

	// Function is set for a problem of HumanEvalPack.
	Function *Function
}

// Function is a task that is about one function in one file.
type Function struct {
	Name, Language, File, TestFile string
	// Head is the file up to the start of the function's body. Buggy is set if there is a body to mend.
	Head  string
	Buggy bool
	// Command runs the tests, in at most Limit: many of these functions can loop for ever.
	Command string
	Limit   time.Duration
	// Start is the repository. Solution and Hidden are laid over it.
	Start, Solution, Hidden Files
}

// Real returns the files after the real change. repo is t.Repo, or a shadow of it.
func (t Task) Real(repo *gitops.Repo) (*gitops.Snapshot, error) {
	if t.Commit != "" {
		return repo.Snapshot(t.Commit)
	}
	base, err := repo.Snapshot(t.Base)
	if err != nil {
		return nil, err
	}
	return base.With(slices.Concat(t.Fix, t.Tests))
}

// Files maps slash-separated paths to contents.
type Files map[string]string

// With returns f with other laid over it.
func (f Files) With(other Files) Files {
	merged := Files{}
	maps.Copy(merged, f)
	maps.Copy(merged, other)
	return merged
}

// Changes write the files.
func (f Files) Changes() (changes []repofs.Change) {
	for _, path := range slices.Sorted(maps.Keys(f)) {
		changes = append(changes, repofs.Change{Path: path, Data: []byte(f[path])})
	}
	return changes
}
