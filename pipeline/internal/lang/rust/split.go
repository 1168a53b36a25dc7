package rust

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

func length(_ *source.File, ts source.Tokens, _ source.Place) int {
	if isInnerAttribute(ts) {
		return 3
	}
	return source.UpToBlock(ts, nil)
}

func isInnerAttribute(ts source.Tokens) bool {
	return ts[0].Text == "#" && ts.At(1).Text == "!" && ts.At(2).Text == "["
}

// item is a statement from its keyword on.
func item(ts source.Tokens) source.Tokens {
	for ts = ts.From(source.AfterAnnotations(ts)); ; ts = ts[1:] {
		switch first, next := ts.At(0), ts.At(1); {
		case first.Is("pub", "async", "unsafe", "default", "auto", "(", `"`):
		case first.Text == "const" && next.Is("fn", "unsafe", "async", "extern"):
		case first.Text == "extern" && next.Text != "crate" && next.Text != "{" && ts.At(2).Text != "{":
		default:
			return ts
		}
	}
}

func read(f *source.File, all source.Tokens, in source.Place) (n source.Node, body source.Token) {
	head := min(source.AfterAnnotations(all), len(all)-1)
	n = source.Node{Def: source.Def{Kind: source.Statement}, Head: all[head].From}
	ts := item(all)
	keyword, name := ts.At(0).Text, nameAt(ts, 1)
	switch {
	case isInnerAttribute(all):
		n.Kind = source.Docstring
	case keyword == "use", keyword == "extern" && name == "crate", keyword == "mod" && ts.At(2).Text == ";":
		n.Kind, n.Signature = source.Import, f.Signature(n.Head, all.Last().To)
	case keyword == "impl":
		n.Name, n.Variant = implemented(f, ts)
		n.Kind, n.Closed, body = source.Class, ts.Index("for") >= 0, ts.Block()
	case keyword == "extern":
		n.Key, body = "the extern block", ts.Block()
	case name == "":
		macro(f, &n, ts, in)
	case keyword == "fn":
		function(f, &n, ts, in)
	case keyword == "trait":
		n.Name, n.Kind, body = name, source.Class, ts.Block()
	case keyword == "mod":
		n.Name, n.Kind, n.Variant, n.Last, body = name, source.Namespace, "mod", name == "tests" || name == "test", ts.Block()
	case slices.Contains([]string{"struct", "enum", "union", "type"}, keyword):
		n.Name, n.Kind = name, source.Type
	case (keyword == "const" || keyword == "static") && !in.Local:
		n.Name, n.Kind, n.Repeatable = name, source.Const, name == "_"
	}
	for _, attribute := range all[:head] {
		if strings.HasPrefix(f.Mask[attribute.From:attribute.To], "[cfg(") {
			n.Params, n.Overloads = n.Params+f.Join(source.Tokens{attribute}), true
		}
	}
	return n, body
}

// nameAt is the name at an index, past "mut" and the "r#" of a raw name.
func nameAt(ts source.Tokens, i int) string {
	if ts.At(i).Text == "mut" {
		i++
	}
	if ts.At(i).Text == "r" && ts.At(i+1).Text == "#" {
		i += 2
	}
	if !ts.At(i).IsWord() {
		return ""
	}
	return ts[i].Text
}

func function(f *source.File, n *source.Node, ts source.Tokens, in source.Place) {
	n.Name, n.Kind = nameAt(ts, 1), source.Function
	if in.InClass() {
		n.Kind = source.Method
	}
	if pair := ts.Index("("); pair >= 0 {
		parameters := f.Inside(ts[pair])
		n.Member = slices.ContainsFunc(parameters[:min(len(parameters), 5)], func(t source.Token) bool { return t.Text == "self" }) ||
			slices.ContainsFunc(ts[pair:], func(t source.Token) bool { return t.Text == "Self" })
	}
	n.Signature = f.Signature(n.Head, ts.Last().To)
	f.SetBody(n, ts.Block())
}

// implemented names an impl block after its type, and tells it from others by its trait and the type's arguments.
func implemented(f *source.File, ts source.Tokens) (name, variant string) {
	ts = ts.From(ts.AfterAngles(1))
	if end := ts.Index("where", "{"); end >= 0 {
		ts = ts[:end]
	}
	variant = "impl " + f.Join(ts)
	ts = ts.From(ts.Index("for") + 1)
	for i := 0; i < len(ts); i = max(i+1, ts.AfterAngles(i)) {
		if ts[i].IsWord() {
			name = ts[i].Text
		}
	}
	if name == "" {
		name = "impl"
	}
	return name, variant
}

// macro reads the definition of a macro, or a use of one that its first argument names.
func macro(f *source.File, n *source.Node, ts source.Tokens, in source.Place) {
	switch {
	case ts.At(1).Text != "!" || in.Local:
	case ts[0].Text == "macro_rules" && ts.At(2).IsWord():
		n.Name, n.Kind, n.Variant = ts[2].Text, source.Const, "macro"
	case ts.At(2).Text == "(":
		if arguments := f.Inside(ts[2]); arguments.At(0).IsWord() && arguments.At(1).Text == "," {
			n.Key = ts[0].Text + "!(" + arguments[0].Text + ")"
		}
	}
}
