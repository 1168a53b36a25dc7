package issue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/internal/record"
)

// grace is how long a job that is told to end may take over each last write.
const grace = 2 * time.Minute

// lasting returns a context that ends a little after its parent, so that an interrupted run is still saved and shown.
func lasting(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(grace, cancel) })
	return ctx, func() { stop(); cancel() }
}

// statusComment is the status comment as this job last saw it.
type statusComment struct {
	id   int64
	body string
}

func (s *session) wrote(c forge.Comment, key string) bool {
	return strings.EqualFold(c.Author.Login, s.self.Login) && post.Has(c.Body, key)
}

// send posts the outbox. What a dead job left there is first claimed with a save, so that only one job posts it.
func (s *session) send(ctx context.Context, a *action) error {
	if !s.owner {
		if err := s.annotate(ctx, taking()); err != nil {
			return err
		}
	}
	for _, reply := range s.record.Forge.Outbox {
		if err := s.say(ctx, reply); err != nil {
			return err
		}
	}
	return s.save(ctx, a)
}

// say posts a reply, unless the bot has already.
func (s *session) say(ctx context.Context, reply record.Reply) error {
	if reply.On == 0 {
		return nil
	}
	if reply.Thread != 0 {
		comments, err := s.Forge.ReviewComments(ctx, reply.On)
		if err == nil && !slices.ContainsFunc(comments, func(c forge.ReviewComment) bool { return s.wrote(c.Comment, reply.Key) }) {
			if _, err = s.Forge.Reply(ctx, reply.On, reply.Thread, post.Mark(reply.Key, reply.Text)); errors.Is(err, forge.ErrNotFound) {
				return nil // the thread was deleted
			}
		}
		return err
	}
	comments, err := s.Forge.Comments(ctx, reply.On)
	if err == nil && !slices.ContainsFunc(comments, func(c forge.Comment) bool { return s.wrote(c, reply.Key) }) {
		_, err = s.Forge.CreateComment(ctx, reply.On, post.Mark(reply.Key, reply.Text))
	}
	return err
}

func (s *session) findStatus(ctx context.Context) error {
	if s.status.id != 0 {
		return nil
	}
	comments, err := s.Forge.Comments(ctx, s.home())
	if i := slices.IndexFunc(comments, func(c forge.Comment) bool { return s.wrote(c, post.StatusKey) }); i >= 0 {
		s.status = statusComment{comments[i].ID, comments[i].Body}
	}
	return err
}

// show makes the status comment say this. Without create, it only edits one that is there.
func (s *session) show(ctx context.Context, status string, create bool) error {
	if s.home() == 0 {
		return nil
	}
	ctx, cancel := lasting(ctx)
	defer cancel()
	body := post.Mark(post.StatusKey, status)
	if err := s.findStatus(ctx); err != nil || s.status.body == body || s.status.id == 0 && !create {
		return err
	}
	var comment forge.Comment
	err := forge.ErrNotFound
	if s.status.id != 0 {
		comment, err = s.Forge.EditComment(ctx, s.status.id, body)
	}
	if errors.Is(err, forge.ErrNotFound) {
		comment, err = s.Forge.CreateComment(ctx, s.home(), body)
	}
	if err == nil {
		s.status = statusComment{comment.ID, body}
	}
	return err
}

// showProgress does not let a comment end a run. After one failure it waits for the next change.
func (s *session) showProgress(ctx context.Context, status string) {
	if status == s.shown {
		return
	}
	s.shown = status
	if err := s.show(ctx, status, true); err != nil {
		s.notice("The status comment was not updated: %v", err)
	}
}

// showLast leaves the status as the job ends. That of a run which another job is advancing is left to that job.
func (s *session) showLast(ctx context.Context, problem error) {
	retries := s.Retries && (problem != nil || ctx.Err() != nil)
	if ctx.Err() != nil || s.record != nil && s.record.Outcome == record.Errored && s.worked {
		problem = nil // the record has the reason, without hosts and paths
	}
	var err error
	switch busy := len(s.tried) > 0; {
	case s.record == nil && problem != nil && busy:
		err = s.show(ctx, post.NotStarted(post.Problem(s.public(problem), retries)), true)
	case s.record == nil && s.label == nil && s.event.Kind == forge.IssueLabeled:
		if err = s.findStatus(ctx); s.status.body == post.Mark(post.StatusKey, post.Queued) {
			err = s.show(ctx, post.NotStarted("The issue was closed, or its label removed."), false)
		}
	case s.record == nil || s.record.Outcome == record.Running && !s.owner:
	case problem != nil && busy:
		err = s.show(ctx, post.Status(s.record, s.pull, s.public(problem), retries), true)
	case problem == nil:
		err = s.show(ctx, post.Status(s.record, s.pull, nil, retries), s.owner && s.issue != 0)
	}
	if err != nil {
		s.notice("The status comment was not updated: %v", err)
	}
}

// tellStuck says in a comment of its own that a run needs a retry, as an edit of the status comment notifies nobody.
// An error needs no person for as long as a queue tries the job again.
func (s *session) tellStuck(ctx context.Context, problem error) {
	r := s.record
	if !s.worked || s.inbox.Self == "" || ctx.Err() != nil || r.Forge.Stopped || s.closed() ||
		r.Outcome != record.Errored && r.Outcome != record.Interrupted || problem != nil && s.Retries {
		return
	}
	reply := record.Reply{Key: fmt.Sprintf("stuck-%s-%d", r.RunID, len(r.Forge.Answered)), On: s.home(), Text: post.Stuck(r)}
	if len(r.Forge.Replies) > 0 {
		reply.On = r.Forge.Replies[0].On
	}
	if err := s.say(ctx, reply); err != nil {
		s.notice("%v", err)
	}
}

// TellQueued says on an issue that its label has to wait for a worker, unless it has a status comment or the label
// starts nothing. waiting reports whether the job still waits.
func TellQueued(ctx context.Context, f forge.Forge, label string, e forge.Event, waiting func() bool) error {
	s, err := (&Handler{Forge: f, Label: label}).open(ctx, "", e.Number, e, true)
	if err != nil {
		return err
	}
	event, err := s.inbox.Labelling(ctx, e.Number, label, e)
	if event == nil || !inbox.Labels(e, label) && e.Issue.Updated.Sub(event.At).Abs() > inbox.StampSlack {
		return err
	}
	if may, err := s.inbox.MayStart(ctx, event.Actor); !may {
		return err
	}
	if err := s.findStatus(ctx); err != nil || s.status.id != 0 || !waiting() {
		return err
	}
	return s.show(ctx, post.Queued, true)
}
