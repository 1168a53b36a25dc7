// Package task holds the benchmark's tasks: what an agent is given, and what judges its answer.
package task

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The modes.
const (
	Write   = "write"
	Fix     = "fix"
	Project = "project" // a change across several files
)

// The parts of a task file.
const (
	HeldOut = "held-out"
	Tuning  = "tuning"
	All     = "all"
)

// The languages.
const (
	Python = "python"
	Go     = "go"
)

// Files maps slash-separated paths to contents.
type Files map[string]string

// Info names a task in a results folder.
type Info struct {
	Suite  string `json:"suite"` // python-write, go-fix, project
	ID     string `json:"id"`
	Mode   string `json:"mode"`
	Part   string `json:"part"`
	Rank   int    `json:"rank"`   // its place in the order of the task file
	Digest string `json:"digest"` // of its text in the task file
}

// Task is one request to one fresh repository.
type Task struct {
	Info
	Language string
	Request  string
	Test     string   // the shell command that runs the tests
	Start    Files    // the repository, with its visible tests
	Edit     []string // the files that the request asks to change or create
	Hidden   Files    // tests that are laid over the repository for the verdict
	Solution Files    // the reference's versions of Edit

	// NoExamples marks a task whose visible test can only check that the function exists.
	NoExamples bool
	// Function is the name of the one function that the task is about, if there is one.
	// Head is then its file up to the start of the body.
	Function, Head string
}

func (i Info) String() string { return i.Suite + "/" + i.ID }

// With returns f with other laid over it.
func (f Files) With(other Files) Files {
	merged := Files{}
	maps.Copy(merged, f)
	maps.Copy(merged, other)
	return merged
}

// Paths are sorted.
func (f Files) Paths() []string { return slices.Sorted(maps.Keys(f)) }

// WriteTo creates the files under dir.
func (f Files) WriteTo(dir string) error {
	for name, content := range f {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the path %q leaves the repository", name)
		}
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// IsSource reports whether a file is code, and no test or test set-up. Only such files are taken from an agent.
func IsSource(file string) bool {
	name := path.Base(file)
	if strings.HasSuffix(name, ".py") {
		return !strings.HasPrefix(name, "test") && !strings.HasSuffix(name, "_test.py") && !strings.HasPrefix(file, "tests/") &&
			!slices.Contains([]string{"conftest.py", "pytest.py", "unittest.py"}, name)
	}
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(file, "assert/")
}

// Judged is an agent's source files, with everything else as the task gave it.
func (t Task) Judged(code Files) Files {
	files := t.Start.With(nil)
	maps.DeleteFunc(files, func(name, _ string) bool { return IsSource(name) })
	for name, content := range code {
		if IsSource(name) {
			files[name] = content
		}
	}
	return files
}

func digest(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }
