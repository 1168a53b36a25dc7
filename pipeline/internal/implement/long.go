package implement

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// tokensPerLine is about what a line of code takes.
const tokensPerLine = 10

var stubBodies = map[string]string{
	lang.Go: `panic("not implemented")`, "python": "raise NotImplementedError",
	"javascript": `throw new Error("not implemented")`, "typescript": `throw new Error("not implemented")`,
}

// longFiles returns the new source files to write by skeleton and sections: those of a task whose reply was
// cut off, or whose request asks for more lines than one reply can hold.
func (d *draft) longFiles() []string {
	cutOff := slices.ContainsFunc(d.result.Attempts, func(a *audit.Attempt) bool { return a.Cause == audit.CauseCutOff })
	if d.task.Kind == audit.KindTest || !cutOff && wording.LinesAsked(d.run.Words())*tokensPerLine <= d.run.Settings.Limits.ReplyTokens {
		return nil
	}
	return slices.DeleteFunc(d.unwritten(d.task.Files), func(file string) bool { return lang.Language(file) == "" })
}

func (d *draft) writeLong(ctx context.Context, long []string) error {
	for _, file := range long {
		if d.exists(file) { // an earlier file's reply brought it along
			continue
		}
		skeleton := order{files: []string{file}, begin: file, skeleton: true, instruction: fmt.Sprintf(
			"This is too long for one reply. Write only the skeleton of %s, in one fenced block: its imports, constants and types, "+
				"and every function with its signature, a one-line comment and the body `%s`. Keep each function's job small.",
			file, stubBodies[lang.Language(file)])}
		if err := d.askPart(ctx, "skeleton/"+file, "outlining "+file, skeleton, edit.Target{AllowStubs: true}); err != nil {
			return err
		}
	}
	for _, file := range long {
		if err := d.fill(ctx, file); err != nil {
			return err
		}
	}
	d.forms = append(d.forms, "skeleton and sections")
	rest := slices.DeleteFunc(slices.Clone(d.task.Files), func(file string) bool { return slices.Contains(long, file) })
	if len(rest) == 0 {
		return nil
	}
	d.refused = nil
	err := d.writeFiles(ctx, "rest", rest)
	if refused, ok := errors.AsType[*refusal](err); ok && refused.cause == audit.CauseNoChange {
		return nil
	}
	return err
}

// fill asks for the file's stubs one by one, until it has none.
func (d *draft) fill(ctx context.Context, file string) error {
	for section := 1; ; section++ {
		source, err := d.tree.Read(file)
		if err != nil {
			return &refusal{audit.CauseBadEdit, "the reply did not write " + file}
		}
		all := lang.Scan(file, source)
		next := slices.IndexFunc(all, func(def lang.Def) bool { return def.Stub })
		if next < 0 {
			return nil
		}
		if most := d.run.Settings.Limits.Sections; section > most {
			return &refusal{audit.CauseBadEdit, fmt.Sprintf("%s has more than %d functions (limits.sections): use fewer", file, most)}
		}
		name := all[next].Name
		o := order{files: []string{file}, begin: file, focus: name, instruction: fmt.Sprintf(
			"Write the real body of `%s` in %s. Reply with one fenced block that holds only that definition, and any import that it needs.", name, file)}
		part := fmt.Sprintf("section%d/%s", section, file)
		if err := d.askPart(ctx, part, "writing "+name, o, edit.Target{Only: []string{name}}); err != nil {
			return err
		}
	}
}

// askPart asks again for one part, so that a bad reply does not cost the parts before it.
func (d *draft) askPart(ctx context.Context, part, what string, o order, target edit.Target) error {
	d.refused = nil
	for try := 1; ; try++ {
		q := d.question(fmt.Sprintf("%s/%d", part, try), what)
		q.Draw += try - 1
		err := d.ask(ctx, q, o, target)
		refused, ok := errors.AsType[*refusal](err)
		if !ok || try >= d.run.Settings.Limits.Retries {
			return err
		}
		d.refused = &audit.Attempt{Cause: refused.cause, Refusal: refused.reason}
	}
}
