// Package script describes JavaScript and TypeScript, with JSX, and the Vue and Svelte components that hold them.
package script

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var javaScript = source.Register(&source.Language{
	Name: "javascript", Title: "JavaScript", Extensions: []string{".js", ".jsx", ".mjs", ".cjs"}, Tags: []string{"node"},
	Interpreters: []string{"node"}, Use: source.Program,
	TestFor:  testFor,
	TestName: lazy.MustCompile(`(^test|[._-]test|[._]spec|\.cy)\.[cm]?[jt]sx?$`),
	Mask:     lexicon.Mask, Split: grammar.Split, Sound: sound, StubBody: `throw new Error("not implemented");`, Runs: true,
	CodeStart: lazy.MustCompile(`^\s*(?:class \w+.*\{|import (?:["'{*]|\w+(?:,| from ))|(?:export |async |default )*function\b.*\(|` +
		`export (?:const|let|class|default|type|interface|\{)|(?:const|let|var) [\w{\[].*[=(]|(?:type|interface|namespace) \w+.*[={]|(?:async |static )*\w+\(.*\) \{$)`),
	Imports: imports, ImportGroup: importGroup, IsModule: isModule, Modules: modules, Standard: standard,
	Check: check, Manifest: manifest,
	Tools: []source.Tool{{Program: "node", VersionFlag: "--version", For: "Node projects", Home: "https://nodejs.org", Kind: "node", Markers: []string{"package.json"}}},
})

var (
	_ = source.Register(dialect("TypeScript", ".ts", ".tsx", ".mts", ".cts"))
	_ = source.Register(component(dialect("Vue", ".vue")))
	_ = source.Register(component(dialect("Svelte", ".svelte")))
)

func dialect(title string, extensions ...string) *source.Language {
	l := *javaScript
	l.Name, l.Title, l.Extensions = strings.ToLower(title), title, extensions
	l.Tags, l.Interpreters, l.Manifest, l.Tools = nil, nil, nil, nil
	return &l
}

var lexicon = source.Lexicon{
	LineComment: "//", BlockComments: true, Special: special, SpecialAt: `/"'`,
	Quotes: []source.Quote{{Open: `"`, Close: `"`}, {Open: "'", Close: "'"}, {Open: "`", Close: "`", Lines: true, Hole: "${"}},
}

var beforeValue = source.Set("return typeof case in of void delete throw else yield await from import default instanceof do as")

// special reads regular expressions, and passes over the apostrophes and addresses in the text of JSX.
func special(m *source.Masker, i int) int {
	rest := m.Text[i:]
	switch {
	case rest[0] != '/':
		if word := source.WordBefore(m.Mask, i); word != "" && !beforeValue[word] {
			return m.Fill(i, i+1, source.Unclosed)
		}
	case strings.HasPrefix(rest, "//") && (strings.HasSuffix(m.Text[:i], "http:") || strings.HasSuffix(m.Text[:i], "https:")):
		return i + 2
	case !strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, "/*") && expectsValue(source.TrimRight(m.Mask[:i])):
		return m.Pattern(i)
	}
	return i
}

// expectsValue tells a regular expression from a division or a closing tag, by the code before it.
func expectsValue(before []byte) bool {
	if len(before) == 0 || bytes.HasSuffix(before, []byte("=>")) {
		return true
	}
	if bytes.HasSuffix(before, []byte("++")) || bytes.HasSuffix(before, []byte("--")) {
		return false
	}
	return strings.IndexByte("(,=:[!&|?{;+-*%~^", before[len(before)-1]) >= 0 || beforeValue[source.WordBefore(before, len(before))]
}

func sound(f *source.File) bool { return len(parseErrors(f.Path, f.Text)) == 0 }

func check(_ context.Context, file string, src []byte) ([]source.Finding, error) {
	findings := parseErrors(file, string(src))
	if len(findings) > 0 && bytes.Contains(src, []byte("@flow")) {
		return nil, source.Unable("Flow types are not supported")
	}
	return findings, nil
}

func parseErrors(file, src string) []source.Finding {
	loader := api.LoaderJSX // React projects keep JSX in .js files too
	switch strings.ToLower(path.Ext(file)) {
	case ".ts", ".mts", ".cts":
		loader = api.LoaderTS
	case ".tsx":
		loader = api.LoaderTSX
	}
	result := api.Transform(src, api.TransformOptions{
		Loader:      loader,
		Sourcefile:  path.Base(file),
		LogLevel:    api.LogLevelSilent,
		TsconfigRaw: `{"compilerOptions":{"experimentalDecorators":true}}`,
	})
	var findings []source.Finding
	for _, e := range result.Errors {
		if strings.HasSuffix(e.Text, "must be initialized") && strings.Contains(path.Base(file), ".d.") {
			continue // a declaration file's constants have no values
		}
		finding := source.Finding{Message: e.Text}
		if e.Location != nil {
			finding.Line = e.Location.Line
		}
		findings = append(findings, finding)
	}
	return findings
}

func manifest(file string) func(string) source.Manifest {
	if path.Base(file) != "package.json" {
		return nil
	}
	return func(content string) (m source.Manifest) {
		var document any
		if json.Unmarshal([]byte(content), &document) == nil {
			m.Names = source.Strings(document, "name")
			m.AddTables(source.Values(document, "dependencies", "peerDependencies"), false)
			m.AddTables(source.Values(document, "devDependencies", "optionalDependencies"), true)
		}
		return m
	}
}

func testFor(_, stem, ext string, near func() string) string {
	return path.Join(near(), stem+".test"+ext)
}
