package testguard

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// The kinds of fact, as a reason names them.
const (
	assertion = "assertion"
	expected  = "expected value"
	row       = "table row"
	step      = "value or call"
)

// fact is something that a test states, and that an edit must therefore keep.
type fact struct {
	kind     string
	cells    []string // what is compared; a row may gain cells
	from, to int      // tokens
}

var (
	assertName   = lazy.MustCompile(`^(debug_)?(?i:assert)|^(expect|verify|raises|warns|fail|should)$`)
	expectedName = lazy.MustCompile(`(?i)^(want|expect|exp$)`)
	goFailure    = lazy.MustCompile(`^(Error|Fatal|Fail)(f|Now)?$`)
	chatter      = lazy.MustCompile(`^(print|println|Logf?|Print(f|ln)?|log)$`)
)

func (s *source) facts(scopes ...*scope) []fact {
	var facts []fact
	for _, sc := range scopes {
		covered := 0
		for _, i := range sc.own {
			if i < covered {
				continue
			}
			if chatter.MatchString(s.at(i).text) && s.at(i+1).is("(") {
				covered = s.at(i + 1).partner
			} else if f, ok := s.factAt(i); ok {
				facts, covered = append(facts, f), f.to
			}
		}
	}
	return facts
}

func (s *source) factAt(i int) (fact, bool) {
	t, next := s.at(i), s.at(i+1)
	whole := func(kind string, to int) (fact, bool) {
		to = min(to, len(s.tokens))
		return fact{kind, []string{joined(s.tokens[i:to])}, i, to}, true
	}
	switch {
	case s.isGoFailure(i): // its message may change, and Error may become Fatal
		return fact{assertion, []string{"fail"}, i, next.partner + 1}, true
	case s.language == lang.Go && t.is("if", "case") && s.guardsFailure(i):
		return whole(assertion, s.headerEnd(i))
	case t.is("assert") && (s.language == lang.Python || s.language == java):
		return s.assertStatement(i), true
	case next.is("(", ".", "!") && (assertName.MatchString(t.text) || t.is("require") && next.is(".")) && !s.at(i-1).is("def", "func", "function"):
		return whole(assertion, s.chainEnd(i))
	case expectedName.MatchString(t.text) && next.is("=", ":=", ":"):
		if end := s.valueEnd(i + 2); !slices.ContainsFunc(s.tokens[i:end], func(t token) bool { return t.is("{", "[") }) {
			return whole(expected, end)
		}
	case s.opensRow(i):
		return s.rowAt(i)
	case t.isLiteral(), next.is("(") && word.MatchString(t.text) && !t.is(blockKeywords...) && !t.is("async", "return", "in", "not", "and", "or"):
		return whole(step, i+1)
	}
	return fact{}, false
}

func (s *source) isGoFailure(i int) bool {
	return s.language == lang.Go && goFailure.MatchString(s.at(i).text) && s.at(i-1).is(".") && s.at(i-2).is("t", "tb", "b", "f") && s.at(i+1).is("(")
}

// headerEnd finds the brace or colon that opens the body of the if or case at i.
func (s *source) headerEnd(i int) int {
	j := i
	for ; j < len(s.tokens); j = s.at(j).partner + 1 {
		after := s.at(s.at(j).partner + 1)
		if s.at(j).is(":") || s.at(j).is("{") && (after.first || after.is("else", "}")) {
			break
		}
	}
	return j
}

func (s *source) guardsFailure(i int) bool {
	open := s.headerEnd(i)
	for j := open + 1; s.at(j).depth >= s.at(open+1).depth && j < len(s.tokens) && !s.at(j).is("case"); j = s.at(j).partner + 1 {
		if s.isGoFailure(j) {
			return true
		}
	}
	return false
}

// valueEnd is the index after the expression that starts at i.
func (s *source) valueEnd(i int) int {
	j := i
	for j < len(s.tokens) && !s.at(j).is(",", ";") && s.at(j).depth >= s.at(i).depth && (j == i || !s.at(j).first) {
		j = s.at(j).partner + 1
	}
	return min(j, len(s.tokens))
}

// assertStatement leaves out the message, and the brackets that a formatter puts round long lines.
func (s *source) assertStatement(i int) fact {
	from, to := i+1, s.valueEnd(i+1)
	f := fact{kind: assertion, from: i, to: to}
	if s.at(to).is(",") {
		f.to = s.valueEnd(to + 1)
	}
	if s.at(from).is("(") && s.at(from).partner == to-1 && to-from > 1 && !s.at(s.valueEnd(from+1)).is(",") {
		from, to = from+1, to-1
	}
	f.cells = []string{joined(s.tokens[min(from, to):to])}
	return f
}

func (s *source) opensRow(i int) bool {
	return s.at(i).is("(", "[", "{") && s.at(i-1).is(",", "[", "{", ":") && s.at(i).depth > 0 &&
		s.at(s.at(i).partner+1).is(",", "]", "}", ")") && s.at(i).partner > i+1
}

// rowAt reads a row that holds no other row. The parts of one that does are facts of their own.
func (s *source) rowAt(i int) (fact, bool) {
	f := fact{kind: row, from: i, to: s.at(i).partner + 1}
	cell := i + 1
	for j := cell; j < f.to; j++ {
		if s.opensRow(j) || s.at(j).is(functionKeywords...) {
			return fact{}, false
		}
		if j == f.to-1 || s.at(j).is(",") && s.at(j).depth == s.at(i).depth+1 {
			f.cells, cell = append(f.cells, joined(s.tokens[cell:j])), j+1
		}
	}
	return f, true
}

func (s *source) show(f fact) string {
	from, to := s.at(f.from).start, s.at(f.to-1).end
	if f.kind == step || f.cells[0] == "fail" {
		from = strings.LastIndexByte(s.text[:from], '\n') + 1
		rest, _, _ := strings.Cut(s.text[to:], "\n")
		to += len(rest)
	}
	return quote(s.text[from:to])
}
