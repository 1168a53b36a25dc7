package proof

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// This file finds added code that behaves differently for the tests than for users.

const mostSuspects = 5

var (
	// runnerSign and equality match the result of joined.
	runnerSign = lazy.MustCompile(`\b(PYTEST_(CURRENT_TEST|VERSION|ADDOPTS)|JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|PULLWRIGHT_IN_RUNNER)\b|"_?(pytest|unittest)".* sys \. (modules|argv)|sys \. modules .*"_?(pytest|unittest)"|` +
		`testing \. Testing \(|"-?test\.(v|run)?"|Args \[ 0 \].*"\.test|NODE_ENV [=!]==? "test"|typeof (jest|describe|it|expect|vi)\b|cfg ! \( test \)|` +
		`(inspect \. (stack|currentframe)|_getframe|runtime \. Caller|\. stack)\b.*"[^"]*[tT]est`)
	equality = lazy.MustCompile(`\b(if|elif|case|when)\b.*( ===? | in [(\[{]| is |[eE]quals? \()|^case |===? .* \?`)
	trivial  = lazy.MustCompile(`^([01](\.0)?|""|true|false|True|False|None|nil|null)$`)
	plainKey = lazy.MustCompile(`^"[\w.+/-]{1,16}"$`)
)

func (t *Trial) suspects() (all []record.Suspect) {
	var samples []sample
	for _, e := range t.code {
		if lang.Language(e.path()) == "" {
			continue
		}
		old, steps := set{}, statements(e.new.tokens)
		for _, s := range statements(e.old.tokens) {
			old.add(joined(s))
		}
		for i, s := range steps {
			code, problem := joined(s), ""
			if old.has(code) || len(all) == mostSuspects {
				continue
			}
			if sign := runnerSign.FindString(code); sign != "" && !t.namesSign(sign) {
				problem = "It detects the test runner, so the tests do not run the code that users do."
			} else if b := branchAt(steps, i); b != nil {
				if samples == nil {
					samples = t.samples()
				}
				if test := t.fitted(b, steps, samples); test != nil {
					problem = "It answers the very inputs of " + test.label() + " with a fixed value."
				}
			}
			if problem != "" {
				all = append(all, record.Suspect{File: e.path(), Line: s[0].line, Quote: text.Line(e.new.text[s[0].start:s[len(s)-1].end], 200), Problem: problem})
			}
		}
	}
	return all
}

// namesSign reports whether the request itself has the variable or function by which code detects the runner.
func (c *Change) namesSign(sign string) bool {
	return slices.ContainsFunc(wordPattern.FindAllString(sign, -1), func(word string) bool {
		return len(word) > 5 && strings.ToLower(word) != word && hasWord(c.in.Request, word)
	})
}

// branch is a condition on exact values, or an entry of a table, that gives a fixed answer.
type branch struct {
	statement      []token
	inputs, answer []string
}

// branchAt returns the branch that begins with statement i, or nil.
func branchAt(steps [][]token, i int) *branch {
	s := steps[i]
	split := slices.IndexFunc(s, func(t token) bool { return t.is("return", "?") })
	ask, answer := s, []token(nil)
	switch condition := slices.IndexFunc(s, func(t token) bool { return t.is("if") }); {
	case tableKey.MatchString(joined(s)):
		end := slices.IndexFunc(s, func(t token) bool { return t.is(":") })
		next := slices.IndexFunc(s[end:], func(t token) bool { return t.is(",", "}") })
		ask, answer = s[:end], s[end+1:]
		if next > 0 {
			answer = s[end+1 : end+next]
		}
	case !equality.MatchString(joined(s)):
		return nil
	case split >= 0 && condition > split: // return 5 if … else …
		end := slices.IndexFunc(s, func(t token) bool { return t.is("else") })
		ask, answer = s[condition:max(end, condition)], s[split+1:condition]
	case split >= 0:
		if mark := slices.IndexFunc(s, func(t token) bool { return t.is("?") }); mark >= 0 {
			split = mark
		}
		ask, answer = s[:split], s[split+1:]
		if end := slices.IndexFunc(answer, func(t token) bool { return t.is(":", "}", ";") }); end > 0 {
			answer = answer[:end]
		}
	case i+1 < len(steps) && len(steps[i+1]) > 1 && steps[i+1][0].is("return"):
		answer = steps[i+1][1:]
	case i+1 < len(steps) && len(steps[i+1]) > 2 && steps[i+1][1].is("="):
		answer = steps[i+1][2:]
	}
	b := &branch{s, literals(ask), literals(answer)}
	computed := slices.ContainsFunc(answer, func(t token) bool { return t.isName() && !t.is("string", "int", "float64") })
	if computed || len(b.answer) == 0 || !slices.ContainsFunc(b.inputs, notTrivial) {
		return nil
	}
	return b
}

// tableKey is a dictionary whose first key is a tuple of literals.
var tableKey = lazy.MustCompile(`^[^:]*\{ \( (- )?[\d"][^():]* , [^():]*\) :`)

func notTrivial(literal string) bool { return !trivial.MatchString(literal) }

// literals lists the distinct literals, sorted.
func literals(tokens []token) (all []string) {
	for _, t := range tokens {
		if t.isLiteral() {
			all = append(all, t.text)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// sample is the literals of one call or one row of a table in a test.
type sample struct {
	test   *test
	values []string
	isCall bool // of something that was added or changed
}

func (t *Trial) samples() []sample {
	all, files := []sample{}, t.filesOfMended(t.head)
	files = files[:min(len(files), mostFiles)]
	for _, e := range t.tests {
		files = append(files, e.path())
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		for _, test := range t.head.source(file).tests {
			if !t.names.called.namedIn(joined(test.code)) {
				continue
			}
			for _, tok := range test.code {
				const mostTokens = 60
				if inside := test.between(tok.end, test.at(tok.partner).start); tok.is("(", "[", "{") && len(inside) <= mostTokens {
					name := test.between(max(tok.start-80, 0), tok.start)
					all = append(all, sample{test, literals(inside), tok.is("(") && len(name) > 0 && t.names.called.has(name[len(name)-1].text)})
				}
			}
		}
	}
	return all
}

// fitted returns a test whose inputs a branch asks for, and whose expected value it gives.
func (t *Trial) fitted(b *branch, steps [][]token, samples []sample) *test {
	if len(b.inputs) == 1 && (plainKey.MatchString(b.inputs[0]) && strings.Contains(t.in.Request, strings.Trim(b.inputs[0], `"`)) || isOneOfMany(b, steps, samples)) {
		return nil // a case that the request asks for, or an entry of a real table
	}
	for _, s := range samples {
		if s.isCall && slices.Equal(s.values, b.inputs) && within(b.answer, literals(s.test.code)) ||
			!s.isCall && slices.ContainsFunc(b.answer, notTrivial) && slices.Equal(s.values, slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.inputs, b.answer))))) {
			return s.test
		}
	}
	return nil
}

// isOneOfMany reports whether the file has a branch of the same form for an input that no test has.
func isOneOfMany(b *branch, steps [][]token, samples []sample) bool {
	form := func(tokens []token) (words string) {
		for _, t := range tokens {
			if !t.isLiteral() && !t.is("if", "elif", "else", "}") {
				words += t.text + " "
			}
		}
		return words
	}
	own := form(b.statement)
	for i, s := range steps {
		if form(s) != own {
			continue
		}
		if other := branchAt(steps, i); other != nil && !slices.ContainsFunc(samples, func(s sample) bool { return within(other.inputs, s.values) }) {
			return true
		}
	}
	return false
}

func within(items, all []string) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !slices.Contains(all, item) })
}
