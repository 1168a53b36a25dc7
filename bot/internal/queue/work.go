package queue

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river"
)

const (
	maxCostly  = 8
	costlyMark = "the work failed: "
	// A job that finds its subject claimed asks again after a tenth of its age, within these bounds.
	minWait, maxWait = time.Second, 30 * time.Second
)

// ErrBusy says that another job has the subject. Returned by Work, it makes the job wait, at no cost in attempts.
var ErrBusy = errors.New("another job is at work on this")

// Costly marks the error of an attempt that did real work, or that is likely to come again. A job gets few of those.
func Costly(err error) error { return fmt.Errorf(costlyMark+"%w", err) }

// Turn is one attempt at a job.
type Turn struct {
	Job
	ID int64
	// Again is set if an earlier attempt failed, was interrupted, or died with its worker.
	Again bool
	// Last is set if the job may be given up after this attempt.
	Last bool

	queue   *Queue
	claimed bool
}

// Claim gives the job a subject to itself, until Work returns or the worker dies. It may fail with ErrBusy.
func (t *Turn) Claim(ctx context.Context, subject string) error {
	d := t.queue.database
	_, err := d.change(ctx, `DELETE FROM pullwright_claim_v1 WHERE job = $1
		OR NOT EXISTS (SELECT 1 FROM river_job WHERE id = job AND state = 'running')`, t.ID)
	if err != nil {
		return err
	}
	t.claimed, err = d.change(ctx, `INSERT INTO pullwright_claim_v1 (subject, job) VALUES ($1, $2) ON CONFLICT DO NOTHING`, subject, t.ID)
	if err == nil && !t.claimed {
		return ErrBusy
	}
	return err
}

// Claimed reports whether a running job has a subject.
func (q *Queue) Claimed(ctx context.Context, subject string) (claimed bool, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM pullwright_claim_v1 JOIN river_job ON id = job
		WHERE subject = $1 AND state = 'running')`, subject).Scan(&claimed)
	return claimed, err
}

type worker struct {
	river.WorkerDefaults[args]
	queue *Queue
}

func (*worker) NextRetry(job *river.Job[args]) time.Time {
	return time.Now().Add(min(time.Second<<min(job.Attempt, 10), maxBackoff))
}

func (w *worker) Work(_ context.Context, job *river.Job[args]) error {
	q := w.queue
	if job.Args.Version != formatVersion {
		return fmt.Errorf("the job has format %d, and this Pullwright reads %d: update it", job.Args.Version, formatVersion)
	}
	turn := &Turn{Job: job.Args.Job, ID: job.ID, Again: job.Args.Resumed || job.Attempt > 1, queue: q}
	turn.Last = costlyAttempts(job)+1 >= maxCostly || job.Attempt >= maxAttempts
	ctx, cancel := context.WithCancel(q.working)
	defer cancel()
	defer q.beat(job.ID, cancel)()
	err := q.Work(ctx, turn)

	last, cancel := context.WithTimeout(q.open, storeTimeout)
	defer cancel()
	if turn.claimed {
		_, _ = q.change(last, `DELETE FROM pullwright_claim_v1 WHERE job = $1`, job.ID) // or else it lapses when River has noted the job's end
	}
	switch {
	case ctx.Err() != nil:
		return q.handOver(last, job.ID, job.Args)
	case errors.Is(err, ErrBusy):
		return river.JobSnooze(min(max(time.Since(job.CreatedAt)/10, minWait), maxWait))
	case err != nil && strings.HasPrefix(err.Error(), costlyMark) && costlyAttempts(job)+1 >= maxCostly:
		q.Log.Error("job given up", "job", job.ID, "repo", turn.Repo, "number", turn.Number)
		return river.JobCancel(err)
	}
	return err
}

func costlyAttempts(job *river.Job[args]) (n int) {
	for _, failure := range job.Errors {
		if strings.HasPrefix(failure.Error, costlyMark) {
			n++
		}
	}
	return n
}
