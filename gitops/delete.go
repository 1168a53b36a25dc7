package gitops

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// DeleteBranch deletes a branch if it is still at the commit, and no work tree is on it.
func (r *Repo) DeleteBranch(ctx context.Context, name, at string) error {
	if err := checkBranchName(name); err != nil {
		return err
	}
	if r.BranchInUse(name) {
		return fmt.Errorf("branch %q is checked out; switch to another branch first", name)
	}
	if err := r.deleteRef(ctx, branchPrefix+name, at); err != nil {
		return err
	}
	_, _ = r.localGit(ctx, localCall{}, "config", "--local", "--remove-section", "branch."+name) // few have one
	return nil
}

// DeleteRun deletes a run's record if it is still at the commit.
func (r *Repo) DeleteRun(ctx context.Context, id, at string) error {
	return r.deleteRef(ctx, RunRef(id), at)
}

func (r *Repo) deleteRef(ctx context.Context, ref, at string) error {
	if err := checkDeletion(ref, at); err != nil {
		return err
	}
	r.clearStaleLocks(filepath.Join(r.commonDir, ref+".lock"))
	defer r.announceUpdate()()
	_, err := r.localGit(ctx, localCall{}, "update-ref", "--no-deref", "-d", ref, at)
	return err
}

// checkDeletion insists on a commit, as without one Git deletes a ref wherever it is.
func checkDeletion(ref, at string) error {
	if !plumbing.IsHash(at) || plumbing.NewHash(at).IsZero() {
		return fmt.Errorf("%q is not a commit id of 40 hex digits", at)
	}
	return checkRefName(ref)
}

// ForgetFetched deletes the refs that keep what Remote.Fetch has brought.
func (r *Repo) ForgetFetched(ctx context.Context) error {
	return r.deleteRefs(ctx, fetchedPrefix)
}

// Delete deletes a ref of the remote if it is still at the commit; otherwise the error matches ErrMoved.
// A ref that is gone already counts as success.
func (m *Remote) Delete(ctx context.Context, ref, at string) error {
	if err := checkDeletion(ref, at); err != nil {
		return err
	}
	return retry(ctx, func() error {
		out, err := m.git(ctx, m.push, "delete "+strings.TrimPrefix(ref, branchPrefix)+" on", "",
			"push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no",
			"--force-with-lease="+ref+":"+at, "--", m.push.url, ":"+ref)
		failure, ok := errors.AsType[*gitError](err)
		if !ok || errors.Is(err, ErrDenied) {
			return err
		}
		if refs, err := m.list(ctx, m.push, []string{ref}); err == nil && refs[ref] == "" {
			return nil
		} else if err == nil && !strings.EqualFold(refs[ref], at) {
			return errorLike(ErrMoved, "someone changed %s on %s just now, so it stays", ref, m.push)
		}
		if verdict := refusedRef.FindStringSubmatch(out); verdict != nil {
			failure.reject(m.push.scrub(verdict[1]))
		}
		return failure
	})
}
