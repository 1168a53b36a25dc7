package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline"
)

// judge says why a run stays, or else fills in its Refs. An error keeps it too.
func (s *Sweep) judge(ctx context.Context, run *Run) (why string, err error) {
	for _, c := range run.copies {
		switch {
		case !c.Remote && pipeline.Busy(s.Repo, run.RunID):
			return "it is running", nil
		case c.Remote && c.record.Outcome == audit.Running:
			return "a job may be running it", nil
		case !c.record.Finished() && s.Only == "":
			return fmt.Sprintf("it has not finished; `pullwright clean %s` removes it anyway", run.RunID), nil
		}
	}
	if why, err := s.judgeOnForge(ctx, run); why != "" || err != nil {
		return why, err
	}
	for _, c := range run.copies {
		judgeCopy := s.judgeLocal
		if c.Remote {
			judgeCopy = s.judgeRemote
		}
		if why, err := judgeCopy(ctx, run, c.record); why != "" || err != nil {
			return why, err
		}
	}
	for _, c := range run.copies {
		run.Refs = append(run.Refs, c.Ref)
	}
	return "", nil
}

// judgeOnForge asks about the pull request even if the remote is not swept, as its branch is here too.
func (s *Sweep) judgeOnForge(ctx context.Context, run *Run) (why string, err error) {
	f := run.copies[0].record.Forge
	if f == nil {
		return "", nil
	}
	host, err := s.host(f.Repository)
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
	if !slices.ContainsFunc(run.copies, func(c stored) bool { return strings.HasPrefix(c.Name, issueAnchors) }) {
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

func (s *Sweep) host(name string) (*Host, error) {
	if s.remote != nil && strings.EqualFold(name, s.remote.Name) {
		return s.remote, nil
	}
	if s.hosts == nil {
		s.hosts = map[string]func() (*Host, error){}
	}
	if s.hosts[name] == nil {
		s.hosts[name] = sync.OnceValues(func() (*Host, error) { return s.Connect(name) })
	}
	return s.hosts[name]()
}

func (s *Sweep) judgeLocal(ctx context.Context, run *Run, r *audit.Record) (why string, err error) {
	branch := Ref{Name: branchPrefix + r.Branch, Commit: s.refs[branchPrefix+r.Branch]}
	own, err := IsRunBranch(ctx, s.Repo, r, branch.Commit)
	switch {
	case err != nil:
		return "", err
	case !own:
		why = s.localLoss("its record", r, r.Adopted)
	case s.inUse[r.Branch] != "":
		return fmt.Sprintf("its branch %s is checked out", r.Branch), nil
	case r.Forge == nil && s.tracking[r.Branch] != "":
		return fmt.Sprintf("its branch was pushed, and may have a pull request while %s exists", strings.TrimPrefix(s.tracking[r.Branch], "refs/remotes/")), nil
	default:
		run.Refs = append(run.Refs, branch)
		why = s.localLoss(r.Branch, r, append([]string{branch.Commit}, r.Adopted...))
	}
	if why != "" || s.Only != "" {
		return why, nil
	}
	return s.snapshotLoss(ctx, r)
}

// localLoss is lossIn for this clone's lasting commits.
func (s *Sweep) localLoss(where string, r *audit.Record, tips []string) string {
	seen := map[string]bool{}
	if r.Forge != nil { // its base came from the forge, and may be on no branch here
		s.walkUnmerged([]string{r.Base}, seen)
	}
	for _, commit := range s.walkUnmerged(tips, seen) {
		if !s.byBot[commit] {
			return personsCommit(where, commit)
		}
	}
	return ""
}

// walkUnmerged lists the unmerged commits that the tips reach and that have not been seen, nearest first.
func (s *Sweep) walkUnmerged(tips []string, seen map[string]bool) (commits []string) {
	for queue := slices.Clone(tips); len(queue) > 0; queue = queue[1:] {
		if parents, unmerged := s.unmerged[queue[0]]; unmerged && !seen[queue[0]] {
			seen[queue[0]], commits, queue = true, append(commits, queue[0]), append(queue, parents...)
		}
	}
	return commits
}

func personsCommit(where, commit string) string {
	return fmt.Sprintf("%s has a person's commit, %s, that is not merged", where, audit.Short(commit))
}

// judgeRemote counts a person's commit as safe only if the remote's base branch has it.
func (s *Sweep) judgeRemote(ctx context.Context, run *Run, r *audit.Record) (why string, err error) {
	if r.Forge == nil || !strings.EqualFold(r.Forge.Repository, s.remote.Name) { // someone pushed the record by hand
		return s.lossIn(ctx, "its record on the remote", r.Adopted, []string{r.Base})
	}
	branch, base := Ref{Name: branchPrefix + r.Forge.Branch, Remote: true}, branchPrefix+r.BaseName
	commits, err := s.remote.Remote.Fetch(ctx, branch.Name, base)
	if err != nil {
		return "", err
	}
	lasting := []string{r.Base, commits[base]}
	branch.Commit = commits[branch.Name]
	if own, err := IsRunBranch(ctx, s.Repo, r, branch.Commit); err != nil {
		return "", err
	} else if !own || branch.Name == base {
		return s.lossIn(ctx, "its record on the remote", r.Adopted, lasting)
	}
	if !slices.Contains(run.Refs, branch) {
		run.Refs = append(run.Refs, branch)
	}
	return s.lossIn(ctx, "the remote's "+r.Forge.Branch, append([]string{branch.Commit}, r.Adopted...), lasting)
}

// lossIn names a person's commit that the tips reach and the lasting commits do not, if there is one.
func (s *Sweep) lossIn(ctx context.Context, where string, tips, lasting []string) (string, error) {
	commits, err := s.Repo.CommitsBeyond(ctx, tips, lasting)
	for _, commit := range commits {
		if !s.byBot[commit.ID] {
			return personsCommit(where, commit.ID), nil
		}
	}
	return "", err
}

// IsRunBranch tells a run's branch, whatever people have done to it, from another that has taken its name.
func IsRunBranch(ctx context.Context, repo *gitops.Repo, r *audit.Record, tip string) (bool, error) {
	commits, err := repo.CommitsBeyond(ctx, []string{tip}, []string{r.Base})
	known := slices.Concat(r.Commits(), r.Adopted, []string{r.Head})
	return slices.ContainsFunc(commits, func(c gitops.RunCommit) bool { return c.Run == r.RunID || slices.Contains(known, c.ID) }), err
}
