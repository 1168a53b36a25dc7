package issue

import (
	"context"
	"errors"
	"fmt"

	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline"
)

// updating brings the pull request onto its base branch as that is now.
func (m *session) updating(c inbox.Command) *step {
	if m.pull == nil || !m.record.Finished() {
		return m.declining(c, "Only a run that has ended with a pull request can be updated. To finish this one, comment `/pullwright retry`.")
	}
	reply := audit.Reply{Key: c.Key, On: c.On, Thread: c.Thread, Update: true}
	return &step{key: c.Key, mark: taking(c.Key), do: func(ctx context.Context) error {
		err := m.update(ctx, func(r *audit.Record) {
			taking(c.Key)(r)
			r.Forge.Replies = append(r.Forge.Replies, reply)
		})
		if refused, ok := errors.AsType[*pipeline.NotUpdated](err); ok {
			return m.declining(c, post.NotUpdated(refused, m.ours())).do(ctx)
		}
		if errors.Is(err, context.Canceled) && ctx.Err() == nil {
			return nil // the next look finds the stop, or the closed pull request
		}
		return err
	}}
}

// updatingAgain is for an update that people's commits overtook before it was pushed.
func (m *session) updatingAgain() *step {
	return &step{key: "update " + m.tip, do: func(ctx context.Context) error {
		err := m.update(ctx, taking())
		if _, refused := errors.AsType[*pipeline.NotUpdated](err); refused {
			return fmt.Errorf("someone pushed during the update, and %w. Merge the base branch into this one yourself, and push", err)
		}
		return err
	}}
}

// updateForWorkflows answers a push that GitHub refused as a change to a workflow. A run never makes one, but GitHub
// says the same of a branch that lacks a workflow's change on the base branch. The next look pushes the updated branch.
func (m *session) updateForWorkflows(ctx context.Context, refusal error) error {
	const key = "update for workflows"
	if m.tried[key] {
		return refusal
	}
	m.tried[key] = true
	err := m.update(ctx, taking())
	if notUpdated, ok := errors.AsType[*pipeline.NotUpdated](err); ok && notUpdated.Current {
		return refusal
	} else if ok {
		return fmt.Errorf("%w. An update may mend that, but %w", refusal, err)
	}
	return err
}

func (m *session) update(ctx context.Context, mark func(*audit.Record)) error {
	if err := m.Remote.Deepen(ctx); err != nil { // a merge needs the commit where the two sides parted
		return err
	}
	onto, err := m.baseCommit(ctx, m.record.BaseName)
	if err != nil {
		return err
	}
	job, err := m.ModelFreeJob(onto)
	if m.private = job.Private; err != nil {
		return err
	}
	if m.moved() {
		job.Tip = m.tip
	}
	job.Mark = func(r *audit.Record) {
		sign(r)
		mark(r)
		if r.Forge.Stopped, r.Forge.Delivered = false, ""; job.Tip != "" {
			r.Forge.Pushed = job.Tip
		}
	}
	id := m.record.RunID
	return m.drive(ctx, job, m.record.Forge, func(ctx context.Context, job pipeline.Job) (*audit.Record, error) {
		return pipeline.Update(ctx, job, id, onto, "")
	})
}

// rebuilding starts a new run from today's base, on the same branch and pull request.
func (m *session) rebuilding(c inbox.Command) *step {
	if m.shared() {
		return m.declining(c, "This pull request has commits that are not Pullwright's, and a new run would replace them. "+post.MergeByHand)
	}
	return m.restarting(c)
}

// Update brings a run of this clone that Run began onto the remote's base branch, and delivers it.
func (d *Handler) Update(ctx context.Context, local *audit.Record) (Outcome, error) {
	m, err := d.openLocal(ctx, local)
	if err != nil {
		return Outcome{}, err
	}
	err = m.update(ctx, taking())
	if refused, ok := errors.AsType[*pipeline.NotUpdated](err); ok && !refused.Current {
		return Outcome{}, err
	} else if ok { // an update without --pr may still wait to be pushed
		d.notice("%s", refused.Sentence())
		err = nil
	}
	return m.finish(ctx, err)
}
