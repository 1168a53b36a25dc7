package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

const watchInterval = 100 * time.Millisecond

// descendants lists the command's processes. Orphans are among them: the supervisor adopts them.
func descendants(int) []process {
	entries, _ := os.ReadDir("/proc") // launch has checked it
	var all []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := readProcess(pid); ok {
				all = append(all, p)
			}
		}
	}
	self := os.Getpid()
	return family(all, func(p process) bool { return p.parent == self })
}

func readProcess(pid int) (process, bool) {
	// Fields of proc_pid_stat(5), counted from after the name, which may hold any byte.
	const parent, group, pages = 1, 2, 21
	stat := contents(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= pages {
		return process{}, false
	}
	number := func(i int) int { n, _ := strconv.Atoi(fields[i]); return n }
	return process{pid, number(parent), number(group), int64(number(pages)) * int64(os.Getpagesize())}, true
}

// usesMore takes the cheap measure first. That counts shared pages once for each process, so a
// kill waits for the exact one.
func usesMore(tree []process, limit int64) bool {
	if resident(tree) <= limit {
		return false
	}
	var total int64
	for _, p := range tree {
		if kB, ok := procNumber(p.pid, "smaps_rollup", "Pss"); ok {
			total += int64(kB) << 10
		} else if now, ok := readProcess(p.pid); ok {
			total += now.resident
		}
	}
	return total > limit
}

// procNumber reads the number from a "Key: number" line of a process's file.
func procNumber(pid int, file, key string) (n int, ok bool) {
	_, rest, found := strings.Cut(string(contents(fmt.Sprintf("/proc/%d/%s", pid, file))), "\n"+key+":")
	_, err := fmt.Sscan(rest, &n)
	return n, found && err == nil
}
