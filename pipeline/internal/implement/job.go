package implement

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// job is one task in progress. from is the last good tree.
type job struct {
	*Builder
	task   audit.Task
	result *audit.Result
	from   *gitops.Snapshot
	skills skillWork
}

// step makes one attempt, or ends the task.
func (j *job) step(ctx context.Context) error {
	last, limits := j.result.Last(), j.run.Settings.Limits
	if j.task.Kind == audit.KindTest {
		limits.Corrections = limits.TestCorrections
	}
	switch {
	case last != nil && last.Step == audit.StepRevert:
		return j.giveUp(j.result.Reason)
	case last != nil && (last.Status == audit.StatusPassed || last.Status == audit.StatusUnchanged):
		j.result.Status = last.Status
		return nil
	case j.task.Kind == audit.KindLibraries:
		return j.addLibraries(ctx)
	case j.stoppedBySkill() != "":
		return j.giveUp(j.stoppedBySkill())
	case j.refusalsInARow() >= limits.Retries:
		return j.giveUp(j.whyRefused())
	case len(j.committed()) > limits.Corrections:
		return j.giveUp(fmt.Sprintf("its checks still fail after %s", text.Count(limits.Corrections, "correction")))
	}
	return j.attempt(ctx)
}

func (j *job) attempt(ctx context.Context) error {
	start := time.Now()
	d, err := j.newDraft()
	if err != nil {
		return err
	}
	attempt := audit.Attempt{Step: audit.StepTask, Strategy: d.strategy, Model: j.asker.Model(d.question("", ""))}
	title, body := j.task.Title, j.task.Description
	if earlier := j.committed(); len(earlier) > 0 {
		attempt.Step, title, body = audit.StepCorrection, correcting+title, earlier[len(earlier)-1].Error
	}
	if d.escalated {
		j.run.Escalate("task "+j.task.ID, settings.RoleCoder, "corrections stalled")
	}
	best, err := d.choose(ctx, attempt)
	if err != nil {
		return err
	}
	best.attempt.Seconds = run.Since(start)
	return j.record(j.result, best.attempt, best.tree, title, body)
}

// refuse notes why a reply was not used. A reply that changes nothing is right if earlier tasks did this one's work.
func (j *job) refuse(ctx context.Context, attempt *audit.Attempt, refused *refusal) error {
	if refused.cause == audit.CauseNoChange && len(j.committed()) == 0 && j.touchedEarlier() {
		if err := j.judge(ctx, attempt, j.from); err != nil {
			return err
		}
		if attempt.Status == audit.StatusPassed {
			attempt.Status = audit.StatusUnchanged
			return nil
		}
	}
	attempt.Status, attempt.Cause = audit.StatusRefused, refused.cause
	attempt.Refusal = text.Shorten(j.run.Scrub(refused.reason), 1200)
	return nil
}

func (j *job) touchedEarlier() bool {
	return j.task.Kind == "" && len(j.task.Files) > 0 && !slices.ContainsFunc(j.task.Files, func(file string) bool {
		return !slices.ContainsFunc(j.run.Record.Files, func(changed audit.File) bool { return changed.Path == file })
	})
}

func (j *job) committed() []*audit.Attempt {
	return slices.DeleteFunc(slices.Clone(j.result.Attempts), func(a *audit.Attempt) bool { return a.Commit == "" })
}

func (j *job) refusalsInARow() (n int) {
	for _, attempt := range slices.Backward(j.result.Attempts) {
		if attempt.Status != audit.StatusRefused {
			break
		}
		n++
	}
	return n
}

func (j *job) whyRefused() string {
	last := j.result.Last()
	why := fmt.Sprintf("%d replies in a row could not be used (%s)", j.refusalsInARow(), text.Line(last.Refusal, 240))
	if len(j.committed()) > 0 {
		why = "its checks fail, and " + why
	}
	if last.Cause == audit.CauseCutOff {
		why += "; raise limits.reply_tokens, or choose another model"
	}
	return why
}

// giveUp ends a task that did not pass. A generated test is evidence and no more: one that could not be
// written is dropped, and so is one that fails against code which passes the repository's own tests.
func (j *job) giveUp(reason string) error {
	j.result.Reason = reason
	status, restore := audit.StatusFailed, (*gitops.Snapshot)(nil)
	committed := j.committed()
	if j.task.Kind == audit.KindTest {
		head, err := j.head()
		if err != nil {
			return err
		}
		if restore, err = without(head, j.task.Files); err != nil {
			return err
		}
		status = audit.StatusDropped
	} else if i := slices.IndexFunc(committed, func(a *audit.Attempt) bool { return a.Status == audit.StatusDisputed }); i >= 0 {
		tree, err := j.run.Repo.Snapshot(committed[i].Commit)
		if err != nil {
			return err
		}
		if restore, err = without(tree, j.generatedTests()); err != nil {
			return err
		}
		status, j.result.Reason = audit.StatusDisputed, "it passes the repository's own tests and fails the generated one"
	}
	if restore != nil && len(committed) > 0 && j.result.Last().Step != audit.StepRevert {
		if err := j.revert(j.result, restore, "The generated test is taken out: "+j.result.Reason+"."); err != nil {
			return err
		}
	}
	j.result.Status = status
	return nil
}

// without deletes those of the files that the tree has. A test for which no reply could be used is in none.
func without(tree *gitops.Snapshot, files []string) (*gitops.Snapshot, error) {
	var deletions []repofs.Change
	for _, file := range files {
		if _, exists := tree.Stat(file); exists {
			deletions = append(deletions, repofs.Change{Path: file, Delete: true})
		}
	}
	return tree.With(deletions)
}

// addLibraries is the one task that needs no model.
func (j *job) addLibraries(ctx context.Context) error {
	start := time.Now()
	changes, commands, err := j.bench.AddLibraries(ctx)
	if err != nil {
		return err
	}
	tree, err := j.from.With(changes)
	if err != nil {
		return err
	}
	ran := j.run.Scrub(strings.Join(commands, "; "))
	attempt := &audit.Attempt{
		Step: audit.StepTask, Status: audit.StatusPassed, Seconds: run.Since(start),
		Checks: []audit.Check{{Name: "package manager", Status: audit.StatusPassed, Detail: ran}},
	}
	return j.record(j.result, attempt, tree, j.task.Title, j.task.Description)
}
