package check

import (
	"context"
	"slices"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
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
	final *audit.TestRun
}

// Verify runs the whole suite on tree, unless it has just held there, and weighs the change if it holds.
// explanation is as for Tests.
func (b *Bench) Verify(ctx context.Context, tree *gitops.Snapshot) (result *audit.TestRun, explanation string, err error) {
	if known := b.judged[tree.Hash()]; known == nil || known.final == nil {
		if result, explanation, err = b.Tests(ctx, tree, Demand{Whole: true, Finished: true}); err != nil || !result.Holds() {
			return result, explanation, err
		}
	}
	known := b.judged[tree.Hash()]
	weighed, err := known.trial.Prove(ctx)
	if err != nil {
		return nil, "", err
	}
	final, notMended := *known.final, b.scrubAll(weighed.NotMended)
	final.Fixed = minus(final.Fixed, notMended)
	final.Proof = b.scrubProof(weighed.Proof)
	return &final, "", nil
}

func (b *Bench) scrubProof(p audit.Proof) *audit.Proof {
	p.Tests = b.scrubAll(p.Tests)
	for i, e := range p.Expectations {
		p.Expectations[i].Test, p.Expectations[i].Old, p.Expectations[i].New = b.run.Scrub(e.Test), b.run.Scrub(e.Old), b.run.Scrub(e.New)
	}
	for i, s := range p.Suspects {
		p.Suspects[i].Quote = b.run.Scrub(s.Quote)
	}
	return &p
}

// trial returns what is known of tree, with now as its latest result.
func (b *Bench) trial(tree *gitops.Snapshot, changed []string, now suite.Result) (*judged, error) {
	known := b.judged[tree.Hash()]
	if known == nil {
		in := proof.Input{Base: b.run.Base, Head: tree, Changed: changed, Commands: Commands(b.run.Base, b.run.Settings), Request: b.run.Asked()}
		exempt, err := b.exempt(in)
		if err != nil {
			return nil, err
		}
		in.Exempt = func(file string) bool { return slices.Contains(exempt, file) }
		known = &judged{trial: &proof.Trial{Change: proof.Examine(in)}}
		known.trial.Run = func(ctx context.Context, pairing proof.Pairing, files []string) (suite.Result, error) {
			return b.runPairing(ctx, known.trial, tree, pairing, files)
		}
	}
	known.trial.Baseline, known.trial.Head = *b.baseline, now
	return known, nil
}

// exempt lists the files of a plan or a revision's task that is only about tests, and those that only people changed.
func (b *Bench) exempt(in proof.Input) (files []string, err error) {
	record := b.run.Record
	var jobs [][]string
	for _, pass := range record.Plans() {
		var planned []string
		for _, task := range pass.Plan.Tasks {
			if task.Kind == "" {
				planned = append(planned, task.Files...)
			}
		}
		jobs = append(jobs, planned)
	}
	for _, task := range record.FollowUps() {
		jobs = append(jobs, task.Files)
	}
	for _, job := range jobs {
		if proof.OnlyTests(in, job) {
			files = append(files, job...)
		}
	}
	if len(record.Adopted) == 0 {
		return files, nil
	}
	// What people left in a test file stands, for as long as the run does not change that file again.
	theirs, err := b.run.Repo.Snapshot(record.Adopted[len(record.Adopted)-1])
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

func (b *Bench) runPairing(ctx context.Context, t *proof.Trial, head *gitops.Snapshot, pairing proof.Pairing, files []string) (suite.Result, error) {
	tree, scope, what := head, suite.Scope{Only: files, TestsOnly: true}, "running the proof again"
	var err error
	switch pairing {
	case proof.OldTestsOnNewCode:
		tree, err = head.With(t.OldTests)
		what = "running the old tests on the new code"
	case proof.NewTestsOnOldCode:
		tree, err = b.run.Base.With(t.NewTests)
		what = "running the tests on the old code"
		seconds := 0.0
		for _, step := range t.Head.Steps {
			seconds += step.Seconds
		}
		scope.Timeout = min(leastProofTime+time.Duration(5*seconds)*time.Second, b.run.Settings.Timeouts.Check)
	}
	if err != nil {
		return suite.Result{}, err
	}
	b.run.Emit(event.Working{What: what})
	if err := b.scratch.Sync(tree); err != nil {
		return suite.Result{}, err
	}
	return b.suite.Run(ctx, tree, scope)
}
