package suite

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

// This file runs a large suite part by part, and joins the results.

var (
	testFile    = lazy.MustCompile(`_test\.go$|(^|/)(test[._-][^/]*|[^/]*[._-](test|spec))\.[cm]?[jt]sx?$|(^|/)(__tests__/.*|test/[^/]*)\.[cm]?[jt]sx?$|/(Test[A-Z]\w*|\w+Tests?)\.(java|kt)$|_spec\.rb$`)
	testsInputs = lazy.MustCompile(`(^|/)(node_modules|vendor|third_party|testdata|fixtures|__fixtures__)/`)
)

// TestFiles lists the files of a tree that a runner can be told to run alone.
func TestFiles(tree repofs.Tree) (files []string) {
	entries, _ := tree.Files() // a tree that cannot be listed fails when it is run
	for _, e := range entries {
		if workspace.IsPythonTest(e.Path) || workspace.KindOf(e.Path) != workspace.Python && testFile.MatchString(e.Path) && !testsInputs.MatchString(e.Path) {
			files = append(files, e.Path)
		}
	}
	return files
}

// Part is some of a suite's tests: files, and the steps of projects whose tests cannot be run by file.
type Part struct {
	Files, Steps []string
	// Optional skips a step whose tool is missing, which is otherwise an error.
	Optional bool
	// Timeout is as in a Scope.
	Timeout time.Duration
}

// WholeSteps names the test steps of the projects that have none of TestFiles: those that the changed files affect, or all.
func (s *Suite) WholeSteps(tree repofs.Tree, scope Scope) (steps []string, err error) {
	repo, err := detect(tree, s.cfg)
	if err != nil {
		return nil, err
	}
	projects := repo.Projects
	if !scope.All {
		projects = repo.Affected(scope.Changed)
	}
	pl, byFile := planner{repo: repo, cfg: s.cfg}, map[string]bool{}
	for _, c := range pl.tests(holding(repo, repo.Projects, TestFiles(tree))) {
		byFile[c.stepName()] = true
	}
	for _, c := range pl.tests(projects) {
		if !byFile[c.stepName()] {
			steps = append(steps, c.stepName())
		}
	}
	return steps, nil
}

// RunPart is Run for the tests of a part. It passes over the files and steps that tree lacks.
func (s *Suite) RunPart(ctx context.Context, tree repofs.Tree, part Part) (result Result, err error) {
	repo, err := s.ready(tree)
	if err != nil {
		return Result{}, err
	}
	pl := planner{repo: repo, cfg: s.cfg}
	scope := Scope{TestsOnly: part.Optional, Timeout: part.Timeout}
	if scope.Only = slices.DeleteFunc(slices.Clone(part.Files), func(file string) bool { return !repo.Has(".", file) }); len(scope.Only) > 0 {
		projects := holding(repo, repo.Affected(scope.Only), scope.Only)
		result.only = scope.Only
		if err := s.performAll(ctx, repo, scope, append(pl.nodeBuilds(projects), pl.tests(projects)...), &result); err != nil {
			return Result{}, err
		}
	}
	if len(part.Steps) > 0 {
		scope.Only, scope.All = nil, true
		err = s.performAll(ctx, repo, scope, slices.DeleteFunc(pl.tests(repo.Projects), func(c check) bool { return !slices.Contains(part.Steps, c.stepName()) }), &result)
	}
	return result, err
}

// Lint is Run without the tests.
func (s *Suite) Lint(ctx context.Context, tree repofs.Tree, scope Scope) (result Result, err error) {
	repo, err := s.ready(tree)
	if err != nil {
		return Result{}, err
	}
	projects, pl := repo.Projects, planner{repo: repo, cfg: s.cfg}
	if !scope.All {
		projects = repo.Affected(scope.Changed)
	}
	checks := slices.Concat(pl.builds(projects), pl.linters(projects))
	for _, p := range projects { // no chosen test may import a changed package
		if p.Kind == workspace.Go {
			checks = append(checks, goBuild(p))
		}
	}
	err = s.performAll(ctx, repo, scope, distinct(checks), &result)
	return result, err
}

// Join returns the result of running r's part and another. A step that ran in both is one step, which failed if either did.
func (r Result) Join(other Result) Result {
	joined := Result{Steps: slices.Clone(r.Steps), Tests: slices.Clone(r.Tests), only: slices.Concat(r.only, other.only)}
	for _, step := range other.Steps {
		i := slices.IndexFunc(joined.Steps, func(s Step) bool { return s.Name == step.Name })
		switch {
		case i < 0:
			joined.Steps = append(joined.Steps, step)
		case joined.Steps[i].Skipped != "" || joined.Steps[i].NoTests || step.Kind != test:
			joined.Steps[i] = step
		case step.Skipped == "" && !step.NoTests:
			s := &joined.Steps[i]
			s.ExitCode, s.TimedOut, s.Seconds = cmp.Or(s.ExitCode, step.ExitCode), s.TimedOut || step.TimedOut, s.Seconds+step.Seconds
			s.Output, s.Only = text.Shorten(s.Output+step.Output, maxStepOutput), slices.Concat(s.Only, step.Only)
		}
	}
	at := map[key]int{}
	for i, t := range joined.Tests {
		at[key{t.Step, t.ID}] = i
	}
	for _, t := range other.Tests {
		if i, both := at[key{t.Step, t.ID}]; !both {
			joined.Tests = append(joined.Tests, t)
		} else if t.Status == Failed {
			joined.Tests[i] = t
		} else {
			joined.Tests[i].Count += t.Count
		}
	}
	return joined
}

// TimedOut reports whether a test step ran out of time.
func (r Result) TimedOut() bool {
	return slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Kind == test && s.TimedOut })
}

// Stopped reports whether a runner gave up before it had a result for any test, in time.
func (r Result) Stopped() bool {
	return !r.TimedOut() && slices.ContainsFunc(r.Failing(), func(stop Test) bool {
		return stop.Kind == Group && stop.ID == stop.Step && !slices.ContainsFunc(r.Tests, func(t Test) bool { return t.Step == stop.Step && t.ID != stop.ID })
	})
}

// Ran sorts a part by what became of its tests. A file with no result of its own fails if its whole step did.
// What was skipped is in neither.
func (r Result) Ran(part Part) (passed, failed Part) {
	fails, ran := map[string]bool{}, map[string]bool{}
	for _, t := range r.Tests {
		ran[t.File], fails[t.File] = true, fails[t.File] || t.Status == Failed
	}
	skipped := slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Kind == test && s.Skipped != "" })
	for _, file := range part.Files {
		switch place := placeOf(file, ran); {
		case fails[place]:
			failed.Files = append(failed.Files, file)
		case place != "" || !skipped:
			passed.Files = append(passed.Files, file)
		}
	}
	if len(r.Failing()) > 0 {
		failed.Steps = part.Steps
	} else if !skipped {
		passed.Steps = part.Steps
	}
	return passed, failed
}

// placeOf is the File that a test file's results have: its own path, its folder as in Go, or else "".
func placeOf(file string, ran map[string]bool) string {
	for _, place := range []string{file, path.Dir(file)} {
		if ran[place] {
			return place
		}
	}
	return ""
}

// PassedOutside counts the tests that passed, but for those of a part.
func (r Result) PassedOutside(part Part) (n int) {
	for _, t := range r.Tests {
		inside := slices.Contains(part.Steps, t.Step) || slices.ContainsFunc(part.Files, func(file string) bool { return t.File == file || t.File == path.Dir(file) })
		if t.Status == Passed && t.Kind != Command && !inside {
			n += max(t.Count, 1)
		}
	}
	return n
}

// WithoutTests is r's builds and linters.
func (r Result) WithoutTests() Result {
	return Result{Steps: slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool { return s.Kind == test })}
}
