// Package fakegithub is a working GitHub for tests: one repository on 127.0.0.1, with real Git
// over HTTP and the routes of the API that Pullwright uses. Tests act as people through its
// methods, each of which returns the event that GitHub would give a workflow.
//
// If PULLWRIGHT_GITHUB_FIXTURES names a folder made by .ci/github-fixtures, every REST request
// and reply is checked against GitHub's OpenAPI description, and a mismatch fails the test.
package fakegithub

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// Token is an installation token, like the default one of Actions. It writes as Bot.
	Token = "ghs_fakeActionsToken"
	// Bot is the account of Token.
	Bot = "github-actions[bot]"
	// Maintainer is an admin from the start. Everyone else may only read; see SetPermission.
	Maintainer = "maintainer"
	// Nobody is the one login that has no account.
	Nobody = "no-such-user"

	personalPrefix = "ghp_fakeTokenOf_"
)

// TokenOf is a personal token, which writes as that user.
func TokenOf(login string) string { return personalPrefix + login }

// T is the part of testing.TB that the fake needs.
type T interface {
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Options describes the repository.
type Options struct {
	Repo          string            // default octo/demo
	DefaultBranch string            // default main, or the branch that Source is on
	Source        string            // a Git repository whose branches and tags are copied
	Files         map[string]string // without Source, the first commit; default a README.md
	Enterprise    bool              // the API is under /api/v3 and /api/graphql
	Settings
}

// Settings may be changed at any time, with Configure.
type Settings struct {
	Public         bool     // reading needs no token
	NoDrafts       bool     // as in a private repository on a free plan
	NoActionsPulls bool     // "Allow GitHub Actions to create and approve pull requests" is off
	Denied         []string // what Token lacks, such as "contents: write" or "actions: read"
	Protected      []string // branches that no token may push to
	TokenExpired   bool     // Token gets 401
	App            *App     // may ask for tokens
	// FrozenClock puts all that follows into one second. Otherwise each act has its own.
	FrozenClock bool
}

// Server is a running fake. Its methods are safe for concurrent use.
type Server struct {
	Repo          string // OWNER/REPO
	DefaultBranch string
	URL           string // for GITHUB_SERVER_URL
	APIURL        string // for GITHUB_API_URL
	CloneURL      string
	GitDir        string // the bare repository

	t       T
	dir     string
	logsURL string // another origin, as on GitHub
	routes  *http.ServeMux

	mu          sync.Mutex
	settings    Settings
	permissions map[string]string
	issues      []*Issue // issue n is at n-1
	runs        []*Run
	statuses    []Status
	lastID      int64
	clock       time.Time
	requests    []*Request
	faults      []*Fault
	observer    func(Request)
	appTokens   int // how many the App was given
	revoked     int // the first so many of those are dead
}

// New starts a fake, which ends with the test. It needs the git program.
func New(t T, o Options) *Server {
	dir, err := os.MkdirTemp("", "fakegithub")
	if err != nil {
		t.Fatalf("fakegithub: %v", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Server{
		Repo: cmp.Or(o.Repo, "octo/demo"), t: t, dir: dir, settings: o.Settings,
		permissions: map[string]string{Maintainer: "admin"}, lastID: 1 << 32, // GitHub's ids have outgrown 32 bits
	}
	s.GitDir = filepath.Join(dir, "git", filepath.FromSlash(s.Repo)+".git")
	s.createRepository(o)

	site, logs := httptest.NewUnstartedServer(s.watched(s.serve)), httptest.NewUnstartedServer(s.watched(s.serveLog))
	s.URL, s.logsURL = "http://"+site.Listener.Addr().String(), "http://"+logs.Listener.Addr().String()
	s.APIURL, s.CloneURL = s.URL, s.URL+"/"+s.Repo+".git"
	graphQL := "/graphql"
	if o.Enterprise {
		s.APIURL, graphQL = s.URL+"/api/v3", "/api/graphql"
	}
	s.routes = s.newRoutes(strings.TrimPrefix(s.APIURL, s.URL), graphQL)
	for _, server := range []*httptest.Server{site, logs} {
		server.Start()
		t.Cleanup(server.Close)
	}
	return s
}

// Env is the variables that point a program at the fake, as an Actions job has them.
func (s *Server) Env() []string {
	return []string{"GITHUB_SERVER_URL=" + s.URL, "GITHUB_API_URL=" + s.APIURL, "GITHUB_REPOSITORY=" + s.Repo, "GITHUB_TOKEN=" + Token}
}

// Configure changes the settings.
func (s *Server) Configure(change func(*Settings)) {
	defer s.lock()()
	change(&s.settings)
}

// SetPermission gives a user a role: admin, maintain, write, triage, read or none.
func (s *Server) SetPermission(login, role string) {
	defer s.lock()()
	s.permissions[login] = role
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

// now is in whole seconds, like GitHub's times. It runs ahead of the real clock in a quick test.
func (s *Server) now() time.Time {
	if !s.settings.FrozenClock || s.clock.IsZero() {
		s.clock = s.clock.Add(time.Second)
		if wall := time.Now().UTC().Truncate(time.Second); wall.After(s.clock) {
			s.clock = wall
		}
	}
	return s.clock
}

// permission maps a role to what the API calls it.
func (s *Server) permission(login string) string {
	switch role := cmp.Or(s.permissions[login], "read"); role {
	case "maintain":
		return "write"
	case "triage":
		return "read"
	default:
		return role
	}
}

// account returns whose token this is.
func (s *Server) account(token string) (login string, valid bool) {
	if token == Token {
		return Bot, !s.settings.TokenExpired
	}
	if s.isAppToken(token) {
		return Bot, true
	}
	return strings.CutPrefix(token, personalPrefix)
}

// allowed decides a need such as "issues: write". Anyone may comment, as on GitHub.
func (s *Server) allowed(login, need string) bool {
	if login == Bot {
		return !slices.Contains(s.settings.Denied, need) && !slices.Contains(s.settings.Denied, strings.Replace(need, "write", "read", 1))
	}
	if need == "contents: write" || need == "pull-requests: write" {
		return s.permission(login) == "admin" || s.permission(login) == "write"
	}
	return true
}
