package sweep

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline"
)

const (
	branchPrefix = "refs/heads/"
	// The refs below these are at the latest run of an issue or a spec.
	issueAnchors = "refs/pullwright/issues/"
	specAnchors  = "refs/pullwright/specs/"
)

// gather reads every record: this clone's first, then the remote's.
func (s *Sweep) gather(ctx context.Context, remote bool) error {
	local, err := s.Repo.RunCommits()
	if err != nil {
		return err
	}
	var refs []Ref
	for _, id := range slices.Sorted(maps.Keys(local)) {
		refs = append(refs, Ref{Name: gitops.RunRef(id), Commit: local[id]})
	}
	if remote {
		if s.remote, err = s.Connect(""); err != nil {
			return err
		}
		commits, err := s.remote.Remote.Fetch(ctx, issueAnchors, specAnchors, gitops.RunRef(""))
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(commits)) {
			refs = append(refs, Ref{Name: name, Commit: commits[name], Remote: true})
		}
	}
	byID := map[string]*Run{}
	for _, ref := range refs {
		s.read(ref, byID)
	}
	slices.SortStableFunc(s.all, func(a, b *Run) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return nil
}

func (s *Sweep) read(ref Ref, byID map[string]*Run) {
	record, err := pipeline.LoadAt(s.Repo, ref.Commit)
	if id, named := strings.CutPrefix(ref.Name, gitops.RunRef("")); err == nil && named && id != record.RunID {
		err = fmt.Errorf("it belongs to the run %q", record.RunID)
	}
	if err != nil {
		s.Notice(fmt.Sprintf("%s stays, as it cannot be read: %v", ref.Name, err))
		return
	}
	run := byID[record.RunID]
	if run == nil {
		run = &Run{RunID: record.RunID, Title: record.Request.Title, Snapshot: record.Snapshot}
		byID[run.RunID], s.all = run, append(s.all, run)
	}
	if run.copies = append(run.copies, stored{ref, record}); !record.UpdatedAt.Before(run.UpdatedAt) {
		run.Outcome, run.UpdatedAt = record.Outcome, record.UpdatedAt
	}
}

// survey finds the bot's commits, and what holds commits besides runs and their branches.
func (s *Sweep) survey(ctx context.Context) (err error) {
	s.byBot = map[string]bool{}
	branches := map[string]bool{}
	var tips []string
	for _, run := range s.all {
		for _, c := range run.copies {
			s.noteCommits(ctx, c.record)
			tips = append(append(tips, c.record.Base), c.record.Adopted...)
			if branches[c.record.Branch] = true; c.record.Forge != nil {
				branches[c.record.Forge.Branch] = true
			}
		}
	}
	if s.refs, err = s.Repo.NamedRefs(ctx); err != nil {
		return err
	}
	if s.inUse, err = s.Repo.BranchesInUse(); err != nil {
		return err
	}
	head, _, err := s.Repo.Resolve("")
	if err != nil {
		return err
	}
	s.lasting, s.tracking = []string{head}, map[string]string{}
	for name, commit := range s.refs {
		if branch := branchOf(name); branch == "" || !branches[branch] {
			s.lasting = append(s.lasting, commit)
		} else if tips = append(tips, commit); name != branchPrefix+branch {
			s.tracking[branch] = name
		}
	}
	// One question to Git for all runs keeps the time in proportion to their number.
	tips = slices.DeleteFunc(tips, func(tip string) bool { _, err := s.Repo.Logged(tip); return err != nil })
	commits, err := s.Repo.CommitsBeyond(ctx, tips, s.lasting)
	s.unmerged = map[string][]string{}
	for _, commit := range commits {
		s.unmerged[commit.ID] = commit.Parents
	}
	return err
}

// noteCommits trusts a trailer only between the run's head and what it took over from people, which is where
// a squash or a rebase puts commits that the record does not list. Elsewhere, it may be on an amended commit.
func (s *Sweep) noteCommits(ctx context.Context, r *audit.Record) {
	for _, commit := range append(r.Commits(), r.Snapshot) {
		s.byBot[commit] = true
	}
	rewritten, _ := s.Repo.CommitsBeyond(ctx, []string{r.Head}, append([]string{r.Base}, r.Adopted...)) // what cannot be read counts as a person's
	for _, commit := range rewritten {
		if commit.Run == r.RunID {
			s.byBot[commit.ID] = true
		}
	}
}

// branchOf is the name of a local or remote-tracking branch, and "" for a tag.
func branchOf(ref string) string {
	if name, ok := strings.CutPrefix(ref, branchPrefix); ok {
		return name
	}
	tracked, ok := strings.CutPrefix(ref, "refs/remotes/")
	if !ok {
		return ""
	}
	_, name, _ := strings.Cut(tracked, "/")
	return name
}
