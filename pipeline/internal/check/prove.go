package check

import (
	"context"
	"slices"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/proof"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// This file gives the package proof the trees and the runs that it asks for.

// leastProofTime is the least time that a test gets on the base's code. It gets less than other checks, as it may
// be the test of a fix for an endless loop.
const leastProofTime = time.Minute

// judged is what is known of one tree, so that nothing is run twice for it.
type judged struct {
	trial *proof.Trial
	// final is set once the whole suite holds on the tree.
	final *record.TestRun
}

// Verify runs the whole suite on tree, unless it has just held there, and weighs the change if it holds.
// explanation is as for Tests.
func (c *Checker) Verify(ctx context.Context, tree *gitops.Snapshot) (result *record.TestRun, explanation string, err error) {
	if known := c.judged[tree.Hash()]; known == nil || known.final == nil {
		if result, explanation, err = c.Tests(ctx, tree, Demand{Whole: true, Finished: true}); err != nil || !result.Holds() {
			return result, explanation, err
		}
	}
	known := c.judged[tree.Hash()]
	weighed, err := known.trial.Prove(ctx)
	if err != nil {
		return nil, "", err
	}
	final, notMended := *known.final, c.scrubAll(weighed.NotMended)
	final.Fixed = minus(final.Fixed, notMended)
	final.Proof = c.scrubProof(weighed.Proof)
	return &final, "", nil
}

func (c *Checker) scrubProof(p record.Proof) *record.Proof {
	p.Tests = c.scrubAll(p.Tests)
	for i, e := range p.Expectations {
		p.Expectations[i].Test, p.Expectations[i].Old, p.Expectations[i].New = c.run.Scrub(e.Test), c.run.Scrub(e.Old), c.run.Scrub(e.New)
	}
	for i, s := range p.Suspects {
		p.Suspects[i].Quote = c.run.Scrub(s.Quote)
	}
	return &p
}

// trial returns what is known of tree, with now as its latest result.
func (c *Checker) trial(tree *gitops.Snapshot, changed []string, now suite.Result) (*judged, error) {
	known := c.judged[tree.Hash()]
	if known == nil {
		in := proof.Input{Base: c.run.Base, Head: tree, Changed: changed, Commands: Commands(c.run.Base, c.run.Settings), Request: c.run.Asked()}
		exempt, err := c.exempt(in)
		if err != nil {
			return nil, err
		}
		in.Exempt = func(file string) bool { return slices.Contains(exempt, file) }
		known = &judged{trial: &proof.Trial{Change: proof.Examine(in)}}
		known.trial.Run = func(ctx context.Context, pairing proof.Pairing, files []string) (suite.Result, error) {
			return c.runPairing(ctx, known.trial, tree, pairing, files)
		}
	}
	known.trial.Baseline, known.trial.Head = *c.baseline, now
	return known, nil
}

// exempt lists the files of a plan or a revision's task that is only about tests, and those that only people changed.
func (c *Checker) exempt(in proof.Input) (files []string, err error) {
	rec := c.run.Record
	var jobs [][]string
	for _, pass := range rec.Plans() {
		var planned []string
		for _, task := range pass.Plan.Tasks {
			if task.Kind == "" {
				planned = append(planned, task.Files...)
			}
		}
		jobs = append(jobs, planned)
	}
	for _, task := range rec.FollowUps() {
		jobs = append(jobs, task.Files)
	}
	for _, job := range jobs {
		if proof.OnlyTests(in, job) {
			files = append(files, job...)
		}
	}
	if len(rec.Adopted) == 0 {
		return files, nil
	}
	// What people left in a test file stands, for as long as the run does not change that file again.
	theirs, err := c.run.Repo.Snapshot(rec.Adopted[len(rec.Adopted)-1])
	if err != nil {
		return nil, err
	}
	for _, file := range in.Changed {
		left, _ := theirs.Stat(file)
		if now, _ := in.Head.Stat(file); now == left {
			files = append(files, file)
		}
	}
	return files, nil
}

func (c *Checker) runPairing(ctx context.Context, t *proof.Trial, head *gitops.Snapshot, pairing proof.Pairing, files []string) (suite.Result, error) {
	tree, scope, what := head, suite.Scope{Only: files, TestsOnly: true}, "running the proof again"
	var err error
	switch pairing {
	case proof.OldTestsOnNewCode:
		tree, err = head.With(t.OldTests)
		what = "running the old tests on the new code"
	case proof.NewTestsOnOldCode:
		tree, err = c.run.Base.With(t.NewTests)
		what = "running the tests on the old code"
		seconds := 0.0
		for _, step := range t.Head.Steps {
			seconds += step.Seconds
		}
		scope.Timeout = min(leastProofTime+time.Duration(5*seconds)*time.Second, c.run.Settings.Timeouts.Check)
	}
	if err != nil {
		return suite.Result{}, err
	}
	c.run.Emit(event.Working{What: what})
	if err := c.scratch.Sync(tree); err != nil {
		return suite.Result{}, err
	}
	return c.suite.Run(ctx, tree, scope)
}
