// Package csharp describes C#.
package csharp

import (
	"path"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var _ = source.Register(&source.Language{
	Name: "csharp", Title: "C#", Extensions: []string{".cs"}, Tags: []string{"c#"}, Use: source.Program,
	TestName: lazy.MustCompile(`[a-z0-9](Tests?|Specs?|Facts)\.cs$`),
	TestPath: lazy.MustCompile(`\.(Unit|Integration|Functional)?Tests?/`),
	Mask:     func(src string) []byte { return source.MaskDirectives(lexicon.Mask(src)) },
	Split:    split, StubBody: "throw new System.NotImplementedException();",
	CodeStart: lazy.MustCompile(`^\s*(?:using [\w. =]+;$|namespace [\w.]+|class \w+ \{$|(?:public|private|protected|internal|static) .*(?:[{;)]$|class \w))`),
	Imports:   imports, ImportGroup: importGroup, Manifest: manifest,
})

var lexicon = source.Lexicon{LineComment: "//", BlockComments: true, Special: rawString, SpecialAt: `"$`, Quotes: []source.Quote{
	{Open: `$@"`, Close: `"`, Raw: true, Doubled: true, Lines: true, Hole: "{"},
	{Open: `@$"`, Close: `"`, Raw: true, Doubled: true, Lines: true, Hole: "{"},
	{Open: `@"`, Close: `"`, Raw: true, Doubled: true, Lines: true},
	{Open: `$"`, Close: `"`, Hole: "{"}, {Open: `"`, Close: `"`}, {Open: "'", Close: "'"},
}}

// rawString reads a string between three quotes or more.
func rawString(m *source.Masker, i int) int {
	rest := strings.TrimPrefix(m.Text[i:], "$")
	if !strings.HasPrefix(rest, `"""`) {
		return i
	}
	content := strings.TrimLeft(rest, `"`)
	return m.Until(i, len(m.Text)-len(content), rest[:len(rest)-len(content)])
}

func split(f *source.File) []source.Node {
	nodes := source.Grammar{Length: length, Read: read}.Split(f)
	f.MarkConditional(nodes)
	return nodes
}

func length(f *source.File, ts source.Tokens, _ source.Place) int {
	if ts[0].Text == "[" && (strings.HasPrefix(f.Mask[ts[0].From:], "[assembly:") || strings.HasPrefix(f.Mask[ts[0].From:], "[module:")) {
		return 1
	}
	return source.UpToBlock(ts, nil)
}

func read(f *source.File, all source.Tokens, in source.Place) (n source.Node, body source.Token) {
	n = source.Node{Def: source.Def{Kind: source.Statement}}
	ts := source.WithoutDirectives(all)
	if ts = ts.From(source.AfterAnnotations(ts)); len(ts) == 0 {
		return n, body
	}
	n.Head = ts[0].From
	keyword := ts.Index("class", "struct", "interface", "record", "enum", "(", "=", "where")
	if ts.At(keyword).Text == "record" && ts.At(keyword+1).Is("class", "struct") {
		keyword++
	}
	switch {
	case !in.Local && (ts[0].Text == "using" && ts.Index("(", "var") < 0 || ts[0].Text == "global" && ts.At(1).Text == "using"):
		n.Kind = source.Import
	case ts[0].Text == "namespace" && !ts.Block().IsPair():
		n.Kind = source.Package
	case ts[0].Text == "namespace":
		n.Name, n.Kind, n.Transparent, body = f.Join(ts[1:max(ts.Index("{"), 1)]), source.Namespace, true, ts.Block()
	case !in.Local && keyword >= 0 && !ts[keyword].Is("(", "=", "where") && ts.At(keyword+1).IsWord():
		n.Name, n.Kind, n.Variant = ts[keyword+1].Text, source.Type, arity(ts, keyword+2)
		if ts[keyword].Text != "enum" && ts.Block().IsPair() {
			n.Kind, body = source.Class, ts.Block()
		}
	default:
		n = member(f, n, ts, in)
	}
	return n, body
}

// arity stands for the number of type parameters at an index, as C# writes it: "<,>".
func arity(ts source.Tokens, i int) string {
	end := ts.AfterAngles(i)
	if end == i {
		return ""
	}
	return "<" + strings.Repeat(",", max(len(ts[i+1:end-1].Entries())-1, 0)) + ">"
}

func member(f *source.File, n source.Node, ts source.Tokens, in source.Place) source.Node {
	isMember := in.InClass() || ts[0].Is("public", "private", "protected", "internal", "override")
	if method, callee, ok := f.ReadFunction(ts, in); ok {
		method.Member = isMember
		for i := callee.From; i < callee.Pair; i++ {
			method.Params += arity(ts, i)
		}
		return method
	}
	switch indexer := ts.Index("this", "=", "=>"); {
	case in.Local:
	case ts.At(indexer).Text == "this" && ts.At(indexer+1).Text == "[":
		n.Name, n.Kind, n.Params, n.Overloads = "this", source.Method, f.ParameterTypes(ts[indexer+1]), true
	case isMember && source.VariableName(ts) != "":
		n.Name, n.Kind = source.VariableName(ts), source.Field
	}
	n.Member = n.Name != ""
	return n
}

func imports(f *source.File, n source.Node) []source.Imported {
	_, module, _ := strings.Cut(f.Signature(n.Head, n.End), "using")
	return []source.Imported{{Module: strings.Trim(module, " ;"), Alone: f.Text[n.Code:n.End]}}
}

func importGroup(module string, _ func(string) bool) int {
	switch {
	case strings.Contains(module, " "): // static, or an alias
		return 2
	case strings.HasPrefix(module+".", "System."):
		return 0
	}
	return 1
}

var reference = lazy.MustCompile(`<(Package|Project)Reference\s+Include="([^"]+)"(?:\s+Version="([^"$]+)")?`)

func manifest(file string) func(string) source.Manifest {
	if path.Ext(file) != ".csproj" {
		return nil
	}
	return func(content string) source.Manifest {
		m := source.Manifest{Names: []string{strings.TrimSuffix(path.Base(file), ".csproj")}}
		for _, match := range reference.FindAllStringSubmatch(content, -1) {
			if match[1] == "Package" {
				m.Dependencies = append(m.Dependencies, source.Dependency{Name: match[2], Version: match[3]})
			} else {
				m.Folders = append(m.Folders, path.Dir(strings.ReplaceAll(match[2], `\`, "/")))
			}
		}
		return m
	}
}
