package implement

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/llm"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
)

// This file mends a function one line at a time. Most faults sit on one line, and a model that cannot find it can
// often write it: the reply is begun with the function up to that line, and the failing tests choose.

// linesPerCandidate is how many lines cost about as much as one whole function.
const linesPerCandidate = 5

var (
	lineStart = regexp.MustCompile(`^\s*\w*`)
	// noChoice is a line that can hardly be written another way.
	noChoice = regexp.MustCompile(`^\s*(#.*|//.*|[\s(){}\[\],;:]*(else|try|finally)?[\s(){}\[\],;:]*)$`)
)

// lineDraws returns the draws of single lines that go before this attempt's others. They are made once a task,
// and only where a test that failed before the run can tell a mended function from a changed one.
func (d *draft) lineDraws(candidates int) (draws []draw) {
	s, baseline := d.subject, d.run.Record.Baseline
	judged := len(d.run.Record.Stage1().Plan.MustPass) > 0 || d.run.Settings.Test != "" && len(baseline.Failing) > 0
	if s == nil || s.Stub || !s.alone || !judged || !d.finishes() || d.task.Kind != "" || !d.run.Settings.BeginReply || d.drawn() > 0 {
		return nil
	}
	for round := range (candidates + 1) / 2 {
		for i, line := range strings.Split(s.body, "\n") {
			if !noChoice.MatchString(line) && len(draws) < candidates*linesPerCandidate {
				draws = append(draws, draw{line: i + 1, seed: round})
			}
		}
	}
	return draws
}

// writeLine asks for the rest of one line after its first word, and keeps the function's other lines.
func (d *draft) writeLine(ctx context.Context) error {
	s, o := d.subject, d.subjectOrder()
	lines, at := strings.Split(s.body, "\n"), d.draw.line-1
	start := lineStart.FindString(lines[at])
	o.head = s.head + strings.Join(append(lines[:at:at], start), "\n")
	q := d.question("", fmt.Sprintf("trying line %d anew", d.lineNumber()))
	q.OneLine = true
	target := edit.Target{Only: []string{s.Name}}
	call, err := d.call(ctx, &q, o, &target)
	switch {
	case err != nil:
		return err
	case strings.Contains(call.Reply, "\n") && strings.Contains(call.Reply, "```"): // a server that neither continues nor stops
		d.draw.line, d.forms = 0, append(d.forms, audit.FormRewrite)
		d.restarted = true
		return d.apply(call, target)
	case strings.Contains(call.Reply, "```") || strings.Contains(call.Reply, s.file):
		d.restarted = true
		return &refusal{audit.CauseBadEdit, "the model does not continue a reply"}
	}
	rest, _, _ := strings.Cut(call.Reply, "\n")
	lines[at] = start + rest
	if call.Ending == llm.Complete {
		call.Reply = begun(s.file) + s.head + strings.Join(lines, "\n") + ask.ClosingFence
	}
	d.forms = append(d.forms, audit.FormLine)
	return d.apply(call, target)
}

// lineNumber is the draw's line in the file, or 0.
func (d *draft) lineNumber() int {
	if d.draw.line == 0 {
		return 0
	}
	return d.subject.Line + strings.Count(d.subject.head, "\n") + d.draw.line - 1
}
