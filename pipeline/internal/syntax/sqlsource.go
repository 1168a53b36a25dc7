package syntax

import (
	"cmp"
	"context"
	"go/ast"
	goparser "go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang/python"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// literal is a string constant in code. Method is the database call that receives it, if any.
type literal struct {
	Line, End    int
	Text, Method string
}

var (
	// looksLikeSQL tells a query from the argument of some other Query or execute method.
	looksLikeSQL = lazy.MustCompile(`^\s*(?i:--|/\*|(?:select|insert|update|delete|replace|create|alter|drop|with|pragma|attach|vacuum)\s)|\s(?:FROM|INTO|TABLE|SET)\s`)
	looksLikeDDL = lazy.MustCompile(`(?i)\b(create|alter)\s+(\w+\s+)?(table|view|index)\s`)
	sqlTemplate  = lazy.MustCompile(`\{\{|\{%|\$\{|<%|\bsqlc\.\w+\(`)
)

// statementsOf returns the SQL of a file, in the order in which to try it.
func statementsOf(ctx context.Context, file string, src []byte) ([]statement, []Finding, error) {
	var literals []literal
	switch path.Ext(file) {
	case ".py":
		if err := python.Inspect(ctx, "strings", src, &literals); err != nil {
			return nil, nil, err
		}
	case ".go":
		literals = goLiterals(src)
	default:
		script, ok := text.Decode(src)
		if !ok || sqlTemplate.MatchString(script) {
			return nil, nil, source.Unable("a template or an unknown encoding, not plain SQL")
		}
		return splitSQL(file, 1, script), nil, nil
	}
	var all []statement
	var findings []Finding
	for _, l := range literals {
		passed := l.Method != "" && looksLikeSQL.MatchString(l.Text)
		if !passed && !looksLikeDDL.MatchString(l.Text) {
			continue
		}
		statements := splitSQL(file, l.Line, l.Text)
		if passed && len(statements) > 1 && (l.Method == "execute" || l.Method == "executemany") {
			findings = append(findings, Finding{Line: l.Line, Message: l.Method + "() takes one SQL statement: use executescript(), or one call for each"})
		}
		for _, s := range statements {
			s.quiet, s.line = !passed, min(s.line, l.End)
			all = append(all, s)
		}
	}
	// Functions do not run in the order in which they are written.
	slices.SortStableFunc(all, func(a, b statement) int { return cmp.Compare(a.stage(), b.stage()) })
	return all, findings, nil
}

// The stages in which the statements of a program are tried.
const (
	createTables = iota
	addColumns
	createOthers
	useSchema
)

func (s statement) stage() int {
	switch {
	case s.creates("table"):
		return createTables
	case s.tokens[0] == "alter" && slices.Contains(s.tokens, "add"):
		return addColumns
	case s.tokens[0] == "create":
		return createOthers
	}
	return useSchema
}

var goQueryMethod = lazy.MustCompile(`^(Must)?(Exec|Query|QueryRow|Prepare)(Context)?$`)

func goLiterals(src []byte) []literal {
	fset := token.NewFileSet()
	f, err := goparser.ParseFile(fset, "", src, 0)
	if err != nil {
		return nil
	}
	methods := map[ast.Expr]string{}
	var found []ast.Expr
	values := goConstants(f)
	ast.Inspect(f, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			if method, query := goQuery(n); query != nil {
				methods[values.resolve(query)] = method
			}
		case *ast.BinaryExpr:
			if _, ok := values.text(n, 0); ok {
				found = append(found, n)
				return false
			}
		case *ast.BasicLit:
			found = append(found, n)
		}
		return true
	})
	var literals []literal
	for _, e := range found {
		if s, ok := values.text(e, 0); ok {
			literals = append(literals, literal{fset.Position(e.Pos()).Line, fset.Position(e.End()).Line, s, methods[e]})
		}
	}
	return literals
}

func goQuery(call *ast.CallExpr) (method string, query ast.Expr) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || !goQueryMethod.MatchString(selector.Sel.Name) {
		return "", nil
	}
	position := 0
	if strings.HasSuffix(selector.Sel.Name, "Context") {
		position = 1
	}
	if position >= len(call.Args) {
		return "", nil
	}
	return selector.Sel.Name, call.Args[position]
}

// constants maps the declaration of a name to its value, or to nil if it is assigned again.
type constants map[token.Pos]ast.Expr

func declaration(e ast.Expr) token.Pos {
	if name, ok := e.(*ast.Ident); ok && name.Obj != nil {
		return name.Obj.Pos()
	}
	return token.NoPos
}

func goConstants(f *ast.File) constants {
	values := constants{token.NoPos: nil}
	bind := func(name ast.Expr, i int, given []ast.Expr) {
		at := declaration(name)
		if _, again := values[at]; again || at != name.Pos() || i >= len(given) {
			values[at] = nil
		} else {
			values[at] = given[i]
		}
	}
	ast.Inspect(f, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ValueSpec:
			for i, name := range n.Names {
				bind(name, i, n.Values)
			}
		case *ast.AssignStmt:
			for i, name := range n.Lhs {
				bind(name, i, n.Rhs)
			}
		}
		return true
	})
	return values
}

func (c constants) resolve(e ast.Expr) ast.Expr {
	if value := c[declaration(e)]; value != nil {
		return value
	}
	return e
}

// text evaluates a constant string. Names are followed two deep, which also ends any cycle.
func (c constants) text(e ast.Expr, depth int) (string, bool) {
	switch e := e.(type) {
	case *ast.BasicLit:
		s, err := strconv.Unquote(e.Value)
		return s, err == nil && e.Kind == token.STRING
	case *ast.BinaryExpr:
		if left, ok := c.text(e.X, depth); ok && e.Op == token.ADD {
			right, ok := c.text(e.Y, depth)
			return left + right, ok
		}
	case *ast.Ident:
		if depth < 2 {
			return c.text(c[declaration(e)], depth+1)
		}
	}
	return "", false
}
