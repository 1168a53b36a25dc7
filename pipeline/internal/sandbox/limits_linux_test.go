package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/pullwright/pullwright/internal/proc"
)

func TestHangs(t *testing.T) {
	eachVariant(t, Policy{Timeout: time.Minute}, func(t trial) {
		for _, b := range []*Box{t.on, t.off} {
			if got := t.run(b, shell("sleep 300 & echo ok")); got != (proc.Result{Stdout: "ok\n"}) {
				t.Errorf("a background child: %+v", got)
			}
			if got := t.run(b, Command{Args: []string{"cat"}}); got != (proc.Result{}) {
				t.Errorf("cat: %+v", got)
			}
			if got := t.run(b, Command{Args: []string{"sleep", "300"}, Timeout: 100 * time.Millisecond}); !got.TimedOut || got.ExitCode == 0 {
				t.Errorf("sleep: %+v", got)
			}
		}
	})
}

func TestStreamsAndExitCodes(t *testing.T) {
	eachVariant(t, Policy{OutputBytes: 1000}, func(t trial) {
		got := t.run(t.on, Command{Args: sh(`cat; echo err >&2; exit 7`), Stdin: []byte("in")})
		if got != (proc.Result{Stdout: "in", Stderr: "err\n", ExitCode: 7}) {
			t.Errorf("got %+v", got)
		}
		got = t.run(t.on, shell(`seq 100000`))
		if !got.Truncated || len(got.Stdout) > 1100 || !strings.HasPrefix(got.Stdout, "1\n2\n") || !strings.HasSuffix(got.Stdout, "\n100000\n") {
			t.Errorf("long output: %+v", got)
		}
		if got := t.run(t.on, shell(`kill -TERM $$`)); got.ExitCode != 128+int(syscall.SIGTERM) {
			t.Errorf("a signal: %+v", got)
		}
		broken := write(t.T, t.on.policy.Scratch, "broken", "#!/no/interpreter\n")
		if _, err := t.on.Run(t.Context(), Command{Args: []string{broken}}); err == nil || !strings.Contains(err.Error(), "interpreter") {
			t.Errorf("a script without its interpreter: %v", err)
		}
	})
}

func TestMemoryLimit(t *testing.T) {
	t.Parallel()
	eachVariant(t, Policy{MemoryMB: 64}, func(t trial) {
		got := t.run(t.on, probe("use-memory", "100", "30s"))
		if denied := t.on.Denied(got.Stderr); got.ExitCode != exitKilled || len(denied) != 1 || !strings.Contains(denied[0], "64 MB") {
			t.Errorf("got %+v, explained as %q", got, denied)
		}
		if got := t.run(t.off, probe("use-memory", "100", "300ms")); got.ExitCode != 0 {
			t.Errorf("with the sandbox off: %+v", got)
		}
		t.allows(probe("reserve-memory"))
	})
}

func TestProcessLimit(t *testing.T) {
	t.Parallel()
	const twelve = `for i in $(seq 12); do sleep "$1" & done; wait`
	eachVariant(t, Policy{Processes: 8}, func(t trial) {
		if got := t.run(t.on, shell(twelve, "30")); got.ExitCode != exitKilled || !strings.Contains(got.Stderr, "8 processes") {
			t.Errorf("got %+v", got)
		}
		if got := t.run(t.off, shell(twelve, "0.3")); got.ExitCode != 0 {
			t.Errorf("with the sandbox off: %+v", got)
		}
	})
}

// escape leaves the session, and holds a lock for as long as it lives: until the file "stay" goes,
// and a minute at most.
const escape = `touch stay; rm -f ready
setsid flock lock sh -c 'touch ready; for i in $(seq 600); do test -e stay || exit; sleep 0.1; done' > /dev/null 2>&1 &
until test -e ready; do sleep 0.01; done
`

func escaped(t *testing.T, scratch string) bool {
	lock := flock.New(filepath.Join(scratch, "lock"))
	defer lock.Close()
	free, err := lock.TryLock()
	if err != nil {
		t.Fatal(err)
	}
	return !free
}

func whenReady(t *testing.T, scratch string) {
	eventually(t, "the child runs", func() bool { return len(glob(scratch, "ready")) > 0 })
}

func dismiss(t *testing.T, scratch string) {
	os.Remove(filepath.Join(scratch, "stay"))
	os.Remove(filepath.Join(scratch, "ready"))
	eventually(t, "the child has left", func() bool { return !escaped(t, scratch) })
}

func TestWholeTreeDies(t *testing.T) {
	t.Parallel()
	eachVariant(t, Policy{}, func(t trial) {
		scratch := t.on.policy.Scratch
		for b, survives := range map[*Box]bool{t.on: false, t.off: true} {
			t.run(b, shell(escape))
			if escaped(t.T, scratch) != survives {
				t.Errorf("%s, at the end: want survival %v", b.Status().Mechanism, survives)
			}
			dismiss(t.T, scratch)

			ctx, cancel := context.WithCancel(t.Context())
			ended := make(chan error)
			go func() { _, err := b.Run(ctx, shell(escape+"sleep 60")); ended <- err }()
			whenReady(t.T, scratch)
			cancel()
			if err := <-ended; !errors.Is(err, context.Canceled) || escaped(t.T, scratch) != survives {
				t.Errorf("%s, when cancelled: want survival %v; error %v", b.Status().Mechanism, survives, err)
			}
			dismiss(t.T, scratch)
		}
	})
}

func TestTreeDiesWithAKilledPullwright(t *testing.T) {
	t.Parallel()
	eachVariant(t, Policy{}, func(t trial) {
		for _, variant := range []string{t.variant, "off"} {
			scratch := t.TempDir()
			stop, err := proc.Start(proc.Cmd{
				Args: probe("host", variant, scratch, escape+"exec sleep 60").Args,
				Env:  append(os.Environ(), "TMPDIR="+t.TempDir()),
			}, nil)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(stop)
			whenReady(t.T, scratch)
			pid, err := strconv.Atoi(string(contents(filepath.Join(scratch, "host"))))
			if err != nil || syscall.Kill(pid, syscall.SIGKILL) != nil {
				t.Fatal("cannot kill the stand-in for Pullwright", err)
			}
			stop()
			if variant != "off" {
				eventually(t.T, "the tree is dead", func() bool { return !escaped(t.T, scratch) })
			} else if !escaped(t.T, scratch) {
				t.Error("the child dies with the sandbox off too")
			}
			dismiss(t.T, scratch)
		}
	})
}

// The other tests skip what is unavailable, so this one fails if that is more than the machine forces.
func TestBestMeansAreChosen(t *testing.T) {
	b := open(t, Policy{Scratch: t.TempDir()}, candidates())
	t.Logf("%+v", b.Status())
	if _, ok := proc.Find("unshare"); !ok {
		t.Skip("needs unshare, to tell whether namespaces are permitted")
	}
	unshare, err := proc.Run(t.Context(), proc.Cmd{Args: []string{"unshare", "-Urmnpf", "--mount-proc", "true"}})
	if permitted := err == nil && unshare.ExitCode == 0; b.means.Namespaces != permitted {
		t.Errorf("namespaces permitted: %v, but got %+v", permitted, b.means)
	}
	if os.Getenv(denyVariable) != "" && (b.means.Namespaces || landlockABI() >= landlockTruncate && b.Status().Gaps != nil) {
		t.Errorf("with namespaces denied, got %+v", b.Status())
	}
}

func TestGapsAreReal(t *testing.T) {
	file, server := write(t, t.TempDir(), "file", ""), serve(t, "tcp", "127.0.0.1:0")
	socket := serve(t, "unix", "@sandbox-test-gaps-"+strconv.Itoa(os.Getpid()))
	for _, abi := range []int{0, min(4, landlockABI())} {
		weakest := candidatesWith(abi)
		b := open(t, Policy{Scratch: t.TempDir()}, weakest[len(weakest)-1:])
		for gap, c := range map[string]Command{
			"files": shell(`cat "$1"`, file), "network": probe("dial", "tcp", server), "sockets": probe("dial", "unix", socket),
		} {
			reached := trial{T: t}.run(b, c).ExitCode == 0
			if s := b.Status(); abi != landlockRename && (reached != slices.Contains(s.Gaps, gap) || s.Fix == "") {
				t.Errorf("%s reached: %v, but the status is %+v", gap, reached, s)
			}
		}
	}
}

func BenchmarkNew(b *testing.B) {
	p := Policy{Scratch: b.TempDir()}
	for b.Loop() {
		box, err := New(p)
		if err != nil {
			b.Fatal(err)
		}
		box.Close()
	}
}

func BenchmarkRun(b *testing.B) {
	for _, name := range []string{"off", "namespaces", "landlock"} {
		b.Run(name, func(b *testing.B) {
			box := open(b, Policy{Scratch: b.TempDir(), Off: name == "off"}, variants()[name])
			for b.Loop() {
				if result, err := box.Run(b.Context(), Command{Args: []string{"true"}}); err != nil || result.ExitCode != 0 {
					b.Fatal(result, err)
				}
			}
		})
	}
}
