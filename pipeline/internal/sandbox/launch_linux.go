package sandbox

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// candidates lists the means to try, strongest first.
func candidates() []means { return candidatesWith(landlockABI()) }

func candidatesWith(abi int) []means {
	if abi < landlockRename {
		abi = 0
	}
	seccomp := seccompAvailable()
	var all []means
	add := func(worthTrying, namespaces, broker bool) {
		if worthTrying {
			all = append(all, means{Supervisor: true, Landlock: abi, Seccomp: seccomp, Namespaces: namespaces, Broker: broker})
		}
	}
	add(seccomp, true, true) // a granted folder may hold a socket, and setup shares the abstract ones
	add(true, true, false)
	add(seccomp && abi > 0, false, true) // without Landlock, a command could act through another process
	add(true, false, false)
	return all
}

func supervisorProcess(j job) (string, *syscall.SysProcAttr, error) { //nolint:unparam // it can fail on macOS
	const self = "/proc/self/exe" // holds even after an upgrade has replaced the file
	if !j.Means.Namespaces {
		return self, nil, nil
	}
	attr := &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_SYS_PTRACE},
	}
	if !j.Network {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	return self, attr, nil
}

// launch starts the command, confined.
func launch(j job) (pid int, err error) {
	if err := prepare(j); err != nil {
		return 0, err
	}
	var stdin uintptr
	if j.Probe { // the probe waits on its input until it has been looked at
		r, w, err := os.Pipe()
		if err != nil {
			return 0, err
		}
		defer r.Close()
		defer w.Close()
		stdin = r.Fd()
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		// Linux confines a thread and its children, so the rest of the supervisor stays free.
		// The thread is never unlocked, which makes Go discard it.
		runtime.LockOSThread()
		if err = confineThread(j); err == nil {
			pid, err = spawn(j.Args, j, stdin)
		}
	}()
	<-done
	if err == nil && j.Probe && j.Means.Broker {
		err = canBroker(pid)
	}
	return pid, err
}

// prepare does all that needs the supervisor's rights.
func prepare(j job) error {
	// Whatever started Pullwright may have left descriptors open. Old kernels lack the call.
	_ = unix.CloseRange(controlFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	if j.Means.Namespaces {
		if !j.Network {
			if err := setUpNetwork(j.Services); err != nil {
				return err
			}
		}
		if err := enterRoot(j); err != nil {
			return err
		}
	}
	if p, ok := readProcess(os.Getpid()); !ok || p.parent != os.Getppid() {
		return fmt.Errorf("/proc does not show process %d", os.Getpid())
	}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("adopt orphans: %w", err)
	}
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("shield the supervisor: %w", err)
	}
	limitTasks(j.Processes)
	return nil
}

// limitTasks bounds what a fork bomb can make between two looks of the supervisor. The kernel counts
// threads, and all of the user's, so the bound is loose. A lower one that is in force stays.
func limitTasks(processes int) {
	const threadsPerProcess, spare = 8, 2048
	var load string
	var running, existing uint64
	if _, err := fmt.Sscanf(strings.ReplaceAll(string(contents("/proc/loadavg")), "/", " "), "%s %s %s %d %d", &load, &load, &load, &running, &existing); err != nil {
		return
	}
	var limit unix.Rlimit
	if most := existing + spare + threadsPerProcess*uint64(processes); unix.Getrlimit(unix.RLIMIT_NPROC, &limit) == nil && most < limit.Cur {
		_ = unix.Setrlimit(unix.RLIMIT_NPROC, &unix.Rlimit{Cur: most, Max: most}) // lowering cannot fail
	}
}

func confineThread(j job) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("give up new privileges: %w", err)
	}
	if j.Means.Landlock > 0 {
		if err := applyLandlock(j); err != nil {
			return fmt.Errorf("apply Landlock: %w", err)
		}
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return fmt.Errorf("give up capabilities: %w", err)
	}
	if !j.Means.Seccomp {
		return nil
	}
	listener, err := applySeccomp(j)
	if err != nil {
		return fmt.Errorf("apply seccomp: %w", err)
	}
	if j.Means.Broker {
		go newBroker(j, listener).serve()
	}
	return nil
}
