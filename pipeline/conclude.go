package pipeline

import (
	"context"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/implement"
	"github.com/pullwright/pullwright/pipeline/internal/review"
)

// conclude follows the last task: the whole suite and the proof, the review, and the one correction that the review
// may ask for. It returns as advance does.
func (s *session) conclude(ctx context.Context, builder *implement.Builder) (outcome audit.Outcome, reason string, err error) {
	record := s.run.Record
	if record.Review == nil { // with one, the head may be a correction that has yet to be kept or reverted
		if err := s.verifyAndReview(ctx, builder); err != nil {
			return "", "", err
		}
	}
	if problem := review.Problem(record); problem != "" {
		kept, err := builder.Amend(ctx, problem)
		if err != nil {
			return "", "", err
		}
		record.Review.Correction = &audit.Correction{Problem: problem, Unmet: len(record.Review.Unmet()) > 0, Kept: kept}
	}
	if err := s.verifyAndReview(ctx, builder); err != nil {
		return "", "", err
	}
	if failure, err := builder.Finish(ctx); err != nil || failure != "" {
		return audit.Failed, failure, err
	}
	return audit.Passed, "", nil
}

// verifyAndReview does only what the record lacks for the branch's head. A change that fails its checks is not reviewed.
func (s *session) verifyAndReview(ctx context.Context, builder *implement.Builder) error {
	if failure, err := builder.Verify(ctx); err != nil || failure != "" {
		return err
	}
	return review.Advance(ctx, s.run, s.asker)
}
