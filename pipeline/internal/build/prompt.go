package build

import (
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
	"github.com/pullwright/pullwright/pipeline/internal/defs"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/project"
	"github.com/pullwright/pullwright/pipeline/internal/testguard"
)

const (
	generalSkill = "implementation.file_writer"
	// framing is the tokens for the headings and fences around one file; leastFile the fewest worth showing.
	framing   = 40
	leastFile = 60
)

// order is what one call is to write. focus is the definition that matters most; begin the file to begin the reply with.
type order struct {
	files       []string
	instruction string
	focus       string
	begin       string
	// hide is a definition of that file that is not shown, and head its first lines, which go on the begun reply.
	hide defs.Def
	head string
	// skeleton orders stubs, which the general instructions would contradict.
	skeleton bool
}

// prompt fills in q, and tells target what the model was shown. What changes least comes first, for the server's cache.
func (d *draft) prompt(ctx context.Context, q *ask.Question, o order, target *edit.Target) error {
	if o.begin != "" && d.run.Settings.BeginReply {
		q.Begun = o.begin + "\n```" + fenceLanguage(o.begin) + "\n" + o.head
	} else if o.head != "" {
		o.instruction += " It starts:\n" + text.Fence("", o.head)
	}
	opening := ask.Section("Statement", ask.Statement(*d.run.Record.Stage1().Refinement)) + ask.Section("Rules for these files", d.folderRules())
	closing := d.trouble() + ask.Section("Your job", d.assignment(o)...)
	q.Prompt = opening + closing
	room, _, err := d.asker.Room(ctx, *q)
	if err != nil {
		return err
	}
	query := cmp.Or(o.focus, strings.Join([]string{d.task.Title, d.task.Description, d.failure(), d.run.Words()}, "\n"))
	s := &shelf{draft: d, order: o, query: query, room: room - framing, target: target}
	whole, outlined := d.references(o.files)
	own := s.show(slices.DeleteFunc(slices.Clone(o.files), func(file string) bool { return !d.exists(file) }), false)
	references := append(s.show(whole, false), s.show(outlined, true)...)
	target.Shown = append(whole, outlined...)
	opening += ask.Section("Files for reference", references...) + ask.Section("Files to change", own...)
	q.Prompt = opening + closing
	q.Prompt = opening + d.quoteLesson(ctx, *q) + closing
	return d.advise(ctx, q, o.files)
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

func (d *draft) trouble() string {
	heading := "What fails now"
	if d.failed != nil && d.strategy != audit.Repair {
		heading = "An earlier try failed like this"
	}
	var parts []string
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
	lines := []string{"Task: " + d.task.Title, d.task.Description}
	if d.task.Kind == audit.KindTest {
		lines = append(lines, "Write only the test. It must fail now, and pass after this later work:")
		for _, later := range d.later() {
			lines = append(lines, fmt.Sprintf("- %s (%s)", later.Description, strings.Join(later.Files, ", ")))
		}
	}
	if d.strategy == audit.Repair {
		lines = append(lines, "Find the cause of the failure above and change the code to mend it.")
	}
	if slices.ContainsFunc(o.files, testguard.IsTest) {
		lines = append(lines, cmp.Or(d.asker.TestCommands(), "Tests use the language's standard library only."))
	}
	ids := d.task.Skills
	if len(ids) == 0 && !o.skeleton {
		ids = []string{generalSkill}
	}
	lines = append(lines, d.instructions(ids...))
	if missing := d.unwritten(o.files); len(missing) > 0 {
		lines = append(lines, "Create: "+strings.Join(missing, ", "))
	}
	if d.refused != nil && (o.head == "" || d.refused.Cause != audit.CauseNoChange) {
		lines = append(lines, "Your last reply could not be used: "+d.refused.Refusal)
	}
	return append(lines, o.instruction)
}

// shelf hands out a prompt's remaining tokens to files.
type shelf struct {
	*draft
	order  order
	query  string
	room   int
	target *edit.Target
}

// show renders files whole, or their relevant definitions where they exceed their share.
func (s *shelf) show(files []string, outline bool) (blocks []string) {
	for i, file := range files {
		source, err := s.tree.Read(file)
		share := min(s.room/(len(files)-i)-framing, s.run.Settings.Limits.FileTokens)
		hidden := s.order.head != "" && file == s.order.begin
		if hidden {
			source = slices.Concat(source[:s.order.hide.Start], source[s.order.hide.End:])
		}
		if outline || hidden {
			share = min(share, s.run.Settings.Limits.FileTokens/8)
		}
		content, whole := "", false
		if err == nil && share >= leastFile {
			content, whole = defs.Excerpt(file, source, s.query, share)
		}
		label := file
		if !whole || hidden {
			label += " (in part)"
			s.target.Partial = append(s.target.Partial, file)
		}
		if content != "" || whole {
			block := label + "\n" + text.Fence(fenceLanguage(file), content)
			s.room -= text.Tokens(block)
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func fenceLanguage(file string) string {
	return cmp.Or(defs.Language(file), strings.TrimPrefix(path.Ext(file), "."))
}
