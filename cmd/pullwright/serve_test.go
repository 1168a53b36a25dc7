//go:build unix

package main

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/testing/fakegithub"
)

func fixReplies(word string) string {
	return "=== planner always\nt1 | Revise | note.txt\n=== coder always\nnote.txt\n```\nhello " + word + "\n```\n"
}

func (r *rig) wantNote(want string) {
	r.Helper()
	if got, _ := r.hub.File("pullwright/issue-1", "note.txt"); got != want {
		r.Errorf("the note is %q, want %q", got, want)
	}
}

func (r *rig) modelCalls(role string) int {
	log, _ := os.ReadFile(filepath.Join(r.calls, "log"))
	return strings.Count(string(log), role+" ")
}

// caughtUp makes sure that what follows is learnt from a webhook or a later poll.
func (s *served) caughtUp() {
	s.until("it has caught up", func() bool { return s.metric(`pullwright_polls_total{result="ok"}`) >= 1 })
}

func TestServeByWebhook(t *testing.T) {
	t.Parallel()
	r, data := newRig(t, noteReplies), t.TempDir()
	r.env = append(r.env, "PULLWRIGHT_SANDBOX_MODE=auto")
	s := r.serve(data, "--workers", "3")
	s.caughtUp()
	label := r.labelled()
	s.deliver(label, http.StatusAccepted)
	s.deliver(label, http.StatusOK)
	s.deliver(r.hub.Comment("reporter", 1, "Thanks!"), http.StatusAccepted)
	s.settle(1)
	r.wantPulls(1)

	// The events of a pull request and of its issue take turns.
	r.model.Load(fixReplies("there"))
	review := r.hub.Review(fakegithub.Maintainer, 2, "changes_requested", "Say more.")
	s.deliver(review, http.StatusAccepted)
	s.deliver(r.hub.Comment("reporter", 1, "Any news?"), http.StatusAccepted)
	s.settle(2)
	r.wantNote("hello there\n")
	if calls := r.modelCalls("coder"); calls != 2 || s.metric(`pullwright_model_calls_total{role="coder"}`) != 2 || strings.Contains(s.logged(), "Another job") {
		t.Errorf("the coder was called %d times, or two jobs met", calls)
	}

	token, _ := os.ReadFile(filepath.Join(data, "page-token"))
	refused, _ := s.request("GET", "/view/runs", nil)
	_, page := s.request("GET", "/view/runs", nil, "Authorization", "Bearer "+strings.TrimSpace(string(token)))
	health, _ := s.request("GET", "/healthz", nil)
	if refused != http.StatusUnauthorized || !strings.Contains(page, "Write a greeting") || health != http.StatusOK {
		t.Errorf("the page gave %d without its token, /healthz %d, and the page with it: %s", refused, health, page)
	}
	second := r.launch("--allow", r.hub.Repo, "--listen", "127.0.0.1:0", "--data", data)
	if <-second.ended; !strings.Contains(second.logged(), "give each its own --data") {
		t.Errorf("a second server on the same folder said %s", second.logged())
	}
	if code := s.end(syscall.SIGTERM); code != 0 {
		t.Errorf("exit code %d", code)
	}
	for line := range strings.Lines(s.logged()) {
		if !json.Valid([]byte(line)) || slices.ContainsFunc([]string{hookSecret, fakegithub.Token, strings.TrimSpace(string(token))}, func(secret string) bool { return strings.Contains(line, secret) }) {
			t.Errorf("this line of the log is no JSON, or holds a secret: %s", line)
		}
	}
}

func TestServeTellsAnIssueThatItWaits(t *testing.T) {
	t.Parallel()
	r := newRig(t, "=== refiner hang\n")
	s := r.serve(t.TempDir())
	s.caughtUp()
	s.deliver(r.labelled(), http.StatusAccepted)
	s.deliver(r.labelled(), http.StatusAccepted)
	s.until("the second issue is told", func() bool { return len(r.hub.Issue(2).Comments) > 0 })
	if comments := r.hub.Issue(2).Comments; len(comments) != 1 || !strings.Contains(comments[0].Body, "Pullwright: Queued") {
		t.Errorf("it has %d comments, and the first says %s", len(comments), comments[0].Body)
	}
}

func TestServeByPolling(t *testing.T) {
	t.Parallel()
	r := newRig(t, noteReplies)
	r.shortenGit()
	r.env = append(r.env, "PULLWRIGHT_WEBHOOK_SECRET=")
	r.labelled()
	edited := r.labelled().Number
	r.hub.EditIssue("reporter", edited, "", "Write hello to note.txt, and more.")
	r.hub.Label("reporter", r.hub.OpenIssue("reporter", "Write a greeting", "Write hello to note.txt.").Number, "pullwright")
	s := r.serve(t.TempDir(), "--poll", "--interval", "300ms")
	s.settle(1)
	r.wantPulls(1)
	if said := r.hub.Issue(edited).Comments; len(said) != 1 || !strings.Contains(said[0].Body, "edited after it was labelled") {
		t.Errorf("the edited issue has the comments %+v", said)
	}

	pull := r.hub.Pulls()[0].Number
	r.model.Load(fixReplies("there"))
	r.hub.Review(fakegithub.Maintainer, pull, "changes_requested", "Say more.")
	s.settle(2)
	r.wantNote("hello there\n")

	r.model.Load(fixReplies("CI"))
	r.hub.FinishRun(fakegithub.Run{Branch: "pullwright/issue-1", Log: "note.txt:1: it should name CI"})
	s.settle(3)
	r.wantNote("hello CI\n")

	s.until("polls cost nothing", func() bool {
		requests := r.hub.Requests()
		return !slices.ContainsFunc(requests[len(requests)-9:], func(r fakegithub.Request) bool { return r.Status != http.StatusNotModified })
	})
}

func TestServeOutlastsOutages(t *testing.T) {
	t.Parallel()
	r := newRig(t, strings.Replace(noteReplies, "=== coder", "=== coder status=400\nThe model crashed.\n=== coder", 1))
	r.shortenGit()
	var up atomic.Bool
	gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !up.Load() {
			panic(http.ErrAbortHandler)
		}
		r.model.Config.Handler.ServeHTTP(w, req)
	}))
	defer gate.Close()
	r.env = append(r.env, "OLLAMA_HOST="+gate.URL)
	r.hub.Inject(fakegithub.Fault{Match: ".", Times: -1})
	s := r.serve(t.TempDir(), "--interval", "1h")
	s.deliver(r.labelled(), http.StatusAccepted)
	s.until("the forge was missed", func() bool { return strings.Contains(s.logged(), "Waiting") })
	r.hub.ClearFaults()
	s.until("the model server was missed", func() bool { return len(r.hub.Issue(1).Comments) == 1 })
	up.Store(true)
	s.settle(1)
	if r.wantPulls(1); r.modelCalls("planner") != 1 || s.metric(`pullwright_runs_total{outcome="error"}`) != 1 {
		t.Error("the run did not fail once and go on from there")
	}
}

func TestServeDrains(t *testing.T) {
	t.Parallel()
	r, data := newRig(t, strings.Replace(noteReplies, "=== coder", "=== coder hang\n=== coder", 1)), t.TempDir()
	r.shortenGit()
	s := r.serve(data, "--drain", "0s")
	s.caughtUp()
	s.deliver(r.labelled(), http.StatusAccepted)
	s.until("the coder is at work", func() bool { return r.modelCalls("coder") == 1 })

	// While the last status is being written, deliveries are still stored.
	writing, written := make(chan struct{}), make(chan struct{})
	r.hub.Observe(func(request fakegithub.Request) {
		if strings.Contains(request.Body, "worker was shut down") {
			r.hub.Observe(nil)
			close(writing)
			<-written
		}
	})
	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-writing:
	case <-s.ended:
		t.Fatal("the status does not say why the run paused")
	}
	s.deliver(r.labelled(), http.StatusAccepted)
	health, _ := s.request("GET", "/healthz", nil)
	close(written)
	if <-s.ended; s.cmd.ProcessState.ExitCode() != 0 || health != http.StatusServiceUnavailable {
		t.Errorf("exit code %d, and /healthz gave %d", s.cmd.ProcessState.ExitCode(), health)
	}

	if err := os.RemoveAll(filepath.Join(data, "repos")); err != nil { // as on another machine
		t.Fatal(err)
	}
	r.serve(data).settle(2)
	if r.wantPulls(2); r.modelCalls("planner") != 2 {
		t.Errorf("two runs took %d plans", r.modelCalls("planner"))
	}
}

func TestServeAsAnAppRenewsItsToken(t *testing.T) {
	t.Parallel()
	r := newRig(t, noteReplies)
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	file := filepath.Join(t.TempDir(), "key.pem")
	if err != nil || os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}), 0o600) != nil {
		t.Fatal("no key")
	}
	r.hub.Configure(func(s *fakegithub.Settings) { s.App = &fakegithub.App{ID: 5, Key: &key.PublicKey, Life: time.Second} })
	r.hub.Observe(func(request fakegithub.Request) {
		if strings.HasSuffix(request.Path, "/access_tokens") { // only the newest token works
			r.hub.RevokeAppTokens()
		}
	})
	r.env = append(r.env, "GITHUB_TOKEN=")
	r.labelled()
	s := r.serve(t.TempDir(), "--app-id", "5", "--app-key", file, "--interval", "1h")
	s.settle(1)
	r.wantPulls(1)
	if all := s.logged() + r.hub.Git("log", "--all", "--patch"); strings.Contains(all, fakegithub.AppTokenPrefix) || strings.Contains(all, "job failed") {
		t.Error("a token is in the log or the record, or an old one was used")
	}
}

func TestServeRefusesBadInput(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		env, args, want string
		code            int
	}{
		{"PULLWRIGHT_WEBHOOK_SECRET=", "--allow a/b", "set PULLWRIGHT_WEBHOOK_SECRET", 2},
		{"", "", "--allow OWNER/REPO", 2},
		{"", "--allow a/b ../b", "does not name a repository", 2},
		{"", "--allow a/b,a/*", "does not name a repository", 2},
		{"", "--allow a/b --workers 0", "--workers", 2},
		{"", "--allow a/b --app-id 5", "--app-key", 2},
		{"", "--allow a/b --set speed=x", "speed", 2},
		{"", "--allow a/b --app-id 5 --app-key absent.pem", "cannot read the App's key", 1},
		{"", "--allow a/b --database queue.db", "not a PostgreSQL URL", 1},
		{"", "--allow a/b --listen nowhere", "--listen", 1},
	} {
		r := &rig{TB: t, program: "pullwright", env: []string{"HOME=" + t.TempDir(), "GITHUB_TOKEN=x", "GITHUB_API_URL=http://127.0.0.1:0", "PULLWRIGHT_WEBHOOK_SECRET=x", cmp.Or(c.env, "A=")}}
		s := r.launch(append([]string{"--listen", "127.0.0.1:0"}, strings.Fields(c.args)...)...)
		if <-s.ended; s.cmd.ProcessState.ExitCode() != c.code || !strings.Contains(s.logged(), c.want) {
			t.Errorf("%s %s: exit code %d, %s", c.env, c.args, s.cmd.ProcessState.ExitCode(), s.logged())
		}
	}
}
