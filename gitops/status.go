package gitops

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/text"
)

// Uncommitted reports whether the work tree has staged, changed or untracked files. It asks the
// git program, because go-git knows neither line-end conversion nor filters. Without that
// program, or without a work tree, the answer is false.
func (r *Repo) Uncommitted(ctx context.Context) (bool, error) {
	program, found := proc.Find("git")
	if !found || r.root == "" {
		return false, nil
	}
	status, err := r.askGit(ctx, program, "status", "--porcelain", "--no-renames")
	if err != nil || status == "" {
		return false, err
	}
	for line := range strings.Lines(status) {
		if !strings.HasPrefix(line, " M") {
			return true, nil
		}
	}
	// Status calls a file modified when its size differs, even if only by line ends that Git converts.
	changes, err := r.askGit(ctx, program, "diff-files", "--patch", "--unified=0", "--no-ext-diff", "--no-textconv")
	return changes != "", err
}

// redirectingVariables are set inside Git's hooks, and would point git at another repository.
var redirectingVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}

func (r *Repo) askGit(ctx context.Context, program string, args ...string) (string, error) {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(redirectingVariables, name)
	})
	result, err := proc.Run(ctx, proc.Cmd{
		Args: append([]string{program, "--no-optional-locks", "-c", "core.fsmonitor="}, args...),
		Dir:  r.root,
		Env:  env,
	})
	if err != nil {
		return "", err
	}
	if result.ExitCode != 0 {
		return "", fmt.Errorf("git %s failed: %s", args[0], text.Line(result.Stderr, 400))
	}
	return result.Stdout, nil
}
