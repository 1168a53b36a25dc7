package python

import (
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// logicalLine is a statement or a clause's header, which may span several lines.
type logicalLine struct{ start, end, indent int }

func logicalLines(f *source.File) []logicalLine {
	var lines []logicalLine
	depth, joined, at := 0, false, 0
	for line := range strings.Lines(f.Mask) {
		code := source.Trim(line)
		indent := len(line) - len(source.TrimLeft(line))
		start := at + indent
		at += len(line)
		if code == "" {
			continue
		}
		// A definition cannot be inside brackets, so one that is left open ends here.
		if word, _ := keyword(code); depth > 0 && (word == "def" || word == "class" || word == "import") {
			depth = 0
		}
		if start == indent && strings.HasPrefix(f.Text, "\uFEFF") {
			indent -= 3
		}
		if depth == 0 && !joined {
			lines = append(lines, logicalLine{start: start, indent: indent})
		}
		lines[len(lines)-1].end = start + len(code)
		for i := range len(code) {
			depth = max(depth+source.Nesting(code[i]), 0)
		}
		joined = code[len(code)-1] == '\\'
	}
	return lines
}

func keyword(code string) (word, rest string) {
	if word, rest = source.CutWord(code); word == "async" {
		return source.CutWord(rest)
	}
	return word, rest
}

// scope is what is known of the block whose statements are being read.
type scope struct {
	*source.File
	class, abstract bool
	local           bool // only its definitions are wanted
	depth           int
}

func split(f *source.File) []source.Node { return scope{File: f}.block(logicalLines(f)) }

var laterClause = source.Set("elif else except finally")

func (s scope) block(lines []logicalLine) []source.Node {
	var nodes []source.Node
	for len(lines) > 0 && s.depth < source.MaxDepth {
		head := 0
		for head+1 < len(lines) && s.Mask[lines[head].start] == '@' {
			head++
		}
		end := head + 1
		first, _ := keyword(s.code(lines[head]))
		if s.local && first != "def" && first != "class" {
			lines = lines[end:]
			continue
		}
		for ; end < len(lines) && first != "import" && first != "from"; end++ {
			if word, _ := source.CutWord(s.code(lines[end])); lines[end].indent <= lines[head].indent && (!laterClause[word] || first == "def" || first == "class") {
				break
			}
		}
		n := s.node(lines[0].start, lines[head:end])
		if len(nodes) == 0 && onlyString.MatchString(s.Mask[n.Code:n.End]) {
			n.Kind, n.Key = source.Docstring, "the docstring"
		}
		nodes, lines = append(nodes, n), lines[end:]
	}
	return nodes
}

func (s scope) code(line logicalLine) string { return s.Mask[line.start:line.end] }

var (
	onlyString = lazy.MustCompile(`^[rRuU]?"+;?$`)
	assigns    = lazy.MustCompile(`^(?:=[^=]|:\s*[^\s=])`)
	mainBlock  = lazy.MustCompile(`^if\s*\(?\s*__name__\s*==`)
	noBody     = lazy.MustCompile(`@[\w.]*(?:abstract\w*|overload|group|callback|hookspec)\b`)
	variant    = lazy.MustCompile(`@[\w.]*\.(setter|deleter)\b|@[\w.]*(overload)\b`)
	takesSelf  = lazy.MustCompile(`^\(\s*(?:self|cls)\b`)
	headers    = source.Set("if elif else for while try except finally with def class")
)

func (s scope) node(code int, lines []logicalLine) source.Node {
	head := lines[0]
	n := source.Node{Def: source.Def{Kind: source.Statement, End: lines[len(lines)-1].end}, Code: code, Head: head.start}
	word, rest := keyword(s.code(head))
	name, _ := source.CutWord(rest)
	switch {
	case word == "import" || word == "from":
		n.Kind, n.Signature = source.Import, s.Signature(head.start, head.end)
	case word == "type" && name != "":
		n.Kind, n.Name = source.Type, name
	case (word == "def" || word == "class") && name != "":
		s.definition(&n, lines)
	case word != "" && !headers[word] && assigns.MatchString(rest):
		n.Kind, n.Name, n.Repeatable = source.Var, word, word == "_"
		if s.class {
			n.Kind = source.Field
		}
	default:
		if n.Last = mainBlock.MatchString(s.code(head)); n.Last {
			n.Key = source.MainBlock
		}
		s.local, s.depth = true, s.depth+1
		n.Members = s.block(lines[1:])
	}
	if last := len(n.Members) - 1; last >= 0 { // the comments that end a definition end what holds it too
		n.End = max(n.End, n.Members[last].End)
	}
	return n
}

func (s scope) definition(n *source.Node, lines []logicalLine) {
	head := lines[0]
	word, rest := keyword(s.code(head))
	n.Name, rest = source.CutWord(rest)
	n.Body, n.Signature = head.end, s.FirstLine(head.start, head.end)
	colon := source.IndexOutside(s.code(head), ':')
	if colon >= 0 {
		n.Body, n.Signature = head.start+colon+1, s.Signature(head.start, head.start+colon)
	}
	n.End = s.indentedComments(n.End, head.indent)
	n.Doc = s.docstring(n.Body, n.End)
	decorators := s.Mask[n.Code:head.start]
	n.Stub = colon >= 0 && !s.abstract && !strings.HasSuffix(s.Path, ".pyi") && s.Unwritten(n.Body, n.End)
	if word == "class" {
		n.Kind, n.Stub = source.Class, n.Stub && strings.HasPrefix(rest, ":") && decorators == ""
		abstract := strings.Contains(rest, "Protocol") || strings.Contains(rest, "ABC")
		n.Members = scope{File: s.File, class: true, abstract: abstract, depth: s.depth + 1}.block(lines[1:])
		return
	}
	n.Kind, n.Stub = source.Function, n.Stub && !noBody.MatchString(decorators)
	if s.class {
		n.Kind = source.Method
	}
	if m := variant.FindStringSubmatch(decorators); m != nil {
		n.Variant = m[1] + m[2]
	}
	n.Static = strings.Contains(decorators, "@staticmethod")
	n.Member = n.Static || takesSelf.MatchString(rest)
	n.Repeatable = n.Name == "_" || n.Variant == "overload"
	n.Members = scope{File: s.File, local: true, depth: s.depth + 1}.block(lines[1:])
}

// docstring finds the string that a body starts with, if that is a statement by itself.
func (s scope) docstring(body, end int) [2]int {
	code := source.TrimLeft(s.Mask[body:end])
	quoted := code
	if code != "" && strings.IndexByte("rRuU", code[0]) >= 0 {
		quoted = code[1:]
	}
	after := strings.TrimLeft(quoted, string(source.InString))
	if next := strings.TrimLeft(after, " \t\r\x01"); len(after) == len(quoted) || next != "" && next[0] != '\n' && next[0] != ';' {
		return [2]int{}
	}
	return [2]int{end - len(code), end - len(after)}
}

// indentedComments extends a block over the comment lines that end it.
func (s scope) indentedComments(end, indent int) int {
	at := end
	for line := range strings.Lines(s.Mask[end:]) {
		comment := strings.IndexByte(line, source.InComment)
		if source.Trim(line) != "" || at != end && comment >= 0 && comment <= indent {
			break
		}
		if comment >= 0 {
			end = at + strings.LastIndexByte(line, source.InComment) + 1
		}
		at += len(line)
	}
	return end
}
