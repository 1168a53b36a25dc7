package run

import (
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/skilldirs"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
)

// alwaysProtected decide what runs with secrets, who reviews, and how Pullwright itself behaves.
var alwaysProtected = []string{".github/workflows", ".gitea/workflows", ".forgejo/workflows", ".pullwright.yml", ".pullwright",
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
	if Covers(alwaysProtected, file) || skilldirs.Holds(file) {
		return fmt.Errorf("%s is protected, as are workflows, CODEOWNERS and Pullwright's config and skills: leave it for a person to change", file)
	}
	if Covers(r.Settings.Protected, file) {
		return fmt.Errorf("%s is protected by the `protected` setting: leave it as it is", file)
	}
	if tree.Ignored(file) {
		return fmt.Errorf("%s is ignored by Git, so it cannot be committed: use another path", file)
	}
	return nil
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
