//go:build unix

package proc

import (
	"os"
	"syscall"
)

// attributes asks for a session rather than a mere group: a background group that opens the
// terminal is stopped and hangs, while a new session has no terminal and fails at once.
func attributes(c Cmd) *syscall.SysProcAttr {
	var attr syscall.SysProcAttr
	if c.Attr != nil {
		attr = *c.Attr
	}
	attr.Setsid = !c.Terminal
	endWithParent(&attr)
	return &attr
}

// terminate asks first, so that Git can remove its lock files.
func terminate(p *os.Process, c Cmd) error {
	if c.Terminal {
		return p.Signal(syscall.SIGTERM)
	}
	return syscall.Kill(-p.Pid, syscall.SIGTERM)
}

func killGroup(p *os.Process, c Cmd) {
	if !c.Terminal {
		_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // fails when the group is already empty
	}
}
