// Package pipeline takes a request through both stages, to a branch of checked commits and an audit report.
// It knows nothing of forges, flags or terminals.
package pipeline

import (
	"context"
	"errors"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/implement"
	"github.com/pullwright/pullwright/pipeline/internal/plan"
	"github.com/pullwright/pullwright/pipeline/internal/refine"
	"github.com/pullwright/pullwright/pipeline/internal/review"
)

// advance is a whole run. Each step does only what the record lacks, so this also resumes one.
func (s *session) advance(ctx context.Context) (outcome audit.Outcome, reason string, err error) {
	record := s.run.Record
	if record.Baseline == nil || !record.PlanOnly && record.Final == nil {
		s.bench.BeginBaseline(ctx)
	}
	for settled := false; !settled; {
		if err := s.survey(ctx); err != nil {
			return "", "", err
		}
		plan.Shortcut(s.run)
		if err := refine.Advance(ctx, s.run, s.asker); err != nil {
			return "", "", err
		}
		if record.Stage1().Breaker.State == audit.Quarantined {
			return audit.NeedsInput, "The request is not clear enough to build. Answer the questions to go on.", nil
		}
		if err := s.baseline(ctx); err != nil {
			return "", "", err
		}
		if err := plan.Advance(ctx, s.run, s.asker); err != nil {
			return "", "", err
		}
		if settled, err = s.checkpoint(ctx); errors.Is(err, errWaiting) {
			return audit.NeedsInput, "The plan is waiting for approval.", nil
		} else if err != nil {
			return "", "", err
		}
	}
	if record.PlanOnly {
		return audit.Passed, "", nil
	}

	builder, err := implement.New(s.run, s.asker, s.bench)
	if err != nil {
		return "", "", err
	}
	for _, task := range record.CurrentTasks() {
		if err := builder.Task(ctx, task); err != nil {
			return "", "", err
		}
	}
	if failure, err := builder.Finish(ctx); err != nil || failure != "" {
		return audit.Failed, failure, err
	}
	return audit.Passed, "", review.Advance(ctx, s.run, s.asker)
}
