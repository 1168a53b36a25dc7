package lang

import (
	"go/ast"
	"go/parser"
	"go/token"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	goStart = lazy.MustCompile(`(?m)^(?:func|type|var|const|import|package)\b`)
	goEnd   = lazy.MustCompile(`(?m)^[})][ \t\r\x01]*$`)
	goHead  = lazy.MustCompile(`^(func|type|var|const)\s*(?:\((?:\w+\s+)?\*?\s*(\w+)[^)]*\)\s*)?([\pL_][\pL\pN_]*)`)
)

// goNodes parses the file or, if it is broken, each declaration by itself.
func (s source) goNodes() []Node {
	if nodes, ok := s.parseGo(0, len(s.src)); ok {
		return nodes
	}
	var nodes []Node
	from := 0
	for _, next := range append(goStart.FindAllIndex(s.mask, -1), []int{len(s.src)}) {
		nodes = append(nodes, s.goPiece(from, next[0], true)...)
		from = next[0]
	}
	return nodes
}

// goPiece reads one declaration and whatever stray text follows it.
func (s source) goPiece(from, to int, divide bool) []Node {
	from = to - len(trimLeft(s.mask[from:to]))
	to = from + len(trimRight(s.mask[from:to]))
	if from == to {
		return nil
	}
	if nodes, ok := s.parseGo(from, to); ok {
		return nodes
	}
	if ends := goEnd.FindAllIndex(s.mask[from:to], -1); divide && len(ends) > 0 {
		end := from + ends[len(ends)-1][1]
		return append(s.goPiece(from, end, false), s.goPiece(end, to, false)...)
	}
	n := Node{Def: Def{Kind: Statement, End: to, Signature: s.firstLine(from, to)}, Code: from}
	if head := goHead.FindSubmatch(s.mask[from:to]); head != nil {
		n.Kind, n.Name = string(head[1]), scope{class: string(head[2])}.qualify(string(head[3]))
		if len(head[2]) > 0 {
			n.Kind = Method
		} else if n.Kind == "func" {
			n.Kind = Function
		}
		if open := indexOutside(s.mask[from:to], '{'); open >= 0 && s.mask[to-1] == '}' && string(head[1]) == "func" {
			n.Stub = s.stub(from+open+1, to-1)
		}
	}
	return []Node{n}
}

// goTree converts the syntax tree of a part of a source.
type goTree struct {
	source
	shift int // from a token.Pos to an offset
}

func (t goTree) at(p token.Pos) int { return min(int(p)+t.shift, len(t.src)) }

func (s source) parseGo(from, to int) ([]Node, bool) {
	prefix := ""
	if word, _ := cutWord(trimLeft(s.mask[from:to])); word != "package" {
		prefix = "package p;"
	}
	code := append([]byte(prefix), s.src[from:to]...)
	blankBodies(code[len(prefix):], s.mask[from:to])
	file, err := parser.ParseFile(token.NewFileSet(), "", code, parser.SkipObjectResolution)
	if err != nil {
		return nil, false
	}
	t := goTree{s, from - len(prefix) - int(file.FileStart)}
	var nodes []Node
	if prefix == "" {
		nodes = append(nodes, t.node(Package, "", file.Package, file.Name.End()))
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			nodes = append(nodes, t.function(decl))
		case *ast.GenDecl:
			nodes = append(nodes, t.general(decl))
		}
	}
	return nodes, true
}

// blankBodies empties every outer pair of braces. Nothing inside them is needed, and parsing it
// would take most of the time.
func blankBodies(code, mask []byte) {
	if !balanced(mask) {
		return
	}
	depth := 0
	for i, c := range mask {
		if c == '}' {
			depth--
		}
		if depth > 0 {
			code[i] = ' '
		}
		if c == '{' {
			depth++
		}
	}
}

func (t goTree) node(kind, name string, from, to token.Pos) Node {
	code, end := t.at(from), t.at(to)
	return Node{Def: Def{Name: name, Kind: kind, End: end, Signature: t.firstLine(code, end)}, Code: code}
}

func (t goTree) function(decl *ast.FuncDecl) Node {
	n := t.node(Function, decl.Name.Name, decl.Pos(), decl.End())
	n.Signature = t.signature(n.Code, t.at(decl.Type.End()))
	marker := false
	if decl.Recv != nil && len(decl.Recv.List) > 0 {
		receiver := decl.Recv.List[0]
		n.Kind, n.Name = Method, scope{class: typeName(receiver.Type)}.qualify(n.Name)
		// An empty method that ignores its receiver exists to satisfy an interface.
		marker = len(receiver.Names) == 0 && decl.Type.Results == nil
	}
	if decl.Body != nil {
		n.Body = t.at(decl.Body.Lbrace) + 1
		n.Stub = t.stub(n.Body, n.End-1) && (!marker || len(trim(t.mask[n.Body:n.End-1])) > 0 || placeholder.Match(t.src[n.Body:n.End]))
	}
	return n
}

func typeName(expr ast.Expr) (name string) {
	ast.Inspect(expr, func(n ast.Node) bool {
		if ident, ok := n.(*ast.Ident); ok && name == "" {
			name = ident.Name
		}
		return name == ""
	})
	return name
}

func (t goTree) general(decl *ast.GenDecl) Node {
	kind := decl.Tok.String()
	if !decl.Lparen.IsValid() {
		return t.node(kind, specName(decl.Specs[0]), decl.Pos(), decl.End())
	}
	n := t.node(Group, "", decl.Pos(), decl.End())
	n.Body, n.Variant = t.at(decl.Lparen)+1, kind
	if kind == Import {
		n.Kind = Import
	}
	for _, spec := range decl.Specs {
		member := t.node(kind, specName(spec), spec.Pos(), spec.End())
		member.Signature = kind + " " + member.Signature
		n.Members = append(n.Members, member)
	}
	return n
}

func specName(spec ast.Spec) string {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		return spec.Name.Name
	case *ast.ValueSpec:
		return spec.Names[0].Name
	}
	return ""
}
