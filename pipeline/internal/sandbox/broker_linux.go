package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// broker decides the calls that neither Landlock nor a namespace can. It makes each allowed call
// itself, on its own copy of the arguments: had it let the command go on, another thread could
// have changed them after the check.
type broker struct {
	job      job
	fd       int
	writable []string
	own      sync.Map // the inodes of the command's listening sockets
}

// request is struct seccomp_notif, and response is struct seccomp_notif_resp.
type (
	request struct {
		id     uint64
		thread uint32
		_      uint32
		call   int32
		_      uint32
		_      uint64
		args   [6]uint64
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

// errProceed lets the kernel make the call, which is safe only if no argument is a pointer.
var errProceed = errors.New("proceed")

func newBroker(j job, fd int) *broker {
	b := &broker{job: j, fd: fd}
	for _, r := range j.Rules {
		if r.Access == writable {
			b.writable = append(b.writable, r.Path)
		}
	}
	return b
}

// canBroker tells whether this process may reach into a child, which containers often forbid.
func canBroker(pid int) error {
	r := request{thread: uint32(pid)}
	fd, err := r.descriptor(0)
	if err != nil {
		return fmt.Errorf("borrow a descriptor: %w", err)
	}
	unix.Close(fd)
	if _, err := r.memory(0, 1); !errors.Is(err, unix.EFAULT) {
		return fmt.Errorf("read a child's memory: %w", err)
	}
	return nil
}

func (b *broker) serve() {
	for {
		ready := []unix.PollFd{{Fd: int32(b.fd), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err != nil {
			continue // a signal
		}
		if ready[0].Revents&unix.POLLIN == 0 && ready[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 {
			return
		}
		r := new(request)
		if ready[0].Revents&unix.POLLIN != 0 && ioctl(b.fd, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(r)) == nil {
			go b.answer(r) // connect may block
		}
	}
}

func (b *broker) answer(r *request) {
	reply := response{id: r.id}
	if err := b.decide(r); errors.Is(err, errProceed) {
		reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	} else if err != nil {
		errno := unix.EACCES
		errors.As(err, &errno)
		reply.errno = -int32(errno)
	}
	_ = ioctl(b.fd, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)) // the caller may have died
}

func (b *broker) decide(r *request) error {
	switch r.call {
	case unix.SYS_CONNECT:
		return b.withSocket(r, b.connect)
	case unix.SYS_LISTEN:
		return b.withSocket(r, b.listen)
	case unix.SYS_KILL:
		return signalAllowed(int(int32(r.args[0])))
	case unix.SYS_FCHMOD:
		return b.chmod(r, fmt.Sprintf("/proc/%d/fd/%d", r.thread, int32(r.args[0])), r.args[1])
	case unix.SYS_FCHMODAT:
		return b.chmodAt(r, int32(r.args[0]), r.args[1], r.args[2])
	default: // the filter sends nothing else but the old chmod
		return b.chmodAt(r, unix.AT_FDCWD, r.args[0], r.args[1])
	}
}

// waiting proves that the thread's number still means the caller.
func (b *broker) waiting(r *request) error {
	return ioctl(b.fd, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&r.id))
}

// signalAllowed keeps a careless `pkill` or `kill -1` from the user's processes.
func signalAllowed(target int) error {
	if target == 0 || slices.ContainsFunc(descendants(0), func(p process) bool {
		return p.pid == target || target < -1 && p.group == -target
	}) {
		return errProceed
	}
	return unix.ESRCH
}

func (b *broker) chmodAt(r *request, folder int32, address, mode uint64) error {
	text, err := r.memory(address, unix.PathMax)
	if err != nil {
		return err
	}
	name, _, ended := bytes.Cut(text, []byte{0})
	if !ended {
		return unix.ENAMETOOLONG
	}
	return b.chmod(r, r.path(folder, string(name)), mode)
}

func (b *broker) chmod(r *request, path string, mode uint64) error {
	return b.withOwnFile(r, path, func(pinned string) error { return unix.Chmod(pinned, uint32(mode)) })
}

// withOwnFile acts on a file only if the command may write there. The file is pinned first, so that
// no link can be swapped in after the check.
func (b *broker) withOwnFile(r *request, path string, act func(pinned string) error) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	pinned := fmt.Sprintf("/proc/self/fd/%d", fd)
	actual, err := os.Readlink(pinned)
	if err != nil {
		return err
	}
	var mount unix.Statfs_t
	if b.job.Means.Namespaces { // there, all that is not the command's own is mounted read-only
		if unix.Fstatfs(fd, &mount) != nil || mount.Flags&unix.ST_RDONLY != 0 {
			return unix.EACCES
		}
	} else if !slices.ContainsFunc(b.writable, func(folder string) bool { return within(actual, folder) }) {
		return unix.EACCES
	}
	if err := b.waiting(r); err != nil {
		return err
	}
	return act(pinned)
}

// path turns a name as the caller means it into one that means the same here.
func (r *request) path(folder int32, name string) string {
	caller := fmt.Sprintf("/proc/%d/", r.thread)
	if rest, ok := strings.CutPrefix(name, "/proc/self/"); ok {
		return caller + rest
	}
	switch {
	case name == "" || name[0] == '/':
		return name
	case folder == unix.AT_FDCWD:
		return caller + "cwd/" + name
	}
	return fmt.Sprintf("%sfd/%d/%s", caller, folder, name)
}

// memory copies up to size bytes from the caller; fewer if its memory ends before.
func (r *request) memory(address uint64, size int) ([]byte, error) {
	data := make([]byte, size)
	local := []unix.Iovec{{Base: &data[0]}}
	local[0].SetLen(size)
	n, err := unix.ProcessVMReadv(int(r.thread), local, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	return data[:max(n, 0)], err
}

// descriptor duplicates one of the caller's descriptors.
func (r *request) descriptor(number uint64) (int, error) {
	pid, ok := procNumber(int(r.thread), "status", "Tgid")
	if !ok {
		return 0, unix.ESRCH
	}
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(process)
	return unix.PidfdGetfd(process, int(int32(number)), 0)
}
