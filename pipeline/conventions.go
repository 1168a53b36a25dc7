package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/changelog"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// prepareCommits settles how the run will commit, so that a fault shows before any model call.
func prepareCommits(ctx context.Context, job Job, rec *record.Record) error {
	followBase(job, rec)
	if rec.Head == "" { // a run keeps the style of its first commit
		base, err := job.Repo.Snapshot(rec.Base)
		if err != nil {
			return err
		}
		messages, _ := job.Repo.Messages(rec.Base, convention.History)
		if rec.Conventional = convention.Detect(base, messages); !rec.Conventional {
			rec.Style = convention.Learn(messages)
		}
		rec.Changelog = changelog.Detect(job.Repo, rec.Base)
	}
	if mode := job.Settings.Commit.Conventional; mode == settings.Always || mode == settings.Never {
		rec.Conventional = mode == settings.Always
	}
	if rec.PlanOnly {
		return nil
	}
	return checkSigning(ctx, job)
}

func checkSigning(ctx context.Context, job Job) error {
	if err := run.Author(job.Settings).CheckKey(ctx); err != nil {
		return fmt.Errorf("commit.signing_key: %w", err)
	}
	return nil
}

// followBase goes back to an earlier base if people have gone on from the branch as it was before an update.
// Measured from the newer one, the net change would seem to undo what came between.
func followBase(job Job, rec *record.Record) {
	if rec.LastUpdate() == nil {
		return
	}
	if holds, err := job.Repo.IsAncestor(rec.Base, rec.Head); holds || err != nil {
		return
	}
	for _, rewrite := range slices.Backward(rec.Rewrites) {
		if holds, _ := job.Repo.IsAncestor(rewrite.OldBase, rec.Head); holds {
			rec.Base, rec.Baseline = rewrite.OldBase, nil
			return
		}
	}
}
