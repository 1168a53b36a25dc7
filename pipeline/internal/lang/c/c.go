// Package c describes C and C++.
package c

import (
	"path"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var (
	_ = source.Register(describe("c", "C", nil, ".c", ".h"))
	_ = source.Register(describe("cpp", "C++", []string{"c++"}, ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"))

	testName  = lazy.MustCompile(`(^(test|unittest)[_-].*|[_.-](unit)?tests?|[a-z0-9]Tests?)\.(c|cc|cpp|cxx)$`)
	codeStart = lazy.MustCompile(`^\s*(?:#(?:include [<"]|define \w|ifndef \w|pragma \w)|template ?<|(?:namespace|struct|class) \w+ \{$|[a-z][\w:<>]*[ *&]+[\w:*& ]*\w\(.*\)(?: const)? \{$)`)
)

func describe(name, title string, tags []string, extensions ...string) *source.Language {
	return &source.Language{
		Name: name, Title: title, Extensions: extensions, Tags: tags, Family: "c", Use: source.Program, TestName: testName,
		Mask:  func(src string) []byte { return source.MaskDirectives(lexicon.Mask(src)) },
		Split: split, StubBody: "/* TODO: not implemented */", Ordered: true, CodeStart: codeStart,
		Imports: imports, ImportGroup: importGroup, SpacedImports: true,
	}
}

var lexicon = source.Lexicon{
	LineComment: "//", BlockComments: true, Special: special, SpecialAt: `"'`,
	Quotes: []source.Quote{{Open: `"`, Close: `"`}, {Open: "'", Close: "'"}},
}

var rawPrefixes = source.Set("R LR uR UR u8R")

// special reads raw strings, and passes over the separators in numbers such as 1'000.
func special(m *source.Masker, i int) int {
	const longestDelimiter = 16
	word := source.WordBefore(m.Text, i)
	if m.Text[i] == '\'' {
		if len(word) > 1 && word != "u8" || word != "" && word[0] >= '0' && word[0] <= '9' {
			return i + 1
		}
		return i
	}
	if open := strings.IndexByte(m.Text[i:min(i+longestDelimiter+2, len(m.Text))], '('); rawPrefixes[word] && open > 0 {
		return m.Until(i, i+open, ")"+m.Text[i+1:i+open]+`"`)
	}
	return i
}

// imports keeps the brackets or quotes around a header's name.
func imports(f *source.File, n source.Node) []source.Imported {
	_, header, _ := strings.Cut(f.Signature(n.Code, n.End), "include")
	return []source.Imported{{Module: strings.TrimSpace(header), Alone: f.Text[n.Code:n.End]}}
}

func importGroup(header string, _ func(string) bool) int {
	switch {
	case !strings.HasPrefix(header, "<"):
		return 2
	case path.Ext(header) == "":
		return 1
	}
	return 0
}
