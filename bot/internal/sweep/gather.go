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
	ids, err := s.Repo.RunIDs()
	if err != nil {
		return err
	}
	for _, id := range ids {
		commit, _, err := s.Repo.LoadRun(id)
		if err != nil {
			s.Notice(fmt.Sprintf("%s stays, as it cannot be read: %v", gitops.RunRef(id), err))
			continue
		}
		s.read(Ref{Name: gitops.RunRef(id), Commit: commit})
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
			s.read(Ref{Name: name, Commit: commits[name], Remote: true})
		}
	}
	slices.SortStableFunc(s.all, func(a, b *Run) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return nil
}

func (s *Sweep) read(ref Ref) {
	record, err := pipeline.LoadAt(s.Repo, ref.Commit)
	if id, named := strings.CutPrefix(ref.Name, gitops.RunRef("")); err == nil && named && id != record.RunID {
		err = fmt.Errorf("it belongs to the run %q", record.RunID)
	}
	if err != nil {
		s.Notice(fmt.Sprintf("%s stays, as it cannot be read: %v", ref.Name, err))
		return
	}
	i := slices.IndexFunc(s.all, func(run *Run) bool { return run.RunID == record.RunID })
	if i < 0 {
		i, s.all = len(s.all), append(s.all, &Run{RunID: record.RunID, Title: record.Request.Title, Snapshot: record.Snapshot})
	}
	run := s.all[i]
	if run.copies = append(run.copies, stored{ref, record}); !record.UpdatedAt.Before(run.UpdatedAt) {
		run.Outcome, run.UpdatedAt = record.Outcome, record.UpdatedAt
	}
}

// survey finds the bot's commits, and what holds commits besides runs and their branches.
func (s *Sweep) survey(ctx context.Context) (err error) {
	s.byBot = map[string]bool{}
	branches := map[string]bool{}
	for _, run := range s.all {
		for _, c := range run.copies {
			s.noteCommits(ctx, c.record)
			if branches[c.record.Branch] = true; c.record.Forge != nil {
				branches[c.record.Forge.Branch] = true
			}
		}
	}
	if s.refs, err = s.Repo.NamedRefs(ctx); err != nil {
		return err
	}
	for name, commit := range s.refs {
		if branch := branchOf(name); branch == "" || !branches[branch] {
			s.lasting = append(s.lasting, commit)
		}
	}
	head, _, err := s.Repo.Resolve("")
	s.lasting = append(s.lasting, head)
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
