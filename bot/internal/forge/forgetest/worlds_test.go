package forgetest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/forge/gitea"
	"github.com/pullwright/pullwright/bot/internal/forge/github"
	"github.com/pullwright/pullwright/internal/testing/fakegithub"
	"github.com/pullwright/pullwright/internal/testing/realgitea"
)

const (
	maintainer = realgitea.Maintainer
	writer     = realgitea.Writer
	reader     = realgitea.Reader
)

// people is what people do on a forge. Each forge's own words for a verdict are the adapter's business.
type people interface {
	OpenIssue(who, title, body string, labels ...string) int
	EditIssue(who string, number int, title, body string)
	Label(who string, number int, label string)
	Unlabel(who string, number int, label string)
	Comment(who string, number int, body string) int64
	EditComment(who string, id int64, body string)
	Push(who, branch string, files map[string]string) string
	OpenForkPull(who, branch string, files map[string]string) int
	Close(who string, number int)
	Merge(who string, number int)
	submit(who string, number int, state forge.ReviewState, body string, comments ...realgitea.Inline)
	failCI(branch, log string)
	// tick puts what follows into a later second.
	tick()
}

type client interface {
	forge.Forge
	forge.Watcher
}

// world is a new repository, private unless it is asked to be public, with a maintainer, a writer and a reader.
type world struct {
	people
	repo, api, bot    string
	token, ownerToken string
	connect           func(api, repo, token string) (client, error)
	events            chan forge.Event
}

// await returns the next event of a kind, as the forge's ReadEvent gives it.
func (w *world) await(t *testing.T, kind forge.EventKind) forge.Event {
	t.Helper()
	for timeout := time.After(realgitea.Patience); ; {
		select {
		case e := <-w.events:
			if e.Kind == kind {
				return e
			}
		case <-timeout:
			t.Fatalf("no %s event came", kind)
		}
	}
}

func TestFakeGitHub(t *testing.T) {
	keepsContract(t, func(t *testing.T, public bool) *world {
		hub := fakegithub.New(t, fakegithub.Options{Settings: fakegithub.Settings{Public: public}})
		hub.SetPermission(writer, "write")
		w := &world{repo: hub.Repo, api: hub.APIURL, token: fakegithub.Token, bot: fakegithub.Bot, events: make(chan forge.Event, 1000)}
		w.people, w.ownerToken = onGitHub{hub, w.events}, fakegithub.TokenOf(maintainer)
		w.connect = func(api, repo, token string) (client, error) {
			return github.New(github.Options{APIURL: api, Repo: repo, Token: token})
		}
		return w
	})
}

func TestRealGitea(t *testing.T) {
	server := realgitea.Start(t)
	keepsContract(t, func(t *testing.T, public bool) *world {
		repo := server.NewRepo(t, realgitea.Options{Public: public})
		w := &world{people: onGitea{repo}, repo: repo.Name, api: server.URL, token: server.Token(realgitea.Bot), bot: realgitea.Bot, events: make(chan forge.Event, 1000)}
		w.ownerToken = server.Token(maintainer)
		w.connect = func(api, repo, token string) (client, error) {
			return gitea.New(gitea.Options{URL: api, Repo: repo, Token: token})
		}
		hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if payload, err := io.ReadAll(r.Body); err == nil {
				e, err := gitea.ReadEvent(r.Header.Get("X-Gitea-Event"), payload)
				if w.events <- e; err != nil {
					t.Error(err)
				}
			}
		}))
		t.Cleanup(hook.Close)
		repo.Hook(hook.URL, "secret")
		return w
	})
}

type onGitea struct{ *realgitea.Repo }

func (g onGitea) submit(who string, number int, state forge.ReviewState, body string, comments ...realgitea.Inline) {
	states := map[forge.ReviewState]string{forge.Approved: "APPROVED", forge.ChangesRequested: "REQUEST_CHANGES", forge.Commented: "COMMENT"}
	g.Review(who, number, states[state], body, comments...)
}

func (g onGitea) failCI(_, log string) { g.FailJob(log) }
func (onGitea) tick()                  { realgitea.Tick() }

type onGitHub struct {
	hub    *fakegithub.Server
	events chan forge.Event
}

func (g onGitHub) tell(e fakegithub.Event) fakegithub.Event {
	g.events <- must(github.ReadEvent(e.Name, e.Payload))
	return e
}

func (g onGitHub) OpenIssue(who, title, body string, labels ...string) int {
	number := g.tell(g.hub.OpenIssue(who, title, body)).Number
	for _, label := range labels {
		g.Label(who, number, label)
	}
	return number
}

func (g onGitHub) EditIssue(who string, number int, title, body string) {
	g.tell(g.hub.EditIssue(who, number, title, body))
}

func (g onGitHub) Comment(who string, number int, body string) int64 {
	return g.tell(g.hub.Comment(who, number, body)).ID
}

func (g onGitHub) Push(who, branch string, files map[string]string) string {
	return g.tell(g.hub.Push(who, branch, "By hand", files)).Commit
}

func (g onGitHub) OpenForkPull(who, branch string, files map[string]string) int {
	return g.tell(g.hub.OpenForkPull(who, branch, "From a fork", files)).Number
}

func (g onGitHub) submit(who string, number int, state forge.ReviewState, body string, comments ...realgitea.Inline) {
	var inline []fakegithub.Inline
	for _, c := range comments {
		inline = append(inline, fakegithub.Inline{Path: c.Path, Line: c.Line, Body: c.Body})
	}
	g.tell(g.hub.Review(who, number, string(state), body, inline...))
}

func (g onGitHub) Label(who string, n int, label string)   { g.tell(g.hub.Label(who, n, label)) }
func (g onGitHub) Unlabel(who string, n int, label string) { g.tell(g.hub.Unlabel(who, n, label)) }
func (g onGitHub) EditComment(who string, id int64, body string) {
	g.tell(g.hub.EditComment(who, id, body))
}
func (g onGitHub) Close(who string, number int) { g.tell(g.hub.Close(who, number)) }
func (g onGitHub) Merge(who string, number int) { g.tell(g.hub.Merge(who, number)) }
func (g onGitHub) failCI(branch, log string) {
	g.tell(g.hub.FinishRun(fakegithub.Run{Branch: branch, Log: log}))
}
func (onGitHub) tick() {} // each act has its own second
