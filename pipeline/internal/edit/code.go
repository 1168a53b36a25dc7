package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// code is scanned source: a file, or a block of a reply.
type code struct {
	*source.File
	unit  string // one step of indentation, or "" if it has none
	items []*item
	flat  []*item // the items and their members

	overloads bool            // some of its functions may have overloads
	squeezed  map[string]bool // see repeats
}

// item is a statement, with the code that it is part of.
type item struct {
	lang.Node
	in       *code
	parent   *item
	children []*item
	key      string // identifies it among its neighbours, or is "" if nothing does
	squeezed string // see plain
}

func parseCode(name, text string) *code {
	c := &code{File: lang.Read(name, text)}
	c.unit, c.items = blockUnit(c.Mask), c.wrap(c.Nodes(), nil)
	return c
}

// blockUnit is the step by which masked code indents its blocks. Lines that continue a statement
// do not count, as they may be aligned with anything.
func blockUnit(mask string) string {
	var kept []string
	continued := false
	for line := range strings.Lines(mask) {
		code := source.Trim(line)
		if code == "" || code[0] == source.InDirective {
			continue
		}
		if !continued && !strings.ContainsAny(code[:1], ".?:&|+*") {
			kept = append(kept, line)
		}
		continued = strings.ContainsAny(code[len(code)-1:], `,\+-*/&=.(`)
	}
	return indentUnit(kept)
}

func (c *code) wrap(nodes []lang.Node, parent *item) []*item {
	items := make([]*item, len(nodes))
	for i, n := range nodes {
		it := &item{Node: n, in: c, parent: parent, key: cmp.Or(n.Key, strings.TrimSpace(n.Own+" "+n.Variant))}
		if n.Key == "" && n.Name == "" {
			it.key = ""
		}
		items[i], c.flat, c.overloads = it, append(c.flat, it), c.overloads || n.Overloads
		it.children = c.wrap(n.Members, it)
	}
	return items
}

// under lists the members of an item or, for nil, the statements of the file.
func (c *code) under(parent *item) []*item {
	if parent == nil {
		return c.items
	}
	return parent.children
}

func (c *code) has(name string) bool {
	return name != "" && slices.ContainsFunc(c.flat, func(it *item) bool { return it.Name == name })
}

// repeats reports whether c has an item with the same code.
func (c *code) repeats(it *item) bool {
	if c.squeezed == nil {
		c.squeezed = map[string]bool{}
		for _, own := range c.flat {
			c.squeezed[own.plain()] = true
		}
	}
	return c.squeezed[it.plain()]
}

// filter is a new slice of the elements that pass a test.
func filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, it := range all {
		if keep(it) {
			kept = append(kept, it)
		}
	}
	return kept
}

// narrow is filter, unless no element passes.
func narrow[T any](all []T, keep func(T) bool) []T {
	if kept := filter(all, keep); len(kept) > 0 {
		return kept
	}
	return all
}

// defines reports whether c has a function, a class or the like.
func (c *code) defines() bool { return slices.ContainsFunc(c.flat, (*item).isDefinition) }

// source is the item's code, with its decorators but not its doc comment.
func (it *item) source() string { return it.in.Text[it.Code:it.End] }
func (it *item) masked() string { return it.in.Mask[it.Code:it.End] }

func (it *item) comment() string    { return it.in.Text[it.Start:it.Code] }
func (it *item) hasComment() bool   { return !blank(it.comment()) }
func (it *item) decorators() string { return squeeze(it.in.Text[it.Code:it.Head]) }

// head is all that tells a definition from its namesakes, but for its body.
func (it *item) head() string { return it.decorators() + squeeze(it.Signature) }

func (it *item) shortName() string { return it.Name[strings.LastIndexByte(it.Name, '.')+1:] }

// title is what a message calls the item.
func (it *item) title() string { return cmp.Or(it.Name, it.Key, it.Signature) }

// indent is that of the line on which the item's code starts.
func (it *item) indent() string {
	return indentOf(it.in.Text[strings.LastIndexByte(it.in.Text[:it.Code], '\n')+1 : it.Code])
}

func (it *item) isDefinition() bool {
	return it.Name != "" && !it.IsVariable() || it.Kind == lang.Group || it.Kind == lang.Namespace || it.Test
}

func (it *item) isPreamble() bool {
	return it.Kind == lang.Package || it.Kind == lang.Import || it.Kind == lang.Docstring
}

// isLoose reports a statement that nothing identifies but its text.
func (it *item) isLoose() bool { return it.Kind == lang.Statement && it.key == "" }

// isFiller reports a statement that only stands where a body must have one.
func (it *item) isFiller() bool {
	word := source.Trim(it.masked())
	return word == "pass" || word == "..." || word == ";"
}

var testFunction = lazy.MustCompile(`^(?:[tT]est(?:$|[^a-z])|Benchmark|Fuzz|Example)`)

func (it *item) isTest() bool {
	return it.Test || it.isDefinition() && testFunction.MatchString(it.shortName())
}

// within reports whether the item lies inside one that passes a test.
func (it *item) within(test func(*item) bool) bool {
	for it = it.parent; it != nil; it = it.parent {
		if test(it) {
			return true
		}
	}
	return false
}

// plain is the item's code without spacing.
func (it *item) plain() string {
	if it.squeezed == "" {
		it.squeezed = squeeze(it.source())
	}
	return it.squeezed
}

func (it *item) sameCode(other *item) bool { return it.plain() == other.plain() }

// uses reports whether code, outside comments and strings, has a name as a whole word.
func uses(mask, name string) bool { return name != "" && len(findPart(mask, name)) > 0 }

// reindented is the text between two offsets of an item, moved to another indentation and unit. Its
// first line has no indentation. Lines inside strings are data and stay, except in docstrings.
func (it *item) reindented(from, to int, indent, unit string) string {
	var b strings.Builder
	c, own, at := it.in, it.indent(), from
	for line := range strings.Lines(c.Text[from:to]) {
		rest, ok := strings.CutPrefix(line, own)
		switch {
		case at == from:
			b.WriteString(strings.TrimLeft(line, " \t"))
		case !ok || blank(line) || c.Mask[at] == source.InDirective || c.Mask[at-1] == lang.InString && !it.inDocstring(at):
			b.WriteString(line)
		default:
			b.WriteString(indent + convertIndent(indentOf(rest), c.unit, unit) + strings.TrimLeft(rest, " \t"))
		}
		at += len(line)
	}
	return b.String()
}

func (it *item) inDocstring(at int) bool {
	return it.Doc[0] < at && at < it.Doc[1] || it.Kind == lang.Docstring ||
		slices.ContainsFunc(it.children, func(child *item) bool { return child.Code <= at && at < child.End && child.inDocstring(at) })
}

// splice replaces the text between two offsets.
type splice struct {
	from, to int
	text     string
}

// applySplices reports false if two of them overlap.
func applySplices(s string, splices []splice) (string, bool) {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var b strings.Builder
	at := 0
	for _, sp := range splices {
		if sp.from < at {
			return s, false
		}
		b.WriteString(s[at:sp.from] + sp.text)
		at = sp.to
	}
	return b.String() + s[at:], true
}

func (c *code) spliced(splices ...splice) *code {
	if len(splices) == 0 {
		return c
	}
	text, _ := applySplices(c.Text, splices)
	return parseCode(c.Path, text)
}
