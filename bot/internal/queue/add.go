package queue

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"
)

const (
	maxBatch = 100
	// A batch ends when no job has come for a lull, or after maxGather.
	lull, maxGather = 2 * time.Millisecond, 25 * time.Millisecond
	// storeTimeout lets a delivery fail before GitHub gives up on it, after ten seconds.
	storeTimeout = 8 * time.Second
)

// addition is a job on its way to the database. The results are set when done is closed.
type addition struct {
	job   args
	done  chan struct{}
	isNew bool
	err   error
}

// Add returns once the job is stored, and reports whether it is the first with its key.
func (q *Queue) Add(ctx context.Context, job Job) (isNew bool, err error) {
	return q.add(ctx, args{Version: formatVersion, Job: job})
}

func (q *Queue) add(ctx context.Context, job args) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	a := &addition{job: job, done: make(chan struct{})}
	for additions := q.additions; ; additions = nil {
		select {
		case additions <- a:
		case <-a.done:
			return a.isNew, a.err
		case <-ctx.Done():
			return false, ctx.Err()
		case <-q.open.Done():
			return false, errors.New("the queue is closed")
		}
	}
}

// store puts all the jobs that are waiting into one transaction, so that a burst shares its waits for the disk.
func (q *Queue) store() {
	for {
		select {
		case <-q.open.Done():
			return
		case first := <-q.additions:
			batch := q.gather(first)
			err := q.insert(batch)
			for _, a := range batch {
				a.err = err
				close(a.done)
			}
		}
	}
}

// gather waits for as long as jobs keep coming. To store the first at once would keep a busy processor
// from reading the others.
func (q *Queue) gather(first *addition) []*addition {
	batch := []*addition{first}
	for start := time.Now(); len(batch) < maxBatch; batch = append(batch, <-q.additions) {
		if len(q.additions) == 0 && time.Since(start) < maxGather {
			time.Sleep(lull)
		}
		if len(q.additions) == 0 {
			break
		}
	}
	return batch
}

// insert sorts by key, or two processes could deadlock. PostgreSQL also refuses a key twice in one statement.
func (q *Queue) insert(batch []*addition) error {
	distinct := slices.SortedStableFunc(slices.Values(batch), func(a, b *addition) int { return strings.Compare(a.job.Key, b.job.Key) })
	distinct = slices.CompactFunc(distinct, func(a, b *addition) bool { return a.job.Key == b.job.Key })
	params := make([]river.InsertManyParams, len(distinct))
	for i, a := range distinct {
		params[i].Args = a.job
	}
	ctx, cancel := context.WithTimeout(q.open, storeTimeout)
	defer cancel()
	results, err := q.river.InsertMany(ctx, params)
	for i, result := range results {
		distinct[i].isNew = !result.UniqueSkippedAsDuplicate
	}
	return err
}
