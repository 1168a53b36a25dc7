package gitops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// RunCommit is a commit, and the run that its Pullwright-Run trailer names, if any. Amending keeps a trailer,
// so it does not prove that no person had a hand in the commit.
type RunCommit struct{ ID, Run string }

// CommitsBeyond lists the commits that the tips reach and the bounds do not, newest first. It passes over ids
// that are "", and bounds that this clone lacks.
func (r *Repo) CommitsBeyond(ctx context.Context, tips, bounds []string) (commits []RunCommit, err error) {
	var revisions strings.Builder
	for _, tip := range tips {
		if tip != "" {
			if _, err := r.readCommit(tip); err != nil {
				return nil, err
			}
			fmt.Fprintln(&revisions, tip)
		}
	}
	if revisions.Len() == 0 {
		return nil, nil
	}
	for _, bound := range bounds {
		if plumbing.IsHash(bound) {
			fmt.Fprintln(&revisions, "^"+bound)
		}
	}
	out, err := r.localGit(ctx, localCall{stdin: revisions.String()}, "rev-list", "--ignore-missing", "--stdin")
	for id := range strings.FieldsSeq(out) {
		commit, err := r.readCommit(id)
		if err != nil {
			return nil, err
		}
		_, run, _ := strings.Cut(commit.Message, "\nPullwright-Run: ")
		run, _, _ = strings.Cut(run, "\n")
		commits = append(commits, RunCommit{id, run})
	}
	return commits, err
}

// NamedRefs maps the full name of each branch, remote-tracking branch and tag to its object. Symbolic refs are left out.
func (r *Repo) NamedRefs(ctx context.Context) (map[string]string, error) {
	out, err := r.localGit(ctx, localCall{}, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", branchPrefix, "refs/remotes/", "refs/tags/")
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) == 2 {
			refs[fields[0]] = fields[1]
		}
	}
	return refs, err
}

// BranchInUse reports whether a work tree is on the branch, or is rebasing or bisecting it.
func (r *Repo) BranchInUse(name string) bool { return errors.Is(r.checkUnused(name), fs.ErrExist) }
