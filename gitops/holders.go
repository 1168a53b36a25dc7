package gitops

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// RunCommit is a commit, and the run that its Pullwright-Run trailer names, if any. Amending keeps a trailer,
// so it does not prove that no person had a hand in the commit.
type RunCommit struct {
	ID, Run string
	Parents []string
}

// CommitsBeyond lists the commits that the tips reach and the bounds do not, newest first. It passes over ids
// that are "", and bounds that this clone lacks.
func (r *Repo) CommitsBeyond(ctx context.Context, tips, bounds []string) (commits []RunCommit, err error) {
	tips = slices.DeleteFunc(slices.Clone(tips), func(tip string) bool { return tip == "" })
	for _, tip := range tips {
		if _, err := r.readCommit(tip); err != nil {
			return nil, err
		}
	}
	if len(tips) == 0 {
		return nil, nil
	}
	if len(tips) == 1 && len(bounds) == 1 {
		if commits, ok := r.straightLine(tips[0], bounds[0]); ok {
			return commits, nil
		}
	}
	var revisions strings.Builder
	revisions.WriteString(strings.Join(tips, "\n") + "\n")
	for _, bound := range bounds {
		if plumbing.IsHash(bound) {
			fmt.Fprintln(&revisions, "^"+bound)
		}
	}
	out, err := r.localGit(ctx, localCall{stdin: revisions.String()}, "rev-list", "--ignore-missing", "--stdin")
	for id := range strings.FieldsSeq(out) {
		commit, err := r.Logged(id)
		if err != nil {
			return nil, err
		}
		commits = append(commits, runCommit(commit))
	}
	return commits, err
}

// straightLine answers without starting Git where a few commits with no merge lead from tip to bound, as a run's do.
func (r *Repo) straightLine(tip, bound string) (commits []RunCommit, ok bool) {
	const most = 100
	for tip != bound {
		commit, err := r.Logged(tip)
		if err != nil || len(commit.Parents) > 1 || tip == "" || len(commits) == most {
			return nil, false
		}
		commits, tip = append(commits, runCommit(commit)), strings.Join(commit.Parents, "")
	}
	return commits, true
}

func runCommit(commit Logged) RunCommit {
	_, run, _ := strings.Cut(commit.Message, "\nPullwright-Run: ")
	run, _, _ = strings.Cut(run, "\n")
	return RunCommit{commit.ID, run, commit.Parents}
}

// NamedRefs maps the full name of each branch, remote-tracking branch and tag to its object. Symbolic refs are left out.
func (r *Repo) NamedRefs(ctx context.Context) (map[string]string, error) {
	return r.listRefs(ctx, branchPrefix, "refs/remotes/", "refs/tags/")
}

// ObjectsSince is the set of the objects that the tips reach and the commit does not. Ids that are "" are passed over.
func (r *Repo) ObjectsSince(ctx context.Context, commit string, tips []string) (map[string]bool, error) {
	revisions := slices.DeleteFunc(append([]string{"^" + commit}, tips...), func(rev string) bool { return len(rev) < 2 })
	out, err := r.localGit(ctx, localCall{stdin: strings.Join(revisions, "\n") + "\n"}, "rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin")
	objects := map[string]bool{}
	for id := range strings.FieldsSeq(out) {
		objects[id] = true
	}
	return objects, err
}
