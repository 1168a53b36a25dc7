// Package golang describes Go.
package golang

import (
	"context"
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/toolchain"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var lexicon = source.Lexicon{LineComment: "//", BlockComments: true, Quotes: []source.Quote{
	{Open: `"`, Close: `"`}, {Open: "'", Close: "'"}, {Open: "`", Close: "`", Raw: true, Lines: true},
}}

var _ = source.Register(&source.Language{
	Name: "go", Title: "Go", Extensions: []string{".go"}, Tags: []string{"golang"}, Use: source.Program,
	TestFor:  testFor,
	TestName: lazy.MustCompile(`_test\.go$`),
	Mask:     lexicon.Mask, Split: split, Sound: sound, StubBody: `panic("not implemented")`,
	CodeStart: lazy.MustCompile(`^\s*(?:func [\w(]|package \w+$|import (?:\w+ )?["(]|(?:const|var) (?:\w.*=|\($)|type \w+.*[={]|\w+ := \S)`),
	Imports:   imports, ImportGroup: importGroup, SpacedImports: true, ImportBlock: "import (\n\t%s\n)", Modules: modules, Standard: standard,
	Check: check, Manifest: manifest,
	Tools: []source.Tool{toolchain.Go},
})

func sound(f *source.File) bool {
	_, err := parser.ParseFile(token.NewFileSet(), "", packagePrefix(f.Mask)+f.Text, parser.SkipObjectResolution)
	return err == nil
}

func check(_ context.Context, file string, src []byte) ([]source.Finding, error) {
	_, err := parser.ParseFile(token.NewFileSet(), file, src, parser.SkipObjectResolution)
	var errs scanner.ErrorList
	if !errors.As(err, &errs) {
		return nil, err
	}
	var findings []source.Finding
	for _, e := range errs {
		findings = append(findings, source.Finding{Line: source.LineAt(src, e.Pos.Offset), Message: e.Msg})
	}
	return findings, nil
}

var majorVersion = lazy.MustCompile(`[/.]v\d+$`)

func imports(f *source.File, n source.Node) []source.Imported {
	masked := f.Mask[n.Code:n.End]
	from, to := strings.IndexByte(masked, source.InString), strings.LastIndexByte(masked, source.InString)+1
	if from < 0 || n.Body > 0 { // a group's members are imports themselves
		return nil
	}
	alias, quoted := source.Trim(strings.TrimPrefix(masked[:from], "import")), f.Text[n.Code+from:n.Code+to]
	i := source.Imported{Module: strings.Trim(quoted, "\"`"), Spec: strings.TrimSpace(alias + " " + quoted), Binding: strings.Trim(alias, "._")}
	if i.Alone = "import " + i.Spec; alias == "" && i.Module != "C" {
		i.Binding = source.LastWord(majorVersion.ReplaceAllString(i.Module, ""))
	}
	return []source.Imported{i}
}

func importGroup(module string, _ func(string) bool) int {
	first, _, _ := strings.Cut(module, "/")
	switch {
	case module == "C": // it stands by itself, under the C code
		return -1
	case strings.Contains(first, "."):
		return 1
	}
	return 0
}

func modules(f *source.File, found func(string, int)) {
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, f.Path, f.Text, parser.ImportsOnly) // the syntax check reports errors
	for _, spec := range file.Imports {
		module, _ := strconv.Unquote(spec.Path.Value)
		found(module, fset.Position(spec.Pos()).Offset)
	}
}

var standardRoots = source.Set(`C archive bufio builtin bytes cmp compress container context crypto database debug embed encoding
	errors expvar flag fmt go hash html image index io iter log maps math mime net os path plugin reflect regexp runtime
	simd slices sort strconv strings structs sync syscall testing text time unicode unique unsafe uuid weak`)

func standard(module string) bool {
	first, _, _ := strings.Cut(module, "/")
	return standardRoots[first]
}

func manifest(file string) func(string) source.Manifest {
	if path.Base(file) != "go.mod" {
		return nil
	}
	return func(content string) (m source.Manifest) {
		if name := modfile.ModulePath([]byte(content)); name != "" {
			m.Names = []string{name}
		}
		mod, err := modfile.Parse(file, []byte(content), nil)
		if err != nil { // a newer Go may have directives that this parser lacks
			if mod, err = modfile.ParseLax(file, []byte(content), nil); err != nil {
				return m
			}
		}
		for _, require := range mod.Require {
			m.Dependencies = append(m.Dependencies, source.Dependency{Name: require.Mod.Path, Version: require.Mod.Version, Indirect: require.Indirect})
		}
		for _, replace := range mod.Replace {
			m.Folders = append(m.Folders, replace.New.Path)
		}
		return m
	}
}

func testFor(dir, stem, _ string, _ func() string) string { return path.Join(dir, stem+"_test.go") }
