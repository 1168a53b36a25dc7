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
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

// ending is why a run was cancelled, in the words of its record.
type ending string

func (e ending) Error() string { return string(e) }

const (
	errStopped ending = "A maintainer stopped the run. What was done is kept."
	errClosed  ending = "The pull request was closed."
)

func (s *session) job(ctx context.Context, base string, f *record.Forge) (pipeline.Job, error) {
	job, err := s.NewJob(ctx, base)
	s.private = job.Private
	if err == nil && job.Settings.Lessons && !s.tried[lessonsKey] {
		s.tried[lessonsKey] = true
		s.exchangeLessons(ctx)
	}
	job.Settings.Seed += f.Runs - 1 // with the same seed, another try would be the same try
	return job, err
}

// continuing is the job for a run that exists. Its settings are those of the base branch today.
func (s *session) continuing(ctx context.Context, withModel bool, mark func(*record.Record)) (job pipeline.Job, err error) {
	base, err := s.settingsCommit(ctx, s.record.Forge, "")
	if err == nil && s.record.Base != "" { // a record with no commit yet does not bring its base into a shallow clone
		err = s.Remote.FetchCommit(ctx, s.record.Base)
	}
	switch {
	case err != nil:
	case withModel:
		job, err = s.job(ctx, base, s.record.Forge)
	default:
		job, err = s.ModelFreeJob(base)
		s.private = job.Private
	}
	job.Mark = func(r *record.Record) {
		r.Forge.Stopped = false
		sign(r)
		mark(r)
	}
	return job, err
}

// drive runs the pipeline with every save pushed and shown, until it ends or someone stops it.
func (s *session) drive(ctx context.Context, job pipeline.Job, f *record.Forge, run func(context.Context, pipeline.Job) (*record.Record, error)) error {
	job.Publish = s.publisher(ctx)
	emit := job.Emit
	job.Emit = func(e event.Event) {
		emit(e)
		if saved, ok := e.(event.Saved); ok && !s.lost {
			s.record = saved.Record
			s.showProgress(ctx, post.Status(saved.Record, s.pull, nil, false))
		}
	}
	running, cancel := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	if s.Poll > 0 {
		pull, filter := f.PullRequest, inbox.Filter{Since: f.Since, Answered: slices.Clone(f.Answered)}
		watcher.Go(func() { cancel(s.watch(running, pull, filter)) })
	}
	rec, err := run(running, job)
	cancel(nil)
	watcher.Wait()
	if rec != nil {
		s.record, s.worked = rec, true
	}
	return err
}

// watch returns when the run is to end. A look that fails is made up for by the next.
func (s *session) watch(ctx context.Context, pull int, filter inbox.Filter) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(s.Poll):
		}
		commands, _ := s.inbox.Conversation(ctx, s.issue, pull, filter)
		if slices.ContainsFunc(commands, func(c inbox.Command) bool { return c.Verb == words.Stop }) {
			return errStopped
		}
		if pull == 0 {
			continue
		}
		if now, err := s.Forge.Pull(ctx, pull); err == nil && !now.Open {
			return errClosed
		}
	}
}

// resume goes on with the run. Without a note it accepts a plan that waits.
func (s *session) resume(ctx context.Context, note string, mark func(*record.Record)) error {
	// Commits that are not yet pushed cannot follow people's. They are made again when the run is delivered.
	follow := s.moved() && s.record.Head == s.record.Forge.Pushed && s.record.Head != ""
	job, err := s.continuing(ctx, true, func(r *record.Record) {
		if mark(r); follow {
			r.Forge.Pushed = s.tip
		}
	})
	if err != nil {
		return err
	}
	if follow {
		job.Tip = s.tip
	}
	id := s.record.RunID
	return s.drive(ctx, job, s.record.Forge, func(ctx context.Context, job pipeline.Job) (*record.Record, error) {
		return pipeline.Resume(ctx, job, id, note)
	})
}

// answer continues a run that has asked questions, with what the writer, and others before them, have said since it began.
func (s *session) answer(ctx context.Context, c inbox.Command) error {
	issue, err := s.Forge.Issue(ctx, s.issue)
	if err != nil {
		return err
	}
	remarks, keys, err := s.inbox.Remarks(ctx, issue, c.At, s.filter().Skips)
	if err != nil {
		return err
	}
	note := strings.TrimSpace(remarks + "\n\n" + c.Note)
	if note == "" {
		return s.save(ctx, answer(doReply, c, "The questions need an answer first: a comment, or `/pullwright retry NOTE`."))
	}
	return s.resume(ctx, note, taking(append(keys, c.Key)...))
}

// annotate saves and pushes a change to the record.
func (s *session) annotate(ctx context.Context, mark func(*record.Record)) error {
	rec, err := pipeline.Annotate(pipeline.Job{Repo: s.Repo, Publish: s.publisher(ctx)}, s.record.RunID, func(r *record.Record) {
		sign(r)
		mark(r)
	})
	if err == nil {
		s.record = rec
	}
	return err
}
