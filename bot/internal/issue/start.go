package issue

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

var errShared = errors.New("its open pull request has commits that are not Pullwright's, and a new run would replace them: " +
	"ask for changes there with /pullwright fix, or close it and start again")

// hold says why a label starts nothing: in the status comment, unless that belongs to an earlier run.
func (s *session) hold(ctx context.Context, a *action) error {
	if s.record != nil {
		return s.save(ctx, a)
	}
	s.notice("%s", a.text)
	return s.show(ctx, post.NotStarted(a.text), true)
}

func (s *session) startLabelled(ctx context.Context) error {
	l := s.label
	request, remarks, err := s.inbox.Request(ctx, l.issue, l.At)
	if err != nil {
		return err
	}
	for _, c := range l.early {
		if c.Verb == words.Retry {
			request = withNote(request, c.Note)
		}
	}
	order := pipeline.Order{Request: request, Forge: &record.Forge{Label: l.ID, Since: l.At, Answered: append(remarks, keysOf(l.early)...)}}
	if parent := l.stackOn(); parent != nil {
		order.BaseName, order.Forge.Parent = parent.Head, parent.Number
	}
	return s.start(ctx, order)
}

func withNote(request record.Request, note string) record.Request {
	if note != "" {
		request.Text += "\n\nAdded later: " + note
	}
	return request
}

// restart begins again, from today's base, with all that the last run was told.
func (s *session) restart(ctx context.Context, a *action) error {
	old := s.record
	f := &record.Forge{Label: old.Forge.Label, Since: old.Forge.Since, Answered: a.takes}
	if s.pull != nil { // otherwise a new pull request is the answer
		f.Replies = []record.Reply{replyTo(a.command, "")}
	}
	order := pipeline.Order{Request: withNote(old.Retold(), a.text), BaseName: old.BaseName, Forge: f}
	if s.parentEnded() {
		below, err := s.pullBelow(ctx, *s.parent)
		if err != nil {
			return err
		}
		order.BaseName, f.Parent = s.parent.Base, cmp.Or(below, &forge.Pull{}).Number
	} else if s.parent != nil && s.parent.Open {
		f.Parent = s.parent.Number
	}
	return s.start(ctx, order)
}

// start begins a run in place of the session's last. Of the order, Request and Forge's Label, Since and Answered
// are needed; BaseName and Forge.Branch are chosen here unless they are set.
func (s *session) start(ctx context.Context, order pipeline.Order) (err error) {
	f := order.Forge
	f.Repository, f.Anchor, f.Issue, f.Runs = s.Repository.FullName, s.anchor, s.issue, 1
	if s.record != nil {
		f.Runs, f.Answered = s.record.Forge.Runs+1, slices.Concat(s.record.Forge.Answered, f.Answered)
	}
	order.BaseName = cmp.Or(order.BaseName, s.Repository.DefaultBranch)
	if order.Base, err = s.baseCommit(ctx, order.BaseName); err != nil {
		return err
	}
	if f.Parent != 0 {
		if err := s.waitFor(ctx, f.Parent); err != nil {
			return err
		}
	}
	trusted, err := s.settingsCommit(ctx, f, order.Base)
	if err != nil {
		return err
	}
	conventions, err := s.conventions(ctx, order, trusted)
	if err != nil {
		return err
	}
	if err := s.chooseBranch(ctx, f, order.Request.Title, conventions.Templates.Branch); err != nil {
		return err
	}
	if order.Request.Branch, err = s.localBranch(f.Branch); err != nil {
		return err
	}
	job, err := s.job(ctx, trusted, f)
	if err != nil {
		return err
	}
	if f.PullRequest == 0 {
		s.pull = nil
	}
	s.parent = nil
	return s.drive(ctx, job, f, func(ctx context.Context, job pipeline.Job) (*record.Record, error) {
		return pipeline.Start(ctx, job, order)
	})
}
