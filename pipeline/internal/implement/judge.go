package implement

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/known"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// judge runs the checks on an attempt's tree, and fills in its status, its error and the known issues in that.
// It refuses a tree that gets round an existing test, so that the tree is not committed.
func (j *job) judge(ctx context.Context, attempt *record.Attempt, tree *gitops.Snapshot) (err error) {
	attempt.Checks, err = j.static(ctx, attempt.Fixes, tree)
	if err == nil && check.Failure(attempt.Checks) == nil {
		err = j.validate(ctx, attempt, tree)
	}
	if err == nil && check.Failure(attempt.Checks) == nil {
		err = j.test(ctx, attempt, tree)
	}
	if attempt.Tests != nil && attempt.Tests.Refusal != "" {
		attempt.Status, attempt.Cause, attempt.Refusal = record.StatusRefused, record.CauseBadEdit, attempt.Tests.Refusal
	} else if failed := check.Failure(attempt.Checks); failed != nil {
		attempt.Status, attempt.Error = cmp.Or(attempt.Status, record.StatusFailed), failed.Detail
		attempt.Known = known.IDs(j.checker.Known.Match(attempt.Error))
	} else {
		attempt.Status = record.StatusPassed
	}
	return err
}

// test runs the affected tests and, once they hold for the task that finishes the plan, all of them.
func (j *job) test(ctx context.Context, attempt *record.Attempt, tree *gitops.Snapshot) error {
	demand := check.Demand{Finished: j.finishes()}
	tests, explanation, err := j.checker.Tests(ctx, tree, demand)
	if err == nil && tests.Holds() && demand.Finished && !tests.Whole {
		demand.Whole = true
		tests, explanation, err = j.checker.Tests(ctx, tree, demand)
	}
	if err != nil {
		return err
	}
	attempt.Tests = tests
	verdict := record.Check{Name: "tests", Status: record.StatusFailed, Detail: explanation}
	switch {
	case tests.Refusal != "":
	case j.task.Kind == record.KindTest:
		verdict = j.failsFirst(tests, explanation)
	case tests.Holds() && tests.Result == record.TestsPassed:
		verdict.Status = record.StatusPassed
	case tests.Holds():
		verdict.Status, verdict.Detail = record.StatusSkipped, "no test passed, and none newly fails"
	case j.canWait(tests, explanation):
		verdict.Status = record.StatusDeferred
	case demand.Finished && len(j.generatedTests()) > 0:
		err = j.weighGenerated(ctx, attempt, tree, &verdict)
	}
	attempt.Checks = append(attempt.Checks, verdict)
	return err
}

// weighGenerated runs the repository's own tests alone. Their failures come first; if they pass,
// only the generated test speaks against the code.
func (j *job) weighGenerated(ctx context.Context, attempt *record.Attempt, tree *gitops.Snapshot, verdict *record.Check) error {
	alone, err := j.withoutGenerated(tree)
	if err != nil {
		return err
	}
	own, explanation, err := j.checker.Tests(ctx, alone, check.Demand{Whole: true, Finished: true})
	switch {
	case err != nil:
		return err
	case !own.Holds():
		verdict.Detail = explanation
	case own.Result == record.TestsPassed:
		verdict.Name, attempt.Status = "generated test", record.StatusDisputed
	}
	return nil
}

// later returns the tasks after this one that can still run. A comment is a request of its own, which no other may wait for.
func (j *job) later() []record.Task {
	at := slices.IndexFunc(j.tasks, func(task record.Task) bool { return task.ID == j.task.ID })
	return slices.DeleteFunc(slices.Clone(j.tasks[at+1:]), func(task record.Task) bool { return task.Comment || j.blocker(task) != "" })
}

// finishes reports whether the whole request must be done when this task is.
func (j *job) finishes() bool { return len(j.later()) == 0 && j.noneFailed() }

var (
	changedSignature = regexp.MustCompile(`too many arguments|not enough arguments|assignment mismatch`)
	compileFailure   = regexp.MustCompile(`build failed|SyntaxError|\.go:\d+:\d+: |error\[E\d+\]|COMPILATION ERROR`)
)

// canWait reports whether a failure in mid-plan may be the work of a later task, or was there before this one.
func (j *job) canWait(tests *record.TestRun, explanation string) bool {
	ownError := (len(tests.Broken) > 0 || compileFailure.MatchString(explanation)) && mentions(explanation, j.task.Files)
	if j.finishes() || ownError && len(suite.MissingNames(explanation)) == 0 {
		return false
	}
	var waiting, broken []string
	for _, task := range j.later() {
		if slices.Contains(j.ancestors(task), j.task.ID) || mentions(explanation, task.Files) {
			return true
		}
		waiting = slices.Clone(tests.Added)
	}
	for _, result := range j.run.Record.Results {
		if last := result.Last(); result.Done() && last != nil && last.Tests != nil {
			waiting, broken = slices.Concat(waiting, last.Tests.NewlyFailing, last.Tests.Missing), append(broken, last.Tests.Broken...)
		}
	}
	return within(slices.Concat(tests.NewlyFailing, tests.Missing), waiting) && within(tests.Broken, broken)
}

func within(items, set []string) bool {
	slices.Sort(set)
	return !slices.ContainsFunc(items, func(item string) bool { _, found := slices.BinarySearch(set, item); return !found })
}

// failsFirst judges a test that was written before its code: it must fail, and because the work is not done yet.
func (j *job) failsFirst(tests *record.TestRun, explanation string) record.Check {
	verdict := record.Check{Name: "test fails first", Status: record.StatusFailed}
	planned := j.run.Words()
	for _, task := range j.later() {
		planned += fmt.Sprint("\n", task.Title, task.Description, task.Files)
	}
	missing := suite.MissingNames(explanation)
	unplanned := slices.ContainsFunc(missing, func(name string) bool { return !strings.Contains(planned, name) })
	explained := len(missing) > 0 || changedSignature.MatchString(explanation)
	switch {
	case tests.Holds() && len(tests.Added) == 0:
		verdict.Detail = "The test runner finds no test in " + j.task.Files[0] + ". Write one that it runs."
	case tests.Holds():
		verdict.Detail = "The test passes before the work is done, so it does not test the request. Make it check the new behaviour."
	case unplanned || !explained && (len(tests.Broken) > 0 || compileFailure.MatchString(explanation)):
		verdict.Detail = "The test fails because of a fault of its own:\n" + explanation
	default:
		verdict.Status, verdict.Detail = record.StatusPassed, explanation
	}
	return verdict
}
