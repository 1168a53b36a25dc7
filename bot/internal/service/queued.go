package service

import (
	"context"
	"slices"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue"
	"github.com/pullwright/pullwright/bot/internal/queue"
)

const (
	// startPatience is how long a label's job may take to begin before its issue is told that it waits.
	startPatience = 3 * time.Second
	// mostTold bounds the labels that wait to be told. In a larger burst, the rest are not.
	mostTold = 100
)

type queuedLabel struct {
	repo  string
	event forge.Event
	at    time.Time
}

// noteLabel keeps an event that may be a new label.
func (s *service) noteLabel(repo string, e forge.Event) {
	if e.Issue.IsPull || !e.Issue.Open || !s.labelled(e.Issue) || e.Comment.ID != 0 {
		return
	}
	select {
	case s.labels <- queuedLabel{repo, e, time.Now()}:
	default:
	}
}

// tellQueued tells each issue whose label waits for a worker so, until ctx ends.
func (s *service) tellQueued(ctx context.Context) {
	for {
		var l queuedLabel
		select {
		case <-ctx.Done():
			return
		case l = <-s.labels:
		}
		waiting := func() bool {
			entries, _ := s.queue.List(ctx) // without a list, nobody is told
			busy := slices.ContainsFunc(entries, func(e queue.Entry) bool { return e.State == queue.Running })
			entries = slices.DeleteFunc(entries, func(e queue.Entry) bool { return e.Repo != l.repo || e.Number != l.event.Number })
			return busy && len(entries) > 0 && !slices.ContainsFunc(entries, func(e queue.Entry) bool { return e.State != queue.Waiting || e.Attempt > 0 })
		}
		if !pause(ctx, time.Until(l.at.Add(startPatience))) || !waiting() {
			continue
		}
		if err := issue.TellQueued(ctx, s.Repos[l.repo].Forge, s.Label, l.event, waiting); err != nil && ctx.Err() == nil {
			s.Log.Warn("cannot tell an issue that it waits", "repo", l.repo, "number", l.event.Number, "error", err)
		}
	}
}
