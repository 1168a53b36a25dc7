package testguard

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// scope is a test, a suite, a helper or, with no name, the rest of the file.
type scope struct {
	name       string
	isTest     bool
	start, end int
	own        []int // the indexes of its tokens that lie in no inner scope
}

type source struct {
	language string
	text     string
	tokens   []token
	scopes   []*scope // outer before inner; the first is the file
}

func parse(file, src string) *source {
	s := &source{language: languageOf(file), text: src, tokens: tokenize(file, src)}
	s.scopes = []*scope{{end: len(src)}}
	for _, d := range lang.Scan(file, []byte(src)) {
		isTest := (d.Kind == lang.Function || d.Kind == lang.Method) && testFunction.MatchString(d.Name) && d.Name != "TestMain" &&
			(s.language == lang.Python || s.language == lang.Go && !strings.HasPrefix(d.Name, "test"))
		s.scopes = append(s.scopes, &scope{name: d.Name, isTest: isTest, start: d.Start, end: d.End})
	}
	switch s.language {
	case lang.JavaScript, lang.TypeScript:
		s.findTestCalls()
	case rust, java:
		s.findAnnotatedTests()
	}
	slices.SortStableFunc(s.scopes, func(a, b *scope) int { return a.start - b.start })
	open, next := []*scope{s.scopes[0]}, 1
	for i, t := range s.tokens {
		for ; next < len(s.scopes) && s.scopes[next].start <= t.start; next++ {
			open = append(open, s.scopes[next])
		}
		for len(open) > 1 && open[len(open)-1].end <= t.start {
			open = open[:len(open)-1]
		}
		open[len(open)-1].own = append(open[len(open)-1].own, i)
	}
	return s
}

var (
	testFunction = lazy.MustCompile(`(^|\.)(test|Test|Example|Fuzz)\w*$`)
	testCall     = lazy.MustCompile(`^[xf]?(it|test|specify|describe|suite|context)$`)
	testMarker   = lazy.MustCompile(`^(# \[ (\w+ :: )*(test|rstest|test_case)|@ (\w+ \. )*(Parameterized|Repeated)?Test)\b`)
)

// at returns the token at i, or an empty one outside the file.
func (s *source) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{partner: i, first: true, depth: -1, start: len(s.text), end: len(s.text)}
	}
	return s.tokens[i]
}

// chainEnd is the index after the selectors and calls that follow the name at i.
func (s *source) chainEnd(i int) int {
	for i++; ; {
		switch t := s.at(i); {
		case t.is(".", "::") && i+1 < len(s.tokens):
			i += 2
		case t.is("!") && s.at(i+1).is("("):
			i++
		case t.is("(") && !t.first:
			i = t.partner + 1
		default:
			return i
		}
	}
}

// findTestCalls finds it("title", …) and its relatives, with any modifiers such as .each([…]).
func (s *source) findTestCalls() {
	for i, t := range s.tokens {
		if !testCall.MatchString(t.text) || s.at(i-1).is(".") && !s.at(i-2).is("t", "Deno") {
			continue
		}
		end := s.chainEnd(i)
		for j := i + 1; j < end; j = s.at(j).partner + 1 {
			if s.at(j).is("(") && strings.HasPrefix(s.at(j+1).text, `"`) && s.at(j+2).is(",") {
				name := s.at(j + 1).text
				isSuite := t.is("describe", "xdescribe", "fdescribe", "suite", "context")
				s.scopes = append(s.scopes, &scope{name: name, isTest: !isSuite, start: t.start, end: s.at(end - 1).end})
				break
			}
		}
	}
}

// findAnnotatedTests finds the functions marked #[test] or @Test, with all of their annotations.
func (s *source) findAnnotatedTests() {
	for i := 0; i < len(s.tokens); i++ {
		first, isTest := i, false
		for s.at(i).is("@") || s.at(i).is("#") && s.at(i+1).is("[") {
			end := s.at(i+1).partner + 1
			if s.at(i).is("@") {
				end = s.chainEnd(i + 1)
			}
			end = min(end, len(s.tokens))
			isTest = isTest || testMarker.MatchString(joined(s.tokens[i:end]))
			i = end
		}
		if !isTest {
			continue
		}
		name := ""
		for ; i < len(s.tokens) && !s.at(i).is("{"); i = s.at(i).partner + 1 {
			if name == "" && s.at(i).is("(") {
				name = s.at(i - 1).text
			}
		}
		i = s.at(i).partner
		s.scopes = append(s.scopes, &scope{name: name, isTest: true, start: s.at(first).start, end: s.at(i).end})
	}
}

func (s *source) named(name string) []*scope {
	var found []*scope
	for _, sc := range s.scopes {
		if sc.name == name {
			found = append(found, sc)
		}
	}
	return found
}

// code is the tokens of the scopes with single spaces between, and every string emptied.
func (s *source) code(scopes ...*scope) string {
	var b strings.Builder
	for _, sc := range scopes {
		for _, i := range sc.own {
			text := s.tokens[i].text
			if strings.Contains(text, `"`) {
				text = `""`
			}
			b.WriteString(" " + text)
		}
	}
	return b.String() + " "
}
