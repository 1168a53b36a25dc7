package syntax

import (
	_ "embed"
	"go/ast"
	goparser "go/parser"
	"go/token"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
)

//go:generate go run stdlib_gen.go

// stdlibIndex has a line for each standard package: its path, then what it exports.
//
//go:embed stdlib.txt
var stdlibIndex string

var stdlib = sync.OnceValue(func() map[string][]string {
	exports := map[string][]string{}
	for line := range strings.Lines(stdlibIndex) {
		fields := strings.Fields(line)
		exports[fields[0]] = fields[1:]
	}
	return exports
})

// resolver finds the packages that one Go file could mean.
type resolver struct {
	tree     repofs.Tree
	file     string
	syntax   *ast.File
	root     string // the folder of go.mod
	module   string
	requires []string
	siblings func() []*ast.File
}

func newResolver(tree repofs.Tree, file string, f *ast.File) *resolver {
	r := &resolver{tree: tree, file: file, syntax: f, root: moduleRoot(tree, path.Dir(file))}
	src, _ := read(tree, path.Join(r.root, "go.mod"))
	if mod, err := modfile.ParseLax("go.mod", src, nil); err == nil && mod.Module != nil {
		r.module = mod.Module.Mod.Path
		for _, require := range mod.Require {
			if !require.Indirect {
				r.requires = append(r.requires, require.Mod.Path)
			}
		}
	}
	r.siblings = sync.OnceValue(func() []*ast.File { return r.parseDir(path.Dir(file), true) })
	return r
}

func moduleRoot(tree repofs.Tree, dir string) string {
	for ; dir != "." && dir != "/"; dir = path.Dir(dir) {
		if _, ok := tree.Stat(path.Join(dir, "go.mod")); ok {
			break
		}
	}
	return dir
}

func (r *resolver) parseDir(dir string, withTests bool) []*ast.File {
	var files []*ast.File
	for _, file := range goFiles(r.tree, dir) {
		if file == r.file || !withTests && strings.HasSuffix(file, "_test.go") {
			continue
		}
		src, _ := read(r.tree, file)
		if f, _ := goparser.ParseFile(token.NewFileSet(), file, src, 0); f != nil && f.Scope != nil {
			files = append(files, f)
		}
	}
	return files
}

// declared reports whether another file of the package declares name.
func (r *resolver) declared(name string) bool {
	return slices.ContainsFunc(r.siblings(), func(f *ast.File) bool {
		return f.Name.Name == r.syntax.Name.Name && f.Scope.Lookup(name) != nil
	})
}

var pathDecoration = lazy.MustCompile(`^go-|[.-].*`)
var majorVersion = lazy.MustCompile(`/v\d+$`)

func assumedName(importPath string) string {
	return pathDecoration.ReplaceAllString(path.Base(majorVersion.ReplaceAllString(importPath, "")), "")
}

// nameOf is the name that an import binds, and whether that is more than a guess.
func (r *resolver) nameOf(spec *ast.ImportSpec) (string, bool) {
	i := importOf(spec)
	if i.alias != "" {
		return i.alias, true
	}
	if rest, ok := strings.CutPrefix(i.path+"/", r.module+"/"); ok {
		for _, file := range goFiles(r.tree, path.Join(r.root, rest)) {
			src, _ := read(r.tree, file)
			f, err := goparser.ParseFile(token.NewFileSet(), file, src, goparser.PackageClauseOnly)
			if err == nil && f.Name.Name != "main" && !strings.HasSuffix(file, "_test.go") {
				return f.Name.Name, true
			}
		}
	}
	_, standard := stdlib()[i.path]
	return assumedName(i.path), standard
}

// find looks for a package called name that exports symbols: among the imports of sibling files,
// then in the standard library, the module and the module's requirements.
func (r *resolver) find(name string, symbols []string) (imported, bool) {
	if slices.ContainsFunc(symbols, func(s string) bool { return !token.IsExported(s) }) {
		return imported{}, false
	}
	for _, sibling := range r.siblings() {
		for _, spec := range sibling.Imports {
			i := importOf(spec)
			exports, standard := stdlib()[i.path]
			if i.alias == name || i.alias == "" && assumedName(i.path) == name {
				if (!standard || containsAll(exports, symbols)) && !r.isOwn(i.path) {
					return i, true
				}
			}
		}
	}
	candidates := append(r.inStdlib(name, symbols), r.inModule(name, symbols)...)
	for _, module := range r.requires {
		if assumedName(module) == name {
			candidates = append(candidates, module)
		}
	}
	if len(candidates) == 0 {
		return imported{}, false
	}
	return imported{path: candidates[0]}, true
}

// isOwn reports whether importing importPath would make the package import itself.
func (r *resolver) isOwn(importPath string) bool {
	return importPath == r.importPath(path.Dir(r.file)) && !strings.HasSuffix(r.syntax.Name.Name, "_test")
}

func (r *resolver) importPath(dir string) string {
	if r.root == "." {
		return path.Join(r.module, dir)
	}
	return r.module + strings.TrimPrefix(dir, r.root)
}

func (r *resolver) inStdlib(name string, symbols []string) []string {
	var found []string
	for importPath, exports := range stdlib() {
		if assumedName(importPath) == name && containsAll(exports, symbols) {
			found = append(found, importPath)
		}
	}
	slices.Sort(found)
	// Where two packages fit, the secure one comes first only if the code seems to need it.
	secure := slices.Contains(symbols, "Read") || qualifiers(r.syntax)["http"] != nil
	if len(found) > 1 && !secure && (found[0] == "crypto/rand" || found[0] == "html/template") {
		return found[1:]
	}
	return found
}

func (r *resolver) inModule(name string, symbols []string) []string {
	if r.module == "" {
		return nil
	}
	dirs := []string{r.root}
	for _, file := range list(r.tree, func(file string) bool { return assumedDir(file) == name }) {
		if dir := path.Dir(file); !slices.Contains(dirs, dir) && moduleRoot(r.tree, dir) == r.root {
			dirs = append(dirs, dir)
		}
	}
	var found []string
	for _, dir := range dirs {
		if !r.mayImport(dir) {
			continue
		}
		files := r.parseDir(dir, false)
		lacks := func(symbol string) bool {
			return !slices.ContainsFunc(files, func(f *ast.File) bool { return f.Name.Name == name && f.Scope.Lookup(symbol) != nil })
		}
		if name != "main" && !slices.ContainsFunc(symbols, lacks) {
			found = append(found, r.importPath(dir))
		}
	}
	return found
}

func assumedDir(file string) string {
	if !strings.HasSuffix(file, ".go") {
		return ""
	}
	return assumedName(path.Dir(file))
}

func (r *resolver) mayImport(dir string) bool {
	slashed := "/" + dir + "/"
	if r.isOwn(r.importPath(dir)) || strings.Contains(slashed, "/vendor/") || strings.Contains(slashed, "/testdata/") {
		return false
	}
	internal := strings.LastIndex(slashed, "/internal/")
	return internal < 0 || strings.HasPrefix("/"+r.file, slashed[:internal+1])
}

func containsAll(all, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(s string) bool { return !slices.Contains(all, s) })
}
