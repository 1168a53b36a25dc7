// Package issue takes a forge's issues to pull requests. It keeps nothing between jobs: each reads an issue's state
// from the forge and from a pushed ref, and does whatever is unanswered. So an event may come twice, late or
// not at all, and of two jobs at once, the one that first moves the ref goes on.
package issue

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/pipeline"
)

// Handler serves one repository from one clone, one call at a time.
type Handler struct {
	Forge      forge.Forge
	Repository forge.Repository
	Repo       *gitops.Repo
	Remote     *gitops.Remote
	// NewJob gathers settings, skills and model server, given the base branch's commit. It is called only when
	// there is work for a model. Its errors are posted, without what the job that comes with them has as Private.
	NewJob func(ctx context.Context, base string) (pipeline.Job, error)
	// ModelFreeJob is NewJob for work that needs no model.
	ModelFreeJob func(base string) (pipeline.Job, error)
	Emit         func(event.Event)
	Label        string
	// Workflow names the CI workflow that the bot itself runs in, whose failures are none of the code's.
	Workflow string
	// Poll is how often a run looks for a stop. Zero is never.
	Poll time.Duration
}

// Outcome is what a call did. Record is nil unless it advanced or delivered a run.
type Outcome struct {
	Record *audit.Record
	Pull   *forge.Pull
}

// Handle does all that is unanswered on the issue or pull request that an event is about.
func (d *Handler) Handle(ctx context.Context, e forge.Event) (Outcome, error) {
	m, err := d.sessionFor(ctx, e)
	if m == nil || err != nil {
		return Outcome{}, err
	}
	return m.settle(ctx)
}

// NeedsModel reports whether Handle would call a model. It changes nothing on the forge.
func (d *Handler) NeedsModel(ctx context.Context, e forge.Event) (bool, error) {
	m, err := d.sessionFor(ctx, e)
	if m == nil || err != nil {
		return false, err
	}
	if err := m.load(ctx); err != nil {
		return false, err
	}
	for {
		s, err := m.next(ctx)
		if s == nil || s.model || err != nil {
			return s != nil && s.model, err
		}
		if s.mark != nil && m.record != nil {
			s.mark(m.record)
		}
	}
}

func (d *Handler) notice(format string, args ...any) {
	d.Emit(event.Notice{Text: fmt.Sprintf(format, args...)})
}

func issueAnchor(number int) string { return fmt.Sprint("issues/", number) }

// sessionFor finds what an event is about, or nil if that is nothing of the bot's.
func (d *Handler) sessionFor(ctx context.Context, e forge.Event) (*session, error) {
	var pull forge.Pull
	var err error
	switch {
	case e.Kind == forge.OtherEvent || e.Kind == forge.Dispatched:
		return nil, nil
	case e.Kind == forge.CICompleted && e.Run.Fork:
		return nil, nil
	case e.Kind == forge.CICompleted && (e.Run.Branch != "" || e.Number == 0): // Gitea names no branch for a pull request's run
		if pull, err = d.Forge.FindPull(ctx, e.Run.Branch); errors.Is(err, forge.ErrNotFound) {
			return nil, nil
		}
	case (e.Kind == forge.IssueLabeled || e.Kind == forge.CommentCreated) && !e.Issue.IsPull:
		return d.open(ctx, issueAnchor(e.Number), e.Number, e, true)
	default:
		pull, err = d.Forge.Pull(ctx, e.Number)
	}
	if err != nil {
		return nil, err
	}
	m, err := d.open(ctx, anchorOf(pull), 0, e, true)
	if err == nil {
		m.about = &pull
	}
	return m, err
}

var issueBranch = regexp.MustCompile(`^pullwright/issue-(\d+)(-\d+)?$`)

// anchorOf guesses whose pull request this is. It is "" for one that cannot be the bot's.
func anchorOf(pull forge.Pull) string {
	if pull.Fork {
		return ""
	}
	if anchor := post.Anchor(pull.Body); anchor != "" {
		return anchor
	}
	if match := issueBranch.FindStringSubmatch(pull.Head); match != nil {
		return "issues/" + match[1]
	}
	return ""
}

// open makes a matter. Attended ones are those of a person who runs the bot with their own account.
func (d *Handler) open(ctx context.Context, anchor string, issue int, e forge.Event, unattended bool) (*session, error) {
	self, err := d.Forge.Self(ctx)
	if err != nil {
		return nil, err
	}
	m := &session{Handler: d, anchor: anchor, issue: issue, event: e, self: self, inbox: &inbox.Inbox{Forge: d.Forge}, tried: map[string]bool{}}
	if unattended {
		m.inbox.Self = self.Login
	}
	return m, nil
}
