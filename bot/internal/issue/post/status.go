package post

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

// Status is the status comment of a run. pull is nil until there is one. A problem is why the job could not go on.
// With retries, the job that has stopped is tried again by itself.
func Status(r *record.Record, pull *forge.Pull, problem error, retries bool) string {
	headline, detail := progress(r, pull, retries)
	if problem != nil {
		headline, detail = "Stopped by an error", Problem(problem, retries)
	}
	parts, small := []string{strings.TrimSpace("**Pullwright: " + headline + ".** " + detail)}, "Run "+r.RunID
	if pull != nil {
		parts = append(parts, fmt.Sprintf("Pull request: #%d", pull.Number))
		if pull.Open && r.Finished() && r.Head != "" {
			small += ", at commit " + short([]string{r.Head})
		}
	}
	if list := checklist(r); list != "" {
		parts = append(parts, list)
	}
	return strings.Join(append(parts, "<sub>"+small+"</sub>"), "\n\n")
}

// Queued is the status comment while a label waits for a worker.
const Queued = "**Pullwright: Queued.** Every worker is busy. The run starts as soon as one is free."

// Stuck says why a run has halted, and how it goes on.
func Stuck(r *record.Record) string {
	headline, detail := r.Summary()
	return "**" + headline + ".** " + sentence(detail) + " " + retry
}

// NotStarted is the status comment where no run could begin.
func NotStarted(why string) string { return "**Pullwright: Not started.** " + why }

// Problem is an error for a comment, with the way to go on.
func Problem(err error, retries bool) string { return sentence(err.Error()) + " " + wayOn(retries) }

const retry = "To go on, comment `/pullwright retry`."

func wayOn(retries bool) string {
	if retries {
		return "Pullwright tries again by itself, at least every five minutes."
	}
	return retry
}

func sentence(untrusted string) string {
	untrusted = strings.TrimRight(untrusted, ". \n")
	if rest, ok := strings.CutPrefix(untrusted, "cannot "); ok {
		untrusted = "Cannot " + rest
	}
	return pipeline.Plain(untrusted + ".")
}

func progress(r *record.Record, pull *forge.Pull, retries bool) (headline, detail string) {
	headline, detail = r.Summary()
	detail = sentence(detail)
	switch {
	case pull != nil && pull.Merged:
		if len(r.Forge.NotIncluded) > 0 {
			return "Merged", "Not included: what was asked for last, as the merge came first."
		}
		return "Merged", ""
	case pull != nil && !pull.Open:
		return "Ended", "The pull request was closed. To start afresh, remove the label and add it again."
	case r.Forge.Stopped:
		return "Stopped", "A maintainer stopped the run. What was done is kept. " + retry
	case r.Outcome == record.Running:
		return stage(r), "To stop it, comment `/pullwright stop`."
	case r.Outcome == record.NeedsInput && r.Stage1().Checkpoint == record.Waiting:
		return headline, detail + " To build it, comment `/pullwright approve`."
	case r.Outcome == record.NeedsInput:
		return headline, detail
	case !r.Finished():
		return headline, detail + " " + wayOn(retries)
	case len(r.Files) == 0:
		return headline, detail + " Nothing was changed, so nothing was pushed. To try again, comment `/pullwright retry`, with a hint if you have one."
	}
	return headline, detail
}

func stage(r *record.Record) string {
	tasks, results := r.CurrentTasks(), r.CurrentResults()
	switch pass := r.Stage1(); {
	case pass.Refinement == nil:
		return "Refining the request"
	case pass.Plan == nil:
		return "Planning"
	case len(results) == len(tasks) && len(tasks) > 0 && results[len(tasks)-1].Status != record.StatusRunning:
		return "Checking the whole change"
	case len(r.Revisions) > 0:
		return "Revising"
	}
	return "Building"
}

func checklist(r *record.Record) string {
	var lines []string
	for _, task := range r.Tasks() {
		box, after := " ", ""
		if result := r.Result(task.ID); result != nil && result.Status == record.StatusAnswered {
			continue
		} else if slices.Contains(r.Forge.NotIncluded, task.ID) {
			after = " (not included)"
		} else if result != nil && result.Done() {
			box = "x"
		} else if result != nil && result.Status == record.StatusUnmet {
			after = " (not done)"
		} else if result != nil && result.Status != record.StatusRunning {
			after = " (" + pipeline.Plain(string(result.Status)) + ")"
		}
		lines = append(lines, fmt.Sprintf("- [%s] %s%s", box, pipeline.Plain(task.Title), after))
	}
	const most = 50
	return strings.Join(lines[max(len(lines)-most, 0):], "\n")
}
