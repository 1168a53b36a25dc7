package issue

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/internal/audit"
)

// grace is how long a job that is told to end may take over each last write.
const grace = 2 * time.Minute

// lasting returns a context that ends a little after its parent, so that an interrupted run is still saved and shown.
func lasting(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(grace, cancel) })
	return ctx, func() { stop(); cancel() }
}

// board is the status comment as this job last saw it.
type board struct {
	id   int64
	body string
}

// home is the number that the matter's own comments go on, or 0.
func (m *session) home() int {
	if m.issue == 0 && m.record != nil {
		return m.record.Forge.PullRequest
	}
	return m.issue
}

func (m *session) wrote(c forge.Comment, key string) bool {
	return strings.EqualFold(c.Author.Login, m.self.Login) && post.Has(c.Body, key)
}

// say posts a reply, unless the bot has already.
func (m *session) say(ctx context.Context, reply audit.Reply, body string) error {
	if reply.On == 0 {
		return nil
	}
	if reply.Thread != 0 {
		comments, err := m.Forge.ReviewComments(ctx, reply.On)
		if err == nil && !slices.ContainsFunc(comments, func(c forge.ReviewComment) bool { return m.wrote(c.Comment, reply.Key) }) {
			if _, err = m.Forge.Reply(ctx, reply.On, reply.Thread, post.Mark(reply.Key, body)); errors.Is(err, forge.ErrNotFound) {
				return nil // the thread was deleted
			}
		}
		return err
	}
	comments, err := m.Forge.Comments(ctx, reply.On)
	if err == nil && !slices.ContainsFunc(comments, func(c forge.Comment) bool { return m.wrote(c, reply.Key) }) {
		_, err = m.Forge.CreateComment(ctx, reply.On, post.Mark(reply.Key, body))
	}
	return err
}

func (m *session) findStatus(ctx context.Context) error {
	if m.status.id != 0 {
		return nil
	}
	comments, err := m.Forge.Comments(ctx, m.home())
	if i := slices.IndexFunc(comments, func(c forge.Comment) bool { return m.wrote(c, post.StatusKey) }); i >= 0 {
		m.status = board{comments[i].ID, comments[i].Body}
	}
	return err
}

// show makes the status comment say this. Without create, it only edits one that is there.
func (m *session) show(ctx context.Context, status string, create bool) error {
	if m.home() == 0 {
		return nil
	}
	ctx, cancel := lasting(ctx)
	defer cancel()
	body := post.Mark(post.StatusKey, status)
	if err := m.findStatus(ctx); err != nil || m.status.body == body || m.status.id == 0 && !create {
		return err
	}
	var comment forge.Comment
	err := forge.ErrNotFound
	if m.status.id != 0 {
		comment, err = m.Forge.EditComment(ctx, m.status.id, body)
	}
	if errors.Is(err, forge.ErrNotFound) {
		comment, err = m.Forge.CreateComment(ctx, m.home(), body)
	}
	if err == nil {
		m.status = board{comment.ID, body}
	}
	return err
}

// showProgress does not let a comment end a run. After one failure it waits for the next change.
func (m *session) showProgress(ctx context.Context, status string) {
	if status == m.shown {
		return
	}
	m.shown = status
	if err := m.show(ctx, status, true); err != nil {
		m.notice("The status comment was not updated: %v", err)
	}
}

// showLast leaves the status as the job ends. That of a run which another job is advancing is left to that job.
func (m *session) showLast(ctx context.Context, problem error) {
	if ctx.Err() != nil || m.record != nil && m.record.Outcome == audit.Errored && m.worked {
		problem = nil // the record has the reason, without hosts and paths
	}
	var err error
	switch busy := len(m.tried) > 0; {
	case m.record == nil && problem != nil && busy:
		err = m.show(ctx, post.NotStarted(post.Problem(m.public(problem))), true)
	case m.record == nil || m.record.Outcome == audit.Running && !m.owner:
	case problem != nil && busy:
		err = m.show(ctx, post.Status(m.record, m.pull, m.public(problem)), true)
	case problem == nil:
		err = m.show(ctx, post.Status(m.record, m.pull, nil), m.owner && m.issue != 0)
	}
	if err != nil {
		m.notice("The status comment was not updated: %v", err)
	}
}
