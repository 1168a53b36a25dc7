package gitops

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// CheckBranch reports why a branch of this name cannot be created, if it cannot. When the name
// is taken, the error matches fs.ErrExist.
func (r *Repo) CheckBranch(name string) error {
	if err := checkBranchName(name); err != nil {
		return err
	}
	current, err := r.readRef(branchPrefix + name)
	if err != nil {
		return err
	}
	if current != "" {
		return errorLike(fs.ErrExist, "branch %q exists already; choose another name, or delete that branch", name)
	}
	if err := r.checkUnused(name); err != nil {
		return err
	}
	return r.checkRoom(branchPrefix + name)
}

// MoveBranch moves a branch from one commit to another, or creates it if from is "". It does
// nothing if the branch is at `to` already. It refuses a branch that is not at from, and one that
// is checked out, because the files there would no longer match it.
func (r *Repo) MoveBranch(name, from, to string) error {
	if err := checkBranchName(name); err != nil {
		return err
	}
	target, err := r.readCommit(to)
	if err != nil {
		return err
	}
	return r.swapRef(branchPrefix+name, target.Hash.String(), func(current string) error {
		switch {
		case strings.EqualFold(current, from):
			return r.checkUnused(name)
		case from == "":
			return errorLike(fs.ErrExist, "branch %q exists already; choose another name, or delete that branch", name)
		case current == "":
			return fmt.Errorf("branch %q was deleted; restore it at %.12s with `git branch`, then try again", name, from)
		}
		return fmt.Errorf("someone moved branch %q from %.12s to %.12s; keep that work under another name, put the branch back with `git branch -f`, then try again", name, from, current)
	})
}

// CheckMove reports why MoveBranch would refuse a branch wherever it is, if it would.
func (r *Repo) CheckMove(name string) error {
	if err := checkBranchName(name); err != nil {
		return err
	}
	return r.checkUnused(name)
}

func checkBranchName(name string) error {
	if badRef.MatchString(name) || name[0] == '-' || name == "HEAD" {
		return fmt.Errorf("%q is not a valid branch name; use letters, digits, and '-', '_' or '/' between them", name)
	}
	for part := range strings.SplitSeq(name, "/") {
		if len(part+".lock") > maxNameBytes {
			return fmt.Errorf("the branch name %.40q… is too long; use a shorter one", name)
		}
	}
	return nil
}

// checkUnused refuses a branch that a work tree is on, even if it has no commit yet.
func (r *Repo) checkUnused(name string) error {
	for gitDir, root := range r.worktrees() {
		head := headBranch(gitDir)
		if head == name {
			return errorLike(fs.ErrExist, "branch %q is checked out in %s; switch to another branch there, or choose another name", name, root)
		}
		if strings.HasPrefix(name, head+"/") || strings.HasPrefix(head, name+"/") {
			return clashError(name, head)
		}
		for _, file := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
			if strings.TrimPrefix(readLine(filepath.Join(gitDir, file)), branchPrefix) == name {
				return errorLike(fs.ErrExist, "branch %q is being rebased or bisected in %s; finish that first", name, root)
			}
		}
	}
	return nil
}

// worktrees maps the Git directory of each work tree to its root.
func (r *Repo) worktrees() map[string]string {
	roots := map[string]string{}
	if !r.config.Bool("core.bare") {
		roots[r.commonDir] = strings.TrimSuffix(r.commonDir, string(filepath.Separator)+".git")
	}
	linked, _ := os.ReadDir(filepath.Join(r.commonDir, "worktrees")) // the folder is optional
	for _, entry := range linked {
		gitDir := filepath.Join(r.commonDir, "worktrees", entry.Name())
		roots[gitDir] = linkedRoot(gitDir)
	}
	return roots
}

// headBranch is the branch that HEAD is on, or "" if it is detached.
func headBranch(gitDir string) string {
	if name, ok := strings.CutPrefix(readLine(filepath.Join(gitDir, "HEAD")), "ref: "+branchPrefix); ok {
		return name
	}
	return ""
}

// errorLike makes an error that matches kind without repeating its words.
func errorLike(kind error, format string, args ...any) error {
	return &kindError{fmt.Sprintf(format, args...), kind}
}

type kindError struct {
	message string
	kind    error
}

func (e *kindError) Error() string { return e.message }
func (e *kindError) Unwrap() error { return e.kind }
