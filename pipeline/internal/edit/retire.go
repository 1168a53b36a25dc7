package edit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// retire prepares a file for a block that carries out the request's renames and removals. Merging
// deletes nothing, so the old names must be gone before it starts.
func (w *workspace) retire(f *file, old, reply *code) *code {
	if w.lenient() {
		return old
	}
	old = w.retitled(old, reply)
	for i := 0; i < len(old.all()); i++ {
		it := old.all()[i]
		if name := w.successor(old, reply, it); name != "" {
			f.retired = append(f.retired, it.Name)
			old = relisted(renamed(it, name), it.Name, name)
		}
	}
	if f.partial {
		return old
	}
	rest, gone := old, []string(nil)
	for {
		missing := omitted(rest, reply)
		i := slices.IndexFunc(missing, func(it item) bool { return w.isDropped(reply, it) })
		if i >= 0 {
			gone = append(gone, missing[i].Name)
			rest = relisted(without(missing[i]), missing[i].Name, "")
		} else if len(gone) > 0 && (len(missing) == 0 && overlaps(rest, reply) || repeatsDefinition(rest, reply)) {
			f.retired = append(f.retired, gone...)
			return withoutImports(rest, func(i imported) bool { return i.neededBy(old) && !i.neededBy(rest) })
		} else {
			return old
		}
	}
}

// overlaps reports whether a block has some of the file, and so is more than an addition to it.
func overlaps(old, reply *code) bool {
	return slices.ContainsFunc(reply.items, func(r item) bool {
		return r.Kind == lang.Import || r.key() != "" && slices.ContainsFunc(old.items, func(it item) bool { return it.key() == r.key() })
	})
}

// gives reports whether a block has a definition, which as a method may come without its class.
func (c *code) gives(name string) bool {
	short := name[strings.LastIndexByte(name, '.')+1:]
	return c.has(name) || c.language != lang.Go && short != name &&
		slices.ContainsFunc(c.items, func(it item) bool { return it.isOrphan() && it.shortName() == short })
}

// successor is the requested new name of a definition, if the block has that in place of the old.
func (w *workspace) successor(old, reply *code, it item) string {
	if it.Name == "" || it.isPreamble() || reply.gives(it.Name) {
		return ""
	}
	name := w.intent.NewName(it.Name)
	if name == "" && lang.IsTest(old.path) {
		name = w.intent.Retitled(it.shortName())
	}
	if full := strings.TrimSuffix(it.Name, it.shortName()) + name; name == "" || old.has(full) || !reply.gives(full) {
		return ""
	}
	return name
}

// isDropped reports whether the request asks for a definition, which the block omits, to go.
func (w *workspace) isDropped(reply *code, it item) bool {
	if lang.IsTest(it.in.path) && it.isTest() {
		return slices.ContainsFunc(w.intent.Removed, func(name string) bool { return strings.Contains(it.masked(), name+"(") && uses(it.masked(), name) })
	}
	if it.Name == "" || it.isPreamble() || reply.gives(it.Name) || !w.intent.Drops(it.in.path, it.Name) {
		return false
	}
	if slices.ContainsFunc(reply.imports(), func(i imported) bool { return i.binding == it.Name }) {
		return true
	}
	name := w.intent.NewName(it.Name)
	return !(imported{binding: it.Name}).neededBy(reply) && (name == "" || uses(reply.mask, name))
}

var (
	testFunction = lazy.MustCompile(`^(?:[tT]est(?:$|[^a-z])|Benchmark|Fuzz|Example)`)
	testTitle    = lazy.MustCompile(`\b(?:describe|it|test)\(\s*['"` + "`" + `](.+?)['"` + "`" + `]\s*,`)
)

func (it item) isTest() bool {
	return it.isDefinition() && testFunction.MatchString(it.shortName()) || testCall.MatchString(it.source())
}

// retitled gives tests such as it("calc sums") the titles that the block has for them.
func (w *workspace) retitled(old, reply *code) *code {
	var splices []splice
	for _, m := range testTitle.FindAllStringSubmatchIndex(old.text, -1) {
		title := old.text[m[2]:m[3]]
		if now := w.intent.Retitled(title); now != title && strings.Contains(reply.text, now) && !strings.Contains(reply.text, title) {
			splices = append(splices, splice{m[2], m[3], now})
		}
	}
	return old.spliced(splices...)
}

func (c *code) spliced(splices ...splice) *code {
	if len(splices) == 0 {
		return c
	}
	text, _ := applySplices(c.text, splices)
	return parseCode(c.path, text)
}

// renamed is the file with another name on a definition, on its comment and on a Go type's methods.
func renamed(it item, name string) *code {
	c, was := it.in, it.shortName()
	var splices []splice
	first := func(in string, from, to int) {
		if found := findPart(in[from:to], was); len(found) > 0 {
			splices = append(splices, splice{from + found[0], from + found[0] + len(was), name})
		}
	}
	first(c.text, it.Start, it.Code)
	first(c.mask, it.Head, it.End)
	for _, method := range c.items {
		if c.language == lang.Go && strings.HasPrefix(method.Name, it.Name+".") {
			first(c.mask, method.Head, method.End)
		}
	}
	return c.spliced(splices...)
}

// without is the file less an item, its comment and the blank lines on one side of it.
func without(it item) *code {
	const space = " \t\n"
	before, after := it.in.text[:it.Start], it.in.text[it.End:]
	own := len(strings.TrimRight(before, " \t"))
	gap := after[:len(after)-len(strings.TrimLeft(after, space))]
	if line := strings.LastIndexByte(gap, '\n') + 1; !blank(after) && len(gap)-line >= len(it.indent()) {
		return it.in.spliced(splice{own, it.End + line, ""})
	}
	return it.in.spliced(splice{len(strings.TrimRight(before, space)), it.End, ""})
}

// relisted renames a name in the file's list of exports or, given no new name, takes it out.
func relisted(c *code, was, name string) *code {
	entry := regexp.MustCompile(`([{\[(,])(\s*)(['"]?)` + regexp.QuoteMeta(was) + `(['"]?)(\s*[}\])]|\s*,)`)
	for _, it := range c.items {
		if it.key() != exportList && it.Name != "__all__" {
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

// withoutStaleImports takes out the imports of renamed or removed names that a block has stopped using.
func (w *workspace) withoutStaleImports(old, reply *code, text string) string {
	if !slices.ContainsFunc(old.imports(), func(i imported) bool { return w.intent.Drops("", i.binding) }) {
		return text
	}
	c := parseCode(old.path, text)
	return withoutImports(c, func(i imported) bool {
		return w.intent.Drops("", i.binding) && i.neededBy(old) && !i.neededBy(c) && !slices.ContainsFunc(reply.imports(), i.same)
	}).text
}

// withoutImports leaves Go alone, whose imports are mended after every edit.
func withoutImports(c *code, stale func(imported) bool) *code {
	for n := len(c.imports()) - 1; n >= 0 && c.language != lang.Go; n-- {
		if all := c.imports(); n < len(all) && all[n].binding != "" && stale(all[n]) {
			text := withoutImport(c, all[n])
			if all[n].from.Start == 0 {
				text = strings.TrimLeft(text, "\n")
			}
			c = parseCode(c.path, text)
		}
	}
	return c
}

// checkRetired refuses a reply that takes a function away and leaves a call of it in the same file.
func (f *file) checkRetired() error {
	for _, name := range f.retired {
		c := parseCode(f.path, f.text)
		if name == "" || c.has(name) || slices.ContainsFunc(c.imports(), func(i imported) bool { return i.binding == name }) {
			continue
		}
		call := regexp.MustCompile(`(?:^|[^.\w$])` + regexp.QuoteMeta(name) + `\(`)
		for _, it := range c.items {
			if it.shortName() != name && call.MatchString(it.masked()) && !slices.ContainsFunc(it.members(), func(m item) bool { return m.shortName() == name }) {
				return fmt.Errorf("%s: %s is gone, but %q still calls it: change that too", f.path, name, firstOf(lines(it.source())))
			}
		}
	}
	return nil
}
