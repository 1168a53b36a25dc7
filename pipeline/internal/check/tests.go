package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
	"github.com/pullwright/pullwright/pipeline/internal/testguard"
)

const (
	// errorBytes is the most that a correction is told; outputBytes the most that a record keeps of a command.
	errorBytes  = 1500
	outputBytes = 6000
)

// Demand is what a run of the tests must show, beyond breaking nothing.
type Demand struct {
	// Whole runs every test instead of the affected ones.
	Whole bool
	// Finished asks for the plan's must-pass tests, and for exit code 0 from the user's test command.
	Finished bool
}

// Tests runs the repository's checks on tree and compares them with the baseline.
// explanation is for a correction, and is empty if the result holds. A fault of the environment is an error.
func (b *Bench) Tests(ctx context.Context, tree *gitops.Snapshot, demand Demand) (result *audit.TestRun, explanation string, err error) {
	if err := b.ready(ctx); err != nil {
		return nil, "", err
	}
	if len(b.run.Record.Faults) > 0 { // the recorded baseline may be from before the environment was mended
		if b.run.Record.Baseline, err = b.Baseline(ctx); err != nil {
			return nil, "", err
		}
	}
	changed, err := Changed(b.run.Base, tree)
	if err != nil {
		return nil, "", err
	}
	b.run.Emit(event.Working{What: "running the tests"})
	if err := b.scratch.Sync(tree); err != nil {
		return nil, "", err
	}
	now, err := b.suite.Run(ctx, tree, suite.Scope{Changed: changed, All: demand.Whole})
	if err != nil {
		return nil, "", err
	}
	c, err := b.suite.Compare(ctx, tree, *b.baseline, now, changed, func() error { return b.scratch.Sync(tree) })
	if err != nil {
		return nil, "", err
	}
	if slices.ContainsFunc(changed, func(file string) bool { return lang.IsTest(file) && testguard.MayVanish(b.run.Asked(), file) }) {
		c.Missing = nil
	}
	// A file or package that failed to load stood for its tests. Once they have results of their own, those speak.
	loaded := func(id string) bool {
		return slices.ContainsFunc(now.Tests, func(t suite.Test) bool { return t.Unit == id && t.ID != id })
	}
	c.Fixed = slices.DeleteFunc(c.Fixed, func(id string) bool { return loaded(id) && len(c.Fixed) > 1 })
	c.FailingBefore = slices.DeleteFunc(c.FailingBefore, func(id string) bool {
		return loaded(id) && slices.ContainsFunc(now.Failing(), func(t suite.Test) bool { return t.Unit == id && slices.Contains(c.NewlyFailing, t.ID) })
	})
	var required []string
	if demand.Finished {
		required = b.required(c)
		c.FailingBefore = slices.DeleteFunc(c.FailingBefore, func(id string) bool { return slices.Contains(required, id) })
		if c.CommandFailed && len(required)+len(c.NewlyFailing)+len(c.Broken) == 0 {
			c.Broken = slices.DeleteFunc(slices.Clone(now.Steps), func(s suite.Step) bool { return s.Kind != "test" })
		}
	}
	result = b.summarise(tree, now, c, required)
	result.Whole = now.Covers(*b.baseline) || b.run.Settings.Test != ""
	if result.Holds() {
		return result, "", nil
	}
	ids := slices.Concat(c.NewlyFailing, required)
	if err := b.blameEnvironment(ctx, tree, changed, failures(now, c.Broken, func(id string) bool { return slices.Contains(ids, id) })); err != nil {
		return nil, "", err
	}
	if len(ids)+len(c.Broken) > 0 {
		explanation = suite.Explain(now, ids, c.Broken, errorBytes)
	}
	if explanation == "" {
		explanation = fmt.Sprintf("These must run and pass, and did not: %v", slices.Concat(result.Missing, result.StillFailing, result.NewlyFailing, result.Broken))
	}
	return result, text.Shorten(b.run.Scrub(explanation), 2*errorBytes), nil
}

// required returns the tests that failed on the base, do not pass now, and had to: the plan's, those that
// the change touches and that cannot even load, and all that make the user's test command fail.
func (b *Bench) required(c suite.Comparison) []string {
	if c.CommandFailed {
		return slices.Clone(c.FailingBefore)
	}
	return slices.DeleteFunc(slices.Clone(c.FailingBefore), func(id string) bool {
		return !slices.Contains(c.Unloaded, id) && !slices.Contains(b.run.Record.Stage1().Plan.MustPass, b.run.Scrub(id))
	})
}

func (b *Bench) summarise(tree *gitops.Snapshot, now suite.Result, c suite.Comparison, required []string) *audit.TestRun {
	scrub := func(ids []string) (clean []string) {
		for _, id := range ids {
			clean = append(clean, b.run.Scrub(id))
		}
		return clean
	}
	result := &audit.TestRun{
		Tree: tree.Hash(), Commands: b.commands(now.Steps), Passed: c.Passed,
		Fixed: scrub(c.Fixed), Added: scrub(c.Added), NewlyFailing: scrub(c.NewlyFailing), StillFailing: scrub(required),
		FailingBefore: scrub(c.FailingBefore), Missing: scrub(c.Missing), Flaky: scrub(c.Flaky), Skipped: scrub(c.Skipped),
		Untested: c.Untested,
	}
	for _, step := range c.Broken {
		result.Broken = append(result.Broken, b.run.Scrub(step.Command))
	}
	switch {
	case !result.Holds() || c.Passed+len(c.ExitedZero) == 0 && len(c.FailingBefore) > 0:
		result.Result = audit.TestsFailed
	case c.Passed+len(c.ExitedZero) > 0:
		result.Result = audit.TestsPassed
	default:
		result.Result = audit.TestsNone
	}
	return result
}

func (b *Bench) commands(steps []suite.Step) (commands []audit.Command) {
	for _, s := range steps {
		commands = append(commands, audit.Command{
			Kind: s.Kind, Project: s.Project, Command: b.run.Scrub(s.Command), ExitCode: s.ExitCode, TimedOut: s.TimedOut,
			NotRun: b.run.Scrub(s.Skipped), Output: text.Shorten(b.run.Scrub(s.Output), outputBytes), Seconds: s.Seconds,
		})
	}
	return commands
}

// Changed lists the paths that differ between two trees.
func Changed(from, to *gitops.Snapshot) ([]string, error) {
	diffs, err := from.Diff(to)
	paths := make([]string, len(diffs))
	for i, diff := range diffs {
		paths[i] = diff.Path
	}
	return paths, err
}
