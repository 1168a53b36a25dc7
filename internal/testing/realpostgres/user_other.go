//go:build !unix

package realpostgres

import "syscall"

func unprivileged(string) (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{}, nil }
