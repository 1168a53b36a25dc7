// Package lang finds the definitions in Go, Python, JavaScript and TypeScript source.
// It never fails: a broken file gives whatever can still be recognised.
package lang

import (
	"bytes"
	"path"
	"strings"
)

// The languages that Language returns.
const (
	Go         = "go"
	Python     = "python"
	JavaScript = "javascript"
	TypeScript = "typescript"
)

// The kinds of definition.
const (
	Function = "function"
	Method   = "method"
	Class    = "class"
	Type     = "type"
	Var      = "var"
	Const    = "const"
	Field    = "field"
)

// The kinds of Node that define nothing themselves.
const (
	Package   = "package"
	Import    = "import"
	Docstring = "docstring" // or a directive such as "use strict"
	Group     = "group"     // Go's var (…), const (…) and type (…)
	Statement = "statement"
)

// Def is one definition.
type Def struct {
	Name string // "f", "Class.method" or "Type.Method"
	Kind string
	// Start and End are byte offsets. They cover the indentation, the doc comment, the decorators
	// and a comment on the last line, but not the last line's end.
	Start, End    int
	Line, EndLine int // of Start and End, from 1
	Signature     string
	// Stub reports a body that is still to be written. Bodies that are empty by design, such as
	// those of abstract methods, are not stubs.
	Stub bool
}

// Node is any statement of a file, class or group. Only definitions have a Name.
type Node struct {
	Def
	Code    int    // where the code starts, after the doc comment
	Head    int    // where the definition starts, after its decorators
	Body    int    // just past the "{", "(" or ":" that opens the body; 0 without one
	Variant string // tells apart definitions that may share a name: accessors and overloads
	Members []Node
}

// Language names the language of a file, or is empty if this package does not know it.
func Language(file string) string {
	switch strings.ToLower(path.Ext(file)) {
	case ".go":
		return Go
	case ".py", ".pyi", ".pyw":
		return Python
	case ".js", ".jsx", ".mjs", ".cjs":
		return JavaScript
	case ".ts", ".tsx", ".mts", ".cts":
		return TypeScript
	}
	return ""
}

// Scan lists the top-level definitions and the methods of a file, in order. A class comes before its methods.
func Scan(path string, src []byte) []Def {
	var found []Def
	Walk(Split(path, src), func(n Node) {
		if n.Name != "" && n.Kind != Field {
			found = append(found, n.Def)
		}
	})
	return found
}

// Walk visits nodes and their members in order.
func Walk(nodes []Node, visit func(Node)) {
	for _, n := range nodes {
		visit(n)
		Walk(n.Members, visit)
	}
}

// Split divides a file, or a fragment of one, into its top-level statements, which never overlap.
func Split(path string, src []byte) []Node {
	if Language(path) == "" {
		return nil
	}
	s := source{path: path, src: src, mask: Mask(path, src)}
	var nodes []Node
	switch Language(path) {
	case Go:
		nodes = s.goNodes()
	case Python:
		nodes = s.pythonNodes(s.logicalLines(), scope{})
	default:
		nodes = s.scriptNodes(0, len(src), scope{})
	}
	s.widen(nodes, 0, len(src))
	number(nodes, src, 0, 1)
	return nodes
}

// source is a file with its mask, on which all structure is read.
type source struct {
	path      string
	src, mask []byte
}

// scope is the class whose members are being read.
type scope struct {
	class    string
	abstract bool
	depth    int
}

// maxDepth bounds the nesting of classes, and so the time that a hostile file can take.
const maxDepth = 8

func (s scope) qualify(name string) string {
	if s.class == "" {
		return name
	}
	return s.class + "." + name
}

// widen extends each node over its comments, staying between from and to.
func (s source) widen(nodes []Node, from, to int) {
	for i := range nodes {
		n := &nodes[i]
		n.Head = max(n.Head, n.Code)
		s.widen(n.Members, n.Body, n.End)
		n.Start = s.docStart(n.Code, from, n.Name != "" || n.Kind == Group || n.Kind == Statement)
		end := n.End
		for end < to && (s.mask[end] == ' ' || s.mask[end] == '\t' || s.mask[end] == InComment) {
			end++
		}
		if end == len(s.mask) || s.mask[end] == '\n' || s.mask[end] == '\r' {
			n.End = end
		}
		from = n.End
	}
}

// docStart is the start of code's line or, with comments, of the comment lines directly above it.
func (s source) docStart(code, from int, comments bool) int {
	start := code
	for start > from && (s.mask[start-1] == ' ' || s.mask[start-1] == '\t') {
		start--
	}
	if start > 0 && s.mask[start-1] != '\n' {
		return code
	}
	for comments && start > from {
		above := bytes.LastIndexByte(s.mask[:start-1], '\n') + 1
		line := s.mask[above:start]
		if above < from || bytes.IndexByte(line, InComment) < 0 || len(trim(line)) > 0 || isFileHeader(s.src[above:start]) {
			break
		}
		start = above
	}
	return start
}

// isFileHeader reports a comment that is about the file, even if it touches a definition.
func isFileHeader(comment []byte) bool {
	for _, mark := range []string{"#!/", "coding:", "Copyright", "SPDX-License", "@ts-check", "@flow"} {
		if bytes.Contains(comment, []byte(mark)) {
			return true
		}
	}
	return false
}

// number sets line numbers, given that offset at is on the given line.
func number(nodes []Node, src []byte, at, line int) {
	for i := range nodes {
		n := &nodes[i]
		n.Line = line + bytes.Count(src[at:n.Start], []byte{'\n'})
		n.EndLine = n.Line + bytes.Count(src[n.Start:n.End], []byte{'\n'})
		number(n.Members, src, n.Start, n.Line)
		at, line = n.End, n.EndLine
	}
}

// signature is the code from one offset to another, on one line and without comments.
func (s source) signature(from, to int) string {
	const limit = 300
	code := make([]byte, 0, min(to-from, limit)+3)
	for i := from; i < to; i++ {
		if len(code) >= limit {
			code = append(code, "…"...)
			break
		}
		if !isBlank(s.mask[i]) && !isBlank(s.src[i]) {
			code = append(code, s.src[i])
		} else if len(code) > 0 && code[len(code)-1] != ' ' {
			code = append(code, ' ')
		}
	}
	return strings.ToValidUTF8(strings.TrimSpace(string(code)), "")
}

// firstLine is the signature of a statement that has no body.
func (s source) firstLine(from, to int) string {
	if i := bytes.IndexByte(s.src[from:to], '\n'); i >= 0 {
		return s.signature(from, from+i) + " …"
	}
	return s.signature(from, to)
}
