package implement

import (
	"context"
	"slices"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/policy"
)

// Amend makes the review's correction: one more commit of the last task that is on the branch, beyond its own corrections. If that fails a
// check, it is reverted. kept says that it is on the branch. A second call makes no second correction.
func (b *Builder) Amend(ctx context.Context, problem string) (kept bool, err error) {
	task := b.tasks[len(b.tasks)-1]
	for _, other := range b.tasks {
		if status := b.run.Record.Result(other.ID).Status; status != record.StatusAnswered && status != record.StatusUnmet {
			task = other
		}
	}
	j, err := b.newJob(task, b.run.Record.Result(task.ID))
	if err != nil {
		return false, err
	}
	b.review = problem
	defer func() { b.review = "" }()
	for {
		attempts := forReview(j.result.Attempts)
		if made := lastCommitted(attempts); made != nil {
			return j.keepOrRevert(made)
		}
		move, err := j.nextMove(ctx, j.result.Attempts)
		if err != nil || move.Action != policy.Ask || len(attempts) > 0 && j.result.Last().Cause == record.CauseNoChange {
			return false, err
		}
		if err := j.attempt(ctx, move); err != nil {
			return false, err
		}
	}
}

func (j *job) keepOrRevert(made *record.Attempt) (kept bool, err error) {
	if made.Step == record.StepRevert || made.Status == record.StatusPassed {
		return made.Step != record.StepRevert, nil
	}
	commit, err := j.run.Repo.Logged(made.Commit)
	if err != nil {
		return false, err
	}
	good, err := j.run.Repo.Snapshot(commit.Parents[0])
	if err != nil {
		return false, err
	}
	return false, j.revert(j.result, good, "The review's correction fails a check.")
}

// forReview returns the attempts from the first that was made for the review.
func forReview(attempts []*record.Attempt) []*record.Attempt {
	if i := slices.IndexFunc(attempts, func(a *record.Attempt) bool { return a.Strategy == record.ForReview }); i >= 0 {
		return attempts[i:]
	}
	return nil
}
