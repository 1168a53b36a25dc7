package edit

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

var mayBeEmpty = set("__init__.py py.typed .gitkeep .keep .nojekyll")

// write applies a code block: as the whole file, or as definitions to merge into it.
func (w *workspace) write(f *file, o op) (text, form string, err error) {
	body := o.body
	if o.heading != "" && (strings.Contains("\n"+f.text, "\n"+o.heading+"\n") || isProse(fileExt(f.path)) && strings.HasPrefix(o.heading, "# ") && f.text == "") {
		body = o.heading + "\n" + body
	}
	body = join(trimBlankLines(lines(body)))
	if !f.exists && mayBeEmpty[path.Base(f.path)] && blank(body) {
		return "", formWhole, nil
	}
	if f.exists && blank(f.text) && blank(body) {
		return f.text, formWhole, nil
	}
	if blank(body) {
		return "", "", errors.New("the code block is empty: send the code")
	}
	if slices.Equal(lines(body), trimBlankLines(lines(f.original.text))) && f.exists {
		return f.text, formWhole, nil
	}
	if !f.exists && f.partial && f.original.text != "" {
		return "", "", errPartial
	}
	if err := w.checkElision(f, body); err != nil {
		return "", "", err
	}
	if lang.Language(f.path) != "" {
		text, form, err = w.writeCode(f, body)
	} else {
		form = formWhole
		text, err = writeOther(f, o, body)
	}
	if err == nil && form == formWhole && !blank(f.text) { // blank lines at either end are the file's own
		all := lines(f.text)
		start := slices.IndexFunc(all, func(line string) bool { return !blank(line) })
		text = join(slices.Concat(all[:start], trimBlankLines(lines(text)), all[len(trimEnd(all)):]))
	}
	return text, form, err
}

var errPartial = errors.New("you have not seen all of this file, so do not rewrite it: use search/replace")

// writeOther replaces a file that has no definitions to merge by.
func writeOther(f *file, o op, body string) (string, error) {
	if _, repeated := f.versions[""]; repeated {
		return "", errors.New("the reply has two different versions of the file: send one")
	}
	f.versions[""] = body
	switch {
	case blank(f.text):
	case o.form == formReplace:
		return "", fmt.Errorf("search block %d is empty: put in it the lines to replace, or to add after", o.number)
	case f.partial:
		return "", errPartial
	default:
		if err := checkShrinkage(f.text, body); err != nil {
			return "", err
		}
	}
	return f.tabbed(body), nil
}

// checkShrinkage refuses what is more likely a part of a file than its new content.
func checkShrinkage(old, body string) error {
	count := func(s string) int { return len(slices.DeleteFunc(lines(s), blank)) }
	if before, after := count(old), count(body); before >= 10 && after*2 < before {
		return fmt.Errorf("the block has %d lines but the file has %d: send the whole file, or use search/replace", after, before)
	}
	return nil
}

func (w *workspace) writeCode(f *file, body string) (text, form string, err error) {
	old, reply := parseCode(f.path, f.text), withoutProse(parseCode(f.path, body))
	if len(reply.items) == 0 && !mayBeEmpty[path.Base(f.path)] {
		return "", "", errors.New("the block holds no code: send the code")
	}
	if len(old.items) == 0 {
		return header(old, reply) + dedented(reply), formWhole, f.checkVersions(reply)
	}
	if len(f.versions) > 0 && echoes(parseCode(f.path, f.original.text), reply) {
		return f.text, formDefinitions, nil
	}
	reply = withoutExamples(old, reply)
	if err := f.checkVersions(reply); err != nil {
		return "", "", err
	}
	retired := w.retire(f, old, reply)
	text, form, err = w.combine(f, retired, reply)
	// Only a block that is plainly meant as the whole file can take documentation away.
	if err == nil && (form != formWhole || !repeatsDefinition(retired, reply)) {
		text = documented(retired, text)
	}
	return w.withoutStaleImports(old, reply, text), form, err
}

// combine takes a block as the whole file if that loses nothing, and merges it otherwise.
func (w *workspace) combine(f *file, old, reply *code) (text, form string, err error) {
	if !f.partial && !w.ignoresStubs(old, reply) && isWhole(old, reply) {
		text, err = whole(old, reply)
		return text, formWhole, err
	}
	text, err = w.merge(old, reply)
	if !f.partial && (err != nil || !parseCode(f.path, text).sound()) {
		if mended, ok := w.mend(old, reply); ok {
			return mended, formWhole, nil
		}
	}
	return text, formDefinitions, err
}

func dedented(c *code) string {
	if len(c.items) == 0 || c.items[0].indent() == "" {
		return c.text
	}
	return c.items[0].reindented(0, len(c.text), "", c.unit)
}

// echoes reports a block that only repeats what the file held.
func echoes(original, reply *code) bool {
	return !slices.ContainsFunc(reply.items, func(it item) bool { return !slices.ContainsFunc(original.all(), it.sameCode) })
}

// checkVersions refuses a block that changes a function which an earlier block changed differently.
func (f *file) checkVersions(reply *code) error {
	original := parseCode(f.path, f.original.text).all()
	given := map[string]string{}
	for _, it := range reply.all() {
		if it.Kind != lang.Function && it.Kind != lang.Method || repeatable(it) || it.Stub || slices.ContainsFunc(original, it.sameCode) {
			continue
		}
		given[it.key()] = squeeze(strings.ReplaceAll(it.masked(), "\x01", ""))
		if earlier, ok := f.versions[it.key()]; ok && earlier != given[it.key()] {
			return twoVersions(it)
		}
	}
	for key, version := range given {
		f.versions[key] = version
	}
	f.versions[""] = ""
	return nil
}

func twoVersions(it item) error {
	return fmt.Errorf("the reply has two different versions of %s: send one", it.key())
}

// repeatable reports a definition whose name may rightly occur several times.
func repeatable(it item) bool {
	return it.shortName() == "_" || it.Name == "init" && it.in.language == lang.Go || strings.HasSuffix(it.Variant, "overload")
}
