package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"
)

// River takes a job for dead by its age. Here a running job keeps its attempted_at fresh, and one that falls silent is
// ended and given a successor. The successor is a new row, so a worker that was only cut off has nothing left to spoil.

const (
	beatsPerLease = 6
	// maxDeaths stops a job that kills its workers.
	maxDeaths = 20
)

// beat shows that a job lives until stop is called. It calls lost if the job has been given to another worker.
func (q *Queue) beat(id int64, lost func()) (stop func()) {
	ctx, cancel := context.WithCancel(q.open)
	var beating sync.WaitGroup
	beating.Go(func() {
		q.regularly(ctx, "heartbeat failed", func(ctx context.Context) error {
			ours, err := q.change(ctx, `UPDATE river_job SET attempted_at = `+q.ago(0)+` WHERE id = $1 AND state = 'running'`, id)
			if err == nil && !ours {
				q.Log.Warn("job was taken over", "job", id)
				lost()
				cancel()
			}
			return err
		})
	})
	return func() { cancel(); beating.Wait() }
}

// watch rescues jobs only when the database has answered for a whole lease: nobody can beat while it is down.
func (q *Queue) watch() {
	var failed time.Time
	q.regularly(q.open, "cannot look for dead workers", func(ctx context.Context) (err error) {
		if time.Since(failed) < q.Lease {
			err = q.Ping(ctx)
		} else {
			err = q.rescue(ctx, q.Lease)
		}
		if err != nil {
			failed = time.Now()
		}
		return err
	})
}

func (q *Queue) regularly(ctx context.Context, complaint string, do func(context.Context) error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(q.Lease / beatsPerLease):
		}
		once, cancel := context.WithTimeout(ctx, storeTimeout)
		if err := do(once); err != nil && ctx.Err() == nil {
			q.Log.Warn(complaint, "error", err)
		}
		cancel()
	}
}

// rescue hands over the jobs that have been silent for so long. Several workers may do so at once.
func (q *Queue) rescue(ctx context.Context, silence time.Duration) error {
	ids, err := q.silent(ctx, silence)
	for _, id := range ids {
		err = errors.Join(err, q.rescueOne(ctx, id))
	}
	return err
}

func (q *Queue) silent(ctx context.Context, silence time.Duration) (ids []int64, err error) {
	rows, err := q.db.QueryContext(ctx, `SELECT id FROM river_job WHERE state = 'running' AND kind = $1 AND attempted_at < `+q.ago(silence), args{}.Kind())
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}

func (q *Queue) rescueOne(ctx context.Context, id int64) error {
	row, err := q.river.JobGet(ctx, id)
	if err != nil {
		return err
	}
	var job args
	if err := json.Unmarshal(row.EncodedArgs, &job); err != nil || job.Version != formatVersion {
		return err // a newer worker will see to it
	}
	log := q.Log.With("job", id, "repo", job.Repo, "number", job.Number)
	if job.Deaths++; job.Deaths >= maxDeaths {
		log.Error("job given up", "dead_workers", job.Deaths)
		return q.end(ctx, id, "discarded")
	}
	log.Warn("job of a dead worker goes back to the queue")
	return q.handOver(ctx, id, job)
}

// handOver needs no transaction: the successor comes first, and its key lets it come only once.
func (q *Queue) handOver(ctx context.Context, id int64, job args) error {
	job.Key, job.Resumed = fmt.Sprint("after ", id), true
	if _, err := q.add(ctx, job); err != nil {
		return err
	}
	return q.end(ctx, id, "completed")
}

func (q *Queue) end(ctx context.Context, id int64, state string) error {
	_, err := q.change(ctx, `UPDATE river_job SET state = '`+state+`', finalized_at = `+q.ago(0)+` WHERE id = $1 AND state = 'running'`, id)
	return err
}
