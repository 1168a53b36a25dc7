package implement

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/policy"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// job is one task in progress. from is the tree that it started on.
type job struct {
	*Builder
	task   record.Task
	result *record.Result
	from   *gitops.Snapshot
	skills skillWork
	// notBegun is set for a later task whose first call is made ahead. from is then only a guess.
	notBegun bool
	// talk is the conversation as the last attempt left it. It is nil in a new process.
	talk *conversation
}

// work is the loop of stage 2: move, ask, apply, check, commit.
func (j *job) work(ctx context.Context) error {
	for j.result.Status == record.StatusRunning {
		if taken, err := j.suggest(ctx); err != nil {
			return err
		} else if taken {
			continue
		}
		move, err := j.nextMove(ctx, j.result.Attempts)
		switch last := j.result.Last(); {
		case err != nil:
		case last != nil && last.Step == record.StepRevert: // a kill came between giving up and saying so
			err = j.giveUp(j.result.Reason)
		case move.Action == policy.Finish:
			j.result.Status = last.Status
		case j.task.Kind == record.KindLibraries:
			err = j.addLibraries(ctx)
		case j.stoppedBySkill() != "":
			err = j.giveUp(j.stoppedBySkill())
		default:
			err = j.make(ctx, move)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// make makes a move, unless code can mend the last failure by itself.
func (j *job) make(ctx context.Context, move policy.Move) error {
	if fixed, err := j.fixKnown(ctx); fixed || err != nil {
		return err
	}
	switch move.Action {
	case policy.Stop:
		return j.stop(move.Reason)
	case policy.GiveUp:
		return j.giveUp(move.Reason)
	}
	return j.attempt(ctx, move)
}

// nextMove asks the policy what follows some attempts.
func (j *job) nextMove(ctx context.Context, past []*record.Attempt) (policy.Move, error) {
	s := j.run.Settings
	t := policy.Task{
		Attempts: past, Corrections: s.Limits.Corrections, Retries: s.Limits.Retries, Candidates: s.Limits.Candidates,
		CanEscalate: s.Models.Escalation != "", Thorough: s.Effort == settings.Thorough,
		OneFile: j.onlyFile() != "", TestFirst: j.task.Kind == record.KindTest, Review: j.review != "",
	}
	if t.TestFirst {
		t.Corrections = s.Limits.TestCorrections
	}
	if t.Review {
		t.Attempts = forReview(past)
	}
	if move := policy.Next(t); move.Action != policy.Ask || j.task.Kind == record.KindLibraries {
		return move, nil
	}
	profile, err := j.asker.Profile(ctx, j.question(len(past)+1, 1, 1))
	free := j.task.Comment || j.task.Kind == record.KindMerge // the reply need not be code, or not one function
	t.Small, t.Begin = profile.Small, profile.Begin && !free
	t.OneFunction = t.Small && !free && j.findSubject(past) != nil
	return policy.Next(t), err
}

// attempt draws the move's candidates, and records the best.
func (j *job) attempt(ctx context.Context, move policy.Move) error {
	start := time.Now()
	d, err := j.nextDraft(ctx, move)
	if err != nil {
		return err
	}
	attempt := record.Attempt{Step: record.StepTask, Strategy: move.Strategy, Model: j.asker.Model(d.question(""))}
	if j.review != "" || lastCommitted(j.result.Attempts) != nil {
		attempt.Step = record.StepCorrection
	}
	if move.Escalated {
		j.run.Escalate("task "+j.task.ID, settings.RoleCoder, "corrections stalled")
	}
	best, err := d.choose(ctx, attempt)
	if err != nil {
		return err
	}
	j.talk, best.attempt.Seconds = &best.talk, run.Since(start)
	return j.record(j.result, best.attempt, best.tree)
}

func lastCommitted(attempts []*record.Attempt) *record.Attempt {
	for _, attempt := range slices.Backward(attempts) {
		if attempt.Commit != "" {
			return attempt
		}
	}
	return nil
}

// addLibraries is the one task that needs no model.
func (j *job) addLibraries(ctx context.Context) error {
	start := time.Now()
	changes, commands, err := j.checker.AddLibraries(ctx)
	if err != nil {
		return err
	}
	tree, err := j.from.With(changes)
	if err != nil {
		return err
	}
	ran := j.run.Scrub(strings.Join(commands, "; "))
	attempt := &record.Attempt{
		Step: record.StepTask, Status: record.StatusPassed, Seconds: run.Since(start),
		Checks: []record.Check{{Name: "package manager", Status: record.StatusPassed, Detail: ran}},
	}
	return j.record(j.result, attempt, tree)
}
