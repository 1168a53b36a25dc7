package commands

import (
	"context"
	"time"

	"github.com/pullwright/pullwright/bot/internal/clean"
	"github.com/pullwright/pullwright/internal/event"
)

// CleanOptions choose what Clean removes.
type CleanOptions struct {
	// Run is the start of an id. That run alone is removed, even if it has not finished.
	Run string
	// OlderThan spares the runs that changed more recently.
	OlderThan time.Duration
	// Remote takes in the runs, records and branches on GitHub.
	Remote bool
	// Confirm sees the list before anything is removed, and nothing is unless it agrees.
	Confirm func(*Cleanup) bool
}

// Cleanup lists what Clean removes, and what it keeps.
type Cleanup = clean.List

// Clean removes finished runs with their branches, and the caches. With an error there may still be a list,
// which says what was removed.
func Clean(ctx context.Context, opts Options, asked CleanOptions) (*Cleanup, error) {
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	s := &clean.Cleaner{
		Repo: repo, Only: asked.Run, OlderThan: asked.OlderThan,
		Notice: func(text string) { opts.Emit(event.Notice{Text: text}) },
		Connect: func(name string) (*clean.Host, error) {
			d, err := attendedHandler(ctx, repo, opts, name, &localState{})
			if err != nil {
				return nil, err
			}
			return &clean.Host{Forge: d.Forge, Remote: d.Remote, Name: d.Repository.FullName}, nil
		},
	}
	list, err := s.Plan(ctx, asked.Remote)
	if err != nil || !asked.Confirm(list) {
		return list, err
	}
	return list, s.Remove(ctx, list)
}
