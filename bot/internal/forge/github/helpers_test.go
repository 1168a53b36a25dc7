package github

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/testing/fakegithub"
)

const (
	branch     = "pullwright/issue-1"
	maintainer = fakegithub.Maintainer
)

// scene is a fake with issue 1 and a pushed branch, and a client whose pauses take no time.
type scene struct {
	*Client
	hub    *fakegithub.Server
	pauses []time.Duration
}

func newScene(t *testing.T, o fakegithub.Options) *scene {
	s := &scene{hub: fakegithub.New(t, o)}
	s.hub.OpenIssue("ann", "Add sum", "")
	s.hub.Push("ann", branch, "Add sum", map[string]string{"sum.go": "a\nb\nc\n"})
	s.Client = must(New(Options{Repo: s.hub.Repo, Token: fakegithub.Token, APIURL: s.hub.APIURL}))
	s.sleep = func(_ context.Context, pause time.Duration) error {
		s.pauses = append(s.pauses, pause)
		return nil
	}
	return s
}

var content = forge.PullContent{Title: "Add sum", Body: "Closes #1"}

func (s *scene) openPull(t *testing.T) forge.Pull {
	return must(s.CreatePull(t.Context(), branch, "main", content))
}

func (s *scene) count(method, suffix string) (n int) {
	for _, r := range s.hub.Requests() {
		if r.Method == method && strings.HasSuffix(r.Path, suffix) {
			n++
		}
	}
	return n
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func same(t *testing.T, got []any, want ...any) {
	t.Helper()
	equal(t, got, want)
}

func wantKind(t *testing.T, err, kind error, words string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want %q with %q", err, kind, words)
	}
}
