// Package service is the bot as a server. Webhooks and polling put events into a queue, and workers take each to
// the handler, as a job of GitHub Actions does.
package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue"
	"github.com/pullwright/pullwright/bot/internal/queue"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
)

// Options are complete and valid.
type Options struct {
	// Repos has the allowed repositories, as OWNER/REPO in lower case.
	Repos map[string]Repo
	// ReadEvent reads a webhook whose signature is right.
	ReadEvent func(http.Header, []byte) (forge.Event, error)
	// Link and CheckModels are as for the page.
	Link        func(repo string, number int, pull bool) string
	CheckModels func(context.Context) error

	Listen, Data, Database, Label string
	// Secret turns webhooks on.
	Secret string
	Poll   bool
	// Interval lies between two polls, and between a run's looks for a stop.
	Interval     time.Duration
	Drain, Lease time.Duration
	Workers      int
	Log          *slog.Logger
}

// Repo is the way to one repository.
type Repo struct {
	Forge forge.Forge
	// Handler makes the handler of one job.
	Handler func(ctx context.Context, clone *gitops.Repo, emit func(event.Event)) (*issue.Handler, error)
}

type service struct {
	Options
	queue    *queue.Queue
	clones   map[string]*clone
	metrics  *metrics
	large    chan struct{}    // a place for each large delivery in memory
	labels   chan queuedLabel // those that may have to be told that they wait
	draining atomic.Bool
}

// Run serves until ctx ends, and then drains. It needs neither the forge nor a model to start.
func Run(ctx context.Context, o Options) error {
	unlock, err := lockData(o.Data)
	if err != nil {
		return err
	}
	defer unlock()
	s, err := open(ctx, o)
	if err != nil {
		return err
	}
	defer s.queue.Close()
	server, err := s.server(readTimeout)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", o.Listen)
	if err != nil {
		return fmt.Errorf("%w: name another address with --listen", err)
	}
	defer listener.Close()
	if err := s.queue.Start(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var failure error
	var running sync.WaitGroup
	running.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			failure = err
		}
		cancel()
	})
	o.Log.Info("listening", "address", listener.Addr().String(), "webhooks", o.Secret != "", "poll", o.Poll, "workers", o.Workers,
		"repos", len(o.Repos), "data", o.Data)
	for name := range o.Repos {
		running.Go(func() { s.newPoller(name).run(ctx) })
	}
	running.Go(func() { s.tellQueued(ctx) })
	<-ctx.Done()
	err = s.drain(server)
	running.Wait()
	return errors.Join(failure, err)
}

func open(ctx context.Context, o Options) (s *service, err error) {
	s = &service{Options: o, clones: map[string]*clone{}, large: make(chan struct{}, largeAtOnce), labels: make(chan queuedLabel, mostTold)}
	for name := range o.Repos {
		s.clones[name] = &clone{dir: filepath.Join(o.Data, "repos", filepath.FromSlash(name))}
	}
	s.queue, err = queue.Open(ctx, queue.Options{
		URL: o.Database, File: filepath.Join(o.Data, "queue.db"), Workers: o.Workers, Lease: o.Lease, Work: s.work, Log: o.Log,
	})
	s.metrics = newMetrics(s.queue)
	return s, err
}

// drain stores deliveries to the last, as no forge sends one again by itself.
func (s *service) drain(server *http.Server) error {
	s.draining.Store(true)
	s.Log.Info("draining", "patience", s.Drain.String())
	err := s.queue.Drain(s.Drain)
	ctx, cancel := context.WithTimeout(context.Background(), lastRequests)
	defer cancel()
	if server.Shutdown(ctx) != nil { // the page's streams never end
		_ = server.Close()
	}
	s.Log.Info("stopped")
	return err
}

// lockData makes the folder this process's own, which the clones and SQLite rely on.
func lockData(dir string) (unlock func(), err error) {
	lock, got := flock.New(filepath.Join(dir, "lock")), false
	if err = os.MkdirAll(dir, 0o700); err == nil {
		got, err = lock.TryLock()
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot use the data folder (%w): name a writable one with --data", err)
	case !got:
		return nil, fmt.Errorf("another `pullwright serve` is using %s: give each its own --data", dir)
	}
	return func() { _ = lock.Unlock() }, nil
}

func (s *service) labelled(issue forge.Issue) bool {
	return slices.ContainsFunc(issue.Labels, func(label string) bool { return strings.EqualFold(label, s.Label) })
}
