package gitea

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// An issue that is opened with labels has no other event for them.
var eventKinds = map[string]forge.EventKind{
	"issues.label_updated":           forge.IssueLabeled,
	"issues.opened":                  forge.IssueLabeled,
	"issues.closed":                  forge.IssueClosed,
	"pull_request.synchronized":      forge.PullPushed,
	"issue_comment.created":          forge.CommentCreated,
	"pull_request_approved.reviewed": forge.ReviewSubmitted,
	"pull_request_rejected.reviewed": forge.ReviewSubmitted,
	"pull_request_comment.reviewed":  forge.ReviewSubmitted,
	"pull_request.closed":            forge.PullClosed,
	"workflow_run.completed":         forge.CICompleted,
}

var eventVerdicts = map[string]forge.ReviewState{
	"pull_request_approved.reviewed": forge.Approved,
	"pull_request_rejected.reviewed": forge.ChangesRequested,
	"pull_request_comment.reviewed":  forge.Commented,
}

// payload has the fields of all the events that are read.
type payload struct {
	Repository  sdk.Repository
	Sender      *sdk.User
	Issue       sdk.Issue
	Comment     *sdk.Comment
	PullRequest *sdk.PullRequest `json:"pull_request"`
	Review      struct{ Content string }
	WorkflowRun sdk.ActionWorkflowRun `json:"workflow_run"`
}

// ReadEvent reads a webhook. The name is that in X-Gitea-Event. An event that the bot has no use for is of
// kind OtherEvent, and no error. Gitea tells that an issue's labels changed, but not which or how, so Label is "".
func ReadEvent(name string, data []byte) (forge.Event, error) {
	var head struct {
		Action     string
		Repository struct {
			FullName string `json:"full_name"`
		}
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return forge.Event{}, fmt.Errorf("the payload of the %.60q event is not Gitea's JSON: %w", name, err)
	}
	if head.Action != "" {
		name += "." + head.Action
	}
	other := forge.Event{Kind: forge.OtherEvent, Name: name, Repo: forge.Repository{FullName: head.Repository.FullName}}
	kind, known := eventKinds[name]
	if !known {
		return other, nil
	}
	if err := forge.CheckPayload(data); err != nil {
		return forge.Event{}, fmt.Errorf("cannot read the %s event: %w", name, err)
	}
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return forge.Event{}, fmt.Errorf("cannot read the %s event: %w", name, err)
	}
	e := forge.Event{Kind: kind, Name: name, Repo: toRepository(&p.Repository), Sender: toUser(p.Sender)}
	if missing := p.fill(&e); missing != "" {
		return forge.Event{}, fmt.Errorf("cannot read the %s event: its payload has no valid %q", name, missing)
	}
	if kind == forge.IssueLabeled && len(e.Issue.Labels) == 0 {
		return other, nil
	}
	return e, nil
}

var pullRef = regexp.MustCompile(`@refs/pull/(\d{1,9})/head$`)

// fill returns the name of a field that the event needs and lacks, or "".
func (p *payload) fill(e *forge.Event) (missing string) {
	switch e.Kind {
	case forge.IssueLabeled, forge.IssueClosed, forge.CommentCreated:
		e.Issue, e.Comment = toIssue(&p.Issue), toComment(p.Comment)
		if e.Number = e.Issue.Number; e.Number <= 0 {
			return "issue"
		} else if e.Kind == forge.CommentCreated && e.Comment.ID <= 0 {
			return "comment"
		}
	case forge.ReviewSubmitted, forge.PullClosed, forge.PullPushed:
		e.Pull = toPull(p.PullRequest)
		if e.Number = e.Pull.Number; e.Number <= 0 {
			return "pull_request"
		} else if e.Kind == forge.ReviewSubmitted {
			e.Review = forge.Review{Author: e.Sender, State: eventVerdicts[e.Name], Body: p.Review.Content}
		}
	default:
		if e.Run = toRun(&p.WorkflowRun); e.Run.ID <= 0 {
			return "workflow_run"
		}
		if match := pullRef.FindStringSubmatch(p.WorkflowRun.Path); match != nil {
			e.Number, _ = strconv.Atoi(match[1]) // it has few digits
		}
		e.Run.HeadRepo = cmp.Or(e.Run.HeadRepo, e.Repo.FullName)
	}
	return ""
}
