//go:build linux || darwin

package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"syscall"

	"github.com/pullwright/pullwright/internal/proc"
)

// supervised runs a job under a supervisor. Over one socket, the job goes out; listeners for the
// granted services come back, then the reason if the command could not start.
func supervised(ctx context.Context, cmd proc.Cmd, j job) (proc.Result, error) {
	self, attr, err := supervisorProcess(j)
	if err != nil {
		return proc.Result{}, fmt.Errorf("find Pullwright's own program: %w", err)
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return proc.Result{}, fmt.Errorf("connect to the sandbox: %w", err)
	}
	defer ours.Close()
	relaying, stopRelays := context.WithCancel(ctx)
	defer stopRelays()
	failure := make(chan string, 1)
	go func() { failure <- converse(relaying, ours, j) }()

	cmd.Args, cmd.Dir, cmd.Env = []string{self, supervisorArgument}, "/", []string{}
	cmd.Attr, cmd.Files = attr, []*os.File{theirs}
	result, err := proc.Run(ctx, cmd)
	theirs.Close()
	if reason := <-failure; err == nil && reason != "" {
		return proc.Result{}, fmt.Errorf("start %s in the sandbox: %s", j.Args[0], reason)
	}
	return result, err
}

func socketPair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock() // macOS cannot make them close-on-exec in one step
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(fds[0]), "control"), os.NewFile(uintptr(fds[1]), "control")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		theirs.Close()
		return nil, nil, err
	}
	return conn.(*net.UnixConn), theirs, nil
}

// converse returns the supervisor's complaint, if any, once it has gone.
func converse(ctx context.Context, control *net.UnixConn, j job) (complaint string) {
	_ = json.NewEncoder(control).Encode(j) // a supervisor that died is reported by its exit
	data, rights := make([]byte, 4096), make([]byte, syscall.CmsgSpace(4))
	for {
		n, rightsLen, _, _, err := control.ReadMsgUnix(data, rights)
		if err != nil || n == 0 {
			return complaint
		}
		if rightsLen == 0 {
			complaint += string(data[:n])
		} else if listener := receivedListener(rights[:rightsLen]); listener != nil {
			i, _ := strconv.Atoi(string(data[:n]))
			go relay(ctx, listener, j.Services[i])
		}
	}
}

func receivedListener(rights []byte) net.Listener {
	messages, err := syscall.ParseSocketControlMessage(rights)
	if err != nil || len(messages) == 0 {
		return nil
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err != nil || len(fds) == 0 {
		return nil
	}
	file := os.NewFile(uintptr(fds[0]), "listener")
	defer file.Close()
	listener, _ := net.FileListener(file) // without it, the command's connections are refused
	return listener
}

// relay accepts inside the sandbox's network and dials outside it, until ctx ends.
func relay(ctx context.Context, listener net.Listener, s service) {
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer inside.Close()
			outside, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(s.Host, strconv.Itoa(int(s.Port))))
			if err != nil {
				return
			}
			defer outside.Close()
			defer context.AfterFunc(ctx, func() { inside.Close(); outside.Close() })()
			sent := make(chan struct{})
			go func() { forward(outside, inside); close(sent) }()
			forward(inside, outside)
			<-sent
		}()
	}
}

// forward passes the end of the stream on too: some protocols answer only after it.
func forward(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.(*net.TCPConn).CloseWrite()
}
