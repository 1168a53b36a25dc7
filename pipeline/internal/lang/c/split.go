package c

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var plusPlus = lazy.MustCompile(`::|\b(?:class|namespace|template)\b`)

func split(f *source.File) []source.Node {
	nodes := source.Grammar{Length: length, Read: read}.Split(f)
	markGuard(f, nodes)
	f.MarkConditional(nodes)
	if f.Language.Name == "c" && !plusPlus.MatchString(f.Mask) { // a header may be either
		withoutOverloads(nodes)
	}
	return nodes
}

func withoutOverloads(nodes []source.Node) {
	for i := range nodes {
		nodes[i].Overloads = false
		withoutOverloads(nodes[i].Members)
	}
}

// markGuard finds the lines that keep a header from being read twice.
func markGuard(f *source.File, nodes []source.Node) {
	word := func(i int) string { return source.DirectiveWord(f.Mask[nodes[i].Code:nodes[i].End]) }
	switch last := len(nodes) - 1; {
	case last >= 0 && word(0) == "pragma":
		nodes[0].Kind = source.Docstring
	case last >= 2 && word(0) == "ifndef" && word(last) == "endif" && nodes[1].Name == source.LastWord(f.Mask[nodes[0].Code:nodes[0].End]):
		nodes[0].Kind, nodes[1].Kind, nodes[1].Name, nodes[last].Last = source.Docstring, source.Docstring, "", true
	}
}

var access = source.Set("public protected private signals slots Q_SIGNALS Q_SLOTS")

func labelLength(ts source.Tokens) int {
	n := 0
	for n < 2 && access[ts.At(n).Text] {
		n++
	}
	if n == 0 || ts.At(n).Text != ":" {
		return 0
	}
	return n + 1
}

func length(f *source.File, ts source.Tokens, in source.Place) int {
	if n := max(labelLength(ts), macroLength(f, ts)); n > 0 && !in.Local {
		return n
	}
	declaresType := slices.ContainsFunc(ts[:min(len(ts), 3)], func(t source.Token) bool { return t.Is("struct", "union", "enum", "class") })
	return source.UpToBlock(ts, func(block int) bool { // the name of a variable or a typedef may follow
		return declaresType && ts.At(block-1).Text != "(" && ts.At(block+1).Text != "" && (ts[0].Text == "typedef" || !ts[block+1].StartsLine())
	})
}

// macroLength counts the tokens of a macro that is used as a statement, without a semicolon.
func macroLength(f *source.File, ts source.Tokens) int {
	n := 1
	if ts.At(1).Text == "(" {
		n = 2
	}
	next := ts.At(n)
	if !ts[0].IsWord() || !source.IsCapitals(ts[0].Text) || !next.StartsLine() || next.Is("{", ":") {
		return 0
	}
	if n == 2 || next.Text == source.Directive || access[next.Text] || next.Is("class", "namespace") || strings.Count(f.Mask[ts[0].To:next.From], "\n") > 1 {
		return n
	}
	return 0
}

func read(f *source.File, all source.Tokens, in source.Place) (n source.Node, body source.Token) {
	n = source.Node{Def: source.Def{Kind: source.Statement}}
	ts := source.WithoutDirectives(all)
	if len(ts) == 0 {
		return directive(f, all[0], in), body
	}
	n.Head = ts[0].From
	for ts.At(0).Text == "template" {
		ts = ts.From(ts.AfterAngles(1))
	}
	switch ts = ts.From(source.AfterAnnotations(ts)); {
	case len(ts) == 0:
	case labelLength(ts) == len(ts):
		n.Kind, n.Key = source.Label, f.Signature(ts[0].From, ts[len(ts)-2].To)
	case (ts[0].Text == "namespace" || ts[0].Text == "inline" && ts.At(1).Text == "namespace") && ts.Block().IsPair():
		n.Kind, n.Transparent, body = source.Namespace, true, ts.Block()
		if n.Name = f.Join(ts[1:max(ts.Index("{"), 1)]); n.Name == "" {
			n.Key = "the unnamed namespace"
		}
	case ts[0].Text == "extern" && len(ts) == 3 && ts[2].Text == "{":
		n.Kind, n.Key, body = source.Namespace, "the extern block", ts[2]
	default:
		return declaration(f, n, ts, in)
	}
	return n, body
}

func directive(f *source.File, t source.Token, in source.Place) source.Node {
	n := source.Node{Def: source.Def{Kind: source.Statement}}
	switch word, rest := source.CutWord(source.TrimLeft(f.Mask[t.From+1 : t.To])); {
	case in.Local:
	case word == "include":
		n.Kind = source.Import
	case word == "define" && rest != "" && source.IsWord(rest[0]):
		n.Name, _ = source.CutWord(rest)
		n.Kind, n.Variant = source.Const, "macro"
	}
	return n
}

func declaration(f *source.File, n source.Node, ts source.Tokens, in source.Place) (source.Node, source.Token) {
	if keyword, block := ts.Index("class", "struct", "union", "enum"), ts.Index("{", "="); keyword >= 0 && keyword < block && ts[block].Text == "{" {
		if _, isFunction := f.FindCallee(ts[:block]); !isFunction || ts[block-1].IsWord() && ts[block-1].Text != "const" && ts.Last().Text == ";" {
			return typeDefinition(f, n, ts, keyword, block)
		}
	}
	if function, callee, ok := f.ReadFunction(ts, in); ok && !ts[0].Is("typedef", "using") &&
		(function.Body > 0 || callee.From < 2 || !source.IsCapitals(callee.Name)) { // else a macro follows a variable's name
		function.Head = n.Head
		return refine(f, function, ts, callee, in), source.Token{}
	}
	switch name := source.VariableName(ts); {
	case in.Local:
	case ts[0].Text == "using" && ts.At(2).Text == "=":
		n.Name, n.Kind = ts[1].Text, source.Type
	case name == "" || ts[0].Is("friend", "class") || ts[0].Text == "struct" && len(ts) == 3:
	case ts[0].Text == "typedef":
		n.Name, n.Kind, n.Variant = name, source.Type, "typedef"
	case in.InClass():
		n.Name, n.Kind = name, source.Field
	default:
		n.Name, n.Kind = name, source.Var
	}
	return n, source.Token{}
}

// refine adds what only C and C++ have: prototypes, const methods, and functions that a macro declares.
func refine(f *source.File, n source.Node, ts source.Tokens, callee source.Callee, in source.Place) source.Node {
	if ts.At(callee.Pair+1).Text == "const" {
		n.Params += "const"
	}
	if n.Body == 0 && !in.InClass() {
		n.Variant = "declaration"
	}
	if n.Body > 0 && callee.From == 0 && source.IsCapitals(n.Name) && !in.InClass() { // TEST(Suite, Name) { … }
		n.Name = strings.NewReplacer(",", ".", `"`, "", "(", "", ")", "").Replace(f.Join(ts[callee.Pair : callee.Pair+1]))
		n.Params, n.Overloads, n.Test = "", false, strings.Contains(callee.Name, "TEST")
		if n.Name == "" {
			n.Name = callee.Name
		}
	}
	n.Member = ts.From(callee.Pair).Index("const", "override") > 0 && !strings.Contains(n.Name, ".") || ts[0].Is("virtual", "explicit")
	return n
}

// typeDefinition reads a class, struct, union or enum. One without functions is replaced as a whole, as other types are.
func typeDefinition(f *source.File, n source.Node, ts source.Tokens, keyword, block int) (source.Node, source.Token) {
	n.Kind = source.Type
	for i := keyword + 1; i < block && ts[i].Text != ":"; i = max(i+1, ts.AfterAngles(i)) {
		if end := ts.AfterAngles(i); end > i {
			n.Variant = f.Join(ts[i:end])
		} else if ts[i].IsWord() && !ts[i].Is("final", "class", "struct") {
			n.Name = ts[i].Text
		}
	}
	if after := ts.At(block + 1); after.IsWord() && (n.Name == "" || ts[0].Text == "typedef") {
		n.Name = after.Text
	}
	members := f.Inside(ts[block])
	hasMethods := ts[keyword].Text == "class" || slices.ContainsFunc(members, func(t source.Token) bool { return access[t.Text] })
	for i, t := range members {
		hasMethods = hasMethods || t.Text == "(" && !members.At(i+1).Is("(", "[") && members.At(i-1).IsWord() && !source.IsCapitals(members[i-1].Text)
	}
	switch {
	case n.Name == "":
		n.Kind = source.Statement
	case hasMethods && ts[keyword].Text != "enum":
		n.Kind = source.Class
		return n, ts[block]
	}
	return n, source.Token{}
}
