package issue

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/pipeline"
)

// ending is why a run was cancelled, in the words of its record.
type ending string

func (e ending) Error() string { return string(e) }

const (
	errStopped ending = "A maintainer stopped the run. What was done is kept."
	errClosed  ending = "The pull request was closed."
)

func (m *session) job(ctx context.Context, base string, f *audit.Forge) (pipeline.Job, error) {
	job, err := m.NewJob(ctx, base)
	m.private = job.Private
	if err == nil && job.Settings.Lessons && !m.tried[lessonsKey] {
		m.tried[lessonsKey] = true
		m.exchangeLessons(ctx)
	}
	job.Settings.Seed += f.Runs - 1 // with the same seed, another try would be the same try
	return job, err
}

// continuing is the job for a run that exists. Its settings are those of the base branch today.
func (m *session) continuing(ctx context.Context, mark func(*audit.Record)) (pipeline.Job, error) {
	base, err := m.baseCommit(ctx, m.record.BaseName)
	if err == nil && m.record.Base != "" { // a record with no commit yet does not bring its base into a shallow clone
		err = m.Remote.FetchCommit(ctx, m.record.Base)
	}
	if err != nil {
		return pipeline.Job{}, err
	}
	job, err := m.job(ctx, base, m.record.Forge)
	job.Mark = func(r *audit.Record) {
		r.Forge.Stopped = false
		sign(r)
		mark(r)
	}
	return job, err
}

// drive runs the pipeline with every save pushed and shown, until it ends or someone stops it.
func (m *session) drive(ctx context.Context, job pipeline.Job, f *audit.Forge, run func(context.Context, pipeline.Job) (*audit.Record, error)) error {
	job.Publish = m.publisher(ctx)
	emit := job.Emit
	job.Emit = func(e event.Event) {
		emit(e)
		if saved, ok := e.(event.Saved); ok && !m.lost {
			m.record = saved.Record
			m.showProgress(ctx, post.Status(saved.Record, m.pull, nil))
		}
	}
	running, cancel := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	if m.Poll > 0 {
		pull, filter := f.PullRequest, inbox.Filter{Since: f.Since, Answered: slices.Clone(f.Answered)}
		watcher.Go(func() { cancel(m.watch(running, pull, filter)) })
	}
	record, err := run(running, job)
	cancel(nil)
	watcher.Wait()
	if record != nil {
		m.record, m.worked = record, true
	}
	return err
}

// watch returns when the run is to end. A look that fails is made up for by the next.
func (m *session) watch(ctx context.Context, pull int, filter inbox.Filter) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(m.Poll):
		}
		commands, _ := m.inbox.Conversation(ctx, m.issue, pull, filter)
		if slices.ContainsFunc(commands, func(c inbox.Command) bool { return c.Verb == words.Stop }) {
			return errStopped
		}
		if pull == 0 {
			continue
		}
		if now, err := m.Forge.Pull(ctx, pull); err == nil && !now.Open {
			return errClosed
		}
	}
}

// resume goes on with the run. Without a note it accepts a plan that waits.
func (m *session) resume(ctx context.Context, note string, mark func(*audit.Record)) error {
	// Commits that are not yet pushed cannot follow people's. They are made again when the run is delivered.
	follow := m.moved() && m.record.Head == m.record.Forge.Pushed && m.record.Head != ""
	job, err := m.continuing(ctx, func(r *audit.Record) {
		if mark(r); follow {
			r.Forge.Pushed = m.tip
		}
	})
	if err != nil {
		return err
	}
	if follow {
		job.Tip = m.tip
	}
	id := m.record.RunID
	return m.drive(ctx, job, m.record.Forge, func(ctx context.Context, job pipeline.Job) (*audit.Record, error) {
		return pipeline.Resume(ctx, job, id, note)
	})
}

// answer continues a quarantined run with what the writer, and others before them, have said since it began.
func (m *session) answer(ctx context.Context, c inbox.Command) error {
	issue, err := m.Forge.Issue(ctx, m.issue)
	if err != nil {
		return err
	}
	remarks, keys, err := m.inbox.Remarks(ctx, issue, c.At, m.filter().Skips)
	if err != nil {
		return err
	}
	note := strings.TrimSpace(remarks + "\n\n" + c.Note)
	if note == "" {
		return m.declining(c, "The questions need an answer first: a comment, or `/pullwright retry NOTE`.").do(ctx)
	}
	return m.resume(ctx, note, taking(append(keys, c.Key)...))
}

// annotate saves and pushes a change to the record.
func (m *session) annotate(ctx context.Context, mark func(*audit.Record)) error {
	record, err := pipeline.Annotate(pipeline.Job{Repo: m.Repo, Publish: m.publisher(ctx)}, m.record.RunID, func(r *audit.Record) {
		sign(r)
		mark(r)
	})
	if err == nil {
		m.record = record
	}
	return err
}
