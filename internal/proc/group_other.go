//go:build !unix

package proc

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func attributes(c Cmd) *syscall.SysProcAttr { return c.Attr }

// terminate ends the program's tree with Windows' own tool, or else the program alone.
func terminate(p *os.Process, _ Cmd) error {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if exec.CommandContext(ctx, "taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run() == nil {
		return nil
	}
	return p.Kill()
}

// killGroup does nothing here: without groups, an ended program's children cannot be found.
func killGroup(*os.Process, Cmd) {}
