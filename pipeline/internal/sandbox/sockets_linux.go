package sandbox

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

func (b *broker) withSocket(r *request, act func(r *request, socket, domain int) error) error {
	socket, err := r.descriptor(r.args[0])
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	domain, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
	if err != nil {
		return err
	}
	if err := b.waiting(r); err != nil {
		return err
	}
	return act(r, socket, domain)
}

// listen notes the command's own servers, and keeps other machines from them.
func (b *broker) listen(r *request, socket, domain int) error {
	if domain != unix.AF_UNIX && b.job.brokersInternet() {
		if device, _ := unix.GetsockoptString(socket, unix.SOL_SOCKET, unix.SO_BINDTODEVICE); device != "lo" {
			if err := unix.BindToDevice(socket, "lo"); err != nil {
				return err
			}
		}
	}
	var stat unix.Stat_t
	if err := unix.Fstat(socket, &stat); err != nil {
		return err
	}
	b.own.Store(strconv.FormatUint(stat.Ino, 10), true)
	return unix.Listen(socket, int(int32(r.args[1])))
}

func (b *broker) connect(r *request, socket, domain int) error {
	const familySize, maxSize = 2, 128
	size := int(int32(r.args[2]))
	if size < familySize || size > maxSize {
		return unix.EINVAL
	}
	address, err := r.memory(r.args[1], size)
	if err != nil || len(address) < size {
		return unix.EFAULT
	}
	name := address[familySize:]
	switch {
	case domain == unix.AF_UNIX && len(name) > 0 && name[0] != 0:
		name, _, _ = bytes.Cut(name, []byte{0})
		return b.withOwnFile(r, r.path(unix.AT_FDCWD, string(name)), func(pinned string) error {
			return connect(socket, slices.Concat(address[:familySize], []byte(pinned)))
		})
	case domain == unix.AF_UNIX && b.job.sharesNetwork() && !b.ownsAbstract(name):
		return unix.ECONNREFUSED
	case (domain == unix.AF_INET || domain == unix.AF_INET6) && b.job.sharesNetwork():
		if err := b.mayReach(address); err != nil {
			return err
		}
	}
	return connect(socket, address)
}

func connect(socket int, address []byte) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&address[0])), uintptr(len(address)))
		if errno == 0 {
			return nil
		}
		if !errors.Is(errno, unix.EINTR) {
			return errno
		}
	}
}

// mayReach answers as a network of the command's own would. A command with the network may reach other machines too.
func (b *broker) mayReach(address []byte) error {
	var ip netip.Addr
	switch family := binary.NativeEndian.Uint16(address); {
	case family == unix.AF_INET && len(address) >= 8:
		ip = netip.AddrFrom4([4]byte(address[4:8]))
	case family == unix.AF_INET6 && len(address) >= 24:
		ip = netip.AddrFrom16([16]byte(address[8:24])).Unmap()
	case family == unix.AF_UNSPEC: // this undoes a connection
		return nil
	default:
		return unix.EAFNOSUPPORT
	}
	port := binary.BigEndian.Uint16(address[2:])
	switch {
	case slices.ContainsFunc(b.job.Services, func(s service) bool { return s.Port == port && slices.Contains(s.Addresses, ip) }):
		return nil
	case b.job.Network && !isThisMachine(ip):
		return nil
	case !b.job.Network && !ip.IsLoopback() && !ip.IsUnspecified():
		return unix.ENETUNREACH
	case !b.ownsAll(tcpListeners(port)):
		return unix.ECONNREFUSED
	}
	return nil
}

func isThisMachine(ip netip.Addr) bool {
	if ip.IsLoopback() || ip.IsUnspecified() {
		return true
	}
	own, _ := net.InterfaceAddrs() // where they cannot be listed, only the loopback is closed
	return slices.ContainsFunc(own, func(address net.Addr) bool {
		prefix, err := netip.ParsePrefix(address.String())
		return err == nil && prefix.Addr().Unmap() == ip
	})
}

// tcpListeners gives the inodes of all sockets that listen on a port, whoever has them.
func tcpListeners(port uint16) []string {
	const local, state, inode, listening = 1, 3, 9, "0A"
	var inodes []string
	suffix := fmt.Sprintf(":%04X", port)
	for _, table := range []string{"tcp", "tcp6"} {
		scanTable(table, func(fields []string) bool {
			if len(fields) <= inode || fields[state] != listening {
				return false // listeners come first
			}
			if strings.HasSuffix(fields[local], suffix) {
				inodes = append(inodes, fields[inode])
			}
			return true
		})
	}
	return inodes
}

func (b *broker) ownsAbstract(name []byte) bool {
	const flags, inode, path, listening = 3, 6, 7, "00010000"
	shown := strings.Fields(strings.ReplaceAll(string(name), "\x00", "@"))
	var inodes []string
	scanTable("unix", func(fields []string) bool {
		if len(fields) > path && fields[flags] == listening && slices.Equal(fields[path:], shown) {
			inodes = append(inodes, fields[inode])
		}
		return true
	})
	return b.ownsAll(inodes)
}

func (b *broker) ownsAll(inodes []string) bool {
	return len(inodes) > 0 && !slices.ContainsFunc(inodes, func(inode string) bool {
		_, own := b.own.Load(inode)
		return !own
	})
}

// scanTable feeds the rows of a table in /proc/net to more, until that has had enough.
func scanTable(name string, more func(fields []string) bool) {
	file, err := os.Open("/proc/net/" + name)
	if err != nil {
		return // IPv6 may be off
	}
	defer file.Close()
	rows := bufio.NewScanner(file)
	rows.Scan() // the heading
	for rows.Scan() {
		if !more(strings.Fields(rows.Text())) {
			return
		}
	}
}
