package record

import (
	"slices"
	"time"
)

// The values of Rewrite.Kind. All but a squash are updates. A recheck only tests commits that people added.
const (
	Squash  = "squash"
	Rebase  = "rebase"
	Merge   = "merge"
	Recheck = "check"
)

// Rewrite is a squash or an update of the branch. It changes no attempt, and their commits stay reachable.
type Rewrite struct {
	Kind string `json:"kind"`
	// Results is how many results the record had at the time.
	Results int       `json:"results"`
	At      time.Time `json:"at"`
	OldBase string    `json:"old_base"`
	NewBase string    `json:"new_base"`
	OldHead string    `json:"old_head"`
	NewHead string    `json:"new_head"`
	// Tree is that of NewHead.
	Tree    string      `json:"tree"`
	Commits []Rewritten `json:"commits,omitempty"`
	// Dropped are commits that left the branch with nothing in their place, as they came to no change.
	Dropped []string `json:"dropped,omitempty"`
	// An update checks NewHead. Tests is the result of the whole suite, as in Record.Tests.
	Fixes  []Fix   `json:"fixes,omitempty"`
	Checks []Check `json:"checks,omitempty"`
	Tests  string  `json:"tests,omitempty"`
	// Stacked says that the old base was another pull request's branch.
	Stacked bool `json:"stacked,omitempty"`
	// Conflicts are the files that a merge had to resolve, and Explanation is the model's.
	Conflicts   []Resolved `json:"conflicts,omitempty"`
	Explanation string     `json:"explanation,omitempty"`
	// AlsoChanged are the files without a conflict that the resolution changed too.
	AlsoChanged []string `json:"also_changed,omitempty"`
}

// Resolved is a file that conflicted. By says what resolved it, and Diff is how the result differs from the branch's side.
type Resolved struct {
	Path string `json:"path"`
	By   string `json:"by"`
	Diff string `json:"diff,omitempty"`
}

// Rewritten is a commit that a Rewrite made, and those that it stands for, if any.
type Rewritten struct {
	Commit   string   `json:"commit"`
	Replaces []string `json:"replaces,omitempty"`
}

// Fix is what a `fix` command did. Changed joined the commit. Undeclared did not, as its paths do not cover them.
type Fix struct {
	Command    string   `json:"command"`
	Status     Status   `json:"status"`
	Output     string   `json:"output,omitempty"`
	Changed    []string `json:"changed,omitempty"`
	Undeclared []string `json:"undeclared,omitempty"`
}

// FirstBase is the commit that the run started from.
func (r *Record) FirstBase() string {
	if len(r.Rewrites) > 0 {
		return r.Rewrites[0].OldBase
	}
	return r.Base
}

// LastUpdate returns the latest rebase, merge or recheck, or nil.
func (r *Record) LastUpdate() *Rewrite {
	for _, rewrite := range slices.Backward(r.Rewrites) {
		if rewrite.Kind != Squash {
			return rewrite
		}
	}
	return nil
}

// rewritten lists the commits that squashes and updates made.
func (r *Record) rewritten() (commits []string) {
	for _, rewrite := range r.Rewrites {
		for _, made := range rewrite.Commits {
			commits = append(commits, made.Commit)
		}
	}
	return commits
}

// OnBranch returns what stands for these commits of the run after its squashes and updates.
func (r *Record) OnBranch(commits []string) (now []string) {
	for _, commit := range commits {
		if r.withdrawn(commit) {
			continue
		}
		for _, rewrite := range r.Rewrites {
			commit = rewrite.successor(commit)
		}
		if commit != "" && !slices.Contains(now, commit) {
			now = append(now, commit)
		}
	}
	return now
}

func (w *Rewrite) successor(commit string) string {
	for _, made := range w.Commits {
		if slices.Contains(made.Replaces, commit) {
			return made.Commit
		}
	}
	if slices.Contains(w.Dropped, commit) {
		return ""
	}
	return commit
}

// Stacked reports whether the run began on another pull request's branch, whose commits may never reach the base as they are.
func (r *Record) Stacked() bool { return r.Forge != nil && r.Forge.Parent != 0 }
