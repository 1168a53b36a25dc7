package clean

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
)

const (
	branchPrefix = "refs/heads/"
	// The refs below these are at the latest run of an issue or a spec.
	issueAnchors = "refs/pullwright/issues/"
	specAnchors  = "refs/pullwright/specs/"
)

// gather reads every record: this clone's first, then the remote's.
func (c *Cleaner) gather(ctx context.Context, remote bool) error {
	local, err := c.Repo.RunCommits()
	if err != nil {
		return err
	}
	var refs []Ref
	for _, id := range slices.Sorted(maps.Keys(local)) {
		refs = append(refs, Ref{Name: gitops.RunRef(id), Commit: local[id]})
	}
	if remote {
		if c.remote, err = c.Connect(""); err != nil {
			return err
		}
		commits, err := c.remote.Remote.Fetch(ctx, issueAnchors, specAnchors, gitops.RunRef(""))
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(commits)) {
			refs = append(refs, Ref{Name: name, Commit: commits[name], Remote: true})
		}
	}
	byID := map[string]*Run{}
	for _, ref := range refs {
		c.read(ref, byID)
	}
	slices.SortStableFunc(c.all, func(a, b *Run) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return nil
}

func (c *Cleaner) read(ref Ref, byID map[string]*Run) {
	rec, err := record.LoadAt(c.Repo, ref.Commit)
	if id, named := strings.CutPrefix(ref.Name, gitops.RunRef("")); err == nil && named && id != rec.RunID {
		err = fmt.Errorf("it belongs to the run %q", rec.RunID)
	}
	if err != nil {
		c.Notice(fmt.Sprintf("%s stays, as it cannot be read: %v", ref.Name, err))
		return
	}
	run := byID[rec.RunID]
	if run == nil {
		run = &Run{RunID: rec.RunID, Title: rec.Request.Title, Snapshot: rec.Snapshot}
		byID[run.RunID], c.all = run, append(c.all, run)
	}
	if run.copies = append(run.copies, stored{ref, rec}); !rec.UpdatedAt.Before(run.UpdatedAt) {
		run.Outcome, run.UpdatedAt = rec.Outcome, rec.UpdatedAt
	}
}

// survey finds the bot's commits, and what holds commits besides runs and their branches.
func (c *Cleaner) survey(ctx context.Context) (err error) {
	c.byBot = map[string]bool{}
	branches := map[string]bool{}
	var tips []string
	for _, run := range c.all {
		for _, copied := range run.copies {
			c.noteCommits(ctx, copied.record)
			tips = append(append(tips, copied.record.Base), copied.record.Adopted...)
			if branches[copied.record.Branch] = true; copied.record.Forge != nil {
				branches[copied.record.Forge.Branch] = true
			}
		}
	}
	if c.refs, err = c.Repo.NamedRefs(ctx); err != nil {
		return err
	}
	if c.inUse, err = c.Repo.BranchesInUse(); err != nil {
		return err
	}
	head, _, err := c.Repo.Resolve("")
	if err != nil {
		return err
	}
	c.lasting, c.tracking = []string{head}, map[string]string{}
	for name, commit := range c.refs {
		if branch := branchOf(name); branch == "" || !branches[branch] {
			c.lasting = append(c.lasting, commit)
		} else if tips = append(tips, commit); name != branchPrefix+branch {
			c.tracking[branch] = name
		}
	}
	// One question to Git for all runs keeps the time in proportion to their number.
	tips = slices.DeleteFunc(tips, func(tip string) bool { _, err := c.Repo.Logged(tip); return err != nil })
	commits, err := c.Repo.CommitsBeyond(ctx, tips, c.lasting)
	c.unmerged = map[string][]string{}
	for _, commit := range commits {
		c.unmerged[commit.ID] = commit.Parents
	}
	return err
}

// noteCommits trusts a trailer only between the run's head and what it took over from people, which is where
// a squash or a rebase puts commits that the record does not list. Elsewhere, it may be on an amended commit.
func (c *Cleaner) noteCommits(ctx context.Context, r *record.Record) {
	for _, commit := range append(r.Commits(), r.Snapshot) {
		c.byBot[commit] = true
	}
	rewritten, _ := c.Repo.CommitsBeyond(ctx, []string{r.Head}, append([]string{r.Base}, r.Adopted...)) // what cannot be read counts as a person's
	for _, commit := range rewritten {
		if commit.Run == r.RunID {
			c.byBot[commit.ID] = true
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
