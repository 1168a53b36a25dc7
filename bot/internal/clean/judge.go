package clean

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

// judge says why a run stays, or else fills in its Refs. An error keeps it too.
func (c *Cleaner) judge(ctx context.Context, run *Run) (why string, err error) {
	for _, copied := range run.copies {
		switch {
		case !copied.Remote && pipeline.Busy(c.Repo, run.RunID):
			return "it is running", nil
		case copied.Remote && copied.record.Outcome == record.Running:
			return "a job may be running it", nil
		case !copied.record.Finished() && c.Only == "":
			return fmt.Sprintf("it has not finished; `pullwright clean %s` removes it anyway", run.RunID), nil
		}
	}
	if why, err := c.judgeOnForge(ctx, run); why != "" || err != nil {
		return why, err
	}
	for _, copied := range run.copies {
		judgeCopy := c.judgeLocal
		if copied.Remote {
			judgeCopy = c.judgeRemote
		}
		if why, err := judgeCopy(ctx, run, copied.record); why != "" || err != nil {
			return why, err
		}
	}
	for _, copied := range run.copies {
		run.Refs = append(run.Refs, copied.Ref)
	}
	return "", nil
}

// judgeOnForge asks about the pull request even if the remote is not swept, as its branch is here too.
func (c *Cleaner) judgeOnForge(ctx context.Context, run *Run) (why string, err error) {
	f := run.copies[0].record.Forge
	if f == nil {
		return "", nil
	}
	host, err := c.host(f.Repository)
	var pull forge.Pull
	if err == nil {
		pull, err = host.Forge.FindPull(ctx, f.Branch)
	}
	if err != nil && (host == nil || !errors.Is(err, forge.ErrNotFound)) {
		return "", fmt.Errorf("cannot tell whether its pull request is open: %w", err)
	}
	if pull.Open {
		return fmt.Sprintf("pull request #%d is open", pull.Number), nil
	}
	if !slices.ContainsFunc(run.copies, func(copied stored) bool { return strings.HasPrefix(copied.Name, issueAnchors) }) {
		return "", nil
	}
	// Without its latest run, an issue that still has the label would be built again.
	issue, err := host.Forge.Issue(ctx, f.Issue)
	if err != nil && !errors.Is(err, forge.ErrNotFound) {
		return "", fmt.Errorf("cannot tell whether its issue is open: %w", err)
	}
	if issue.Open {
		return fmt.Sprintf("it is the latest run of issue #%d, which is open", f.Issue), nil
	}
	return "", nil
}

func (c *Cleaner) host(name string) (*Host, error) {
	if c.remote != nil && strings.EqualFold(name, c.remote.Name) {
		return c.remote, nil
	}
	if c.hosts == nil {
		c.hosts = map[string]func() (*Host, error){}
	}
	if c.hosts[name] == nil {
		c.hosts[name] = sync.OnceValues(func() (*Host, error) { return c.Connect(name) })
	}
	return c.hosts[name]()
}

func (c *Cleaner) judgeLocal(ctx context.Context, run *Run, r *record.Record) (why string, err error) {
	branch := Ref{Name: branchPrefix + r.Branch, Commit: c.refs[branchPrefix+r.Branch]}
	own, err := IsRunBranch(ctx, c.Repo, r, branch.Commit)
	switch {
	case err != nil:
		return "", err
	case !own:
		why = c.localLoss("its record", r, r.Adopted)
	case c.inUse[r.Branch] != "":
		return fmt.Sprintf("its branch %s is checked out", r.Branch), nil
	case r.Forge == nil && c.tracking[r.Branch] != "":
		return fmt.Sprintf("its branch was pushed, and may have a pull request while %s exists", strings.TrimPrefix(c.tracking[r.Branch], "refs/remotes/")), nil
	default:
		run.Refs = append(run.Refs, branch)
		why = c.localLoss(r.Branch, r, append([]string{branch.Commit}, r.Adopted...))
	}
	if why != "" || c.Only != "" {
		return why, nil
	}
	return c.snapshotLoss(ctx, r)
}

// localLoss is lossIn for this clone's lasting commits.
func (c *Cleaner) localLoss(where string, r *record.Record, tips []string) string {
	seen := map[string]bool{}
	if r.Forge != nil { // its base came from the forge, and may be on no branch here
		c.walkUnmerged([]string{r.Base}, seen)
	}
	for _, commit := range c.walkUnmerged(tips, seen) {
		if !c.byBot[commit] {
			return personsCommit(where, commit)
		}
	}
	return ""
}

// walkUnmerged lists the unmerged commits that the tips reach and that have not been seen, nearest first.
func (c *Cleaner) walkUnmerged(tips []string, seen map[string]bool) (commits []string) {
	for queue := slices.Clone(tips); len(queue) > 0; queue = queue[1:] {
		if parents, unmerged := c.unmerged[queue[0]]; unmerged && !seen[queue[0]] {
			seen[queue[0]], commits, queue = true, append(commits, queue[0]), append(queue, parents...)
		}
	}
	return commits
}

func personsCommit(where, commit string) string {
	return fmt.Sprintf("%s has a person's commit, %s, that is not merged", where, record.Short(commit))
}

// judgeRemote counts a person's commit as safe only if the remote's base branch has it.
func (c *Cleaner) judgeRemote(ctx context.Context, run *Run, r *record.Record) (why string, err error) {
	if r.Forge == nil || !strings.EqualFold(r.Forge.Repository, c.remote.Name) { // someone pushed the record by hand
		return c.lossIn(ctx, "its record on the remote", r.Adopted, []string{r.Base})
	}
	branch, base := Ref{Name: branchPrefix + r.Forge.Branch, Remote: true}, branchPrefix+r.BaseName
	commits, err := c.remote.Remote.Fetch(ctx, branch.Name, base)
	if err != nil {
		return "", err
	}
	lasting := []string{r.Base, commits[base]}
	branch.Commit = commits[branch.Name]
	if own, err := IsRunBranch(ctx, c.Repo, r, branch.Commit); err != nil {
		return "", err
	} else if !own || branch.Name == base {
		return c.lossIn(ctx, "its record on the remote", r.Adopted, lasting)
	}
	if !slices.Contains(run.Refs, branch) {
		run.Refs = append(run.Refs, branch)
	}
	return c.lossIn(ctx, "the remote's "+r.Forge.Branch, append([]string{branch.Commit}, r.Adopted...), lasting)
}

// lossIn names a person's commit that the tips reach and the lasting commits do not, if there is one.
func (c *Cleaner) lossIn(ctx context.Context, where string, tips, lasting []string) (string, error) {
	commits, err := c.Repo.CommitsBeyond(ctx, tips, lasting)
	for _, commit := range commits {
		if !c.byBot[commit.ID] {
			return personsCommit(where, commit.ID), nil
		}
	}
	return "", err
}

// IsRunBranch tells a run's branch, whatever people have done to it, from another that has taken its name.
func IsRunBranch(ctx context.Context, repo *gitops.Repo, r *record.Record, tip string) (bool, error) {
	commits, err := repo.CommitsBeyond(ctx, []string{tip}, []string{r.Base})
	known := slices.Concat(r.Commits(), r.Adopted, []string{r.Head})
	return slices.ContainsFunc(commits, func(copied gitops.RunCommit) bool { return copied.Run == r.RunID || slices.Contains(known, copied.ID) }), err
}
