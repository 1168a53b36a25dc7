// Package judge runs a task's tests on an agent's code, in the sandbox.
package judge

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
)

// MemoryMB bounds a test run, for all agents alike.
const MemoryMB = 2048

// goBuildTime is added to the limit of a Go command, which may have to compile the standard library first.
// The tests themselves are held to the limit by their -timeout flag.
const goBuildTime = 10 * time.Minute

// reportsSuccess matches the last words of pytest, unittest and go test. Code that exits with 0 early has not passed.
var reportsSuccess = regexp.MustCompile(`(?m)^(\d+ passed|OK$|ok\s)`)

// Judge may be used from several goroutines.
type Judge struct {
	box   *sandbox.Box
	dir   string
	limit time.Duration
}

// Verdict is how one run of the tests ended.
type Verdict struct {
	Passed bool
	Output string

	timedOut bool
}

// New makes a judge whose tests may each take limit. Close it after use.
func New(limit time.Duration) (*Judge, error) {
	dir, err := os.MkdirTemp("", "pullwright-bench-")
	if err != nil {
		return nil, err
	}
	box, err := Confine(sandbox.Policy{Scratch: filepath.Join(dir, "scratch"), Cache: filepath.Join(dir, "cache")})
	if err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	return &Judge{box: box, dir: dir, limit: limit}, nil
}

// Confine opens a sandbox, and refuses one that would let a model's code at the user's files.
func Confine(policy sandbox.Policy) (*sandbox.Box, error) {
	for _, dir := range []string{policy.Scratch, policy.Cache} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return nil, err
		}
	}
	policy.MemoryMB = MemoryMB
	box, err := sandbox.New(policy)
	if err != nil {
		return nil, err
	}
	if status := box.Status(); slices.Contains(status.Gaps, "files") {
		box.Close()
		return nil, fmt.Errorf("the sandbox cannot confine %s here, so no model's code is run: %s", strings.Join(status.Gaps, ", "), status.Fix)
	}
	return box, nil
}

// Close removes the judge's files.
func (j *Judge) Close() {
	j.box.Close()
	os.RemoveAll(j.dir)
}

// Command is the task's test command and its time limit, as every agent gets them.
func (j *Judge) Command(t task.Task) (string, time.Duration) {
	if rest, ok := strings.CutPrefix(t.Test, "go test "); ok {
		return fmt.Sprintf("go test -timeout %s %s", j.limit, rest), j.limit + goBuildTime
	}
	return t.Test, j.limit
}

// Visible runs the tests that the agent was given.
func (j *Judge) Visible(ctx context.Context, t task.Task, code task.Files) (Verdict, error) {
	return j.verdict(ctx, t, code, nil)
}

// Hidden runs the tests that decide.
func (j *Judge) Hidden(ctx context.Context, t task.Task, code task.Files) (Verdict, error) {
	return j.verdict(ctx, t, code, t.Hidden)
}

// verdict blames the code for running out of time only if the reference, run just after it, does not.
func (j *Judge) verdict(ctx context.Context, t task.Task, code, tests task.Files) (Verdict, error) {
	verdict, err := j.run(ctx, t, t.Judged(code).With(tests))
	if err != nil || !verdict.timedOut {
		return verdict, err
	}
	reference, err := j.run(ctx, t, t.Start.With(t.Solution).With(tests))
	if err == nil && reference.timedOut {
		err = fmt.Errorf("even the reference of %s does not end within %s: wait until the machine is less busy, or raise --test-limit", t, j.limit)
	}
	return verdict, err
}

func (j *Judge) run(ctx context.Context, t task.Task, files task.Files) (Verdict, error) {
	dir, err := os.MkdirTemp(filepath.Join(j.dir, "scratch"), "")
	if err != nil {
		return Verdict{}, err
	}
	defer os.RemoveAll(dir)
	if err := files.WriteTo(dir); err != nil {
		return Verdict{}, err
	}
	command, limit := j.Command(t)
	ran, err := j.box.Run(ctx, sandbox.Command{Args: []string{"sh", "-c", command}, Dir: dir, Timeout: limit})
	if err != nil {
		return Verdict{}, err
	}
	output := ran.Stdout + ran.Stderr
	passed := ran.ExitCode == 0 && !ran.TimedOut && reportsSuccess.MatchString(output)
	if ran.TimedOut {
		output += fmt.Sprintf("\nstopped after %s\n", limit)
	}
	return Verdict{Passed: passed, Output: text.Clean(text.Shorten(output, 4000)), timedOut: ran.TimedOut}, nil
}

// Check proves that a task can tell right from wrong: the reference passes both tests, and the start fails them.
// It returns what is amiss.
func (j *Judge) Check(ctx context.Context, t task.Task) (faults []string, err error) {
	solved := t.Start.With(t.Solution)
	for _, c := range []struct {
		run   func(context.Context, task.Task, task.Files) (Verdict, error)
		code  task.Files
		pass  bool
		fault string
	}{
		{j.Visible, solved, true, "the reference fails the visible tests"},
		{j.Hidden, solved, true, "the reference fails the hidden tests"},
		{j.Visible, t.Start, t.NoExamples, "the start's visible tests end the wrong way"},
		{j.Hidden, t.Start, false, "the start passes the hidden tests"},
	} {
		verdict, err := c.run(ctx, t, c.code)
		if err != nil {
			return nil, err
		}
		if verdict.Passed != c.pass {
			faults = append(faults, c.fault+":\n"+verdict.Output)
		}
	}
	return faults, nil
}
