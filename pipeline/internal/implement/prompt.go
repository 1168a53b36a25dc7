package implement

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/project"
)

const generalSkill = "implementation.file_writer"

// order is what one call is to write. focus is the definition that matters most; begin the file to begin the reply with.
type order struct {
	files       []string
	instruction string
	focus       string
	begin       string
	// head, if set, is the start of the function in focus. It goes on the begun reply, and the file is shown without that function.
	head string
	// oneBlock ends the reply at its first closing fence, as head does. lean leaves out all that earlier calls have produced.
	oneBlock, lean bool
	// skeleton orders stubs, which the general instructions would contradict.
	skeleton bool
}

// prompt fills in q, and tells target what the model was shown. What changes least comes first, for the server's cache.
func (d *draft) prompt(ctx context.Context, q *ask.Question, o order, target *edit.Target) error {
	if o.begin != "" && d.run.Settings.BeginReply {
		q.Begun, q.Stop = begun(o.begin)+o.head, d.stops(o)
	} else if o.head != "" {
		o.instruction += " Reply with one fenced block. It starts:\n" + text.Fence("", d.subject.head)
	}
	opening, closing := ask.Section("Rules for these files", d.folderRules()), ask.Section("Your job", d.assignment(o)...)
	if pass := d.run.Record.Stage1(); !o.lean && !pass.Direct {
		opening = ask.Section("Statement", ask.Statement(*pass.Refinement)) + opening
	}
	if !o.lean {
		closing = d.trouble(o) + closing
	}
	q.Prompt = opening + closing
	room, _, err := d.asker.Room(ctx, *q)
	if err != nil {
		return err
	}
	query := cmp.Or(o.focus, strings.Join([]string{d.task.Title, d.task.Description, d.failure(), d.run.Words()}, "\n"))
	if o.head != "" { // what the function uses
		query += "\n" + d.subject.head + d.subject.body
	}
	s := &shelf{draft: d, order: o, query: query, room: room - framing, target: target}
	whole, outlined := d.references(o.files)
	if o.lean {
		whole, outlined = slices.DeleteFunc(whole, lang.IsTest), nil
	}
	own := s.show(slices.DeleteFunc(slices.Clone(o.files), func(file string) bool { return !d.exists(file) }), false)
	references := append(s.show(whole, false), s.show(outlined, true)...)
	target.Shown = append(whole, outlined...)
	opening += ask.Section("Files for reference", references...) + ask.Section("Files to change", own...)
	q.Prompt = opening + closing
	if o.lean {
		return nil
	}
	q.Prompt = opening + d.quoteLesson(ctx, *q) + closing
	return d.advise(ctx, q, o.files)
}

func begun(file string) string { return file + "\n```" + fenceLanguage(file) + "\n" }

// stops end a reply where its code does. After one Python function, a small model goes on with examples.
func (d *draft) stops(o order) []string {
	source, _ := d.tree.Read(o.begin) // a new file holds no fence
	switch {
	case o.head == "" && !o.oneBlock || bytes.Contains(source, []byte("\n```")):
		return nil
	case o.head != "" && lang.Language(o.begin) == lang.Python:
		return []string{ask.ClosingFence, "\nprint(", "\nassert ", "\nif __name__"}
	}
	return []string{ask.ClosingFence}
}

// folderRules is the guidance for the task's files beyond the root's, which every prompt starts with.
func (d *draft) folderRules() string {
	root, all := project.Rules(d.run.Base, nil, ask.RuleTokens), project.Rules(d.run.Base, d.task.Files, 2*ask.RuleTokens)
	for _, file := range unique(append(root.Truncated, all.Truncated...)) {
		d.run.Notice("%s is too long for the prompts, and was cut short.", file)
	}
	if slices.Equal(root.Sources, all.Sources) {
		return ""
	}
	return strings.Replace(all.Text, root.Text, "", 1)
}

func (d *draft) trouble(o order) string {
	if d.failed == nil && d.subject.unwritten() { // the tests fail because there is no body yet
		return ""
	}
	heading := "What fails now"
	if d.failed != nil && d.strategy != audit.Repair {
		heading = "An earlier try failed like this"
	}
	var parts []string
	if o.head != "" && d.strategy == audit.Repair {
		source, _ := d.tree.Read(o.begin) // a deleted file has no body to show
		def := find(o.begin, source, o.focus)
		function := strings.ReplaceAll(string(source[def.Start:def.End]), "\r\n", "\n")
		parts = append(parts, "This body of `"+o.focus+"` is wrong:", text.Fence(fenceLanguage(o.begin), strings.TrimPrefix(function, d.subject.head)))
	}
	if failure := d.failure(); failure != "" {
		parts = append(parts, text.Fence("", failure))
	}
	if d.failed != nil {
		if failed := check.Failure(d.failed.Checks); failed != nil && !slices.Contains(d.task.Skills, failed.Skill) {
			parts = append(parts, d.instructions(failed.Skill))
		}
		if generated := d.generatedTests(); mentions(d.failed.Error, generated) {
			parts = append(parts, generated[0]+" was generated and may itself be wrong. The request decides.")
		}
	}
	return ask.Section(heading, parts...)
}

func (d *draft) assignment(o order) []string {
	var lines []string
	if whole := len(d.tasks) == 1 && d.task.Kind == ""; !whole || !o.lean && !d.run.Record.Stage1().Direct {
		lines = append(lines, "Task: "+d.task.Title, d.task.Description)
	}
	if d.task.Kind == audit.KindTest {
		lines = append(lines, "Write only the test. It must fail now, and pass after this later work:")
		for _, later := range d.later() {
			lines = append(lines, fmt.Sprintf("- %s (%s)", later.Description, strings.Join(later.Files, ", ")))
		}
	}
	if d.strategy == audit.Repair {
		lines = append(lines, "Find the cause of the failure above and change the code to mend it.")
	}
	if slices.ContainsFunc(o.files, lang.IsTest) {
		lines = append(lines, cmp.Or(d.asker.TestCommands(), "Tests use the language's standard library only."))
	}
	ids := d.task.Skills
	if len(ids) == 0 && !o.skeleton && !o.lean {
		ids = []string{generalSkill}
	}
	lines = append(lines, d.instructions(ids...))
	if missing := d.unwritten(o.files); len(missing) > 0 {
		lines = append(lines, "Create: "+strings.Join(missing, ", "))
	}
	if d.refused != nil && !o.lean && (o.head == "" || d.refused.Cause != audit.CauseNoChange) {
		lines = append(lines, "Your last reply could not be used: "+d.refused.Refusal)
	}
	return append(lines, o.instruction)
}

func fenceLanguage(file string) string {
	return cmp.Or(lang.Language(file), strings.TrimPrefix(path.Ext(file), "."))
}
