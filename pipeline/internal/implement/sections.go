package implement

import (
	"context"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/prompt"
)

// writeSections gets code that is too long for one reply. A new source file comes as a skeleton and then function by
// function. Any other file comes a few edits at a time, so its old code stays in sight until it is replaced.
func (d *draft) writeSections(ctx context.Context) error {
	d.forms = append(slices.Clip(d.forms), record.FormSections)
	files, start := d.ownPaths(), d.tree
	outlined := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return d.exists(file) || lang.StubBody(file) == "" })
	for _, file := range outlined {
		if d.exists(file) { // an earlier file's reply brought it along
			continue
		}
		message := prompt.Skeleton(file, lang.StubBody(file), d.calls == 0)
		if err := d.requestPart(ctx, "outlining "+file, message, edit.Target{Files: []string{file}, AllowStubs: true}); err != nil {
			return err
		}
	}
	for _, file := range files {
		write := d.editInSections
		if slices.Contains(outlined, file) {
			write = d.fillStubs
		}
		if err := write(ctx, file); err != nil {
			return err
		}
	}
	if d.tree.Hash() == start.Hash() {
		return &refusal{record.CauseCutOff, "the reply was cut off at the length limit, and no section of it came either"}
	}
	return nil
}

func (d *draft) tooManySections(file string) error {
	return &refusal{record.CauseBadEdit, fmt.Sprintf("%s takes more than %d sections (limits.sections): use fewer", file, d.run.Settings.Limits.Sections)}
}

// fillStubs asks for a file's stubs one by one, until it has none.
func (d *draft) fillStubs(ctx context.Context, file string) error {
	for section := 1; ; section++ {
		source, err := d.tree.Read(file)
		if err != nil {
			return &refusal{record.CauseBadEdit, "the reply did not write " + file}
		}
		defs := lang.Scan(file, source)
		next := slices.IndexFunc(defs, func(def lang.Def) bool { return def.Stub })
		if next < 0 {
			return nil
		}
		if section > d.run.Settings.Limits.Sections {
			return d.tooManySections(file)
		}
		name := defs[next].Name
		if err := d.requestPart(ctx, "writing "+name, prompt.Body(file, name), edit.Target{Files: []string{file}, Only: []string{name}}); err != nil {
			return err
		}
	}
}

// editInSections asks for a file's next edits, until a reply is the last, has none or only undoes another.
func (d *draft) editInSections(ctx context.Context, file string) error {
	trees := []string{d.tree.Hash()}
	for section := 1; section <= d.run.Settings.Limits.Sections; section++ {
		err := d.requestPart(ctx, fmt.Sprintf("writing section %d of %s", section, file), prompt.Section(file, section, d.calls == 0), edit.Target{Files: []string{file}})
		if refusedFor(err, record.CauseNoChange, record.CauseNoCode) {
			return nil
		}
		if err != nil || saysDone(d.talk.reply) || slices.Contains(trees, d.tree.Hash()) {
			return err
		}
		trees = append(trees, d.tree.Hash())
	}
	return d.tooManySections(file)
}
