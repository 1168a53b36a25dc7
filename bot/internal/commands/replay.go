package commands

import (
	"context"

	"github.com/pullwright/pullwright/pipeline"
)

// Replay does a run again from its recorded replies, the latest if id is "", and compares the two. It needs no model.
func Replay(ctx context.Context, opts Options, id string) (*pipeline.Replayed, error) {
	repo, record, err := openRun(opts, id)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	local, err := loadSaved(repo, record)
	if err != nil {
		return nil, err
	}
	job, err := offlineJob(repo, record.Base, opts, local)
	if err != nil {
		return nil, err
	}
	return pipeline.Replay(ctx, job, record.RunID)
}
