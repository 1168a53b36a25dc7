package source

import "slices"

// Grammar finds the definitions of a language whose blocks are in braces.
type Grammar struct {
	// Length counts the tokens of the statement that a list starts with.
	Length func(f *File, ts Tokens, in Place) int
	// Read describes one statement. For a container, it also returns the braces around the members.
	Read func(f *File, statement Tokens, in Place) (Node, Token)
	// Defines, if it is set, reports tokens in round brackets that are to be read as statements.
	Defines func(Tokens) bool
}

// Place is where a statement stands.
type Place struct {
	Parent Node // the container whose member it is, if any
	Local  bool // inside a function, a value or another statement
	First  bool // no statement is before it in its block
	depth  int
}

// InClass reports the place of a method.
func (p Place) InClass() bool { return p.Parent.Kind == Class }

// Split reads a whole file.
func (g Grammar) Split(f *File) []Node { return g.Between(f, 0, len(f.Mask)) }

// Between reads the statements between two offsets.
func (g Grammar) Between(f *File, from, to int) []Node {
	return g.block(f, f.Tokens(from, to), Place{})
}

func (g Grammar) block(f *File, ts Tokens, in Place) []Node {
	var nodes []Node
	for in.First = true; len(ts) > 0; in.First = false {
		statement := ts[:max(g.Length(f, ts, in), 1)]
		if ts = ts[len(statement):]; len(statement) == 1 && statement[0].Text == "," {
			continue
		}
		n, body := g.Read(f, statement, in)
		n.Code, n.End = statement[0].From, statement.Last().To
		switch {
		case body.IsPair():
			if n.Body = body.From + 1; n.Signature == "" {
				n.Signature = f.Signature(max(n.Head, n.Code), body.From)
			}
			if in.depth < MaxDepth {
				n.Members = g.block(f, f.Inside(body), Place{Parent: n, depth: in.depth + 1})
			}
		case n.Kind != Import:
			inner := slices.IndexFunc(statement, func(t Token) bool { return t.From >= max(n.Head, n.Body-1) })
			n.Members = g.within(f, statement.From(max(inner, 0)), Place{Parent: n, Local: true, depth: in.depth + 1})
		}
		if !in.Local || n.Key != "" || n.Name != "" {
			nodes = append(nodes, n)
		} else {
			nodes = append(nodes, n.Members...)
		}
	}
	return nodes
}

// within finds the definitions in all the braces among tokens.
func (g Grammar) within(f *File, ts Tokens, in Place) []Node {
	var found []Node
	deeper := Place{Local: true, depth: in.depth + 1}
	for _, t := range ts {
		switch {
		case !t.IsPair() || in.depth >= MaxDepth:
		case t.Text == "{":
			found = append(found, g.block(f, f.Inside(t), in)...)
		default:
			if inside := f.Inside(t); g.Defines != nil && g.Defines(inside) {
				found = append(found, g.block(f, inside, deeper)...)
			} else {
				found = append(found, g.within(f, inside, deeper)...)
			}
		}
	}
	return found
}

// UpToBlock is the length of a statement that a semicolon or a block ends, as in C. After an
// assignment only a semicolon does. GoesOn, if it is set, is asked about the block at an index.
func UpToBlock(ts Tokens, goesOn func(block int) bool) int {
	if ts[0].Text == Directive {
		return 1
	}
	assigns := false
	for i := 0; i < len(ts); i++ {
		switch next := ts.At(i + 1); ts[i].Text {
		case ";":
			return i + 1
		case "<":
			if !assigns && ts.At(i-1).Text != "operator" {
				i = max(i, ts.AfterAngles(i)-1)
			}
		case "=", "=>":
			assigns = assigns || !slices.ContainsFunc(ts[max(i-3, 0):i], func(t Token) bool { return t.Text == "operator" })
		case "{":
			if !assigns && !next.Is(";", ",", "=", ".", "{", "else", "catch", "finally") && (goesOn == nil || !goesOn(i)) {
				return i + 1
			}
		}
	}
	return len(ts)
}

// WithoutDirectives is a statement without the preprocessor's lines inside it.
func WithoutDirectives(statement Tokens) Tokens {
	isDirective := func(t Token) bool { return t.Text == Directive }
	if !slices.ContainsFunc(statement, isDirective) {
		return statement
	}
	return slices.DeleteFunc(slices.Clone(statement), isDirective)
}

// Block is the last pair of braces of a statement, if nothing but a semicolon follows it.
func (ts Tokens) Block() Token {
	last := len(ts) - 1
	if ts.Last().Text == ";" {
		last--
	}
	if ts.At(last).Text != "{" {
		return Token{}
	}
	return ts[last]
}

// SetBody completes a function from the block that ends it. An empty block is a stub only with a
// comment that says so.
func (f *File) SetBody(n *Node, block Token) {
	if !block.IsPair() {
		return
	}
	n.Body, n.Signature = block.From+1, f.Signature(n.Head, block.From)
	n.Empty = Trim(f.Mask[n.Body:block.Close]) == ""
	n.Stub = f.Unwritten(n.Body, block.Close) && (!n.Empty || f.HasPlaceholder(n.Body, block.Close))
}
