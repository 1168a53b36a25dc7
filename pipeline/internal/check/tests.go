package check

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/proof"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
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
	// Finished asks for the plan's must-pass tests, and judges what a later task could have mended.
	Finished bool
}

// Tests runs the repository's checks on tree and compares them with the baseline.
// explanation is for a correction, and is empty if the result holds. A fault of the environment is an error.
func (c *Checker) Tests(ctx context.Context, tree *gitops.Snapshot, demand Demand) (result *record.TestRun, explanation string, err error) {
	if err := c.ready(ctx); err != nil {
		return nil, "", err
	}
	if len(c.run.Record.Faults) > 0 { // the recorded baseline may be from before the environment was mended
		if c.run.Record.Baseline, err = c.Baseline(ctx); err != nil {
			return nil, "", err
		}
	}
	changed, err := c.run.Base.Differing(tree)
	if err != nil {
		return nil, "", err
	}
	c.run.Emit(event.Working{What: "running the tests"})
	now, err := c.runChecks(ctx, tree, changed, demand.Whole)
	if err != nil {
		return nil, "", err
	}
	one, err := c.suite.Compare(ctx, tree, *c.baseline, now, changed, func() error { return c.scratch.Sync(tree) })
	if err != nil {
		return nil, "", err
	}
	known, err := c.trial(tree, changed, now)
	if err != nil {
		return nil, "", err
	}
	refusal, err := known.trial.Guard(ctx, &one, demand.Finished)
	if err == nil && refusal == "" {
		err = c.clearBlame(ctx, known.trial, &one)
	}
	if err != nil {
		return nil, "", err
	}
	dropLoadedGroups(&one, now)
	var required []string
	if demand.Finished {
		required = c.required(known.trial, one)
		one.FailingBefore = minus(one.FailingBefore, required)
		if one.CommandFailed && len(required)+len(one.NewlyFailing)+len(one.Broken)+len(one.FailingBefore) == 0 {
			one.Broken = slices.DeleteFunc(slices.Clone(now.Steps), func(s suite.Step) bool { return s.Kind != "test" })
		}
	}
	result = c.summarise(tree, now, one, required, refusal)
	result.Whole = now.Covers(*c.baseline) || c.run.Settings.Test != ""
	c.addRest(result)
	if result.Holds() {
		if c.judged[tree.Hash()] = known; result.Whole && demand.Finished {
			known.final = result
		}
		return result, "", nil
	}
	if refusal != "" {
		return result, result.Refusal, nil
	}
	ids := slices.Concat(one.NewlyFailing, required)
	if err := c.blameEnvironment(ctx, tree, changed, failures(now, one.Broken, setOf(ids))); err != nil {
		return nil, "", err
	}
	if len(ids)+len(one.Broken) > 0 {
		explanation = suite.Explain(now, ids, one.Broken, errorBytes)
	}
	if explanation == "" {
		explanation = fmt.Sprintf("These must run and pass, and did not: %v", slices.Concat(result.Missing, result.StillFailing, result.NewlyFailing, result.Broken))
	}
	return result, text.Shorten(c.run.Scrub(explanation), 2*errorBytes), nil
}

// dropLoadedGroups takes off the lists each file or package that failed to load on the base, and so stood for its
// tests. Once they have results of their own, those speak.
func dropLoadedGroups(one *suite.Comparison, now suite.Result) {
	loaded, fails, newlyFailing := map[string]bool{}, map[string]bool{}, setOf(one.NewlyFailing)
	for _, t := range now.Tests {
		if t.ID != t.Unit {
			loaded[t.Unit], fails[t.Unit] = true, fails[t.Unit] || newlyFailing(t.ID)
		}
	}
	one.Fixed = slices.DeleteFunc(one.Fixed, func(id string) bool { return loaded[id] && len(one.Fixed) > 1 })
	one.FailingBefore = slices.DeleteFunc(one.FailingBefore, func(id string) bool { return fails[id] })
}

// required returns the tests that failed on the base, do not pass now, and had to. docs/verdict.md lists the cases.
func (c *Checker) required(t *proof.Trial, one suite.Comparison) []string {
	results, planned := map[string]suite.Test{}, map[string]bool{}
	mustPass, unloaded := setOf(c.run.Record.Stage1().Plan.MustPass), setOf(one.Unloaded)
	for _, result := range t.Baseline.Failing() {
		if results[result.ID] = result; mustPass(c.run.Scrub(result.ID)) {
			planned[result.Parent()] = true // a case may have another ID by now
		}
	}
	for _, result := range t.Head.Failing() {
		results[result.ID] = result
	}
	command := c.run.Settings.Test
	return slices.DeleteFunc(slices.Clone(one.FailingBefore), func(id string) bool {
		result := results[id]
		switch {
		case mustPass(c.run.Scrub(id)) || planned[result.Parent()] && !slices.Contains(c.run.Record.Baseline.Failing, c.run.Scrub(id)):
			return false
		case result.Kind != "":
			return !one.CommandFailed && (!unloaded(id) || !t.MustLoad(result))
		}
		named := result.File != "" && result.File != "." && strings.Contains(command, path.Base(result.File))
		return !one.CommandFailed || one.Passed > 0 && !named && !t.BearsOn(result)
	})
}

func setOf(items []string) func(string) bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return func(item string) bool { return set[item] }
}

func minus(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), setOf(others))
}

func (c *Checker) scrubAll(ids []string) (clean []string) {
	for _, id := range ids {
		clean = append(clean, c.run.Scrub(id))
	}
	return clean
}

func (c *Checker) summarise(tree *gitops.Snapshot, now suite.Result, one suite.Comparison, required []string, refusal string) *record.TestRun {
	scrub := c.scrubAll
	result := &record.TestRun{
		Tree: tree.Hash(), Commands: c.commands(now.Steps), Passed: one.Passed,
		Fixed: scrub(one.Fixed), Added: scrub(one.Added), NewlyFailing: scrub(one.NewlyFailing), StillFailing: scrub(required),
		FailingBefore: scrub(one.FailingBefore), Missing: scrub(one.Missing), Flaky: scrub(one.Flaky), Skipped: scrub(one.Skipped),
		Untested: one.Untested, Refusal: text.Shorten(c.run.Scrub(refusal), errorBytes),
	}
	for _, step := range one.Broken {
		result.Broken = append(result.Broken, c.run.Scrub(step.Command))
	}
	switch {
	case !result.Holds() || one.Passed+len(one.ExitedZero) == 0 && len(one.FailingBefore) > 0:
		result.Result = record.TestsFailed
	case one.Passed+len(one.ExitedZero) > 0:
		result.Result = record.TestsPassed
	default:
		result.Result = record.TestsNone
	}
	return result
}

func (c *Checker) commands(steps []suite.Step) (commands []record.Command) {
	for _, s := range steps {
		commands = append(commands, record.Command{
			Kind: s.Kind, Project: s.Project, Command: c.run.Scrub(s.Command), ExitCode: s.ExitCode, TimedOut: s.TimedOut,
			NotRun: c.run.Scrub(s.Skipped), Output: text.Shorten(c.run.Scrub(s.Output), outputBytes), Seconds: s.Seconds,
		})
	}
	return commands
}
