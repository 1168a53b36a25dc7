// Package known recognises errors that have been seen before. The patterns are data: those in patterns/,
// and the user's. docs/errors.md is their manual.
package known

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
)

// RepoFile holds a repository's own patterns. Runs read it from the base commit.
const RepoFile = ".pullwright/known-issues.yml"

// Environment is the severity of a fault that no change to the code can mend.
const Environment = "environment"

// severities is in falling order.
var severities = []string{Environment, "error", "warning"}

// The values of Issue.Proof: what must hold, besides the output, before a run is stopped.
const (
	ProofBase          = "base"
	ProofProgram       = "program"
	ProofPythonPackage = "python_package"
	ProofNodePackage   = "node_package"
	ProofDisk          = "disk"
	ProofIgnoredFile   = "ignored_file"
)

var proofs = []string{ProofBase, ProofProgram, ProofPythonPackage, ProofNodePackage, ProofDisk, ProofIgnoredFile}

//go:embed patterns/*.yml
var builtIn embed.FS

// Library is the issues in force: the gravest first, and among equals the user's first.
type Library struct{ issues []*Issue }

// Load reads the built-in patterns, then the user's files, then the repository's. A later issue replaces
// an earlier one with its id.
func Load(base repofs.Tree, s settings.KnownIssues) (*Library, error) {
	l := &Library{}
	entries, err := builtIn.ReadDir("patterns")
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.Backward(entries) {
		if err := l.add("patterns/"+entry.Name(), builtIn.ReadFile); err != nil {
			return nil, err
		}
	}
	for _, file := range s.Files {
		if err := l.add(file, os.ReadFile); err != nil {
			return nil, err
		}
	}
	if _, ok := base.Stat(RepoFile); ok {
		if err := l.add(RepoFile, base.Read); err != nil {
			return nil, err
		}
	}
	for _, id := range s.Ignore {
		if !slices.ContainsFunc(l.issues, func(i *Issue) bool { return i.ID == id }) {
			return nil, fmt.Errorf("known_issues.ignore has %q, and no known issue has that id: copy the id from the error or the report", text.Line(id, 80))
		}
	}
	l.issues = slices.DeleteFunc(l.issues, func(i *Issue) bool { return slices.Contains(s.Ignore, i.ID) })
	slices.SortStableFunc(l.issues, func(a, b *Issue) int {
		return slices.Index(severities, a.Severity) - slices.Index(severities, b.Severity)
	})
	return l, nil
}

func (l *Library) add(name string, read func(string) ([]byte, error)) error {
	data, err := read(name)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return fmt.Errorf("cannot read the known issues in %s (%w): mend the file, or its path in known_issues.files", name, err)
	}
	issues, err := parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	l.issues = append(issues, slices.DeleteFunc(l.issues, func(old *Issue) bool {
		return slices.ContainsFunc(issues, func(i *Issue) bool { return i.ID == old.ID })
	})...)
	return nil
}
