package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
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
}

func (s *service) newPoller(name string) *poller {
	return &poller{service: s, name: name, pulls: map[int]time.Time{}}
}

// run ends after the catch-up, unless polling is on.
func (p *poller) run(ctx context.Context) {
	for {
		err := p.look(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			p.metrics.polls.WithLabelValues("error").Inc()
			p.Log.Warn("cannot look for changes", "repo", p.name, "error", err)
		default:
			if p.metrics.polls.WithLabelValues("ok").Inc(); !p.Poll {
				return
			}
		}
		if !pause(ctx, p.Interval) {
			return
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
	var changed []forge.Issue
	for _, issue := range issues {
		if seen[issue.Number] = issue.Updated; issue.Updated.After(latest) {
			latest = issue.Updated
		}
		if !p.seen[issue.Number].Equal(issue.Updated) && p.concerns(issue, p.seen == nil) {
			changed = append(changed, issue)
		}
	}
	// A second change with the same stamp will not be noticed, so the job must come after it.
	if len(changed) > 0 && !pause(ctx, stamp) {
		return ctx.Err()
	}
	slices.SortFunc(changed, func(a, b forge.Issue) int { return a.Updated.Compare(b.Updated) })
	for _, issue := range changed {
		if err := p.report(ctx, issue); err != nil {
			return err
		}
	}
	p.latest, p.seen = latest, seen
	if !p.Poll {
		return nil
	}
	return p.lookAtCI(ctx)
}

// concerns keeps the catch-up, which lists all that is open, to what is marked as the bot's.
// Later, an issue with no label may have been given a command, and another may wait for one that was closed.
func (p *poller) concerns(issue forge.Issue, catchingUp bool) bool {
	return !catchingUp || issue.IsPull && post.Anchor(issue.Body) != "" || !issue.IsPull && p.labelled(issue)
}

// report makes an event that names no label and no comment: the handler reads what there is, and who did it.
func (p *poller) report(ctx context.Context, issue forge.Issue) error {
	if delete(p.pulls, issue.Number); issue.IsPull && issue.Open && post.Anchor(issue.Body) != "" {
		p.pulls[issue.Number] = issue.Updated
	}
	e := forge.Event{Kind: forge.CommentCreated, Name: "poll", Number: issue.Number, Issue: issue}
	_, err := p.enqueue(ctx, fmt.Sprintf("poll %s#%d %d", p.name, issue.Number, issue.Updated.Unix()), p.name, e)
	return err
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
