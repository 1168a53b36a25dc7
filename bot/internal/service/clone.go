package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pullwright/pullwright/bot/internal/web"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/tempdir"
)

const tidyEvery = 24 * time.Hour

// clone is a repository's one folder here. It has no files checked out, and holds what jobs have fetched and made.
// All that matters is also on the forge.
type clone struct {
	dir string

	mu     sync.Mutex
	users  int
	tidied time.Time

	// restoring is held while the runs are fetched, and peeking while a poll looks for work. Either could disturb a job.
	restoring, peeking sync.Mutex
	// health is how the forge last answered for the repository.
	health atomic.Pointer[web.Health]
}

func (c *clone) exists() bool {
	_, err := os.Stat(filepath.Join(c.dir, ".git"))
	return err == nil
}

// open tidies first of all, as the last process may have been killed, and then when no other job is in the way.
func (c *clone) open(ctx context.Context) (*gitops.Repo, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.exists() {
		if err := c.create(); err != nil {
			return nil, err
		}
	}
	repo, err := gitops.Open(c.dir)
	if err == nil && c.users == 0 && time.Since(c.tidied) > tidyEvery {
		if err = repo.Tidy(ctx); err != nil {
			err = errors.Join(err, repo.Close())
		} else {
			c.tidied = time.Now()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the clone (%w): delete %s, and it is made again", err, c.dir)
	}
	tempdir.Sweep(os.TempDir(), nil)
	repo.Recover()
	c.users++
	return repo, nil
}

func (c *clone) close(repo *gitops.Repo) {
	_ = repo.Close() // it has only read
	c.mu.Lock()
	defer c.mu.Unlock()
	c.users--
}

// create leaves a whole repository or none.
func (c *clone) create() error {
	draft := c.dir + "~new"
	if err := errors.Join(os.RemoveAll(draft), os.RemoveAll(c.dir)); err != nil {
		return err
	}
	repo, err := gitops.Init(draft)
	if err != nil {
		return err
	}
	return errors.Join(repo.Close(), os.Rename(draft, c.dir))
}

// dropBranches keeps a run's local branch from standing in the way of a later run, which another worker may have begun.
// The run's ref keeps the commits.
func dropBranches(ctx context.Context, repo *gitops.Repo, names map[string]bool) error {
	for name := range names {
		at, _, err := repo.Resolve("refs/heads/" + name)
		if err == nil {
			err = repo.DeleteBranch(ctx, name, at)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
