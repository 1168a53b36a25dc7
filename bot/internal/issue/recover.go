package issue

import (
	"context"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/record"
)

// ErrSuspended is the cause to cancel a job with, to leave its run for Recover.
const ErrSuspended ending = "Its worker was shut down. The run goes on as soon as one is free."

// Subject names what an event is about, alike for an issue and for its pull request. It is "" if there is no run
// that the event could concern.
func (h *Handler) Subject(ctx context.Context, e forge.Event) (string, error) {
	s, err := h.sessionFor(ctx, e)
	if s == nil || err != nil {
		return "", err
	}
	return s.anchor, nil
}

// Recover is Handle after an earlier job for the event has died, failed or was told to end. It goes on with the run
// that the job left, whatever began that run. To lose the run to another job is an error here, as that may
// have been the last push of the dead one.
func (h *Handler) Recover(ctx context.Context, e forge.Event) (Outcome, error) {
	return h.handle(ctx, e, true, map[int]bool{})
}

func (s *session) recover(ctx context.Context) (Outcome, error) {
	outcome, err := s.settle(ctx)
	if err == nil && ctx.Err() == nil && s.abandoned() {
		s.tried[string(doRevive)] = true
		if err = s.resume(ctx, "", taking()); err != nil || s.lost || ctx.Err() != nil {
			outcome, err = s.close(ctx, err)
		} else {
			outcome, err = s.settle(ctx)
		}
	}
	if err == nil && s.lost {
		err = errLost
	}
	return outcome, err
}

// revive resumes a run, unless another job has saved it just now and not yet made its status comment.
// To take over then would make a second one.
func (s *session) revive(ctx context.Context) error {
	if s.issue != 0 && s.record.Outcome == record.Running && time.Since(s.record.StartedAt) <= time.Minute {
		if err := s.findStatus(ctx); err != nil || s.status.id == 0 {
			return err
		}
	}
	return s.resume(ctx, "", taking())
}

// abandoned reports whether another job left the run in mid-way. One that has spent its budget waits for a person.
func (s *session) abandoned() bool {
	r := s.record
	if r == nil || s.worked || s.lost || r.Forge.Stopped || s.closed() {
		return false
	}
	return r.Outcome == record.Running || r.Outcome == record.Errored || r.Outcome == record.Interrupted && r.Reason == ErrSuspended.Error()
}
