package issue

import (
	"context"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// Pending is the work that an issue has for the bot.
type Pending struct {
	// What is the first thing to do, in a few words. It is "" if there is nothing.
	What string
	// Numbers are those of the issue and of its pull request.
	Numbers []int
	// Asked is set if a person's comment has had no answer.
	Asked bool
}

var purposes = map[kind]string{
	doStart: "start a run", doRestart: "start again", doResume: "go on with the run", doRevive: "go on with the run",
	doAnswer: "plan with the answers", doRevise: "revise", doRedo: "revise", doCorrect: "correct a CI failure",
	doUpdate: "update the branch", doRestack: "update the branch", doCheck: "check new commits",
	doDeliver: "publish the result", doStop: "stop the run", doEnd: "end the run",
}

// Pending says what Handle would do for an event. It changes nothing on the forge, and no run in the clone.
func (h *Handler) Pending(ctx context.Context, e forge.Event) (Pending, error) {
	s, err := h.sessionFor(ctx, e)
	if s == nil || err != nil {
		return Pending{}, err
	}
	s.peeking = true
	if err := s.load(ctx); err != nil {
		return Pending{}, err
	}
	a, err := s.decide(ctx)
	if err != nil {
		return Pending{}, err
	}
	p := Pending{Numbers: []int{e.Number, s.issue}, Asked: len(s.commands) > 0}
	if s.pull != nil {
		p.Numbers = append(p.Numbers, s.pull.Number)
	}
	switch {
	case a != nil && purposes[a.kind] != "":
		p.What = purposes[a.kind]
	case a != nil:
		p.What = "reply"
	case s.closed() && e.Issue.IsPull:
		p.What = "note that it is closed"
	default:
		waiters, err := s.waiters(ctx)
		if len(waiters) > 0 {
			p.What = "look at the issues that wait for it"
		}
		return p, err
	}
	return p, nil
}
