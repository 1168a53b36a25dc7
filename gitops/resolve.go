package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Resolve finds the commit that a revision names, as Git does. The revision "" is HEAD. A branch that exists only
// on origin is found too. A revision that names nothing gives an error that matches fs.ErrNotExist.
//
// The name is that of the local or remote branch, without the remote, if rev is one. The commit
// is "" for a current branch that has no commit yet.
func (r *Repo) Resolve(rev string) (commit, name string, err error) {
	rev = cmp.Or(rev, "HEAD")
	id, ref, err := r.revParse(rev)
	if id == "" && err == nil && !strings.HasPrefix(rev, "refs/") && rev != "HEAD" {
		id, ref, err = r.revParse("refs/remotes/origin/" + rev)
	}
	if err != nil {
		return "", "", err
	}
	if id != "" {
		if commit, _, err = r.peel(plumbing.NewHash(id)); err != nil {
			return "", "", err
		}
		return commit, branchOf(ref), nil
	}
	head, _ := r.localGit(context.Background(), localCall{}, "symbolic-ref", "--quiet", "HEAD") // it fails if HEAD is detached
	if head = strings.TrimSpace(head); head != "" && slices.Contains([]string{"HEAD", "@", head, branchOf(head)}, rev) {
		return "", branchOf(head), nil
	}
	fix := "check the name with `git branch --all`, or fetch it"
	if r.isShallow() && strings.ContainsAny(rev, "~^") {
		fix = r.whyMissing(plumbing.CommitObject)
	}
	return "", "", errorLike(fs.ErrNotExist, "there is no branch, tag or commit %q; %s", rev, fix)
}

// revParse returns the object that rev names, or "", and the ref if rev is one.
func (r *Repo) revParse(rev string) (id, ref string, err error) {
	unusable := fmt.Errorf("cannot use %q as a revision; name a branch, a tag or a commit id", rev)
	if rev[0] == '-' || strings.ContainsAny(rev, "\x00\n") {
		return "", "", unusable
	}
	call := localCall{settings: []string{"core.warnAmbiguousRefs=false", "core.disambiguate=committish"}}
	out, err := r.localGit(context.Background(), call, "rev-parse", rev, "--symbolic-full-name", rev, "--")
	if failure, ok := errors.AsType[*localGitError](err); ok && strings.Contains(failure.said, "is ambiguous") {
		return "", "", fmt.Errorf("several commits start with %s; give more digits", rev)
	} else if ok {
		return "", "", nil
	} else if err != nil {
		return "", "", err
	}
	id, ref, _ = strings.Cut(strings.TrimSuffix(out, "\n--\n"), "\n")
	if !plumbing.IsHash(id) || ref != "" && (badRef.MatchString(ref) || plumbing.IsHash(ref)) { // a range
		return "", "", unusable
	}
	return id, ref, nil
}

func branchOf(ref string) string {
	if name, ok := strings.CutPrefix(ref, branchPrefix); ok {
		return name
	}
	if remote, ok := strings.CutPrefix(ref, "refs/remotes/"); ok {
		if _, name, _ := strings.Cut(remote, "/"); name != "HEAD" {
			return name
		}
	}
	return ""
}

// peel follows annotated tags to their commit, and lists the tag objects on the way.
func (r *Repo) peel(id plumbing.Hash) (commit string, tags []string, err error) {
	for {
		o, err := r.read(plumbing.AnyObject, id)
		if err != nil {
			return "", nil, err
		}
		if o.Type == plumbing.CommitObject {
			return id.String(), tags, nil
		}
		var tag object.Tag
		if tag.Decode(o.Encoded(id)) != nil {
			return "", nil, fmt.Errorf("%s is a %s, not a commit; name a branch, a tag or a commit id", id, o.Type)
		}
		tags, id = append(tags, id.String()), tag.Target
	}
}

func (r *Repo) isShallow() bool { return readLine(filepath.Join(r.commonDir, "shallow")) != "" }
