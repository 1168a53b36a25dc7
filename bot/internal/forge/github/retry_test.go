package github

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/testing/fakegithub"
)

type header = map[string]string

func TestRateLimitsAreWaitedOut(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	const date, reset = "Thu, 01 Jan 2099 00:00:00 GMT", "4070908830" // 30 s apart, on a clock far from ours
	spent := header{"Date": date, "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}
	for i, c := range []struct {
		fault fakegithub.Fault
		want  time.Duration
	}{
		{fakegithub.Fault{Status: 403, Header: header{"Retry-After": "1"}}, time.Second},
		{fakegithub.Fault{Status: 429, Header: header{"Retry-After": "7"}}, 7 * time.Second},
		{fakegithub.Fault{Status: 429, Header: header{"Date": date, "Retry-After": "Thu, 01 Jan 2099 00:00:09 GMT"}}, 9 * time.Second},
		{fakegithub.Fault{Status: 403, Header: spent}, 31 * time.Second},
		{fakegithub.Fault{Status: 429, Header: spent}, 31 * time.Second},
		{fakegithub.Fault{Status: 429}, time.Minute},
		{fakegithub.Fault{Status: 403, Body: `{"message":"You have exceeded a secondary rate limit."}`}, time.Minute},
		{fakegithub.Fault{Status: 503, Header: header{"Retry-After": "20"}}, 20 * time.Second},
	} {
		c.fault.Match, s.pauses = "POST .*/comments", nil
		s.hub.Inject(c.fault)
		must(s.CreateComment(t.Context(), 1, "Hello"))
		same(t, []any{s.pauses, len(s.hub.Issue(1).Comments)}, []time.Duration{c.want}, i+1)
	}
	s.pauses = nil
	s.hub.Inject(fakegithub.Fault{Match: "graphql", Status: 200, Header: spent, Body: `{"errors":[{"type":"RATE_LIMITED","message":"API rate limit exceeded"}]}`})
	must(s.LastEdited(t.Context(), 1))
	equal(t, s.pauses, []time.Duration{31 * time.Second})
}

func TestRetriesAreBounded(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	s.hub.Inject(fakegithub.Fault{Match: "/issues/1 ", Status: 502, Times: -1, Body: "<html>"})
	wantKind(t, errOf(s.Issue(t.Context(), 1)), forge.ErrUnavailable, "502 (Bad Gateway)")
	same(t, []any{s.count("GET", "/issues/1"), s.pauses[3] > 4*s.pauses[0]}, 5, true)

	s.hub.Inject(fakegithub.Fault{Match: "/events", Status: 403, Times: -1, Header: header{"Retry-After": "600"}})
	wantKind(t, errOf(s.LabelEvents(t.Context(), 1)), forge.ErrRateLimited, "try again in 10m0s")
	equal(t, s.count("GET", "/events"), 2)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.sleep, s.waiting = forge.Sleep, func(string, time.Duration) { cancel() }
	wantKind(t, errOf(s.LabelEvents(ctx, 1)), context.Canceled, "")
}

func TestWritesHappenOnce(t *testing.T) {
	for _, fault := range []fakegithub.Fault{
		{Status: 502}, {}, {Status: 502, After: true}, {After: true}, {Status: 201, Body: `{"id":`, After: true},
	} {
		t.Run(fmt.Sprint(fault.Status, fault.After), func(t *testing.T) {
			s := newScene(t, fakegithub.Options{Settings: fakegithub.Settings{FrozenClock: true}})
			inject := func(match string) {
				fault.Match = match
				s.hub.Inject(fault)
			}
			must(s.CreateComment(t.Context(), 1, "Hello")) // the same words, in the same second
			inject("POST .*/comments")
			comment := must(s.CreateComment(t.Context(), 1, "Hello"))
			comments := s.hub.Issue(1).Comments
			same(t, []any{len(comments), comment.ID}, 2, comments[len(comments)-1].ID)

			inject("POST .*/pulls ")
			pull := s.openPull(t)
			same(t, []any{len(s.hub.Pulls()), pull.Number}, 1, 2)

			inject("convertPullRequestToDraft")
			must(s.UpdatePull(t.Context(), pull.Number, forge.PullContent{Title: "Sum", Draft: true}))
			s.hub.Review(maintainer, pull.Number, "commented", "", fakegithub.Inline{Path: "sum.go", Line: 1, Body: "Why?"})
			inject("/replies")
			must(s.Reply(t.Context(), pull.Number, s.hub.Issue(pull.Number).Inline[0].ID, "Because"))
			same(t, []any{len(s.hub.Issue(pull.Number).Inline), s.hub.Issue(pull.Number).Draft, len(s.pauses)}, 2, true, 4)
		})
	}
}

func TestLostReplyIsNotMistaken(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	s.hub.Inject(fakegithub.Fault{Match: "POST .*/comments", Status: 502})
	s.waiting = func(string, time.Duration) { s.hub.Comment("eve", 1, "Hello") }
	equal(t, must(s.CreateComment(t.Context(), 1, "Hello")).Author.Login, fakegithub.Bot)

	s.hub.Inject(fakegithub.Fault{Match: "POST .*/pulls ", Status: 502})
	s.waiting = func(string, time.Duration) { s.hub.OpenPull("ann", branch, "Mine", "") }
	wantKind(t, errOf(s.CreatePull(t.Context(), branch, "main", content)), forge.ErrExists, "")

	// If it cannot look, it must not write again.
	s.hub.Inject(fakegithub.Fault{Match: "POST .*/comments", Status: 502, After: true})
	s.waiting = func(string, time.Duration) { s.hub.Inject(fakegithub.Fault{Match: "GET .*/comments", Status: 502}) }
	wantKind(t, errOf(s.CreateComment(t.Context(), 1, "Again")), forge.ErrUnavailable, "whether it took effect")
	equal(t, len(s.hub.Issue(1).Comments), 3)
}

func TestRedirects(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	other := fakegithub.New(t, fakegithub.Options{Settings: fakegithub.Settings{Public: true}})
	redirect := func(match string, status int, to string) {
		s.hub.Inject(fakegithub.Fault{Match: match, Status: status, Header: header{"Location": to}})
	}
	redirect("GET", 301, s.hub.APIURL+"/repos/octo/demo") // as after a renaming
	equal(t, must(s.Repository(t.Context())).Private, true)
	redirect("GET", 301, other.APIURL+"/repos/octo/demo")
	must(s.Repository(t.Context()))
	equal(t, other.Requests()[0].Authorized, false)

	redirect("POST", 301, s.hub.APIURL+"/repos/octo/demo/issues/1")
	wantKind(t, errOf(s.CreateComment(t.Context(), 1, "Hello")), nil, "redirects")
	s.hub.Inject(fakegithub.Fault{Match: "GET", Status: 200, Body: "<html>"})
	wantKind(t, errOf(s.Repository(t.Context())), nil, "does not answer like GitHub's API")
	equal(t, len(s.pauses), 0)
}
