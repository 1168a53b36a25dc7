package issue

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline"
)

// revising turns a command into tasks, and owes a reply in each of their threads, or else one comment.
func (m *session) revising(c inbox.Command, reason string, tasks []inbox.Task) *step {
	if len(m.record.Revisions) >= maxRevisions {
		return m.declining(c, fmt.Sprintf("This run has had %d revisions, which is the limit.", maxRevisions))
	}
	return &step{key: c.Key, model: true, do: func(ctx context.Context) error {
		return m.revise(ctx, reason, tasks, func(r *audit.Record) { owe(r, c, tasks) })
	}}
}

func owe(r *audit.Record, c inbox.Command, tasks []inbox.Task) {
	taking(c.Key)(r)
	f, before := r.Forge, len(r.Forge.Replies)
	for i, task := range tasks {
		for _, thread := range task.Threads {
			f.Replies = append(f.Replies, audit.Reply{Key: fmt.Sprintf("%s-%d", c.Key, thread), On: c.On, Thread: thread, TaskID: r.CurrentTasks()[i].ID})
		}
	}
	if len(f.Replies) == before {
		f.Replies = append(f.Replies, audit.Reply{Key: c.Key, On: c.On, Thread: c.Thread})
	}
}

// revise builds tasks on the branch as the forge has it.
func (m *session) revise(ctx context.Context, reason string, tasks []inbox.Task, mark func(*audit.Record)) error {
	revision := pipeline.Revision{Reason: reason}
	for _, task := range tasks {
		revision.Tasks = append(revision.Tasks, task.Task)
	}
	if m.moved() || m.record.Head == "" { // with no commit of its own, a run has its predecessor's pull request
		revision.Tip = m.tip
	}
	job, err := m.continuing(ctx, func(r *audit.Record) {
		if mark(r); revision.Tip != "" {
			r.Forge.Pushed = revision.Tip
		}
	})
	if err == nil && !m.record.Finished() {
		err = m.annotate(ctx, abandon)
	}
	if err != nil {
		return err
	}
	id := m.record.RunID
	return m.drive(ctx, job, m.record.Forge, func(ctx context.Context, job pipeline.Job) (*audit.Record, error) {
		return pipeline.Revise(ctx, job, id, revision)
	})
}

// abandon gives up a revision that a person stopped, to make room for the next.
func abandon(r *audit.Record) {
	r.Outcome = audit.Failed
	for _, result := range r.CurrentResults() {
		if result.Status == audit.StatusRunning {
			result.Status, result.Reason = audit.StatusSkipped, "a maintainer stopped it"
		}
	}
}

// unfinished is another try at what failed.
func unfinished(r *audit.Record) (tasks []inbox.Task) {
	for _, task := range r.CurrentTasks() {
		if result := r.Result(task.ID); result != nil && result.Status == audit.StatusFailed {
			tasks = append(tasks, inbox.Task{Task: task})
		}
	}
	if len(tasks) == 0 {
		tasks = []inbox.Task{{Task: audit.Task{Title: "Make the checks pass", Description: "The change fails its checks.\n\n" + text.Fence("", r.Reason)}}}
	}
	return tasks
}

// redoing makes the latest tasks again on top of what people pushed meanwhile. Nothing is merged or rebased,
// because only what was built and checked together may be pushed.
func (m *session) redoing() *step {
	var tasks []inbox.Task
	for _, task := range m.record.CurrentTasks() {
		if task.Kind == "" || task.Kind == audit.KindRevision {
			tasks = append(tasks, inbox.Task{Task: task})
		}
	}
	return &step{key: "redo " + m.tip, model: true, do: func(ctx context.Context) error {
		if len(m.record.Revisions) >= maxRevisions {
			return fmt.Errorf("someone pushed to %s meanwhile, and this run has had its %d revisions: start a new one", m.record.Forge.Branch, maxRevisions)
		}
		return m.revise(ctx, "Someone pushed to the branch meanwhile, so the tasks were done again on top of that.", tasks, func(r *audit.Record) {
			for n, reply := range r.Forge.Replies {
				if i := slices.IndexFunc(tasks, func(t inbox.Task) bool { return t.ID == reply.TaskID }); i >= 0 {
					r.Forge.Replies[n].TaskID = r.CurrentTasks()[i].ID
				}
			}
		})
	}}
}

// correcting answers a CI failure on the run's own last commit. A run that failed by itself says so already.
func (m *session) correcting(ctx context.Context) (*step, error) {
	r := m.record
	if r == nil || m.pull == nil || m.closed() || r.Forge.Stopped || m.tip != r.Head || !slices.Contains(r.Commits(), m.tip) ||
		!r.Finished() || r.Outcome == audit.Failed && r.Forge.CICorrections == 0 {
		return nil, nil
	}
	failed, err := m.inbox.FailedCI(ctx, m.tip, m.Workflow)
	if m.event.Kind != forge.CICompleted && (errors.Is(err, forge.ErrPermission) || errors.Is(err, forge.ErrNotFound)) {
		return nil, nil // a workflow that is not told of CI need not be allowed to read it
	}
	for _, run := range failed {
		c := inbox.Command{Key: inbox.CIKey(run), On: m.pull.Number}
		if m.tried[c.Key] || slices.Contains(r.Forge.Answered, c.Key) {
			continue
		}
		s, err := m.correction(ctx, c, run)
		return m.untried(s), err
	}
	return nil, err
}

func (m *session) correction(ctx context.Context, c inbox.Command, run forge.CIRun) (*step, error) {
	r, name := m.record, "CI ("+pipeline.Plain(run.Name)+")"
	base, err := m.baseCommit(ctx, r.BaseName)
	if err != nil {
		return nil, err
	}
	switch before, err := m.inbox.FailsOn(ctx, run, base, r.Base); {
	case err != nil:
		return nil, err
	case before:
		return m.declining(c, name+" fails on the base branch too, so Pullwright leaves it alone."), nil
	case r.Forge.CICorrections >= maxCICorrections || len(r.Revisions) >= maxRevisions:
		return m.declining(c, fmt.Sprintf("%s fails after %s, and gets no more. To go on, comment `/pullwright fix` with a hint.",
			name, text.Count(r.Forge.CICorrections, "correction"))), nil
	}
	tasks, err := m.inbox.Correction(ctx, run)
	if err != nil {
		return nil, err
	}
	if len(tasks) == 0 {
		return m.declining(c, name+" failed, and left no log to work from."), nil
	}
	return &step{key: c.Key, model: true, do: func(ctx context.Context) error {
		return m.revise(ctx, "CI failed: "+run.Name, tasks, func(r *audit.Record) {
			owe(r, c, tasks)
			r.Forge.CICorrections++
		})
	}}, nil
}
