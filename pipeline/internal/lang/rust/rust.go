// Package rust describes Rust.
package rust

import (
	"path"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var _ = source.Register(&source.Language{
	Name: "rust", Title: "Rust", Extensions: []string{".rs"}, Use: source.Program,
	TestFor:  testFor,
	TestName: lazy.MustCompile(`_tests?\.rs$|^tests\.rs$`),
	Mask:     lexicon.Mask, Split: source.Grammar{Length: length, Read: read}.Split, StubBody: "todo!()",
	CodeStart: lazy.MustCompile(`^\s*(?:(?:pub(?:\(\w+\))? )?(?:async )?(?:fn \w+[(<]|(?:struct|enum|trait|mod) \w+.*[{;]$|use \w+::)|impl\b.*\{$|#!?\[\w)`),
	Imports:   imports, ImportGroup: importGroup, SpacedImports: true, Modules: modules, Standard: standard,
	Manifest: manifest,
	Tools:    []source.Tool{{Program: "cargo", VersionFlag: "--version", For: "Rust projects", Home: "https://rustup.rs", Kind: "rust", Markers: []string{"Cargo.toml"}}},
})

var lexicon = source.Lexicon{
	LineComment: "//", BlockComments: true, NestedComments: true, Special: special, SpecialAt: "r'",
	Quotes: []source.Quote{{Open: `"`, Close: `"`, Lines: true}},
}

// special reads raw strings, and tells characters from lifetimes.
func special(m *source.Masker, i int) int {
	rest := m.Text[i+1:]
	if m.Text[i] == '\'' {
		if _, size := utf8.DecodeRuneInString(rest); strings.HasPrefix(rest, `\`) || strings.HasPrefix(rest[size:], "'") {
			return m.Literal(i, source.Quote{Open: "'", Close: "'"})
		}
		return i
	}
	hashes := len(rest) - len(strings.TrimLeft(rest, "#"))
	if !strings.HasPrefix(rest[hashes:], `"`) || len(source.WordBefore(m.Text, i)) > 1 {
		return i
	}
	return m.Until(i, i+hashes+2, `"`+rest[:hashes])
}

func manifest(file string) func(string) source.Manifest {
	if path.Base(file) != "Cargo.toml" {
		return nil
	}
	return func(content string) (m source.Manifest) {
		var document any
		if toml.Unmarshal([]byte(content), &document) == nil {
			m.Names = source.Strings(document, "package.name", "lib.name")
			m.AddTables(source.Values(document, "dependencies", "workspace.dependencies"), false)
			m.AddTables(source.Values(document, "target.*.*", "dev-dependencies", "build-dependencies"), true)
			for _, patched := range source.Values(document, "patch.*.*") {
				m.Folders = append(m.Folders, source.Strings(patched, "path")...)
			}
		}
		return m
	}
}

func testFor(dir, stem, ext string, _ func() string) string {
	crate, _, inSource := strings.Cut("/"+dir+"/", "/src/")
	if !inSource {
		return ""
	}
	return path.Join(strings.TrimPrefix(crate, "/"), "tests", stem+ext)
}
