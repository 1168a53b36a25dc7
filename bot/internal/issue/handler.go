// Package issue takes a forge's issues to pull requests. It keeps nothing between jobs: each reads an issue's state
// from the forge and from a pushed ref, and does whatever is unanswered. So an event may come twice, late or
// not at all, and of two jobs at once, the one that first moves the ref goes on.
package issue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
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
	// Settings are those of a commit, with no skills and no model.
	Settings func(base string) (settings.Settings, error)
	// Enqueue, if set, stores a job for an issue that waits for this one. A key is stored once. Without it, that issue
	// is handled in the same call.
	Enqueue func(ctx context.Context, key string, e forge.Event) error
	// Retries is set if a job that fails is tried again without being asked.
	Retries bool
	Emit    func(event.Event)
	Label   string
	// Workflow names the CI workflow that the bot itself runs in, whose failures are none of the code's.
	Workflow string
	// Poll is how often a run looks for a stop. Zero is never.
	Poll time.Duration
}

// Outcome is what a call did. Record is nil unless it advanced or delivered a run.
type Outcome struct {
	Record *record.Record
	Pull   *forge.Pull
}

// Handle does all that is unanswered on the issue or pull request that an event is about, and on those that wait for it.
func (h *Handler) Handle(ctx context.Context, e forge.Event) (Outcome, error) {
	return h.handle(ctx, e, false, map[int]bool{})
}

func (h *Handler) handle(ctx context.Context, e forge.Event, again bool, visited map[int]bool) (Outcome, error) {
	s, err := h.sessionFor(ctx, e)
	if s == nil || err != nil {
		return Outcome{}, err
	}
	settle := s.settle
	if again {
		settle = s.recover
	}
	outcome, err := settle(ctx)
	if err != nil || ctx.Err() != nil {
		return outcome, err
	}
	visited[s.issue] = true
	woken, err := s.wake(ctx, visited)
	return cmp.Or(outcome, woken), err
}

// NeedsModel reports whether Handle may call a model. It changes nothing on the forge.
func (h *Handler) NeedsModel(ctx context.Context, e forge.Event) (bool, error) {
	return h.needsModel(ctx, e, map[int]bool{})
}

func (h *Handler) needsModel(ctx context.Context, e forge.Event, visited map[int]bool) (bool, error) {
	s, err := h.sessionFor(ctx, e)
	if s == nil || err != nil {
		return false, err
	}
	if needs, err := s.needsModel(ctx); needs || err != nil {
		return needs, err
	}
	visited[s.issue] = true
	waiters, err := s.waiters(ctx)
	for _, w := range waiters {
		if visited[w.issue] {
			continue
		}
		if needs, err := h.needsModel(ctx, wakeEvent(w.issue), visited); needs || err != nil {
			return needs, err
		}
	}
	return false, err
}

func (h *Handler) notice(format string, args ...any) {
	h.Emit(event.Notice{Text: fmt.Sprintf(format, args...)})
}

func issueAnchor(number int) string { return fmt.Sprint("issues/", number) }

// sessionFor finds what an event is about, or nil if that is nothing of the bot's.
func (h *Handler) sessionFor(ctx context.Context, e forge.Event) (*session, error) {
	var pull forge.Pull
	var err error
	switch {
	case e.Kind == forge.OtherEvent || e.Kind == forge.Dispatched:
		return nil, nil
	case e.Kind == forge.CICompleted && e.Run.Fork:
		return nil, nil
	case e.Kind == forge.CICompleted && (e.Run.Branch != "" || e.Number == 0): // Gitea names no branch for a pull request's run
		if pull, err = h.Forge.FindPull(ctx, e.Run.Branch); errors.Is(err, forge.ErrNotFound) {
			return nil, nil
		}
	case (e.Kind == forge.IssueLabeled || e.Kind == forge.IssueClosed || e.Kind == forge.CommentCreated) && !e.Issue.IsPull:
		return h.open(ctx, issueAnchor(e.Number), e.Number, e, true)
	default:
		pull, err = h.Forge.Pull(ctx, e.Number)
	}
	if err != nil {
		return nil, err
	}
	s, err := h.open(ctx, anchorOf(pull), 0, e, true)
	if err == nil {
		s.other = &pull
	}
	return s, err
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

// open makes a session. Attended ones are those of a person who runs the bot with their own account.
func (h *Handler) open(ctx context.Context, anchor string, issue int, e forge.Event, unattended bool) (*session, error) {
	self, err := h.Forge.Self(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{Handler: h, anchor: anchor, event: e, self: self, inbox: &inbox.Inbox{Forge: h.Forge}}
	s.state = state{issue: issue, labelName: h.Label, tried: map[string]bool{}}
	if unattended {
		s.inbox.Self = self.Login
	}
	return s, nil
}
