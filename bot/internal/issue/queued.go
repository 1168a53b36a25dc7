package issue

import (
	"context"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/audit"
)

// ErrSuspended is the cause to cancel a job with, to leave its run for Recover.
const ErrSuspended ending = "Its worker was shut down. The run goes on as soon as one is free."

// Subject names what an event is about, alike for an issue and for its pull request. It is "" if there is no run
// that the event could concern.
func (d *Handler) Subject(ctx context.Context, e forge.Event) (string, error) {
	m, err := d.sessionFor(ctx, e)
	if m == nil || err != nil {
		return "", err
	}
	return m.anchor, nil
}

// Recover is Handle after an earlier job for the event has died, failed or was told to end. It goes on with the run
// that the job left, whatever began that run. To lose the run to another job is an error here, as that may
// have been the last push of the dead one.
func (d *Handler) Recover(ctx context.Context, e forge.Event) (Outcome, error) {
	m, err := d.sessionFor(ctx, e)
	if m == nil || err != nil {
		return Outcome{}, err
	}
	outcome, err := m.settle(ctx)
	if err == nil && ctx.Err() == nil && m.abandoned() {
		m.tried["revive"] = true
		if err = m.resume(ctx, "", taking()); err != nil || m.lost || ctx.Err() != nil {
			outcome, err = m.close(ctx, err)
		} else {
			outcome, err = m.settle(ctx)
		}
	}
	if err == nil && m.lost {
		err = errLost
	}
	return outcome, err
}

// abandoned reports whether another job left the run in mid-way. One that has spent its budget waits for a person.
func (m *session) abandoned() bool {
	r := m.record
	if r == nil || m.worked || m.lost || r.Forge.Stopped || m.closed() {
		return false
	}
	return r.Outcome == audit.Running || r.Outcome == audit.Errored || r.Outcome == audit.Interrupted && r.Reason == ErrSuspended.Error()
}
