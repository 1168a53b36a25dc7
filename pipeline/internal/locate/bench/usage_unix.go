//go:build unix

package main

import (
	"fmt"
	"runtime"
	"syscall"
	"time"
)

// usage describes the CPU time and the peak resident memory of this process.
func usage() string {
	var u syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &u); err != nil {
		return "CPU time and memory unknown: " + err.Error()
	}
	peak := float64(u.Maxrss)
	if runtime.GOOS != "darwin" { // which alone counts in bytes
		peak *= 1024
	}
	return fmt.Sprintf("%.2f s of CPU, %.0f MB at most", time.Duration(u.Utime.Nano()+u.Stime.Nano()).Seconds(), peak/1e6)
}
