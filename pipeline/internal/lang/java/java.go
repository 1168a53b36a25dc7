// Package java describes Java.
package java

import (
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var lexicon = source.Lexicon{LineComment: "//", BlockComments: true, Quotes: []source.Quote{
	{Open: `"""`, Close: `"""`, Lines: true}, {Open: `"`, Close: `"`}, {Open: "'", Close: "'"},
}}

var _ = source.Register(&source.Language{
	Name: "java", Title: "Java", Extensions: []string{".java"}, Use: source.Program,
	TestFor:  testFor,
	TestName: lazy.MustCompile(`^Test[A-Z].*\.java$|[a-z0-9](Tests?|TestCase|IT)\.java$`),
	Mask:     lexicon.Mask, Split: source.Grammar{Length: length, Read: read}.Split,
	StubBody:  `throw new UnsupportedOperationException("not implemented");`,
	CodeStart: lazy.MustCompile(`^\s*(?:(?:package|import) [\w. *]+;$|(?:public|private|protected|static|final|class|interface|enum) .*[{;]$|@\w+(?:\(.*)?$)`),
	Imports:   imports, ImportGroup: importGroup, Modules: modules, Standard: standard,
	Manifest: manifest,
	Tools:    []source.Tool{{Program: "mvn", VersionFlag: "--version", For: "Maven projects", Home: "https://maven.apache.org", Kind: "maven", Markers: []string{"pom.xml"}}},
})

// listsConstants reports the first statement of an enum.
func listsConstants(in source.Place) bool {
	return in.First && in.Parent.Variant == "enum" && !in.Local
}

func length(_ *source.File, ts source.Tokens, in source.Place) int {
	return source.UpToBlock(ts, func(int) bool { return listsConstants(in) })
}

func read(f *source.File, all source.Tokens, in source.Place) (n source.Node, body source.Token) {
	ts := all[min(source.AfterAnnotations(all), len(all)-1):]
	n = source.Node{Def: source.Def{Kind: source.Statement}, Head: ts[0].From}
	keyword := ts.Index("class", "interface", "enum", "record", "=", "->")
	switch {
	case listsConstants(in):
		n.Key, n.Listing = "list of constants", true
	case ts[0].Text == "package":
		n.Kind = source.Package
	case ts[0].Text == "import":
		n.Kind = source.Import
	case keyword >= 0 && ts[keyword].IsWord() && ts.At(keyword+1).IsWord() && ts.Block().IsPair():
		n.Name, n.Kind, body = ts[keyword+1].Text, source.Class, ts.Block()
		if ts[keyword].Text == "enum" {
			n.Variant = "enum"
		}
	default:
		n = member(f, n, ts, in)
	}
	return n, body
}

func member(f *source.File, n source.Node, ts source.Tokens, in source.Place) source.Node {
	if method, _, ok := f.ReadFunction(ts, in); ok && (!in.Local || ts.Index("->") < 0) {
		method.Kind, method.Member = source.Method, true
		return method
	}
	switch name := source.VariableName(ts); {
	case in.Local:
	case in.InClass() && ts.At(len(ts)-2).Text == in.Parent.Name && ts.Last().Text == "{": // a record's constructor
		n.Name, n.Kind, n.Member = in.Parent.Name, source.Method, true
		f.SetBody(&n, ts.Last())
	case name != "":
		n.Name, n.Kind, n.Member = name, source.Field, true
	}
	return n
}

func imports(f *source.File, n source.Node) []source.Imported {
	ts := f.Tokens(n.Code, n.End).From(1)
	i := source.Imported{Alone: f.Text[n.Code:n.End]}
	if ts.At(0).Text == "static" {
		ts, i.Module, i.Rebinds = ts[1:], "static ", true
	}
	i.Module += strings.TrimSuffix(f.Join(ts), ";")
	i.Binding = source.LastWord(i.Module)
	return []source.Imported{i}
}

// importGroup only sets static imports apart. Styles differ on the rest, so the file's own order decides.
func importGroup(module string, _ func(string) bool) int {
	if strings.HasPrefix(module, "static ") {
		return 0
	}
	return 1
}

var anyImport = lazy.MustCompile(`(?m)^[ \t]*import\s+(?:static\s+)?([\w.]*\w)`)

func modules(f *source.File, found func(string, int)) {
	for _, m := range anyImport.FindAllStringSubmatchIndex(f.Mask, -1) {
		found(f.Mask[m[2]:m[3]], m[2])
	}
}

func standard(module string) bool {
	return slices.ContainsFunc([]string{"java.", "javax.", "jdk.", "sun.", "com.sun.", "org.w3c.", "org.xml.", "org.ietf."},
		func(root string) bool { return strings.HasPrefix(module+".", root) })
}

func testFor(dir, stem, ext string, _ func() string) string {
	if !strings.Contains(dir+"/", "src/main/") {
		return ""
	}
	return path.Join(strings.Replace(dir+"/", "src/main/", "src/test/", 1), stem+"Test"+ext)
}
