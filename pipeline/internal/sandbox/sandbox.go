// Package sandbox runs the repository's and the model's code away from the user's files, secrets
// and network. docs/sandbox.md lists the promises, and what holds on which system.
//
// A Box works out what a command may see (view.go, toolchains.go, environment.go) and hands that,
// as a job, to a supervisor: this same binary, started again. The supervisor confines the command,
// watches its limits, and kills whatever it leaves behind.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/tempdir"
)

// ErrNotFound marks a program that is not on the command's PATH.
var ErrNotFound = errors.New("program not found")

// Box runs commands under one Policy. Run may be called from several goroutines.
type Box struct {
	policy Policy
	means  means
	folder *tempdir.Dir
	temp   string // the folder's path; it holds the commands' home, and a folder for each running command
	view   *view  // nil if the sandbox is off, or the system has none
	env    variables

	homeState homeState
	mirroring sync.Mutex
	stores    []store // not yet mirrored
}

// means is what this machine offers for confining a command.
type means struct {
	Supervisor bool
	Namespaces bool
	Seccomp    bool
	Broker     bool // the supervisor can make calls on the command's behalf
	Landlock   int  // the ABI version, or 0
	Seatbelt   bool // macOS's sandbox-exec
}

// job is all that a supervisor needs to know.
type job struct {
	Means               means
	Dir                 string
	Args, Env           []string
	Rules               []rule
	Links               map[string]string
	Work                string // holds "tmp" for the command, and the supervisor's own files
	Network             bool
	Services            []service
	MemoryMB, Processes int
	Probe               bool // only find out whether Means work
}

// service is a granted host:port.
type service struct {
	Host      string
	Port      uint16
	Addresses []netip.Addr
}

// New checks the policy and finds out what this machine can confine. Close the Box after use.
func New(p Policy) (*Box, error) { return newBox(p, candidates()) }

// newBox takes the first of the means that works.
func newBox(p Policy, options []means) (*Box, error) {
	p, err := p.checked()
	if err != nil {
		return nil, err
	}
	b := &Box{policy: p}
	if b.folder, err = tempdir.Make(); err != nil {
		return nil, err
	}
	b.temp = b.folder.Path
	switch err := os.Mkdir(b.Shared(), 0o700); {
	case err != nil:
		return nil, errors.Join(err, b.Close())
	case p.Off:
		b.env = inheritedEnvironment()
		return b, nil
	case len(options) == 0:
		b.env = unconfinedEnvironment(p.Env)
		return b, nil
	}
	if err := b.furnish(); err != nil {
		return nil, errors.Join(fmt.Errorf("prepare the sandbox: %w", err), b.Close())
	}
	if i := slices.IndexFunc(options, b.works); i >= 0 {
		b.means = options[i]
	}
	return b, nil
}

// furnish makes the folders, the view and the environment that all commands share.
func (b *Box) furnish() error {
	b.policy.Cache = cmp.Or(b.policy.Cache, filepath.Join(b.temp, "cache"))
	b.view = systemView(b.policy.Hidden)
	for _, folder := range []string{b.policy.Scratch, b.policy.Cache, b.home(), b.Shared()} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		b.view.set(folder, writable)
	}
	b.env = b.allowedEnvironment()
	b.view.openToolchains(b.env)
	if err := b.offerDependencies(); err != nil {
		return err
	}
	for _, path := range b.policy.ReadOnly {
		b.view.grant(path)
	}
	return nil
}

func (b *Box) home() string { return filepath.Join(b.temp, "home") }

// Shared is a folder outside the checkout that all commands may write to, for their reports. Close removes it.
func (b *Box) Shared() string { return filepath.Join(b.temp, "shared") }

// Close removes the Box's home and temporary files. Scratch and Cache stay.
func (b *Box) Close() error { return b.folder.Remove() }

// Run waits for the command and kills all that it started. As with proc.Run, a non-zero exit is a
// Result. A command that breaks the memory or process limit exits 137, and Stderr says why.
func (b *Box) Run(ctx context.Context, c Command) (proc.Result, error) {
	if len(c.Args) == 0 || c.Args[0] == "" {
		return proc.Result{}, errors.New("no program to run: the command is empty")
	}
	c.Dir, c.Timeout = cmp.Or(c.Dir, b.policy.Scratch), cmp.Or(c.Timeout, b.policy.Timeout)
	if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() || !filepath.IsAbs(c.Dir) {
		return proc.Result{}, fmt.Errorf("cannot run %s: %q is not the absolute path of a folder", c.Args[0], c.Dir)
	}
	if b.view != nil {
		if err := b.mirrorDependencies(ctx, c); err != nil {
			return proc.Result{}, fmt.Errorf("offer the downloaded dependencies to the sandbox: %w", err)
		}
		defer b.useHome(c.Network)()
	}
	return b.run(ctx, c, job{Means: b.means})
}

func (b *Box) run(ctx context.Context, c Command, j job) (proc.Result, error) {
	env, visible := b.env.with(c.Env), func(string) bool { return true }
	if b.view != nil {
		work, err := os.MkdirTemp(b.temp, "")
		if err != nil {
			return proc.Result{}, fmt.Errorf("make the command's temporary folder: %w", err)
		}
		defer tempdir.RemoveAll(work) //nolint:errcheck // Close tries again, and reports
		var v *view
		if v, env, err = b.surroundings(c, filepath.Join(work, "tmp")); err != nil {
			return proc.Result{}, err
		}
		j.Work, j.Rules, j.Links = work, v.rules(), v.links
		if j.Means.Supervisor {
			visible = v.shows
		}
	}
	program, found := lookPath(c.Args[0], c.Dir, env["PATH"], visible)
	if !found {
		return proc.Result{}, fmt.Errorf("%w: %s (install it, or put its folder on PATH)", ErrNotFound, c.Args[0])
	}
	env["PWD"] = c.Dir
	cmd := proc.Cmd{Stdin: c.Stdin, Timeout: c.Timeout, MaxOutput: b.policy.OutputBytes}
	args := append([]string{program}, c.Args[1:]...)
	if !j.Means.Supervisor {
		cmd.Args, cmd.Dir, cmd.Env = args, c.Dir, env.list()
		return proc.Run(ctx, cmd)
	}
	j.Args, j.Dir, j.Env = args, c.Dir, env.list()
	j.Network, j.MemoryMB, j.Processes = c.Network, b.policy.MemoryMB, b.policy.Processes
	if c.Network {
		j.Services = resolveServices(ctx, slices.Concat(b.policy.Services, downloadGrants()), false)
	} else if !j.Probe {
		j.Services = resolveServices(ctx, b.policy.Services, j.Means.Namespaces)
	}
	return supervised(ctx, cmd, j)
}

// surroundings adds what is special to one command to the Box's view and environment.
func (b *Box) surroundings(c Command, tmp string) (*view, variables, error) {
	grants, err := absolute(c.ReadOnly)
	if err != nil {
		return nil, nil, err
	}
	if err := os.Mkdir(tmp, 0o700); err != nil {
		return nil, nil, err
	}
	v, env := b.view.clone(), b.env.with(temporaryVariables(tmp, b.home()))
	v.set(tmp, writable)
	if c.Network {
		allowDownloads(v, env)
	}
	env.add(grantedVariables(b.policy.Env))
	env.add(c.Env)
	for _, path := range grants {
		v.grant(path)
	}
	v.openPath(env["PATH"])
	return v, env, nil
}

// works tries the means for real: no version number tells what a distribution or container forbids.
func (b *Box) works(m means) bool {
	c := Command{Args: []string{"/bin/sh", "-c", "read line; exit 0"}, Dir: b.policy.Scratch, Timeout: probeTimeout}
	result, err := b.run(context.Background(), c, job{Means: m, Probe: true})
	return err == nil && result.ExitCode == 0
}
