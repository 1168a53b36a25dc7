package service

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/issue"
	"github.com/pullwright/pullwright/bot/internal/web"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
)

// connect opens a repository's clone, and makes a handler for it. Unless there is an error, the caller calls done.
func (s *service) connect(ctx context.Context, name string, emit func(event.Event)) (handler *issue.Handler, done func(), err error) {
	c := s.clones[name]
	repo, err := c.open(ctx)
	if err == nil {
		if handler, err = s.Repos[name].Handler(ctx, repo, emit); err != nil {
			c.close(repo)
		}
	}
	if s.noteHealth(ctx, name, err); err != nil {
		return nil, nil, err
	}
	handler.Label, handler.Poll = s.Label, s.Interval
	if err := c.restore(ctx, repo, handler.Remote); err != nil && ctx.Err() == nil {
		s.Log.Warn("cannot fetch the earlier runs", "repo", name, "error", err)
	}
	return handler, func() { c.close(repo) }, nil
}

func (s *service) noteHealth(ctx context.Context, name string, err error) {
	if ctx.Err() == nil {
		s.clones[name].health.Store(&web.Health{Name: name, Checked: true, Err: err})
	}
}

// restoredMark is a file in a clone that has been given the forge's runs. Runs that `clean` then removes stay away.
func (c *clone) restoredMark() string { return filepath.Join(c.dir, ".git", "pullwright-restored") }

func (c *clone) restored() bool {
	_, err := os.Stat(c.restoredMark())
	return err == nil
}

// restore gives a new clone the runs that the forge has, for the page.
func (c *clone) restore(ctx context.Context, repo *gitops.Repo, remote *gitops.Remote) error {
	c.restoring.Lock()
	defer c.restoring.Unlock()
	if c.restored() {
		return nil
	}
	runs, err := remote.Fetch(ctx, gitops.RunRef(""))
	for ref, commit := range runs {
		if failure := repo.MoveRun(strings.TrimPrefix(ref, gitops.RunRef("")), "", commit); !errors.Is(failure, fs.ErrExist) {
			err = errors.Join(err, failure)
		}
	}
	if err != nil {
		return err
	}
	return os.WriteFile(c.restoredMark(), nil, 0o600)
}
