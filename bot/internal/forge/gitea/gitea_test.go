package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/testing/realgitea"
)

// What all forges share is tested in forgetest.

const (
	maintainer = realgitea.Maintainer
	bot        = realgitea.Bot
)

func TestWhatOnlyGiteaHas(t *testing.T) {
	server := realgitea.Start(t)
	for name, test := range map[string]func(*testing.T, *realgitea.Server){
		"teams": teams, "scopes": scopes, "deleted accounts": deletedAccounts, "front matter": frontMatter, "pending reviews": pendingReviews,
	} {
		t.Run(name, func(t *testing.T) { test(t, server) })
	}
}

func connect(t *testing.T, url, repo, token string) *Client {
	c, err := New(Options{URL: url, Repo: repo, Token: token})
	wantKind(t, err, nil, "")
	c.sleep = func(context.Context, time.Duration) error { return nil }
	return c
}

func asBot(t *testing.T, repo *realgitea.Repo) *Client {
	return connect(t, repo.Server.URL, repo.Name, repo.Server.Token(bot))
}

func wantKind(t *testing.T, err, kind error, words string) {
	t.Helper()
	if (err == nil) != (kind == nil && words == "") || kind != nil && !errors.Is(err, kind) || !strings.Contains(fmt.Sprint(err), words) {
		t.Fatalf("got the error %v, want %v with %q", err, kind, words)
	}
}

func teams(t *testing.T, server *realgitea.Server) {
	server.API(t, maintainer, "POST /orgs", realgitea.Object{"username": "acme"}, nil)
	repo := server.NewRepo(t, realgitea.Options{Org: "acme"})
	team := func(name, code, issues string, members ...string) {
		var made struct{ ID int }
		server.API(t, maintainer, "POST /orgs/acme/teams", realgitea.Object{
			"name": name, "includes_all_repositories": true, "units_map": realgitea.Object{"repo.code": code, "repo.issues": issues, "repo.pulls": code},
		}, &made)
		for _, login := range members {
			server.API(t, maintainer, fmt.Sprintf("PUT /teams/%d/members/%s", made.ID, login), nil, nil)
		}
	}
	for _, login := range []string{"triager", "guest", "remote"} {
		server.AddUser(t, login)
	}
	writers := func(want string) {
		t.Helper()
		var got []string
		for _, login := range []string{maintainer, "writer", "reader", "triager", "guest", "remote"} {
			may, err := asBot(t, repo).CanWrite(t.Context(), login)
			if wantKind(t, err, nil, ""); may {
				got = append(got, login)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("the writers are %v, want %s", got, want)
		}
	}
	repo.Grant("guest", "write")
	team("developers", "write", "write", bot, "writer")
	team("others", "write", "write", "remote")
	writers("maintainer writer guest remote")

	// Now the assignees include people who cannot push, and the bot can vouch only for what it may look into.
	team("readers", "read", "read", "reader")
	team("triagers", "read", "write", "triager")
	writers("writer")
	repo.Grant(bot, "admin")
	writers("maintainer writer guest")
	var all []struct {
		ID   int
		Name string
	}
	server.API(t, maintainer, "GET /orgs/acme/teams", nil, &all)
	for _, team := range all {
		if team.Name == "others" {
			server.API(t, maintainer, fmt.Sprintf("PUT /teams/%d/members/%s", team.ID, bot), nil, nil)
		}
	}
	writers("maintainer writer guest remote")

	server.API(t, maintainer, "POST /orgs/acme/labels", realgitea.Object{"name": "shared", "color": "#00aabb"}, nil)
	wantKind(t, asBot(t, repo).AddLabels(t.Context(), repo.OpenIssue(maintainer, "Title", ""), []string{"shared"}), nil, "")
	var own []any
	if repo.API(maintainer, "GET /labels", nil, &own); len(own) != 0 {
		t.Errorf("the organisation's label was made again: %v", own)
	}
}

func scopes(t *testing.T, server *realgitea.Server) {
	repo := server.NewRepo(t, realgitea.Options{})
	_, err := connect(t, server.URL+"/api/v1/", repo.Name, server.NewToken(t, bot, "write:issue")).CanWrite(t.Context(), maintainer)
	wantKind(t, err, forge.ErrPermission, "make a token with write:repository")
}

func deletedAccounts(t *testing.T, server *realgitea.Server) {
	repo := server.NewRepo(t, realgitea.Options{Public: true})
	server.AddUser(t, "leaver")
	n := repo.OpenIssue("leaver", "Title", "")
	server.DeleteUser(t, "leaver")
	if issue, err := asBot(t, repo).Issue(t.Context(), n); err != nil || issue.Author != (forge.User{}) {
		t.Errorf("got %+v, %v", issue.Author, err)
	}
}

// frontMatter compares what the bot reads with what the server renders.
func frontMatter(t *testing.T, server *realgitea.Server) {
	repo := server.NewRepo(t, realgitea.Options{Public: true})
	for body, hidden := range map[string]bool{
		"---\n# SECRET\na: b\n---\nShown":                    true,
		"  -----  \r\n# SECRET\r\na: b\r\n---\r\nShown":      true,
		"\u00a0x---\n# SECRET\na: b\n---\u2003y\nShown":      true,
		"---\na: |\n  ---\u00a0\u00a0\n# SECRET\n---\nShown": true,
		"Shown\n\n---\n# SECRET\n---":                        false,
		"---\nShown SECRET":                                  false,
		"--- a/SECRET\n---\nShown":                           false,
	} {
		n := repo.OpenIssue(realgitea.Reader, "Title", body)
		repo.Comment(realgitea.Reader, n, body)
		c := asBot(t, repo)
		issue, err := c.Issue(t.Context(), n)
		wantKind(t, err, nil, "")
		comments, err := c.Comments(t.Context(), n)
		wantKind(t, err, nil, "")
		page, _, err := connect(t, server.URL, repo.Name, server.Token(maintainer)).api(t.Context()).RenderMarkdown(sdk.MarkdownOption{Text: body, Mode: "comment"})
		wantKind(t, err, nil, "")
		for _, got := range []string{page, issue.Body, comments[0].Body} {
			if strings.Contains(got, "SECRET") == hidden || !strings.Contains(got, "Shown") {
				t.Errorf("%q gives %q", body, got)
			}
		}
	}
}

func pendingReviews(t *testing.T, server *realgitea.Server) {
	ctx, repo := t.Context(), server.NewRepo(t, realgitea.Options{})
	c := asBot(t, repo)
	repo.Push(maintainer, "topic", map[string]string{"a.txt": "a\n"})
	pull, err := c.CreatePull(ctx, "topic", "main", forge.PullContent{Title: "Title"})
	wantKind(t, err, nil, "")
	line := func(body string) realgitea.Inline { return realgitea.Inline{Path: "a.txt", Line: 1, Body: body} }
	said := func(want string) (thread int64) {
		t.Helper()
		comments, err := c.ReviewComments(ctx, pull.Number)
		if got := fmt.Sprint(each(comments, func(c forge.ReviewComment) string { return c.Body })); err != nil || got != want {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
		return comments[0].Thread
	}
	repo.Review(maintainer, pull.Number, "COMMENT", "", line("Why?"))
	repo.Review(realgitea.Writer, pull.Number, "PENDING", "Later", line("Unsent"))
	repo.Review(bot, pull.Number, "PENDING", "Later", line("Because."))
	thread := said("[Why?]")
	_, err = c.Reply(ctx, pull.Number, thread, "Because.")
	wantKind(t, err, nil, "")
	said("[Why? Because.]")

	repo.Review(bot, pull.Number, "PENDING", "Later", line("A person's draft"))
	_, err = c.Reply(ctx, pull.Number, thread, "And so.")
	wantKind(t, err, nil, "has a pending review")
	said("[Why? Because.]")
}

func TestReplyIsNoPartOfTheReviewThatItAnswers(t *testing.T) {
	review := submitted{&sdk.PullReview{ID: 7}, entry{ID: 20}}
	if own, reply := review.comment(&sdk.PullReviewComment{ID: 19}), review.comment(&sdk.PullReviewComment{ID: 21}); own.Review != 7 || reply.Review != 0 {
		t.Errorf("their reviews are %d and %d", own.Review, reply.Review)
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]Options{
		"OWNER/REPO":          {URL: "https://git.example.com", Repo: "a/.."},
		"plain http(s) URL":   {URL: "git.example.com", Repo: "a/b"},
		"set it, or":          {URL: "https://me:hunter2@git.example.com", Repo: "a/b"},
		"that no token has; ": {URL: "https://git.example.com", Repo: "a/b", Token: "hunter2\nx"},
	} {
		if _, err := New(o); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestServersThatMisbehave(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed to another server") }))
	defer elsewhere.Close()
	for _, c := range []struct {
		status, tries int
		body, words   string
		kind          error
	}{
		{200, 1, "<html>", "does not answer like Gitea's API", nil},
		{307, 1, "", "redirects", nil},
		{401, 1, `{"message":"no such token: hunter2"}`, "no such token: ***); give a valid access token in GITEA_TOKEN", forge.ErrBadToken},
		{413, 1, "<html>", "(Request Entity Too Large)", forge.ErrTooLong},
		{429, 5, "", "try again in 7s", forge.ErrRateLimited},
		{503, 5, "<html>", "try again later", forge.ErrUnavailable},
	} {
		tries := 0
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			tries++
			w.Header().Set("Location", elsewhere.URL)
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}))
		_, err := connect(t, server.URL, "a/b", "hunter2").Repository(t.Context())
		server.Close()
		if wantKind(t, err, c.kind, c.words); tries != c.tries {
			t.Errorf("%d: %d tries, want %d", c.status, tries, c.tries)
		}
	}
}

func TestEventsOfNoUse(t *testing.T) {
	for payload, want := range map[string]string{
		`{"action":"opened","issue":{"number":1},"repository":{"full_name":"a/b"}}`: "",
		`{"action":"edited","issue":7,"repository":{"full_name":"a/b"}}`:            "",
		`{"action":"label_updated"}`:                                                `no valid "issue"`,
		`{"action":"label_updated","issue":7}`:                                      "cannot read the issues.label_updated event",
		`payload=%7B`:                                                               "not Gitea's JSON",
	} {
		e, err := ReadEvent("issues", []byte(payload))
		if wantKind(t, err, nil, want); err == nil && (e.Kind != forge.OtherEvent || e.Repo.FullName != "a/b") {
			t.Errorf("%s gives %+v", payload, e)
		}
	}
}
