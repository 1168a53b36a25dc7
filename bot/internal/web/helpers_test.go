package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/bot/internal/queue"
	"github.com/pullwright/pullwright/bot/internal/web"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/testing/fakeollama"
)

const token = "a-token-for-the-tests"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newRepo has one commit, with the file a.txt.
func newRepo(t testing.TB) string {
	dir, home := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	must(t, os.WriteFile(filepath.Join(dir, "a.txt"), []byte("zero\n"), 0o644))
	git(t, dir, "init -q -b main", "config user.name Test", "config user.email test@example.com", "add .", "commit -qm base")
	return dir
}

func git(t testing.TB, dir string, lines ...string) {
	for _, line := range lines {
		if out, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(line)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", line, err, out)
		}
	}
}

func newRecord(id string, outcome record.Outcome, started time.Time) *record.Record {
	return &record.Record{
		SchemaVersion: record.SchemaVersion, RunID: id, Outcome: outcome, Tests: record.TestsNone, StartedAt: started,
		Request: record.Request{Title: "Title of " + id}, Planning: []*record.Planning{record.NewPlanning("")},
	}
}

func save(t testing.TB, dir string, records ...*record.Record) {
	repo, err := gitops.Open(dir)
	must(t, err)
	defer repo.Close()
	for _, r := range records {
		data, err := json.Marshal(r)
		must(t, err)
		previous, _, _ := repo.LoadRun(r.RunID)
		_, err = repo.SaveRun(r.RunID, previous, map[string][]byte{"run.json": data}, nil, "Step")
		must(t, err)
	}
}

// run takes a request through the pipeline, with a scripted model. The run waits while watch does.
func run(t *testing.T, dir, request, script string, watch func(event.Event)) *record.Record {
	model := fakeollama.Start(script, "")
	defer model.Stop()
	t.Setenv("OLLAMA_HOST", model.URL)
	set := map[string][]string{"test": {"grep one a.txt"}, "write_tests": {"never"}, "sandbox.mode": {"off"}}
	result, err := commands.Run(t.Context(), commands.Options{Repo: dir, Set: set, Emit: watch}, commands.Request{Message: request})
	must(t, err)
	return result.Record
}

func repos(namesAndFolders ...string) func() map[string]string {
	folders := map[string]string{}
	for i := 0; i < len(namesAndFolders); i += 2 {
		folders[namesAndFolders[i]] = namesAndFolders[i+1]
	}
	return func() map[string]string { return folders }
}

func queueOf(jobs ...queue.Entry) func(context.Context) ([]queue.Entry, error) {
	return func(context.Context) ([]queue.Entry, error) { return jobs, nil }
}

func entry(repo string, number int, state, failure string) queue.Entry {
	job := queue.Job{Repo: repo, Number: number, Title: fmt.Sprint("Issue ", number), Purpose: "start a run"}
	return queue.Entry{Job: job, ID: int64(number), State: state, Error: failure, Attempt: 2, Since: time.Now().Add(-7 * time.Minute), Due: time.Now().Add(time.Hour)}
}

type site struct {
	*httptest.Server
	t testing.TB
}

// serve puts the page under a path, as a proxy may.
func serve(t testing.TB, opts web.Options) site {
	handler, err := web.New(opts)
	must(t, err)
	server := httptest.NewServer(http.StripPrefix("/bot", handler))
	t.Cleanup(server.Close)
	return site{server, t}
}

func (s site) link(rest string) string { return s.URL + "/bot/" + rest }

type answer struct {
	status int
	header http.Header
	body   string
}

func (s site) get(path string, header ...string) answer {
	request, err := http.NewRequest(http.MethodGet, s.link(path), nil)
	must(s.t, err)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.Client().Do(request)
	must(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(s.t, err)
	return answer{response.StatusCode, response.Header, string(body)}
}

// expect wants a status, and each text in the body. One that starts with "!" must be absent.
func (s site) expect(path string, status int, texts ...string) {
	s.t.Helper()
	got := s.get(path)
	if got.status != status {
		s.t.Fatalf("%s: status %d, want %d: %s", path, got.status, status, got.body)
	}
	for _, text := range texts {
		if bare, absent := strings.CutPrefix(text, "!"); strings.Contains(got.body, bare) == absent {
			s.t.Errorf("%s: want %q in:\n%s", path, text, got.body)
		}
	}
}
