//go:build linux || darwin

package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	supervisorArgument = "--pullwright-sandbox-supervisor"
	controlFD          = 3
	exitCannotStart    = 125
	exitKilled         = 128 + int(syscall.SIGKILL)
)

// init turns this process into a supervisor when it was started as one. As a hook, it serves every
// binary that holds this package, tests included.
func init() {
	if len(os.Args) == 2 && os.Args[1] == supervisorArgument {
		syscall.Exit(supervise())
	}
}

func supervise() int {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	syscall.CloseOnExec(controlFD)
	control := os.NewFile(controlFD, "control")
	var j job
	if err := json.NewDecoder(control).Decode(&j); err != nil {
		fmt.Fprintln(os.Stderr, supervisorArgument, "is for Pullwright's own use:", err)
		return exitCannotStart
	}
	go func() { // the socket closes when Pullwright dies, however it dies
		_, _ = io.Copy(io.Discard, control)
		stop <- syscall.SIGHUP
	}()
	pid, err := launch(j)
	if err != nil {
		killTree(pid)
		fmt.Fprint(control, err)
		return exitCannotStart
	}
	code, notice := watch(j, pid, stop)
	killTree(pid)
	if notice != "" {
		fmt.Fprintf(os.Stderr, "\n%s%s\n", limitNotice, notice)
	}
	return code
}

// spawn is the one start of a process outside internal/proc: the supervisor must fork from the very
// thread that it confined, and reap orphans as well as the command.
func spawn(args []string, j job, stdin uintptr) (int, error) {
	pid, err := syscall.ForkExec(args[0], args, &syscall.ProcAttr{
		Dir: j.Dir, Env: j.Env, Files: []uintptr{stdin, 1, 2}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.EACCES) {
		err = fmt.Errorf("%w: its interpreter or folder is missing or hidden (grant it with sandbox.read or --allow-read)", err)
	}
	return pid, err
}

// watch waits for the command's end, a stop, or a broken limit, which the notice then names.
// It measures the memory in use: a limit on address space would break Go, Node and the JVM, and
// root is exempt from the kernel's limit on processes.
func watch(j job, pid int, stop <-chan os.Signal) (code int, notice string) {
	exited := make(chan int, 1)
	go reap(pid, exited)
	tick := time.NewTicker(watchInterval)
	defer tick.Stop()
	for {
		select {
		case code := <-exited:
			return code, ""
		case <-stop:
			return exitKilled, ""
		case <-tick.C:
		}
		tree := descendants(pid)
		if len(tree) > j.Processes {
			return exitKilled, fmt.Sprintf("%d processes", j.Processes)
		}
		if usesMore(tree, int64(j.MemoryMB)<<20) {
			return exitKilled, fmt.Sprintf("%d MB of memory", j.MemoryMB)
		}
	}
}

// reap collects every child, adopted ones too, and reports the command's exit code as a shell would.
func reap(command int, exited chan<- int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return
		case pid == command && status.Signaled():
			command = 0
			exited <- 128 + int(status.Signal())
		case pid == command:
			command = 0
			exited <- status.ExitStatus()
		}
	}
}

// killTree goes on until nothing is left, since a process may fork between the look and the kill.
func killTree(command int) {
	if command <= 0 {
		return
	}
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		tree := descendants(command)
		if len(tree) == 0 && childless() {
			return
		}
		for _, p := range tree {
			_ = syscall.Kill(p.pid, syscall.SIGKILL) // it may have gone already
		}
	}
}

func childless() bool {
	_, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
	return errors.Is(err, syscall.ECHILD)
}

type process struct {
	pid, parent, group int
	resident           int64 // bytes
}

// family picks the processes that descend from those for which isRoot holds, and those too.
func family(all []process, isRoot func(process) bool) []process {
	var found []process
	children := map[int][]process{}
	for _, p := range all {
		if isRoot(p) {
			found = append(found, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
	}
	return found
}

func resident(tree []process) (total int64) {
	for _, p := range tree {
		total += p.resident
	}
	return total
}
