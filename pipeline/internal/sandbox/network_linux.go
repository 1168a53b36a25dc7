package sandbox

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// setUpNetwork brings the new namespace's loopback up, and hands Pullwright a listener inside it
// for each granted service.
func setUpNetwork(services []service) error {
	up := func(r *unix.Ifreq) error { r.SetUint16(unix.IFF_UP); return nil }
	if err := configure("lo", unix.SIOCSIFFLAGS, up); err != nil {
		return fmt.Errorf("bring up the loopback: %w", err)
	}
	for i, s := range services {
		for n, address := range s.Addresses {
			err := offer(i, netip.AddrPortFrom(address, s.Port))
			// A second address is IPv6, which may be off; one in use is a service granted twice.
			if err != nil && n == 0 && !errors.Is(err, unix.EADDRINUSE) {
				return fmt.Errorf("relay the service %s:%d: %w", s.Host, s.Port, err)
			}
		}
	}
	return nil
}

func offer(index int, at netip.AddrPort) error {
	if !at.Addr().IsLoopback() {
		if err := adopt(index, at.Addr()); err != nil && !errors.Is(err, unix.EEXIST) {
			return err
		}
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(at))
	if err != nil {
		return err
	}
	defer listener.Close()
	raw, err := listener.SyscallConn()
	if err != nil {
		return err
	}
	return errors.Join(raw.Control(func(fd uintptr) {
		err = unix.Sendmsg(controlFD, []byte(strconv.Itoa(index)), unix.UnixRights(int(fd)), nil, 0)
	}), err)
}

// adopt gives the loopback device another machine's address, so that the command can use that.
func adopt(index int, address netip.Addr) error {
	if address.Is4() {
		return configure("lo:"+strconv.Itoa(index), unix.SIOCSIFADDR, func(r *unix.Ifreq) error {
			return r.SetInet4Addr(address.AsSlice())
		})
	}
	fd, err := unix.Socket(unix.AF_INET6, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request := struct { // in6_ifreq
		address        [16]byte
		prefix, device uint32
	}{address.As16(), 128, 1}
	return ioctl(fd, unix.SIOCSIFADDR, unsafe.Pointer(&request))
}

func configure(device string, call uint, fill func(*unix.Ifreq) error) error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq(device)
	if err != nil {
		return err
	}
	if err := fill(request); err != nil {
		return err
	}
	return unix.IoctlIfreq(fd, call, request)
}

func ioctl(fd int, call uintptr, argument unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), call, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}
