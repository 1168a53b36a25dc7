// Package lang is where the rest of the program asks about languages. Each has a folder of its own
// below this one, and package source says what such a folder describes.
// Reading never fails: a broken file gives whatever can still be recognised.
package lang

import (
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// Some of the names that Language returns.
const (
	Go         = "go"
	Python     = "python"
	JavaScript = "javascript"
	TypeScript = "typescript"
)

// The kinds of definition and of other nodes, and the bytes of a mask. Package source describes them.
const (
	Function  = source.Function
	Method    = source.Method
	Class     = source.Class
	Namespace = source.Namespace
	Type      = source.Type
	Var       = source.Var
	Const     = source.Const
	Field     = source.Field
	Package   = source.Package
	Import    = source.Import
	Docstring = source.Docstring
	Group     = source.Group
	Label     = source.Label
	Statement = source.Statement
	InComment = source.InComment
	InString  = source.InString
)

type (
	// Def is one definition.
	Def = source.Def
	// Node is any statement of a file, class or group.
	Node = source.Node
)

// Of is all that is known of a file's language. An unknown one is plain text, which has no Name.
func Of(file string) *source.Language { return source.Of(file) }

// OfScript is Of, but asks the shebang of a file that has no extension.
func OfScript(file string, src []byte) *source.Language {
	if l := Of(file); l.Name != "" || path.Ext(file) != "" {
		return l
	}
	interpreter := source.Interpreter(src)
	for _, l := range All() {
		if slices.Contains(l.Interpreters, interpreter) {
			return l
		}
	}
	return Of(file)
}

// Tagged is the language with a name, as a fence or a skill gives it, or with an extension.
func Tagged(tag string) *source.Language { return source.Named(tag) }

// All lists the known languages.
func All() []*source.Language { return source.All() }

// Tools lists the programs that build and test the projects of all languages, by name.
func Tools() []source.Tool {
	var tools []source.Tool
	for _, l := range All() {
		tools = append(tools, l.Tools...)
	}
	slices.SortFunc(tools, func(a, b source.Tool) int { return strings.Compare(a.Program, b.Program) })
	return tools
}

// Read masks the text of a file, or of a fragment of one, so that its structure can be read.
func Read(file, text string) *source.File { return source.Read(file, text) }

// Language names the language of a file, or is empty if its definitions cannot be found.
func Language(file string) string {
	if l := Of(file); l.HasDefinitions() {
		return l.Name
	}
	return ""
}

// IsProgram reports whether a file is in a programming language, be it one whose definitions cannot be found.
func IsProgram(file string) bool { return Of(file).Use == source.Program }

// StubBody is the text of a body that is left to write later, or "" for a language without definitions.
func StubBody(file string) string { return Of(file).StubBody }

// Mask copies src with every byte of a comment replaced by InComment, and every byte of a string,
// template or regular expression by InString, line ends inside them too. What is left is structure.
func Mask(file string, src []byte) []byte { return []byte(Read(file, string(src)).Mask) }

// Split divides a file, or a fragment of one, into its top-level statements, which never overlap.
func Split(file string, src []byte) []Node { return Read(file, string(src)).Nodes() }

// Scan lists the definitions of a file, but for fields, in order. Each comes before those inside it.
func Scan(file string, src []byte) []Def {
	var found []Def
	Walk(Split(file, src), func(n Node) {
		if n.Name != "" && n.Kind != Field {
			found = append(found, n.Def)
		}
	})
	return found
}

// Walk visits nodes and their members in order.
func Walk(nodes []Node, visit func(Node)) { source.Walk(nodes, visit) }

// ManifestOf gives the language of a file that declares dependencies, and its reader. Both are nil for any other file.
func ManifestOf(file string) (*source.Language, func(content string) source.Manifest) {
	for _, l := range All() {
		if l.Manifest == nil {
			continue
		}
		if read := l.Manifest(file); read != nil {
			return l, read
		}
	}
	return nil, nil
}

var (
	testData      = lazy.MustCompile(`\.(bats|golden|snap)$`)
	testFolder    = lazy.MustCompile(`(^|/)(tests?|__tests__|__mocks__)/`)
	fixtureFolder = lazy.MustCompile(`(^|/)(testdata|__fixtures__|__snapshots__)/|(^|/)(tests?|__tests__|spec)/(.*/)?fixtures/`)
)

// IsTest reports whether a path is a test, or a helper or fixture of tests.
func IsTest(file string) bool {
	l := Of(file)
	return l.TestName != nil && l.TestName.MatchString(path.Base(file)) || l.TestPath != nil && l.TestPath.MatchString(file) ||
		testData.MatchString(file) || testFolder.MatchString(file) || fixtureFolder.MatchString(file)
}
