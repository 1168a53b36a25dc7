package issue

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

// updateFor updates for a command or, without one, again, because people's commits overtook the last update.
func (s *session) updateFor(ctx context.Context, a *action) error {
	c := a.command
	err := s.update(ctx, func(r *record.Record) {
		if take(r, a.takes...); c.Key != "" {
			oweUpdate(r, c, "")
		}
	})
	switch refused, ok := errors.AsType[*pipeline.NotUpdated](err); {
	case ok && c.Key == "":
		return fmt.Errorf("someone pushed during the update, and %w. Merge the base branch into this one yourself, and push", err)
	case ok:
		s.notice("%s", refused.Sentence())
		return s.save(ctx, answer(doReply, c, post.NotUpdated(refused, s.ours())))
	}
	return unlessStopped(ctx, err)
}

func oweUpdate(r *record.Record, c inbox.Command, postscript string) {
	reply := replyTo(c, postscript)
	reply.Update = true
	r.Forge.Replies = append(r.Forge.Replies, reply)
}

// unlessStopped drops the error of work that a stop or a closed pull request ended. The next look finds which.
func unlessStopped(ctx context.Context, err error) error {
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return nil
	}
	return err
}

// restack moves the run onto the base of the pull request below. If its commits cannot follow, its base still does.
func (s *session) restack(ctx context.Context, c inbox.Command) error {
	parent := *s.parent
	below, err := s.pullBelow(ctx, parent)
	if err == nil && below != nil {
		err = s.waitFor(ctx, below.Number)
	}
	if err == nil && s.pull != nil && s.pull.Base != parent.Base {
		err = s.Forge.SetBase(ctx, s.pull.Number, parent.Base)
	}
	if err != nil {
		return err
	}
	move := func(r *record.Record) {
		r.BaseName, r.Forge.Parent, r.Forge.Delivered = parent.Base, cmp.Or(below, &forge.Pull{}).Number, ""
	}
	err = s.update(ctx, func(r *record.Record) {
		move(r)
		oweUpdate(r, c, post.ParentMerged(parent))
	})
	refused, ok := errors.AsType[*pipeline.NotUpdated](err)
	if !ok {
		return unlessStopped(ctx, err)
	}
	return s.annotate(ctx, func(r *record.Record) {
		if move(r); !refused.Current && below == nil { // the branch still has that one's commits
			r.Forge.Parent = parent.Number
		}
		r.Forge.Replies = append(r.Forge.Replies, record.Reply{Key: c.Key, On: c.On, Worded: true, Text: post.ParentMerged(parent) + " " + post.NotUpdated(refused, s.ours())})
	})
}

// updateForWorkflows answers a push that GitHub refused as a change to a workflow. A run never makes one, but GitHub
// says the same of a branch that lacks a workflow's change on the base branch. The next look pushes the updated branch.
func (s *session) updateForWorkflows(ctx context.Context, refusal error) error {
	const key = "update for workflows"
	if s.tried[key] {
		return refusal
	}
	s.tried[key] = true
	err := s.update(ctx, taking())
	if notUpdated, ok := errors.AsType[*pipeline.NotUpdated](err); ok && notUpdated.Current {
		return refusal
	} else if ok {
		return fmt.Errorf("%w. An update may mend that, but %w", refusal, err)
	}
	return err
}

// todaysBase fetches the base branch with its history, as a merge needs the commit where the two sides parted.
func (s *session) todaysBase(ctx context.Context) (string, error) {
	if err := s.Remote.Deepen(ctx); err != nil {
		return "", err
	}
	return s.baseCommit(ctx, s.baseName())
}

func (s *session) conflictsWithBase(ctx context.Context) (bool, error) {
	onto, err := s.todaysBase(ctx)
	head := cmp.Or(s.tip, s.record.Head)
	if err != nil || head == "" {
		return false, err
	}
	return pipeline.Conflicts(ctx, s.Repo, s.record, head, onto)
}

// update brings the branch onto its base. It asks for a model only if there is a conflict for one.
func (s *session) update(ctx context.Context, mark func(*record.Record)) error {
	onto, err := s.todaysBase(ctx)
	if err != nil {
		return err
	}
	try := func(withModel bool) error {
		return s.onTip(ctx, withModel, mark, func(ctx context.Context, job pipeline.Job, id string) (*record.Record, error) {
			return pipeline.Update(ctx, job, id, onto, s.baseName())
		})
	}
	err = try(false)
	refused, ok := errors.AsType[*pipeline.NotUpdated](err)
	if !ok || !refused.NeedsModel {
		return err
	}
	version := s.version
	err = try(true)
	if _, said := errors.AsType[*pipeline.NotUpdated](err); err == nil || said || s.version != version || s.lost || errors.Is(err, context.Canceled) {
		return err
	}
	refused.Why = s.public(err).Error()
	return refused
}

// check tests the commits that people have pushed, against as much of the base branch as they have taken in.
func (s *session) check(ctx context.Context) error {
	onto, err := s.todaysBase(ctx)
	if err != nil {
		return err
	}
	was, c := s.record.Verdict, inbox.Command{Key: "check-" + s.tip, On: s.pull.Number}
	err = s.onTip(ctx, false, func(r *record.Record) {
		r.Forge.Replies = append(r.Forge.Replies, record.Reply{Key: c.Key, On: c.On, Was: was})
	}, func(ctx context.Context, job pipeline.Job, id string) (*record.Record, error) {
		return pipeline.Check(ctx, job, id, onto)
	})
	if refused, ok := errors.AsType[*pipeline.NotUpdated](err); ok {
		s.notice("The commit %s was not checked: %s.", record.Short(s.tip), refused.Error())
		return nil
	}
	return unlessStopped(ctx, err)
}

// onTip does work on the branch as the forge has it, whose result is to be delivered.
func (s *session) onTip(ctx context.Context, withModel bool, mark func(*record.Record), work func(context.Context, pipeline.Job, string) (*record.Record, error)) error {
	tip := ""
	if s.moved() {
		tip = s.tip
	}
	job, err := s.continuing(ctx, withModel, func(r *record.Record) {
		mark(r)
		r.Forge.Delivered, r.Forge.Pushed = "", cmp.Or(tip, r.Forge.Pushed)
	})
	if err != nil {
		return err
	}
	job.Tip = tip
	id := s.record.RunID
	return s.drive(ctx, job, s.record.Forge, func(ctx context.Context, job pipeline.Job) (*record.Record, error) { return work(ctx, job, id) })
}

// Update brings a run of this clone that Run began onto the remote's base branch, and delivers it.
func (h *Handler) Update(ctx context.Context, local *record.Record) (Outcome, error) {
	s, err := h.openLocal(ctx, local)
	if err != nil {
		return Outcome{}, err
	}
	if s.stoppedRevision() {
		if err := s.save(ctx, &action{kind: doDrop}); err != nil {
			return Outcome{}, err
		}
	}
	err = s.update(ctx, taking())
	if refused, ok := errors.AsType[*pipeline.NotUpdated](err); ok && !refused.Current {
		return Outcome{}, err
	} else if ok { // an update without --pr may still wait to be pushed
		h.notice("%s", refused.Sentence())
		err = nil
	}
	return s.finish(ctx, err)
}
