package post

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline"
)

// Ask is what a run that needs input puts to the maintainers: its questions, or its plan.
// It is a comment of its own, because an edit of the status comment notifies nobody.
func Ask(r *audit.Record) string {
	pass := r.Stage1()
	if pass.Plan == nil || pass.Refinement == nil {
		return list(pipeline.Plain(cmp.Or(pass.Blocked, "This request is not clear enough to build.")), pass.Questions) +
			"A comment from someone with write permission continues the run."
	}
	var tasks []string
	for _, task := range pass.Plan.Tasks {
		tasks = append(tasks, fmt.Sprintf("%s (%s): %s", task.Title, strings.Join(task.Files, ", "), task.Description))
	}
	c := pass.Refinement
	return "**Objective:** " + pipeline.Plain(c.CoreObjective) + "\n\n" +
		list("In scope", c.ScopeIn) + list("Out of scope", c.ScopeOut) + list("Constraints", c.Constraints) +
		list("Assumptions", c.Assumptions) + list("Unresolved critiques", pass.Breaker.Unresolved) + list("Plan", tasks) +
		"Comment `/pullwright approve` to build this plan, or `/pullwright retry NOTE` to amend it."
}

func list(label string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	out := "**" + label + "**\n\n"
	for _, item := range items {
		out += "- " + pipeline.Plain(item) + "\n"
	}
	return out + "\n"
}

// Reply says what became of a task, or of the latest revision if taskID is "".
func Reply(r *audit.Record, taskID string) string {
	if taskID == "" {
		headline, detail := r.Summary()
		var commits []string
		for _, result := range r.CurrentResults() {
			commits = append(commits, result.Commits()...)
		}
		pushed := "Nothing was changed."
		if len(r.OnBranch(commits)) > 0 {
			pushed = "Pushed " + short(r.OnBranch(commits)) + "."
		}
		return fmt.Sprintf("%s **%s.** %s", pushed, headline, sentence(detail))
	}
	switch result := r.Result(taskID); {
	case result == nil:
		return "Not done: the run was stopped first."
	case result.Done() && len(r.OnBranch(result.Commits())) > 0:
		return "Changed in " + short(r.OnBranch(result.Commits())) + "."
	case result.Done():
		return "Left as it is: the model saw nothing more to change here."
	case len(r.OnBranch(result.Commits())) > 0:
		return "Tried in " + short(r.OnBranch(result.Commits())) + ", and not done: " + sentence(result.Reason)
	default:
		return "Not done: " + sentence(result.Reason)
	}
}

func short(commits []string) string {
	ids := make([]string, len(commits))
	for i, commit := range commits {
		ids[i] = pipeline.Plain(audit.Short(commit))
	}
	return strings.Join(ids, ", ")
}
