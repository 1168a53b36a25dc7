//go:build unix

package main

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/testing/fakegithub"
	"github.com/pullwright/pullwright/internal/testing/fakeollama"
)

const (
	hookSecret = "a secret of the tests"
	pageToken  = "a-token-for-the-page"
	// noteReplies is the cheapest run there is.
	noteReplies = "=== planner always\nt1 | Write the note | note.txt\n=== coder always\nnote.txt\n```\nhello\n```\n"
)

// rig is a fake GitHub and a scripted model, for servers to work with.
type rig struct {
	testing.TB
	hub     *fakegithub.Server
	model   *fakeollama.Server
	calls   string
	env     []string
	program string
}

func newRig(t testing.TB, replies string) *rig {
	r := &rig{TB: t, calls: t.TempDir(), program: "pullwright"}
	r.hub = fakegithub.New(t, fakegithub.Options{Files: map[string]string{
		"README.md": "# Demo\n", ".pullwright.yml": "test: grep -q hello note.txt\nwrite_tests: never\nreview: false\n",
	}})
	r.model = fakeollama.Start(replies, r.calls)
	t.Cleanup(r.model.Stop)
	r.env = append(r.hub.Env(), "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir(), "TMPDIR="+t.TempDir(), "GIT_CONFIG_NOSYSTEM=1",
		"OLLAMA_HOST="+r.model.URL, "PULLWRIGHT_WEBHOOK_SECRET="+hookSecret, "PULLWRIGHT_SANDBOX_MODE=off")
	return r
}

// shortenGit lets Git reach the fake's repository by its path and without its rules, which saves most of a run's processes.
func (r *rig) shortenGit() {
	file := filepath.Join(r.TempDir(), "gitconfig")
	settings := fmt.Sprintf("[url %q]\ninsteadOf = %s\n[receive]\nautogc = false\n[transfer]\nhideRefs = refs/pull\n[core]\nfsync = none\n", r.hub.GitDir, r.hub.CloneURL)
	if err := errors.Join(os.WriteFile(file, []byte(settings), 0o600), os.RemoveAll(filepath.Join(r.hub.GitDir, "hooks"))); err != nil {
		r.Fatal(err)
	}
	r.env = append(r.env, "GIT_CONFIG_GLOBAL="+file)
}

// labelled opens an issue and labels it.
func (r *rig) labelled() fakegithub.Event {
	issue := r.hub.OpenIssue("reporter", "Write a greeting", "Write hello to note.txt.")
	return r.hub.Label(fakegithub.Maintainer, issue.Number, "pullwright")
}

// served is a process of `pullwright serve`.
type served struct {
	*rig
	cmd   *exec.Cmd
	url   string
	ended chan struct{}

	mu  sync.Mutex
	log bytes.Buffer
}

func (s *served) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(p)
}

func (s *served) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

var listeningAt = regexp.MustCompile(`"msg":"listening","address":"([^"]+)"`)

func (r *rig) launch(args ...string) *served {
	s := &served{rig: r, ended: make(chan struct{}), cmd: exec.Command(r.program, append([]string{"serve"}, args...)...)}
	s.cmd.Env, s.cmd.Stderr, s.cmd.WaitDelay = r.env, s, time.Second
	if err := s.cmd.Start(); err != nil {
		r.Fatal(err)
	}
	go func() { _ = s.cmd.Wait(); close(s.ended) }()
	r.Cleanup(func() {
		if s.end(syscall.SIGKILL); r.Failed() {
			log := s.logged()
			r.Logf("the log of process %d ends:\n%s", s.cmd.Process.Pid, log[max(len(log)-3000, 0):])
		}
	})
	return s
}

func (r *rig) serve(data string, args ...string) *served {
	s := r.launch(append([]string{"--allow", r.hub.Repo, "--listen", "127.0.0.1:0", "--data", data}, args...)...)
	s.until("the server listens", func() bool { return listeningAt.MatchString(s.logged()) })
	s.url = "http://" + listeningAt.FindStringSubmatch(s.logged())[1]
	return s
}

// end returns the exit code.
func (s *served) end(signal syscall.Signal) int {
	_ = s.cmd.Process.Signal(signal) // it may have ended
	<-s.ended
	return s.cmd.ProcessState.ExitCode()
}

// until waits for something that the server is to bring about.
func (s *served) until(what string, holds func() bool) {
	s.Helper()
	for limit := time.After(5 * time.Minute); !holds(); {
		select {
		case <-limit:
			s.Fatalf("waited in vain until %s", what)
		case <-s.ended:
			s.Fatalf("the server ended before %s", what)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

var hookClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}

func (s *served) request(method, path string, body []byte, header ...string) (status int, answer string) {
	req, _ := http.NewRequest(method, s.url+path, bytes.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	response, err := hookClient.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

func (s *served) deliver(e fakegithub.Event, want int) {
	s.Helper()
	mac := hmac.New(sha256.New, []byte(hookSecret))
	mac.Write(e.Payload)
	status, answer := s.request("POST", "/webhook", e.Payload,
		"X-GitHub-Event", e.Name, "X-GitHub-Delivery", rand.Text(), "X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	if status != want {
		s.Errorf("the delivery of %s got %d, want %d: %s", e.Name, status, want, answer)
	}
}

// page is the list of runs and jobs, as the browser gets it.
func (s *served) page() string {
	_, page := s.request("GET", "/view/runs", nil, "Authorization", "Bearer "+pageToken)
	return page
}

func (s *served) untilPageHas(texts ...string) {
	s.Helper()
	s.until(fmt.Sprintf("the page has %q", texts), func() bool {
		page := s.page()
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(page, text) })
	})
}

// metric adds up the series whose name and labels start so. It is -1 if there is none.
func (s *served) metric(prefix string) float64 {
	_, all := s.request("GET", "/metrics", nil)
	sum := -1.0
	for line := range strings.Lines(all) {
		var value float64
		if _, err := fmt.Sscan(line[strings.LastIndexByte(line, ' ')+1:], &value); err == nil && strings.HasPrefix(line, prefix) {
			sum = max(sum, 0) + value
		}
	}
	return sum
}

// settle waits until so many runs have passed in this process, and nothing is left in the queue.
func (s *served) settle(passed float64) {
	s.Helper()
	s.until(fmt.Sprint(passed, " runs have passed"), func() bool {
		return s.metric(`pullwright_runs_total{outcome="passed"}`) >= passed && s.metric("pullwright_queue_jobs") == 0
	})
}

// wantPulls checks that each of the first n issues has one run, one finished pull request and one comment.
func (r *rig) wantPulls(n int) {
	r.Helper()
	state := r.hub.State()
	heads, runs := map[string]int{}, 0
	for _, pull := range state.Pulls {
		if note, _ := r.hub.File(pull.Head, "note.txt"); pull.Draft || !strings.HasPrefix(note, "hello") {
			r.Errorf("#%d has draft %t and the note %q", pull.Number, pull.Draft, note)
		}
		heads[pull.Head]++
	}
	for ref := range state.Refs {
		if strings.HasPrefix(ref, "refs/pullwright/runs/") {
			runs++
		}
	}
	if len(state.Pulls) != n || runs != n {
		r.Errorf("%d pull requests and %d runs, want %d of each", len(state.Pulls), runs, n)
	}
	for _, issue := range state.Issues[:n] {
		issue.Comments = slices.DeleteFunc(issue.Comments, func(c *fakegithub.Comment) bool { return c.Author != fakegithub.Bot })
		pulls := heads[fmt.Sprint("pullwright/issue-", issue.Number)]
		if pulls != 1 || len(issue.Comments) != 1 || !strings.Contains(issue.Comments[0].Body, "Pullwright: Passed") {
			r.Errorf("#%d has %d pull requests and %d comments", issue.Number, pulls, len(issue.Comments))
			for _, c := range issue.Comments {
				r.Log(c.Body)
			}
		}
	}
}
