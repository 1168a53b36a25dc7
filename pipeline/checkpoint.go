package pipeline

import (
	"context"
	"errors"

	"github.com/pullwright/pullwright/internal/audit"
)

// Approver shows a plan to a person. It returns true to build it, a note to have it planned again,
// or neither to stop and decide later.
type Approver func(ctx context.Context, pass *audit.Planning) (accept bool, note string, err error)

var errWaiting = errors.New("the plan is waiting for approval")

// checkpoint reports whether the latest plan stands. If not, a new pass has begun.
func (s *session) checkpoint(ctx context.Context) (settled bool, err error) {
	record, pass := s.run.Record, s.run.Record.Stage1()
	if pass.Checkpoint == audit.Accepted || !s.run.Settings.Approve || record.Building() {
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
	case note != "":
		amend(record, note)
	default:
		return false, errWaiting
	}
	return accept, s.run.Save("Checkpoint")
}

// amend starts another pass of stage 1 with a person's note. The files are located again, as the note may name some.
func amend(record *audit.Record, note string) {
	if pass := record.Stage1(); pass.Plan != nil {
		pass.Checkpoint = audit.Amended
	}
	record.Planning = append(record.Planning, audit.NewPlanning(note))
	record.Context = nil
}
