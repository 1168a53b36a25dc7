package ask

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// echo replies with the last word of a prompt, and announces each call. It never finishes "hang", and fails at the
// first "flaky". It is also a budget with no limit.
type echo struct {
	begun, cancelled chan string
	failed           atomic.Bool
	calls, tokens    atomic.Int64
}

func (*echo) Describe(context.Context, string) (model.Facts, error) {
	return model.Facts{MaxWindow: 8192}, nil
}

func (*echo) Load(_ context.Context, _ string, window int, _ bool) (model.Loaded, error) {
	return model.Loaded{Window: window}, nil
}

func (e *echo) Take() error      { e.calls.Add(1); return nil }
func (*echo) Stop(error)         {}
func (e *echo) Spend(tokens int) { e.tokens.Add(int64(tokens)) }

func (e *echo) Chat(ctx context.Context, req model.Request, onText func(model.Piece)) (model.Reply, error) {
	word := req.User[strings.LastIndexByte(req.User, '\n')+1:]
	onText(model.Piece{Text: word})
	fails := word == "flaky" && !e.failed.Swap(true)
	e.begun <- word
	switch {
	case word == "hang":
		<-ctx.Done()
		e.cancelled <- word
		return model.Reply{}, ctx.Err()
	case fails:
		return model.Reply{Read: 10}, errors.New("out of memory")
	}
	return model.Reply{Text: word, Ending: model.Complete, Read: 10, Written: 1}, nil
}

// await returns the next n calls, sorted.
func (e *echo) await(n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = <-e.begun
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func echoing(t *testing.T, parallel int) (*Asker, *echo) {
	repo, err := gitops.Init(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	r := &run.Run{Repo: repo, Record: &record.Record{RunID: "a"}, Settings: settings.Default(), Emit: func(event.Event) {}}
	r.Base, _ = repo.Snapshot("") // the empty tree is not read
	r.Settings.Parallel = parallel
	e := &echo{begun: make(chan string, 20), cancelled: make(chan string, 20)}
	a := New(r, e, e)
	t.Cleanup(a.Close)
	return a, e
}

func saying(key, word string) Question {
	return Question{Key: key, Role: settings.RoleCoder, Prompt: "\n" + word}
}

func mustEcho(t *testing.T, a *Asker, key, word string) {
	t.Helper()
	if call, err := a.Text(t.Context(), saying(key, word)); err != nil || call.Reply != word {
		t.Fatalf("%s: %q, %v", key, call.Reply, err)
	}
}

func TestAheadDoesNothing(t *testing.T) {
	for name, parallel := range map[string]int{"with one slot": 1, "for a recorded key": 4, "on replay": 4} {
		a, e := echoing(t, parallel)
		if name == "for a recorded key" {
			a.run.Record.Calls = []record.Call{{Key: "2"}}
		}
		a.run.Replaying = name == "on replay"
		a.Ahead(t.Context(), saying("2", "two"))
		a.run.Replaying = false
		mustEcho(t, a, "1", "one")
		if a.Close(); e.calls.Load() != 1 || len(a.run.Record.Notices) > 0 {
			t.Errorf("%s: %d calls, notices %q", name, e.calls.Load(), a.run.Record.Notices)
		}
	}
}

func TestAheadIsTakenOnlyForTheSameRequest(t *testing.T) {
	a, e := echoing(t, 4)
	a.Ahead(t.Context(), saying("2", "two"), saying("2", "two"), saying("3", "guess"), saying("4", "flaky"))
	mustEcho(t, a, "1", "one")
	if got := e.await(4); got != "flaky guess one two" {
		t.Fatal(got)
	}
	mustEcho(t, a, "2", "two")
	mustEcho(t, a, "3", "three")
	mustEcho(t, a, "4", "flaky")
	a.Close()
	rec := a.run.Record
	if got := e.await(2); got != "flaky three" || e.calls.Load() != 6 || len(rec.Calls) != 4 {
		t.Errorf("then %q: %d calls, %d recorded", got, e.calls.Load(), len(rec.Calls))
	}
	if total := rec.Tokens.Read + rec.Tokens.Written; total <= 5*11 || int64(total) != e.tokens.Load() {
		t.Errorf("the record has %d tokens, and the budget %d", total, e.tokens.Load())
	}
	if len(rec.Notices) != 1 || !strings.HasPrefix(rec.Notices[0], "2 model calls ") {
		t.Errorf("notices %q", rec.Notices)
	}
}

func TestAheadLeavesTheRunASlot(t *testing.T) {
	a, e := echoing(t, 2)
	candidates, cancel := context.WithCancel(t.Context())
	defer cancel()
	a.Ahead(candidates, saying("2", "hang"), saying("3", "unneeded"))
	a.Ahead(t.Context(), saying("4", "four"), saying("5", "five"))
	mustEcho(t, a, "1", "one")
	mustEcho(t, a, "4", "four") // still waits for a slot, so the run asks itself
	if got := e.await(3); got != "four hang one" || e.calls.Load() != 3 {
		t.Fatalf("%q in %d calls", got, e.calls.Load())
	}
	cancel()
	<-e.cancelled
	if got := e.await(1); got != "five" {
		t.Fatalf("the free slot went to %q", got)
	}
}
