//go:build unix && !linux

package proc

import "syscall"

// endWithParent does nothing here: the parent-death signal is Linux's.
func endWithParent(*syscall.SysProcAttr) {}
