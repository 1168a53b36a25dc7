package check

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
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
func (b *Bench) Tests(ctx context.Context, tree *gitops.Snapshot, demand Demand) (result *audit.TestRun, explanation string, err error) {
	if err := b.ready(ctx); err != nil {
		return nil, "", err
	}
	if len(b.run.Record.Faults) > 0 { // the recorded baseline may be from before the environment was mended
		if b.run.Record.Baseline, err = b.Baseline(ctx); err != nil {
			return nil, "", err
		}
	}
	changed, err := b.run.Base.Differing(tree)
	if err != nil {
		return nil, "", err
	}
	b.run.Emit(event.Working{What: "running the tests"})
	now, err := b.runChecks(ctx, tree, changed, demand.Whole)
	if err != nil {
		return nil, "", err
	}
	c, err := b.suite.Compare(ctx, tree, *b.baseline, now, changed, func() error { return b.scratch.Sync(tree) })
	if err != nil {
		return nil, "", err
	}
	known, err := b.trial(tree, changed, now)
	if err != nil {
		return nil, "", err
	}
	refusal, err := known.trial.Guard(ctx, &c, demand.Finished)
	if err == nil && refusal == "" {
		err = b.clearBlame(ctx, known.trial, &c)
	}
	if err != nil {
		return nil, "", err
	}
	dropLoadedGroups(&c, now)
	var required []string
	if demand.Finished {
		required = b.required(known.trial, c)
		c.FailingBefore = minus(c.FailingBefore, required)
		if c.CommandFailed && len(required)+len(c.NewlyFailing)+len(c.Broken)+len(c.FailingBefore) == 0 {
			c.Broken = slices.DeleteFunc(slices.Clone(now.Steps), func(s suite.Step) bool { return s.Kind != "test" })
		}
	}
	result = b.summarise(tree, now, c, required, refusal)
	result.Whole = now.Covers(*b.baseline) || b.run.Settings.Test != ""
	b.addRest(result)
	if result.Holds() {
		if b.judged[tree.Hash()] = known; result.Whole && demand.Finished {
			known.final = result
		}
		return result, "", nil
	}
	if refusal != "" {
		return result, result.Refusal, nil
	}
	ids := slices.Concat(c.NewlyFailing, required)
	if err := b.blameEnvironment(ctx, tree, changed, failures(now, c.Broken, setOf(ids))); err != nil {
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

// dropLoadedGroups takes off the lists each file or package that failed to load on the base, and so stood for its
// tests. Once they have results of their own, those speak.
func dropLoadedGroups(c *suite.Comparison, now suite.Result) {
	loaded, fails, newlyFailing := map[string]bool{}, map[string]bool{}, setOf(c.NewlyFailing)
	for _, t := range now.Tests {
		if t.ID != t.Unit {
			loaded[t.Unit], fails[t.Unit] = true, fails[t.Unit] || newlyFailing(t.ID)
		}
	}
	c.Fixed = slices.DeleteFunc(c.Fixed, func(id string) bool { return loaded[id] && len(c.Fixed) > 1 })
	c.FailingBefore = slices.DeleteFunc(c.FailingBefore, func(id string) bool { return fails[id] })
}

// required returns the tests that failed on the base, do not pass now, and had to. docs/verdict.md lists the cases.
func (b *Bench) required(t *proof.Trial, c suite.Comparison) []string {
	results, planned := map[string]suite.Test{}, map[string]bool{}
	mustPass, unloaded := setOf(b.run.Record.Stage1().Plan.MustPass), setOf(c.Unloaded)
	for _, result := range t.Baseline.Failing() {
		if results[result.ID] = result; mustPass(b.run.Scrub(result.ID)) {
			planned[result.Parent()] = true // a case may have another ID by now
		}
	}
	for _, result := range t.Head.Failing() {
		results[result.ID] = result
	}
	command := b.run.Settings.Test
	return slices.DeleteFunc(slices.Clone(c.FailingBefore), func(id string) bool {
		result := results[id]
		switch {
		case mustPass(b.run.Scrub(id)) || planned[result.Parent()] && !slices.Contains(b.run.Record.Baseline.Failing, b.run.Scrub(id)):
			return false
		case result.Kind != "":
			return !c.CommandFailed && (!unloaded(id) || !t.MustLoad(result))
		}
		named := result.File != "" && result.File != "." && strings.Contains(command, path.Base(result.File))
		return !c.CommandFailed || c.Passed > 0 && !named && !t.BearsOn(result)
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

func (b *Bench) scrubAll(ids []string) (clean []string) {
	for _, id := range ids {
		clean = append(clean, b.run.Scrub(id))
	}
	return clean
}

func (b *Bench) summarise(tree *gitops.Snapshot, now suite.Result, c suite.Comparison, required []string, refusal string) *audit.TestRun {
	scrub := b.scrubAll
	result := &audit.TestRun{
		Tree: tree.Hash(), Commands: b.commands(now.Steps), Passed: c.Passed,
		Fixed: scrub(c.Fixed), Added: scrub(c.Added), NewlyFailing: scrub(c.NewlyFailing), StillFailing: scrub(required),
		FailingBefore: scrub(c.FailingBefore), Missing: scrub(c.Missing), Flaky: scrub(c.Flaky), Skipped: scrub(c.Skipped),
		Untested: c.Untested, Refusal: text.Shorten(b.run.Scrub(refusal), errorBytes),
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
