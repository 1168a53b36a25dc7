package python

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var (
	fromImport = lazy.MustCompile(`(?s)^from\s+(\S+)\s+import\b(.*)`)
	unwrap     = strings.NewReplacer("(", " ", ")", " ", "\\", " ")
)

func imports(f *source.File, n source.Node) []source.Imported {
	code, _, _ := strings.Cut(unwrap.Replace(f.Mask[n.Code:n.End]), ";")
	var all []source.Imported
	if m := fromImport.FindStringSubmatch(code); m != nil {
		for _, spec := range source.SplitList(m[2]) {
			all = append(all, source.Imported{
				Module: m[1], Spec: spec, Form: "from", Binding: source.LastWord(spec), Listed: spec != "*", Alone: "from " + m[1] + " import " + spec,
			})
		}
	} else if list, ok := strings.CutPrefix(code, "import"); ok {
		for _, spec := range source.SplitList(list) {
			words := strings.Fields(spec)
			binding, _, _ := strings.Cut(words[len(words)-1], ".")
			all = append(all, source.Imported{Module: words[0], Spec: spec, Binding: binding, Rebinds: true, Alone: "import " + spec})
		}
	}
	for i := range all { // these are there for their effect, or for other modules to import
		if all[i].Module == "__future__" || path.Base(f.Path) == "__init__.py" {
			all[i].Binding = ""
		}
	}
	return all
}

// importGroup follows PEP 8: the standard library, other libraries, then the project's own modules.
func importGroup(module string, exists func(string) bool) int {
	top, _, _ := strings.Cut(module, ".")
	switch {
	case top == "__future__":
		return 0
	case top == "":
		return 4
	case standard(module):
		return 1
	case slices.ContainsFunc([]string{top, top + ".py", "src/" + top, "lib/" + top}, exists):
		return 3
	}
	return 2
}

func isModule(module, file string) bool {
	return strings.HasSuffix("/"+strings.TrimSuffix(file, path.Ext(file)), "/"+strings.ReplaceAll(module, ".", "/"))
}

var (
	anyImport     = lazy.MustCompile(`(?m)(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^)]*\)|(?:\\\n|[^\n;])+)`)
	dynamicImport = lazy.MustCompile(`\b(?:import_module|__import__)\(\s*("+)\s*\)`)
	moduleName    = lazy.MustCompile(`^\w[\w.-]*$`)
)

// modules gives a.b for "from a import b".
func modules(f *source.File, found func(string, int)) {
	for _, m := range anyImport.FindAllStringSubmatchIndex(f.Mask, -1) {
		from := ""
		if m[2] >= 0 {
			from = f.Mask[m[2]:m[3]] + "."
		}
		for _, spec := range source.SplitList(unwrap.Replace(f.Mask[m[4]:m[5]])) {
			found(strings.TrimSuffix(from+strings.Fields(spec)[0], ".*"), m[4])
		}
	}
	for _, m := range dynamicImport.FindAllStringSubmatchIndex(f.Mask, -1) {
		if module := strings.Trim(f.Text[m[2]:m[3]], `'"`); moduleName.MatchString(module) {
			found(module, m[2])
		}
	}
}

// standardList names the top-level modules of Python 3.8 to 3.14.
//
//go:embed stdlib.txt
var standardList string

var standardRoots = sync.OnceValue(func() map[string]bool { return source.Set(standardList) })

func standard(module string) bool {
	top, _, _ := strings.Cut(module, ".")
	return standardRoots()[top]
}
