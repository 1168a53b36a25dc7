package lang

import (
	"bytes"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// scriptNodes reads the JavaScript or TypeScript statements, or class members, between two offsets.
func (s source) scriptNodes(from, to int, in scope) []Node {
	var nodes []Node
	broken := !balanced(s.mask[from:to])
	for {
		from = to - len(trimLeft(s.mask[from:to]))
		if from == to {
			return nodes
		}
		head := s.afterDecorators(from, to)
		end := s.statementEnd(head, to, broken)
		n := Node{Def: Def{Kind: Statement, End: end, Signature: s.firstLine(head, end)}, Code: from, Head: head}
		if in.class == "" {
			s.declaration(&n)
		} else {
			s.member(&n, in)
		}
		nodes = append(nodes, n)
		from = end
	}
}

func (s source) afterDecorators(from, to int) int {
	for s.mask[from] == '@' {
		i, depth := from, 0
		for ; i < to && (depth > 0 || !isBlank(s.mask[i])); i++ {
			depth += nesting(s.mask[i])
		}
		if i = to - len(trimLeft(s.mask[i:to])); i == to {
			break
		}
		from = i
	}
	return from
}

var (
	continuing = set("else catch finally extends implements from as satisfies instanceof in")
	declaring  = set("function async class export import const let var interface")
)

// statementEnd finds the semicolon, brace or line end that ends a statement. In a file whose
// brackets do not pair up, so does the next declaration at the left margin.
func (s source) statementEnd(from, to int, broken bool) int {
	depth, end := 0, from
	for i := from; i < to; i++ {
		c := s.mask[i]
		if isBlank(c) {
			continue
		}
		if i > from && depth == 0 && s.startsStatement(from, end, i, to) {
			return end
		}
		if broken && i > from && s.mask[i-1] == '\n' {
			if word, _ := cutWord(s.mask[i:to]); declaring[word] {
				return end
			}
		}
		depth, end = max(depth+nesting(c), 0), i+1
		if depth == 0 && c == ';' {
			break
		}
	}
	return end
}

// startsStatement reports whether the code at next is no part of the statement from from to end.
func (s source) startsStatement(from, end, next, to int) bool {
	last, first := s.mask[end-1], s.mask[next]
	sameLine := bytes.IndexByte(s.mask[end:next], '\n') < 0
	if sameLine && (last != '}' || !isWord(first)) {
		return false
	}
	word, rest := cutWord(s.mask[next:to])
	if continuing[word] && (word == "catch" && isTry(s.mask[from:end]) || !startsWith(rest, '(')) ||
		word == "while" && bytes.HasPrefix(s.mask[from:], []byte("do")) {
		return false
	}
	if sameLine || bytes.HasPrefix(s.mask[next:to], []byte("...")) || bytes.HasSuffix(s.mask[:end], []byte("...")) {
		return true
	}
	if strings.IndexByte("=,.?:|&(<", last) >= 0 || bytes.HasSuffix(s.mask[:end], []byte("=>")) ||
		strings.IndexByte(".?:,|&=+>;", first) >= 0 || first == '{' && last != '}' {
		return false
	}
	return last == '}' || s.indentAt(next) <= s.indentAt(from)
}

func isTry(code []byte) bool {
	word, _ := cutWord(code)
	return word == "try"
}

func (s source) indentAt(i int) int {
	line := s.mask[bytes.LastIndexByte(s.mask[:i], '\n')+1 : i]
	return len(line) - len(bytes.TrimLeft(line, " \t"))
}

var (
	modifiers     = set("export default declare abstract async")
	requires      = lazy.MustCompile(`^(?:(?:const|let|var)\b[^=]*=\s*)?require\("+\)[\w.]*;?$`)
	assignsName   = lazy.MustCompile(`^(?:(?:module\.)?exports\.([\w$]+)|([\w$]+)\.prototype\.([\w$]+))\s*=[^=]`)
	functionValue = lazy.MustCompile(`^\s*(?:async\s*)?(?:function\b|[\w$]+\s*=>|(?:<[^(]*>\s*)?\((?:[^()]|\([^()]*\))*\)\s*(?::[^=;]*)?=>)`)
)

func (s source) declaration(n *Node) {
	code := s.mask[n.Head:n.End]
	word, rest := cutWord(code)
	name := ""
	for modifiers[word] {
		if word == "default" {
			name = word
		}
		word, rest = cutWord(rest)
	}
	if word == "const" && bytes.HasPrefix(rest, []byte("enum ")) {
		word, rest = cutWord(rest)
	}
	if own, _ := cutWord(bytes.TrimLeft(rest, "* ")); own != "" && own != "extends" {
		name = own
	}
	switch {
	case word == "import" && !startsWith(rest, '(') && !startsWith(rest, '.'), requires.Match(code):
		n.Kind, n.Signature = Import, s.signature(n.Head, n.End)
	case onlyString.Match(code):
		n.Kind = Docstring
	case name == "":
		s.assignment(n)
	case word == "function":
		n.Name, n.Kind = name, Function
		s.functionBody(n)
	case word == "class":
		n.Name, n.Kind = name, Class
		if end, ok := s.block(n); ok {
			n.Members = s.scriptNodes(n.Body, end, scope{class: name})
			n.Stub = len(n.Members) == 0 && placeholder.Match(s.src[n.Body:end])
		}
	case word == "interface" || word == "type" || word == "enum" || word == "namespace":
		n.Name, n.Kind, n.Variant = name, Type, word
	case word == "const" || word == "let" || word == "var":
		n.Name, n.Kind = name, strings.Replace(word, "let", Var, 1)
		s.value(n, Function)
	}
}

// assignment recognises CommonJS definitions.
func (s source) assignment(n *Node) {
	names := assignsName.FindSubmatch(s.mask[n.Head:n.End])
	switch {
	case names == nil:
	case names[1] != nil:
		n.Name, n.Kind, n.Variant = string(names[1]), Var, "exports"
		if s.value(n, Function); n.Kind == Function {
			n.Variant = ""
		}
	default:
		n.Name, n.Kind = string(names[2])+"."+string(names[3]), Var
		s.value(n, Method)
	}
}

// value gives n the kind if what it assigns is a function.
func (s source) value(n *Node, kind string) {
	code := s.mask[n.Head:n.End]
	if i := indexOutside(code, '='); i >= 0 && functionValue.Match(code[i+1:min(i+600, len(code))]) {
		n.Kind = kind
		s.functionBody(n)
		n.Variant = ""
	}
}

func (s source) functionBody(n *Node) {
	end, ok := s.block(n)
	if !ok && balanced(s.mask[n.Head:n.End]) {
		n.Variant += "overload"
	}
	idle := strings.HasSuffix(n.Name, ".constructor") || strings.EqualFold(n.Name, "noop")
	n.Stub = ok && s.stub(n.Body, end) && (!idle || placeholder.Match(s.src[n.Body:end]))
}

// block finds the braces that end n, and returns the offset of the closing one.
func (s source) block(n *Node) (int, bool) {
	code := trimRight(bytes.TrimSuffix(s.mask[n.Head:n.End], []byte(";")))
	if !bytes.HasSuffix(code, []byte("}")) || !balanced(code) {
		return 0, false
	}
	open := len(code) - 1
	for depth := -1; depth < 0; depth += nesting(code[open]) {
		open--
	}
	n.Body, n.Signature = n.Head+open+1, s.signature(n.Head, n.Head+open)
	return n.Head + len(code) - 1, true
}

var memberHead = lazy.MustCompile(`^((?:(?:public|private|protected|static|readonly|abstract|override|declare|async|accessor|get|set)\s+)*)` +
	`\*?\s*(#?[\pL_$][\pL\pN_$]*|\[[^\]]*\]|"+)[?!]?\s*([(<{]?)`)

func (s source) member(n *Node, in scope) {
	head := memberHead.FindSubmatchIndex(s.mask[n.Head:min(n.End, n.Head+200)])
	if head == nil {
		return
	}
	part := func(i int) string { return string(s.src[n.Head+head[2*i] : n.Head+head[2*i+1]]) }
	if part(3) == "{" {
		return
	}
	n.Name, n.Kind = in.qualify(part(2)), Field
	if part(3) == "" {
		s.value(n, Method)
		return
	}
	n.Kind = Method
	for word := range strings.FieldsSeq(part(1)) {
		if word == "get" || word == "set" || word == "static" {
			n.Variant += word
		}
	}
	s.functionBody(n)
}
