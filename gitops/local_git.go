package gitops

import (
	"context"
	"errors"
	"fmt"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/text"
)

// localCall is what a git command gets besides its arguments. An index stands in for the user's.
type localCall struct{ stdin, index string }

type localGitError struct {
	command, said string
	code          int
}

func (e *localGitError) Error() string { return fmt.Sprintf("git %s failed: %s", e.command, e.said) }

// localGit runs a git command that talks to no remote and runs no hook, and returns its exact output.
func (r *Repo) localGit(ctx context.Context, call localCall, args ...string) (string, error) {
	if _, found := proc.Find("git"); !found {
		return "", errors.New("this needs the git program; install Git 2.29 or later")
	}
	cmd := r.gitCommand([]string{"core.safecrlf=false", "core.splitIndex=false"}, args...)
	cmd.Stdin, cmd.Env = []byte(call.stdin), append(cmd.Env, "GIT_OPTIONAL_LOCKS=0")
	if r.root != "" && cmd.Dir != r.root { // core.worktree has put the files elsewhere
		cmd.Dir, cmd.Env = r.root, append(cmd.Env, "GIT_DIR="+r.gitDir)
	}
	if call.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+call.index)
	}
	result, err := proc.Run(ctx, cmd)
	switch {
	case err != nil:
		return "", err
	case result.ExitCode != 0:
		return "", &localGitError{args[0], text.Line(gitNoise.ReplaceAllString(result.Stderr, ""), maxSaid), result.ExitCode}
	case result.Truncated:
		return "", fmt.Errorf("git %s printed more than Pullwright can hold", args[0])
	}
	return result.Stdout, nil
}
