package issue

import (
	"context"
	"errors"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/internal/record"
)

// session is one job's work on an issue or a spec.
type session struct {
	*Handler
	// state is what read finds, and what this job's own saves keep up to date.
	state
	anchor string
	event  forge.Event
	self   forge.User
	inbox  *inbox.Inbox

	version string // the anchor's commit on the forge
	peeking bool   // it only looks, and so leaves the clone's runs alone
	worked  bool   // a run was advanced or delivered
	owner   bool   // this job has moved the anchor
	lost    bool   // and another has since
	private []string
	status  statusComment
	shown   string // the latest progress that was to be shown
}

// settle takes actions until none is left.
func (s *session) settle(ctx context.Context) (Outcome, error) {
	for {
		var a *action
		err := s.load(ctx)
		if err == nil {
			a, err = s.decide(ctx)
		}
		if a != nil && err == nil {
			err = s.do(ctx, a)
		}
		if a == nil && err == nil && s.merged() {
			s.exchangeLessons(ctx)
		}
		if a == nil || err != nil || s.lost || ctx.Err() != nil {
			return s.close(ctx, err)
		}
	}
}

func (s *session) do(ctx context.Context, a *action) error {
	s.tried[a.key] = true
	switch a.kind {
	case doStart:
		return s.startLabelled(ctx)
	case doIgnore:
		s.notice("%s", a.text)
		return nil
	case doHold:
		return s.hold(ctx, a)
	case doWait:
		return s.wait(ctx, a)
	case doRestart:
		return s.restart(ctx, a)
	case doResume:
		return s.resume(ctx, a.text, taking(a.takes...))
	case doRevive:
		return s.revive(ctx)
	case doAnswer:
		return s.answer(ctx, a.command)
	case doRevise, doCorrect, doRedo:
		return s.revise(ctx, a)
	case doUpdate:
		return s.updateFor(ctx, a)
	case doRestack:
		return s.restack(ctx, a.command)
	case doCheck:
		return s.check(ctx)
	case doDeliver:
		return s.deliver(ctx, a)
	case doSend:
		return s.send(ctx, a)
	case doReply:
		if s.record == nil {
			return s.say(ctx, replyTo(a.command, a.text))
		}
	case doStop, doUnstop, doDrop, doEnd:
	}
	return s.save(ctx, a)
}

// save carries out an action that only changes the record.
func (s *session) save(ctx context.Context, a *action) error {
	return s.annotate(ctx, func(r *record.Record) { a.mark(&s.state, r) })
}

// needsModel goes through the actions in thought, until one would call a model.
func (s *session) needsModel(ctx context.Context) (bool, error) {
	if err := s.load(ctx); err != nil {
		return false, err
	}
	for {
		a, err := s.decide(ctx)
		if a == nil || err != nil {
			return false, err
		}
		if calls, err := s.callsModel(ctx, a); calls || err != nil {
			return calls, err
		}
		if s.tried[a.key] = true; s.record != nil {
			a.mark(&s.state, s.record)
		}
	}
}

func (s *session) callsModel(ctx context.Context, a *action) (bool, error) {
	switch a.kind {
	case doStart, doRestart, doResume, doRevive, doAnswer:
		return true, nil
	case doRevise, doCorrect, doRedo:
		return s.revision(ctx, a).NeedsModel(s.Repo, s.record), nil
	case doUpdate, doRestack:
		return s.conflictsWithBase(ctx)
	default:
		return false, nil
	}
}

// close ends a job, and leaves the reason on the issue if that is an error.
func (s *session) close(ctx context.Context, err error) (Outcome, error) {
	s.worked = s.worked && s.record != nil
	if err == nil && s.worked && s.record.Finished() && !s.delivered() {
		err = ctx.Err()
	}
	if s.lost || errors.Is(err, errLost) {
		s.notice("Another job moved this run on first, so this one stops.")
		s.worked, err = s.worked && s.delivered(), nil
	} else {
		s.showLast(ctx, err)
		s.tellStuck(ctx, err)
	}
	if !s.worked {
		return Outcome{}, err
	}
	return Outcome{Record: s.record, Pull: s.pull}, err
}
