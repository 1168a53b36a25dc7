package issue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
)

// defaultAccount is whom a workflow's own token writes as.
const defaultAccount = "github-actions[bot]"

// delivering posts what a run that has come to rest has to show: its pull request and replies, or its questions.
func (m *session) delivering(pending []inbox.Command) *step {
	r, now := m.record, standing(m.record)
	if r.Forge.Delivered == now || r.Forge.Stopped || m.closed() || !r.Finished() && r.Outcome != audit.NeedsInput {
		return nil
	}
	if m.unpushed() && m.moved() {
		if update := r.LastUpdate(); update != nil && update.Results == len(r.Results) && m.descends(m.tip, update.OldHead) {
			return m.updatingAgain()
		}
		return m.redoing()
	}
	// Nobody can have approved a plan that is only now shown, and a bare retry from before now asks for this delivery.
	overtaken := keysOf(slices.DeleteFunc(slices.Clone(pending), func(c inbox.Command) bool {
		return (c.Verb != words.Approve || !m.waiting()) && (c.Verb != words.Retry || c.Note != "")
	}))
	mark := func(r *audit.Record) {
		taking(overtaken...)(r)
		if r.Forge.Delivered = now; r.Finished() {
			r.Forge.Replies = nil
		}
	}
	return &step{key: fmt.Sprint("deliver ", r.RunID, now, m.tip), mark: mark, do: func(ctx context.Context) error { return m.deliver(ctx, mark) }}
}

// changed reports whether the run has anything for a pull request.
func (m *session) changed() bool {
	return m.record.Finished() && m.record.Head != "" && (len(m.record.Files) > 0 || m.pull != nil)
}

func (m *session) unpushed() bool {
	return m.changed() && (m.record.Head != m.record.Forge.Pushed || m.tip == "")
}

// deliver does first what can safely be done twice. Comments follow the save, which only one job wins.
func (m *session) deliver(ctx context.Context, mark func(*audit.Record)) error {
	m.worked = true
	if m.unpushed() {
		if err := m.pushBranch(ctx); errors.Is(err, gitops.ErrMoved) {
			return nil // the next look finds who moved it
		} else if errors.Is(err, gitops.ErrWorkflow) {
			return m.updateForWorkflows(ctx, err)
		} else if err != nil {
			return err
		}
	}
	if m.changed() {
		if err := m.describe(ctx); err != nil {
			return fmt.Errorf("%w. The work is on the branch %s", err, m.record.Forge.Branch)
		}
		if err := m.announce(ctx); err != nil {
			return err
		}
	}
	owed := m.record.Forge.Replies
	err := m.annotate(ctx, func(r *audit.Record) {
		if mark(r); m.pull != nil {
			r.Forge.PullRequest = m.pull.Number
		}
	})
	if err != nil {
		return err
	}
	if err := m.tell(ctx, owed); err != nil {
		return errors.Join(err, m.annotate(ctx, func(r *audit.Record) { r.Forge.Delivered, r.Forge.Replies = "", owed }))
	}
	return nil
}

func (m *session) pushBranch(ctx context.Context) error {
	r := m.record
	if err := m.Remote.Push(ctx, branchRef(r.Forge.Branch), m.tip, r.Head); err != nil {
		return fmt.Errorf("%w. The work is kept in %s", err, gitops.RunRef(r.RunID))
	}
	m.tip = r.Head
	return m.annotate(ctx, func(r *audit.Record) { r.Forge.Pushed = r.Head })
}

// describe opens the pull request or updates it. A forge may count a description's length in its own way.
func (m *session) describe(ctx context.Context) (err error) {
	r := m.record
	form, err := m.form()
	if err != nil {
		return err
	}
	for limit := post.Limit; limit >= post.Limit/8; limit /= 2 {
		body := form + post.Description(r, limit-utf8.RuneCountInString(form), m.self.Login == defaultAccount)
		content := forge.PullContent{Title: post.Title(r), Body: body, Draft: post.Draft(r)}
		var pull forge.Pull
		if pull, err = m.upsertPull(ctx, content); err == nil {
			m.pull = &pull
		}
		if !errors.Is(err, forge.ErrTooLong) {
			break
		}
	}
	return err
}

func (m *session) upsertPull(ctx context.Context, content forge.PullContent) (forge.Pull, error) {
	if m.pull != nil {
		return m.Forge.UpdatePull(ctx, m.pull.Number, content)
	}
	branch := m.record.Forge.Branch
	pull, err := m.Forge.CreatePull(ctx, branch, m.record.BaseName, content)
	if !errors.Is(err, forge.ErrExists) {
		return pull, err
	}
	if pull, err = m.Forge.FindPull(ctx, branch); err != nil {
		return pull, err
	}
	return m.Forge.UpdatePull(ctx, pull.Number, content)
}

func (m *session) tell(ctx context.Context, owed []audit.Reply) error {
	r := m.record
	if !r.Finished() {
		return m.say(ctx, audit.Reply{Key: fmt.Sprintf("ask-%s-%d", r.RunID, len(r.Planning)), On: m.home()}, post.Ask(r))
	}
	for _, reply := range owed {
		body := post.Reply(r, reply.TaskID)
		if reply.Update {
			body = post.Updated(r)
		}
		if err := m.say(ctx, reply, body); err != nil {
			return err
		}
	}
	return nil
}
