package syntax

import (
	"bytes"
	"go/ast"
	"go/format"
	goparser "go/parser"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/imports"

	"github.com/pullwright/pullwright/internal/repofs"
)

// fixImports does the work of goimports on a tree. That tool cannot: it reads the disk and runs the
// go command. Only the import declarations change. It reports false if src does not parse.
func fixImports(tree repofs.Tree, file, src, eol string) (string, bool) {
	fset := token.NewFileSet()
	f, err := goparser.ParseFile(fset, file, src, goparser.ParseComments)
	if err != nil {
		return src, false
	}
	start, end := importSpan(fset, f)
	if !mendImports(fset, f, newResolver(tree, file, f)) {
		return src, true
	}
	block, err := importBlock(fset, f)
	if err != nil {
		return src, true
	}
	return src[:start] + strings.ReplaceAll(block, "\n", eol) + src[end:], true
}

func mendImports(fset *token.FileSet, f *ast.File, r *resolver) (changed bool) {
	missing := qualifiers(f)
	var unused []*ast.ImportSpec
	for _, spec := range f.Imports {
		name, _ := r.nameOf(spec)
		if missing[name] == nil && name != "_" && name != "." && name != "C" {
			unused = append(unused, spec)
		}
	}
	for _, spec := range f.Imports {
		name, _ := r.nameOf(spec)
		delete(missing, name)
	}
	var added []imported
	unexplained := false
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		if r.declared(name) {
			continue
		}
		mayBind := func(spec *ast.ImportSpec) bool {
			_, sure := r.nameOf(spec)
			return !sure && strings.Contains(spec.Path.Value, name)
		}
		if found, ok := r.find(name, missing[name]); ok && !slices.ContainsFunc(unused, mayBind) {
			added = append(added, found)
		} else {
			unexplained = true
		}
	}
	for _, spec := range unused {
		// Another module's package may have any name, so it may be the one that is unexplained.
		if _, sure := r.nameOf(spec); sure || !unexplained {
			i := importOf(spec)
			changed = astutil.DeleteNamedImport(fset, f, i.alias, i.path) || changed
		}
	}
	for _, i := range added {
		changed = astutil.AddNamedImport(fset, f, i.alias, i.path) || changed
	}
	return changed
}

type imported struct{ alias, path string }

func importOf(spec *ast.ImportSpec) imported {
	var i imported
	i.path, _ = strconv.Unquote(spec.Path.Value)
	if spec.Name != nil {
		i.alias = spec.Name.Name
	}
	return i
}

// qualifiers maps each x of an x.Y, where the file does not declare x, to its Ys.
func qualifiers(f *ast.File) map[string][]string {
	found := map[string][]string{}
	ast.Inspect(f, func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if x, ok := selector.X.(*ast.Ident); ok && x.Obj == nil {
				found[x.Name] = append(found[x.Name], selector.Sel.Name)
			}
		}
		return true
	})
	return found
}

// importSpan runs from the end of the package's name to the end of the last import, or of a comment
// on that line.
func importSpan(fset *token.FileSet, f *ast.File) (start, end int) {
	last := f.Name.End()
	for _, decl := range f.Decls {
		if d, ok := decl.(*ast.GenDecl); ok && d.Tok == token.IMPORT {
			last = d.End()
		}
	}
	for _, group := range f.Comments {
		if group.Pos() >= last && fset.Position(group.Pos()).Line == fset.Position(last).Line {
			last = group.End()
		}
	}
	return fset.Position(f.Name.End()).Offset, fset.Position(last).Offset
}

// importBlock is the text of f's import span, sorted and grouped.
func importBlock(fset *token.FileSet, f *ast.File) (string, error) {
	var printed bytes.Buffer
	if err := format.Node(&printed, fset, f); err != nil {
		return "", err
	}
	src, err := imports.Process("file.go", printed.Bytes(), &imports.Options{FormatOnly: true, Comments: true, TabIndent: true, TabWidth: 8})
	if err != nil {
		return "", err
	}
	fset = token.NewFileSet()
	if f, err = goparser.ParseFile(fset, "file.go", src, goparser.ParseComments); err != nil {
		return "", err
	}
	start, end := importSpan(fset, f)
	return string(src[start:end]), nil
}
