package sandbox

import (
	"errors"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// architectures are those with the calls that the filter names, and little-endian arguments.
var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

// chmodAMD64 is the old chmod call, which arm64 never had.
const chmodAMD64 = 90

func seccompAvailable() bool {
	_, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0)
	return err == nil && architectures[runtime.GOARCH] != 0
}

// filter is a classic BPF program over struct seccomp_data.
type filter []unix.SockFilter

const numberOffset, archOffset, argumentsOffset = 0, 4, 16

func load(offset uint32) filter {
	return filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}
func argument(i uint32) filter { return load(argumentsOffset + 8*i) }
func mask(bits uint32) filter {
	return filter{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: bits}}
}
func verdict(v uint32) filter             { return filter{{Code: unix.BPF_RET | unix.BPF_K, K: v}} }
func allow() filter                       { return verdict(unix.SECCOMP_RET_ALLOW) }
func refuse(e unix.Errno) filter          { return verdict(unix.SECCOMP_RET_ERRNO | uint32(e)) }
func askBroker() filter                   { return verdict(unix.SECCOMP_RET_USER_NOTIF) }
func is(k uint32, then ...filter) filter  { return branch(unix.BPF_JEQ, k, then) }
func has(k uint32, then ...filter) filter { return branch(unix.BPF_JSET, k, then) }

// branch runs then, which must end in a verdict, if the loaded word passes the test.
func branch(test uint16, k uint32, then []filter) filter {
	body := slices.Concat(then...)
	return append(filter{{Code: unix.BPF_JMP | test | unix.BPF_K, K: k, Jf: uint8(len(body))}}, body...)
}

func callFilter(j job) filter {
	const x32 = 1 << 30
	calls := slices.Concat(
		load(numberOffset),
		has(x32, refuse(unix.ENOSYS)),
		is(unix.SYS_IO_URING_SETUP, refuse(unix.ENOSYS)), // its operations pass no filter
		is(unix.SYS_KEYCTL, refuse(unix.ENOSYS)),         // the user's keyrings
		is(unix.SYS_ADD_KEY, refuse(unix.ENOSYS)),
		is(unix.SYS_REQUEST_KEY, refuse(unix.ENOSYS)),
		is(unix.SYS_SOCKET, socketFilter(j)),
		is(unix.SYS_SOCKETPAIR, socketFilter(j)),
	)
	if j.Means.Broker {
		calls = append(calls, brokeredCalls(j)...)
	}
	return slices.Concat(load(archOffset), is(architectures[runtime.GOARCH], calls, allow()), refuse(unix.ENOSYS))
}

// socketFilter allows only sockets whose peers can be controlled. A datagram names its peer in
// every message, where the broker does not look.
func socketFilter(j job) filter {
	const typeBits = 0xf
	local, internet := allow(), allow()
	if j.Means.Broker && j.sharesNetwork() && j.Means.Landlock < landlockSockets {
		local = slices.Concat(argument(1), mask(typeBits),
			is(unix.SOCK_STREAM, allow()), is(unix.SOCK_SEQPACKET, allow()), refuse(unix.EPROTONOSUPPORT))
	}
	if j.brokersInternet() {
		internet = slices.Concat(argument(1), mask(typeBits),
			is(unix.SOCK_STREAM, argument(2), is(0, allow()), is(unix.IPPROTO_TCP, allow()), refuse(unix.EPROTONOSUPPORT)),
			refuse(unix.EPROTONOSUPPORT))
	}
	return slices.Concat(argument(0),
		is(unix.AF_UNIX, local), is(unix.AF_INET, internet), is(unix.AF_INET6, internet),
		is(unix.AF_NETLINK, argument(2), is(unix.NETLINK_ROUTE, allow()), refuse(unix.EPROTONOSUPPORT)),
		refuse(unix.EAFNOSUPPORT))
}

func brokeredCalls(j job) filter {
	calls := is(unix.SYS_CONNECT, askBroker())
	if j.sharesNetwork() {
		calls = append(calls, is(unix.SYS_LISTEN, askBroker())...)
	}
	if j.sharesNetwork() { // TCP Fast Open connects without connect
		noFastOpen := slices.Concat(has(unix.MSG_FASTOPEN, refuse(unix.EOPNOTSUPP)), allow())
		calls = slices.Concat(calls, is(unix.SYS_SENDTO, argument(3), noFastOpen),
			is(unix.SYS_SENDMSG, argument(2), noFastOpen), is(unix.SYS_SENDMMSG, argument(3), noFastOpen))
	}
	if j.Means.Namespaces {
		return calls
	}
	// Landlock has no say over modes, and before its scopes none over signals.
	calls = slices.Concat(calls, is(unix.SYS_FCHMOD, askBroker()), is(unix.SYS_FCHMODAT, askBroker()),
		is(unix.SYS_FCHMODAT2, refuse(unix.ENOSYS)))
	if runtime.GOARCH == "amd64" {
		calls = append(calls, is(chmodAMD64, askBroker())...)
	}
	if j.Means.Landlock < landlockScopes {
		calls = append(calls, is(unix.SYS_KILL, askBroker())...)
	}
	return calls
}

func (j job) sharesNetwork() bool   { return j.Network || !j.Means.Namespaces }
func (j job) brokersInternet() bool { return j.Means.Broker && !j.Network && !j.Means.Namespaces }

// applySeccomp filters this thread's calls, and returns the broker's descriptor if there is a broker.
func applySeccomp(j job) (int, error) {
	f := callFilter(j)
	if !j.Means.Broker {
		return f.install(0)
	}
	// The second flag, from Linux 5.19, keeps a signal from restarting a call that the broker has begun.
	fd, err := f.install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) {
		return f.install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	return fd, err
}

func (f filter) install(flags uintptr) (int, error) {
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}
