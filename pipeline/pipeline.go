// Package pipeline takes a request through both stages, to a branch of checked commits and an audit report.
// It knows nothing of forges, flags or terminals.
package pipeline

import (
	"context"
	"errors"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/implement"
	"github.com/pullwright/pullwright/pipeline/internal/plan"
	"github.com/pullwright/pullwright/pipeline/internal/refine"
)

// advance is a whole run. Each step does only what the record lacks, so this also resumes one.
func (s *session) advance(ctx context.Context) (outcome record.Outcome, reason string, err error) {
	rec := s.run.Record
	if round := rec.Round(); round != nil && round.NoEffect { // a kill came just before its end
		return s.keepVerdict(ctx)
	}
	if rec.Baseline == nil || !rec.PlanOnly && rec.Final == nil {
		s.checker.BeginBaseline(ctx)
	}
	var builder *implement.Builder
	for again := true; again; {
		if reason, err := s.settlePlan(ctx); err != nil || reason != "" {
			return record.NeedsInput, reason, err
		}
		if rec.PlanOnly {
			return record.Passed, "", nil
		}
		if builder, err = implement.New(s.run, s.asker, s.checker, s.index); err != nil {
			return "", "", err
		}
		if err := builder.Build(ctx); err != nil {
			return "", "", err
		}
		if again, err = plan.Again(s.run); err != nil {
			return "", "", err
		}
	}
	return s.conclude(ctx, builder)
}

// settlePlan is stage 1. It ends with a plan that stands, or with the reason why a person is needed.
func (s *session) settlePlan(ctx context.Context) (waiting string, err error) {
	for {
		pass := s.run.Record.Stage1()
		if err := s.survey(ctx); err != nil {
			return "", err
		}
		if err := plan.Shortcut(s.run, s.index); err != nil {
			return "", err
		}
		if err := refine.Advance(ctx, s.run, s.asker); err != nil {
			return "", err
		}
		if pass.Breaker.State == record.Quarantined {
			return "The request is not clear enough to build. Answer the questions to go on.", nil
		}
		if err := s.baseline(ctx); err != nil {
			return "", err
		}
		if err := plan.Advance(ctx, s.run, s.asker, s.index); err != nil || pass.Blocked != "" {
			return pass.Blocked, err
		}
		switch settled, err := s.checkpoint(ctx); {
		case errors.Is(err, errWaiting):
			return whyWaiting(s.run.Record), nil
		case err != nil:
			return "", err
		case settled:
			return "", plan.Revision(ctx, s.run, s.asker, s.index)
		}
	}
}
