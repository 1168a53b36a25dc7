//go:build unix

package proc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func sh(script string) Cmd { return Cmd{Args: []string{"sh", "-c", script}} }

// lifeline gives c a pipe as descriptor 3. Its reader ends only when all who inherited it are dead.
func lifeline(t *testing.T, c *Cmd) (r *os.File, allDead func() bool) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	c.Files = []*os.File{w}
	return r, func() bool {
		w.Close()
		_ = r.SetReadDeadline(time.Now().Add(20 * time.Second))
		_, err := io.ReadAll(r)
		return err == nil
	}
}

func TestRun(t *testing.T) {
	c := sh(`cat; echo "$A" >&2; exit 3`)
	c.Stdin, c.Env = []byte("in"), []string{"A=b", "PATH=" + os.Getenv("PATH")}
	if got, err := Run(t.Context(), c); err != nil || got != (Result{Stdout: "in", Stderr: "b\n", ExitCode: 3}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCannotStart(t *testing.T) {
	for _, c := range []Cmd{{}, {Args: []string{"no-such-program-anywhere"}}} {
		if _, err := Run(t.Context(), c); err == nil {
			t.Errorf("Run(%q) succeeded", c.Args)
		}
		if _, err := Start(c, nil); err == nil {
			t.Errorf("Start(%q) succeeded", c.Args)
		}
	}
}

func TestHangs(t *testing.T) {
	for script, want := range map[string]Result{
		"sleep 300 & echo ok":           {Stdout: "ok\n"},
		"cat":                           {},
		"sleep 300 & sleep 300":         {ExitCode: -1, TimedOut: true},
		"trap '' TERM; sleep 300; exit": {ExitCode: -1, TimedOut: true},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			c := sh(script)
			if c.Timeout = time.Minute; want.TimedOut {
				c.Timeout = 300 * time.Millisecond
			}
			_, allDead := lifeline(t, &c)
			got, err := Run(t.Context(), c)
			got.Stderr = "" // some shells report a child's death
			if err != nil || got != want {
				t.Errorf("got %+v, %v; want %+v", got, err, want)
			}
			if !allDead() {
				t.Error("a child survived")
			}
		})
	}
}

func TestCancelIsAnError(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Run(ctx, sh("sleep 300")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestStart(t *testing.T) {
	c := sh("sleep 300 & echo out; echo err >&2; echo >&3; wait")
	ready, allDead := lifeline(t, &c)
	var log bytes.Buffer
	stop, err := Start(c, &log)
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	if _, err := ready.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	stop()
	if dead := allDead(); !dead || log.String() != "out\nerr\n" {
		t.Errorf("all dead: %v; log %q", dead, log.String())
	}
}

func TestClipKeepsHeadAndTail(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 60).Draw(t, "limit")
		writes := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("aé修😀")))).Draw(t, "writes")
		c := newClip(limit)
		for _, text := range writes {
			_, _ = io.WriteString(c, text)
		}
		all, got := strings.Join(writes, ""), c.String()
		if len(all) <= limit {
			if got != all {
				t.Fatalf("short output changed to %q", got)
			}
			return
		}
		parts := strings.Split(got, "\n")
		head, tail := parts[0], parts[2]
		kept := len(head) + len(tail)
		if !strings.HasPrefix(all, head) || !strings.HasSuffix(all, tail) || !utf8.ValidString(got) || kept > limit || kept < limit-6 {
			t.Fatalf("%q became %q", all, got)
		}
	})
}
