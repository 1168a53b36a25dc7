package commands

import (
	"errors"
	"fmt"
	"os"

	"github.com/pullwright/pullwright/bot/internal/scaffold"
	"github.com/pullwright/pullwright/gitops"
)

// InitRequest says how to set a repository up for GitHub Actions.
type InitRequest struct {
	// Action is the user's copy of the Action, as OWNER/REPO@SHA or ./PATH. RunsOn holds the runner's labels.
	Action string
	RunsOn []string
	// UseApp chooses a GitHub App's token over the job's own. It is called only if the workflow is to be written.
	UseApp func() (bool, error)
	// Force replaces files that exist.
	Force bool
}

// InitResult is what Init did, and what it found in the repository's current commit.
type InitResult struct {
	Written, Kept []string
	// NewWorkflow is false if a workflow was kept. The fields below are then empty.
	NewWorkflow    bool
	App            bool
	Toolchains, CI []string
	// Skipped has a sentence for each thing that the user must add to the workflow.
	Skipped []string
}

// Init writes the workflow, a commented config and an issue form into the work tree of the repository that holds dir.
// It commits nothing.
func Init(dir string, req InitRequest) (*InitResult, error) {
	repo, err := openRepo(dir)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	if repo.Root() == "" {
		return nil, errors.New("a bare repository has no files to write to: run this in a clone")
	}
	root, err := os.OpenRoot(repo.Root())
	if err != nil {
		return nil, err
	}
	defer root.Close()
	workflow, err := scaffold.New(root.FS(), req.Action, req.RunsOn)
	if err != nil {
		return nil, usageError{err}
	}
	result := &InitResult{}
	if _, err := root.Lstat(scaffold.WorkflowPath); err != nil || req.Force {
		if err := completeWorkflow(repo, workflow, req.UseApp); err != nil {
			return nil, err
		}
		result = &InitResult{NewWorkflow: true, App: workflow.App, Toolchains: workflow.Toolchains, CI: workflow.CI, Skipped: workflow.Skipped}
	}
	files, err := workflow.Files()
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		switch written, err := scaffold.Write(root, file, req.Force); {
		case err != nil:
			return nil, err
		case written:
			result.Written = append(result.Written, file.Path)
		default:
			result.Kept = append(result.Kept, file.Path)
		}
	}
	return result, nil
}

// completeWorkflow reads the commit rather than the work tree, because that is what a runner gets.
func completeWorkflow(repo *gitops.Repo, workflow *scaffold.Workflow, useApp func() (bool, error)) error {
	head, _, err := repo.Resolve("")
	if err != nil {
		return err
	}
	tree, err := repo.Snapshot(head)
	if err != nil {
		return err
	}
	if err := workflow.Inspect(tree); err != nil {
		return fmt.Errorf("cannot list the committed files: %w", err)
	}
	if useApp != nil {
		workflow.App, err = useApp()
	}
	return err
}
