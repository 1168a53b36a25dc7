package edit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// imported is one name that an import statement brings in.
type imported struct {
	source.Imported
	from *item
}

// imports lists those of a container or, for nil, of the file.
func (c *code) imports(parent *item) []imported {
	var all []imported
	for _, it := range c.under(parent) {
		if it.Kind != lang.Import || c.Language.Imports == nil {
			continue
		}
		for _, i := range c.Language.Imports(c.File, it.Node) {
			all = append(all, imported{i, it})
		}
		all = append(all, c.imports(it)...)
	}
	return all
}

func (i imported) same(other imported) bool {
	return i.Module == other.Module && i.Spec == other.Spec && i.Form == other.Form
}

func (c *code) hasImport(i imported) bool { return slices.ContainsFunc(c.imports(nil), i.same) }

// replacedIn reports whether c, whose imports are given, has the import or binds its name otherwise.
func (i imported) replacedIn(c *code, given []imported) bool {
	return c.has(i.Binding) || slices.ContainsFunc(given, func(other imported) bool { return other.same(i) || other.displaces(i) })
}

// displaces reports whether both bind a name that can be bound only once.
func (i imported) displaces(other imported) bool {
	return i.Binding != "" && other.Binding == i.Binding && !other.same(i) && !other.Rebinds
}

// namedIn reports whether code, but for its imports, has the name that the import binds.
func (i imported) namedIn(c *code) bool {
	return i.Binding != "" && slices.ContainsFunc(c.items, func(it *item) bool {
		return !it.isPreamble() && slices.ContainsFunc(findPart(it.masked(), i.Binding), func(at int) bool { return at == 0 || it.masked()[at-1] != '.' })
	})
}

// twin finds a container of an earlier version of the file.
func (c *code) twin(container *item) *item {
	if container == nil {
		return nil
	}
	found := filter(c.flat, func(it *item) bool { return it.key == container.key && it.Name == container.Name && it.IsContainer() })
	if len(found) == 0 {
		return nil
	}
	return narrow(found, func(it *item) bool { return it.Signature == container.Signature })[0]
}

// addImports is c with every import that a container of it, or for nil the file, lacks.
func (w *workspace) addImports(c *code, container *item, wanted []imported) *code {
	have := c.imports(c.twin(container))
	for n, i := range wanted {
		if slices.ContainsFunc(have, i.same) {
			continue
		}
		c = c.spliced(w.importSplice(c, c.twin(container), i, wanted[n:]))
		have = c.imports(c.twin(container))
		if at := slices.IndexFunc(have, func(old imported) bool { return i.displaces(old) && !slices.ContainsFunc(wanted, old.same) }); at >= 0 {
			c = withoutImport(have[at])
			have = c.imports(c.twin(container))
		}
	}
	return c
}

// withoutRejected drops from now the rejected imports of old that the reply leaves out and nothing uses.
func (w *workspace) withoutRejected(old, reply, now *code) *code {
	for _, i := range old.imports(nil) {
		if !w.Rejected(old.Path, 1+strings.Count(old.Text[:i.from.Code], "\n")) || reply.hasImport(i) || i.namedIn(now) {
			continue
		}
		if have := now.imports(nil); slices.ContainsFunc(have, i.same) {
			now = withoutImport(have[slices.IndexFunc(have, i.same)])
		}
	}
	return now
}

func withoutImport(i imported) *code {
	it, c := i.from, i.from.in
	if len(c.Language.Imports(c.File, it.Node)) == 1 {
		if it.Start == 0 || strings.HasSuffix(c.Text[:it.Start], "\n\n") && strings.HasPrefix(c.Text[it.End:], "\n\n") {
			return c.spliced(splice{it.Start, len(c.Text) - len(strings.TrimLeft(c.Text[it.End:], "\n")), ""})
		}
		return c.spliced(splice{it.Start, min(it.End+1, len(c.Text)), ""})
	}
	spec := regexp.QuoteMeta(i.Spec)
	at := regexp.MustCompile(`\b` + spec + `\s*,\s*|,\s*` + spec + `\b`).FindStringIndex(it.masked())
	if at == nil {
		return c
	}
	return c.spliced(splice{it.Code + at[0], it.Code + at[1], ""})
}

// importSplice adds one import: to a list from the same module, or as a statement in its group.
func (w *workspace) importSplice(c *code, parent *item, i imported, wanted []imported) splice {
	have := c.imports(parent)
	for _, other := range have {
		if other.Listed && other.Module == i.Module && other.Form == i.Form && (i.Listed || i.Binding != "") {
			return listSplice(other.from, filter(have, func(o imported) bool { return o.from == other.from && o.Listed }), i.Spec)
		}
	}
	statement := i.Alone
	if together := filter(i.from.in.imports(i.from.parent), func(o imported) bool { return o.from == i.from }); i.from.Keyword == "" &&
		!slices.ContainsFunc(together, func(o imported) bool {
			return slices.ContainsFunc(have, o.same) || !slices.ContainsFunc(wanted, o.same)
		}) {
		statement = i.from.reindented(i.from.Code, i.from.End, "", c.unit)
	}
	group := func(i imported) int { return c.Language.ImportGroup(i.Module, w.existsOrIsFolder) }
	have = slices.CompactFunc(filter(have, func(o imported) bool { return group(o) >= 0 && !o.from.Conditional }), func(a, b imported) bool { return a.from == b.from })
	if len(have) == 0 {
		return firstImport(c, parent, statement)
	}
	near, before, apart := importPlace(have, i, group)
	it, gap := near.from, "\n"
	if apart {
		gap = "\n\n"
	}
	if c.Language.ImportBlock != "" && it.Keyword == "" {
		both := []string{near.Spec + c.Text[it.Code+len(source.TrimRight(it.masked())):it.End], i.Spec}
		if before {
			slices.Reverse(both)
		}
		return splice{it.Code, it.End, fmt.Sprintf(c.Language.ImportBlock, strings.Join(both, gap+"\t"))}
	}
	if it.Keyword != "" {
		statement = i.Spec
	}
	if statement = strings.ReplaceAll(statement, "\n", "\n"+it.indent()); before {
		return splice{it.Code, it.Code, statement + gap + it.indent()}
	}
	return splice{it.End, it.End, gap + it.indent() + statement}
}

func (w *workspace) existsOrIsFolder(name string) bool {
	return w.exists(name) || w.isFolder(name) || slices.ContainsFunc(w.Files, func(file string) bool { return file == name || inside(file, name) })
}

// importPlace chooses the statement that a new one goes beside, and whether a blank line sets them apart.
func importPlace(have []imported, i imported, group func(imported) int) (near imported, before, apart bool) {
	var runs [][]imported
	spaced, mixed := false, false
	for n, o := range have {
		adjacent := n > 0 && !strings.Contains(o.from.in.Text[have[n-1].from.End:o.from.Code], "\n\n")
		spaced, mixed = spaced || n > 0 && !adjacent, mixed || group(o) != group(have[0])
		switch {
		case group(o) != group(i):
		case adjacent && group(have[n-1]) == group(i):
			runs[len(runs)-1] = append(runs[len(runs)-1], o)
		default:
			runs = append(runs, []imported{o})
		}
	}
	l := i.from.in.Language
	// Imports that are there for their effect may depend on their order.
	effect := func(o imported) bool { return (l.Ordered || l.Runs) && o.Spec == "" }
	if len(runs) > 0 {
		slices.Reverse(runs) // of equal ones, the last
		run := slices.MaxFunc(runs, func(a, b []imported) int { return sharedStart(a, i) - sharedStart(b, i) })
		at := len(run)
		if len(run) > 1 || !effect(run[0]) && !effect(i) {
			at = sortedPlace(run, i)
		}
		return run[max(at-1, 0)], at == 0, false
	}
	at := len(have)
	for at > 0 && group(have[at-1]) > group(i) && !effect(have[at-1]) {
		at--
	}
	return have[max(at-1, 0)], at == 0, spaced || l.SpacedImports && !mixed
}

// sharedStart is the length of the longest start that a module has in common with one of a run.
func sharedStart(run []imported, i imported) int {
	longest := 0
	for _, o := range run {
		n := 0
		for n < min(len(o.Module), len(i.Module)) && o.Module[n] == i.Module[n] {
			n++
		}
		longest = max(longest, strings.LastIndexAny(i.Module[:n], "./:")+1)
	}
	return longest
}

// sortedPlace keeps a run of imports in whichever usual order it is in. In none, the place is its end.
func sortedPlace(run []imported, i imported) int {
	keyword := func(i imported) string { return firstWord.FindString(i.Alone) }
	path := func(i imported) string { return strings.Trim(i.Module, `<>"`) + "\x00" + i.Spec }
	lower := func(a, b imported) int { return strings.Compare(strings.ToLower(path(a)), strings.ToLower(path(b))) }
	exact := func(a, b imported) int { return strings.Compare(path(a), path(b)) }
	for _, order := range []func(a, b imported) int{
		func(a, b imported) int { return cmp.Or(strings.Compare(keyword(b), keyword(a)), exact(a, b)) }, // "import" before "from"
		func(a, b imported) int { return cmp.Or(strings.Compare(keyword(b), keyword(a)), lower(a, b)) },
		exact, lower,
	} {
		if slices.IsSortedFunc(run, order) {
			at, _ := slices.BinarySearchFunc(run, i, order)
			return at
		}
	}
	return len(run)
}

// firstImport puts a statement into a file or a container that has no other.
func firstImport(c *code, parent *item, statement string) splice {
	items, last := c.under(parent), -1
	for last+1 < len(items) && items[last+1].isPreamble() {
		last++
	}
	switch {
	case last >= 0:
		return splice{items[last].End, items[last].End, "\n\n" + items[last].indent() + statement}
	case len(items) == 0 && parent != nil:
		return splice{parent.Body, parent.Body, "\n" + statement}
	case len(items) == 0:
		return splice{len(c.Text), len(c.Text), statement + "\n"}
	case c.Language.Indented && items[0].isDefinition():
		statement += "\n"
	}
	return splice{items[0].Start, items[0].Start, items[0].indent() + statement + "\n\n"}
}

// listSplice adds a name to a statement's list: in its place if the list is sorted, and else at the end.
func listSplice(it *item, listed []imported, spec string) splice {
	for _, order := range []func(a, b string) int{strings.Compare, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }} {
		next := slices.IndexFunc(listed, func(o imported) bool { return order(o.Spec, spec) > 0 })
		if next < 0 || len(listed) < 2 || !slices.IsSortedFunc(listed, func(a, b imported) int { return order(a.Spec, b.Spec) }) {
			continue
		}
		entry := regexp.MustCompile(`(?:[{(,]|import)[\s\x01]*?(\n[ \t]*)?(` + regexp.QuoteMeta(listed[next].Spec) + `)[\s\x01]*(?:[,})]|$)`)
		if m := entry.FindStringSubmatchIndex(it.masked()); m != nil && m[2] >= 0 {
			return splice{it.Code + m[4], it.Code + m[4], spec + "," + it.masked()[m[2]:m[3]]}
		} else if m != nil {
			return splice{it.Code + m[4], it.Code + m[4], spec + ", "}
		}
	}
	return splice{it.Code, it.End, extendList(it.source(), it.masked(), []string{spec})}
}

// extendList adds names at the end of a statement's list, in the list's own layout.
func extendList(code, mask string, names []string) string {
	end := len(mask)
	if i := strings.IndexAny(mask, "})"); i >= 0 {
		end = i
	}
	last := len(strings.TrimRight(mask[:end], " \t\n,;\x01"))
	separator := ", "
	if line := strings.LastIndexByte(mask[:last], '\n'); line >= 0 && end < len(mask) {
		separator = ",\n" + indentOf(code[line+1:])
		if comma := strings.IndexByte(mask[last:end], ','); comma >= 0 { // keep a comment beside its name
			last = len(strings.TrimRight(mask[:end], " \t\n"))
			var added string
			for _, name := range names {
				added += separator[1:] + name + ","
			}
			return code[:last] + added + code[last:]
		}
	}
	if len(names) == 0 {
		return code
	}
	if strings.HasSuffix(mask[:last], "{") {
		separator = " "
	}
	return code[:last] + separator + strings.Join(names, ", ") + code[last:]
}
