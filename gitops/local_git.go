package gitops

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/text"
)

// quietSettings keep git to the one thing that it is asked for, and from hanging on a dead line.
var quietSettings = []string{
	"core.hooksPath=" + os.DevNull, "core.fsmonitor=", "gc.auto=0", "maintenance.auto=false", "fetch.writeCommitGraph=false",
	"http.lowSpeedLimit=1", "http.lowSpeedTime=300",
}

// localSettings leave the user's index format alone, and keep Git's memory from growing with the size of a file or a pack.
var localSettings = []string{
	"core.safecrlf=false", "core.splitIndex=false", "core.bigFileThreshold=16m", "core.packedGitWindowSize=8m", "core.packedGitLimit=64m",
}

// foreignVariable matches what would point git at another repository, or make it log a token.
var foreignVariable = lazy.MustCompile(`^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|OBJECT_DIRECTORY|SHALLOW_FILE|CONFIG|CURL_VERBOSE|TRACE\w*)=`)

// gitIn is a git command that finds its repository from dir, so that Git's check of the owner applies.
func gitIn(dir string, settings []string, args ...string) proc.Cmd {
	cmd := proc.Cmd{Args: []string{"git"}, Dir: dir, Timeout: gitTimeout}
	for _, setting := range slices.Concat(quietSettings, settings) {
		cmd.Args = append(cmd.Args, "-c", setting)
	}
	cmd.Args = append(cmd.Args, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), foreignVariable.MatchString), "LC_ALL=C")
	return cmd
}

func (r *Repo) gitCommand(settings []string, args ...string) proc.Cmd {
	cmd := gitIn(r.gitDir, settings, args...)
	if r.root != "" && r.shadowed == nil {
		cmd.Dir = r.root
	}
	cmd.Env = append(cmd.Env, "GIT_DIR="+r.gitDir) // Git has accepted the repository in Open
	return cmd
}

// localCall is what a git command gets besides its arguments. An index file and an objects folder stand in for the repository's.
type localCall struct {
	stdin, index, objects string
	settings              []string
}

type localGitError struct {
	command, said string
	code          int
}

func (e *localGitError) Error() string { return fmt.Sprintf("git %s failed: %s", e.command, e.said) }

// localGit runs a git command that talks to no remote and runs no hook, and returns its exact output.
func (r *Repo) localGit(ctx context.Context, call localCall, args ...string) (string, error) {
	cmd := r.gitCommand(slices.Concat(localSettings, call.settings), args...)
	cmd.Stdin, cmd.Env = []byte(call.stdin), append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1")
	if call.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+call.index)
	}
	if call.objects != "" {
		cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+call.objects)
	}
	return runLocal(ctx, cmd, args[0])
}

// runLocal returns what Git printed even if it failed. The error is then a *localGitError.
func runLocal(ctx context.Context, cmd proc.Cmd, name string) (string, error) {
	if _, found := proc.Find("git"); !found {
		return "", errors.New("the git program is not on PATH; install Git 2.29 or later")
	}
	result, err := proc.Run(ctx, cmd)
	switch {
	case err != nil:
		return "", err
	case result.Truncated:
		return "", fmt.Errorf("git %s printed more than Pullwright can hold", name)
	case result.ExitCode != 0:
		return result.Stdout, &localGitError{name, text.Line(gitNoise.ReplaceAllString(result.Stderr, ""), maxSaid), result.ExitCode}
	}
	return result.Stdout, nil
}
