// Package clean finds the runs that can be removed without loss to anyone, and removes them.
// A run's record, files and branch are removed together, or none of them.
package clean

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

// List is what Plan has found. CacheBytes is zero if the caches stay.
type List struct {
	Runs          []*Run `json:"runs"`
	CacheBytes    int64  `json:"cache_bytes"`
	CachesRemoved bool   `json:"caches_removed"`
}

// Run is one run. Kept says why it stays; otherwise Refs are what goes.
type Run struct {
	RunID     string         `json:"run_id"`
	Title     string         `json:"title"`
	Outcome   record.Outcome `json:"outcome"`
	UpdatedAt time.Time      `json:"updated_at"`
	Snapshot  string         `json:"snapshot,omitempty"`
	Refs      []Ref          `json:"refs"`
	Kept      string         `json:"kept,omitempty"`
	Removed   bool           `json:"removed"`

	copies []stored
}

// Ref is a branch or a record, here or on the remote.
type Ref struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
	Remote bool   `json:"remote"`
}

// stored is a run's record as one ref has it. The forge's and this clone's may differ.
type stored struct {
	Ref
	record *record.Record
}

// Going counts the runs that are not kept.
func (l *List) Going() (n int) {
	for _, run := range l.Runs {
		if run.Kept == "" {
			n++
		}
	}
	return n
}

// Host is a repository on a forge.
type Host struct {
	Name   string
	Forge  forge.Forge
	Remote *gitops.Remote
}

// Cleaner is one clean-up of a repository.
type Cleaner struct {
	Repo *gitops.Repo
	// Only is the start of one run's id, or "" for all finished runs.
	Only      string
	OlderThan time.Duration
	// Connect reaches OWNER/REPO, or for "" the repository that the clone's remote leads to.
	Connect func(name string) (*Host, error)
	Notice  func(text string)

	all     []*Run
	remote  *Host // nil unless the remote is swept too
	hosts   map[string]func() (*Host, error)
	refs    map[string]string
	lasting []string // commits that stay reachable here, whatever is removed
	// unmerged has the parents of each commit that only runs and their branches reach.
	unmerged map[string][]string
	// tracking names a remote-tracking ref of each run's branch that has one, and inUse has the branches that work trees are on.
	tracking, inUse map[string]string
	byBot           map[string]bool // commits that no person had a hand in
}

// Plan lists the runs that were asked for, newest first. It changes nothing but what Remote.Fetch does.
func (c *Cleaner) Plan(ctx context.Context, remote bool) (*List, error) {
	if err := c.gather(ctx, remote); err != nil {
		return nil, err
	}
	if err := c.survey(ctx); err != nil {
		return nil, err
	}
	list := &List{Runs: []*Run{}}
	for _, run := range c.all {
		if strings.HasPrefix(run.RunID, c.Only) {
			list.Runs = append(list.Runs, run)
		}
	}
	if c.Only != "" && len(list.Runs) == 0 {
		return nil, fmt.Errorf("there is no run %q: `pullwright runs` lists them", c.Only)
	} else if c.Only != "" && len(list.Runs) > 1 {
		return nil, fmt.Errorf("%q is the start of %d runs' ids: give more of it", c.Only, len(list.Runs))
	}
	list.Runs = slices.DeleteFunc(list.Runs, func(run *Run) bool { return c.OlderThan > 0 && time.Since(run.UpdatedAt) < c.OlderThan })
	for _, run := range list.Runs {
		var err error
		if run.Kept, err = c.judge(ctx, run); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			run.Kept = err.Error()
		}
		if run.Kept != "" {
			run.Refs = []Ref{}
		}
	}
	if everything := c.Only == "" && c.OlderThan == 0 || len(c.all) > 0 && list.Going() == len(c.all); everything && !c.anyBusy() {
		list.CacheBytes = pipeline.CacheBytes(c.Repo)
	}
	return list, nil
}

func (c *Cleaner) anyBusy() bool {
	ids, err := c.Repo.RunIDs()
	return err != nil || slices.ContainsFunc(ids, func(id string) bool { return pipeline.Busy(c.Repo, id) })
}

// Remove carries out a plan. It goes on past a run that has changed since, or that cannot be removed.
func (c *Cleaner) Remove(ctx context.Context, list *List) (failed error) {
	for _, run := range list.Runs {
		if run.Kept != "" || ctx.Err() != nil {
			continue
		}
		if err := c.remove(ctx, run); err != nil {
			failed = errors.Join(failed, fmt.Errorf("cannot remove run %s: %w", run.RunID, err))
		} else {
			run.Removed = true
		}
	}
	if ctx.Err() != nil || c.anyBusy() {
		return errors.Join(failed, ctx.Err())
	}
	if list.CacheBytes > 0 {
		err := pipeline.DropCaches(c.Repo)
		list.CachesRemoved, failed = err == nil, errors.Join(failed, err)
	}
	return errors.Join(failed, c.Repo.ForgetFetched(ctx))
}

// remove deletes the records last, so that another `clean` finds whatever this one leaves.
func (c *Cleaner) remove(ctx context.Context, run *Run) error {
	deleteOthers := func() error {
		for _, ref := range run.Refs {
			var err error
			if branch, isBranch := strings.CutPrefix(ref.Name, branchPrefix); ref.Remote {
				err = c.remote.Remote.Delete(ctx, ref.Name, ref.Commit)
			} else if isBranch {
				err = c.Repo.DeleteBranch(ctx, branch, ref.Commit)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	if local := run.copies[0]; !local.Remote {
		return pipeline.Forget(ctx, c.Repo, run.RunID, local.Commit, deleteOthers)
	}
	return deleteOthers()
}
