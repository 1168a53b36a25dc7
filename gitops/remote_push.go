package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/pullwright/pullwright/internal/lazy"
)

// Push sets one ref of the remote to the commit `to`, if it is still at from; "" means that it
// must not exist. Otherwise the error matches ErrMoved. A ref that is at `to` already counts as
// success, so a push whose answer was lost can be repeated.
//
// Push does not ask whether `to` descends from from. To keep what is there, check IsAncestor first.
func (m *Remote) Push(ctx context.Context, ref, from, to string) error {
	if err := checkRefName(ref); err != nil {
		return err
	}
	if from != "" && !plumbing.IsHash(from) {
		return fmt.Errorf("%q is not a commit id of 40 hex digits", from)
	}
	if _, err := m.repo.readCommit(to); err != nil { // this also keeps "" from deleting the ref
		return err
	}
	return retry(ctx, func() error {
		out, err := m.git(ctx, m.push, "push "+strings.TrimPrefix(ref, branchPrefix)+" to", "",
			"push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no",
			"--force-with-lease="+ref+":"+from, "--", m.push.url, to+":"+ref)
		failure, ok := errors.AsType[*gitError](err)
		if !ok || errors.Is(err, ErrDenied) {
			return err
		}
		// Servers word a lost race in many ways, and a lost answer in none, so look at the ref.
		if refs, err := m.list(ctx, m.push, []string{ref}); err == nil && strings.EqualFold(refs[ref], to) {
			return nil
		} else if err == nil && !strings.EqualFold(refs[ref], from) {
			return errorLike(ErrMoved, "someone else changed %s on %s: it is at %.12s instead of %.12s; fetch it, and go on from there",
				ref, m.push, cmp.Or(refs[ref], "nothing"), cmp.Or(from, "nothing"))
		}
		if verdict := refusedRef.FindStringSubmatch(out); verdict != nil {
			failure.reject(m.push.scrub(verdict[1]))
		}
		return failure
	})
}

// refusedRef matches the line of `git push --porcelain` for a ref that was not updated.
var refusedRef = lazy.MustCompile(`(?m)^!\t\S+\t\[(?:remote )?rejected\] \((.*)\)`)

var rejections = []diagnosis{
	{lazy.MustCompile(`^stale info`), ErrMoved, "someone else changed the ref; fetch it, and go on from there"},
	{lazy.MustCompile(`(?i)\.lock': File exists|but expected|reference already exists|internal server error|fatal error in commit_refs|unable to determine if workflow can be`), errPassing, "try again"},
	{lazy.MustCompile("(?i)without `?workflows?`? (permission|scope)"), ErrWorkflow, "only a token with the `workflows` permission may push a change to .github/workflows, and the default token of Actions cannot have it; push the branch yourself, or use an App's token"},
	{lazy.MustCompile(`(?i)cannot contain secrets|push protection`), ErrRejected, "take the secret out of the commits"},
	{lazy.MustCompile(`(?i)protected (branch|ref)|rule violations`), ErrRejected, "use another branch, or let this account bypass the branch's protection rules"},
	{lazy.MustCompile(`shallow update not allowed`), ErrRejected, "this is a shallow clone, and the remote lacks its history; run `git fetch --unshallow` first"},
	{lazy.MustCompile(`exists; cannot create|directory file conflict|refname conflict`), ErrRejected, "Git cannot keep a branch a/b beside a branch a; use another name"},
	{lazy.MustCompile(``), ErrRejected, "meet the remote's rule, or use another branch"},
}

// reject explains the remote's verdict on a ref.
func (e *gitError) reject(verdict string) {
	e.said = strings.TrimSpace(verdict + "\n" + e.said)
	e.diagnose(rejections)
}
