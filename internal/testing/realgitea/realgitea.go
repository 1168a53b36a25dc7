// Package realgitea runs the gitea program for tests, on 127.0.0.1 and in a folder of its own, and acts on it as people do.
package realgitea

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/proc"
)

// The accounts. None of them administers the server.
const (
	Maintainer = "maintainer" // owns each repository
	Writer     = "writer"     // may push
	Reader     = "reader"
	Bot        = "pullwright-bot" // may push, with a token that has only the scopes of docs/forges.md
)

const (
	admin    = "site-admin"
	password = "only-for-tests"
	// Patience is how long a test waits for what must happen. It is for a slow, busy machine.
	Patience = 5 * time.Minute
)

// The first key lets Gitea start where the tests run as root, as in a container.
const config = `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
DOMAIN = 127.0.0.1
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[oauth2]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
DELIVER_TIMEOUT = 120
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

// Server is a running Gitea.
type Server struct {
	URL string

	tokens sync.Map
	repos  atomic.Int32
}

// Start skips the test if gitea is not on PATH. The server ends with the test.
func Start(t *testing.T) *Server {
	t.Helper()
	dir := t.TempDir()
	command := func(args ...string) proc.Cmd {
		return proc.Cmd{
			Args: append([]string{"gitea", "--config", filepath.Join(dir, "app.ini"), "--work-path", dir}, args...), Dir: dir,
			Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "USER=git", "GIT_CONFIG_NOSYSTEM=1"},
		}
	}
	if _, err := proc.Run(t.Context(), command("--version")); err != nil {
		t.Skipf("no gitea to test against: %v", err)
	}
	port := FreePort(t)
	check(t, os.WriteFile(filepath.Join(dir, "app.ini"), fmt.Appendf(nil, config, filepath.ToSlash(dir), port), 0o600))
	log, err := os.Create(filepath.Join(dir, "gitea.log"))
	check(t, err)
	stop, err := proc.Start(command("web"), log)
	check(t, err)
	t.Cleanup(func() {
		stop()
		check(t, log.Close())
		if said, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("Gitea's log:\n%s", said)
		}
	})
	s := &Server{URL: fmt.Sprintf("http://127.0.0.1:%d", port)}
	Await(t, Patience, "Gitea to start", func() bool { return Answers(s.URL + "/api/v1/version") })
	result, err := proc.Run(t.Context(), command("admin", "user", "create", "--admin", "--username", admin, "--password", password, "--email", "admin@example.com"))
	if err != nil || result.ExitCode != 0 {
		t.Fatalf("cannot make Gitea's administrator: %v %s%s", err, result.Stdout, result.Stderr)
	}
	s.tokens.Store(admin, s.NewToken(t, admin, "all"))
	for _, login := range []string{Maintainer, Writer, Reader, Bot} {
		s.AddUser(t, login)
	}
	s.tokens.Store(Bot, s.NewToken(t, Bot, "write:repository", "write:issue", "read:user", "read:organization"))
	return s
}

// Object is a request's JSON.
type Object = map[string]any

// AddUser makes an account.
func (s *Server) AddUser(t *testing.T, login string) {
	s.API(t, admin, "POST /admin/users", Object{"username": login, "email": login + "@example.com", "password": password, "must_change_password": false}, nil)
	s.tokens.Store(login, s.NewToken(t, login, "all"))
}

// DeleteUser deletes an account, and leaves what it wrote.
func (s *Server) DeleteUser(t *testing.T, login string) {
	s.API(t, admin, "DELETE /admin/users/"+login, nil, nil)
}

// NewToken makes an access token.
func (s *Server) NewToken(t *testing.T, login string, scopes ...string) string {
	var token struct{ SHA1 string }
	s.Send(t, "POST /api/v1/users/"+login+"/tokens", Object{"name": strings.Join(scopes, " "), "scopes": scopes}, &token,
		func(r *http.Request) { r.SetBasicAuth(login, password) })
	return token.SHA1
}

// Token is an account's access token.
func (s *Server) Token(login string) string {
	token, _ := s.tokens.Load(login)
	return fmt.Sprint(token)
}

// API makes a request, such as "GET /user", which must succeed. The body and the result may be nil.
func (s *Server) API(t *testing.T, who, request string, body, result any) {
	t.Helper()
	s.Send(t, strings.Replace(request, " ", " /api/v1", 1), body, result, func(r *http.Request) { r.Header.Set("Authorization", "token "+s.Token(who)) })
}

// Send is API for any route, and any way to sign in.
func (s *Server) Send(t *testing.T, request string, body, result any, sign func(*http.Request)) {
	t.Helper()
	status, reply := s.try(t, request, body, sign)
	if status/100 != 2 {
		t.Fatalf("%s: %d %s", request, status, reply)
	}
	if result != nil {
		check(t, json.Unmarshal(reply, result))
	}
}

func (s *Server) try(t *testing.T, request string, body any, sign func(*http.Request)) (int, []byte) {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	data, err := json.Marshal(body)
	check(t, err)
	req, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, bytes.NewReader(data))
	check(t, err)
	req.Header.Set("Content-Type", "application/json")
	sign(req)
	response, err := http.DefaultClient.Do(req)
	check(t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, reply
}

// FreePort is for a server that must know its port before it starts.
func FreePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Answers reports whether a URL gives 200.
func Answers(url string) bool {
	response, err := http.Get(url)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

// Await fails the test unless something comes about in time.
func Await(t *testing.T, patience time.Duration, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(min(100*time.Millisecond+time.Since(start)/20, 5*time.Second)) {
		if time.Since(start) > patience {
			t.Fatalf("waited %s for %s", patience, what)
		}
	}
}

// Tick waits for the next second, which is the unit of Gitea's times.
func Tick() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
