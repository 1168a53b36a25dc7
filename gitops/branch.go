package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// CheckBranch reports why a branch of this name cannot be created, if it cannot. When the name
// is taken, the error matches fs.ErrExist.
func (r *Repo) CheckBranch(name string) error {
	if err := checkBranchName(name); err != nil {
		return err
	}
	first, _, _ := strings.Cut(name, "/")
	near, err := r.listRefs(context.Background(), branchPrefix+first)
	if err != nil {
		return err
	}
	if near[branchPrefix+name] != "" {
		return errBranchExists(name)
	}
	for _, other := range slices.Sorted(maps.Keys(near)) {
		if err := checkRoom(name, branchOf(other)); err != nil {
			return err
		}
	}
	return r.checkUnused(name)
}

func errBranchExists(name string) error {
	return errorLike(fs.ErrExist, "branch %q exists already; choose another name, or delete that branch", name)
}

// checkRoom refuses a name that is a folder of another branch, or the other way round.
func checkRoom(name, other string) error {
	if strings.HasPrefix(name, other+"/") || strings.HasPrefix(other, name+"/") {
		return fmt.Errorf("%q cannot exist beside %q in Git; choose another name, or rename %[2]q", name, other)
	}
	return nil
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
	ref, to := branchPrefix+name, target.Hash.String()
	if err := r.checkUnused(name); err != nil {
		if current, _ := r.readRef(ref); current == to {
			return nil
		}
		return err
	}
	err = r.swapRef(ref, from, to, func(current string) error {
		switch {
		case from == "":
			return errBranchExists(name)
		case current == "":
			return fmt.Errorf("branch %q was deleted; restore it at %.12s with `git branch`, then try again", name, from)
		}
		return fmt.Errorf("someone moved branch %q from %.12s to %.12s; keep that work under another name, put the branch back with `git branch -f`, then try again", name, from, current)
	})
	if err != nil && from == "" {
		return cmp.Or(r.CheckBranch(name), err) // it says more plainly than Git what is in the way
	}
	return err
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
	used, err := r.BranchesInUse()
	if why, ok := used[name]; ok {
		return errorLike(fs.ErrExist, "branch %q %s", name, why)
	}
	for other := range used {
		err = cmp.Or(err, checkRoom(name, other))
	}
	return err
}

// BranchInUse reports whether a work tree is on the branch, or is rebasing or bisecting it.
func (r *Repo) BranchInUse(name string) bool { return errors.Is(r.checkUnused(name), fs.ErrExist) }

// BranchesInUse maps each such branch to the end of a sentence, which says where it is in use and what to do.
func (r *Repo) BranchesInUse() (map[string]string, error) {
	out, err := r.localGit(context.Background(), localCall{}, "worktree", "list", "--porcelain")
	used, root := map[string]string{}, ""
	for line := range strings.SplitSeq(out, "\n") {
		if path, ok := strings.CutPrefix(line, "worktree "); ok {
			root = filepath.Clean(path)
		} else if name, ok := strings.CutPrefix(line, "branch "+branchPrefix); ok {
			used[name] = "is checked out in " + root + "; switch to another branch there, or choose another name"
		}
	}
	// Git lists a work tree that is rebasing or bisecting as detached.
	roots := map[string]string{r.commonDir: filepath.Dir(r.commonDir)}
	linked, _ := os.ReadDir(filepath.Join(r.commonDir, "worktrees")) // the folder is optional
	for _, entry := range linked {
		gitDir := filepath.Join(r.commonDir, "worktrees", entry.Name())
		roots[gitDir] = linkedRoot(gitDir)
	}
	for gitDir, root := range roots {
		for _, file := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
			if name := strings.TrimPrefix(readLine(filepath.Join(gitDir, file)), branchPrefix); name != "" {
				used[name] = "is being rebased or bisected in " + root + "; finish that first"
			}
		}
	}
	return used, err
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
