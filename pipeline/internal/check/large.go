package check

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/related"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// This file runs a suite that is too large to run whole on the base and on every attempt. The tests that bear on the
// change run on both. The rest run once, on the finished change, for as long as time allows.

const (
	// largeSuite is the number of test files above which the whole suite is not even tried on the base.
	largeSuite = 200
	// Before planning, only so many test files run, for so many of the located files.
	plannedTests, plannedBytes, plannedFiles = 4, 100_000, 3
	// The related tests may take this fraction of timeouts.rest on the base: a third in all, and a twelfth before planning.
	relatedShare, plannedShare = 3, 12
	// mostSuspects is how many files that fail among the rest are run on the base too.
	mostSuspects = 20
	// The rest run in batches that grow from firstBatch files to lastBatch.
	firstBatch, lastBatch = 4, 300
)

// parts is the part of a large suite that has been chosen so far. It only grows, and the baseline covers it.
type parts struct {
	suite.Part
	// dropped are the files that take too long on the base, or stop its runner.
	dropped []string
	// spent is the time that chooseInTime has given to files that it need not have taken. first is that of the first run.
	spent, first time.Duration
	// head is the last result on a changed tree, and ran what that covers.
	tree string
	head suite.Result
	ran  suite.Part
	// rest is set once the rest of the suite has been tried on that tree.
	rest *rest
}

// rest is how the tests outside the chosen part did. notRun has test files, and the commands of projects without any.
type rest struct {
	passed int
	notRun []string
}

// mayRunInParts is false for `doctor`, which has no request to choose tests by.
func (c *Checker) mayRunInParts() bool {
	return c.run.Record.Request.Text != "" && len(suite.TestFiles(c.run.Base)) > 1
}

// isLarge leaves a test command of the user's alone, as that has chosen its tests already.
func (c *Checker) isLarge() bool {
	return c.mayRunInParts() && c.run.Settings.Test == "" && IsLarge(c.run.Base)
}

// planningPart is the tests that bear on the request, whose failures the planner should see.
func (c *Checker) planningPart() suite.Part {
	var files []string
	if found := c.run.Record.Context; found != nil {
		for _, located := range found.Located[:min(len(found.Located), plannedFiles)] {
			files = append(files, located.Path)
		}
	}
	ranked := related.Rank(c.run.Base, suite.TestFiles(c.run.Base), related.Asked(files, c.run.Words()))
	return suite.Part{Files: related.Choose(ranked, plannedTests, plannedBytes)}
}

func (c *Checker) runPart(ctx context.Context, tree *gitops.Snapshot, part suite.Part) (suite.Result, error) {
	if len(part.Files)+len(part.Steps) == 0 {
		return suite.Result{}, nil
	}
	if err := c.scratch.Sync(tree); err != nil {
		return suite.Result{}, err
	}
	return c.suite.RunPart(ctx, tree, part)
}

func without(part, other suite.Part) suite.Part {
	return suite.Part{Files: minus(part.Files, other.Files), Steps: minus(part.Steps, other.Steps)}
}

// choose adds to the chosen part, and runs what is new on the base. A changed file is never dropped.
func (c *Checker) choose(ctx context.Context, part suite.Part, changed []string) error {
	p := c.parts
	part = without(part, p.Part)
	if part.Files = minus(part.Files, minus(p.dropped, changed)); len(part.Files)+len(part.Steps) == 0 {
		return nil
	}
	c.run.Emit(event.Working{What: "running the related tests on the base"})
	result, err := c.runPart(ctx, c.run.Base, part)
	if err == nil && len(part.Files) > 1 && (result.TimedOut() || result.Stopped()) {
		result, err = c.oneByOne(ctx, &part, changed, result)
	}
	if err != nil {
		return err
	}
	*c.baseline = c.baseline.Join(result)
	p.Files, p.Steps = append(p.Files, part.Files...), append(p.Steps, part.Steps...)
	return nil
}

// chooseInTime is choose for files in the order of a ranking. It takes the changed ones and the first. It takes the others
// in growing batches, while their time on the base stays within a share of timeouts.rest, as no file tells how slow it is.
func (c *Checker) chooseInTime(ctx context.Context, part suite.Part, changed []string, share time.Duration) error {
	p, others := c.parts, minus(part.Files[min(1, len(part.Files)):], changed)
	start := time.Now()
	if err := c.choose(ctx, suite.Part{Files: minus(part.Files, others), Steps: part.Steps}, changed); err != nil {
		return err
	}
	p.first = cmp.Or(p.first, time.Since(start))
	others = minus(others, slices.Concat(p.Files, p.dropped))
	timeouts := c.run.Settings.Timeouts
	for size := 2; len(others) > 0 && p.spent+p.first < timeouts.Rest/share; size *= 2 {
		batch := suite.Part{Files: others[:min(size, len(others))], Timeout: min(timeouts.Rest/share-p.spent, timeouts.Check)}
		start, others = time.Now(), others[len(batch.Files):]
		result, err := c.runPart(ctx, c.run.Base, batch)
		if p.spent += time.Since(start); err != nil {
			return err
		}
		if result.TimedOut() || result.Stopped() {
			p.dropped = append(p.dropped, batch.Files...)
		} else {
			*c.baseline, p.Files = c.baseline.Join(result), append(p.Files, batch.Files...)
		}
	}
	return nil
}

// oneByOne takes out of a part the files that keep the others from giving results on the base, and returns the result
// without them. If every file does so, the part and its result stay as they were.
func (c *Checker) oneByOne(ctx context.Context, part *suite.Part, changed []string, together suite.Result) (suite.Result, error) {
	joined, err := c.runPart(ctx, c.run.Base, suite.Part{Steps: part.Steps})
	if err != nil {
		return joined, err
	}
	var dropped []string
	limit := c.run.Settings.Timeouts.Check
	limit = max(limit/time.Duration(len(part.Files)), min(limit, time.Minute))
	for _, file := range part.Files {
		result, err := c.runPart(ctx, c.run.Base, suite.Part{Files: []string{file}, Timeout: limit})
		if err != nil {
			return result, err
		}
		if (result.TimedOut() || result.Stopped()) && !slices.Contains(changed, file) {
			dropped = append(dropped, file)
		} else {
			joined = joined.Join(result)
		}
	}
	if len(dropped) == len(part.Files) {
		return together, nil
	}
	part.Files, c.parts.dropped = minus(part.Files, dropped), append(c.parts.dropped, dropped...)
	return joined, nil
}

// runChecks runs on tree the checks that the changed files affect or, with whole, all of them. Afterwards the
// baseline covers the same tests, and the scratch folder holds tree.
func (c *Checker) runChecks(ctx context.Context, tree *gitops.Snapshot, changed []string, whole bool) (suite.Result, error) {
	if c.parts == nil {
		if err := c.scratch.Sync(tree); err != nil {
			return suite.Result{}, err
		}
		return c.suite.Run(ctx, tree, suite.Scope{Changed: changed, All: whole})
	}
	p, base := c.parts, c.run.Base
	tests := slices.Concat(suite.TestFiles(tree), minus(suite.TestFiles(base), suite.TestFiles(tree)))
	ranked := related.Rank(tree, tests, related.Between(base, tree, changed))
	steps, err := c.suite.WholeSteps(tree, suite.Scope{Changed: changed})
	if err == nil { // the process that planned may have had time for more files than this one
		err = c.choose(ctx, suite.Part{Files: c.mustPassFiles(tests)}, changed)
	}
	if err == nil && p.tree != tree.Hash() {
		err = c.chooseInTime(ctx, suite.Part{Files: related.Choose(ranked, related.MostFiles, related.MostBytes), Steps: steps}, changed, relatedShare)
	}
	if err == nil {
		err = c.runChosen(ctx, tree, changed)
	}
	if err == nil && whole && p.rest == nil {
		if err = c.runRest(ctx, tree, ranked); err == nil {
			err = c.runChosen(ctx, tree, changed)
		}
	}
	if err != nil {
		return suite.Result{}, err
	}
	return p.head, c.scratch.Sync(tree)
}

// mustPassFiles keeps the test files that hold a test which the plan must make pass.
func (c *Checker) mustPassFiles(tests []string) []string {
	plan := c.run.Record.Stage1().Plan
	return slices.DeleteFunc(slices.Clone(tests), func(file string) bool {
		return plan == nil || !slices.ContainsFunc(plan.MustPass, func(id string) bool { return strings.HasPrefix(id, file) })
	})
}

// runChosen brings parts.head up to the chosen part on tree.
func (c *Checker) runChosen(ctx context.Context, tree *gitops.Snapshot, changed []string) (err error) {
	p := c.parts
	c.run.Emit(event.Working{What: "running the related tests"})
	if p.tree != tree.Hash() {
		p.tree, p.ran, p.rest = "", suite.Part{}, nil
		if err := c.scratch.Sync(tree); err != nil {
			return err
		}
		if p.head, err = c.suite.Lint(ctx, tree, suite.Scope{Changed: changed}); err != nil {
			return err
		}
	}
	result, err := c.runPart(ctx, tree, without(p.Part, p.ran))
	if err == nil {
		p.tree, p.head, p.ran = tree.Hash(), p.head.Join(result), p.Part
	}
	return err
}

// runRest runs the tests outside the chosen part, the most related first, and stops once they cannot all be done in time.
// Whatever fails joins the chosen part, so that it is compared with the base.
func (c *Checker) runRest(ctx context.Context, tree *gitops.Snapshot, ranked []related.Test) error {
	var left suite.Part
	for _, test := range ranked {
		left.Files = append(left.Files, test.Path)
	}
	var err error
	if left.Steps, err = c.suite.WholeSteps(tree, suite.Scope{All: true}); err != nil {
		return err
	}
	left = without(left, c.parts.Part)
	all, done, suspects, passed := slices.Concat(left.Files, left.Steps), []string{}, suite.Part{}, 0
	left.Files = append(minus(left.Files, c.parts.dropped), minus(c.parts.dropped, c.parts.Files)...) // they may take all the time
	c.run.Emit(event.Working{What: "running the other tests"})
	for pace := newPace(min(c.run.Settings.Timeouts.Rest, c.run.Settings.Timeouts.Check), c.parts.first); len(left.Files)+len(left.Steps) > 0; {
		batch := pace.next(left, c.parts.dropped)
		result, err := c.runPart(ctx, tree, batch)
		if err != nil {
			return err
		}
		if result.TimedOut() {
			break
		}
		good, bad := result.Ran(batch)
		done, left, passed = slices.Concat(done, good.Files, good.Steps), without(left, batch), passed+result.PassedOutside(bad)
		suspects.Files, suspects.Steps = append(suspects.Files, bad.Files...), append(suspects.Steps, bad.Steps...)
		if !pace.fits(len(batch.Files), len(left.Files)) {
			break
		}
	}
	suspects.Files = suspects.Files[:min(len(suspects.Files), mostSuspects)]
	if err := c.choose(ctx, suspects, nil); err != nil {
		return err
	}
	c.parts.rest = &rest{passed, minus(all, slices.Concat(done, c.parts.Files, c.parts.Steps))}
	return nil
}

// pace sizes the batches of the rest, and tells from their times whether all can be done by the deadline.
type pace struct {
	budget      time.Duration
	least       time.Duration // what any batch may take
	start, last time.Time
	// files and took are of the batch before.
	files int
	took  time.Duration
}

// newPace takes the time of a small run as a measure of how long the runner needs to start.
func newPace(budget, smallRun time.Duration) *pace {
	return &pace{budget: budget, least: max(budget/4, 3*smallRun), start: time.Now()}
}

func (p *pace) left() time.Duration { return p.budget - time.Since(p.start) }

// next takes files before steps. Each of the risky files, which come last, is a batch of its own.
func (p *pace) next(left suite.Part, risky []string) suite.Part {
	batch := suite.Part{Optional: true, Timeout: max(p.left(), time.Millisecond)}
	switch safe := minus(left.Files, risky); {
	case len(safe) > 0:
		batch.Files = safe[:min(len(safe), max(firstBatch, 3*p.files), lastBatch)]
	case len(left.Steps) > 0:
		batch.Steps = left.Steps[:1]
	default:
		batch.Files = left.Files[:1]
	}
	// A batch that takes many times its share shows that the rest will not fit.
	if n := len(batch.Files); n > 0 {
		batch.Timeout = min(batch.Timeout, max(p.least, 8*batch.Timeout*time.Duration(n)/time.Duration(len(left.Files))))
	}
	p.last = time.Now()
	return batch
}

// fits is called after a batch of so many files. A runner takes a while to start, so the time for a file is read from
// how much longer this batch took than the one before. Small batches say too little to go by.
func (p *pace) fits(files, left int) bool {
	took, perFile := time.Since(p.last), time.Duration(0)
	if p.files > 0 && files > p.files && time.Since(p.start) > p.budget/8 {
		perFile = (took - p.took) / time.Duration(files-p.files)
	}
	p.files, p.took = files, took
	return p.left() > 0 && perFile*time.Duration(left) < p.left()
}

// namedNotRun is how many of the tests that did not run a record names.
const namedNotRun = 50

// addRest says in a result what became of the tests outside the chosen part.
func (c *Checker) addRest(result *record.TestRun) {
	if c.parts == nil {
		return
	}
	if result.Whole = c.parts.rest != nil; result.Whole {
		notRun := c.parts.rest.notRun
		result.Passed += c.parts.rest.passed
		result.NotRun, result.NotRunCount = notRun[:min(len(notRun), namedNotRun)], len(notRun)
		if result.Result == record.TestsNone && result.Passed > 0 {
			result.Result = record.TestsPassed
		}
	}
}
