package script

import (
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var (
	continuing = source.Set(". ? : , | & || && = == != => + > ; else finally extends implements from as satisfies instanceof in")
	unfinished = source.Set("= == != , . ? : | & || && < => + extends")
	declaring  = source.Set("function async class export import const let var interface type enum return throw")
)

// length finds the semicolon, brace or line end that ends a statement. Commas end the entries of an object.
func length(_ *source.File, ts source.Tokens, in source.Place) int {
	if ts[0].Text == "," || ts[0].Text == "return" && in.Local && namesFunction(ts[1:min(len(ts), 4)]) {
		return 1
	}
	head := decoratorsEnd(ts)
	declares := declaring[ts.At(head).Text] && !ts.At(head+1).Is(":", "(") && ts.At(head).Text != "async"
	assigns := false
	for i := head; i < len(ts); i++ {
		t := ts[i]
		switch {
		case i > head && startsStatement(ts, head, i, assigns):
			return i
		case t.Text == ";":
			return i + 1
		case t.Text == "," && !declares && (in.Local || ts.At(i-1).Text == "{" && !assigns):
			return i
		case t.Text == "=" || t.Text == "return":
			assigns = true
		case t.Text == "<" && (t.From == ts.At(i-1).To || ts.At(i-1).Is("=", ":", "async")):
			i = max(i, ts.AfterAngles(i)-1)
		}
	}
	return len(ts)
}

// namesFunction reports a function with a name of its own among the values of a list.
func namesFunction(ts source.Tokens) bool {
	for i, t := range ts {
		if t.Text == "function" && ts.At(i+1).IsWord() {
			return true
		}
	}
	return false
}

// decoratorsEnd is the index after a statement's decorators.
func decoratorsEnd(ts source.Tokens) int {
	if ts[0].Text != "@" {
		return 0
	}
	end := source.AfterAnnotations(ts)
	for end > 0 && ts.At(end-1).Text == "[" { // a computed name
		end--
	}
	return min(end, len(ts)-1)
}

// startsStatement reports whether the token at i is no part of the statement whose head is at another index.
func startsStatement(ts source.Tokens, head, i int, assigns bool) bool {
	first, last, t, next := ts[head], ts[i-1], ts[i], ts.At(i+1)
	isMethod := t.IsWord() && next.Is("(", "<", ":", "=", "?") && t.Text != "else" && (t.StartsLine() || last.Text == "{")
	switch {
	case t.Text == "catch" && first.Text == "try", t.Text == "while" && first.Text == "do":
		return false
	case t.Text == "." && next.Text == "." && t.StartsLine(), last.Text == "." && ts.At(i-2).Text == "." && t.StartsLine():
		return true // an ellipsis on a line of its own
	case continuing[t.Text] && !isMethod, t.Text == "<" && next.Text == "/":
		return false
	case !t.StartsLine():
		return last.Text == "{" && t.IsWord() && (!assigns || declaring[t.Text])
	case unfinished[last.Text], t.Text == "{" && last.Text != "{":
		return false
	}
	return last.Text == "{" && !assigns || !ts[0].StartsLine() || t.Indent <= ts[0].Indent
}
