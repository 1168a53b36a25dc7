package commands

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

// Update brings a run's branch, the latest run's if id is "", onto base and checks it there. The base "" is the
// branch that the run started from, as it is now. After a conflict that cannot be resolved, the error is a
// *pipeline.NotUpdated. With rebuild, the model resolves none, and the result is a new run of the same request.
func Update(ctx context.Context, opts Options, id, base string, rebuild bool) (*Result, error) {
	repo, rec, err := openRun(opts, id)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	onto, name, err := newBase(repo, rec, base)
	if err != nil {
		return nil, err
	}
	local, err := loadLocal(repo, rec.RunID)
	if err != nil {
		return nil, err
	}
	opts.Emit = local.saveOnce(repo, opts.Emit)
	job, err := settingsJob(repo, onto, opts, local)
	if err != nil {
		return nil, err
	}
	if job.Tip, err = runBranchTip(repo, rec); err != nil {
		return nil, err
	}
	updated, err := pipeline.Update(ctx, job, rec.RunID, onto, name)
	refused, ok := errors.AsType[*pipeline.NotUpdated](err)
	if ok && refused.NeedsModel && !rebuild {
		tip := job.Tip
		if job, err = newJob(ctx, repo, onto, opts, local); err == nil {
			job.Tip = tip
			updated, err = pipeline.Update(ctx, job, rec.RunID, onto, name)
		}
		if _, said := errors.AsType[*pipeline.NotUpdated](err); err != nil && !said && updated == nil && ctx.Err() == nil {
			refused.Why, err = err.Error(), refused
		}
		return result(repo, updated), err
	}
	switch {
	case ok && refused.Current:
		opts.Emit(event.Notice{Text: refused.Sentence()})
		return result(repo, rec), nil
	case ok && rebuild:
		opts.Emit(event.Notice{Text: refused.Sentence() + " A new run builds the request again."})
		if job, err = newJob(ctx, repo, onto, opts, local); err != nil {
			return nil, err
		}
		updated, err = pipeline.Start(ctx, job, pipeline.Order{Request: rec.Retold(), Base: onto, BaseName: name})
	}
	return result(repo, updated), err
}

// newBase finds the commit to update onto. A run knows its base only by a name without a remote, so where the
// local branch has nothing new, origin's is looked at.
func newBase(repo *gitops.Repo, rec *record.Record, rev string) (commit, name string, err error) {
	if rev == "" && rec.BaseName == "" {
		return "", "", usageError{fmt.Errorf("run %s did not start from a branch: name the new base with --base", rec.RunID)}
	}
	if name = rec.BaseName; rev != "" {
		var named string
		if commit, named, err = repo.Resolve(rev); named != "" && rec.Forge == nil { // a pull request keeps its base
			name = named
		}
	} else {
		commit, err = movedBase(repo, rec)
	}
	if err == nil && commit == "" {
		err = fmt.Errorf("the branch %s has no commit to update onto: commit there first", name)
	}
	return commit, name, err
}

func movedBase(repo *gitops.Repo, rec *record.Record) (string, error) {
	local, _, err := repo.Resolve("refs/heads/" + rec.BaseName)
	if old, _ := repo.IsAncestor(local, rec.Base); err == nil && !old {
		return local, nil
	}
	remote, _, _ := repo.Resolve("refs/remotes/origin/" + rec.BaseName) // there need be none
	if newer, _ := repo.IsAncestor(rec.Base, remote); newer || local == "" && remote != "" {
		return remote, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the run's base branch %q is gone: name the new base with --base", rec.BaseName)
	}
	return local, err
}
