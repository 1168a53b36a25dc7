package check

import (
	"context"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// This file runs tests and scripts for an evaluation, which needs their plain results and no comparison with a baseline.

// IsLarge reports whether a tree has too many test files to run them all.
func IsLarge(tree repofs.Tree) bool { return len(suite.TestFiles(tree)) > largeSuite }

// prepare gives the scratch folder the base's dependencies, once.
func (c *Checker) prepare(ctx context.Context, base *gitops.Snapshot) error {
	if c.prepared {
		return nil
	}
	if err := c.scratch.Sync(base); err != nil {
		return err
	}
	if err := c.suite.Prepare(ctx, base); err != nil {
		return err
	}
	c.prepared = true
	return c.scratch.Keep()
}

// RunTests runs the tests of some files on a tree, or all its tests. What they lack is fetched, until a tree other than
// the base has run.
func (c *Checker) RunTests(ctx context.Context, tree *gitops.Snapshot, files []string) (result suite.Result, err error) {
	if err := c.prepare(ctx, c.run.Base); err != nil {
		return result, err
	}
	run := func() (_ suite.Result, err error) {
		if err = c.scratch.Sync(tree); err == nil {
			result, err = c.suite.Run(ctx, tree, suite.Scope{All: len(files) == 0, Only: files})
		}
		return result, err
	}
	if c.ranOther = c.ranOther || tree.Hash() != c.run.Base.Hash(); c.ranOther {
		return run()
	}
	err = c.fetching(ctx, run)
	return result, err
}

// Shared is a folder outside the checkout that commands can read and write.
func (c *Checker) Shared() string { return c.box.Shared() }

// ReadShared reads a small file that a command has left there.
func (c *Checker) ReadShared(name string) (string, error) {
	data, err := repofs.ReadSmall(repofs.Folder(c.Shared()), name, 1<<20)
	return string(data), err
}

// RunScript runs a shell script, given with its arguments, on the base and in the surroundings that the tests have.
// It returns the base with the script's changes to the wanted files, and the script's output.
func (c *Checker) RunScript(ctx context.Context, args []string, wanted func(file string) bool) (*gitops.Snapshot, string, error) {
	base, tests := c.run.Base, suite.TestFiles(c.run.Base)
	if _, err := c.RunTests(ctx, base, tests[:min(len(tests), 1)]); err != nil { // this fetches what is missing
		return nil, "", err
	}
	if err := c.scratch.Sync(base); err != nil {
		return nil, "", err
	}
	c.ranOther = true
	step, err := c.suite.Fix(ctx, base, "sh {files}", args)
	if err != nil {
		return nil, "", err
	}
	changes, _, err := c.scratch.Changes(base, wanted)
	if err != nil {
		return nil, "", err
	}
	tree, err := base.With(changes)
	return tree, step.Output, err
}
