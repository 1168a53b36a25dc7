//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/pullwright/pullwright/internal/testing/fakegithub"
)

func newPageRig(t *testing.T, replies string) *rig {
	r := newRig(t, replies)
	r.env = append(r.env, "PULLWRIGHT_UI_TOKEN="+pageToken)
	return r
}

var queueRow = regexp.MustCompile(`(?s)<li data-key="\d+">.*?badge \w+">(\w+)<.*?#(\d+)</a>`)

// jobs lists the page's queue as "STATE NUMBER".
func (s *served) jobs() string {
	var rows []string
	for _, row := range queueRow.FindAllStringSubmatch(s.page(), -1) {
		rows = append(rows, row[1]+" "+row[2])
	}
	return strings.Join(rows, ", ")
}

func TestServePollsOnlyForRealWork(t *testing.T) {
	t.Parallel()
	r, data := newPageRig(t, noteReplies), t.TempDir()
	r.shortenGit()
	r.labelled()
	s := r.serve(data, "--poll", "--interval", "300ms")
	s.settle(1)
	r.model.Load("=== refiner hang\n")
	r.hub.Comment("reporter", 1, "Thanks!")
	for range 3 {
		r.labelled()
	}
	s.until("the last issue is told that it waits", func() bool { return len(r.hub.Issue(5).Comments) > 0 })
	polls := s.metric(`pullwright_polls_total{result="ok"}`)
	s.until("that comment was seen", func() bool { return s.metric(`pullwright_polls_total{result="ok"}`) > polls+2 })
	if got, want := s.jobs(), "running 3, waiting 4, waiting 5"; got != want || s.metric("pullwright_jobs_total") != 1 {
		t.Errorf("the queue has %q, want %q, and %v jobs were done", got, want, s.metric("pullwright_jobs_total"))
	}
	s.untilPageHas("Write a greeting", "To start a run. The job starts after 2 others.", r.hub.Repo+`/issues/1"`, r.hub.Repo+`/pull/2"`)

	s.end(syscall.SIGKILL)
	if err := os.RemoveAll(data); err != nil {
		t.Fatal(err)
	}
	r.serve(data).untilPageHas("2 runs", "pull request #2")
}

func TestServeShowsWhatIsDownAndWhatComesNext(t *testing.T) {
	t.Parallel()
	r := newPageRig(t, "=== refiner hang\n")
	r.shortenGit()
	var up atomic.Bool
	gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !up.Load() {
			panic(http.ErrAbortHandler)
		}
		r.model.Config.Handler.ServeHTTP(w, req)
	}))
	t.Cleanup(gate.Close)
	r.env = append(r.env, "OLLAMA_HOST="+gate.URL)
	r.labelled()
	s := r.serve(t.TempDir(), "--allow", "Octo/Typo", "--poll", "--interval", "300ms")
	s.untilPageHas("Model server: error", r.hub.Repo+": ok", "octo/typo: error", "The job is tried again in")
	if said := r.hub.Issue(1).Comments[0].Body; !strings.Contains(said, "tries again by itself") || strings.Contains(said, "/pullwright retry") {
		t.Errorf("the issue says %s", said)
	}
	up.Store(true)
	s.untilPageHas("Model server: ok", "Now: ")
	if page := s.page(); s.jobs() != "running 1" || strings.Contains(page, "Ollama") {
		t.Errorf("the old error or another job is there: %s", page)
	}
}

func TestServeShowsARunThatIsNotPublished(t *testing.T) {
	t.Parallel()
	r := newPageRig(t, noteReplies)
	r.shortenGit()
	r.hub.Inject(fakegithub.Fault{Match: `POST \S+/pulls `, Status: http.StatusForbidden, Times: -1})
	r.labelled()
	s := r.serve(t.TempDir())
	s.untilPageHas("Not published", "The last attempt failed: cannot open a pull request")
	r.hub.ClearFaults()
	s.deliver(r.hub.Comment(fakegithub.Maintainer, 1, "/pullwright retry"), http.StatusAccepted)
	s.settle(1)
	if page := s.page(); strings.Contains(page, "Not published") || !strings.Contains(page, "pull request #2") {
		t.Errorf("the page has %s", page)
	}
}
