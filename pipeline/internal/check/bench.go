// Package check judges a tree: first with the checks that run no code, then with the repository's own,
// in a sandboxed scratch checkout.
package check

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/tempdir"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// Bench is the scratch checkout of one run, and the sandbox around it.
type Bench struct {
	run     *run.Run
	scratch *gitops.Scratch
	box     *sandbox.Box
	suite   *suite.Suite
	folder  *tempdir.Dir
	// baseline is run once in each process, so that results are compared on one machine.
	baseline  *suite.Result
	early     *earlyBaseline
	installed bool
	// prepared is set once the folder has its dependencies, and ranOther once RunTests has run code that is not the base's.
	prepared, ranOther bool
	// judged has the trees on which the checks hold, by their hashes.
	judged map[string]*judged
	blamed map[string]*blame // by test
	aids
	// parts is nil unless the suite is too large to run whole.
	parts *parts
	// fetched is set once dependencies have been downloaded, and unfetched says how each download that failed ended.
	fetched   bool
	unfetched []string
}

// Open makes the folder and the sandbox, and runs nothing.
func Open(r *run.Run) (*Bench, error) {
	aids, err := loadAids(r)
	if err != nil {
		return nil, err
	}
	b := &Bench{run: r, aids: aids, judged: map[string]*judged{}}
	if b.folder, err = tempdir.Make(); err != nil {
		return nil, err
	}
	if b.scratch, err = r.Repo.Scratch(b.folder.Path); err != nil {
		return nil, errors.Join(err, b.folder.Remove())
	}
	r.Hide(b.scratch.Dir()+string(filepath.Separator), "")
	r.Hide(b.scratch.Dir(), ".")
	if b.box, err = r.OpenSandbox(b.scratch.Dir()); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	cfg, base := suiteConfig(r.Settings), r.Base
	cfg.Scratch, cfg.Origin, cfg.Cache = b.scratch.Dir(), r.Repo.Root(), run.CacheDir(r.Repo, "tools")
	cfg.Granted, cfg.Declares = r.Settings.Sandbox.Read, func(language, module string) bool {
		index := libraries.NewIndex(base)
		return !index.Own(language, module) && index.Declared(language, module) != ""
	}
	b.suite = suite.New(b.box, cfg)
	return b, nil
}

// Close ends what still runs in the folder, and removes it.
func (b *Bench) Close() error {
	if b.early != nil {
		b.early.cancel()
		<-b.early.done
	}
	var err error
	if b.box != nil {
		err = b.box.Close()
	}
	return errors.Join(err, b.scratch.Remove(), b.folder.Remove())
}

// Reset starts again with an empty folder and no baseline, for a run whose base has changed.
func (b *Bench) Reset() error {
	fresh, err := Open(b.run)
	if err != nil {
		return err
	}
	err = b.Close()
	*b = *fresh
	return err
}

func suiteConfig(s settings.Settings) suite.Config {
	cfg := suite.Config{Test: s.Test, Lint: s.Lint, Setup: s.Setup}
	for _, p := range s.Projects {
		cfg.Overrides = append(cfg.Overrides, suite.Override{Path: p.Path, Test: p.Test, Lint: p.Lint})
	}
	return cfg
}

// Commands lists the test commands that would run on a tree.
func Commands(tree repofs.Tree, s settings.Settings) []string {
	return suite.Commands(tree, suiteConfig(s))
}

// Denied names what the sandbox probably kept from the base's checks. Call it after Baseline.
func (b *Bench) Denied() []string {
	var output []string
	if b.baseline != nil {
		for _, step := range b.baseline.Steps {
			if step.ExitCode != 0 {
				output = append(output, step.Output)
			}
		}
		for _, test := range b.baseline.Failing() {
			output = append(output, test.Output)
		}
	}
	return b.box.Denied(strings.Join(output, "\n"))
}

// AddLibraries adds and locks the required libraries that the base lacks. It has the network,
// so it works on the base's files only, which no model wrote.
func (b *Bench) AddLibraries(ctx context.Context) (changes []repofs.Change, commands []string, err error) {
	if _, err := b.Baseline(ctx); err != nil {
		return nil, nil, err
	}
	b.run.Emit(event.Working{What: "adding the required libraries"})
	if err := b.scratch.Sync(b.run.Base); err != nil {
		return nil, nil, err
	}
	missing := libraries.Missing(b.run.Libraries(), b.run.Base)
	if err := b.run.CheckInstall(missing); err != nil {
		return nil, nil, err
	}
	if changes, commands, err = libraries.Add(ctx, b.box, b.scratch.Dir(), b.run.Base, missing); err != nil {
		return nil, nil, err
	}
	b.installed = true
	return changes, commands, b.scratch.Keep()
}

// ready brings a new process's scratch folder to where the run had it.
func (b *Bench) ready(ctx context.Context) error {
	if _, err := b.Baseline(ctx); err != nil || b.installed {
		return err
	}
	if len(libraries.Missing(b.run.Libraries(), b.run.Base)) == 0 {
		b.installed = true
		return nil
	}
	_, _, err := b.AddLibraries(ctx)
	return err
}
