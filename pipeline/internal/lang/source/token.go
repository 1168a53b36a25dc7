package source

import (
	"slices"
	"strings"
)

// Token is a word, a literal, a mark, a preprocessor's line, or a pair of brackets with all that is between them.
type Token struct {
	// Text is `"` for any literal, "#!" for a preprocessor's line, and the opening bracket for a pair.
	Text     string
	From, To int
	Close    int // of a pair: where its content ends
	Indent   int // of its line, if it is the first there; else -1
}

// Directive is the Text of a preprocessor's line.
const Directive = "#!"

// IsWord reports a name, a keyword or a number.
func (t Token) IsWord() bool { return t.Text != "" && IsWord(t.Text[0]) }

// IsPair reports a pair of brackets.
func (t Token) IsPair() bool { return t.Close > 0 }

// StartsLine reports the first token of a line.
func (t Token) StartsLine() bool { return t.Text != "" && t.Indent >= 0 }

// Is reports whether the token has one of the texts.
func (t Token) Is(texts ...string) bool { return slices.Contains(texts, t.Text) }

// Tokens are the tokens of one depth of brackets.
type Tokens []Token

// At is a token, or an empty one outside the list.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// Last is the last token, or an empty one.
func (ts Tokens) Last() Token { return ts.At(len(ts) - 1) }

// From is the tokens from an index on.
func (ts Tokens) From(i int) Tokens { return ts[min(i, len(ts)):] }

// Index finds the first token with one of the texts, outside angle brackets, or gives -1.
func (ts Tokens) Index(texts ...string) int {
	for i := 0; i < len(ts); i++ {
		if ts[i].Is(texts...) {
			return i
		}
		i = max(i, ts.AfterAngles(i)-1)
	}
	return -1
}

// AfterAngles is the index after the type arguments that start at i, or i if none do.
func (ts Tokens) AfterAngles(i int) int {
	const longest = 400
	depth := 0
	for j := i; j < min(len(ts), i+longest) && ts[i].Text == "<" && ts[j].Text != ";"; j++ {
		switch ts[j].Text {
		case "<":
			depth++
		case ">":
			if depth--; depth == 0 {
				return j + 1
			}
		}
	}
	return i
}

// Entries divides tokens at the commas outside angle brackets.
func (ts Tokens) Entries() []Tokens {
	var entries []Tokens
	for len(ts) > 0 {
		end := ts.Index(",")
		if end < 0 {
			end = len(ts)
		}
		if end > 0 {
			entries = append(entries, ts[:end])
		}
		ts = ts.From(end + 1)
	}
	return entries
}

// Join is the text of tokens, without white space and comments.
func (f *File) Join(ts Tokens) string {
	if len(ts) == 0 {
		return ""
	}
	return strings.ReplaceAll(f.Signature(ts[0].From, ts.Last().To), " ", "")
}

// Inside gives the tokens between a pair of brackets.
func (f *File) Inside(pair Token) Tokens { return f.Tokens(pair.From+1, pair.Close) }

// Tokens reads the mask between two offsets.
func (f *File) Tokens(from, to int) Tokens {
	var ts Tokens
	line := -1 // where the line starts, while nothing but blanks has followed
	if from == 0 {
		line = 0
	}
	for i := from; i < to; {
		if c := f.Mask[i]; IsBlank(c) {
			if i++; c == '\n' {
				line = i
			}
			continue
		}
		t := f.token(i, to)
		if t.Indent = -1; line >= 0 {
			t.Indent = i - line
		}
		ts, i, line = append(ts, t), t.To, -1
	}
	return ts
}

func (f *File) token(i, to int) Token {
	c, end := f.Mask[i], i+1
	switch {
	case IsWord(c):
		for end < to && IsWord(f.Mask[end]) {
			end++
		}
	case c == InString:
		for end < to && f.Mask[end] == InString {
			end++
		}
		return Token{Text: `"`, From: i, To: end}
	case c == InDirective:
		for end < to && f.Mask[end] != '\n' {
			end++
		}
		return Token{Text: Directive, From: i, To: len(TrimRight(f.Mask[:end]))}
	case Nesting(c) > 0:
		if f.closers == nil {
			f.closers = pair(f.Mask)
		}
		closer := int(f.closers[i])
		if closer < 0 {
			return Token{Text: f.Mask[i:end], From: i, To: min(-closer, to), Close: min(-closer, to)}
		}
		return Token{Text: f.Mask[i:end], From: i, To: min(closer+1, to), Close: min(closer, to)}
	case end < to:
		switch f.Mask[i : end+1] {
		case "::", "=>", "->", "==", "!=", "<=", "&&", "||":
			end++
		}
	}
	return Token{Text: f.Mask[i:end], From: i, To: end}
}

// pair gives, at each opening bracket, the offset of its partner or, negated, that of the end of its
// content if it has none. Where brackets do not pair up, indentation tells which are left open.
func pair(mask string) []int32 {
	type opener struct{ at, indent int }
	closers := make([]int32, len(mask))
	var open []opener
	broken := Unpaired(mask) >= 0
	at, end := 0, 0 // end is that of the last code
	abandon := func(indent int) {
		for ; len(open) > 0 && open[len(open)-1].indent >= indent; open = open[:len(open)-1] {
			closers[open[len(open)-1].at] = int32(-end)
		}
	}
	for line := range strings.Lines(mask) {
		code := TrimLeft(line)
		indent := len(line) - len(code)
		if broken && code != "" && IsWord(code[0]) {
			abandon(indent)
		} else if broken && code != "" && code[0] == '}' {
			abandon(indent + 1)
		}
		for i := indent; i < len(line); i++ {
			if step := Nesting(line[i]); step > 0 {
				open = append(open, opener{at + i, indent})
			} else if last := len(open) - 1; step < 0 && last >= 0 {
				closers[open[last].at], open = int32(at+i), open[:last]
			}
		}
		if code != "" {
			end = at + len(TrimRight(line))
		}
		at += len(line)
	}
	abandon(0)
	return closers
}
