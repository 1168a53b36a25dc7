package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue"
	"github.com/pullwright/pullwright/bot/internal/queue"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/text"
)

// enqueue stores an event under the names of its Go fields. A test pins those that the handler reads.
func (s *service) enqueue(ctx context.Context, key, repo string, e forge.Event) (isNew bool, err error) {
	data, err := json.Marshal(e)
	if err != nil {
		return false, err
	}
	if isNew, err = s.queue.Add(ctx, queue.Job{Key: key, Repo: repo, Number: e.Number, What: text.Line(e.Name, 100), Data: data}); isNew {
		s.noteLabel(repo, e)
	}
	return isNew, err
}

// job is one turn of the queue, and what its events have told so far.
type job struct {
	*service
	turn     *queue.Turn
	log      *slog.Logger
	run      string
	branches map[string]bool
}

func (s *service) work(ctx context.Context, turn *queue.Turn) error {
	j := &job{service: s, turn: turn, branches: map[string]bool{}}
	j.log = s.Log.With("job", turn.ID, "repo", turn.Repo, "number", turn.Number, "event", turn.What)
	start := time.Now()
	working, suspend := context.WithCancelCause(context.WithoutCancel(ctx))
	defer suspend(nil)
	defer context.AfterFunc(ctx, func() { suspend(issue.ErrSuspended) })()
	outcome, err := j.handle(working)
	if errors.Is(err, queue.ErrBusy) {
		return err
	}
	log := j.log.With("seconds", time.Since(start).Round(time.Millisecond).Seconds())
	if r := outcome.Record; r != nil {
		s.metrics.runs.WithLabelValues(string(r.Outcome)).Inc()
		s.metrics.running.Observe(time.Since(start).Seconds())
		if log = log.With("run", r.RunID, "outcome", r.Outcome); outcome.Pull != nil {
			log = log.With("pull_request", outcome.Pull.Number)
		}
	}
	switch {
	case ctx.Err() != nil:
		s.metrics.jobs.WithLabelValues("interrupted").Inc()
		log.Info("job interrupted")
	case err != nil:
		s.metrics.jobs.WithLabelValues("error").Inc()
		log.Error("job failed", "error", err)
		// While the forge or the model server is down, a job fails before it has done anything.
		if outcome.Record != nil && !errors.Is(err, forge.ErrUnavailable) && !errors.Is(err, forge.ErrRateLimited) || errors.Is(err, forge.ErrNotFound) {
			return queue.Costly(err)
		}
	default:
		s.metrics.jobs.WithLabelValues("done").Inc()
		log.Info("job done")
	}
	return err
}

func (j *job) handle(ctx context.Context) (none issue.Outcome, err error) {
	name := j.turn.Repo
	repo, allowed := j.Repos[name]
	if !allowed {
		return none, fmt.Errorf("%s is not in this worker's --allow: give all workers of one database the same list", name)
	}
	var e forge.Event
	if err := json.Unmarshal(j.turn.Data, &e); err != nil {
		return none, queue.Costly(err)
	}
	clone, err := j.clones[name].open(ctx)
	if err != nil {
		return none, err
	}
	defer j.clones[name].close(clone)
	d, err := repo.Handler(ctx, clone, j.note)
	if err != nil {
		return none, err
	}
	d.Label, d.Poll = j.Label, j.Interval
	d.Enqueue = func(ctx context.Context, key string, e forge.Event) error {
		_, err := j.enqueue(ctx, name+" "+key, name, e)
		return err
	}
	subject, err := d.Subject(ctx, e)
	if err != nil {
		return none, err
	}
	if subject == "" {
		subject = fmt.Sprint("pulls/", e.Number)
	}
	if err := j.turn.Claim(ctx, name+" "+subject); err != nil {
		return none, err
	}
	defer func() {
		if err := dropBranches(context.WithoutCancel(ctx), clone, j.branches); err != nil {
			j.log.Warn("cannot delete a local branch", "error", err)
		}
	}()
	if j.turn.Again {
		return d.Recover(ctx, e)
	}
	return d.Handle(ctx, e)
}

// note reads a run's events for the log and the metrics.
func (j *job) note(e event.Event) {
	switch e := e.(type) {
	case event.Notice:
		j.log.Info("notice", "text", e.Text)
	case event.Called:
		j.metrics.called(e.Call)
	case event.Saved:
		r := e.Record
		if r.Branch != "" {
			j.branches[r.Branch] = true
		}
		if r.RunID != j.run && r.Outcome == audit.Running {
			j.run = r.RunID
			j.log.Info("run in progress", "run", r.RunID, "again", j.turn.Again)
		}
	}
}
