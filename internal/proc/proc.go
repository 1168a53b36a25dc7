// Package proc is the one home of subprocesses.
package proc

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"time"
)

// Cmd is a program to run. It gets no standard input but Stdin.
type Cmd struct {
	Args    []string
	Dir     string
	Env     []string // nil inherits this process's environment
	Stdin   []byte
	Timeout time.Duration // zero means none
}

// Result is how a program ended.
type Result struct {
	Stdout   string
	Stderr   string
	ExitCode int
	TimedOut bool
}

// Run waits for the program. A non-zero exit is a Result; an error means that it could not start,
// or that ctx ended.
func Run(ctx context.Context, c Cmd) (Result, error) {
	limited := ctx
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(limited, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.Dir, c.Env, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(c.Stdin), &stdout, &stderr
	err := cmd.Run()
	if cmd.ProcessState == nil || ctx.Err() != nil {
		return Result{}, errors.Join(ctx.Err(), err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), limited.Err() != nil}, nil
}

// Find returns the path of a program on PATH.
func Find(name string) (string, bool) {
	path, err := exec.LookPath(name)
	return path, err == nil
}
