package github

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/testing/fakegithub"
)

func TestEventsAgreeWithTheAPI(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	ctx := t.Context()
	read := func(sent fakegithub.Event, kind forge.EventKind, number int) forge.Event {
		t.Helper()
		e := must(ReadEvent(sent.Name, sent.Payload))
		same(t, []any{e.Kind, e.Number, e.Repo.FullName}, kind, number, "octo/demo")
		return e
	}
	e := read(s.hub.Label(maintainer, 1, "pullwright"), forge.IssueLabeled, 1)
	same(t, []any{e.Label, e.Sender, e.Issue, e.Repo}, "pullwright", forge.User{Login: maintainer}, must(s.Issue(ctx, 1)), must(s.Repository(ctx)))
	equal(t, read(s.hub.EditIssue("ann", 1, "", "New"), forge.OtherEvent, 0).Name, "issues.edited")

	s.openPull(t)
	read(s.hub.Label(maintainer, 2, "pullwright"), forge.OtherEvent, 0)
	e = read(s.hub.Comment("renovate[bot]", 2, "/pullwright retry"), forge.CommentCreated, 2)
	same(t, []any{e.Sender.Bot, e.Issue.IsPull, e.Comment}, true, true, must(s.Comments(ctx, 2))[0])
	e = read(s.hub.Review(maintainer, 2, "changes_requested", "", fakegithub.Inline{Path: "sum.go", Line: 2, Body: "No"}), forge.ReviewSubmitted, 2)
	same(t, []any{e.Review, e.Pull}, must(s.Reviews(ctx, 2))[0], must(s.Pull(ctx, 2)))
	e = read(s.hub.Reply("ann", s.hub.Issue(2).Inline[0].ID, "Yes"), forge.ReviewCommented, 2)
	equal(t, e.ReviewComment, must(s.ReviewComments(ctx, 2))[1])
	e = read(s.hub.FinishRun(fakegithub.Run{Branch: branch}), forge.CICompleted, 2)
	equal(t, e.Run, must(s.CIRuns(ctx, e.Run.Commit))[0])
	equal(t, read(s.hub.FinishRun(fakegithub.Run{Branch: branch, Fork: true}), forge.CICompleted, 0).Run.Fork, true)
	equal(t, read(s.hub.Merge(maintainer, 2), forge.PullClosed, 2).Pull.Merged, true)
	e = read(s.hub.Dispatch(maintainer, header{"spec": "a.md"}), forge.Dispatched, 0)
	same(t, []any{e.Ref, e.Inputs}, "refs/heads/main", header{"spec": "a.md"})
}

func TestOddPayloads(t *testing.T) {
	equal(t, must(ReadEvent("workflow_dispatch", []byte(`{"inputs":{"a":true,"b":7,"c":null}}`))).Inputs, header{"a": "true", "b": "7", "c": ""})
	equal(t, must(ReadEvent("schedule", []byte(`{"schedule":"0 0 * * *"}`))).Kind, forge.OtherEvent)
	equal(t, must(ReadEvent("pull_request_target", []byte(`{"action":"closed","pull_request":{"number":1,"head":{"repo":null}}}`))).Pull.Fork, true)
	wantKind(t, errOf(ReadEvent("issues", nil)), nil, "not GitHub's JSON")
	for name := range eventKinds {
		if event, action, ok := strings.Cut(name, "."); ok {
			wantKind(t, errOf(ReadEvent(event, []byte(`{"action":"`+action+`"}`))), nil, "has no valid")
		}
	}
}

// field reads a dotted path of raw JSON, as text; null and absent are "".
func field(value any, path string) string {
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	switch value := value.(type) {
	case nil:
		return ""
	case float64:
		return fmt.Sprint(int64(value))
	}
	return fmt.Sprint(value)
}

// expected maps paths in a payload to what the event has for them.
func expected(e forge.Event) map[string]any {
	return map[forge.EventKind]map[string]any{
		forge.IssueLabeled:    {"issue.number": e.Number, "issue.title": e.Issue.Title, "issue.body": e.Issue.Body, "label.name": e.Label},
		forge.IssueClosed:     {"issue.number": e.Number, "issue.title": e.Issue.Title},
		forge.PullPushed:      {"number": e.Number, "pull_request.head.sha": e.Pull.HeadCommit},
		forge.CommentCreated:  {"issue.number": e.Number, "comment.id": e.Comment.ID, "comment.body": e.Comment.Body, "comment.user.login": e.Comment.Author.Login},
		forge.ReviewSubmitted: {"pull_request.number": e.Number, "review.id": e.Review.ID, "review.state": e.Review.State, "pull_request.head.ref": e.Pull.Head},
		forge.ReviewCommented: {"pull_request.number": e.Number, "comment.path": e.ReviewComment.Path, "comment.pull_request_review_id": e.ReviewComment.Review},
		forge.CICompleted:     {"workflow_run.id": e.Run.ID, "workflow_run.head_sha": e.Run.Commit, "workflow_run.head_repository.full_name": e.Run.HeadRepo},
		forge.PullClosed:      {"number": e.Number, "pull_request.merged": e.Pull.Merged, "pull_request.head.repo.full_name": e.Pull.HeadRepo},
		forge.Dispatched:      {"ref": e.Ref, "inputs.name": e.Inputs["name"]},
	}[e.Kind]
}

func TestRealPayloads(t *testing.T) {
	index := fakegithub.Fixture("webhooks-examples/api.github.com/index.json")
	if index == "" {
		t.Skip("PULLWRIGHT_GITHUB_FIXTURES is not set; see .ci/github-fixtures")
	}
	var webhooks []struct {
		Name     string
		Examples []json.RawMessage
	}
	equal(t, json.Unmarshal(must(os.ReadFile(index)), &webhooks), nil)
	kinds := map[forge.EventKind]int{}
	for _, webhook := range webhooks {
		for i, example := range webhook.Examples {
			e, err := ReadEvent(webhook.Name, example)
			if err != nil {
				t.Errorf("%s %d: %v", webhook.Name, i, err)
				continue
			}
			if kinds[e.Kind]++; e.Kind == forge.OtherEvent {
				continue
			}
			var raw any
			equal(t, json.Unmarshal(example, &raw), nil)
			fields := expected(e)
			fields["sender.login"], fields["repository.clone_url"] = e.Sender.Login, e.Repo.CloneURL
			for path, got := range fields {
				if want := field(raw, path); fmt.Sprint(got) != want {
					t.Errorf("%s %d: %s is %v, want %s", e.Name, i, path, got, want)
				}
			}
		}
	}
	for _, kind := range eventKinds {
		if kinds[kind] == 0 && kind != forge.IssueClosed { // the examples have none
			t.Errorf("no example was read as %s", kind)
		}
	}
	t.Log(kinds)
}
