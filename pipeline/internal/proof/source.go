package proof

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// source is one version of a file, as tokens. Layout, comments and the style of quotes leave no trace in them.
type source struct {
	path, text string
	tokens     []token
	nodes      []lang.Node
	tests      []*test
	helperList []definition // see helpers
}

// token is a word, a literal or a sign.
type token struct {
	text       string
	start, end int
	line       int  // from 1
	indent     int  // of its line, in a language where that has a meaning
	opens      bool // it is the first of its statement
	partner    int  // the index of the closing bracket, for an opening one; else the token's own
}

var (
	tokenPattern = lazy.MustCompile(`"+|\d[\w.]*|[\pL\pN_$]+|[=!]==?|[<>:]=|=>|&&|\|\||[^\s\x01]`)
	wordPattern  = lazy.MustCompile(`[\pL_$][\pL\pN_$]*`)
)

func (t token) is(texts ...string) bool { return slices.Contains(texts, t.text) }

func (t token) isLiteral() bool {
	return strings.IndexAny(t.text, `"0123456789`) == 0 || t.is("true", "false", "True", "False", "None", "nil", "null")
}

func (t token) isName() bool {
	first, _ := utf8.DecodeRuneInString(t.text)
	return (unicode.IsLetter(first) || first == '_' || first == '$') && !t.isLiteral()
}

// read gives an empty source for a file that is absent or cannot be read, and the bytes themselves for binary data.
func read(tree repofs.Tree, file string) *source {
	data, _ := tree.Read(file)
	return parse(file, data)
}

func parse(file string, data []byte) *source {
	decoded, ok := text.Decode(data)
	if !ok {
		return &source{path: file, text: string(data)}
	}
	s := &source{path: file, text: decoded, nodes: lang.Split(file, []byte(decoded))}
	s.tokenize(string(lang.Mask(file, []byte(decoded))))
	s.findTests()
	return s
}

func (s *source) tokenize(mask string) {
	indented := lang.Language(s.path) == lang.Python
	var open []int
	at := token{line: 1}
	for _, span := range tokenPattern.FindAllStringIndex(mask, -1) {
		t := token{text: s.text[span[0]:span[1]], start: span[0], end: span[1], indent: at.indent, partner: len(s.tokens)}
		t.line = at.line + strings.Count(s.text[at.start:t.start], "\n")
		if mask[t.start] == lang.InString && len(t.text) > 1 {
			t.text = `"` + strings.Trim(t.text, "\"'`") + `"`
		}
		inBlock := len(open) == 0 || s.tokens[open[len(open)-1]].is("{") && !indented
		newLine := len(s.tokens) == 0 || strings.Contains(s.text[at.end:t.start], "\n")
		if t.opens = inBlock && newLine && !t.is(".") && !at.is(`\`, "&&", "||", "="); t.opens && indented {
			t.indent = t.start - strings.LastIndexByte(s.text[:t.start], '\n') - 1
		}
		if t.is("(", "[", "{") {
			open = append(open, len(s.tokens))
		} else if t.is(")", "]", "}") && len(open) > 0 {
			s.tokens[open[len(open)-1]].partner, open = len(s.tokens), open[:len(open)-1]
		}
		s.tokens, at = append(s.tokens, t), t
	}
}

// at returns the token at i, or an empty one outside the file.
func (s *source) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{partner: i, opens: true, start: len(s.text), end: len(s.text)}
	}
	return s.tokens[i]
}

// between returns the tokens from one offset to another.
func (s *source) between(start, end int) []token {
	index := func(offset int) int {
		i, _ := slices.BinarySearchFunc(s.tokens, offset, func(t token, offset int) int { return t.start - offset })
		return i
	}
	return s.tokens[index(start):index(max(start, end))]
}

// outside returns the tokens that lie in none of the spans, each a start and an end.
func outside(tokens []token, spans [][2]int) (rest []token) {
	spans = slices.SortedFunc(slices.Values(spans), func(a, b [2]int) int { return a[0] - b[0] })
	for _, t := range tokens {
		for len(spans) > 0 && spans[0][1] <= t.start {
			spans = spans[1:]
		}
		if len(spans) == 0 || t.start < spans[0][0] {
			rest = append(rest, t)
		}
	}
	return rest
}

// statements divides tokens at the ends of lines that no bracket continues, and at semicolons. It leaves out docstrings.
func statements(tokens []token) (all [][]token) {
	from, inHeader := 0, false
	for i, t := range tokens {
		inHeader = t.is("if", "for") || inHeader && !t.opens
		if i+1 == len(tokens) || tokens[i+1].opens || t.is(";") && !inHeader {
			if i > from || t.text[0] != '"' {
				all = append(all, tokens[from:i+1])
			}
			from = i + 1
		}
	}
	return all
}

// line is one line of code. Two lines with the same key differ at most in layout and comments.
type line struct {
	key  string
	text string
}

// lines are those that the tokens stand on. Indentation counts from the first of them.
func (s *source) lines(tokens []token) (all []line) {
	for _, statement := range statements(tokens) {
		for len(statement) > 0 {
			n := 1
			for n < len(statement) && statement[n].line == statement[0].line {
				n++
			}
			first, last := statement[0], statement[n-1]
			if key := joined(statement[:n]); strings.Trim(key, ")]} ") != "" {
				margin := s.text[first.start-min(first.start, 80) : first.start]
				margin = margin[len(strings.TrimRight(margin, " \t")):]
				all = append(all, line{strings.Repeat(" ", max(first.indent-tokens[0].indent, 0)) + key, margin + s.text[first.start:last.end]})
			}
			statement = statement[n:]
		}
	}
	return all
}

// joined is the tokens with a space between each two, less the commas and semicolons that are a matter of style.
func joined(tokens []token) string {
	var words []string
	for i, t := range tokens {
		if !t.is(";") && (!t.is(",") || i+1 < len(tokens) && !tokens[i+1].is(")", "]", "}")) {
			words = append(words, t.text)
		}
	}
	return strings.Join(words, " ")
}

// meaning is the same for two pieces of code that differ only in layout, comments and docstrings.
func meaning(tokens []token) string {
	var kept []token
	for _, statement := range statements(tokens) {
		if depth := statement[0].indent - tokens[0].indent; depth > 0 {
			kept = append(kept, token{text: strings.Repeat(">", depth)})
		}
		kept = append(kept, statement...)
	}
	return joined(kept)
}

// minus lists the lines of a that b does not have, or has less often.
func minus(a, b []line) (rest []line) {
	count := map[string]int{}
	for _, l := range b {
		count[l.key]++
	}
	for _, l := range a {
		if count[l.key]--; count[l.key] < 0 {
			rest = append(rest, l)
		}
	}
	return rest
}

// show is lines as a report has them.
func show(lines []line) string {
	const mostLines, mostBytes = 12, 200
	var shown []string
	for _, l := range lines[:min(len(lines), mostLines)] {
		if l.text = text.Clean(l.text); len(l.text) > mostBytes {
			l.text = strings.ToValidUTF8(l.text[:mostBytes], "") + "…"
		}
		shown = append(shown, l.text)
	}
	if more := len(lines) - mostLines; more > 0 {
		shown = append(shown, "("+text.Count(more, "more line")+")")
	}
	return strings.Join(shown, "\n")
}

// set is a set of names.
type set map[string]bool

func (s set) add(names ...string) {
	for _, name := range names {
		s[name] = true
	}
}

func (s set) has(name string) bool { return s[name] }

// namedIn reports whether one of the names is a word of a text.
func (s set) namedIn(text string) bool {
	return slices.ContainsFunc(wordPattern.FindAllString(text, -1), s.has)
}
