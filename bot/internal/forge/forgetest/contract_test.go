// Package forgetest holds every forge to one contract.
package forgetest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/testing/realgitea"
)

const (
	branch = "pullwright/issue-1"
	label  = "pullwright"
)

var (
	files   = map[string]string{"sum.txt": "a\nb\nc\n"}
	content = forge.PullContent{Title: "Add sum", Body: "It adds."}
)

func keepsContract(t *testing.T, newWorld func(t *testing.T, public bool) *world) {
	for _, term := range []struct {
		name   string
		public bool
		test   func(*testing.T, *world, client)
	}{
		{"access", false, access},
		{"issues", false, issues},
		{"long lists", false, longLists},
		{"edits in private", false, edits},
		{"edits in public", true, edits},
		{"comments", false, comments},
		{"pulls", false, pulls},
		{"reviews", false, reviews},
		{"lost replies", false, lostReplies},
		{"CI", false, ci},
	} {
		t.Run(term.name, func(t *testing.T) {
			defer func() { // must ends only its own term
				if failure := recover(); failure != nil {
					t.Errorf("%v\n%s", failure, debug.Stack())
				}
			}()
			w := newWorld(t, term.public)
			term.test(t, w, must(w.connect(w.api, w.repo, w.token)))
		})
	}
}

func access(t *testing.T, w *world, f client) {
	ctx := t.Context()
	repo := must(f.Repository(ctx))
	same(t, []any{repo.FullName, repo.DefaultBranch, repo.Private, repo.CloneURL}, w.repo, "main", true, w.api+"/"+w.repo+".git")
	same(t, []any{must(f.Self(ctx)).Login}, w.bot)
	for login, want := range map[string]bool{maintainer: true, writer: true, reader: false, "no-such-user": false, "": false, "../" + maintainer: false} {
		same(t, []any{login, must(f.CanWrite(ctx, login))}, login, want)
	}
	is(t, errOf(must(w.connect(w.api, w.repo, "wrong-token")).Repository(ctx)), forge.ErrBadToken)
	absent := must(w.connect(w.api, w.repo+"-absent", w.token))
	is(t, errOf(absent.Repository(ctx)), forge.ErrNotFound)
	is(t, errOf(absent.CanWrite(ctx, maintainer)), forge.ErrNotFound)
	is(t, errOf(f.Issue(ctx, 99)), forge.ErrNotFound)
	is(t, errOf(f.Pull(ctx, 99)), forge.ErrNotFound)
	is(t, errOf(f.Comments(ctx, 99)), forge.ErrNotFound)
	is(t, errOf(f.LabelEvents(ctx, 99)), forge.ErrNotFound)
	is(t, errOf(f.EditComment(ctx, 999999, "x")), forge.ErrNotFound)
}

func issues(t *testing.T, w *world, f client) {
	ctx := t.Context()
	quiet, closed := w.OpenIssue(reader, "Quiet", ""), w.OpenIssue(reader, "Closed", "")
	n := w.OpenIssue(maintainer, "Add <sum> ✓", "Line one\nLine two", label)
	e := w.await(t, forge.IssueLabeled)
	same(t, []any{e.Number, e.Repo.FullName, e.Sender.Login, e.Issue.Body, e.Issue.Labels}, n, w.repo, maintainer, "Line one\nLine two", []string{label})
	w.Unlabel(writer, n, label)
	w.Label(writer, n, "bug")
	issue := must(f.Issue(ctx, n))
	same(t, []any{issue.Title, issue.Author.Login, issue.Labels, issue.Open, issue.IsPull}, "Add <sum> ✓", maintainer, []string{"bug"}, true, false)
	events := must(f.LabelEvents(ctx, n))
	same(t, each(events, func(e forge.LabelEvent) any { return fmt.Sprint(e.Label, " ", e.Added, " ", e.Actor.Login) }),
		"pullwright true maintainer", "pullwright false writer", "bug true writer")
	same(t, []any{events[0].ID < events[2].ID, events[0].At.Before(events[2].At)}, true, true)

	w.tick()
	w.Close(maintainer, closed)
	numbers := func(since time.Time) []any {
		updated := must(f.Updated(ctx, since))
		slices.SortFunc(updated, func(a, b forge.Issue) int { return a.Number - b.Number })
		return each(updated, func(i forge.Issue) any { return i.Number })
	}
	same(t, numbers(time.Time{}), quiet, n)
	same(t, numbers(issue.Updated), closed, n)
	same(t, numbers(issue.Updated.Add(time.Second)), closed)
}

// longLists goes past a page of each forge.
func longLists(t *testing.T, w *world, f client) {
	const many = 101
	for i := range many {
		w.OpenIssue(reader, fmt.Sprint("Issue ", i), "")
		w.Comment(reader, 1, fmt.Sprint(i))
	}
	w.Label(maintainer, 1, label)
	comments := must(f.Comments(t.Context(), 1))
	same(t, []any{len(must(f.Updated(t.Context(), time.Time{}))), len(comments), comments[many-1].Body, len(must(f.LabelEvents(t.Context(), 1)))}, many, many, "100", 1)
}

// edits is the promise that a run gets only the text which its labeller saw.
func edits(t *testing.T, w *world, f client) {
	ctx, in := t.Context(), &inbox.Inbox{Forge: f, Self: w.bot}
	n := w.OpenIssue(reader, "Title", "first")
	// seen is the body that a job with this event would work from, or "" if it would ask for the label again.
	seen := func(e forge.Event) any {
		issue, err := in.AsLabelled(ctx, must(f.Issue(ctx, n)), *must(in.Labelling(ctx, n, label, e)), e)
		if errors.Is(err, inbox.ErrEdited) || errors.Is(err, forge.ErrEditsUnknown) {
			return ""
		}
		return must(issue, err).Body
	}
	w.EditIssue(reader, n, "", "labelled")
	w.Label(maintainer, n, label)
	own, none := w.await(t, forge.IssueLabeled), forge.Event{}
	same(t, []any{seen(own), seen(none)}, "labelled", "labelled")

	w.tick()
	w.Comment(reader, n, "Thanks!")
	same(t, []any{seen(own)}, "labelled")
	if !must(f.Repository(ctx)).Private {
		same(t, []any{seen(none)}, "labelled")
	}

	w.EditIssue(reader, n, "", "UNSEEN")
	same(t, []any{seen(none), seen(own) == "UNSEEN"}, "", false)
	w.tick()
	w.Comment(reader, n, "This is the last change, and no edit.")
	same(t, []any{seen(none), seen(own) == "UNSEEN"}, "", false)
	w.Label(maintainer, n, "bug")
	same(t, []any{seen(none), seen(w.await(t, forge.IssueLabeled))}, "", "")

	w.Label(maintainer, n, label)
	same(t, []any{seen(none)}, "UNSEEN")
	w.EditIssue(reader, n, "Another title", "UNSEEN")
	same(t, []any{seen(none)}, "")
}

func comments(t *testing.T, w *world, f client) {
	ctx := t.Context()
	n := w.OpenIssue(reader, "Title", "")
	id := w.Comment(writer, n, "/pullwright retry NOTE")
	e := w.await(t, forge.CommentCreated)
	same(t, []any{e.Number, e.Comment.ID, e.Comment.Author.Login, e.Issue.IsPull}, n, id, writer, false)
	w.Comment(reader, n, "/pullwright stop")
	changed := w.Comment(maintainer, n, "Looks fine.")
	own := must(f.CreateComment(ctx, n, "<!-- key -->\n/pullwright stop"))
	w.tick()
	w.EditComment(maintainer, changed, "/pullwright approve")
	pending := must((&inbox.Inbox{Forge: f, Self: w.bot}).Pending(ctx, n, 0, inbox.Filter{}))
	same(t, each(pending, func(c inbox.Command) any { return c.Key + " " + c.Verb + " " + c.Note }), inbox.Key(e)+" retry NOTE")

	same(t, []any{own.Author.Login, own.Body, must(f.EditComment(ctx, own.ID, "Done.")).Body}, w.bot, "<!-- key -->\n/pullwright stop", "Done.")
	same(t, each(must(f.Comments(ctx, n)), func(c forge.Comment) any { return c.Edited.IsZero() }), true, true, false, false)
}

func pulls(t *testing.T, w *world, f client) {
	ctx := t.Context()
	commit := w.Push(writer, branch, files)
	forked := must(f.Pull(ctx, w.OpenForkPull(reader, branch, files)))
	same(t, []any{forked.Fork, forked.Head}, true, branch)
	is(t, errOf(f.FindPull(ctx, branch)), forge.ErrNotFound)
	is(t, errOf(f.CreatePull(ctx, "absent", "main", content)), forge.ErrNotFound)

	draft := forge.PullContent{Title: "Try sum", Body: strings.Repeat("é✓🙂x", 65536/4), Draft: true}
	first := must(f.CreatePull(ctx, branch, "main", draft))
	same(t, []any{first.Title, first.Body == draft.Body, first.Draft, first.Open, first.Fork, first.Head, first.HeadCommit, first.HeadRepo, first.Base, first.Author.Login},
		draft.Title, true, true, true, false, branch, commit, w.repo, "main", w.bot)
	is(t, errOf(f.CreatePull(ctx, branch, "main", content)), forge.ErrExists)
	same(t, []any{must(f.UpdatePull(ctx, first.Number, content)).PullContent, must(f.Pull(ctx, first.Number)).PullContent}, content, content)
	long := must(f.UpdatePull(ctx, first.Number, forge.PullContent{Title: strings.Repeat("é", 256), Draft: true}))
	same(t, []any{long.Draft, long.Body}, true, "")

	for _, labels := range [][]string{{"bot"}, {"bot", "small"}} {
		is(t, f.AddLabels(ctx, first.Number, labels), nil)
		is(t, f.RequestReview(ctx, first.Number, writer), nil)
	}
	side := must(f.Issue(ctx, first.Number))
	same(t, []any{side.IsPull, side.Labels, len(must(f.Reviews(ctx, first.Number)))}, true, []string{"bot", "small"}, 0)
	if f.RequestReview(ctx, first.Number, "no-such-user") == nil {
		t.Error("a review was requested from nobody")
	}

	w.Close(maintainer, first.Number)
	same(t, []any{w.await(t, forge.PullClosed).Number, must(f.FindPull(ctx, branch)).Open}, first.Number, false)
	second := must(f.CreatePull(ctx, branch, "main", content))
	same(t, []any{must(f.FindPull(ctx, branch)).Number}, second.Number)
	w.Merge(maintainer, second.Number)
	merged := must(f.FindPull(ctx, branch))
	same(t, []any{merged.Number, merged.Merged, merged.Closed.IsZero(), merged.HeadCommit, w.await(t, forge.PullClosed).Pull.Merged}, second.Number, true, false, commit, true)
}

func reviews(t *testing.T, w *world, f client) {
	ctx := t.Context()
	commit := w.Push(writer, branch, files)
	n := must(f.CreatePull(ctx, branch, "main", content)).Number
	w.tick()
	w.submit(maintainer, n, forge.ChangesRequested, "See below.", realgitea.Inline{Path: "sum.txt", Line: 2, Body: "Not b."}, realgitea.Inline{Path: "sum.txt", Line: 3, Body: "Nor c."})
	e := w.await(t, forge.ReviewSubmitted)
	same(t, []any{e.Number, e.Sender.Login, e.Review.State, e.Pull.Head}, n, maintainer, forge.ChangesRequested, branch)
	w.submit(reader, n, forge.ChangesRequested, "UNWANTED", realgitea.Inline{Path: "sum.txt", Line: 1, Body: "UNWANTED"})
	w.submit(writer, n, forge.Approved, "Fine.")
	all := must(f.Reviews(ctx, n))
	same(t, each(all, func(r forge.Review) any { return r.Author.Login + " " + string(r.State) }), "maintainer changes_requested", "reader changes_requested", "writer approved")
	same(t, each(must(f.Updated(ctx, all[0].Submitted)), func(i forge.Issue) any { return []any{i.Number, i.IsPull} }), []any{n, true})

	first := must(f.ReviewComments(ctx, n))[0]
	same(t, []any{first.Review, first.Thread, first.Path, first.Line, first.Commit, first.Outdated, first.Body}, all[0].ID, first.ID, "sum.txt", 2, commit, false, "Not b.")
	w.Push(writer, branch, map[string]string{"sum.txt": "z\n"})
	reply := must(f.Reply(ctx, n, first.Thread, "Changed."))
	same(t, []any{reply.Thread, reply.Author.Login, reply.Body}, first.ID, w.bot, "Changed.")
	is(t, errOf(f.Reply(ctx, n, first.Thread+999, "Changed.")), forge.ErrNotFound)
	realgitea.Await(t, realgitea.Patience, "the comment to be outdated", func() bool { return must(f.ReviewComments(ctx, n))[0].Outdated })

	pending := must((&inbox.Inbox{Forge: f, Self: w.bot}).Pending(ctx, 0, n, inbox.Filter{}))
	same(t, each(pending, func(c inbox.Command) any { return []any{c.Verb, c.By.Login, c.Note, len(c.Inline)} }), []any{words.Fix, maintainer, "See below.", 2})
	if task := pending[0].Tasks()[0].Description; !strings.Contains(task, "Not b.") || strings.Contains(task, "UNWANTED") {
		t.Errorf("the task is %q", task)
	}
}

// lostReplies has a proxy turn the reply to a write that took effect into a 502.
func lostReplies(t *testing.T, w *world, direct client) {
	ctx := t.Context()
	var toLose atomic.Value
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(w.api)))
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.StatusCode/100 == 2 && r.Request.Method == http.MethodPost && r.Request.URL.Path != "/graphql" && toLose.CompareAndSwap(true, false) {
			r.StatusCode = http.StatusBadGateway
		}
		return nil
	}
	lossy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		// The server closes its own body when the reply begins, which can cut the proxy off.
		r.Body = io.NopCloser(bytes.NewReader(must(io.ReadAll(r.Body))))
		proxy.ServeHTTP(reply, r)
	}))
	defer lossy.Close()
	f := must(w.connect(lossy.URL, w.repo, w.token))
	losing := func() client {
		same(t, []any{toLose.Swap(true) == true}, false)
		return f
	}
	w.Push(writer, branch, files)
	n := must(losing().CreatePull(ctx, branch, "main", content)).Number
	must(direct.CreateComment(ctx, n, "Again."))
	comment := must(losing().CreateComment(ctx, n, "Again."))
	w.submit(maintainer, n, forge.Commented, "", realgitea.Inline{Path: "sum.txt", Line: 1, Body: "Why?"})
	must(losing().Reply(ctx, n, must(direct.ReviewComments(ctx, n))[0].Thread, "Because."))
	all := must(direct.Comments(ctx, n))
	same(t, []any{toLose.Load(), len(all), all[len(all)-1].ID, len(must(direct.ReviewComments(ctx, n))), len(must(direct.Updated(ctx, time.Time{})))}, false, 2, comment.ID, 2, 1)
}

func ci(t *testing.T, w *world, _ client) {
	ctx, f := t.Context(), must(w.connect(w.api, w.repo, w.ownerToken))
	w.Push(maintainer, "main", map[string]string{".gitea/workflows/ci.yml": realgitea.Workflow})
	commit := w.Push(writer, branch, files)
	n := must(f.CreatePull(ctx, branch, "main", content)).Number
	w.failCI(branch, "building\nsum.go:3: undefined: b\n")
	e := w.await(t, forge.CICompleted)
	same(t, []any{e.Number, e.Run.State, e.Run.Commit, e.Run.Fork}, n, forge.CIFailed, commit, false)
	failed := must((&inbox.Inbox{Forge: f}).FailedCI(ctx, commit, ""))
	same(t, each(failed, func(run forge.CIRun) any { return inbox.CIKey(run) }), inbox.Key(e))
	jobs := must(f.FailedJobs(ctx, e.Run.ID))
	same(t, each(jobs, func(j forge.Job) any {
		return []any{j.Name, slices.Contains(strings.Split(j.Log, "\n"), "sum.go:3: undefined: b")}
	}), []any{"test", true})
	same(t, []any{len(must(f.CIRuns(ctx, strings.Repeat("1", 40))))}, 0)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

func each[T any](items []T, convert func(T) any) (converted []any) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func same(t *testing.T, got []any, want ...any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func is(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got the error %v, want %v", err, kind)
	}
}
