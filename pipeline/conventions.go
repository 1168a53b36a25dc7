package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/changelog"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// prepareCommits settles how the run will commit, so that a fault shows before any model call.
func prepareCommits(ctx context.Context, job Job, record *audit.Record) error {
	followBase(job, record)
	if record.Head == "" { // a run keeps the style of its first commit
		base, err := job.Repo.Snapshot(record.Base)
		if err != nil {
			return err
		}
		messages, _ := job.Repo.Messages(record.Base, convention.History)
		if record.Conventional = convention.Detect(base, messages); !record.Conventional {
			record.Style = convention.Learn(messages)
		}
		record.Changelog = changelog.Detect(job.Repo, record.Base)
	}
	if mode := job.Settings.Commit.Conventional; mode == settings.Always || mode == settings.Never {
		record.Conventional = mode == settings.Always
	}
	if record.PlanOnly {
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
func followBase(job Job, record *audit.Record) {
	if record.LastUpdate() == nil {
		return
	}
	if holds, err := job.Repo.IsAncestor(record.Base, record.Head); holds || err != nil {
		return
	}
	for _, rewrite := range slices.Backward(record.Rewrites) {
		if holds, _ := job.Repo.IsAncestor(rewrite.OldBase, record.Head); holds {
			record.Base, record.Baseline = rewrite.OldBase, nil
			return
		}
	}
}
