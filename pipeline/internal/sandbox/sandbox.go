// Package sandbox runs the repository's and the model's code away from the user's files, secrets
// and network. docs/sandbox.md lists the promises, and what holds on which system.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/pullwright/pullwright/internal/proc"
)

// ErrNotFound marks a program that is not on the command's PATH.
var ErrNotFound = errors.New("program not found")

// Policy is what every command of a Box may do. A zero limit takes its default.
type Policy struct {
	Off      bool
	Scratch  string   // writable
	Cache    string   // writable, private to this repository, persistent
	ReadOnly []string // the user's grants and dependency folders
	Hidden   []string // unreadable even inside a system or toolchain folder: the original repository
	Env      []string // granted variable names
	Services []string // granted host:port

	Timeout                          time.Duration
	MemoryMB, Processes, OutputBytes int
}

// Command is one program to run in a Box.
type Command struct {
	Args     []string
	Dir      string   // absolute; the default is Scratch
	Env      []string // extra NAME=value, overriding, PATH too
	ReadOnly []string // extra for this command
	Stdin    []byte
	Network  bool          // only for setup
	Timeout  time.Duration // zero means the policy's
}

// Status says what is in force. It goes into a pushed record, so it holds no host name, path or
// variable value.
type Status struct {
	Mechanism string   `json:"mechanism"`
	InForce   []string `json:"in_force,omitempty"`
	Gaps      []string `json:"gaps,omitempty"` // which of "files", "network" and "sockets" are not confined
	Fix       string   `json:"fix,omitempty"`  // how to close the gaps
}

// Box runs commands under one Policy.
type Box struct{ policy Policy }

// New makes a Box.
func New(p Policy) (*Box, error) { return &Box{p}, nil }

// Close ends the Box.
func (b *Box) Close() error { return nil }

// Status says what is in force.
func (b *Box) Status() Status {
	return Status{Mechanism: "none", Gaps: []string{"files", "network", "sockets"}}
}

// Denied names what the sandbox probably denied. Unconfined, that is nothing.
func (b *Box) Denied(string) []string { return nil }

// Run waits for the command.
func (b *Box) Run(ctx context.Context, c Command) (proc.Result, error) {
	if len(c.Args) == 0 {
		return proc.Result{}, errors.New("the command is empty")
	}
	if c.Dir == "" {
		c.Dir = b.policy.Scratch
	}
	if c.Timeout == 0 {
		c.Timeout = b.policy.Timeout
	}
	env := variables{}
	env.add(os.Environ())
	env.add(c.Env)
	program, ok := lookPath(c.Args[0], c.Dir, env["PATH"], func(string) bool { return true })
	if !ok {
		return proc.Result{}, fmt.Errorf("%w: %s", ErrNotFound, c.Args[0])
	}
	return proc.Run(ctx, proc.Cmd{Args: append([]string{program}, c.Args[1:]...), Dir: c.Dir, Env: env.list(), Stdin: c.Stdin, Timeout: c.Timeout, MaxOutput: b.policy.OutputBytes})
}
