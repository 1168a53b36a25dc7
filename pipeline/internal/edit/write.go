package edit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var mayBeEmpty = source.Set("__init__.py py.typed .gitkeep .keep .nojekyll")

// write applies a code block: as the whole file, or as definitions to merge into it.
func (w *workspace) write(f *file, o op) (text, form string, err error) {
	body := o.body
	if o.heading != "" && (strings.Contains("\n"+f.text, "\n"+o.heading+"\n") || isProse(f.path) && strings.HasPrefix(o.heading, "# ") && f.text == "") {
		body = o.heading + "\n" + body
	}
	body = join(trimBlankLines(f.withoutNumbers(lines(body))))
	switch {
	case blank(body) && (!f.exists && mayBeEmpty[path.Base(f.path)] || f.exists && blank(f.text)):
		return f.text, formWhole, nil
	case blank(body):
		return "", "", errors.New("the code block is empty: send the code")
	case f.exists && slices.Equal(lines(body), trimBlankLines(lines(f.original.text))):
		return f.text, formWhole, nil
	case !f.exists && f.partial && f.original.text != "":
		return "", "", errPartial
	}
	if h, ok := asHunk(lines(f.text), lines(body)); ok {
		text, err = patch(f, []hunk{h})
		return text, formDiff, err
	}
	if err := cmp.Or(checkMarkers(f, body), w.checkElision(f, body)); err != nil {
		return "", "", err
	}
	if lang.Language(f.path) != "" {
		text, form, err = w.writeCode(f, body)
	} else {
		form = formWhole
		text, err = writeText(f, o, body)
	}
	if err == nil && form == formWhole && !blank(f.text) { // blank lines at either end are the file's own
		all := lines(f.text)
		start := slices.IndexFunc(all, func(line string) bool { return !blank(line) })
		text = join(slices.Concat(all[:start], trimBlankLines(lines(text)), all[len(trimEnd(all)):]))
	}
	return text, form, err
}

var errPartial = errors.New("you have not seen all of this file, so do not rewrite it: use search/replace")

// writeText replaces a file that has no definitions to merge by, or adds to a list.
func writeText(f *file, o op, body string) (string, error) {
	had := map[string]bool{}
	for _, line := range lines(f.text) {
		had[line] = !blank(line)
	}
	if lang.Of(f.path).Use == source.List && !blank(f.text) && o.form != formReplace && !slices.ContainsFunc(lines(body), func(line string) bool { return had[line] }) {
		return join(trimEnd(lines(f.text))) + body, nil
	}
	if _, repeated := f.versions[""]; repeated {
		return "", errors.New("the reply has two different versions of the file: send one")
	}
	f.versions[""] = body
	switch prose := isProse(f.path); {
	case blank(f.text):
	case o.form == formReplace:
		return "", fmt.Errorf("search block %d is empty: put in it the lines to replace, or to add after", o.number)
	case f.partial && !o.filled:
		return "", errPartial
	default:
		if line := lostLine(textLines(f.text, 0, len(f.text), prose, nil), textLines(body, 0, len(body), prose, nil), lang.Of(f.path)); line != "" {
			return "", errLost(line)
		}
	}
	return f.tabbed(body), nil
}

func (w *workspace) writeCode(f *file, body string) (text, form string, err error) {
	old, reply := f.code(f.text), withoutProse(parseCode(f.path, body))
	if len(reply.items) == 0 && !mayBeEmpty[path.Base(f.path)] {
		return "", "", errors.New("the block holds no code: send the code")
	}
	if len(old.items) == 0 {
		return header(old, reply) + dedented(reply), formWhole, f.checkVersions(old, reply)
	}
	original := old
	if f.text != f.original.text {
		original = f.code(f.original.text)
	}
	if len(f.versions) > 0 && !slices.ContainsFunc(reply.items, func(it *item) bool { return !original.repeats(it) }) {
		return f.text, formDefinitions, nil // it only repeats what the file held
	}
	reply = withoutExamples(old, reply)
	if err := f.checkVersions(original, reply); err != nil {
		return "", "", err
	}
	isWhole := false
	if !f.partial && !w.ignoresStubs(old, reply) {
		text, isWhole, err = w.asWhole(old, reply)
	}
	if form = formWhole; err == nil && !isWhole {
		form = formDefinitions
		text, err = w.merge(old, reply)
	}
	// Only a block that is plainly meant as the whole file can take documentation away.
	if err == nil && text != old.Text && (!isWhole || !newCover(old, reply).trusted) {
		text = documented(old, f.code(text))
	}
	if err == nil && w.Rejected != nil {
		text = w.withoutRejected(original, reply, f.code(text)).Text
	}
	return text, form, err
}

func dedented(c *code) string {
	if len(c.items) == 0 || c.items[0].indent() == "" {
		return c.Text
	}
	return c.items[0].reindented(0, len(c.Text), "", c.unit)
}

// checkVersions refuses a block that changes a function which an earlier block changed differently.
func (f *file) checkVersions(original, reply *code) error {
	given := map[string]string{}
	for _, it := range reply.flat {
		if !it.IsFunction() || it.Repeatable || it.Stub || it.Local || original.repeats(it) {
			continue
		}
		id := it.Name + it.Variant + it.Params + it.decorators()
		if it.parent != nil {
			id += it.parent.key
		}
		given[id] = squeeze(strings.ReplaceAll(it.masked(), "\x01", ""))
		if earlier, ok := f.versions[id]; ok && earlier != given[id] {
			return twoVersions(it)
		}
	}
	for id, version := range given {
		f.versions[id] = version
	}
	f.versions[""] = ""
	return nil
}
