package web

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/queue"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	// mostJobs is how many jobs of each state the page shows.
	mostJobs     = 25
	queueTimeout = 5 * time.Second
)

// job is a row of the queue. Ahead counts the jobs, of all repositories, that will run before it.
type job struct {
	queue.Entry
	Ahead       int
	Link, RunID string
}

// jobs is nil where there is no queue.
func (s *site) jobs(ctx context.Context) (all []job, err error) {
	if s.Queue == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, queueTimeout)
	defer cancel()
	entries, err := s.Queue(ctx)
	ahead := 0
	for _, entry := range entries {
		all = append(all, job{Entry: entry, Ahead: ahead, Link: s.link(entry.Repo, entry.Number, false)})
		if entry.State == queue.Running || entry.State == queue.Waiting {
			ahead++
		}
	}
	return all, err
}

func (s *site) link(repo string, number int, pull bool) string {
	if s.Link == nil || number == 0 {
		return ""
	}
	return s.Link(repo, number, pull)
}

func (j job) isFor(repo string, f *record.Forge) bool {
	return f != nil && j.Repo == repo && j.Number != 0 && (j.Number == f.Issue || j.Number == f.PullRequest)
}

// jobFor returns the first job of a run's issue or pull request, or nil.
func jobFor(jobs []job, repo string, f *record.Forge) *job {
	if i := slices.IndexFunc(jobs, func(j job) bool { return j.isFor(repo, f) }); i >= 0 {
		return &jobs[i]
	}
	return nil
}

// Task is what the job is for. One that an earlier release stored has only its event's name.
func (j job) Task() string { return cmp.Or(j.Purpose, j.What) }

// Next says what happens to the job.
func (j job) Next() string {
	switch {
	case j.State == queue.Running:
		return "A worker has the job now."
	case j.State == queue.Failed:
		return "The job was given up. Mend the cause, then comment /pullwright retry."
	case j.State == queue.Retrying && time.Until(j.Due) > 0:
		return "The job is tried again in " + clock(time.Until(j.Due).Seconds()) + "."
	case j.State == queue.Retrying:
		return "The job is tried again as soon as a worker is free."
	case j.Ahead == 0:
		return "The job is next."
	}
	return "The job starts after " + text.Count(j.Ahead, "other") + "."
}

// queueView is the jobs of one repository or of all.
type queueView struct {
	Jobs   []job
	Counts string
	More   int
}

// newQueueView links each job to the latest run of its issue.
func newQueueView(all []job, l *listing) *queueView {
	v, counts := &queueView{}, map[string]int{}
	for _, j := range all {
		if l.Repo != "" && j.Repo != l.Repo {
			continue
		}
		if counts[j.State]++; counts[j.State] > mostJobs {
			v.More++
			continue
		}
		if i := slices.IndexFunc(l.Rows, func(r row) bool { return !r.replaced && j.isFor(r.Repo, r.outline.Forge) }); i >= 0 {
			j.RunID, j.Title = l.Rows[i].RunID, cmp.Or(j.Title, l.Rows[i].Title())
		}
		v.Jobs = append(v.Jobs, j)
	}
	var parts []string
	for _, state := range []string{queue.Running, queue.Waiting, queue.Retrying, queue.Failed} {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprint(counts[state], " ", state))
		}
	}
	v.Counts = strings.Join(parts, ", ")
	return v
}
