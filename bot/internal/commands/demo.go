package commands

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/models"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/toolchain"
)

// The demo's files end in .txt so that Go does not take them for part of this module.
//
//go:embed demo
var demoFiles embed.FS

const (
	demoRequest   = "`Clamp` in clamp.go returns the wrong bound for a value above the range. Fix it so that TestClampAbove passes."
	installOllama = "if Ollama is not installed, get it from https://ollama.com/download"
	startTimeout  = 30 * time.Second
)

// Demo makes a small repository in opts.Repo, or in a temporary folder if that is "", and does a real run on it.
// It returns the folder. If Ollama is installed here but not running, it is started for the run.
func Demo(ctx context.Context, opts Options) (result *Result, dir string, err error) {
	if _, found := toolchain.Go.Version(ctx); !found {
		return nil, "", cmp.Or(ctx.Err(), fmt.Errorf("the demo needs Go to test its repository, and `go version` does not run here: install it from %s", toolchain.Go.Home))
	}
	s, err := (&localState{}).settings(nil, opts.Set)
	if err != nil {
		return nil, "", err
	}
	servers, err := models.New(s)
	if err != nil {
		return nil, "", err
	}
	stop, err := ensureServer(ctx, servers.Ollama, opts.Emit)
	if err != nil {
		return nil, "", err
	}
	defer stop()
	if err := servers.Ensure(ctx, opts.MayPull, opts.Emit); err != nil {
		return nil, "", err
	}
	if opts.Repo, err = makeDemo(ctx, opts.Repo); err != nil {
		return nil, "", err
	}
	opts.Emit(event.Notice{Text: "The demo repository is " + opts.Repo + ". The request: " + demoRequest})
	result, err = Run(ctx, opts, Request{Message: demoRequest})
	return result, opts.Repo, err
}

func ensureServer(ctx context.Context, client *model.Ollama, emit func(event.Event)) (stop func(), err error) {
	if client != nil {
		_, err = client.Version(ctx)
	}
	if !errors.Is(err, model.ErrUnreachable) || !client.Local() {
		return func() {}, err
	}
	if _, installed := proc.Find("ollama"); !installed {
		return nil, fmt.Errorf("%w; %s", err, installOllama)
	}
	emit(event.Notice{Text: "Starting Ollama for this run."})
	stop, err = proc.Start(proc.Cmd{Args: []string{"ollama", "serve"}, Env: append(os.Environ(), "OLLAMA_HOST="+client.Host())}, io.Discard)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(startTimeout); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if _, err = client.Version(ctx); err == nil {
			return stop, nil
		}
	}
	stop()
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("the Ollama server did not come up in %s: run `ollama serve` to see why", startTimeout))
}

func makeDemo(ctx context.Context, dir string) (_ string, err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "pullwright-demo-"); err != nil {
			return "", err
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return "", fmt.Errorf("%s is not empty: name a new folder for the demo", dir)
	}
	repo, err := gitops.Init(dir)
	if err != nil {
		return "", err
	}
	defer repo.Close()
	names, _ := fs.Glob(demoFiles, "demo/*") // the pattern is valid
	for _, name := range names {
		data, _ := demoFiles.ReadFile(name) // embedded
		if err := os.WriteFile(filepath.Join(dir, strings.TrimSuffix(filepath.Base(name), ".txt")), data, 0o644); err != nil {
			return "", err
		}
	}
	// gitops never writes an index, and the demo should look like any other clone.
	identity := []string{"git", "-c", "user.name=Pullwright demo", "-c", "user.email=demo@pullwright.invalid", "-c", "commit.gpgsign=false"}
	for _, args := range [][]string{{"add", "--force", "."}, {"commit", "--quiet", "--no-verify", "-m", "Add Clamp"}} {
		done, err := proc.Run(ctx, proc.Cmd{Args: append(identity, args...), Dir: dir})
		if err != nil || done.ExitCode != 0 {
			return "", fmt.Errorf("the demo needs Git, and `git %s` failed (%s): `pullwright doctor` says more", args[0], strings.TrimSpace(fmt.Sprint(cmp.Or[any](err, done.Stderr))))
		}
	}
	return dir, nil
}
