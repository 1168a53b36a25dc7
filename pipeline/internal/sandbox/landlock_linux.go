package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These are raw calls because go-landlock confines every thread of a process, and the supervisor
// must confine just one.

const (
	rightsToRead  = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	rightsOnFiles = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE |
		unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	allRights = ^uint64(0)
)

func landlockABI() int {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(abi)
}

type ruleset struct {
	fd      uintptr
	handled uint64
	hidden  []string
	err     error
}

func applyLandlock(j job) error {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REFER<<1 - 1} // all up to that right
	if j.Means.Landlock >= landlockTruncate {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if j.Means.Landlock >= landlockScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	if j.Means.Landlock >= landlockSockets {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(fd))
	set := &ruleset{fd: fd, handled: attr.Handled_access_fs}
	set.addView(j)
	if set.err != nil {
		return set.err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func (s *ruleset) addView(j job) {
	// Landlock itself keeps the memory and environment of outside processes from the command.
	s.add("/proc", rightsToRead)
	for _, device := range devices {
		s.add(device, rightsOnFiles)
	}
	if j.Means.Namespaces { // the new root holds nothing but the view, and these are its own
		s.add("/", rightsToRead)
		s.add("/dev/pts", rightsOnFiles)
		s.add("/dev/shm", allRights)
		s.add("/tmp", allRights)
	}
	for _, r := range j.Rules {
		if r.Access == hidden && !j.Means.Namespaces {
			s.hidden = append(s.hidden, r.Path)
		}
	}
	for _, r := range j.Rules {
		switch r.Access {
		case writable:
			s.add(r.Path, allRights)
		case readable:
			s.addAround(r.Path)
		}
	}
}

// addAround makes a path readable but for what is hidden in it. Landlock can only allow, so such a
// folder is allowed entry by entry.
func (s *ruleset) addAround(path string) {
	switch {
	case slices.Contains(s.hidden, path):
	case slices.ContainsFunc(s.hidden, func(h string) bool { return within(h, path) }):
		s.add(path, unix.LANDLOCK_ACCESS_FS_READ_DIR)
		entries, _ := os.ReadDir(path) // what cannot be listed stays closed
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink == 0 {
				s.addAround(filepath.Join(path, entry.Name()))
			}
		}
	default:
		s.add(path, rightsToRead)
	}
}

// add skips a path that cannot be opened, which leaves it closed.
func (s *ruleset) add(path string, rights uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if !isDir(path) {
		rights &= rightsOnFiles
	}
	attr := unix.LandlockPathBeneathAttr{Allowed_access: rights & s.handled, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, s.fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&attr)), 0, 0, 0); errno != 0 {
		s.err = errors.Join(s.err, &fs.PathError{Op: "allow", Path: path, Err: errno})
	}
}
