package queue

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// listed bounds each state's share of a list.
const listed = 100

// states maps the words for people to River's, in the order of a list.
var states = []struct {
	name  string
	river []rivertype.JobState
}{
	{"running", []rivertype.JobState{rivertype.JobStateRunning}},
	{"waiting", []rivertype.JobState{rivertype.JobStateAvailable, rivertype.JobStateScheduled}},
	{"retrying", []rivertype.JobState{rivertype.JobStateRetryable}},
	{"failed", []rivertype.JobState{rivertype.JobStateCancelled, rivertype.JobStateDiscarded}},
}

// Entry is a job that is not done. Error is that of its last attempt.
type Entry struct {
	Job
	State, Worker, Error string
	Attempt              int
	Since                time.Time
}

// List returns the oldest jobs of each state.
func (q *Queue) List(ctx context.Context) (entries []Entry, err error) {
	for _, state := range states {
		found, err := q.river.JobList(ctx, river.NewJobListParams().Kinds(args{}.Kind()).States(state.river...).First(listed))
		if err != nil {
			return nil, err
		}
		for _, row := range found.Jobs {
			entry := Entry{State: state.name, Attempt: row.Attempt, Since: row.CreatedAt}
			_ = json.Unmarshal(row.EncodedArgs, &entry.Job) // a job of a newer format is listed without its names
			if n := len(row.AttemptedBy); n > 0 && row.State == rivertype.JobStateRunning {
				entry.Worker = row.AttemptedBy[n-1]
			}
			if n := len(row.Errors); n > 0 {
				entry.Error = row.Errors[n-1].Error
				if _, cause, costly := strings.Cut(entry.Error, costlyMark); costly {
					entry.Error = cause
				}
			}
			entries = append(entries, entry)
		}
	}
	return entries, nil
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
