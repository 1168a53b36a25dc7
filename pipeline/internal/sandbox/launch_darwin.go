package sandbox

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pullwright/pullwright/internal/proc"
)

const watchInterval = 250 * time.Millisecond

func candidates() []means {
	return []means{{Supervisor: true, Seatbelt: true}, {Supervisor: true}}
}

func supervisorProcess(job) (string, *syscall.SysProcAttr, error) {
	self, err := os.Executable()
	return self, nil, err
}

// launch starts the command, confined.
func launch(j job) (int, error) {
	if !j.Means.Seatbelt {
		return spawn(j.Args, j, 0)
	}
	netstat, err := proc.Run(context.Background(), proc.Cmd{Args: []string{"/usr/sbin/netstat", "-an", "-p", "tcp"}, Timeout: probeTimeout})
	if err != nil {
		return 0, fmt.Errorf("list the ports in use: %w", err)
	}
	if netstat.ExitCode != 0 {
		return 0, fmt.Errorf("list the ports in use: %s", netstat.Stderr)
	}
	return spawn(append([]string{"/usr/bin/sandbox-exec"}, seatbeltArguments(j, listeningPorts(netstat.Stdout))...), j, 0)
}

// seen holds the start time of each process of the command: macOS gives orphans to launchd, so
// they are known only from an earlier look.
var seen = map[int]unix.Timeval{}

func descendants(command int) []process {
	const zombie = 5
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid()) // the next look tries again
	var all []process
	started := map[int]unix.Timeval{}
	for _, p := range table {
		if p.Proc.P_stat != zombie {
			all = append(all, process{pid: int(p.Proc.P_pid), parent: int(p.Eproc.Ppid), group: int(p.Eproc.Pgid)})
			started[int(p.Proc.P_pid)] = p.Proc.P_starttime
		}
	}
	tree := family(all, func(p process) bool {
		since, known := seen[p.pid]
		return p.group == command || known && since == started[p.pid]
	})
	for _, p := range tree {
		seen[p.pid] = started[p.pid]
	}
	return tree
}

// usesMore asks ps, because the calls that tell a process's memory need cgo.
func usesMore(tree []process, limit int64) bool {
	var pids []string
	for _, p := range tree {
		pids = append(pids, strconv.Itoa(p.pid))
	}
	ps, _ := proc.Run(context.Background(), proc.Cmd{Args: []string{"/bin/ps", "-o", "rss=", "-p", strings.Join(pids, ",")}, Timeout: time.Second}) // the next look tries again
	for i, field := range strings.Fields(ps.Stdout) {
		if kB, err := strconv.ParseInt(field, 10, 64); err == nil && i < len(tree) {
			tree[i].resident = kB << 10
		}
	}
	return resident(tree) > limit
}
