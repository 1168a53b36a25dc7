//go:build unix

package realpostgres

import (
	"os"
	"syscall"
)

const nobody = 65534

// unprivileged gives the folder and the process to nobody, if this is root: PostgreSQL refuses to run as that.
func unprivileged(dir string) (*syscall.SysProcAttr, error) {
	if os.Getuid() != 0 {
		return &syscall.SysProcAttr{}, nil
	}
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}, os.Chown(dir, nobody, nobody)
}
