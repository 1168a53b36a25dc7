package pipeline

import (
	"context"
	"errors"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
)

// Approver shows a plan to a person. It returns true to build it, a note to have it planned again,
// or neither to stop and decide later.
type Approver func(ctx context.Context, pass *audit.Planning) (accept bool, note string, err error)

var errWaiting = errors.New("the plan is waiting for approval")

// checkpoint reports whether the latest plan stands. If not, a new pass has begun.
func (s *session) checkpoint(ctx context.Context) (settled bool, err error) {
	record, pass := s.run.Record, s.run.Record.Stage1()
	if pass.Checkpoint == audit.Accepted {
		record.ApproveLibraries()
	}
	needed := s.run.Settings.Approve || len(record.Unapproved()) > 0 && !record.PlanOnly
	if pass.Checkpoint == audit.Accepted || !needed || record.Building() {
		return true, nil
	}
	pass.Checkpoint = audit.Waiting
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
		pass.Checkpoint = audit.Accepted
		record.ApproveLibraries()
	case note != "":
		amend(record, note)
	default:
		return false, errWaiting
	}
	return accept, s.run.Save("Checkpoint")
}

// whyWaiting is the reason that a run gives at the checkpoint.
func whyWaiting(record *audit.Record) string {
	if names := record.Unapproved(); len(names) > 0 {
		return "The plan is waiting for approval, as it adds a new dependency: " + strings.Join(names, ", ") + ". Check that it is the package you mean."
	}
	return "The plan is waiting for approval."
}

// amend starts another pass of stage 1 with a person's note. The files are located again, as the note may name some.
func amend(record *audit.Record, note string) {
	if pass := record.Stage1(); pass.Plan != nil {
		pass.Checkpoint = audit.Amended
	}
	record.Planning = append(record.Planning, audit.NewPlanning(note))
	record.Context = nil
}
