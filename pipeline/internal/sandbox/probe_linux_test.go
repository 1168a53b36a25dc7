package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pullwright/pullwright/internal/proc"
)

// denyVariable makes the tests deny namespaces to themselves and their children: "create" as
// containers do, or "use" as Ubuntu 24.04 does, where one can be made but holds no capability.
const denyVariable = "SANDBOX_TEST_DENY_NAMESPACES"

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "probe" {
		if err := probes[os.Args[2]](os.Args[3:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			syscall.Exit(1)
		}
		syscall.Exit(0)
	}
	if how := os.Getenv(denyVariable); how != "" {
		if err := denyNamespaces(how); err != nil {
			fmt.Fprintln(os.Stderr, denyVariable+":", err)
			os.Exit(1)
		}
	}
	os.Exit(m.Run())
}

func denyNamespaces(how string) error {
	newUser := slices.Concat(argument(0), has(unix.CLONE_NEWUSER, refuse(unix.EPERM)), allow())
	calls, ok := map[string]filter{
		"create": slices.Concat(is(unix.SYS_CLONE, newUser), is(unix.SYS_UNSHARE, newUser), is(unix.SYS_CLONE3, refuse(unix.ENOSYS))),
		"use":    is(unix.SYS_MOUNT, refuse(unix.EACCES)),
	}[how]
	if !ok {
		return errors.New(`want "create" or "use"`)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	_, err := slices.Concat(load(numberOffset), calls, allow()).install(unix.SECCOMP_FILTER_FLAG_TSYNC)
	return err
}

// probes are what the test binary does when a test runs it as a command.
var probes = map[string]func(args []string) error{
	"dial": func(args []string) error { return greet(args[0], args[1]) },
	"serve-and-dial": func(args []string) error {
		listener, err := net.Listen(args[0], os.ExpandEnv(args[1]))
		if err != nil {
			return err
		}
		defer listener.Close()
		go echo(listener)
		return greet(args[0], listener.Addr().String())
	},
	"send": func(args []string) error {
		conn, err := net.Dial("udp", args[0])
		if err == nil {
			_, err = conn.Write([]byte(args[1]))
		}
		return err
	},
	"fast-open": func(args []string) error {
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
		if err != nil {
			return err
		}
		port, _ := strconv.Atoi(args[0])
		return unix.Sendto(fd, []byte("hello"), unix.MSG_FASTOPEN, &unix.SockaddrInet4{Port: port, Addr: loopback4.As4()})
	},
	"use-memory": func(args []string) error {
		megabytes, _ := strconv.Atoi(args[0])
		memory, err := unix.Mmap(-1, 0, megabytes<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_POPULATE)
		hold, _ := time.ParseDuration(args[1])
		time.Sleep(hold)
		runtime.KeepAlive(memory)
		return err
	},
	"reserve-memory": func([]string) error {
		_, err := unix.Mmap(-1, 0, 1<<30, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
		time.Sleep(3 * watchInterval)
		return err
	},
	// "host" stands in for Pullwright itself.
	"host": func(args []string) error {
		b, err := newBox(Policy{Scratch: args[1], Off: args[0] == "off"}, variants()[args[0]])
		if err != nil {
			return err
		}
		if err := os.WriteFile(args[1]+"/host", []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
			return err
		}
		_, err = b.Run(context.Background(), Command{Args: sh(args[2])})
		return err
	},
}

// greet succeeds if the peer echoes.
func greet(network, address string) error {
	conn, err := net.DialTimeout(network, address, 10*time.Second)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.Write([]byte("hello")); err != nil || network == "unixgram" {
		return err
	}
	_ = conn.SetDeadline(time.Now().Add(10 * time.Second))
	_, err = io.ReadFull(conn, make([]byte, len("hello")))
	return err
}

func echo(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			_, _ = io.Copy(conn, conn)
		}()
	}
}

// variants are the ways of confining that this machine can stand in for. Landlock ABI 4 is Ubuntu 24.04's.
func variants() map[string][]means {
	all := map[string][]means{}
	for suffix, abi := range map[string]int{"": landlockABI(), "-abi4": min(4, landlockABI())} {
		for _, m := range candidatesWith(abi) {
			if m.Namespaces {
				all["namespaces"+suffix] = append(all["namespaces"+suffix], m)
			} else if m.Broker {
				all["landlock"+suffix] = append(all["landlock"+suffix], m)
			}
		}
	}
	return all
}

// trial is one way of confining, and the same policy with the sandbox off to compare it with.
type trial struct {
	*testing.T
	variant string
	on, off *Box
}

// eachVariant runs test under every variant that works here. The policy gets a scratch and a cache.
func eachVariant(t *testing.T, p Policy, test func(trial)) {
	t.Helper()
	for name, options := range variants() {
		t.Run(name, func(t *testing.T) {
			p := p
			p.Scratch, p.Cache = t.TempDir(), t.TempDir()
			on := open(t, p, options)
			if s := on.Status(); len(s.Gaps) > 0 {
				t.Skipf("not available here: %+v", s)
			}
			p.Off = true
			test(trial{t, name, on, open(t, p, nil)})
		})
	}
}

func open(t testing.TB, p Policy, options []means) *Box {
	t.Helper()
	b, err := newBox(p, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	return b
}

func (t trial) run(b *Box, c Command) proc.Result {
	t.Helper()
	c.ReadOnly = append(c.ReadOnly, self())
	result, err := b.Run(t.Context(), c)
	if err != nil {
		t.Fatalf("%q: %v", c.Args, err)
	}
	return result
}

// allows wants the command to succeed in the sandbox, and returns its output.
func (t trial) allows(c Command) string {
	t.Helper()
	result := t.run(t.on, c)
	if result.ExitCode != 0 {
		t.Errorf("%q failed in the sandbox: %+v", c.Args, result)
	}
	return strings.TrimSpace(result.Stdout)
}

// denies wants the command to fail in the sandbox and to succeed without, and returns its errors.
func (t trial) denies(c Command) string {
	t.Helper()
	result := t.run(t.on, c)
	if result.ExitCode == 0 {
		t.Errorf("%q succeeded in the sandbox: %+v", c.Args, result)
	}
	if control := t.run(t.off, c); control.ExitCode != 0 {
		t.Errorf("%q fails with the sandbox off too: %+v", c.Args, control)
	}
	return result.Stderr
}

func self() string {
	path, _ := os.Executable()
	return path
}

func sh(script string, args ...string) []string {
	return append([]string{"sh", "-c", script, "sh"}, args...)
}
func shell(script string, args ...string) Command { return Command{Args: sh(script, args...)} }
func probe(args ...string) Command                { return Command{Args: append([]string{self(), "probe"}, args...)} }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// serve starts an echo server that stands for one of the host's.
func serve(t *testing.T, network, address string) string {
	t.Helper()
	listener, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go echo(listener)
	return listener.Addr().String()
}
