// Package results turns what test runners print and write into one result per test.
package results

import (
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

// The statuses of a test.
const (
	Passed  = "passed"
	Failed  = "failed"
	Skipped = "skipped"
)

// Case is the result of one test or, if Whole, of a unit whose tests could not all be run.
type Case struct {
	ID, File, Status, Output string
	Unit                     string // what loads as one: a Go package, a test file, a test program
	Whole                    bool
}

// Report is what one command told of its tests.
type Report struct {
	Cases   []Case
	Known   bool   // a runner was recognised, so no cases means that no tests ran
	Unnamed int    // tests that passed and that the runner only counted
	Cut     bool   // the runner stopped before it had reported on every test
	Text    string // a readable form of the output, if the output was not
}

// Add joins another report to r.
func (r *Report) Add(other Report) {
	r.Cases = append(r.Cases, other.Cases...)
	r.Known, r.Cut = r.Known || other.Known, r.Cut || other.Cut
	r.Unnamed += other.Unnamed
	r.Text += other.Text
}

// Failed reports whether any case failed.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r.Cases, func(c Case) bool { return c.Status == Failed })
}

// Place is where a command ran. Its output has paths from the root of the repository or from Dir.
type Place struct {
	Repo    *workspace.Repo
	Dir     string
	Verbose bool // go test surely ran with -v, so a package that names no test ran none
}

// file is the path in the repository of a file that a runner names.
func (p Place) file(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if found := p.Repo.Locate(p.Dir, name); found != "" {
		return found
	}
	return path.Clean(name)
}

func unloaded(unit, file, output string) Case {
	return Case{ID: unit, File: file, Status: Failed, Output: output, Unit: unit, Whole: true}
}

func lines(s string) []string {
	return strings.Split(strings.TrimSuffix(s, "\n"), "\n")
}
