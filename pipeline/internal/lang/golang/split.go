package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var (
	declarationStart = lazy.MustCompile(`(?m)^(?:func|type|var|const|import|package)\b`)
	declarationEnd   = lazy.MustCompile(`(?m)^[})][ \t\r\x01]*$`)
	declarationHead  = lazy.MustCompile(`^(func|type|var|const)\s*(?:\((?:\w+\s+)?\*?\s*(\w+)[^)]*\)\s*)?([\pL_][\pL\pN_]*)`)
)

// split parses the file or, if it is broken, each declaration by itself.
func split(f *source.File) []source.Node {
	if nodes, ok := parse(f, 0, len(f.Text)); ok {
		return nodes
	}
	var nodes []source.Node
	from := 0
	for _, next := range append(declarationStart.FindAllStringIndex(f.Mask, -1), []int{len(f.Text)}) {
		nodes = append(nodes, piece(f, from, next[0], true)...)
		from = next[0]
	}
	return nodes
}

// piece reads one declaration and whatever stray text follows it.
func piece(f *source.File, from, to int, divide bool) []source.Node {
	from = to - len(source.TrimLeft(f.Mask[from:to]))
	code := source.TrimRight(f.Mask[from:to])
	if to = from + len(code); code == "" {
		return nil
	}
	if nodes, ok := parse(f, from, to); ok {
		return nodes
	}
	if ends := declarationEnd.FindAllStringIndex(code, -1); divide && len(ends) > 0 {
		end := from + ends[len(ends)-1][1]
		return append(piece(f, from, end, false), piece(f, end, to, false)...)
	}
	n := source.Node{Def: source.Def{Kind: source.Statement, End: to}, Code: from}
	if head := declarationHead.FindStringSubmatch(code); head != nil {
		n.Kind, n.Name = head[1], head[3]
		if head[2] != "" {
			n.Kind, n.Name = source.Method, head[2]+"."+n.Name
		} else if n.Kind == "func" {
			n.Kind = source.Function
		}
		if open := source.IndexOutside(code, '{'); open >= 0 && f.Mask[to-1] == '}' && head[1] == "func" {
			n.Stub = f.Unwritten(from+open+1, to-1)
		}
	}
	return []source.Node{n}
}

// tree converts the syntax tree of a part of a file.
type tree struct {
	*source.File
	shift, end int // from a token.Pos to an offset, and the last offset
}

func (t tree) at(p token.Pos) int { return min(int(p)+t.shift, t.end) }

func parse(f *source.File, from, to int) ([]source.Node, bool) {
	prefix := packagePrefix(f.Mask[from:to])
	code := []byte(prefix + f.Text[from:to])
	blankBodies(code[len(prefix):], f.Mask[from:to])
	file, err := parser.ParseFile(token.NewFileSet(), "", code, parser.SkipObjectResolution)
	if err != nil {
		return nil, false
	}
	t := tree{f, from - len(prefix) - int(file.FileStart), to}
	var nodes []source.Node
	if prefix == "" {
		nodes = append(nodes, t.node(source.Package, "", file.Package, file.Name.End()))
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

// packagePrefix is what a fragment needs before it to parse.
func packagePrefix(mask string) string {
	if word, _ := source.CutWord(source.TrimLeft(mask)); word == "package" {
		return ""
	}
	return "package p;"
}

// blankBodies empties every outer pair of braces. Nothing inside them is needed, and parsing it
// would take most of the time.
func blankBodies(code []byte, mask string) {
	if source.Unpaired(mask) >= 0 {
		return
	}
	depth := 0
	for i := range code {
		if mask[i] == '}' {
			depth--
		}
		if depth > 0 {
			code[i] = ' '
		}
		if mask[i] == '{' {
			depth++
		}
	}
}

func (t tree) node(kind, name string, from, to token.Pos) source.Node {
	code, end := t.at(from), t.at(to)
	return source.Node{Def: source.Def{Name: name, Kind: kind, End: end, Signature: t.FirstLine(code, end)}, Code: code, Repeatable: name == "_"}
}

func (t tree) function(decl *ast.FuncDecl) source.Node {
	n := t.node(source.Function, decl.Name.Name, decl.Pos(), decl.End())
	n.Signature = t.Signature(n.Code, t.at(decl.Type.End()))
	marker := false
	if decl.Recv != nil && len(decl.Recv.List) > 0 {
		receiver := decl.Recv.List[0]
		n.Kind, n.Name = source.Method, typeName(receiver.Type)+"."+n.Name
		// An empty method that ignores its receiver exists to satisfy an interface.
		marker = len(receiver.Names) == 0 && decl.Type.Results == nil
	}
	n.Repeatable = n.Repeatable || n.Name == "init"
	if n.Stub = decl.Body == nil && !strings.Contains(t.Text[max(n.Code-200, 0):n.Code], "//go:"); decl.Body != nil {
		n.Body = t.at(decl.Body.Lbrace) + 1
		n.Stub = t.Unwritten(n.Body, n.End-1) && (!marker || source.Trim(t.Mask[n.Body:n.End-1]) != "" || t.HasPlaceholder(n.Body, n.End))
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

func (t tree) general(decl *ast.GenDecl) source.Node {
	kind := decl.Tok.String()
	if !decl.Lparen.IsValid() {
		return t.node(kind, specName(decl.Specs[0]), decl.Pos(), decl.End())
	}
	n := t.node(source.Group, "", decl.Pos(), decl.End())
	n.Body, n.Variant = t.at(decl.Lparen)+1, kind
	if kind == source.Import {
		n.Kind = source.Import
	}
	for _, spec := range decl.Specs {
		member := t.node(kind, specName(spec), spec.Pos(), spec.End())
		member.Signature, member.Keyword = kind+" "+member.Signature, kind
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
