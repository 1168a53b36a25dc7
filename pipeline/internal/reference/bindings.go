package reference

import (
	"cmp"
	"go/parser"
	"go/token"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
	"github.com/pullwright/pullwright/pipeline/internal/syntax"
)

// binding is a name that an import brings into a file: a module, or with name a member of one.
type binding struct{ local, module, name string }

var (
	pythonImport = lazy.MustCompile(`(?m)^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|[^\n#;]+)`)
	scriptImport = lazy.MustCompile(`\bimport\s+(?:type\s+)?([\w$\s,*{}]+?)\s*from\s*['"]([^'"]+)|\b(?:const|let|var|import)\s+([\w$]+|\{[^}]*\})\s*=\s*require\(\s*['"]([^'"]+)`)
	importedName = lazy.MustCompile(`(?:type\s+)?([\w$.*]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?`)
)

func bindings(file string, source []byte) []binding {
	switch libraries.Language(file) {
	case libraries.Go:
		return goBindings(file, source)
	case libraries.Python:
		return pythonBindings(string(source))
	}
	return scriptBindings(string(source))
}

func goBindings(file string, source []byte) (all []binding) {
	f, _ := parser.ParseFile(token.NewFileSet(), file, string(source), parser.ImportsOnly) // a broken file gives what could be read
	for _, spec := range f.Imports {
		b := binding{module: strings.Trim(spec.Path.Value, "\"`")}
		if b.local = syntax.GoPackageName(b.module); spec.Name != nil {
			b.local = spec.Name.Name
		}
		all = append(all, b)
	}
	return all
}

func pythonBindings(source string) (all []binding) {
	for _, m := range pythonImport.FindAllStringSubmatch(source, -1) {
		for _, name := range importedName.FindAllStringSubmatch(m[2], -1) {
			top, _, _ := strings.Cut(name[1], ".")
			switch {
			case m[1] != "":
				all = append(all, binding{cmp.Or(name[2], name[1]), m[1], name[1]})
			case name[2] != "":
				all = append(all, binding{name[2], name[1], ""})
			default:
				all = append(all, binding{top, top, ""})
			}
		}
	}
	return all
}

func scriptBindings(source string) (all []binding) {
	for _, m := range scriptImport.FindAllStringSubmatch(source, -1) {
		module := m[2] + m[4]
		whole, named, _ := strings.Cut(m[1]+m[3], "{")
		for _, name := range importedName.FindAllStringSubmatch(whole, -1) {
			all = append(all, binding{cmp.Or(name[2], name[1]), module, ""})
		}
		for _, name := range importedName.FindAllStringSubmatch(named, -1) {
			all = append(all, binding{cmp.Or(name[2], name[1]), module, name[1]})
		}
	}
	return all
}
