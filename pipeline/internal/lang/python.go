package lang

import (
	"bytes"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// logicalLine is a Python statement or clause header, which may span several lines.
type logicalLine struct{ start, end, indent int }

func (s source) logicalLines() []logicalLine {
	var lines []logicalLine
	depth, joined, at := 0, false, 0
	for line := range bytes.Lines(s.mask) {
		code := trim(line)
		indent := len(line) - len(trimLeft(line))
		start := at + indent
		at += len(line)
		if len(code) == 0 {
			continue
		}
		// A definition cannot be inside brackets, so one that is left open ends here.
		if word, _ := pythonKeyword(code); depth > 0 && (word == "def" || word == "class" || word == "import") {
			depth = 0
		}
		if start == indent && bytes.HasPrefix(s.src, []byte("\uFEFF")) {
			indent -= 3
		}
		if depth == 0 && !joined {
			lines = append(lines, logicalLine{start: start, indent: indent})
		}
		lines[len(lines)-1].end = start + len(code)
		for _, c := range code {
			depth = max(depth+nesting(c), 0)
		}
		joined = code[len(code)-1] == '\\'
	}
	return lines
}

func pythonKeyword(code []byte) (string, []byte) {
	word, rest := cutWord(code)
	if word == "async" {
		return cutWord(rest)
	}
	return word, rest
}

var laterClause = set("elif else except finally")

func (s source) pythonNodes(lines []logicalLine, in scope) []Node {
	var nodes []Node
	for len(lines) > 0 {
		head := 0
		for head+1 < len(lines) && s.mask[lines[head].start] == '@' {
			head++
		}
		end := head + 1
		first, _ := cutWord(s.mask[lines[head].start:lines[head].end])
		for ; end < len(lines) && first != "import" && first != "from"; end++ {
			word, _ := cutWord(s.mask[lines[end].start:lines[end].end])
			if lines[end].indent <= lines[head].indent && !laterClause[word] {
				break
			}
		}
		n := s.pythonNode(lines[0].start, lines[head:end], in)
		if len(nodes) == 0 && onlyString.Match(s.mask[n.Code:n.End]) {
			n.Kind = Docstring
		}
		nodes = append(nodes, n)
		lines = lines[end:]
	}
	return nodes
}

var (
	onlyString    = lazy.MustCompile(`^[rRuU]?"+;?$`)
	pythonAssign  = lazy.MustCompile(`^(?:=[^=]|:\s*[^\s=])`)
	pythonNoBody  = lazy.MustCompile(`@[\w.]*(?:abstract\w*|overload|group|callback|hookspec)\b`)
	pythonVariant = lazy.MustCompile(`@[\w.]*\.(setter|deleter)\b|@[\w.]*(overload)\b`)
	pythonHeaders = set("if elif else for while try except finally with def class")
)

func (s source) pythonNode(code int, lines []logicalLine, in scope) Node {
	head := lines[0]
	n := Node{Def: Def{Kind: Statement, End: lines[len(lines)-1].end}, Code: code, Head: head.start}
	line := s.mask[head.start:head.end]
	word, rest := pythonKeyword(line)
	name, bases := cutWord(rest)
	switch {
	case word == "import" || word == "from":
		n.Kind, n.Signature = Import, s.signature(head.start, head.end)
		return n
	case word == "type" && name != "":
		n.Kind, n.Name = Type, in.qualify(name)
	case word != "" && !pythonHeaders[word] && pythonAssign.Match(rest):
		n.Kind, n.Name = Var, in.qualify(word)
		if in.class != "" {
			n.Kind = Field
		}
	}
	if word != "def" && word != "class" || name == "" {
		n.Signature = s.firstLine(head.start, n.End)
		return n
	}
	n.Name, n.Body = in.qualify(name), head.end
	n.Signature = s.firstLine(head.start, head.end)
	colon := indexOutside(line, ':')
	if colon >= 0 {
		n.Body, n.Signature = head.start+colon+1, s.signature(head.start, head.start+colon)
	}
	n.End = s.indentedComments(n.End, head.indent)
	decorators := s.mask[code:head.start]
	n.Stub = colon >= 0 && !in.abstract && !strings.HasSuffix(s.path, ".pyi") && s.stub(n.Body, n.End)
	if word == "class" {
		n.Kind, n.Stub = Class, n.Stub && startsWith(bases, ':') && len(decorators) == 0
		abstract := bytes.Contains(bases, []byte("Protocol")) || bytes.Contains(bases, []byte("ABC"))
		if in.depth < maxDepth {
			n.Members = s.pythonNodes(lines[1:], scope{n.Name, abstract, in.depth + 1})
		}
		return n
	}
	n.Kind, n.Stub = Function, n.Stub && !pythonNoBody.Match(decorators)
	if in.class != "" {
		n.Kind = Method
	}
	if variant := pythonVariant.FindSubmatch(decorators); variant != nil {
		n.Variant = string(variant[1]) + string(variant[2])
	}
	return n
}

// indentedComments extends a block over the comment lines that end it.
func (s source) indentedComments(end, indent int) int {
	at := end
	for line := range bytes.Lines(s.mask[end:]) {
		comment := bytes.IndexByte(line, InComment)
		if len(trim(line)) > 0 || at != end && comment >= 0 && comment <= indent {
			break
		}
		if comment >= 0 {
			end = at + bytes.LastIndexByte(line, InComment) + 1
		}
		at += len(line)
	}
	return end
}

var pythonKeywords = set("if elif else for while except with def class import from return raise assert del global nonlocal " +
	"yield await async not in is and or lambda as match case type")

// PlausiblePython looks for the faults that models commonly make: open brackets and quotes, a
// missing colon or body, wrong indentation, and prose. It is no parser: true proves nothing.
func PlausiblePython(src []byte) bool {
	s := source{src: src, mask: Mask(".py", src)}
	indents, opens := []int{0}, false
	for _, line := range s.logicalLines() {
		code := s.mask[line.start:line.end]
		if !plausibleLine(code) || opens != (line.indent > indents[len(indents)-1]) {
			return false
		}
		if opens {
			indents = append(indents, line.indent)
		}
		for line.indent < indents[len(indents)-1] {
			indents = indents[:len(indents)-1]
		}
		if line.indent != indents[len(indents)-1] {
			return false
		}
		opens = code[len(code)-1] == ':'
	}
	return !opens
}

func plausibleLine(code []byte) bool {
	if word, _ := pythonKeyword(code); pythonHeaders[word] && indexOutside(code, ':') < 0 {
		return false
	}
	for i := range code { // two words with only a space between them, neither a keyword
		if code[i] == ' ' {
			before := wordBefore(code, i)
			if after, _ := cutWord(code[i+1:]); before != "" && after != "" && !pythonKeywords[before] && !pythonKeywords[after] {
				return false
			}
		}
	}
	return balanced(code) && !bytes.ContainsAny(code, "`'?$") && bytes.IndexByte([]byte("<>=/"), code[0]) < 0
}
