package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/eval/task"
	"github.com/pullwright/pullwright/pipeline/internal/proof"
	"github.com/pullwright/pullwright/pipeline/internal/related"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// mostFiles is the size of a change beyond which no message describes it.
const mostFiles = 40

// finding is what running a task's tests has shown: why it is no task, or which tests decide it.
type finding struct {
	Skip string `json:"skip,omitempty"`
	// Machine is set if the reason to skip may lie in this machine, and not in the task.
	Machine bool `json:"-"`
	// Hidden are the tests that only the real change makes pass. They are in Files, or anywhere if that is empty.
	Hidden []string `json:"hidden,omitempty"`
	Files  []string `json:"files,omitempty"`
}

// judge runs the real change's tests on other code. It has a sandbox of its own, which it opens when it is first needed.
type judge struct {
	task       task.Task
	settings   settings.Settings
	repo       *gitops.Repo
	base, real *gitops.Snapshot
	// key changes with anything that a finding depends on.
	key     string
	confirm func(string) bool
	checker *check.Checker
	// onReal has the results of the real change, by the files that were run.
	onReal map[string]suite.Result
	remove func()
}

func (e *Evaluation) openJudge(t task.Task) (_ *judge, err error) {
	j := &judge{task: t, confirm: e.Confirm, onReal: map[string]suite.Result{}}
	if j.settings, err = e.Settings(t.Repo); err != nil {
		return nil, err
	}
	if j.repo, j.remove, err = e.shadow(t.Repo, "judge"); err != nil {
		return nil, err
	}
	if j.base, err = j.repo.Snapshot(t.Base); err == nil {
		j.real, err = t.Real(j.repo)
	}
	if err != nil {
		j.remove()
		return nil, err
	}
	j.settings = forTask(j.settings, t)
	j.key = keyOf(j.base.Hash(), j.real.Hash(), j.settings.Test, j.settings.Setup, j.settings.Projects)
	return j, nil
}

func (j *judge) close() {
	if j.checker != nil {
		_ = j.checker.Close() // the next command removes what is left
	}
	j.remove()
}

// find looks for tests that fail before the real change and pass, twice, after it.
func (j *judge) find(ctx context.Context) (found finding, err error) {
	before, changed, err := j.withRealTests(j.base)
	if err != nil {
		return found, err
	}
	switch code, err := j.codeBeyond(before); {
	case err != nil:
		return found, err
	case before.Hash() == j.base.Hash():
		return finding{Skip: "it changes no test"}, nil
	case len(code) == 0:
		return finding{Skip: "it changes only tests and docs"}, nil
	case len(changed) > mostFiles:
		return finding{Skip: fmt.Sprintf("it changes %d files, and the limit is %d", len(changed), mostFiles)}, nil
	}
	found.Files = slices.DeleteFunc(suite.TestFiles(j.real), func(file string) bool { return !slices.Contains(changed, file) })
	if len(found.Files) == 0 {
		found.Files = j.wideScope(changed)
	}
	if err := j.open(); err != nil {
		return found, err
	}
	after, err := j.realResult(ctx, found.Files)
	if err != nil {
		return finding{Skip: "its tests cannot run here: " + text.Line(err.Error(), 300), Machine: true}, ctx.Err()
	}
	old, err := j.checker.RunTests(ctx, before, found.Files)
	if err != nil {
		return found, err
	}
	hidden := lost(after, old)
	if !slices.ContainsFunc(hidden, failsIn(old, after)) {
		return whyNoTask(after), nil
	}
	again, err := j.checker.RunTests(ctx, j.real, found.Files)
	if err == nil && len(lost(suite.Result{Tests: hidden}, again)) > 0 {
		return finding{Skip: "its tests pass only some of the time"}, nil
	}
	found.Hidden = ids(hidden)
	return found, err
}

func whyNoTask(after suite.Result) finding {
	if failing := after.Failing(); len(failing) > 0 {
		return finding{Skip: "no test that fails on the parent passes on it here: " + describe(failing), Machine: true}
	}
	if !slices.ContainsFunc(after.Tests, func(t suite.Test) bool { return t.Status == suite.Passed }) {
		return finding{Skip: "none of its tests ran: name the command with --test", Machine: true}
	}
	return finding{Skip: "its tests pass on the parent too"}
}

// lack says why an agent's changes do not solve the task. It is "" if they do: every test that passes with the real change
// passes with them. The agent's own edits to tests are left out.
func (j *judge) lack(ctx context.Context, found finding, changes []repofs.Change) (string, error) {
	if len(changes) == 0 {
		return "nothing was changed", nil
	}
	tree, err := j.base.With(changes)
	if err != nil {
		return "", err
	}
	if tree, _, err = j.withRealTests(tree); err != nil {
		return "", err
	}
	scopes, err := j.scopes(ctx, found)
	if err != nil {
		return "", err
	}
	for _, files := range scopes {
		failing, err := j.failing(ctx, tree, files)
		if len(failing) > 0 || err != nil {
			return describe(failing), err
		}
	}
	return "", nil
}

// scopes lists the sets of test files to run. The hidden tests run by themselves too, if they do not pass among the rest.
func (j *judge) scopes(ctx context.Context, found finding) (scopes [][]string, err error) {
	changed, err := j.base.Differing(j.real)
	if err != nil {
		return nil, err
	}
	for _, files := range [][]string{j.wideScope(changed), found.Files} {
		result, err := j.realResult(ctx, files)
		if err != nil {
			return nil, err
		}
		scopes = append(scopes, files)
		passes := map[string]bool{}
		for _, t := range result.Tests {
			passes[t.Parent()] = passes[t.Parent()] || t.Status == suite.Passed
		}
		if !slices.ContainsFunc(found.Hidden, func(id string) bool { return !passes[id] }) {
			return scopes, nil
		}
	}
	return nil, fmt.Errorf("its hidden tests no longer pass with the real change: mend the environment, or delete tasks/%s.json in the results", j.task.ID)
}

// failing lists the tests that pass with the real change, and in neither of two runs on tree.
func (j *judge) failing(ctx context.Context, tree *gitops.Snapshot, files []string) (failing []suite.Test, err error) {
	wanted, err := j.realResult(ctx, files)
	for try := 0; err == nil && try < 2; try++ {
		var result suite.Result
		if result, err = j.checker.RunTests(ctx, tree, files); err != nil {
			break
		}
		if failing = lost(wanted, result); len(failing) == 0 || result.TimedOut() {
			break
		}
		wanted = suite.Result{Tests: failing}
	}
	return failing, err
}

// wideScope is nil, for all tests, or of a large suite the files that bear on the real change.
func (j *judge) wideScope(changed []string) []string {
	if j.settings.Test != "" || !check.IsLarge(j.real) {
		return nil
	}
	ranked := related.Rank(j.real, suite.TestFiles(j.real), related.Between(j.base, j.real, changed))
	return related.Choose(ranked, related.MostFiles, related.MostBytes)
}

func (j *judge) open() (err error) {
	if j.checker == nil {
		j.checker, err = openChecker(j.repo, j.real, j.settings, j.confirm)
	}
	return err
}

func (j *judge) realResult(ctx context.Context, files []string) (result suite.Result, err error) {
	key := strings.Join(files, "\n")
	result, known := j.onReal[key]
	if known {
		return result, nil
	}
	if err := j.open(); err != nil {
		return result, err
	}
	if result, err = j.checker.RunTests(ctx, j.real, files); err == nil {
		j.onReal[key] = result
	}
	return result, err
}

// withRealTests returns a tree's code with the test side of the real change, and the files in which the two trees differ.
func (j *judge) withRealTests(tree *gitops.Snapshot) (_ *gitops.Snapshot, changed []string, err error) {
	if changed, err = tree.Differing(j.real); err != nil {
		return nil, nil, err
	}
	sides := proof.Examine(proof.Input{Base: tree, Head: j.real, Changed: changed, Commands: check.Commands(j.base, j.settings), Request: j.task.Request})
	tree, err = tree.With(slices.Concat(sides.NewTests, j.task.Tests))
	return tree, changed, err
}

// lost lists the tests that pass in one result and not in the other.
func lost(from, to suite.Result) (tests []suite.Test) {
	in := suite.Align(to, from, nil).Lookup()
	for _, t := range from.Tests {
		if t.Status == suite.Passed && in(t).Status != suite.Passed {
			tests = append(tests, t)
		}
	}
	return tests
}

// failsIn tells whether a test of another result fails in this one, and is not merely absent or skipped.
func failsIn(result, other suite.Result) func(suite.Test) bool {
	in := suite.Align(result, other, nil).Lookup()
	return func(t suite.Test) bool { return in(t).Status == suite.Failed }
}

// ids names tests without their cases, whose names may differ from run to run.
func ids(tests []suite.Test) (names []string) {
	for _, t := range tests {
		names = append(names, t.Parent())
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func describe(failing []suite.Test) string {
	switch len(failing) {
	case 0:
		return ""
	case 1:
		return text.Line(failing[0].ID, 120) + " fails"
	}
	return fmt.Sprintf("%s and %d more fail", text.Line(failing[0].ID, 120), len(failing)-1)
}

// codeFiles are those that the real change edits, apart from tests and docs.
func (j *judge) codeFiles() ([]string, error) {
	before, _, err := j.withRealTests(j.base)
	if err != nil {
		return nil, err
	}
	return j.codeBeyond(before)
}

// codeBeyond is codeFiles, given the base with the real change's tests.
func (j *judge) codeBeyond(before *gitops.Snapshot) ([]string, error) {
	files, err := before.Differing(j.real)
	return slices.DeleteFunc(files, proof.IsProse), err
}

// difference is what turns one tree into another, as changes and as a patch. A nil tree is no change.
func difference(from, to *gitops.Snapshot) (changes []repofs.Change, patch string, err error) {
	diffs, err := from.Diff(cmp.Or(to, from))
	for _, diff := range diffs {
		entry, exists := to.Stat(diff.Path)
		change := repofs.Change{Path: diff.Path, Mode: entry.Mode, Delete: !exists}
		if exists {
			if change.Data, err = to.Read(diff.Path); err != nil {
				return nil, "", err
			}
		}
		changes, patch = append(changes, change), patch+diff.Patch
	}
	return changes, patch, err
}
