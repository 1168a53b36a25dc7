package github

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

var eventKinds = map[string]forge.EventKind{
	"issues.labeled":                      forge.IssueLabeled,
	"issues.closed":                       forge.IssueClosed,
	"pull_request.synchronize":            forge.PullPushed,
	"pull_request_target.synchronize":     forge.PullPushed,
	"issue_comment.created":               forge.CommentCreated,
	"pull_request_review.submitted":       forge.ReviewSubmitted,
	"pull_request_review_comment.created": forge.ReviewCommented,
	"workflow_run.completed":              forge.CICompleted,
	"pull_request.closed":                 forge.PullClosed,
	"pull_request_target.closed":          forge.PullClosed,
	"workflow_dispatch":                   forge.Dispatched,
}

// payload has the fields of all the events that are read.
type payload struct {
	Repository  *gh.Repository
	Sender      *gh.User
	Issue       *gh.Issue
	Label       *gh.Label
	Comment     json.RawMessage
	PullRequest *gh.PullRequest `json:"pull_request"`
	Review      *gh.PullRequestReview
	WorkflowRun *gh.WorkflowRun `json:"workflow_run"`
	Ref         string
	Inputs      map[string]json.RawMessage
}

// ReadEvent reads the event of an Actions job, or a webhook. The name is that in GITHUB_EVENT_NAME
// or X-GitHub-Event. An event that the bot has no use for is of kind OtherEvent, and no error.
func ReadEvent(name string, data []byte) (forge.Event, error) {
	var head struct {
		Action     string
		Repository struct {
			FullName string `json:"full_name"`
		}
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return forge.Event{}, fmt.Errorf("the payload of the %.60q event is not GitHub's JSON: %w", name, err)
	}
	if head.Action != "" {
		name += "." + head.Action
	}
	kind, known := eventKinds[name]
	if !known {
		return forge.Event{Kind: forge.OtherEvent, Name: name, Repo: forge.Repository{FullName: head.Repository.FullName}}, nil
	}
	event := forge.Event{Kind: kind, Name: name}
	var p payload
	err := forge.CheckPayload(data)
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	if err == nil {
		err = p.fill(&event)
	}
	if err != nil {
		return forge.Event{}, fmt.Errorf("cannot read the %s event: %w", name, err)
	}
	return event, nil
}

func (p *payload) fill(e *forge.Event) error {
	e.Repo, e.Sender = toRepository(p.Repository), toUser(p.Sender)
	if p.Issue != nil {
		e.Issue, e.Number = toIssue(p.Issue), p.Issue.GetNumber()
	}
	if p.PullRequest != nil {
		e.Pull, e.Number = toPull(p.PullRequest), p.PullRequest.GetNumber()
	}
	switch e.Kind {
	case forge.IssueLabeled, forge.IssueClosed:
		e.Label = p.Label.GetName()
		return need(e.Issue.Number > 0, "issue")
	case forge.CommentCreated:
		var comment gh.IssueComment
		err := json.Unmarshal(p.Comment, &comment)
		e.Comment = toComment(&comment)
		return errors.Join(need(e.Issue.Number > 0, "issue"), need(err == nil && e.Comment.ID > 0, "comment"))
	case forge.ReviewSubmitted:
		e.Review = toReview(p.Review)
		return errors.Join(need(e.Pull.Number > 0, "pull_request"), need(e.Review.ID > 0, "review"))
	case forge.ReviewCommented:
		var comment gh.PullRequestComment
		err := json.Unmarshal(p.Comment, &comment)
		e.ReviewComment = toReviewComment(&comment)
		e.ReviewComment.Edited = time.Time{} // it is new, whatever updated_at says
		return errors.Join(need(e.Pull.Number > 0, "pull_request"), need(err == nil && e.ReviewComment.ID > 0, "comment"))
	case forge.PullClosed, forge.PullPushed:
		return need(e.Pull.Number > 0, "pull_request")
	case forge.CICompleted:
		e.Run, e.Number = toRun(p.WorkflowRun), p.pullOfRun()
		return need(e.Run.ID > 0, "workflow_run")
	}
	e.Ref, e.Inputs = p.Ref, p.inputs()
	return nil
}

func need(present bool, field string) error {
	if present {
		return nil
	}
	return fmt.Errorf("its payload has no valid %q", field)
}

// pullOfRun skips the pull requests that lead into other repositories, which GitHub lists too.
func (p *payload) pullOfRun() int {
	if p.WorkflowRun != nil {
		for _, pull := range p.WorkflowRun.PullRequests {
			if pull.GetBase().GetRepo().GetID() == p.Repository.GetID() {
				return pull.GetNumber()
			}
		}
	}
	return 0
}

// inputs gives booleans and numbers as they are written, and null as "".
func (p *payload) inputs() map[string]string {
	inputs := map[string]string{}
	for name, raw := range p.Inputs {
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
		inputs[name] = value
	}
	return inputs
}
