package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/implement"
	"github.com/pullwright/pullwright/pipeline/internal/store"
)

// NotUpdated is the error of an Update that changed nothing, because of a conflict or because there was nothing to do.
type NotUpdated = implement.NotUpdated

// Update brings the branch of a passed or failed run onto a commit of its base branch, and checks it there. It
// rebases where every commit is the run's and none conflicts, and merges otherwise. Only a conflict needs the job's Server,
// and the job's Tip is as for Resume. baseName, unless it is "", renames the base. It returns as Start does: without a
// record, nothing has changed.
func Update(ctx context.Context, job Job, id, onto, baseName string) (*audit.Record, error) {
	return update(ctx, job, id, baseName, implement.Updating{Onto: onto})
}

// Check gives the job's Tip, which people have pushed, a verdict of its own. It calls no model and makes no commit.
// baseTip is the base branch as it is now, of which they may have merged some in.
func Check(ctx context.Context, job Job, id, baseTip string) (*audit.Record, error) {
	onto, err := job.Repo.MergeBase(ctx, job.Tip, baseTip)
	if err != nil {
		return nil, err
	} else if onto == "" {
		return nil, &NotUpdated{Reason: "it shares no history with the base branch"}
	}
	return update(ctx, job, id, "", implement.Updating{Onto: onto, OnlyCheck: true})
}

// Conflicts reports whether a head of the run's branch conflicts with a commit of its base branch.
func Conflicts(ctx context.Context, repo *gitops.Repo, record *audit.Record, head, onto string) (bool, error) {
	return implement.Conflicts(ctx, repo, record.Base, head, onto)
}

func update(ctx context.Context, job Job, id, baseName string, what implement.Updating) (*audit.Record, error) {
	record, version, err := store.Load(job.Repo, id)
	if err != nil {
		return nil, err
	}
	if !record.Finished() {
		return nil, fmt.Errorf("run %s has neither passed nor failed yet: finish it with `pullwright resume`, then update it", id)
	}
	if err := cmp.Or(checkCommands(job, record), checkSigning(ctx, job)); err != nil {
		return nil, err
	}
	unlock, err := lock(job.Repo, id)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if adopt(record, job.Tip); what.OnlyCheck {
		follow(record, job.Tip)
	}
	followBase(job, record)
	ctx, job, done := metered(ctx, job)
	defer done()
	s, err := open(job, record, version)
	if err != nil {
		return nil, err
	}
	defer s.bench.Close()
	defer s.asker.Close()
	what.Stacked = record.Stacked()
	record.Outcome, record.Reason, record.BaseName = audit.Running, "", cmp.Or(baseName, record.BaseName)
	if job.Mark != nil {
		job.Mark(record)
	}
	s.run.SkipWait() // starts the clock
	record.Outcome, record.Reason, err = s.update(ctx, what)
	if err != nil && s.run.Version == version {
		if _, budget := errors.AsType[spent](context.Cause(ctx)); budget {
			err = context.Cause(ctx)
		}
		return nil, s.run.WithoutSecrets(err)
	} else if err != nil {
		record.Outcome, record.Reason = audit.Errored, s.run.Scrub(err.Error())
	}
	return record, errors.Join(s.run.WithoutSecrets(err), s.run.Save("End: "+string(record.Outcome)), writeReport(job.Repo, record))
}

// update is Update within an open session whose tasks have all ended, and returns as advance does.
// Afterwards the session has the new base, and can go on to further tasks.
func (s *session) update(ctx context.Context, what implement.Updating) (outcome audit.Outcome, reason string, err error) {
	if failure, err := implement.Update(ctx, s.run, s.asker, s.bench, s.index, what); err != nil || failure != "" {
		return audit.Failed, failure, err
	}
	return audit.Passed, "", nil
}
