package gitops

import (
	"cmp"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	revision     = lazy.MustCompile(`^([^~^]+)((?:[~^]\d{0,6}|\^\{(?:commit)?\})*)$`)
	revisionStep = lazy.MustCompile(`\^\{\w*\}|([~^])(\d*)`)
	abbreviation = lazy.MustCompile(`^[0-9a-fA-F]{4,39}$`)
	specialHead  = lazy.MustCompile(`^([A-Z_]+_)?HEAD$`)
)

// Resolve finds the commit that rev names: a branch, tag or other ref, or a whole or abbreviated
// id, followed by any ~N and ^N. The rev "" is HEAD. A branch that exists only on origin is
// found too. A rev that names nothing gives an error that matches fs.ErrNotExist.
//
// The name is that of the local or remote branch, without the remote, if rev is one. The commit
// is "" for a current branch that has no commit yet.
func (r *Repo) Resolve(rev string) (commit, name string, err error) {
	parts := revision.FindStringSubmatch(cmp.Or(rev, "HEAD"))
	if parts == nil || badRef.MatchString(parts[1]) {
		return "", "", fmt.Errorf("cannot use %q as a revision; name a branch, a tag or a commit id", rev)
	}
	start, steps := parts[1], parts[2]
	if start == "@" {
		start = "HEAD"
	}
	id, ref, err := r.lookUp(start)
	if err != nil {
		return "", "", err
	}
	if id == "" {
		if head := headBranch(r.gitDir); head != "" && steps == "" && (start == "HEAD" || start == head || start == branchPrefix+head) {
			return "", head, nil
		}
		return "", "", errorLike(fs.ErrNotExist, "there is no branch, tag or commit %q; check the name with `git branch --all`, or fetch it", rev)
	}
	if commit, err = r.peel(plumbing.NewHash(id)); err != nil {
		return "", "", err
	}
	if steps == "" {
		return commit, branchOf(ref), nil
	}
	if commit, err = r.ancestor(commit, steps); err != nil {
		return "", "", fmt.Errorf("cannot resolve %q: %w", rev, err)
	}
	return commit, "", nil
}

// lookUp tries the meanings of a name in Git's order. It returns the ref too, if there is one.
func (r *Repo) lookUp(name string) (id, ref string, err error) {
	if plumbing.IsHash(name) {
		return name, "", nil
	}
	refs := []string{"refs/" + name, "refs/tags/" + name, branchPrefix + name, "refs/remotes/" + name, "refs/remotes/" + name + "/HEAD", "refs/remotes/origin/" + name}
	if strings.HasPrefix(name, "refs/") || specialHead.MatchString(name) {
		refs = []string{name, branchPrefix + name}
	}
	for _, candidate := range refs {
		if id, ref, err = r.followRef(candidate); id != "" || err != nil {
			return id, ref, err
		}
	}
	if abbreviation.MatchString(name) {
		id, err = r.expand(strings.ToLower(name))
	}
	return id, "", err
}

const maxRefDepth = 5

func (r *Repo) followRef(name string) (id, ref string, err error) {
	for range maxRefDepth {
		value, err := r.readRef(name)
		target, symbolic := strings.CutPrefix(value, "ref: ")
		if !symbolic {
			return value, name, err
		}
		if badRef.MatchString(target) {
			break
		}
		name = target
	}
	return "", "", fmt.Errorf("the symbolic ref %s leads nowhere; mend it with `git symbolic-ref`", name)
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

// expand returns the commit that an abbreviated id stands for, or "".
func (r *Repo) expand(prefix string) (string, error) {
	ids, err := r.objects.WithPrefix(prefix)
	found := ""
	for _, id := range ids {
		if commit, err := r.peel(id); err == nil {
			if found != "" && found != commit {
				return "", fmt.Errorf("several commits start with %s; give more digits", prefix)
			}
			found = commit
		}
	}
	return found, err
}

// peel follows annotated tags to their commit.
func (r *Repo) peel(id plumbing.Hash) (string, error) {
	for {
		o, err := r.read(plumbing.AnyObject, id)
		if err != nil {
			return "", err
		}
		if o.Type == plumbing.CommitObject {
			return id.String(), nil
		}
		var tag object.Tag
		if tag.Decode(o.Encoded(id)) != nil {
			return "", fmt.Errorf("%s is a %s, not a commit; name a branch, a tag or a commit id", id, o.Type)
		}
		id = tag.Target
	}
}

// ancestor follows steps such as "~2^2".
func (r *Repo) ancestor(hex, steps string) (string, error) {
	commit, err := r.readCommit(hex)
	if err != nil {
		return "", err
	}
	for _, step := range revisionStep.FindAllStringSubmatch(steps, -1) {
		n, _ := strconv.Atoi(cmp.Or(step[2], "1"))
		if step[1] == "" || n == 0 {
			continue
		}
		generations, parent := n, 1
		if step[1] == "^" {
			generations, parent = 1, n
		}
		for range generations {
			if parent > len(commit.ParentHashes) {
				return "", errorLike(fs.ErrNotExist, "commit %.12s has no such parent; see `git log`", commit.Hash)
			}
			if commit, err = r.readCommit(commit.ParentHashes[parent-1].String()); err != nil {
				return "", err
			}
		}
	}
	return commit.Hash.String(), nil
}
