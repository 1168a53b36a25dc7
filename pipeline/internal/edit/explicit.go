package edit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// This file carries out `DELETE path name` and `RENAME path old -> new`.

// redefine deletes or renames a definition of a file.
func (f *file) redefine(o op) (string, error) {
	old := f.code(f.text)
	found, err := old.named(o.name)
	if err != nil {
		return "", err
	}
	was := found[0].shortName()
	if o.form == formRename {
		name := o.to[strings.LastIndexByte(o.to, '.')+1:]
		if len(wordsOf(name)) != 1 || len(name)-len(wordsOf(name)[0]) > 1 || found[0].Name == "" {
			return "", fmt.Errorf("cannot rename %s to %q: give a plain name, or use search/replace", found[0].title(), text.Line(o.to, 60))
		}
		if old.has(strings.TrimSuffix(found[0].Name, was) + name) {
			return "", fmt.Errorf("cannot rename %s: %s exists already", found[0].Name, name)
		}
		f.retired = append(f.retired, found[0].Name)
		f.renamings = append(f.renamings, renaming{was, name, found[0].Kind == lang.Method})
		return relisted(renamed(found, name), found[0].Name, name).Text, nil
	}
	var splices []splice
	for _, it := range found {
		splices = append(splices, removal(it))
	}
	for i := 1; i < len(splices); i++ { // neighbours may claim the same blank lines
		splices[i].from = max(splices[i].from, splices[i-1].to)
	}
	f.retired = append(f.retired, found[0].Name)
	now := relisted(old.spliced(splices...), found[0].Name, "")
	for n := len(now.imports(nil)) - 1; n >= 0; n-- {
		if all := now.imports(nil); n < len(all) && all[n].namedIn(old) && !all[n].namedIn(now) {
			now = withoutImport(all[n])
		}
	}
	return now.Text, nil
}

// named finds the definition with a name, or a test with a title, and its other parts: its prototype,
// its accessors, its blocks of methods. A name may leave out its classes, and give the types of its parameters.
func (c *code) named(name string) ([]*item, error) {
	bare, parameters, _ := strings.Cut(strings.NewReplacer("::", ".", "#", ".").Replace(name), "(")
	bare = strings.TrimSpace(bare)
	found := filter(c.flat, func(it *item) bool {
		title := strings.Trim(name, `"'`)
		return it.Name != "" && strings.HasSuffix("."+it.Name, "."+bare) || it.Key != "" && (it.Key == title || strings.HasSuffix(it.Key, "("+title+")"))
	})
	found = narrow(found, func(it *item) bool { return it.Name == bare })
	if wanted := "(" + squeeze(parameters); parameters != "" {
		found = narrow(found, func(it *item) bool {
			return strings.HasPrefix(it.Params, wanted) || strings.Contains(squeeze(it.Signature), wanted)
		})
	}
	switch {
	case !c.Language.HasDefinitions():
		return nil, errors.New("its definitions cannot be found by name: use search/replace")
	case len(found) == 0:
		return nil, fmt.Errorf("it has no definition named %q: check the name, or use search/replace", text.Line(name, 60))
	}
	for _, it := range found[1:] {
		first := found[0]
		if it.Name != first.Name || it.Key != "" || it.Repeatable && it.Variant == "" || it.Overloads && it.Params != first.Params ||
			it.holder() != first.holder() || it.Local {
			return nil, fmt.Errorf("%q could be %s or %s: give its class or the types of its parameters, or use search/replace",
				text.Line(name, 60), text.Line(first.title()+first.Params, 80), text.Line(it.title()+it.Params, 80))
		}
	}
	return found, nil
}

// renamed is the file with another name on a definition, in its comment, and on the methods that are written outside it.
func renamed(found []*item, name string) *code {
	c, was := found[0].in, found[0].shortName()
	var splices []splice
	first := func(in string, from, to int) {
		if at := findPart(in[from:to], was); len(at) > 0 {
			splices = append(splices, splice{from + at[0], from + at[0] + len(was), name})
		}
	}
	for _, it := range found {
		first(c.Text, it.Start, it.Code)
		first(c.Mask, it.Head, it.End)
	}
	for _, it := range c.flat {
		if it.owner() == found[0].Own || it.Own == was && slices.Contains(found, it.parent) { // or a constructor
			first(c.Mask, it.Head, it.End)
		}
	}
	return c.spliced(splices...)
}

// removal takes out an item, its comment and the blank lines on one side of it.
func removal(it *item) splice {
	const space = " \t\n"
	before, after := it.in.Text[:it.Start], strings.TrimPrefix(it.in.Text[it.End:], ",")
	end := len(it.in.Text) - len(after)
	if it.in.Language.Indented && it.parent != nil && (len(it.parent.children) == 1 || it.Local) && strings.HasSuffix(source.TrimRight(it.in.Mask[:it.Start]), ":") &&
		len(indentOf(firstOf(trimBlankLines(lines(after))))) < len(it.indent()) {
		return splice{it.Start, end, it.indent() + "pass"} // a block cannot be empty
	}
	gap := after[:len(after)-len(strings.TrimLeft(after, space))]
	closes := source.Nesting((strings.TrimLeft(after, space) + " ")[0]) < 0
	if line := strings.LastIndexByte(gap, '\n') + 1; !blank(after) && !closes && len(gap)-line >= len(it.indent()) {
		return splice{len(strings.TrimRight(before, " \t")), end + line, ""}
	}
	return splice{len(strings.TrimRight(before, space)), end, ""}
}

// relisted renames a name in the file's list of exports or, given no new name, takes it out.
func relisted(c *code, was, name string) *code {
	entry := regexp.MustCompile(`([{\[(,])(\s*)(['"]?)` + regexp.QuoteMeta(was) + `(['"]?)(\s*[}\])]|\s*,)`)
	for _, it := range c.items {
		if was == "" || it.key != source.ExportList && it.Name != "__all__" {
			continue
		}
		m := entry.FindStringSubmatchIndex(it.source())
		switch {
		case m == nil:
		case name != "":
			return c.spliced(splice{it.Code + m[7], it.Code + m[8], name})
		case it.source()[m[1]-1] == ',':
			next := len(it.source()) - len(strings.TrimLeft(it.source()[m[1]:], " \t\n"))
			return c.spliced(splice{it.Code + m[6], it.Code + next, ""})
		case it.source()[m[0]] == ',':
			return c.spliced(splice{it.Code + m[0], it.Code + m[9], ""})
		default:
			return c.spliced(splice{it.Code + m[4], it.Code + m[9], ""})
		}
	}
	return c
}

// checkRetired refuses a reply that takes a function away and leaves a call of it in the same file.
func (f *file) checkRetired() error {
	if len(f.retired) == 0 {
		return nil
	}
	c := f.code(f.text)
	for _, name := range f.retired {
		if name == "" || slices.ContainsFunc(c.flat, func(it *item) bool { return it.shortName() == name }) ||
			slices.ContainsFunc(c.imports(nil), func(i imported) bool { return i.Binding == name }) {
			continue
		}
		call := regexp.MustCompile(`(?:^|[^.:>\w$])` + regexp.QuoteMeta(name) + `\(`)
		for _, it := range c.items {
			if it.Kind != lang.Import && call.MatchString(it.masked()) {
				return fmt.Errorf("%s: %s is gone, but %q still calls it: change that too", f.path, name, firstOf(lines(it.source())))
			}
		}
	}
	return nil
}
