package web

import (
	"context"
	"sync"
	"time"
)

const (
	checkEvery   = 5 * time.Second
	checkTimeout = 10 * time.Second
)

// Health is how the model server or a repository last answered. Checked is false until it has been asked.
type Health struct {
	Name    string
	Checked bool
	Err     error
}

// State is the word for the strip.
func (h Health) State() string {
	switch {
	case !h.Checked:
		return "checking"
	case h.Err != nil:
		return "error"
	}
	return "ok"
}

// modelWatch asks the model server only while someone has the page open, and keeps no request waiting for the answer.
type modelWatch struct {
	mu     sync.Mutex
	last   Health
	at     time.Time
	asking bool
}

func (m *modelWatch) health(check func(context.Context) error) Health {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.asking && time.Since(m.at) > checkEvery {
		m.asking = true
		go m.ask(check)
	}
	m.last.Name = "Model server"
	return m.last
}

func (m *modelWatch) ask(check func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout)
	defer cancel()
	err := check(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last, m.at, m.asking = Health{Checked: true, Err: err}, time.Now(), false
}

func (s *site) health() (all []Health) {
	if s.CheckModels != nil {
		all = append(all, s.models.health(s.CheckModels))
	}
	if s.RepoHealth != nil {
		all = append(all, s.RepoHealth()...)
	}
	return all
}
