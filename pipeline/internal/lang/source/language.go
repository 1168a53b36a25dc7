// Package source holds what all languages share: the description of a language, and the tools that
// read source text by such a description. Reading never fails: a broken file gives whatever can
// still be recognised.
package source

import (
	"context"
	"path"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/toolchain"
)

// Language is all that is known of one language. Only Name is required; the zero value is plain text.
type Language struct {
	Name         string   // in lower case, as the tag of a code fence
	Title        string   // as people write it
	Extensions   []string // in lower case, with the dot
	FileNames    []string // in lower case, for files that no extension tells
	Tags         []string // its other names, in fences and in skills
	Interpreters []string // as a shebang names them
	Use          Purpose
	// Family is the Name of the language whose libraries and tools this one uses. It defaults to Name.
	Family string
	// TestName matches the base name of a file that holds tests, or their helpers.
	TestName *lazy.Regexp
	// TestPath matches the whole path of one, where its folder tells.
	TestPath *lazy.Regexp

	// TestFor is the usual path for the tests of a source file, or "". Near gives the folder of the nearest existing test.
	TestFor func(dir, stem, ext string, near func() string) string

	// Mask hides the comments and literals of a file. See Lexicon.Mask.
	Mask func(src string) []byte
	// Split divides a file, or a fragment of one, into its statements. A language that has it needs
	// Mask, CodeStart and StubBody too.
	Split func(*File) []Node
	// CodeStart matches a line that starts a declaration, and no line of prose.
	CodeStart *lazy.Regexp
	// StubBody is a function body that is left to write later.
	StubBody string
	// Runs reports that statements may stand outside all definitions, and run in their order.
	Runs bool
	// Ordered reports that a function must be declared above the functions that call it.
	Ordered bool
	// Indented reports that indentation makes the blocks, and that "..." is a statement.
	Indented bool
	// Sound is a quick guess at whether a file or fragment is free of syntax errors. Without it, the brackets must pair up.
	Sound func(*File) bool

	// Imports lists what a node of the kind Import brings in.
	Imports func(*File, Node) []Imported
	// ImportGroup orders the groups that imports are kept in. Exists reports a file or folder of the repository.
	ImportGroup func(module string, exists func(path string) bool) int
	// SpacedImports reports that a blank line is usual between those groups.
	SpacedImports bool
	// ImportBlock is a format that puts the Specs of several imports into one statement, where that is usual.
	ImportBlock string
	// IsModule reports whether an import in a file names that very file.
	IsModule func(module, file string) bool
	// Modules finds every use of another module, also within functions, but for relative ones.
	Modules func(f *File, found func(module string, offset int))
	// Standard reports a module that comes with the language.
	Standard func(module string) bool

	// Check finds syntax errors, without running the code. It returns Unable if it can give no verdict.
	Check func(ctx context.Context, file string, src []byte) ([]Finding, error)
	// Manifest gives the reader for a file that declares dependencies, or nil for any other file.
	Manifest func(file string) func(content string) Manifest
	// Tools are the programs that build and test its projects.
	Tools []Tool
}

// Purpose is what the files of a language are for.
type Purpose uint8

// The purposes.
const (
	Plain Purpose = iota
	Program
	Prose
	Data
	List // lines that each stand by themselves, as in .gitignore
)

// Finding is one syntax error. Line is 0 where the checker names none.
type Finding struct {
	Line    int
	Message string
}

// Unable is the error of a checker that can give no verdict on a file.
type Unable string

func (u Unable) Error() string { return string(u) }

// Manifest is what one file says about its project. A file that does not parse says nothing.
type Manifest struct {
	Names        []string // by which the project itself is known, the usual one first
	Dependencies []Dependency
	Folders      []string // of the projects that it uses by path, relative to its own
}

// Dependency is a library that a manifest declares.
type Dependency struct {
	Name, Version string
	Extra         bool // only for tests, tools or optional features
	Indirect      bool // only for other dependencies
}

// Tool is a program that the projects of a language need.
type Tool = toolchain.Tool

var (
	registered []*Language
	byFile     = map[string]*Language{}
	byTag      = map[string]*Language{}
	plainText  = &Language{}
)

// Register makes a language known. It is for package-level variables only.
func Register(l *Language) *Language {
	if l.Family == "" {
		l.Family = l.Name
	}
	registered = append(registered, l)
	for _, names := range [][]string{l.Extensions, l.FileNames} {
		for _, name := range names {
			byFile[name] = l
		}
	}
	for _, tag := range append([]string{l.Name}, l.Tags...) {
		byTag[tag] = l
	}
	return l
}

// All lists the known languages.
func All() []*Language { return registered }

// Of is the language of a file. An unknown one is plain text, which has no Name.
func Of(file string) *Language {
	base := strings.ToLower(file[strings.LastIndexByte(file, '/')+1:])
	if l, ok := byFile[base]; ok {
		return l
	}
	if l, ok := byFile[path.Ext(base)]; ok {
		return l
	}
	return plainText
}

// Named is the language with a name, a tag or an extension, or plain text.
func Named(tag string) *Language {
	tag = strings.ToLower(tag)
	if l, ok := byTag[tag]; ok {
		return l
	}
	return Of("." + strings.TrimPrefix(tag, "."))
}

// HasDefinitions reports whether Split can find definitions in the language.
func (l *Language) HasDefinitions() bool { return l.Split != nil }

var shebang = lazy.MustCompile(`^#!\s*\S*/(?:env\s+(?:-\S+\s+)*)?([a-z]+)`)

// Interpreter is the program that a script's first line names, without its version, or "".
func Interpreter(src []byte) string {
	if m := shebang.FindSubmatch(src); m != nil {
		return string(m[1])
	}
	return ""
}
