package script

import (
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var grammar = source.Grammar{Length: length, Read: read, Defines: namesFunction}

// statement is one statement while it is read.
type statement struct {
	*source.File
	source.Node
	in   source.Place
	body source.Token // around the members of a container
}

// spell is the code between two offsets, on one line.
func (s *statement) spell(from, to int) string {
	file := s.File
	return file.Signature(from, to)
}

func read(f *source.File, ts source.Tokens, in source.Place) (source.Node, source.Token) {
	ts = ts[decoratorsEnd(ts):]
	s := statement{File: f, Node: source.Node{Def: source.Def{Kind: source.Statement}, Head: ts[0].From}, in: in}
	if in.InClass() || !s.declaration(ts) && !s.assignment(ts) {
		s.member(ts)
	}
	if s.Kind == source.Statement && !in.InClass() {
		s.unnamed(ts)
	}
	if in.Local && (s.IsVariable() && !s.wraps(ts) || s.Kind == source.Import || s.Kind == source.Docstring) {
		s.Name, s.Kind = "", source.Statement
	}
	return s.Node, s.body
}

var (
	modifiers = source.Set("export default declare abstract async")
	requires  = lazy.MustCompile(`^(?:(?:const|let|var)\b[^=]*=\s*)?require\("+\)[\w.]*;?$`)
)

// declaration reads a statement that starts with a keyword.
func (s *statement) declaration(all source.Tokens) bool {
	ts, name := all, ""
	for modifiers[ts.At(0).Text] || ts.At(0).Text == "const" && ts.At(1).Text == "enum" {
		if ts[0].Text == "default" {
			name = "default"
		}
		if ts[0].Text == "export" || ts[0].Text == "default" {
			s.Export += ts[0].Text + " "
		}
		ts = ts[1:]
	}
	keyword, own := ts.At(0).Text, ts.At(1)
	if own.Text == "*" {
		own = ts.At(2)
	}
	if own.IsWord() && own.Text != "extends" || own.Text == `"` && keyword == "module" {
		name = s.Text[own.From:own.To]
	}
	switch {
	case keyword == "import" && !own.Is("(", ".", ":"), !s.in.Local && len(all) < 12 && requires.MatchString(s.Mask[s.Head:all.Last().To]):
		s.Kind, s.Node.Signature = source.Import, s.spell(s.Head, all.Last().To)
	case name == "":
		return false
	case keyword == "function":
		s.function(name, source.Function, ts)
	case keyword == "class":
		s.class(name, ts)
	case keyword == "namespace" || keyword == "module":
		s.Name, s.Kind, s.Variant, s.body = name, source.Namespace, "namespace", ts.Block()
	case keyword == "interface" || keyword == "type" || keyword == "enum":
		s.Name, s.Kind, s.Variant = name, source.Type, keyword
	case keyword == "const" || keyword == "let" || keyword == "var":
		s.Name, s.Kind = name, strings.Replace(keyword, "let", source.Var, 1)
		s.value(source.Function, ts, ts.Index("="))
	default:
		return false
	}
	return true
}

func (s *statement) class(name string, ts source.Tokens) {
	s.Name, s.Kind, s.body = name, source.Class, ts.Block()
	s.Stub = s.body.IsPair() && source.Trim(s.Mask[s.body.From+1:s.body.Close]) == "" && s.HasPlaceholder(s.body.From, s.body.Close)
}

// assignment reads `exports.name = …`, and a function that is given to any other dotted name.
func (s *statement) assignment(ts source.Tokens) bool {
	end := 1
	for ts.At(end).Text == "." && ts.At(end+1).IsWord() {
		end += 2
	}
	if end == 1 || ts.At(end).Text != "=" || !ts[0].IsWord() {
		return false
	}
	target := strings.TrimPrefix(s.Join(ts[:end]), "module.")
	if name, ok := strings.CutPrefix(target, "exports."); ok {
		s.Name, s.Kind, s.Variant = name, source.Var, "exports"
		s.value(source.Function, ts, end)
	} else if target != "exports" && (isFunction(ts.From(end+1)) || strings.Contains(target, ".prototype.")) {
		s.Name, s.Kind = strings.TrimPrefix(strings.Replace(target, ".prototype.", ".", 1), "this."), source.Var
		s.value(source.Method, ts, end)
	}
	return true
}

// value makes the statement a function or a class, if that is what follows the token at an index.
func (s *statement) value(kind string, ts source.Tokens, at int) {
	switch value := ts.From(at + 1); {
	case at < 0:
	case value.At(0).Text == "class":
		s.class(s.Name, value)
	case isFunction(value):
		s.function(s.Name, kind, ts)
		s.Variant, s.Repeatable = "", false
	}
}

func isFunction(value source.Tokens) bool {
	if value.At(0).Text == "async" {
		value = value[1:]
	}
	value = value.From(value.AfterAngles(0))
	return value.At(0).Text == "function" || value.At(1).Text == "=>" || value.At(0).Text == "(" && value.At(1).Text == ":" && value.Index("=>") > 0
}

// wraps reports a variable whose value is a call that takes a function first, as `useCallback(() => …)` does.
func (s *statement) wraps(ts source.Tokens) bool {
	at := ts.Index("=")
	if at < 0 || !ts.At(at+1).IsWord() {
		return false
	}
	call := ts.At(ts.AfterAngles(at + 2))
	return call.Text == "(" && isFunction(s.Inside(call))
}

func (s *statement) function(name, kind string, ts source.Tokens) {
	s.Name, s.Kind = name, kind
	block := ts.Block()
	if last := ts.Index("{"); last > 0 && ts[last] == block && ts[last-1].Is(":", "|", "&") { // the type that it returns
		block = source.Token{}
	}
	if !block.IsPair() && !ts.Last().Is("}", ")", "]") { // those are left over from a broken body
		s.Variant, s.Repeatable = s.Variant+"overload", true
	}
	s.SetBody(&s.Node, block)
	s.Stub = s.Stub || s.Empty && name != "constructor" && !strings.EqualFold(name, "noop")
}

var (
	memberModifiers = source.Set("public private protected static readonly abstract override declare async accessor get set")
	controls        = source.Set("if for while switch catch function with return await typeof new super case default")
)

// member reads a method or a field. Outside a class, as in an object or a fragment, it takes only functions.
func (s *statement) member(all source.Tokens) {
	ts, variant := all, ""
	for memberModifiers[ts.At(0).Text] && (ts.At(1).IsWord() || ts.At(1).Is("*", "#", "[", `"`)) || ts.At(0).Text == "*" {
		if ts[0].Is("get", "set", "static") {
			variant += ts[0].Text
		}
		ts = ts[1:]
	}
	end := 1
	if ts.At(0).Text == "#" {
		end = 2
	}
	if !ts.At(end-1).IsWord() && !ts.At(end-1).Is(`"`, "[") || !s.in.InClass() && controls[ts[0].Text] {
		return
	}
	name := s.spell(ts[0].From, ts[end-1].To)
	if ts.At(end).Is("?", "!") {
		end++
	}
	after := ts.AfterAngles(end)
	declared := s.in.InClass() || s.in.Parent.Kind == source.Type
	switch assigned := ts.Index("="); {
	case ts.At(after).Text == "(" && (declared || ts.At(after+1).Is("{", ":") || name == "constructor"):
		s.Member, s.Variant = true, variant
		s.function(name, source.Method, ts)
	case assigned > 0 && ts.At(end).Is(":", "=") && (s.in.InClass() || isFunction(ts.From(assigned+1))):
		s.Name, s.Kind, s.Member = name, source.Field, true
		s.value(source.Method, ts, assigned)
	case ts.At(end).Text == ":" && !declared && isFunction(ts.From(end+1)):
		s.Name, s.Member = name, true
		s.value(source.Method, ts, end)
	case s.in.InClass() && ts.At(end).Text != "{":
		s.Name, s.Kind, s.Member = name, source.Field, true
	}
}

var (
	mainBlock = lazy.MustCompile(`^\(\s*(?:require\.main\s*==|import\.meta\.main)`)
	suites    = source.Set("describe context suite")
	tests     = source.Set("it test")
)

// unnamed finds what identifies a statement that defines no name.
func (s *statement) unnamed(ts source.Tokens) {
	switch {
	case s.in.Local:
	case len(ts) <= 2 && ts[0].Text == `"` && ts.At(1).Is("", ";"):
		s.Kind = source.Docstring
	case ts[0].Text == "if" && ts.At(1).IsPair() && mainBlock.MatchString(s.Mask[ts[1].From:ts[1].To]):
		s.Key, s.Last = source.MainBlock, true
	case ts.At(3).Text == "=" && s.Join(ts[:3]) == "module.exports", ts[0].Text == "export" && ts.At(1).Text == "{" && len(ts) <= 3:
		s.Key, s.Last, s.Listing = source.ExportList, true, true
	case ts[0].Text == "export" && ts.At(1).Text == "default":
		s.Key, s.Last, s.Listing = "the default export", true, true
	}
	// Tests, routes and handlers: a call that names itself with a string and takes a function.
	end := 1
	for ts.At(end).Text == "." {
		end += 2
	}
	if !ts[0].IsWord() || ts.At(end).Text != "(" {
		return
	}
	arguments := s.Inside(ts[end])
	if arguments.At(0).Text != `"` || arguments.At(1).Text != "," || arguments.Index("=>", "function") < 0 {
		return
	}
	isSuite := suites[ts[0].Text] || suites[ts[end-1].Text]
	if s.Test = isSuite || tests[ts[0].Text]; s.in.Local && !s.Test {
		return
	}
	s.Key = s.Join(ts[:end]) + "(" + strings.Trim(s.spell(arguments[0].From, arguments[0].To), "\"'`") + ")"
	if isSuite {
		s.body = arguments.Block()
	}
}
