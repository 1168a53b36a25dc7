// Package syntax holds the checks and fixes that need neither a model nor the project's toolchain.
// None of them runs the code that it reads, so they are safe outside the sandbox.
package syntax

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

const (
	maxFindings = 3 // for one file: later errors mostly follow from the first
	bom         = "\xef\xbb\xbf"
)

// Finding is one error. Line is 0 where the checker names none.
type Finding struct {
	Path    string
	Line    int
	Message string
	Source  string // the offending line, if there is one
}

// String is "path:line: message", with the offending line below it.
func (f Finding) String() string {
	s := fmt.Sprintf("%s:%d: %s", f.Path, f.Line, f.Message)
	if f.Line == 0 {
		s = f.Path + ": " + f.Message
	}
	if f.Source != "" {
		s += "\n    " + f.Source
	}
	return s
}

// Report says what was checked, what could not be, and what is wrong.
type Report struct {
	Checked   []string // such as "Go" or "SQLite dry run"
	Unchecked []string // "path: reason"
	Findings  []Finding
}

func (r *Report) checked(what string) {
	if !slices.Contains(r.Checked, what) {
		r.Checked = append(r.Checked, what)
	}
}

func (r *Report) unchecked(file, reason string) {
	if note := file + ": " + reason; !slices.Contains(r.Unchecked, note) {
		r.Unchecked = append(r.Unchecked, note)
	}
}

func (r *Report) fail(file string, src []byte, findings []Finding) {
	decoded, _ := text.Decode(src)
	lines := strings.Split(decoded, "\n")
	for _, f := range findings[:min(len(findings), maxFindings)] {
		f.Path, f.Message = file, text.Line(f.Message, 300)
		if f.Line > 0 && f.Line <= len(lines) {
			f.Source = text.Line(lines[f.Line-1], 160)
		}
		r.Findings = append(r.Findings, f)
	}
}

// Check parses each of paths in after. A file that the same parser rejects in before, the run's
// base, is reported as unchecked: it is a fixture, a template or newer than the parser.
func Check(ctx context.Context, before, after repofs.Tree, paths []string) (Report, error) {
	var report Report
	for _, file := range paths {
		src, ok := read(after, file)
		language, parse := parserFor(lang.OfScript(file, src))
		if !ok || parse == nil {
			continue
		}
		findings, err := verdict(ctx, parse, before, file, src)
		var reason source.Unable
		switch {
		case ctx.Err() != nil:
			return Report{}, ctx.Err()
		case errors.As(err, &reason):
			report.unchecked(file, string(reason))
		case err != nil:
			return Report{}, fmt.Errorf("check the syntax of %s: %w", file, err)
		default:
			report.checked(language)
			report.fail(file, src, findings)
		}
	}
	return report, nil
}

var fixturePath = lazy.MustCompile(`(^|/)(testdata|_*fixtures_*)/`)

func verdict(ctx context.Context, parse parser, before repofs.Tree, file string, src []byte) ([]Finding, error) {
	findings, err := parse(ctx, file, src)
	if err != nil || len(findings) == 0 {
		return nil, err
	}
	old, existed := read(before, file)
	if !existed {
		if fixturePath.MatchString(file) {
			return nil, source.Unable("a new test fixture that does not parse, perhaps on purpose")
		}
		return findings, nil
	}
	earlier, err := parse(ctx, file, old)
	if len(earlier) > 0 {
		return nil, source.Unable("it did not parse before the change either")
	}
	var reason source.Unable
	if errors.As(err, &reason) {
		return findings, nil
	}
	return findings, err
}

type parser func(ctx context.Context, file string, src []byte) ([]Finding, error)

// parserFor gives a language's own check or else, if its comments and literals are known, one of its brackets.
func parserFor(l *source.Language) (string, parser) {
	name, check := l.Title, l.Check
	if check == nil && l.Mask != nil {
		name, check = l.Title+" brackets", checkBrackets
	}
	if check == nil {
		return "", nil
	}
	return name, func(ctx context.Context, file string, src []byte) ([]Finding, error) {
		decoded, exact := text.Decode(src)
		if decoded == "" && !exact {
			return []Finding{{Message: "the file holds binary data"}}, nil
		}
		found, err := check(ctx, file, []byte(decoded))
		var findings []Finding
		for _, f := range found {
			findings = append(findings, Finding{Line: f.Line, Message: f.Message})
		}
		return findings, err
	}
}

func checkBrackets(_ context.Context, file string, src []byte) ([]source.Finding, error) { //nolint:unparam // it stands in for a language's own check
	at := source.Unpaired(lang.Read(file, string(src)).Mask)
	if at < 0 {
		return nil, nil
	}
	return []source.Finding{{Line: source.LineAt(src, at), Message: fmt.Sprintf("this %q has no partner", src[at])}}, nil
}

// read returns an ordinary file's bytes. Links and submodules have no syntax.
func read(tree repofs.Tree, file string) ([]byte, bool) {
	if tree == nil {
		return nil, false
	}
	entry, ok := tree.Stat(file)
	if !ok || entry.Mode == repofs.Symlink || entry.Mode == repofs.Submodule {
		return nil, false
	}
	src, err := tree.Read(file)
	return src, err == nil
}

// list returns the paths that keep accepts. An unreadable tree offers no context, which every
// caller can do without.
func list(tree repofs.Tree, keep func(file string) bool) []string {
	entries, _ := tree.Files()
	var files []string
	for _, entry := range entries {
		if keep(entry.Path) {
			files = append(files, entry.Path)
		}
	}
	return files
}
