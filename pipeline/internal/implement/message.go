package implement

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/convention"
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
	files  []audit.File
	tasks  []string
	step   string
	passed bool
}

// word keeps a model's words to quoted, inert lines, so that they can forge no trailer.
func (b *Builder) word(m message) string {
	record := b.run.Record
	change := record.Change(m.title, m.files)
	change.Task = strings.Join(m.tasks, ",")
	switch typed := record.Conventional || strings.Contains(b.run.Settings.Templates.Subject, "{type}"); {
	case m.step == audit.StepRevert:
		change.Type = "revert"
	case m.step == audit.StepCorrection && typed:
		change.Type, change.Title = "fix", strings.Replace(m.title, correcting, "Correct the attempt at: ", 1)
	}
	var quoted []string
	for _, paragraph := range m.body {
		for _, line := range text.Wrap(text.Inert(text.Line(paragraph, 600)), bodyWidth) {
			quoted = append(quoted, breakLong(line)...)
		}
	}
	out := convention.Subject(b.run.Settings.Templates.Subject, record.Conventional, change) + "\n\n"
	if len(quoted) > 0 {
		out += "> " + strings.Join(quoted, "\n> ") + "\n\n"
	}
	out += "Pullwright-Run: " + record.RunID + "\n"
	for _, id := range m.tasks {
		out += "Pullwright-Task: " + id + "\n"
	}
	checks := audit.StatusFailed
	if m.passed {
		checks = audit.StatusPassed
	}
	return b.signedOff(fmt.Sprintf("%sPullwright-Step: %s\nPullwright-Checks: %s\n", out, cmp.Or(m.step, audit.StepTask), checks))
}

// correcting starts the title of a correction.
const correcting = "Correct: "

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
