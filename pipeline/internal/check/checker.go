// Package check judges a tree: first with the checks that run no code, then with the repository's own,
// in a sandboxed scratch checkout.
package check

import (
	"github.com/pullwright/pullwright/pipeline/internal/known"
	"github.com/pullwright/pullwright/pipeline/internal/reference"
	"github.com/pullwright/pullwright/pipeline/internal/search"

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

// Checker runs the checks of one run, in a scratch checkout with a sandbox around it.
type Checker struct {
	// These help to explain an error. Search is nil unless the user has named a server.
	Known      *known.Library
	References *reference.Reader
	Search     *search.Client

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
	// parts is nil unless the suite is too large to run whole.
	parts *parts
	// fetched is set once dependencies have been downloaded, and unfetched says how each download that failed ended.
	fetched   bool
	unfetched []string
}

// Open makes the folder and the sandbox, and runs nothing. A wrong setting is found here, before it costs a call.
func Open(r *run.Run) (_ *Checker, err error) {
	c := &Checker{run: r, References: &reference.Reader{}, judged: map[string]*judged{}}
	if c.Known, err = known.Load(r.Base, r.Settings.KnownIssues); err != nil {
		return nil, err
	}
	if r.Settings.Search.URL != "" {
		if c.Search, err = search.New(r.Settings.Search); err != nil {
			return nil, err
		}
		r.Hide(c.Search.Host(), "<host>")
	}
	if c.folder, err = tempdir.Make(); err != nil {
		return nil, err
	}
	if c.scratch, err = r.Repo.Scratch(c.folder.Path); err != nil {
		return nil, errors.Join(err, c.folder.Remove())
	}
	r.Hide(c.scratch.Dir()+string(filepath.Separator), "")
	r.Hide(c.scratch.Dir(), ".")
	if c.box, err = r.OpenSandbox(c.scratch.Dir()); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	cfg, base := suiteConfig(r.Settings), r.Base
	cfg.Scratch, cfg.Origin, cfg.Cache = c.scratch.Dir(), r.Repo.Root(), run.CacheDir(r.Repo, "tools")
	cfg.Granted, cfg.Declares = r.Settings.Sandbox.Read, func(language, module string) bool {
		index := libraries.NewIndex(base)
		return !index.Own(language, module) && index.Declared(language, module) != ""
	}
	c.suite = suite.New(c.box, cfg)
	return c, nil
}

// Close ends what still runs in the folder, and removes it.
func (c *Checker) Close() error {
	if c.early != nil {
		c.early.cancel()
		<-c.early.done
	}
	var err error
	if c.box != nil {
		err = c.box.Close()
	}
	return errors.Join(err, c.scratch.Remove(), c.folder.Remove())
}

// Reset starts again with an empty folder and no baseline, for a run whose base has changed.
func (c *Checker) Reset() error {
	fresh, err := Open(c.run)
	if err != nil {
		return err
	}
	err = c.Close()
	*c = *fresh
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
func (c *Checker) Denied() []string {
	var output []string
	if c.baseline != nil {
		for _, step := range c.baseline.Steps {
			if step.ExitCode != 0 {
				output = append(output, step.Output)
			}
		}
		for _, test := range c.baseline.Failing() {
			output = append(output, test.Output)
		}
	}
	return c.box.Denied(strings.Join(output, "\n"))
}

// AddLibraries adds and locks the required libraries that the base lacks. It has the network,
// so it works on the base's files only, which no model wrote.
func (c *Checker) AddLibraries(ctx context.Context) (changes []repofs.Change, commands []string, err error) {
	if _, err := c.Baseline(ctx); err != nil {
		return nil, nil, err
	}
	c.run.Emit(event.Working{What: "adding the required libraries"})
	if err := c.scratch.Sync(c.run.Base); err != nil {
		return nil, nil, err
	}
	missing := libraries.Missing(c.run.Libraries(), c.run.Base)
	if err := c.run.CheckInstall(missing); err != nil {
		return nil, nil, err
	}
	if changes, commands, err = libraries.Add(ctx, c.box, c.scratch.Dir(), c.run.Base, missing); err != nil {
		return nil, nil, err
	}
	c.installed = true
	return changes, commands, c.scratch.Keep()
}

// ready brings a new process's scratch folder to where the run had it.
func (c *Checker) ready(ctx context.Context) error {
	if _, err := c.Baseline(ctx); err != nil || c.installed {
		return err
	}
	if len(libraries.Missing(c.run.Libraries(), c.run.Base)) == 0 {
		c.installed = true
		return nil
	}
	_, _, err := c.AddLibraries(ctx)
	return err
}
