package live

import (
	"context"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
)

func saved(outcome record.Outcome) event.Event {
	return event.Saved{Record: &record.Record{RunID: "r1", Outcome: outcome}}
}

func newRepo(t *testing.T) *gitops.Repo {
	repo, err := gitops.Init(t.TempDir())
	if err == nil {
		t.Cleanup(func() { repo.Close() })
		err = os.MkdirAll(path(repo, "r1", ""), 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func TestJournalFollowsTheRun(t *testing.T) {
	repo, passedOn := newRepo(t), 0
	emit := Tee(t.Context(), repo, func(event.Event) { passedOn++ })
	for i, step := range []struct {
		event event.Event
		want  *State
	}{
		{event.Working{What: "before the first save"}, nil},
		{saved(record.Running), &State{}},
		{event.Working{What: "planning", Model: "m"}, &State{What: "planning", Asking: true, Model: "m"}},
		{event.Streamed{Text: "a\n"}, &State{What: "planning", Asking: true, Model: "m", Reply: "a\n", Tokens: 1}},
		{event.Streamed{Text: `"é`}, &State{What: "planning", Asking: true, Model: "m", Reply: "a\n\"é", Tokens: 2}},
		{event.Called{}, &State{Model: "m", Reply: "a\n\"é", Tokens: 2}},
		{event.Working{What: "testing"}, &State{What: "testing", Model: "m", Reply: "a\n\"é", Tokens: 2}},
		{event.Working{What: "coding", Model: "n"}, &State{What: "coding", Asking: true, Model: "n"}},
		{saved(record.Failed), nil},
		{saved(record.Running), &State{}},
		{saved(record.Passed), nil},
	} {
		emit(step.event)
		got := Read(repo, "r1")
		if got != nil {
			got.Since, got.PerSecond = time.Time{}, 0
		}
		if !reflect.DeepEqual(got, step.want) || passedOn != i+1 {
			t.Fatalf("step %d: got %+v, want %+v; %d events passed on", i, got, step.want, passedOn)
		}
	}
	if _, err := os.Stat(path(repo, "r1", journalFile)); err == nil {
		t.Error("the journal outlives the run")
	}
}

func TestJournalEndsWithItsContext(t *testing.T) {
	repo := newRepo(t)
	ctx, cancel := context.WithCancel(t.Context())
	Tee(ctx, repo, func(event.Event) {})(saved(record.Running))
	if Read(repo, "r1") == nil {
		t.Fatal("the run is not seen")
	}
	cancel()
	for deadline := time.Now().Add(time.Minute); Read(repo, "r1") != nil; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the run is still seen")
		}
	}
}

func TestParseSkipsWhatItCannotRead(t *testing.T) {
	got := parse([]byte(`{"schema_version":1,"at":"2026-01-01T00:00:00Z","text":"a"}
{"schema_version":2,"text":"newer"}
{"schema_version":1,"at":"2026-01-01T00:00:04Z","text":"b"}
{"schema_version":1,"te`))
	if got.Reply != "ab" || got.PerSecond != 0.25 {
		t.Errorf("got %+v", got)
	}
}
