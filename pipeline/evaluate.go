package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/tempdir"
	"github.com/pullwright/pullwright/pipeline/internal/eval"
	"github.com/pullwright/pullwright/pipeline/internal/eval/task"
)

type (
	// Evaluation is a set of tasks and those who try them. docs/eval.md describes it.
	Evaluation = eval.Evaluation
	// Contender is an agent with a model and settings.
	Contender = eval.Contender
	// EvalAttempt is what a contender gets for one task.
	EvalAttempt = eval.Attempt
	// EvalSummary is an evaluation's results.
	EvalSummary = eval.Summary
)

// The agents that an evaluation can compare.
const (
	AgentPullwright = eval.Pullwright
	AgentAider      = eval.Aider
)

// Agents lists them all.
func Agents() []string { return []string{eval.Pullwright, eval.Aider, eval.Bare, eval.Redrawn} }

// TaskSource says where an evaluation's tasks come from: File if that is set, else Commits, else the Last commits of HEAD.
type TaskSource struct {
	// Repo is the repository. For a file, it may be a folder of repositories.
	Repo    string
	Commits []string
	// Last is 0 for no limit.
	Last             int
	File, Mode, Part string
	// Only, if set, names the tasks of File to take.
	Only []string
}

// Evaluate has the contenders try the source's tasks. With an error, a summary has what was done by then.
func Evaluate(ctx context.Context, e Evaluation, source TaskSource) (_ *EvalSummary, err error) {
	if source.File == "" {
		repo, err := gitops.Open(source.Repo)
		if err != nil {
			return nil, err
		}
		defer repo.Close()
		if e.Tasks, err = task.FromHistory(ctx, repo, source.Commits, source.Last); err != nil {
			return nil, err
		}
		return e.Run(ctx)
	}
	scratch, err := tempdir.Make()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove() //nolint:errcheck // the next command tries again
	file := &task.File{Clones: source.Repo, Scratch: scratch.Path, Mode: source.Mode, Part: source.Part}
	defer file.Close()
	if e.Tasks, err = file.Read(ctx, source.File); err != nil {
		return nil, err
	}
	for _, id := range source.Only {
		if !slices.ContainsFunc(e.Tasks, func(t task.Task) bool { return t.ID == id }) {
			return nil, fmt.Errorf("%s has no task %q: --list shows their names", source.File, id)
		}
	}
	e.Tasks = slices.DeleteFunc(e.Tasks, func(t task.Task) bool { return len(source.Only) > 0 && !slices.Contains(source.Only, t.ID) })
	if source.Last > 0 {
		e.Tasks = e.Tasks[max(len(e.Tasks)-source.Last, 0):]
	}
	return e.Run(ctx)
}
