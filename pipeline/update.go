package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/implement"
	"github.com/pullwright/pullwright/pipeline/internal/store"
)

// NotUpdated is the error of an Update that changed nothing, because of a conflict or because there was nothing to do.
type NotUpdated = implement.NotUpdated

// Update brings the branch of a passed or failed run onto a commit of its base branch, and checks it there. It
// rebases where every commit is the run's, and merges otherwise. It needs no model, and the job's Tip is as for Resume.
// baseName, unless it is "", renames the base. It returns as Start does: without a record, nothing has changed.
func Update(ctx context.Context, job Job, id, onto, baseName string) (*audit.Record, error) {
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
	adopt(record, job.Tip)
	followBase(job, record)
	s, err := open(job, record, version)
	if err != nil {
		return nil, err
	}
	defer s.bench.Close()
	record.Outcome, record.Reason, record.BaseName = audit.Running, "", cmp.Or(baseName, record.BaseName)
	if job.Mark != nil {
		job.Mark(record)
	}
	s.run.SkipWait() // starts the clock
	record.Outcome, record.Reason, err = s.update(ctx, onto)
	if err != nil && s.run.Version == version {
		return nil, s.run.WithoutSecrets(err)
	} else if err != nil {
		record.Outcome, record.Reason = audit.Errored, s.run.Scrub(err.Error())
	}
	return record, errors.Join(s.run.WithoutSecrets(err), s.run.Save("End: "+string(record.Outcome)), writeReport(job.Repo, record))
}

// update is Update within an open session whose tasks have all ended, and returns as advance does.
// Afterwards the session has the new base, and can go on to further tasks.
func (s *session) update(ctx context.Context, onto string) (outcome audit.Outcome, reason string, err error) {
	if failure, err := implement.Update(ctx, s.run, s.bench, onto); err != nil || failure != "" {
		return audit.Failed, failure, err
	}
	return audit.Passed, "", nil
}
