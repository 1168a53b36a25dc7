package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue"
	"github.com/pullwright/pullwright/bot/internal/queue"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// purposes say what a webhook's job is for.
var purposes = map[forge.EventKind]string{
	forge.IssueLabeled: "start a run", forge.IssueClosed: "note that it is closed", forge.PullClosed: "note that it is closed",
	forge.CommentCreated: "read the comments", forge.ReviewSubmitted: "read a review", forge.ReviewCommented: "read a review",
	forge.CICompleted: "look at a CI failure", forge.PullPushed: "check new commits",
}

func (s *service) enqueue(ctx context.Context, key, repo string, e forge.Event) (isNew bool, err error) {
	return s.enqueueFor(ctx, purposes[e.Kind], key, repo, e)
}

// enqueueFor stores an event under the names of its Go fields. A test pins those that the handler reads.
func (s *service) enqueueFor(ctx context.Context, purpose, key, repo string, e forge.Event) (isNew bool, err error) {
	data, err := json.Marshal(e)
	if err != nil {
		return false, err
	}
	job := queue.Job{
		Key: key, Repo: repo, Number: e.Number, What: text.Line(e.Name, 100), Data: data,
		Title: text.Line(cmp.Or(e.Issue.Title, e.Pull.Title, e.Run.Name), 300), Purpose: purpose,
	}
	if isNew, err = s.queue.Add(ctx, job); isNew {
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
		j.dropFailed(ctx, outcome.Record)
	}
	return err
}

// dropFailed takes the jobs that were given up off the page, once their run has been advanced or published.
func (j *job) dropFailed(ctx context.Context, r *record.Record) {
	if r == nil || r.Forge == nil {
		return
	}
	numbers := slices.DeleteFunc([]int{r.Forge.Issue, r.Forge.PullRequest}, func(number int) bool { return number == 0 })
	if err := j.queue.DropFailed(ctx, j.turn.Repo, numbers...); err != nil {
		j.log.Warn("cannot remove a job that was given up", "error", err)
	}
}

func (j *job) handle(ctx context.Context) (none issue.Outcome, err error) {
	name := j.turn.Repo
	if _, allowed := j.Repos[name]; !allowed {
		return none, fmt.Errorf("%s is not in this worker's --allow: give all workers of one database the same list", name)
	}
	var e forge.Event
	if err := json.Unmarshal(j.turn.Data, &e); err != nil {
		return none, queue.Costly(err)
	}
	handler, done, err := j.connect(ctx, name, j.note)
	if err != nil {
		return none, err
	}
	defer done()
	handler.Retries = !j.turn.Last
	handler.Enqueue = func(ctx context.Context, key string, e forge.Event) error {
		_, err := j.enqueue(ctx, name+" "+key, name, e)
		return err
	}
	subject, err := handler.Subject(ctx, e)
	if err != nil {
		return none, err
	}
	if subject == "" {
		subject = fmt.Sprint("pulls/", e.Number)
	}
	j.clones[name].peeking.Lock() // a poll that is looking at the subject ends first
	err = j.turn.Claim(ctx, name+" "+subject)
	j.clones[name].peeking.Unlock()
	if err != nil {
		return none, err
	}
	defer func() {
		if err := dropBranches(context.WithoutCancel(ctx), handler.Repo, j.branches); err != nil {
			j.log.Warn("cannot delete a local branch", "error", err)
		}
	}()
	if j.turn.Again {
		return handler.Recover(ctx, e)
	}
	return handler.Handle(ctx, e)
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
		if r.RunID != j.run && r.Outcome == record.Running {
			j.run = r.RunID
			j.log.Info("run in progress", "run", r.RunID, "again", j.turn.Again)
		}
	}
}
