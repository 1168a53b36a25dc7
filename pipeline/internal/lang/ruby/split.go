package ruby

import (
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// block is the tokens of one depth of brackets, with the keywords that open blocks paired with their "end".
type block struct {
	*source.File
	ts    source.Tokens
	ends  map[int]int // the index of each opening keyword's "end"
	stray bool        // some keyword has no partner
}

func newBlock(f *source.File, ts source.Tokens) block {
	b := block{File: f, ts: ts, ends: map[int]int{}}
	var open []int
	loop := false // a loop's condition is being read, and a "do" is only its end
	for i, t := range ts {
		switch loop = loop && !t.StartsLine() && t.Text != ";"; {
		case !b.isKeyword(i):
		case t.Text == "end" && len(open) == 0:
			b.stray = true
		case t.Text == "end":
			b.ends[open[len(open)-1]], open = i, open[:len(open)-1]
		case t.Text == "do" && loop:
			loop = false
		case b.opens(i):
			open, loop = append(open, i), t.Is("while", "until", "for")
		}
	}
	b.stray = b.stray || len(open) > 0
	return b
}

// isKeyword reports a word that is no method's name, symbol, variable or key.
func (b block) isKeyword(i int) bool {
	t, before, after := b.ts[i], b.ts.At(i-1), b.ts.At(i+1)
	return t.IsWord() && !before.Is("def", "::") && (!before.Is(".", ":", "@") || before.To != t.From && before.Text != ".") &&
		(!after.Is(":", "?", "!") || after.From != t.To)
}

func (b block) opens(i int) bool {
	switch t, before := b.ts[i], b.ts.At(i-1); t.Text {
	case "class", "module", "begin", "case", "do", "for":
		return true
	case "def":
		_, head := b.header(i)
		return b.ts.At(head).Text != "=" || b.ts[head].StartsLine()
	case "if", "unless", "while", "until": // after a value, they only modify a statement
		operator := !before.IsWord() && !before.IsPair() && before.Text != `"` && !before.Is("?", "!", "*", "\\")
		return t.StartsLine() && before.Text != "\\" || operator && !b.endsSymbol(i-1) || before.Is("then", "else", "and", "or", "not")
	}
	return false
}

// endsSymbol reports the last mark of a symbol such as :+ or :name=.
func (b block) endsSymbol(i int) bool {
	t, before := b.ts.At(i), b.ts.At(i-1)
	return t.Text != "" && before.To == t.From && (before.Text == ":" || b.ts.At(i-2).Text == ":" && b.ts[i-2].To == before.From)
}

// header gives the name after the "def" at an index, and the index after its parameters in brackets.
func (b block) header(def int) (name string, end int) {
	const longest = 8
	for end = def + 2; end < min(len(b.ts), def+longest) && b.ts[end].From == b.ts[end-1].To && !b.ts[end].Is("(", ";"); {
		end++
	}
	name = b.Join(b.ts[def+1 : min(end, len(b.ts))])
	if b.ts.At(end).Text == "(" && !b.ts[end].StartsLine() {
		end++
	}
	return name, min(end, len(b.ts))
}

func sound(f *source.File) bool {
	return source.Unpaired(f.Mask) < 0 && !newBlock(f, f.Tokens(0, len(f.Mask))).stray
}

func split(f *source.File) []source.Node {
	b := newBlock(f, f.Tokens(0, len(f.Mask)))
	return b.statements(0, len(b.ts), place{})
}

type place struct {
	class bool
	depth int
}

var unfinished = source.Set(`, . \ = == != => && || + - and or not`)

// statementEnd is the index after the statement that starts at another.
func (b block) statementEnd(from, to int) int {
	for i := from; i < to; i++ {
		t, before := b.ts[i], b.ts.At(i-1)
		if t.Text == ";" || i > from && t.StartsLine() && !t.Is(".", "&") && (!unfinished[before.Text] || b.endsSymbol(i-1)) {
			return max(i, from+1)
		}
		i = max(i, b.ends[i])
	}
	return to
}

func (b block) statements(from, to int, in place) []source.Node {
	var nodes []source.Node
	for from < to && in.depth < source.MaxDepth {
		end := b.statementEnd(from, to)
		if b.ts[from].Text != ";" {
			nodes = append(nodes, b.node(from, end, in))
		}
		from = end
	}
	return nodes
}

// within finds the definitions among tokens that are no container's own statements.
func (b block) within(from, to int, in place) []source.Node {
	var found []source.Node
	for i := from; i < to && in.depth < source.MaxDepth; i++ {
		switch t := b.ts[i]; {
		case t.IsPair():
			inner := newBlock(b.File, b.Inside(t))
			found = append(found, inner.within(0, len(inner.ts), place{in.class, in.depth + 1})...)
		case t.Is("def", "class", "module") && b.isKeyword(i), t.StartsLine() && t.Is("it", "test") && b.ts.At(i+1).Text == `"`:
			end := b.statementEnd(i, to)
			if n := b.node(i, end, in); n.Name != "" || n.Key != "" {
				found = append(found, n)
			}
			i = end - 1
		}
	}
	return found
}

var accessWords = source.Set("public protected private module_function private_class_method")

func (b block) node(from, to int, in place) source.Node {
	n := source.Node{Def: source.Def{Kind: source.Statement, End: b.ts[to-1].To}, Code: b.ts[from].From}
	if b.ts.At(from+1).Text == "def" && from+1 < to && b.ts[from].IsWord() { // private def …
		from++
	}
	first, second, inner := b.ts[from], b.ts[:to].At(from+1), place{in.class, in.depth + 1}
	switch {
	case first.Text == "def" && second.Text != "":
		b.method(&n, from, to, in)
		return n
	case first.Is("class", "module") && b.ends[from] > 0:
		b.class(&n, from, inner)
		return n
	case first.Is("require", "require_relative") && to == from+2:
		n.Kind, n.Signature = source.Import, b.Signature(n.Code, n.End)
	case accessWords[first.Text] && to == from+1:
		n.Kind, n.Key = source.Label, first.Text
	case first.IsWord() && second.Text == "=" && first.Text[0] >= 'A' && first.Text[0] <= 'Z':
		n.Kind, n.Name = source.Const, first.Text
	case first.Text == "if" && strings.Contains(b.FirstLine(n.Code, n.End), "__FILE__"):
		n.Key, n.Last = source.MainBlock, true
	case first.Text == "__END__":
		n.Key, n.Last, n.Listing = "the data", true, true
	default:
		if b.call(&n, from, to, inner); n.Body > 0 {
			return n
		}
	}
	n.Members = b.within(from+1, to, inner)
	return n
}

// lineEnd is the index after the line that holds the token at another, or that of its first semicolon.
func (b block) lineEnd(from, to int) int {
	for from++; from < to && b.ts[from].Text != ";" && (!b.ts[from].StartsLine() || b.ts[from-1].Text == ","); {
		from++
	}
	return min(from, to)
}

func (b block) method(n *source.Node, def, to int, in place) {
	name, head := b.header(def)
	n.Name, n.Kind = name, source.Function
	if owner, own, ok := strings.Cut(name, "."); ok && own != "" {
		n.Name, n.Variant = own, owner
	}
	if in.class {
		n.Kind = source.Method
	}
	last, closed := b.ends[def]
	if head = min(head, to); closed && b.ts[head-1].Text != "(" { // parameters without brackets
		head = b.lineEnd(min(head, last)-1, last)
	}
	n.Body = b.ts[head-1].To
	n.Signature, n.Members = b.Signature(n.Code, n.Body), b.within(head, to, place{depth: in.depth + 1})
	n.Member = true // one outside any class looks the same
	if closed && n.Body <= b.ts[last].From {
		// A bare `raise NotImplementedError` is how Ruby writes an abstract method.
		n.Empty = b.Unwritten(n.Body, b.ts[last].From)
		n.Stub = n.Empty && (b.HasPlaceholder(n.Body, n.End) || strings.Contains(b.Text[n.Body:n.End], "TODO"))
	}
}

func (b block) class(n *source.Node, from int, in place) {
	last := b.ends[from]
	head := b.lineEnd(from, last)
	n.Kind, n.Body = source.Class, b.ts[head-1].To
	n.Signature = b.Signature(n.Code, n.Body)
	name, _, _ := strings.Cut(b.Join(b.ts[from+1:head]), "<")
	if n.Name = strings.ReplaceAll(strings.TrimPrefix(name, "::"), "::", "."); n.Name == "" {
		n.Key = n.Signature // class << self
	}
	in.class = true
	n.Members = b.statements(head, last, in)
}

var suites, tests = source.Set("describe context feature shared_examples namespace"), source.Set("it test specify scenario")

// call reads a call that names itself by its first argument and takes a block, as tests, routes and tasks do.
func (b block) call(n *source.Node, from, to int, in place) {
	if b.ts[from].Text == "RSpec" && from+2 < to {
		from += 2
	}
	head := b.lineEnd(from, to)
	do := from + b.ts[from:head].Index("do")
	if !b.ts[from].IsWord() || do < from+2 || b.ts[from+1].Is(".", "=", "::", "[") || b.ends[do] != to-1 {
		return
	}
	argument := b.ts[from+1 : do].Entries()
	if len(argument) == 0 {
		return
	}
	n.Key = b.ts[from].Text + "(" + strings.Trim(b.Signature(argument[0][0].From, argument[0].Last().To), `'"()`) + ")"
	n.Test = tests[b.ts[from].Text] || suites[b.ts[from].Text] && b.ts[from].Text != "namespace"
	if head = min(head, to-1); suites[b.ts[from].Text] {
		n.Body, n.Members = b.ts[head-1].To, b.statements(head, to-1, in)
		n.Signature = b.Signature(n.Code, n.Body)
	}
}
