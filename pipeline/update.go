package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/implement"
)

// NotUpdated is the error of an Update that changed nothing, because of a conflict or because there was nothing to do.
type NotUpdated = implement.NotUpdated

// Update brings the branch of a passed or failed run onto a commit of its base branch, and checks it there. It
// rebases where every commit is the run's and none conflicts, and merges otherwise. Only a conflict needs the job's Server,
// and the job's Tip is as for Resume. baseName, unless it is "", renames the base. It returns as Start does: without a
// record, nothing has changed.
func Update(ctx context.Context, job Job, id, onto, baseName string) (*record.Record, error) {
	return update(ctx, job, id, baseName, implement.Updating{Onto: onto})
}

// Check gives the job's Tip, which people have pushed, a verdict of its own. It calls no model and makes no commit.
// baseTip is the base branch as it is now, of which they may have merged some in.
func Check(ctx context.Context, job Job, id, baseTip string) (*record.Record, error) {
	onto, err := job.Repo.MergeBase(ctx, job.Tip, baseTip)
	if err != nil {
		return nil, err
	} else if onto == "" {
		return nil, &NotUpdated{Reason: "it shares no history with the base branch"}
	}
	return update(ctx, job, id, "", implement.Updating{Onto: onto, OnlyCheck: true})
}

// Conflicts reports whether a head of the run's branch conflicts with a commit of its base branch.
func Conflicts(ctx context.Context, repo *gitops.Repo, rec *record.Record, head, onto string) (bool, error) {
	return implement.Conflicts(ctx, repo, rec.Base, head, onto)
}

func update(ctx context.Context, job Job, id, baseName string, what implement.Updating) (*record.Record, error) {
	rec, version, err := record.LoadWithCommit(job.Repo, id)
	if err != nil {
		return nil, err
	}
	if !rec.Finished() {
		return nil, fmt.Errorf("run %s has neither passed nor failed yet: finish it with `pullwright resume`, then update it", id)
	}
	if err := cmp.Or(checkCommands(job, rec), checkSigning(ctx, job)); err != nil {
		return nil, err
	}
	unlock, err := lock(job.Repo, id)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if adopt(rec, job.Tip); what.OnlyCheck {
		follow(rec, job.Tip)
	}
	followBase(job, rec)
	ctx, job, done := metered(ctx, job)
	defer done()
	s, err := open(job, rec, version)
	if err != nil {
		return nil, err
	}
	defer s.checker.Close()
	defer s.asker.Close()
	what.Stacked = rec.Stacked()
	rec.Outcome, rec.Reason, rec.BaseName = record.Running, "", cmp.Or(baseName, rec.BaseName)
	if job.Mark != nil {
		job.Mark(rec)
	}
	s.run.SkipWait() // starts the clock
	rec.Outcome, rec.Reason, err = s.update(ctx, what)
	if err != nil && s.run.Version == version {
		if _, budget := errors.AsType[spent](context.Cause(ctx)); budget {
			err = context.Cause(ctx)
		}
		return nil, s.run.WithoutSecrets(err)
	} else if err != nil {
		rec.Outcome, rec.Reason = record.Errored, s.run.Scrub(err.Error())
	}
	return rec, errors.Join(s.run.WithoutSecrets(err), s.run.Save("End: "+string(rec.Outcome)), writeReport(job.Repo, rec))
}

// update is Update within an open session whose tasks have all ended, and returns as advance does.
// Afterwards the session has the new base, and can go on to further tasks.
func (s *session) update(ctx context.Context, what implement.Updating) (outcome record.Outcome, reason string, err error) {
	if failure, err := implement.Update(ctx, s.run, s.asker, s.checker, s.index, what); err != nil || failure != "" {
		return record.Failed, failure, err
	}
	return record.Passed, "", nil
}
