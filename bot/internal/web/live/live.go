// Package live lets another process see what a run is doing between two saves of its record. The run keeps a journal
// of its latest model call beside its report, and holds a lock that the system frees if the run is killed.
package live

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

const (
	version     = 1
	journalFile = "live.jsonl"
	// lockFile is not the run's own lock: a look at that one could keep a resume from starting.
	lockFile = "live.lock"
)

// entry is one line of the journal: a new step, or a piece of the reply.
type entry struct {
	SchemaVersion int       `json:"schema_version"`
	At            time.Time `json:"at"`
	What          string    `json:"what,omitempty"`
	Model         string    `json:"model,omitempty"`
	Text          string    `json:"text,omitempty"`
	Thought       bool      `json:"thought,omitempty"`
}

func path(repo *gitops.Repo, id, name string) string {
	return filepath.Join(filepath.Dir(pipeline.ReportPath(repo, id)), name)
}

// writer ignores every error: a run must not fail because it cannot be watched.
type writer struct {
	mu      sync.Mutex
	lock    *flock.Flock
	journal *os.File
	unwatch func() bool
}

// Tee returns a reader of events that keeps the journal, until the run or ctx ends, and passes each event on.
func Tee(ctx context.Context, repo *gitops.Repo, next func(event.Event)) func(event.Event) {
	w := &writer{}
	return func(e event.Event) {
		w.take(ctx, repo, e)
		next(e)
	}
}

func (w *writer) take(ctx context.Context, repo *gitops.Repo, e event.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch e := e.(type) {
	case event.Saved:
		if e.Record.Outcome != record.Running {
			w.close()
		} else if w.journal == nil {
			w.open(ctx, repo, e.Record.RunID)
		}
	case event.Working:
		if e.Model != "" && w.journal != nil {
			_ = w.journal.Truncate(0)
			_, _ = w.journal.Seek(0, 0)
		}
		w.add(entry{What: e.What, Model: e.Model})
	case event.Streamed:
		if e.Text != "" || e.Thought {
			w.add(entry{Text: e.Text, Thought: e.Thought})
		}
	case event.Called:
		w.add(entry{})
	}
}

func (w *writer) open(ctx context.Context, repo *gitops.Repo, id string) {
	patience, cancel := context.WithTimeout(ctx, time.Second) // a reader holds the lock for an instant
	defer cancel()
	lock := flock.New(path(repo, id, lockFile))
	if got, _ := lock.TryLockContext(patience, 5*time.Millisecond); !got {
		return
	}
	journal, err := os.OpenFile(path(repo, id, journalFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		_ = lock.Close()
		return
	}
	w.lock, w.journal = lock, journal
	w.unwatch = context.AfterFunc(ctx, func() { // the last save may fail, and is then not announced
		w.mu.Lock()
		defer w.mu.Unlock()
		w.close()
	})
}

func (w *writer) add(e entry) {
	if w.journal != nil {
		e.SchemaVersion, e.At = version, time.Now().UTC()
		_ = json.NewEncoder(w.journal).Encode(e)
	}
}

func (w *writer) close() {
	if w.journal != nil {
		w.unwatch()
		_ = w.journal.Close()
		_ = os.Remove(w.journal.Name())
		_ = w.lock.Close()
		w.journal = nil
	}
}

// State is what a run is doing.
type State struct {
	// What is "" between steps.
	What  string
	Since time.Time
	// Asking is set while the step is the latest model call, which the other fields describe.
	Asking       bool
	Thinking     bool
	Model, Reply string
	Tokens       int
	PerSecond    float64
}

// Read returns nil unless a process on this machine is advancing the run.
func Read(repo *gitops.Repo, id string) *State {
	lock := flock.New(path(repo, id, lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close()
	if free || err != nil {
		return nil
	}
	data, _ := os.ReadFile(path(repo, id, journalFile)) // the run may have ended just now
	return parse(data)
}

func parse(journal []byte) *State {
	s := &State{}
	var reply strings.Builder
	var first time.Time
	for line := range bytes.Lines(journal) {
		var e entry
		switch {
		case json.Unmarshal(line, &e) != nil || e.SchemaVersion != version: // the last line may be half written
		case e.Text == "" && !e.Thought:
			if s.What, s.Since, s.Asking = e.What, e.At, e.Model != ""; s.Asking {
				s.Model = e.Model
			}
		default:
			reply.WriteString(e.Text)
			s.Thinking = e.Thought
			if s.Tokens++; s.Tokens == 1 {
				first = e.At
			} else if elapsed := e.At.Sub(first).Seconds(); elapsed >= 0.2 {
				s.PerSecond = float64(s.Tokens-1) / elapsed
			}
		}
	}
	s.Reply = reply.String()
	return s
}
