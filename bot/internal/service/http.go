package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/web"
)

const (
	// readTimeout is for a whole request. A forge waits no longer for the answer.
	readTimeout = 10 * time.Second
	idleTimeout = time.Minute
	// lastRequests is how long requests may go on once all else has stopped.
	lastRequests = 2 * time.Second
	checkTimeout = 5 * time.Second
)

func (s *service) server(readTimeout time.Duration) (*http.Server, error) {
	token, err := s.pageToken()
	if err != nil {
		return nil, err
	}
	site, err := web.New(web.Options{
		Repos: s.folders, Queue: s.queue.List, RepoHealth: s.repoHealth, CheckModels: s.CheckModels, Link: s.Link, Token: token, AnyHost: true,
	})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/webhook", s.webhook)
	mux.HandleFunc("GET /healthz", s.health)
	mux.Handle("GET /metrics", s.metrics.handler())
	mux.Handle("/", site)
	return &http.Server{
		Handler: mux, ReadTimeout: readTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}, nil
}

// health leaves the forge and the model out: a restart would mend neither, and deliveries are stored without them.
func (s *service) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), checkTimeout)
	defer cancel()
	switch {
	case s.draining.Load():
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case s.queue.Ping(ctx) != nil:
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ok")
	}
}

// pageToken keeps a token that it makes in a file, so that it outlasts a restart and stays out of the log.
func (s *service) pageToken() (string, error) {
	token, made, err := web.Token()
	if !made {
		return token, err
	}
	file := filepath.Join(s.Data, "page-token")
	s.Log.Info("the page needs a token", "file", file)
	kept, err := os.ReadFile(file)
	if old := strings.TrimSpace(string(kept)); old != "" {
		return old, nil
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = os.WriteFile(file, []byte(token+"\n"), 0o600)
	}
	return token, err
}

func (s *service) folders() map[string]string {
	dirs := map[string]string{}
	for name, clone := range s.clones {
		dirs[name] = clone.dir
	}
	return dirs
}

func (s *service) repoHealth() (all []web.Health) {
	for _, name := range slices.Sorted(maps.Keys(s.clones)) {
		all = append(all, *cmp.Or(s.clones[name].health.Load(), &web.Health{Name: name}))
	}
	return all
}
