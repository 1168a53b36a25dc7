package github

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/testing/fakegithub"
)

func TestEndpoints(t *testing.T) {
	t.Setenv("GITHUB_API_URL", "")
	t.Setenv("GITHUB_SERVER_URL", "")
	for _, c := range [][4]string{
		{"", "", "https://api.github.com/", "github.com"},
		{"https://api.github.com", "", "https://api.github.com/", "github.com"},
		{"", "https://git.corp.test/", "https://git.corp.test/api/v3/", "git.corp.test"},
		{"", "https://corp.ghe.com", "https://api.corp.ghe.com/", "corp.ghe.com"},
		{"https://rest.corp.test/api/v3/", "https://git.corp.test", "https://rest.corp.test/api/v3/", "git.corp.test"},
	} {
		base, host, err := endpoints(c[0], c[1])
		same(t, []any{base.String(), host, err}, c[2], c[3], nil)
	}
	for _, repo := range []string{"", "octo", "octo/..", "../demo", "a/b/c", "a/b?c"} {
		wantKind(t, errOf(New(Options{Repo: repo})), nil, "OWNER/REPO")
	}
	wantKind(t, errOf(New(Options{Repo: "a/.github", APIURL: "git.corp.test"})), nil, "GITHUB_API_URL")
	wantKind(t, errOf(New(Options{Repo: "a/b", Token: "x\ny"})), forge.ErrBadToken, "copy it again")
}

func TestToken(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for gh is a shell script")
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("GITHUB_API_URL", "")
	t.Setenv("GITHUB_SERVER_URL", "https://git.corp.test")
	t.Setenv("GITHUB_TOKEN", "first\n")
	t.Setenv("GH_TOKEN", "second")
	equal(t, must(Token(t.Context())), "first")
	t.Setenv("GITHUB_TOKEN", "")
	equal(t, must(Token(t.Context())), "second")
	t.Setenv("GH_TOKEN", "")
	wantKind(t, errOf(Token(t.Context())), forge.ErrBadToken, "gh auth login")
	equal(t, os.WriteFile(filepath.Join(dir, "gh"), []byte("#!/bin/sh\necho \"$*\"\n"), 0o755), nil)
	equal(t, must(Token(t.Context())), "auth token --hostname=git.corp.test")
}

func TestRepositoryAndPeople(t *testing.T) {
	s := newScene(t, fakegithub.Options{Enterprise: true, DefaultBranch: "trunk"})
	equal(t, must(s.Repository(t.Context())), forge.Repository{
		FullName: "octo/demo", DefaultBranch: "trunk", CloneURL: s.hub.CloneURL, WebURL: s.hub.URL + "/octo/demo", Private: true,
	})
	equal(t, must(s.Self(t.Context())), forge.User{Login: fakegithub.Bot, Bot: true})
	t.Setenv("GITHUB_API_URL", "")
	t.Setenv("GITHUB_SERVER_URL", s.hub.URL)
	equal(t, must(must(New(Options{Repo: "octo/demo", Token: fakegithub.TokenOf("ann")})).Self(t.Context())), forge.User{Login: "ann"})

	for role, want := range map[string]bool{"admin": true, "maintain": true, "write": true, "triage": false, "read": false, "none": false} {
		s.hub.SetPermission("bob", role)
		equal(t, must(s.CanWrite(t.Context(), "bob")), want)
	}
	for _, login := range []string{"", fakegithub.Nobody, "dependabot[bot]", "x/../" + maintainer} {
		equal(t, must(s.CanWrite(t.Context(), login)), false)
	}
	s.name = "other"
	wantKind(t, errOf(s.CanWrite(t.Context(), maintainer)), forge.ErrNotFound, "octo/other")
}

func TestIssueHistory(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	s.hub.Label("ann", 1, "pullwright")
	s.hub.Label(maintainer, 1, "pullwright")
	issue := must(s.Issue(t.Context(), 1))
	same(t, []any{issue.Title, issue.Body, issue.Author.Login, issue.Labels, issue.Open, issue.IsPull}, "Add sum", "", "ann", []string{"pullwright"}, true, false)
	events := must(s.LabelEvents(t.Context(), 1))
	same(t, []any{len(events), events[1].Added, events[2].Added, events[2].Actor.Login, events[2].At}, 3, false, true, maintainer, issue.Updated)

	s.hub.Comment("ann", 1, "Not an edit")
	equal(t, must(s.LastEdited(t.Context(), 1)), time.Time{})
	for _, title := range []string{"", "A new title"} {
		s.hub.EditIssue("ann", 1, title, "A new body")
		equal(t, must(s.LastEdited(t.Context(), 1)), s.hub.Issue(1).Updated)
	}
	wantKind(t, errOf(s.Issue(t.Context(), 9)), forge.ErrNotFound, "issue #9")
	wantKind(t, errOf(s.LastEdited(t.Context(), 9)), forge.ErrNotFound, "#9")
	wantKind(t, errOf(s.Comments(t.Context(), 0)), forge.ErrNotFound, "numbered from 1")
}

func TestComments(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	for i := range pageSize {
		s.hub.Comment("ann", 1, fmt.Sprint(i))
	}
	created := must(s.CreateComment(t.Context(), 1, "Planning"))
	edited := must(s.EditComment(t.Context(), created.ID, "Building"))
	same(t, []any{created.Edited.IsZero(), edited.Edited.After(created.Created), edited.Body, edited.Author.Bot}, true, true, "Building", true)
	comments := must(s.Comments(t.Context(), 1))
	same(t, []any{len(comments), comments[0].Body, comments[pageSize]}, pageSize+1, "0", edited)
	wantKind(t, errOf(s.EditComment(t.Context(), created.ID, strings.Repeat("é", 140_000))), forge.ErrTooLong, "shorten")
	s.hub.DeleteComment(maintainer, created.ID)
	wantKind(t, errOf(s.EditComment(t.Context(), created.ID, "Done")), forge.ErrNotFound, "edit a comment")
}

func TestPullLifecycle(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	fork := must(s.Pull(t.Context(), s.hub.OpenForkPull("eve", branch, "Same name", map[string]string{"x": "1"}).Number))
	same(t, []any{fork.Fork, fork.HeadRepo}, true, "forker/demo")
	wantKind(t, errOf(s.FindPull(t.Context(), branch)), forge.ErrNotFound, "there is none")

	first := s.openPull(t)
	same(t, []any{first.PullContent, first.Open, first.Fork, first.HeadCommit, first.Base}, content, true, false, s.hub.Git("rev-parse", branch), "main")
	wantKind(t, errOf(s.CreatePull(t.Context(), branch, "main", content)), forge.ErrExists, branch)
	for _, draft := range []bool{true, true, false} {
		want := forge.PullContent{Title: "Sum", Body: "Closes #1", Draft: draft}
		same(t, []any{must(s.UpdatePull(t.Context(), first.Number, want)).PullContent, must(s.Pull(t.Context(), first.Number)).PullContent}, want, want)
	}
	s.hub.Close(maintainer, first.Number)
	closed := must(s.FindPull(t.Context(), branch))
	same(t, []any{closed.Number, closed.Open, closed.Merged, closed.Closed.IsZero()}, first.Number, false, false, false)

	s.hub.Configure(func(o *fakegithub.Settings) { o.NoDrafts = true })
	draft := forge.PullContent{Title: "Sum", Body: strings.Repeat("é", 65526) + " Closes #1", Draft: true}
	second := must(s.CreatePull(t.Context(), branch, "main", draft))
	same(t, []any{second.Draft, must(s.UpdatePull(t.Context(), second.Number, draft)).Draft, must(s.FindPull(t.Context(), branch)).Number}, false, false, second.Number)
	s.hub.Merge(maintainer, second.Number)
	same(t, []any{must(s.FindPull(t.Context(), branch)).Merged, must(s.Issue(t.Context(), 1)).Open}, true, false)
}

func TestPullRefusals(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	create := func(head, base, body string) error {
		return errOf(s.CreatePull(t.Context(), head, base, forge.PullContent{Title: "Sum", Body: body}))
	}
	s.hub.Git("branch", "idle", "main")
	wantKind(t, create("idle", "main", ""), forge.ErrNoCommits, "push a commit")
	wantKind(t, create("absent", "main", ""), forge.ErrNotFound, "push the branch")
	wantKind(t, create(branch, "absent", ""), forge.ErrNotFound, "base branch")
	wantKind(t, create(branch, "main", strings.Repeat("é", 65537)), forge.ErrTooLong, "65536")
	s.hub.Configure(func(o *fakegithub.Settings) { o.NoActionsPulls = true })
	wantKind(t, create(branch, "main", ""), forge.ErrPullsDisabled, "Allow GitHub Actions to create and approve pull requests")
	s.hub.Configure(func(o *fakegithub.Settings) { o.Denied = []string{"pull-requests: write"} })
	wantKind(t, create(branch, "main", ""), forge.ErrPermission, "`pull-requests: write`")
	s.hub.Configure(func(o *fakegithub.Settings) { o.TokenExpired = true })
	wantKind(t, create(branch, "main", ""), forge.ErrBadToken, "GITHUB_TOKEN")
	same(t, []any{s.count("POST", "/pulls"), len(s.pauses)}, 7, 0)
}

func TestReviews(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	pull := s.openPull(t)
	id := s.hub.Review(maintainer, pull.Number, "changes_requested", "Nearly",
		fakegithub.Inline{Path: "sum.go", StartLine: 1, Line: 2, Body: "Range"},
		fakegithub.Inline{Path: "sum.go", Line: 3, Body: "Line"},
		fakegithub.Inline{Path: "sum.go", Body: "File"}).ID
	review := must(s.Reviews(t.Context(), pull.Number))[0]
	same(t, []any{review.ID, review.State, review.Body, review.Commit}, id, forge.ChangesRequested, "Nearly", pull.HeadCommit)

	root := s.hub.Issue(pull.Number).Inline[1].ID
	s.hub.EditComment(maintainer, root, "This line")
	tip := s.hub.Push("ann", branch, "Fix", map[string]string{"sum.go": "a\nb\nC\n"}).Commit
	reply := must(s.Reply(t.Context(), pull.Number, root, "Done"))
	var got [][]any
	for _, c := range must(s.ReviewComments(t.Context(), pull.Number)) {
		got = append(got, []any{c.Body, c.StartLine, c.Line, c.Outdated, c.Commit, c.Review == id, c.Thread == c.ID, !c.Edited.IsZero()})
	}
	equal(t, got, [][]any{
		{"Range", 1, 2, false, tip, true, true, false},
		{"This line", 3, 3, true, pull.HeadCommit, true, true, true},
		{"File", 0, 0, false, tip, true, true, false},
		{"Done", 3, 3, true, pull.HeadCommit, false, false, false},
	})
	equal(t, reply.Thread, root)
}

func TestCI(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	s.hub.FinishRun(fakegithub.Run{})
	for _, run := range []fakegithub.Run{
		{Log: "ok\r\n--- FAIL: TestSum\n"}, {Conclusion: "success"}, {Conclusion: "cancelled"},
		{Conclusion: "timed_out", LogExpired: true}, {Log: strings.Repeat(strings.Repeat("x", 999)+"\n", 3300) + "the end\n"},
	} {
		run.Branch = branch
		s.hub.FinishRun(run)
	}
	runs := must(s.CIRuns(t.Context(), s.hub.Git("rev-parse", branch)))
	equal(t, each(runs, func(r forge.CIRun) forge.CIState { return r.State }), []forge.CIState{forge.CIFailed, forge.CIPassed, forge.CIOther, forge.CIFailed, forge.CIFailed})
	jobs := each(runs, func(r forge.CIRun) []forge.Job { return must(s.FailedJobs(t.Context(), r.ID)) })
	same(t, []any{jobs[0][0].Name, jobs[0][0].Step, jobs[0][0].Log, len(jobs[1]), jobs[3][0].Log}, "test", "Run tests", "ok\n--- FAIL: TestSum\n", 0, "")
	long := jobs[4][0].Log
	same(t, []any{len(long) <= maxLog, len(long) > maxLog*9/10, strings.Index(long, "\n"), strings.HasSuffix(long, "the end\n")}, true, true, 999, true)

	s.hub.Inject(fakegithub.Fault{Match: "GET /logs/", Times: -1})
	err := errOf(s.FailedJobs(t.Context(), runs[0].ID))
	wantKind(t, err, forge.ErrUnavailable, "log of a CI job")
	equal(t, strings.Contains(err.Error(), "sig="), false)
}
