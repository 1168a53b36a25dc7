// Package realpostgres runs PostgreSQL on 127.0.0.1 for a test.
package realpostgres

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pullwright/pullwright/internal/proc"
)

// Start returns the URL of an empty database. Without PostgreSQL the test is skipped, or it fails if
// PULLWRIGHT_NEED_POSTGRES is set.
func Start(t testing.TB) string { return Shared(t)(t) }

// Shared returns a Start for the subtests of t, whose databases are on one server.
func Shared(t testing.TB) func(testing.TB) string {
	bin := programs()
	if bin == "" && os.Getenv("PULLWRIGHT_NEED_POSTGRES") == "" {
		return func(t testing.TB) string { t.Skip("PostgreSQL is not installed"); return "" }
	}
	server := launch(t, bin)
	return func(t testing.TB) string {
		conn, err := pgx.Connect(t.Context(), server+"postgres")
		must(t, err)
		defer conn.Close(t.Context())
		name := "test_" + strings.ToLower(rand.Text())
		_, err = conn.Exec(t.Context(), "CREATE DATABASE "+name)
		must(t, err)
		return server + name
	}
}

// launch returns the server's URL, to which a database's name is added.
func launch(t testing.TB, bin string) string {
	dir, err := os.MkdirTemp("", "postgres") // another user cannot reach t.TempDir
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	run := func(ctx context.Context, program string, args ...string) error {
		attr, err := unprivileged(dir)
		if err != nil {
			return err
		}
		result, err := proc.Run(ctx, proc.Cmd{Args: append([]string{filepath.Join(bin, program), "-D", dir}, args...), Dir: dir, Attr: attr})
		if err == nil && result.ExitCode != 0 {
			err = fmt.Errorf("%s: %s", program, result.Stderr)
		}
		return err
	}
	must(t, run(t.Context(), "initdb", "--username=test", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8"))

	port := freePort(t)
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan struct{})
	var failure error
	go func() {
		defer close(ended)
		failure = run(ctx, "postgres", "-p", port, "-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=", "-c", "shared_buffers=16MB")
	}()
	t.Cleanup(func() { stop(); <-ended })
	url := "postgres://test@127.0.0.1:" + port + "/"
	for {
		if conn, err := pgx.Connect(ctx, url+"postgres"); err == nil {
			must(t, conn.Close(ctx))
			return url
		}
		select {
		case <-ended:
			t.Fatalf("PostgreSQL did not start: %v", failure)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// programs prefers Debian's folder, which is not on the PATH but which every user may read.
func programs() string {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	if path, ok := proc.Find("initdb"); ok {
		if path, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Dir(path)
		}
	}
	return ""
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
