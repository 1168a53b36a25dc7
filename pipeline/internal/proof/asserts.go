package proof

import (
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// This file reads what a test checks. Its patterns match the result of joined.

var (
	assertion = lazy.MustCompile(`(^| )(assert |(?i:_?(debug_)?(assert|expect|check|verify))\w* [(.!]|require \. |(raises|warns) \(|\. should [.(]|(?i)// (unordered )?output:)|\bt \. (is|not|true|false|ok|(deep|strict)?[eE]qual|throws\w*) \(`)
	goFailure = lazy.MustCompile(`\b(t|tb|tt|b|f) \. (Error|Fatal|Fail)(f|Now)? \(`)
	condition = lazy.MustCompile(`(^|\} else |\{ )(if|case|switch) `)
	// An assertion of this kind passes whatever a function computes.
	existence = lazy.MustCompile(`\b(hasattr|callable|isinstance|issubclass|dir|signature|assertIsNotNone|assertIsInstance|assertNotNull|NotNil|IsType|toBeDefined|toBeInstanceOf) \(|` +
		`\b(typeof|instanceof|is not None)\b|not \. toBe(Undefined|Null)|!==? undefined|notStrictEqual .* undefined|^if [^=]* == nil \{`)
	alsoMore = lazy.MustCompile(` (and|&&) `)
	// These can keep the checks after them from running, or from failing.
	escape       = lazy.MustCompile(`^ *(return|continue|break|exit 0)\b|\{ (return|continue|break)( \})?$|\) (return|continue)$|\b(suppress|xfail|[sS]kip(f|Now|Test|[iI]f)?|x(it|test))\b|\|\| (true|:)|\bif (\( )?(false|False|0)\b`)
	catch        = lazy.MustCompile(`\b(except|catch)\b`)
	expectsError = lazy.MustCompile(`(?i)raises|warns|recover \(|should_panic|// (unordered )?output:`)
)

// step is one statement of a test.
type step struct {
	tokens []token
	text   string
	checks bool
}

func (t *test) steps() (steps []step) {
	for _, tokens := range statements(t.code) {
		s := step{tokens: tokens, text: joined(tokens)}
		s.checks = tokens[0].is("assert") || assertion.MatchString(s.text)
		if steps = append(steps, s); !strings.Contains(s.text, " . ") || !goFailure.MatchString(s.text) {
			continue
		}
		// In Go the check is the condition that leads to the failure.
		for i := len(steps) - 1; i >= max(len(steps)-4, 0); i-- {
			if condition.MatchString(steps[i].text) {
				steps[i].checks = true
				break
			}
		}
	}
	return steps
}

func (s step) onlyExistence() bool {
	return existence.MatchString(s.text) && !alsoMore.MatchString(s.text)
}

// handsOn reports whether token i is stored, or passed to other code, which may then call it.
func (s step) handsOn(i int) bool {
	return !s.checks && i > 0 && s.tokens[i-1].is(":", ",", "=", ":=", "(") && !s.onlyExistence()
}

var alwaysSkipped = lazy.MustCompile(`^(t \. Skip(f|Now)? \(|@ (\w+ \. )*skip( \(|$)|((it|test) \. skip|xit|xtest) \()`)

// neverRuns reports whether a test opens by skipping itself, on every machine.
func (t *test) neverRuns() bool {
	steps := t.steps()
	return slices.ContainsFunc(steps[:min(len(steps), 2)], func(s step) bool { return alwaysSkipped.MatchString(s.text) })
}

// checkCount is how many of a test's checks can fail on a wrong value.
func (t *test) checkCount() (n int) {
	for _, s := range t.steps() {
		if s.checks && !s.onlyExistence() && !constantCheck.MatchString(s.text) {
			n++
		}
	}
	return n
}

var constantCheck = lazy.MustCompile(`\b(assert|assertTrue \(|assert \(|ok \(|expect \() ([Tt]rue|1)( \)|$)| or True$|\|\| true`)

// asksIfExists reports whether a test checks that one of the names exists.
func (t *test) asksIfExists(names set) bool {
	return slices.ContainsFunc(t.steps(), func(s step) bool { return s.checks && s.onlyExistence() && names.namedIn(s.text) })
}

// assertsOn reports whether a test calls something that was added or changed, and checks what comes of it: in the
// same statement, or through the test's own variables.
func (t *test) assertsOn(n names) bool {
	n = t.withHelpers(n)
	steps := t.steps()
	local, derived := variables(steps), set{}
	called, errorExpected := false, false
	for _, s := range steps {
		reached := false
		for i, tok := range s.tokens {
			reached = reached || n.uses(s.tokens, i) || derived.has(tok.text) || n.called.has(tok.text) && s.handsOn(i)
		}
		// A new function may itself be named like an assertion, as check_password is.
		if others := slices.DeleteFunc(slices.Clone(s.tokens), func(tok token) bool { return n.called.has(tok.text) }); len(others) < len(s.tokens) && assertion.MatchString(s.text) {
			s.checks = assertion.MatchString(joined(others)) || condition.MatchString(s.text)
		}
		expects := expectsError.MatchString(s.text)
		if s.checks && !s.onlyExistence() && !constantCheck.MatchString(s.text) && (reached || called && expects) || reached && errorExpected {
			return true
		}
		errorExpected = errorExpected || expects
		if !reached || s.checks {
			continue
		}
		called = true
		derived.add("capsys", "capfd", "caplog", "tmp_path") // pytest's ways to see side effects
		for i, tok := range s.tokens {
			receiver := i == 0 && len(s.tokens) > 1 && s.tokens[1].is(".") && !tok.is("self", "this", "t") && !n.modules.has(tok.text) && !t.imports(tok.text)
			if local.has(tok.text) || receiver {
				derived.add(tok.text)
			}
		}
	}
	return false
}

// variables are the names that a test assigns to, takes as parameters, or changes through a method.
func variables(steps []step) set {
	local := set{}
	for _, s := range steps {
		end := slices.IndexFunc(s.tokens, func(t token) bool { return t.is("=", ":=", "in", "of") })
		switch first := s.tokens[0]; {
		case first.is("var", "let", "def", "async", "with"):
			end = len(s.tokens)
		case first.is("self", "this", "s") && len(s.tokens) > 2:
			local.add(s.tokens[2].text)
		case s.checks && !first.is("if"):
			continue
		}
		for i, t := range s.tokens[:max(end, 0)] {
			if t.isName() && (i+1 == len(s.tokens) || !s.tokens[i+1].is("(", ".")) {
				local.add(t.text)
			}
		}
	}
	for _, word := range []string{"if", "for", "var", "let", "const", "def", "async", "await", "with", "as", "self", "this", "t", "_", "new", "mut"} {
		delete(local, word)
	}
	return local
}

func (s *source) imports(name string) bool {
	return slices.ContainsFunc(s.nodes, func(n lang.Node) bool { return n.Kind == lang.Import && hasWord(s.text[n.Start:n.End], name) })
}

// withHelpers adds what the test's own file defines with the help of something added or changed, and takes out the
// names that the file defines for itself.
func (t *test) withHelpers(n names) names {
	with, own := n, set{}
	with.called, with.values = maps.Clone(n.called), maps.Clone(n.values)
	for _, d := range t.helpers() {
		own.add(d.word)
	}
	for _, d := range t.helpers() {
		if n.called.has(d.word) && d.Kind == lang.Function {
			delete(with.called, d.word)
			continue
		}
		uses := false
		for i := range d.code {
			uses = uses || n.uses(d.code, i)
		}
		for _, tok := range d.code {
			// A fixture is named, and not called. Go's `var _ Interface = own` ties a type to an interface.
			if uses && tok.text != "_" && (tok.text == d.word || d.word == "_" && own.has(tok.text)) {
				with.values.add(tok.text)
			}
		}
	}
	return with
}

// helpers are the definitions of a test file that are no tests and hold none.
func (s *source) helpers() []definition {
	if s.helperList == nil {
		starts := map[int]bool{}
		for _, t := range s.tests {
			starts[t.start] = true
		}
		s.helperList = slices.DeleteFunc(append([]definition{}, definitions(s)...), func(d definition) bool {
			return starts[d.Start] || d.Kind == lang.Class && slices.ContainsFunc(s.tests, func(t *test) bool { return slices.Contains(t.within, d.word) }) || !onTestSide(s.path)
		})
	}
	return s.helperList
}
