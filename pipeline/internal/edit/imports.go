package edit

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// imported is one name that an import statement binds.
type imported struct {
	module  string
	spec    string // as written: "a as b", or in Go `name "path"`
	binding string // the name in this file; "" if there is none
	listed  bool   // one of a list: from m import a, b; import {a, b} from "m"
	from    item
}

var (
	pythonFrom  = lazy.MustCompile(`(?s)^from\s+(\S+)\s+import\b(.*)`)
	scriptNames = lazy.MustCompile(`^(?:import(?:\s+type\b)?|const|let|var)?([^{"=]*?)(?:\{([^}]*)\})?\s*(?:from\s*|=?\s*require\()?("+)`)
	goVersion   = lazy.MustCompile(`[/.]v\d+$`)
	lastName    = lazy.MustCompile(`[\pL\pN_$]*$`)
)

func (c *code) imports() []imported {
	var all []imported
	for _, it := range c.items {
		switch {
		case it.Kind != lang.Import:
		case c.language == lang.Go && it.Body > 0:
			for _, member := range it.members() {
				all = append(all, goImport(member))
			}
		case c.language == lang.Go:
			all = append(all, goImport(it))
		case c.language == lang.Python:
			all = append(all, pythonImports(it)...)
		default:
			all = append(all, scriptImports(it)...)
		}
	}
	return all
}

func goImport(it item) imported {
	quote := strings.IndexByte(it.masked(), lang.InString)
	if quote < 0 { // a broken line above can shift what counts as a string
		return imported{spec: strings.TrimPrefix(it.source(), "import "), from: it}
	}
	end := strings.LastIndexByte(it.masked(), lang.InString) + 1
	alias := strings.Trim(strings.TrimPrefix(it.masked()[:quote], "import"), " \t\n\x01")
	i := imported{module: strings.Trim(it.source()[quote:end], "\"`"), binding: strings.Trim(alias, "._"), from: it}
	i.spec = strings.TrimSpace(alias + " " + it.source()[quote:end])
	if alias == "" {
		i.binding = lastName.FindString(goVersion.ReplaceAllString(i.module, ""))
	}
	return i
}

func pythonImports(it item) []imported {
	var all []imported
	code := strings.NewReplacer("(", " ", ")", " ", "\\", " ").Replace(it.masked())
	code, _, _ = strings.Cut(code, ";")
	if m := pythonFrom.FindStringSubmatch(code); m != nil {
		for _, spec := range splitList(m[2]) {
			all = append(all, imported{m[1], spec, lastName.FindString(spec), true, it})
		}
		return all
	}
	if code, ok := strings.CutPrefix(code, "import"); ok {
		for _, spec := range splitList(code) {
			words := strings.Fields(spec)
			binding, _, _ := strings.Cut(words[len(words)-1], ".")
			all = append(all, imported{words[0], spec, binding, false, it})
		}
	}
	return all
}

func scriptImports(it item) []imported {
	m := scriptNames.FindStringSubmatchIndex(it.masked())
	if m == nil {
		return []imported{{module: squeeze(it.source()), from: it}}
	}
	module := strings.Trim(it.source()[m[6]:m[7]], "\"'`")
	var all []imported
	for _, spec := range splitList(it.masked()[m[2]:m[3]]) {
		all = append(all, imported{module, spec, lastName.FindString(spec), false, it})
	}
	if m[4] >= 0 {
		for _, spec := range splitList(it.masked()[m[4]:m[5]]) {
			all = append(all, imported{module, spec, lastName.FindString(spec), true, it})
		}
	}
	if len(all) == 0 {
		return []imported{{module: module, from: it}}
	}
	return all
}

func splitList(masked string) []string {
	var specs []string
	for spec := range strings.SplitSeq(strings.ReplaceAll(masked, "\x01", " "), ",") {
		if !blank(spec) {
			specs = append(specs, strings.Join(strings.Fields(spec), " "))
		}
	}
	return specs
}

func (i imported) same(other imported) bool {
	bare := func(module string) string { return strings.TrimPrefix(module, "node:") }
	return bare(i.module) == bare(other.module) && i.spec == other.spec && i.listed == other.listed
}

// replacedIn reports whether c, whose imports are given, has the import or binds its name otherwise.
func (i imported) replacedIn(c *code, given []imported) bool {
	return c.has(i.binding) || slices.ContainsFunc(given, func(other imported) bool {
		return other.same(i) || i.binding != "" && other.binding == i.binding
	})
}

// neededBy reports whether a new version of the file would break, or act differently, without the import.
func (i imported) neededBy(c *code) bool {
	if i.binding == "" || i.module == "__future__" || path.Base(c.path) == "__init__.py" && c.defines() {
		return len(c.imports()) == 0 || i.module == "__future__"
	}
	name := i.binding
	if c.language == lang.Go {
		name += "."
	}
	return slices.ContainsFunc(c.items, func(it item) bool {
		return !it.isPreamble() && slices.ContainsFunc(findPart(it.masked(), name), func(at int) bool { return at == 0 || it.masked()[at-1] != '.' })
	})
}

// addImports is the text of c with every import that it lacks.
func addImports(c *code, wanted []imported) string {
	have := c.imports()
	for n, i := range wanted {
		if slices.ContainsFunc(have, i.same) {
			continue
		}
		s := importSplice(c, i, wanted[n:])
		c = parseCode(c.path, c.text[:s.from]+s.text+c.text[s.to:])
		// A name can be bound only once, so the import that it had before must go.
		for _, other := range c.imports() {
			if other.binding == i.binding && i.binding != "" && !other.same(i) && (c.language != lang.Python || other.listed) && !slices.ContainsFunc(wanted, other.same) {
				c = parseCode(c.path, withoutImport(c, other))
				break
			}
		}
		have = c.imports()
	}
	return c.text
}

func withoutImport(c *code, i imported) string {
	it := i.from
	siblings := slices.DeleteFunc(c.imports(), func(other imported) bool { return other.from.Code != it.Code })
	if len(siblings) == 1 {
		return c.text[:it.Start] + strings.TrimPrefix(c.text[it.End:], "\n")
	}
	spec := regexp.QuoteMeta(i.spec)
	at := regexp.MustCompile(`\b` + spec + `\s*,\s*|,\s*` + spec + `\b`).FindStringIndex(it.masked())
	if at == nil {
		return c.text
	}
	return c.text[:it.Code+at[0]] + c.text[it.Code+at[1]:]
}

// importSplice adds one import: to a list from the same module, or after the others.
func importSplice(c *code, i imported, wanted []imported) splice {
	if c.language == lang.Go {
		return goImportSplice(c, i)
	}
	have := c.imports()
	for _, other := range have {
		typeOnly := func(i imported) bool { return strings.HasPrefix(i.from.source(), "import type") }
		if it := other.from; i.listed && other.listed && other.module == i.module && other.binding != "" && i.binding != "" && typeOnly(i) == typeOnly(other) {
			return splice{it.Code, it.End, extendList(it.source(), it.masked(), []string{i.spec})}
		}
	}
	statement := i.from.reindented(i.from.Code, i.from.End, "", c.unit)
	if slices.ContainsFunc(i.from.in.imports(), func(other imported) bool {
		return other.from.Code == i.from.Code && (slices.ContainsFunc(have, other.same) || !slices.ContainsFunc(wanted, other.same))
	}) {
		statement = i.alone(c.language)
	}
	last := -1
	for last+1 < len(c.items) && c.items[last+1].isPreamble() && (i.module != "__future__" || c.items[last+1].Kind != lang.Import) {
		last++
	}
	if last >= 0 {
		gap := "\n"
		if c.items[last].Kind != lang.Import {
			gap = "\n\n"
		}
		return splice{c.items[last].End, c.items[last].End, gap + statement}
	}
	gap := "\n\n"
	if len(c.items) > 0 && c.items[0].Kind == lang.Import {
		gap = "\n"
	} else if len(c.items) > 0 && c.language == lang.Python && c.items[0].isDefinition() {
		gap = "\n\n\n"
	}
	return splice{headerEnd(c), headerEnd(c), statement + gap}
}

// alone is a statement that imports only i.
func (i imported) alone(language string) string {
	spec := i.spec
	switch {
	case language == lang.Python && i.listed:
		return "from " + i.module + " import " + spec
	case language == lang.Python:
		return "import " + spec
	case i.listed:
		spec = "{ " + spec + " }"
	}
	m := scriptNames.FindStringSubmatchIndex(i.from.masked())
	source := i.from.source()
	if strings.HasPrefix(source, "import") {
		return source[:m[2]] + " " + spec + " from " + source[m[6]:]
	}
	return source[:m[2]] + " " + spec + " = require(" + source[m[6]:]
}

// extendList adds names at the end of a statement's list, in the list's own layout.
func extendList(source, mask string, names []string) string {
	end := len(mask)
	if i := strings.IndexAny(mask, "})"); i >= 0 {
		end = i
	}
	last := len(strings.TrimRight(mask[:end], " \t\n,;\x01"))
	separator := ", "
	if line := strings.LastIndexByte(mask[:last], '\n'); line >= 0 && end < len(mask) {
		separator = ",\n" + indentOf(source[line+1:])
		if comma := strings.IndexByte(mask[last:end], ','); comma >= 0 { // keep a comment beside its name
			last = len(strings.TrimRight(mask[:end], " \t\n"))
			var added string
			for _, name := range names {
				added += separator[1:] + name + ","
			}
			return source[:last] + added + source[last:]
		}
	}
	if len(names) == 0 {
		return source
	}
	if strings.HasSuffix(mask[:last], "{") {
		separator = " "
	}
	return source[:last] + separator + strings.Join(names, ", ") + source[last:]
}

// goImportSplice keeps a group sorted, and the standard library apart from other modules.
func goImportSplice(c *code, i imported) splice {
	standard := func(i imported) bool { first, _, _ := strings.Cut(i.module, "/"); return !strings.Contains(first, ".") }
	have := slices.DeleteFunc(c.imports(), func(other imported) bool { return other.module == "C" })
	if len(have) == 0 {
		at := 0
		for _, it := range c.items {
			if it.isPreamble() {
				at = it.End
			}
		}
		if at == 0 {
			return splice{0, 0, "import " + i.spec + "\n\n"}
		}
		return splice{at, at, "\n\nimport " + i.spec}
	}
	near, before := have[0], true
	for _, other := range have {
		if standard(other) == standard(i) && (other.module < i.module || standard(near) != standard(i)) || standard(other) && !standard(i) && standard(near) {
			near, before = other, standard(other) == standard(i) && other.module >= i.module
		}
	}
	gap := "\n\t"
	if standard(near) != standard(i) {
		gap = "\n\n\t"
	}
	it := near.from
	own, grouped := it.source(), !strings.HasPrefix(it.source(), "import")
	if !grouped {
		own = strings.TrimSpace(strings.TrimPrefix(own, "import"))
	}
	both := own + gap + i.spec
	if before {
		both = i.spec + gap + own
	}
	if !grouped {
		both = "import (\n\t" + both + "\n)"
	}
	return splice{it.Code, it.End, both}
}
