package pipeline

import (
	"context"
	"errors"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
)

// Approver shows a plan to a person. It returns true to build it, a note to have it planned again,
// or neither to stop and decide later.
type Approver func(ctx context.Context, pass *record.Planning) (accept bool, note string, err error)

var errWaiting = errors.New("the plan is waiting for approval")

// checkpoint reports whether the latest plan stands. If not, a new pass has begun.
func (s *session) checkpoint(ctx context.Context) (settled bool, err error) {
	rec, pass := s.run.Record, s.run.Record.Stage1()
	if pass.Checkpoint == record.Accepted {
		rec.ApproveLibraries()
	}
	needed := s.run.Settings.Approve || len(rec.Unapproved()) > 0 && !rec.PlanOnly
	if pass.Checkpoint == record.Accepted || !needed || rec.Building() {
		return true, nil
	}
	pass.Checkpoint = record.Waiting
	if s.approve == nil {
		return false, errWaiting
	}
	if err := s.run.Save("Wait for approval"); err != nil {
		return false, err
	}
	accept, note, err := s.approve(ctx, pass)
	s.run.SkipWait()
	switch {
	case err != nil:
		return false, err
	case accept:
		pass.Checkpoint = record.Accepted
		rec.ApproveLibraries()
	case note != "":
		amend(rec, note)
	default:
		return false, errWaiting
	}
	return accept, s.run.Save("Checkpoint")
}

// whyWaiting is the reason that a run gives at the checkpoint.
func whyWaiting(rec *record.Record) string {
	if names := rec.Unapproved(); len(names) > 0 {
		return "The plan is waiting for approval, as it adds a new dependency: " + strings.Join(names, ", ") + ". Check that it is the package you mean."
	}
	return "The plan is waiting for approval."
}

// amend starts another pass of stage 1 with a person's note. The files are located again, as the note may name some.
func amend(rec *record.Record, note string) {
	if pass := rec.Stage1(); pass.Plan != nil {
		pass.Checkpoint = record.Amended
	}
	rec.Planning = append(rec.Planning, record.NewPlanning(note))
	rec.Context = nil
}
