package implement

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

const (
	bodyWidth = 70
	// longestWord keeps a line under the 100 characters that commit linters allow.
	longestWord = 90
)

// message is a commit message before the repository's conventions apply. Its title and body are untrusted.
type message struct {
	title  string
	body   []string
	files  []record.File
	tasks  []string
	step   string
	passed bool
	// closes is set for a commit that may say which issue it closes.
	closes bool
}

// word applies the repository's conventions to a message.
func (b *Builder) word(m message) string {
	rec := b.run.Record
	change := rec.Change(m.title, m.files)
	change.Task = strings.Join(m.tasks, ",")
	switch m.step {
	case record.StepRevert:
		change.Type = "revert"
	case record.StepCorrection:
		change.Type = "fix"
	}
	out := convention.Subject(b.run.Settings.Templates.Subject, rec.Conventional, change) + "\n\n"
	for i, paragraph := range m.body {
		if out += wrap(paragraph); i == len(m.body)-1 || !strings.HasPrefix(paragraph, "- ") || !strings.HasPrefix(m.body[i+1], "- ") {
			out += "\n"
		}
	}
	if lines := b.closing(); m.closes && len(lines) > 0 {
		out += strings.Join(lines, "\n") + "\n\n"
	}
	out += "Pullwright-Run: " + rec.RunID + "\n"
	for _, id := range m.tasks {
		out += "Pullwright-Task: " + id + "\n"
	}
	checks := record.StatusFailed
	if m.passed {
		checks = record.StatusPassed
	}
	return b.signedOff(fmt.Sprintf("%sPullwright-Step: %s\nPullwright-Checks: %s\n", out, cmp.Or(m.step, record.StepTask), checks))
}

var (
	// A line that starts so is a trailer, or a release tool's footer.
	special = lazy.MustCompile(`(?i)^(\w+(-\w+)+|BREAKING CHANGES?):`)
	skipCI  = lazy.MustCompile(`(?i)\[((?:skip|no) \w+|\w+ skip)\]`)
)

// wrap breaks an untrusted paragraph into lines that no tool acts on.
func wrap(paragraph string) (out string) {
	indent := ""
	wrapped := wordwrap.WrapString(skipCI.ReplaceAllString(text.Inert(text.Line(paragraph, 600)), "($1)"), bodyWidth)
	for line := range strings.FieldsFuncSeq(wrapped, func(r rune) bool { return r == '\n' }) {
		for _, part := range breakLong(line) {
			if strings.HasPrefix(part, "#") || strings.HasPrefix(part, "---") {
				part = " " + part
			}
			out += indent + special.ReplaceAllString(part, "$1,") + "\n"
			if strings.HasPrefix(paragraph, "- ") {
				indent = "  "
			}
		}
	}
	return out
}

func breakLong(line string) (lines []string) {
	for len(line) > longestWord {
		at := longestWord
		for !utf8.RuneStart(line[at]) {
			at--
		}
		lines, line = append(lines, line[:at]), line[at:]
	}
	return append(lines, line)
}

// signedOff adds to a message that ends with trailers.
func (b *Builder) signedOff(message string) string {
	trailer := "\nSigned-off-by: " + b.run.Repo.Identity(run.Author(b.run.Settings)) + "\n"
	if !b.run.Settings.Commit.SignOff || strings.Contains(message, trailer) {
		return message
	}
	return strings.TrimRight(message, "\n") + trailer
}

// store makes a commit for the branch, and moves nothing.
func (b *Builder) store(ctx context.Context, tree *gitops.Snapshot, message string, parents ...string) (string, error) {
	return b.run.Repo.CommitAs(ctx, run.Author(b.run.Settings), tree, b.signedOff(message), parents...)
}
