package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/queue"
	"github.com/pullwright/pullwright/internal/event"
)

const (
	// overlap is asked for again, since a forge's lists can lag behind its clock.
	overlap = time.Minute
	// ciPatience is how long after its last change a pull request is watched for failed CI, which no list tells of.
	ciPatience = 6 * time.Hour
	// stamp is how coarse a forge's times are.
	stamp = time.Second
)

// poller finds what has changed in one repository. It starts from nothing, so its first look is the catch-up.
type poller struct {
	*service
	name   string
	latest time.Time         // the newest change so far, by the forge's clock
	seen   map[int]time.Time // the changes since latest-overlap
	pulls  map[int]time.Time // the bot's open pull requests, and when each last changed
	failed map[string]bool   // their failed runs of CI
	// later holds the issues that changed while a job was at work on them. They are looked at when it has ended.
	later map[int]forge.Issue
}

func (s *service) newPoller(name string) *poller {
	return &poller{service: s, name: name, pulls: map[int]time.Time{}, later: map[int]forge.Issue{}}
}

// run looks only until it has caught up, unless polling is on. It also makes the clone, and again if that is deleted.
func (p *poller) run(ctx context.Context) {
	for caughtUp := false; ctx.Err() == nil; pause(ctx, p.Interval) {
		if !p.clones[p.name].restored() {
			if _, done, err := p.connect(ctx, p.name, func(event.Event) {}); err == nil { // an error is noted for the page
				done()
			}
		}
		if caughtUp && !p.Poll {
			continue
		}
		err := p.look(ctx)
		switch p.noteHealth(ctx, p.name, err); {
		case ctx.Err() != nil:
		case err != nil:
			p.metrics.polls.WithLabelValues("error").Inc()
			p.Log.Warn("cannot look for changes", "repo", p.name, "error", err)
		default:
			p.metrics.polls.WithLabelValues("ok").Inc()
			caughtUp = true
		}
	}
}

func pause(ctx context.Context, span time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(span):
		return true
	}
}

// look forgets nothing that it has not stored, so the next one makes up for a failure.
func (p *poller) look(ctx context.Context) error {
	var since time.Time
	if !p.latest.IsZero() {
		since = p.latest.Add(-overlap)
	}
	issues, err := p.Repos[p.name].Forge.Updated(ctx, since)
	if err != nil {
		return err
	}
	latest, seen := p.latest, map[int]time.Time{}
	changed := maps.Clone(p.later)
	for _, one := range issues {
		if seen[one.Number] = one.Updated; one.Updated.After(latest) {
			latest = one.Updated
		}
		if !p.seen[one.Number].Equal(one.Updated) && p.concerns(one, p.seen == nil) {
			changed[one.Number] = one
		}
	}
	// A second change with the same stamp will not be noticed, so the job must come after it.
	if len(changed) > 0 && !pause(ctx, stamp) {
		return ctx.Err()
	}
	if err := p.reportAll(ctx, changed); err != nil {
		return err
	}
	p.latest, p.seen = latest, seen
	if !p.Poll {
		return nil
	}
	return p.lookAtCI(ctx)
}

// concerns keeps the catch-up, which lists all that is open, to what is marked as the bot's.
// Later, an issue with no label may have been given a command, and another may wait for one that was closed.
func (p *poller) concerns(one forge.Issue, catchingUp bool) bool {
	return !catchingUp || one.IsPull && post.Anchor(one.Body) != "" || !one.IsPull && p.labelled(one)
}

// reportAll goes through the issues, oldest change first.
func (p *poller) reportAll(ctx context.Context, changed map[int]forge.Issue) error {
	if len(changed) == 0 {
		return nil
	}
	handler, done, err := p.connect(ctx, p.name, func(event.Event) {})
	if err != nil {
		return err
	}
	defer done()
	for _, one := range slices.SortedFunc(maps.Values(changed), func(a, b forge.Issue) int {
		return cmp.Or(a.Updated.Compare(b.Updated), a.Number-b.Number)
	}) {
		if err := p.report(ctx, handler, one); err != nil {
			return err
		}
	}
	return nil
}

// report adds a job if an issue has work that no other job will do. Most changes are the bot's own, and need none.
// The job's event names no label and no comment: the handler reads what there is, and who did it.
func (p *poller) report(ctx context.Context, handler *issue.Handler, one forge.Issue) error {
	if delete(p.pulls, one.Number); one.IsPull && one.Open && post.Anchor(one.Body) != "" {
		p.pulls[one.Number] = one.Updated
	}
	e := forge.Event{Kind: forge.CommentCreated, Name: "poll", Number: one.Number, Issue: one}
	pending, err := p.peek(ctx, handler, e)
	switch {
	case errors.Is(err, queue.ErrBusy) && p.Poll:
		p.later[one.Number] = one
		return nil
	case err != nil: // the job meets the same error, shows it, and is tried again
		pending = issue.Pending{What: "look for work", Numbers: []int{one.Number}}
	}
	delete(p.later, one.Number)
	if pending.What == "" {
		return nil
	}
	// A job that has yet to begin will read all of this. A person's comment does not wait for one that is pausing after an error.
	entries, err := p.queue.List(ctx)
	if err != nil || slices.ContainsFunc(entries, func(job queue.Entry) bool {
		return job.Repo == p.name && job.Number != 0 && slices.Contains(pending.Numbers, job.Number) &&
			(job.State == queue.Waiting || job.State == queue.Retrying && !pending.Asked)
	}) {
		return err
	}
	_, err = p.enqueueFor(ctx, pending.What, fmt.Sprintf("poll %s#%d %d", p.name, one.Number, one.Updated.Unix()), p.name, e)
	return err
}

// peek fails with queue.ErrBusy while a job is at work on the issue.
func (p *poller) peek(ctx context.Context, handler *issue.Handler, e forge.Event) (issue.Pending, error) {
	subject, err := handler.Subject(ctx, e)
	if err != nil {
		return issue.Pending{}, err
	}
	p.clones[p.name].peeking.Lock()
	defer p.clones[p.name].peeking.Unlock()
	if busy, err := p.queue.Claimed(ctx, p.name+" "+subject); busy || err != nil {
		return issue.Pending{}, cmp.Or(err, queue.ErrBusy)
	}
	return handler.Pending(ctx, e)
}

func (p *poller) lookAtCI(ctx context.Context) error {
	maps.DeleteFunc(p.pulls, func(_ int, changed time.Time) bool { return time.Since(changed) > ciPatience })
	failed := map[string]bool{}
	for number := range p.pulls {
		runs, err := p.ciRuns(ctx, number)
		if errors.Is(err, forge.ErrPermission) || errors.Is(err, forge.ErrNotFound) { // a token need not be allowed to read CI
			delete(p.pulls, number)
		} else if err != nil {
			return err
		}
		for _, run := range runs {
			e := forge.Event{Kind: forge.CICompleted, Name: "poll of CI", Number: number, Run: run}
			key := fmt.Sprintf("ci %s %d %d", p.name, run.ID, run.Attempt)
			if failed[key] = p.matters(e); failed[key] && !p.failed[key] {
				if _, err := p.enqueue(ctx, key, p.name, e); err != nil {
					return err
				}
			}
		}
	}
	p.failed = failed
	return nil
}

func (p *poller) ciRuns(ctx context.Context, number int) ([]forge.CIRun, error) {
	pull, err := p.Repos[p.name].Forge.Pull(ctx, number)
	if err != nil {
		return nil, err
	}
	return p.Repos[p.name].Forge.CIRuns(ctx, pull.HeadCommit)
}
