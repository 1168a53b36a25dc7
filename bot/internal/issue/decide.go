package issue

import (
	"context"
	"slices"

	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline"
)

// These bound what one issue can cost, whoever or whatever keeps asking.
const (
	maxRuns          = 10
	maxPasses        = 10
	maxRevisions     = 20
	maxCICorrections = 2
)

// next returns the most pressing step that this job has not tried, or nil. It only reads.
func (m *session) next(ctx context.Context) (*step, error) {
	if s, err := m.labelled(ctx); s != nil || err != nil {
		return s, err
	}
	pending, err := m.pending(ctx)
	if err != nil {
		return nil, err
	}
	if m.record != nil {
		if s := m.untried(m.ending(), m.stopping(pending), m.delivering(pending), m.reviving()); s != nil {
			return s, nil
		}
	}
	for i, c := range pending {
		if c.Verb == inbox.Remark && slices.ContainsFunc(pending[i+1:], answers) {
			continue // the last answer takes the earlier ones along
		}
		if s := m.untried(m.answering(c)); s != nil {
			return s, nil
		}
	}
	return m.correcting(ctx)
}

func answers(c inbox.Command) bool { return c.Verb == inbox.Remark || c.Verb == words.Retry }

// untried takes the first step that there is, and that this job has not begun.
func (m *session) untried(steps ...*step) *step {
	for _, s := range steps {
		if s != nil && !m.tried[s.key] {
			m.tried[s.key] = true
			return s
		}
	}
	return nil
}

func (m *session) pending(ctx context.Context) ([]inbox.Command, error) {
	switch {
	case m.record != nil:
		return m.inbox.Pending(ctx, m.issue, m.record.Forge.PullRequest, m.filter())
	case m.tried[heldKey]:
		return nil, nil
	case m.about != nil:
		return m.inbox.Conversation(ctx, 0, m.about.Number, m.filter())
	default:
		return m.inbox.Conversation(ctx, m.issue, 0, m.filter())
	}
}

// ending ends a run whose pull request is closed. A job that is still at work on it then loses its next save.
func (m *session) ending() *step {
	if !m.closed() || m.record.Outcome != audit.Running {
		return nil
	}
	return m.noting("end", func(r *audit.Record) { r.Outcome, r.Reason = audit.Interrupted, errClosed.Error() })
}

// stopping takes the latest stop, which also withdraws what was asked before it.
func (m *session) stopping(pending []inbox.Command) *step {
	for i, c := range slices.Backward(pending) {
		if c.Verb != words.Stop {
			continue
		}
		take := taking(keysOf(pending[:i+1])...)
		if m.closed() || m.record.Finished() && m.record.Forge.Delivered == standing(m.record) {
			return m.replying(c, take, "Nothing is running. Whatever was asked before this comment and not begun is dropped.")
		}
		return m.noting(c.Key, func(r *audit.Record) {
			take(r)
			if r.Forge.Stopped = true; r.Outcome == audit.Running {
				r.Outcome, r.Reason = audit.Interrupted, errStopped.Error()
			}
		})
	}
	return nil
}

// reviving goes on with a run whose job died or failed, when the event that began the work comes again.
// If that job still lives, it loses its next save.
func (m *session) reviving() *step {
	r := m.record
	if !m.repeats() || m.owner || r.Finished() || r.Outcome == audit.NeedsInput || r.Forge.Stopped || m.closed() {
		return nil
	}
	return &step{key: "revive", model: true, do: func(ctx context.Context) error {
		if justBegun, err := m.justBegun(ctx); justBegun || err != nil {
			return err
		}
		return m.resume(ctx, "", taking())
	}}
}

// answering decides what a command means as the run now stands. It is nil for one that has to wait.
func (m *session) answering(c inbox.Command) *step {
	switch {
	case m.record == nil && m.about != nil && m.about.Fork:
		return m.declining(c, "This pull request comes from a fork, which Pullwright cannot push to. It changes only the pull requests that it opened.")
	case m.record == nil && m.about != nil:
		return m.declining(c, "Pullwright changes only the pull requests that it opened, and only an issue's latest.")
	case m.record == nil:
		return m.declining(c, "There is no run for this issue. To start one, add the label \""+pipeline.Plain(m.Label)+"\".")
	case m.closed() && c.Verb == inbox.Remark:
		return nil
	case m.closed():
		return m.declining(c, "This run ended when its pull request was closed. To start afresh, remove the label and add it again.")
	}
	switch c.Verb {
	case words.Approve:
		if !m.waiting() {
			return m.declining(c, "No plan is waiting for approval.")
		}
		return m.resuming(c.Key, "", c.Key)
	case inbox.Remark:
		return m.amending(c)
	case words.Retry:
		return m.retrying(c)
	case words.Fix:
		return m.fixing(c)
	case words.Update:
		return m.updating(c)
	case words.Rebuild:
		return m.rebuilding(c)
	}
	return m.declining(c, "The commands are `/pullwright` with `approve`, `retry [NOTE]`, `fix NOTE`, `update`, `rebuild [NOTE]` or `stop`.")
}

func (m *session) retrying(c inbox.Command) *step {
	r := m.record
	switch {
	case c.Note == "" && r.Forge.Stopped && (r.Finished() || r.Outcome == audit.NeedsInput):
		return m.noting(c.Key, func(r *audit.Record) { taking(c.Key)(r); r.Forge.Stopped = false })
	case m.asking() || c.Note != "" && !r.Finished() && len(r.Results) == 0:
		return m.amending(c)
	case m.waiting():
		return m.declining(c, "The plan is waiting. Comment `/pullwright approve` to build it, or `/pullwright retry NOTE` to amend it.")
	case c.Note == "" && !r.Finished():
		return m.resuming(c.Key, "", c.Key)
	case m.pull == nil:
		return m.restarting(c)
	case c.Note != "":
		return m.fixing(c)
	case r.Outcome == audit.Passed:
		return m.declining(c, "This run has passed. To have something changed, comment `/pullwright fix NOTE`.")
	}
	return m.revising(c, "A maintainer asked for another try.", unfinished(r))
}

func (m *session) fixing(c inbox.Command) *step {
	tasks := c.Tasks()
	switch r := m.record; {
	case len(tasks) == 0:
		return m.declining(c, "Say what to change: `/pullwright fix NOTE`, or a review with comments.")
	case m.pull == nil || r.Outcome == audit.NeedsInput && c.On == m.issue:
		return m.retrying(c)
	case r.Outcome == audit.NeedsInput:
		return nil
	case !r.Finished() && (!r.Forge.Stopped || len(r.Revisions) == 0):
		return m.resuming("before "+c.Key, "")
	}
	return m.revising(c, c.By.Login+" asked for changes.", tasks)
}

// amending plans again with a note. To a run's questions, the answer is all that has been remarked since it began.
func (m *session) amending(c inbox.Command) *step {
	if len(m.record.Planning) >= maxPasses {
		return m.declining(c, "This request has been planned as often as one run allows. Put the answers in the issue, then remove the label and add it again.")
	}
	if !m.asking() || m.issue == 0 {
		return m.resuming(c.Key, c.Note, c.Key)
	}
	return &step{key: c.Key, model: true, do: func(ctx context.Context) error { return m.answer(ctx, c) }}
}

func (m *session) resuming(key, note string, takes ...string) *step {
	return &step{key: key, model: true, do: func(ctx context.Context) error { return m.resume(ctx, note, taking(takes...)) }}
}

// noting is a step that only changes the record.
func (m *session) noting(key string, mark func(*audit.Record)) *step {
	return &step{key: key, mark: mark, do: func(ctx context.Context) error { return m.annotate(ctx, mark) }}
}

func (m *session) declining(c inbox.Command, why string) *step {
	return m.replying(c, taking(c.Key), why)
}

// replying takes a command before it replies, so that only the job that took it does. While another job has
// the run, the reply is left to that one, which a save here would stop.
func (m *session) replying(c inbox.Command, mark func(*audit.Record), body string) *step {
	if m.record != nil && m.record.Outcome == audit.Running {
		return nil
	}
	return &step{key: c.Key, mark: mark, do: func(ctx context.Context) error {
		if m.record != nil {
			if err := m.annotate(ctx, mark); err != nil {
				return err
			}
		}
		return m.say(ctx, audit.Reply{Key: c.Key, On: c.On, Thread: c.Thread}, body)
	}}
}
