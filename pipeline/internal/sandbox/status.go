package sandbox

import (
	"fmt"
	"runtime"
	"strings"
)

// Status says what is in force. It goes into a pushed record, so it holds no host name, path or
// variable value.
type Status struct {
	Mechanism string   `json:"mechanism"`
	InForce   []string `json:"in_force,omitempty"`
	Gaps      []string `json:"gaps,omitempty"` // which of "files", "network" and "sockets" are not confined
	Fix       string   `json:"fix,omitempty"`  // how to close the gaps
}

// The Landlock ABI versions that brought what the sandbox relies on.
const (
	landlockRename   = 2 // before it, no file could move to another folder, which breaks most tools
	landlockTruncate = 3
	landlockScopes   = 6 // abstract sockets and signals
	landlockSockets  = 9 // sockets with a path
)

// Status says what this Box confines on this machine.
func (b *Box) Status() Status {
	m, p := b.means, b.policy
	s := Status{Mechanism: m.name()}
	if p.Off {
		s.Mechanism = "off"
	} else {
		s.InForce = append(s.InForce, "allowlisted environment"+granted(p.Env))
	}
	whole := m.Namespaces || m.Seatbelt
	note := func(gap string, confined bool, promise string) {
		if confined {
			s.InForce = append(s.InForce, promise)
		} else {
			s.Gaps = append(s.Gaps, gap)
		}
	}
	note("files", whole || m.Landlock >= landlockTruncate, "files confined"+granted(p.ReadOnly))
	note("network", m.confinesNetwork(), m.network()+granted(p.Services))
	note("sockets", whole || m.Broker || m.Landlock >= landlockSockets, "no host Unix sockets")
	s.InForce = append(s.InForce, "time limit "+p.Timeout.String(), fmt.Sprintf("output limit %d bytes", p.OutputBytes))
	if m.Supervisor {
		s.InForce = append(s.InForce, fmt.Sprintf("memory limit %d MB", p.MemoryMB),
			fmt.Sprintf("process limit %d", p.Processes), "process tree killed")
	}
	if len(s.Gaps) > 0 {
		s.Fix = fix(p.Off, runtime.GOOS)
	}
	return s
}

func (m means) name() string {
	var parts []string
	add := func(used bool, name string) {
		if used {
			parts = append(parts, name)
		}
	}
	add(m.Namespaces, "namespaces")
	add(m.Landlock > 0, fmt.Sprintf("Landlock ABI %d", m.Landlock))
	add(m.Seccomp, "seccomp")
	add(m.Seatbelt, "sandbox-exec")
	add(len(parts) == 0, "none")
	return strings.Join(parts, " + ")
}

func (m means) confinesNetwork() bool { return m.Namespaces || m.Seatbelt || m.Broker }

func (m means) network() string {
	if m.Seatbelt {
		return "no network but loopback, less the TCP ports in use at the start"
	}
	return "no network but its own loopback"
}

// granted counts, because the grants themselves are paths, hosts and variables.
func granted(grants []string) string {
	if len(grants) == 0 {
		return ""
	}
	return fmt.Sprintf(" (%d granted)", len(grants))
}

func fix(off bool, system string) string {
	switch {
	case off:
		return "turn the sandbox on: drop `--sandbox off`, or that setting in your config"
	case system == "linux":
		return "use Linux 6.2 or later with Landlock on, or permit unprivileged user namespaces " +
			"(on Ubuntu: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`); " +
			"in a container, permit the pidfd_getfd call (Docker: `--cap-add SYS_PTRACE`)"
	case system == "darwin":
		return "run Pullwright outside any other sandbox: sandbox-exec cannot be nested"
	}
	return "run Pullwright on Linux (WSL 2 will do) or macOS"
}
