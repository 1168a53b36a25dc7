package edit

import (
	goparser "go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// code is scanned source: a file, or a block of a reply.
type code struct {
	path, language string
	text, mask     string
	unit           string // one step of indentation, or "" if it has none
	items          []item
	flat           []item // the items and their members
}

// item is a statement, with the code that it is part of.
type item struct {
	lang.Node
	in       *code
	id       string // see key
	squeezed string
	children []item
}

func parseCode(name, text string) *code {
	c := &code{path: name, language: lang.Language(name), text: text, mask: string(lang.Mask(name, []byte(text)))}
	c.unit = indentUnit(blockLines(c.mask, c.language))
	c.items = c.wrap(lang.Split(name, []byte(text)))
	return c
}

// blockLines drops the lines that continue a statement, as they may be aligned with anything.
func blockLines(mask, language string) []string {
	var kept []string
	depth := 0
	for line := range strings.Lines(mask) {
		if depth <= 0 {
			kept = append(kept, line)
		}
		depth += opened(line)
		if language != lang.Python { // there, blocks nest within brackets
			last := strings.TrimRight(line, " \t\n\x01")
			if depth = 0; last != "" && !strings.ContainsAny(last[len(last)-1:], "{}[();") {
				depth = 1
			}
		}
	}
	return kept
}

func (c *code) wrap(nodes []lang.Node) []item {
	items := make([]item, len(nodes))
	for i, n := range nodes {
		it, at := item{Node: n, in: c}, len(c.flat)
		c.flat = append(c.flat, it)
		it.id, it.squeezed, it.children = it.identify(), squeeze(it.source()), c.wrap(n.Members)
		items[i], c.flat[at] = it, it
	}
	return items
}

// all lists the items and their members. Callers must not change the slice.
func (c *code) all() []item { return c.flat }

func (c *code) has(name string) bool {
	return name != "" && slices.ContainsFunc(c.flat, func(it item) bool { return it.Name == name })
}

// filter is a new slice of the items that pass a test.
func filter(items []item, keep func(item) bool) []item {
	var kept []item
	for _, it := range items {
		if keep(it) {
			kept = append(kept, it)
		}
	}
	return kept
}

// defines reports whether c has a function, a class or the like.
func (c *code) defines() bool {
	return slices.ContainsFunc(c.items, func(it item) bool { return it.isDefinition() || it.isOrphan() })
}

// classesWith lists the classes that have a method of this name.
func (c *code) classesWith(method string) []item {
	return filter(c.flat, func(class item) bool {
		return class.Kind == lang.Class && slices.ContainsFunc(class.members(), func(m item) bool { return m.Kind == lang.Method && m.shortName() == method })
	})
}

// sound reports whether the code is free of syntax errors, as far as can be told without running a program.
func (c *code) sound() bool {
	switch c.language {
	case lang.Go:
		text := c.text
		if len(c.items) == 0 || c.items[0].Kind != lang.Package {
			text = "package p;" + text
		}
		_, err := goparser.ParseFile(token.NewFileSet(), "", text, goparser.SkipObjectResolution)
		return err == nil
	case lang.Python:
		return lang.PlausiblePython([]byte(c.text))
	}
	loader := api.LoaderJSX
	if path.Ext(c.path) == ".tsx" {
		loader = api.LoaderTSX
	} else if c.language == lang.TypeScript {
		loader = api.LoaderTS
	}
	return len(api.Transform(c.text, api.TransformOptions{Loader: loader, LogLevel: api.LogLevelSilent}).Errors) == 0
}

func (it item) members() []item { return it.children }

// source is the item's code, with its decorators but not its doc comment.
func (it item) source() string { return it.in.text[it.Code:it.End] }
func (it item) masked() string { return it.in.mask[it.Code:it.End] }

func (it item) shortName() string { return it.Name[strings.LastIndexByte(it.Name, '.')+1:] }

// indent is that of the line on which the item's code starts.
func (it item) indent() string {
	return indentOf(it.in.text[strings.LastIndexByte(it.in.text[:it.Code], '\n')+1 : it.Code])
}

func (it item) isVariable() bool {
	return it.Kind == lang.Var || it.Kind == lang.Const || it.Kind == lang.Field
}

func (it item) isDefinition() bool {
	return it.Name != "" && !it.isVariable() || it.Kind == lang.Group || testCall.MatchString(it.source())
}

func (it item) isPreamble() bool {
	return it.Kind == lang.Package || it.Kind == lang.Import || it.Kind == lang.Docstring
}

// isLoose reports a statement that nothing identifies but its text.
func (it item) isLoose() bool { return it.Kind == lang.Statement && it.key() == "" }

const (
	mainGuard  = "the main block"
	exportList = "the list of exports"
)

var (
	guardStart   = lazy.MustCompile(`^if\s*\(?\s*(?:__name__\s*==|require\.main\s*==|import\.meta\.main)`)
	exportsStart = lazy.MustCompile(`^(?:module\.exports\s*=|export\s*\{[^}]*\};?$)`)
	// Tests, routes and handlers: a call that names itself with a string and takes a function.
	namedCall = lazy.MustCompile(`^([\w$.]+)\(\s*['"` + "`" + `](.*?)['"` + "`" + `]\s*,[^\n]*(?:=>|\bfunction\b)`)
	testCall  = lazy.MustCompile(`^(?:describe|it|test)\(`)
	printing  = lazy.MustCompile(`\b(?:print|pprint|console\.\w+|fmt\.Print\w*)\(|\bassert\b`)
)

// key identifies an item among those of its file or class, or is "" if nothing does.
func (it item) key() string { return it.id }

func (it item) identify() string {
	switch {
	case it.Name != "":
		return strings.TrimSpace(it.Name + " " + it.Variant)
	case it.Kind == lang.Docstring && it.in.language == lang.Python:
		return "the docstring"
	case it.Kind != lang.Statement:
		return ""
	case guardStart.MatchString(it.masked()):
		return mainGuard
	case exportsStart.MatchString(it.masked()):
		return exportList
	}
	if call := namedCall.FindStringSubmatch(it.source()); call != nil {
		return call[1] + "(" + call[2] + ")"
	}
	return ""
}

func (it item) sameCode(other item) bool { return it.squeezed == other.squeezed }

// uses reports whether code, outside comments and strings, has a name as a whole word.
func uses(mask, name string) bool { return name != "" && len(findPart(mask, name)) > 0 }

// reindented is the text between two offsets of an item, moved to another indentation and unit. Its
// first line has no indentation. Lines inside strings are data and stay, except in docstrings.
func (it item) reindented(from, to int, indent, unit string) string {
	var b strings.Builder
	c, own, at := it.in, it.indent(), from
	for line := range strings.Lines(c.text[from:to]) {
		rest, ok := strings.CutPrefix(line, own)
		switch {
		case at == from:
			b.WriteString(strings.TrimLeft(line, " \t"))
		case !ok || blank(line) || c.mask[at-1] == lang.InString && !c.inDocstring(at-1):
			b.WriteString(line)
		default:
			b.WriteString(indent + convertIndent(indentOf(rest), c.unit, unit) + strings.TrimLeft(rest, " \t"))
		}
		at += len(line)
	}
	return b.String()
}

func (c *code) inDocstring(at int) bool {
	before := strings.TrimRight(strings.TrimRight(c.mask[:at], `"`), "rRuU")
	code := strings.TrimRight(before, " \t\n\x01")
	return c.language == lang.Python && strings.HasSuffix(code, ":") && strings.Contains(before[len(code):], "\n")
}
