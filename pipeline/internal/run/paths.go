package run

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/pathpattern"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/skilldirs"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
)

// alwaysProtected decide what runs with secrets, who reviews, and how Pullwright itself behaves.
var alwaysProtected = []string{".github/workflows", ".gitea/workflows", ".forgejo/workflows", ".pullwright",
	"CODEOWNERS", ".github/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS", "docs/CODEOWNERS", ".gitmodules"}

// CheckPath says why a model may not write a path in tree, if it may not.
func (r *Run) CheckPath(tree *gitops.Snapshot, file string) error {
	if err := r.CheckProtected(tree, file); err != nil {
		return err
	}
	return r.CheckHandwritten(tree, file)
}

// CheckProtected says why nothing in a run may write a path in tree, not even a generator or a package manager.
func (r *Run) CheckProtected(tree *gitops.Snapshot, file string) error {
	if err := edit.CheckPath(file); err != nil {
		return err
	}
	if Covers(alwaysProtected, file) || Covers(settings.RepoFiles, file) || skilldirs.Holds(file) {
		return fmt.Errorf("%s is protected, as are workflows, CODEOWNERS and Pullwright's config and skills: leave it for a person to change", file)
	}
	if protected, err := r.protects(file); err != nil {
		return err
	} else if protected {
		return fmt.Errorf("%s is protected by the `protected` setting: leave it as it is", file)
	}
	if tree.Ignored(file) {
		return fmt.Errorf("%s is ignored by Git, so it cannot be committed: use another path", file)
	}
	filter, err := tree.Filter(file)
	if filter != "" {
		return fmt.Errorf("%s is under Git's filter %q, which Pullwright does not run, so it would be committed in plain text: leave it for a person to change", file, filter)
	}
	return err
}

// protects also takes a pattern that is the full path of a place in the work tree.
func (r *Run) protects(file string) (bool, error) {
	var patterns []string
	for _, pattern := range r.Settings.Protected {
		patterns = append(patterns, pattern)
		if inside, ok := strings.CutPrefix(pattern, filepath.ToSlash(r.Repo.Root())+"/"); ok {
			patterns = append(patterns, "/"+inside)
		}
	}
	list, err := pathpattern.Parse(patterns)
	return list.Covers(file), err
}

// Covers reports whether a pattern matches the file or a folder above it. Case is ignored, as many disks do.
func Covers(patterns []string, file string) bool {
	for name := strings.ToLower(file); name != "." && name != "/"; name = path.Dir(name) {
		for _, pattern := range patterns {
			if doublestar.MatchUnvalidated(strings.Trim(path.Clean(strings.ToLower(pattern)), "/"), name) {
				return true
			}
		}
	}
	return false
}
