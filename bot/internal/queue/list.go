package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// listed bounds each state's share of a list.
const listed = 10_000

// The states of a job that is not done.
const (
	Running  = "running"
	Waiting  = "waiting"
	Retrying = "retrying"
	Failed   = "failed"
)

var givenUp = []rivertype.JobState{rivertype.JobStateCancelled, rivertype.JobStateDiscarded}

// states maps those to River's, in the order of a list.
var states = []struct {
	name  string
	river []rivertype.JobState
}{
	{Running, []rivertype.JobState{rivertype.JobStateRunning}},
	{Waiting, []rivertype.JobState{rivertype.JobStateAvailable, rivertype.JobStateScheduled}},
	{Retrying, []rivertype.JobState{rivertype.JobStateRetryable}},
	{Failed, givenUp},
}

// Entry is a job that is not done, without its Data.
type Entry struct {
	Job
	ID            int64
	State, Worker string
	// Error is that of the last attempt, unless another is under way.
	Error   string
	Attempt int
	// Since is when it was added, and Due the earliest that it runs.
	Since, Due time.Time
}

// List returns the jobs of each state, in the order in which they will run.
func (q *Queue) List(ctx context.Context) (entries []Entry, err error) {
	for _, state := range states {
		rows, err := q.rows(ctx, state.river)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			entries = append(entries, entryOf(row, state.name))
		}
	}
	return entries, nil
}

func (q *Queue) rows(ctx context.Context, in []rivertype.JobState) ([]*rivertype.JobRow, error) {
	found, err := q.river.JobList(ctx, river.NewJobListParams().Kinds(args{}.Kind()).States(in...).First(listed))
	if err != nil {
		return nil, err
	}
	slices.SortFunc(found.Jobs, func(a, b *rivertype.JobRow) int {
		return cmp.Or(a.Priority-b.Priority, a.ScheduledAt.Compare(b.ScheduledAt), cmp.Compare(a.ID, b.ID))
	})
	return found.Jobs, nil
}

func entryOf(row *rivertype.JobRow, state string) Entry {
	entry := Entry{ID: row.ID, State: state, Attempt: row.Attempt, Since: row.CreatedAt, Due: row.ScheduledAt}
	_ = json.Unmarshal(row.EncodedArgs, &entry.Job) // a job of a newer format is listed without its names
	entry.Data = nil
	if n := len(row.AttemptedBy); n > 0 && state == Running {
		entry.Worker = row.AttemptedBy[n-1]
	}
	if n := len(row.Errors); n > 0 && state != Running {
		entry.Error = row.Errors[n-1].Error
		if _, cause, costly := strings.Cut(entry.Error, costlyMark); costly {
			entry.Error = cause
		}
		if state == Waiting { // River skips its own state for a short pause
			entry.State = Retrying
		}
	}
	return entry
}

// DropFailed removes the jobs that were given up on some issues, once a later job has done their work.
func (q *Queue) DropFailed(ctx context.Context, repo string, numbers ...int) error {
	rows, err := q.rows(ctx, givenUp)
	for _, row := range rows {
		if entry := entryOf(row, Failed); entry.Repo == repo && slices.Contains(numbers, entry.Number) {
			if _, err := q.change(ctx, `DELETE FROM river_job WHERE id = $1`, row.ID); err != nil {
				return err
			}
		}
	}
	return err
}

// Count says how many jobs are in each of the states that List names.
func (q *Queue) Count(ctx context.Context) (map[string]int, error) {
	rows, err := q.db.QueryContext(ctx, `SELECT CAST(state AS text), count(*) FROM river_job WHERE state <> 'completed' AND kind = $1 GROUP BY state`, args{}.Kind())
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found := map[rivertype.JobState]int{}
	for rows.Next() {
		var state string
		var n int
		if err := rows.Scan(&state, &n); err != nil {
			return nil, err
		}
		found[rivertype.JobState(state)] = n
	}
	counts := map[string]int{}
	for _, state := range states {
		for _, part := range state.river {
			counts[state.name] += found[part]
		}
	}
	return counts, rows.Err()
}
