package inbox

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

const logBytes = 3000

// testsTheCommit are the triggers whose runs say something about the commit that they are listed under.
var testsTheCommit = []string{"push", "pull_request", "workflow_dispatch"}

// FailedCI returns the workflows whose latest run on a commit failed, without the bot's own, which is named.
func (in *Inbox) FailedCI(ctx context.Context, commit, own string) ([]forge.CIRun, error) {
	runs, err := in.Forge.CIRuns(ctx, commit)
	runs = slices.DeleteFunc(runs, func(run forge.CIRun) bool {
		return run.Fork || run.Name == own || run.State == forge.CIOther || !slices.Contains(testsTheCommit, run.Trigger)
	})
	var failed []forge.CIRun
	for i, run := range runs {
		if run.State == forge.CIFailed && !slices.ContainsFunc(runs[i+1:], func(later forge.CIRun) bool { return later.Workflow == run.Workflow }) {
			failed = append(failed, run)
		}
	}
	return failed, err
}

// FailsOn reports whether a run's workflow fails on the first of these commits for which it has a result.
func (in *Inbox) FailsOn(ctx context.Context, failed forge.CIRun, commits ...string) (bool, error) {
	for _, commit := range slices.Compact(commits) {
		runs, err := in.Forge.CIRuns(ctx, commit)
		if err != nil {
			return false, err
		}
		for _, run := range slices.Backward(runs) {
			if run.Workflow == failed.Workflow && !run.Fork && (run.State == forge.CIFailed || run.State == forge.CIPassed) {
				return run.State == forge.CIFailed, nil
			}
		}
	}
	return false, nil
}

// Correction makes a task from the first log of a failed run. The jobs of a matrix mostly fail alike, and what
// differs shows in the next run. Without a log there is no task.
func (in *Inbox) Correction(ctx context.Context, failed forge.CIRun) ([]Task, error) {
	jobs, err := in.Forge.FailedJobs(ctx, failed.ID)
	for _, job := range jobs {
		if log := failure(job.Log); log != "" {
			return []Task{{Task: record.Task{
				Title: "Make CI pass: " + failed.Name,
				Description: "CI fails on this change. Correct the code, so that what its log reports goes away.\n\n" +
					text.Fence("", fmt.Sprintf("job: %s\nstep: %s\n\n%s", text.Line(job.Name, 100), text.Line(job.Step, 100), log)),
			}}}, nil
		}
	}
	return nil, err
}

// failure is the part of a log that leads up to its last error. What follows that is the runner cleaning up.
func failure(log string) string {
	log = words.Printable(log)
	if i := strings.LastIndex(log, "##[error]"); i >= 0 {
		line, _, _ := strings.Cut(log[i:], "\n")
		log = log[:i] + line
	}
	return strings.TrimSpace(strings.ToValidUTF8(log[max(len(log)-logBytes, 0):], ""))
}
