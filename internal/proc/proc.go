// Package proc is the one home of subprocesses.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"
)

const (
	// defaultMaxOutput is far above anything that a caller parses, and only stops a runaway.
	defaultMaxOutput = 256 << 20
	// grace is how long a program may take to obey SIGTERM, and a stray child to let go of a pipe.
	grace = 2 * time.Second
)

// Cmd is a program to run. It gets no standard input but Stdin.
type Cmd struct {
	Args    []string
	Dir     string
	Env     []string // nil inherits this process's environment
	Stdin   []byte
	Timeout time.Duration // zero means none

	// MaxOutput bounds each of stdout and stderr, keeping head and tail. Zero means 256 MiB.
	MaxOutput int
	// Stdout, if set, gets the standard output in place of the Result.
	Stdout io.Writer
	// Terminal lets the program prompt on the user's terminal, as ssh does for a passphrase. It then
	// shares this process's group, so its children are not killed with it.
	Terminal bool
	// Files become the program's descriptors 3, 4 and so on.
	Files []*os.File
	// Attr holds what is special to the system, such as namespaces.
	Attr *syscall.SysProcAttr
}

// Result is how a program ended.
type Result struct {
	Stdout    string
	Stderr    string
	ExitCode  int // -1 if a signal ended it
	TimedOut  bool
	Truncated bool // the middle of Stdout or Stderr was dropped
}

// Run waits for the program, then kills what is left of its process group. A non-zero exit is a
// Result; an error means that it could not start, or that ctx ended.
func Run(ctx context.Context, c Cmd) (Result, error) {
	limited := ctx
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	stdout, stderr := newClip(c.MaxOutput), newClip(c.MaxOutput)
	end, err := execute(limited, c, cmp.Or(c.Stdout, io.Writer(stdout)), stderr, func() {})
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if err != nil {
		return Result{}, err
	}
	return Result{
		Stdout: stdout.String(), Stderr: stderr.String(),
		ExitCode: end.code, TimedOut: end.stopped,
		Truncated: stdout.dropped() > 0 || stderr.dropped() > 0,
	}, nil
}

// Start runs a server in the background, in its own process group, with its output going to log
// (nil discards it). Stop ends the group and waits for it, and may be called more than once.
// Timeout and MaxOutput do not apply.
func Start(c Cmd, log io.Writer) (stop func(), err error) {
	if log == nil {
		log = io.Discard
	}
	ctx, cancel := context.WithCancel(context.Background())
	started, done := make(chan error, 1), make(chan struct{})
	go func() {
		defer close(done)
		if _, err := execute(ctx, c, log, nil, func() { started <- nil }); err != nil {
			started <- err
		}
	}()
	if err := <-started; err != nil {
		cancel()
		return nil, err
	}
	return func() { cancel(); <-done }, nil
}

// Find returns the path of a program on PATH.
func Find(name string) (string, bool) {
	path, err := exec.LookPath(name)
	return path, err == nil
}

type ending struct {
	code    int
	stopped bool // by the context
}

// execute runs c to its end, and fails only if it cannot start. A nil stderr shares stdout.
func execute(ctx context.Context, c Cmd, stdout, stderr io.Writer, started func()) (ending, error) {
	if len(c.Args) == 0 {
		return ending{}, errors.New("no program to run: the command is empty")
	}
	// Linux sends the parent-death signal when the starting thread ends, so hold on to the thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var end ending
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles, cmd.WaitDelay = c.Dir, c.Env, c.Files, grace
	cmd.SysProcAttr = attributes(c)
	cmd.Cancel = func() error {
		end.stopped = true
		return terminate(cmd.Process, c)
	}
	if len(c.Stdin) > 0 {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	var out pipes
	defer out.drain()
	var err error
	if cmd.Stdout, err = out.to(stdout); err != nil {
		return end, err
	}
	if cmd.Stderr = cmd.Stdout; stderr != nil {
		if cmd.Stderr, err = out.to(stderr); err != nil {
			return end, err
		}
	}
	if err := cmd.Start(); err != nil {
		return end, err
	}
	started()
	_ = cmd.Wait() // the exit code says all that the error would
	killGroup(cmd.Process, c)
	end.code = cmd.ProcessState.ExitCode()
	return end, nil
}

// pipes copies a program's output. With os/exec's own pipes, Wait would sit out WaitDelay for
// every background child before the group could be killed.
type pipes struct {
	readers, writers []*os.File
	copying          sync.WaitGroup
}

func (p *pipes) to(dst io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.readers, p.writers = append(p.readers, r), append(p.writers, w)
	p.copying.Go(func() {
		if _, err := io.Copy(dst, r); err != nil {
			_, _ = io.Copy(io.Discard, r) // a broken log must not block the program
		}
	})
	return w, nil
}

// drain waits for the rest of the output, but not for long: a child that left the group may hold a pipe.
func (p *pipes) drain() {
	closeAll(p.writers)
	giveUp := time.AfterFunc(grace, func() { closeAll(p.readers) })
	p.copying.Wait()
	giveUp.Stop()
	closeAll(p.readers)
}

func closeAll(files []*os.File) {
	for _, f := range files {
		f.Close()
	}
}
