// Package queue keeps jobs in River, on SQLite or PostgreSQL, and adds what River lacks for jobs that last hours:
// a heartbeat, by which a dead worker is told from a slow one, and a claim, by which jobs take turns at one issue.
package queue

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

const (
	// formatVersion is that of args.
	formatVersion = 1
	// remembered is how long the key of a finished job keeps a repeat out. GitHub redelivers for three days.
	remembered = 7 * 24 * time.Hour
	// With these, a job is tried for about a day.
	maxAttempts = 300
	maxBackoff  = 5 * time.Minute
)

// Options say where the jobs are kept, and who does them.
type Options struct {
	// URL is that of PostgreSQL. Without one the jobs are in the SQLite database File, which no other process may use.
	URL, File string
	Workers   int
	// Lease is how long a job may be silent before its worker counts as dead.
	Lease time.Duration
	// Work does a job. After an error the job is tried again; see also Costly and ErrBusy.
	Work func(context.Context, *Turn) error
	Log  *slog.Logger
}

// Job is something to do. Of several with one Key, only the first is stored.
type Job struct {
	Key    string `json:"key" river:"unique"`
	Repo   string `json:"repo"`
	Number int    `json:"number,omitempty"`
	What   string `json:"what"`
	// Data is stored as base64, since PostgreSQL refuses JSON that holds a NUL.
	Data []byte `json:"data"`
	// Title is the issue's, and Purpose says what the job is for. Both are for people.
	Title   string `json:"title,omitempty"`
	Purpose string `json:"purpose,omitempty"`
}

// args is a job as it is stored.
type args struct {
	Version int `json:"version"`
	Job
	// Resumed marks the successor of a job that did not end. Deaths counts the workers that died of it, or with it.
	Resumed bool `json:"resumed,omitempty"`
	Deaths  int  `json:"deaths,omitempty"`
}

func (args) Kind() string { return "pullwright_event" }

// InsertOpts puts a run that has begun before those that have not.
func (a args) InsertOpts() river.InsertOpts {
	opts := river.InsertOpts{Priority: 2, UniqueOpts: river.UniqueOpts{ByArgs: true}}
	if a.Resumed {
		opts.Priority = 1
	}
	return opts
}

// client is what River's clients for the two databases share.
type client interface {
	Start(context.Context) error
	Stop(context.Context) error
	InsertMany(context.Context, []river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
	JobGet(context.Context, int64) (*rivertype.JobRow, error)
	JobList(context.Context, *river.JobListParams) (*river.JobListResult, error)
}

// Queue is safe for concurrent use.
type Queue struct {
	Options
	*database
	additions chan *addition

	// open ends with Close, and working when the jobs in hand are to stop.
	open, working    context.Context
	close, interrupt context.CancelFunc
	background       sync.WaitGroup
}

// Open connects, and makes or updates the tables. Jobs can be added at once, and are done after Start.
func Open(ctx context.Context, o Options) (*Queue, error) {
	q := &Queue{Options: o, additions: make(chan *addition, maxBatch)}
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{queue: q})
	config := &river.Config{
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: o.Workers}}, Workers: workers,
		JobTimeout:  -1, // this also keeps River's own rescuer away
		MaxAttempts: maxAttempts, CompletedJobRetentionPeriod: remembered,
		Logger: slog.New(warnings{o.Log.Handler()}),
	}
	var err error
	if o.URL == "" {
		q.database, err = openSQLite(ctx, o.File, config)
	} else {
		q.database, err = openPostgres(ctx, o.URL, config)
	}
	if err != nil {
		return nil, err
	}
	q.open, q.close = context.WithCancel(context.WithoutCancel(ctx))
	q.working, q.interrupt = context.WithCancel(q.open)
	q.background.Go(q.store)
	return q, nil
}

// Start begins to do jobs, first of all those of dead workers.
func (q *Queue) Start(ctx context.Context) error {
	silence := q.Lease
	if q.URL == "" {
		silence = -time.Hour // whoever ran a job before was an earlier process
	}
	if err := q.rescue(ctx, silence); err != nil {
		return err
	}
	q.background.Go(q.watch)
	return q.river.Start(q.open)
}

// Drain takes no more jobs, and returns when those in hand have ended. After patience it interrupts them,
// and they go back to the queue. Jobs can still be added.
func (q *Queue) Drain(patience time.Duration) error {
	defer time.AfterFunc(patience, q.interrupt).Stop()
	return q.river.Stop(q.open)
}

// Close follows Drain, if the queue was started.
func (q *Queue) Close() error {
	q.close()
	q.background.Wait()
	return q.disconnect()
}

// Ping reports whether the database answers.
func (q *Queue) Ping(ctx context.Context) error {
	err := q.db.QueryRowContext(ctx, `SELECT id FROM river_job LIMIT 1`).Scan(new(int64))
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// warnings keeps River's account of its routine out of the log.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
