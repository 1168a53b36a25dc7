package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestHostSocketsAreUnreachable(t *testing.T) {
	granted, err := os.MkdirTemp("", "s") // short, as a socket's path must be
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(granted)
	other := granted + ".sock"
	sockets := []string{
		serve(t, "unix", other), serve(t, "unix", filepath.Join(granted, "s")),
		serve(t, "unix", fmt.Sprintf("@sandbox-test-%d", os.Getpid())),
	}
	datagrams, err := net.ListenPacket("unixgram", fmt.Sprintf("@sandbox-test-datagrams-%d", os.Getpid()))
	if err != nil {
		t.Fatal(err)
	}
	defer datagrams.Close()
	eachVariant(t, Policy{ReadOnly: []string{granted}}, func(t trial) {
		for _, network := range []bool{false, true} {
			with := func(c Command) Command { c.Network = network; return c }
			for _, socket := range sockets {
				t.denies(with(probe("dial", "unix", socket)))
			}
			t.denies(with(shell(`ln -sf "$1" link && "$2" probe dial unix link`, other, self())))
			t.denies(with(probe("dial", "unixgram", datagrams.LocalAddr().String())))
			for _, own := range []string{"relative.sock", "$TMPDIR/s", fmt.Sprintf("@sandbox-test-own-%d", os.Getpid())} {
				t.allows(with(probe("serve-and-dial", "unix", own)))
			}
		}
	})
}

func TestOnlyOwnLoopbackAndGrantedServices(t *testing.T) {
	closed, granted, elsewhere := serve(t, "tcp", "127.0.0.1:0"), serve(t, "tcp", "127.0.0.1:0"), serve(t, "tcp", "127.0.0.2:0")
	registry := serve(t, "tcp", "127.0.0.1:0")
	t.Setenv("PIP_INDEX_URL", "http://"+registry+"/simple")
	byName := strings.Replace(granted, "127.0.0.1", "localhost", 1)
	eachVariant(t, Policy{Services: []string{byName, granted, elsewhere}}, func(t trial) {
		t.denies(probe("dial", "tcp", closed))
		t.denies(probe("dial", "tcp", strings.Replace(closed, "127.0.0.1", "[::ffff:127.0.0.1]", 1)))
		if fastOpen := probe("fast-open", strings.TrimPrefix(closed, "127.0.0.1:")); t.run(t.off, fastOpen).ExitCode == 0 {
			t.denies(fastOpen)
		}
		for _, service := range []string{granted, byName, elsewhere} {
			t.allows(probe("dial", "tcp", service))
		}
		t.allows(probe("serve-and-dial", "tcp", "127.0.0.1:0"))
		t.allows(probe("serve-and-dial", "tcp", "localhost:0"))
		setup := func(c Command) Command { c.Network = true; return c }
		t.denies(setup(probe("dial", "tcp", closed)))
		t.allows(setup(probe("dial", "tcp", granted)))
		t.allows(setup(probe("dial", "tcp", registry)))
		t.denies(probe("dial", "tcp", registry))
		t.allows(setup(probe("serve-and-dial", "tcp", "127.0.0.1:0")))
	})
}

func TestHomeKeepsOnlyWhatSetupLeft(t *testing.T) {
	eachVariant(t, Policy{}, func(t trial) {
		setup := shell(`mkdir -p ~/.cache/tool && touch ~/.cache/tool/installed`)
		setup.Network = true
		check := shell(`cache=${XDG_CACHE_HOME:-~/.cache}; test -e $cache/tool/installed -a ! -e $cache/tool/result -a ! -e ~/new && mkdir ~/new && touch $cache/tool/result`)
		for _, c := range []Command{setup, check, check} {
			if result := t.run(t.on, c); result.ExitCode != 0 {
				t.Errorf("%v: %+v", c.Args, result)
			}
		}
	})
}

func TestDatagramsDoNotLeave(t *testing.T) {
	eachVariant(t, Policy{}, func(t trial) {
		server, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer server.Close()
		t.run(t.on, probe("send", server.LocalAddr().String(), "on"))
		t.run(t.off, probe("send", server.LocalAddr().String(), "off"))
		first := make([]byte, 8)
		err = server.SetDeadline(time.Now().Add(10 * time.Second))
		n, _, readErr := server.ReadFrom(first)
		if err := errors.Join(err, readErr); err != nil || string(first[:n]) != "off" {
			t.Errorf("the first datagram was %q (%v), want the one sent with the sandbox off", first[:n], err)
		}
	})
}

// The sandbox's end of a relay is tried inside the namespace alone, so nothing is sent anywhere.
func TestRemoteServicesGetAnAddressInside(t *testing.T) {
	eachVariant(t, Policy{Services: []string{"db.example.test:5432", "192.0.2.7:6379"}}, func(t trial) {
		if !t.on.means.Namespaces {
			t.Skip("without a network namespace, nothing is relayed")
		}
		got := t.allows(shell(`cat /etc/hosts /proc/net/tcp`))
		for _, want := range []string{"127.77.0.1 db.example.test", "01004D7F:1538", "070200C0:18EB"} {
			if !strings.Contains(got, want) {
				t.Errorf("no %q in\n%s", want, got)
			}
		}
	})
}
