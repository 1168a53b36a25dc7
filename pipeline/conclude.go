package pipeline

import (
	"context"
	"slices"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/implement"
	"github.com/pullwright/pullwright/pipeline/internal/review"
)

// conclude follows the last task: the whole suite and the proof, the review, and the one correction that the review
// may ask for. It returns as advance does.
func (s *session) conclude(ctx context.Context, builder *implement.Builder) (outcome record.Outcome, reason string, err error) {
	rec := s.run.Record
	if builder.Unchanged() {
		return s.keepVerdict(ctx)
	}
	if onlySuggested(rec) { // the last review stands for the rest
		rec.Review = rec.Round().Before.Review
		return finish(ctx, builder)
	}
	if rec.Review == nil { // with one, the head may be a correction that has yet to be kept or reverted
		if err := s.verifyAndReview(ctx, builder); err != nil {
			return "", "", err
		}
	}
	if problem := review.Problem(rec); problem != "" {
		kept, err := builder.Amend(ctx, problem)
		if err != nil {
			return "", "", err
		}
		rec.Review.Correction = &record.Correction{Problem: problem, Unmet: len(rec.Review.Unmet()) > 0, Kept: kept}
	}
	if err := s.verifyAndReview(ctx, builder); err != nil {
		return "", "", err
	}
	return finish(ctx, builder)
}

// keepVerdict ends a revision that changed nothing. Only commits by people that were never checked are checked now.
func (s *session) keepVerdict(ctx context.Context) (record.Outcome, string, error) {
	rec := s.run.Record
	round := rec.Round()
	rec.Restore(round.Before)
	rec.Outcome, round.NoEffect = record.Running, true
	if rec.Final != nil || rec.Head == "" {
		return round.Before.Outcome, round.Before.Reason, nil
	}
	builder, err := implement.New(s.run, s.asker, s.checker, s.index)
	if err != nil {
		return "", "", err
	}
	return finish(ctx, builder)
}

// onlySuggested reports whether a revision applied suggestions and no more, to a change in which the review missed nothing.
func onlySuggested(rec *record.Record) bool {
	round := rec.Round()
	if round == nil || round.Before == nil || len(round.Before.Review.Unmet()) > 0 {
		return false
	}
	return !slices.ContainsFunc(round.Tasks, func(task record.Task) bool {
		result := rec.Result(task.ID)
		return task.Suggestion == nil || result == nil || result.Last() != nil && !slices.Contains(result.Last().Forms, record.FormSuggestion)
	})
}

func finish(ctx context.Context, builder *implement.Builder) (record.Outcome, string, error) {
	if failure, err := builder.Finish(ctx); err != nil || failure != "" {
		return record.Failed, failure, err
	}
	return record.Passed, "", nil
}

// verifyAndReview does only what the record lacks for the branch's head. A change that fails its checks is not reviewed.
func (s *session) verifyAndReview(ctx context.Context, builder *implement.Builder) error {
	if failure, err := builder.Verify(ctx); err != nil || failure != "" {
		return err
	}
	return review.Advance(ctx, s.run, s.asker)
}
