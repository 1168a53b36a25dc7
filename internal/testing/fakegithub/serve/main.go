// Serve runs the fake GitHub for a test that is driven from a shell:
//
//	serve -source REPO -out DIR [-title TEXT] [-body TEXT]
//
// It copies the repository, opens an issue and labels it. Into DIR it writes event.json, and last
// env, whose NAME=value lines hold the fake's URLs and token. GET $FAKEGITHUB_STATE_URL returns
// the fake's state as JSON. It runs until it is interrupted or terminated, and then exits with 1
// if an exchange did not match GitHub's description.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/pullwright/pullwright/internal/testing/fakegithub"
)

func main() {
	var o fakegithub.Options
	flag.StringVar(&o.Source, "source", "", "the Git repository to serve a copy of")
	flag.StringVar(&o.Repo, "repo", "octo/demo", "its name, as OWNER/REPO")
	flag.BoolVar(&o.Public, "public", false, "let it be read without a token")
	flag.BoolVar(&o.Enterprise, "enterprise", false, "serve the API under /api/v3")
	out := flag.String("out", "", "the folder for env and event.json")
	title := flag.String("title", "Add a greeting", "the issue's title")
	body := flag.String("body", "", "the issue's body")
	label := flag.String("label", "pullwright", "the issue's label")
	if flag.Parse(); o.Source == "" || *out == "" {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	t := &reporter{}
	t.Cleanup(stop)

	fake := fakegithub.New(t, o)
	event := fake.Label(fakegithub.Maintainer, fake.OpenIssue(fakegithub.Maintainer, *title, *body).Number, *label)
	state := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(fake.State()) // the reader may have left
	}))
	t.Cleanup(state.Close)
	if t.failed.Load() {
		t.exit()
	}
	env := append(fake.Env(), "FAKEGITHUB_CLONE_URL="+fake.CloneURL, "FAKEGITHUB_GIT_DIR="+fake.GitDir, "FAKEGITHUB_STATE_URL="+state.URL+"/state")
	if err := write(*out, event.Payload, env); err != nil {
		t.Fatalf("%v", err)
	}
	<-ctx.Done()
	t.exit()
}

// write makes env appear whole, since a script waits for it.
func write(dir string, event []byte, env []string) error {
	partial := filepath.Join(dir, "env.partial")
	err := errors.Join(
		os.MkdirAll(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "event.json"), event, 0o644),
		os.WriteFile(partial, []byte(strings.Join(env, "\n")+"\n"), 0o644),
	)
	if err != nil {
		return err
	}
	return os.Rename(partial, filepath.Join(dir, "env"))
}

// reporter stands in for a test.
type reporter struct {
	failed   atomic.Bool
	cleanups []func()
}

func (r *reporter) Errorf(format string, args ...any) {
	r.failed.Store(true)
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}

func (r *reporter) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	r.exit()
}

func (r *reporter) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }

func (r *reporter) exit() {
	for _, f := range slices.Backward(r.cleanups) {
		f()
	}
	if r.failed.Load() {
		os.Exit(1)
	}
	os.Exit(0)
}
