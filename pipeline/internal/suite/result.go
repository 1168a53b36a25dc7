package suite

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/suite/results"
)

// The statuses of a Test.
const (
	Passed  = results.Passed
	Failed  = results.Failed
	Skipped = results.Skipped
)

// The kinds of Step.
const (
	build = "build"
	lint  = "lint"
	test  = "test"
)

// The kinds of Test, besides "" for one named test.
const (
	// Group stands for the tests of a package, file or step that have no result of their own:
	// they could not be built or loaded, the runner died, or it only counted them.
	Group = "group"
	// Command is a command with no recognised runner, judged by its exit code.
	Command = "command"
)

const (
	maxTestOutput = 16 << 10
	maxStepOutput = 256 << 10
)

// Result is one run of the checks. It survives a round trip through JSON.
type Result struct {
	Steps []Step `json:"steps,omitempty"`
	Tests []Test `json:"tests,omitempty"`
	All   bool   `json:"all,omitempty"` // the whole suite was asked for

	everyProject bool     // the change affected each project
	only         []string // the files of the Parts that it is of
}

// Covers reports whether a run of the whole suite would add nothing to r, which ran each step of base in full.
func (r Result) Covers(base Result) bool {
	narrowed := func(s Step) bool {
		before, _ := base.step(s.Name)
		return s.Only != nil || s.Skipped != before.Skipped
	}
	lost := func(s Step) bool { _, ran := r.step(s.Name); return !ran }
	return r.All || r.everyProject && !slices.ContainsFunc(r.Steps, narrowed) && !slices.ContainsFunc(base.Steps, lost)
}

// Step is one command.
type Step struct {
	Kind     string   `json:"kind"`    // "build", "lint" or "test"
	Project  string   `json:"project"` // the folder that it ran in
	Command  string   `json:"command"`
	ExitCode int      `json:"exit_code"`
	TimedOut bool     `json:"timed_out,omitempty"`
	Output   string   `json:"output,omitempty"`
	Seconds  float64  `json:"seconds"`
	Skipped  string   `json:"skipped,omitempty"`  // why it did not run
	NoTests  bool     `json:"no_tests,omitempty"` // its exit code only says that it found nothing to run
	Name     string   `json:"name"`               // the same in every run, whatever the scope
	Only     []string `json:"only,omitempty"`     // the Go packages that it was limited to
	Findings []string `json:"findings,omitempty"` // of a failed build or lint step: its lines that name a place
}

// Test is the result of one test.
type Test struct {
	ID     string `json:"id"`
	File   string `json:"file,omitempty"` // or a Go package's folder
	Status string `json:"status"`         // Passed, Failed or Skipped
	Output string `json:"output,omitempty"`
	Kind   string `json:"kind,omitempty"`  // "", Group or Command
	Unit   string `json:"unit,omitempty"`  // the ID that its package or file has when that fails to load
	Step   string `json:"step"`            // the Name of the step that ran it
	Count  int    `json:"count,omitempty"` // how many tests a passing Group stands for
}

// Failing lists the tests that failed.
func (r Result) Failing() []Test {
	var failing []Test
	for _, t := range r.Tests {
		if t.Status == Failed {
			failing = append(failing, t)
		}
	}
	return failing
}

func (r Result) step(name string) (Step, bool) {
	for _, s := range r.Steps {
		if s.Name == name {
			return s, true
		}
	}
	return Step{}, false
}

func (s Step) failed() bool { return s.ExitCode != 0 && !s.NoTests || s.TimedOut }

func ending(exitCode int, timedOut bool) string {
	switch {
	case timedOut:
		return "ran out of time"
	case exitCode < 0:
		return "was killed"
	}
	return fmt.Sprintf("exited with code %d", exitCode)
}

// testsOf lists a step's tests. Whatever went wrong with the step is a failing test among them,
// so no failure can pass for "no tests ran".
func testsOf(step Step, report results.Report) []Test {
	var tests []Test
	seen := map[string]int{}
	for _, c := range report.Cases {
		t := Test{ID: c.ID, File: c.File, Status: c.Status, Unit: c.Unit, Step: step.Name}
		if c.Status != Passed {
			t.Output = text.Shorten(c.Output, maxTestOutput)
		}
		if c.Whole {
			t.Kind, t.Output = Group, cmp.Or(t.Output, text.Shorten(step.Output, maxTestOutput))
		}
		if seen[c.ID]++; seen[c.ID] > 1 {
			t.ID = fmt.Sprintf("%s #%d", c.ID, seen[c.ID])
		}
		tests = append(tests, t)
	}
	whole := Test{ID: step.Name, Status: Failed, Kind: Group, Step: step.Name, Output: text.Shorten(step.Output, maxTestOutput)}
	switch {
	case step.TimedOut:
		whole.Output += "\nerror: the tests ran out of time"
	case report.Cut && step.ExitCode == 0:
		whole.Output += "\nerror: the test runner stopped before it had reported every test; look for a call that exits the process"
	case report.Cut, report.Known && step.failed() && !report.Failed():
	case !report.Known && step.failed():
		whole.Kind = Command
	case !report.Known:
		whole.Kind, whole.Status, whole.Output = Command, Passed, ""
	case report.Unnamed > 0:
		whole.Status, whole.Output, whole.Count = Passed, "", report.Unnamed
	default:
		return tests
	}
	return append(tests, whole)
}
