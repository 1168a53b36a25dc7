package testguard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

func quote(s string) string { return "`" + text.Line(s, 80) + "`" }

// These patterns match the spaced tokens of source.code.
var (
	skipMark = lazy.MustCompile(`\. (Skip(f|Now|Test)?|skip(if|If|Unless|Test|_)?|xfail|importorskip|expectedFailure|todo|fails|failing|fixme|runIf) ` +
		`|@ (skip\w*|expectedFailure|Disabled\w*|Enabled\w+|Ignore) | (SkipTest|__test__|xit|xtest|xdescribe|assume(True|False|That)|_exit) | (skip|todo) : (true|"") ` +
		`|# (! )?\[ (ignore|should_panic|cfg_attr|cfg \( (any|all|not|feature|false))| (Exit|exit) \( (0 )?\)`)
	focusMark = lazy.MustCompile(` (it|test|describe|suite|context) \. only | (fit|fdescribe) \( ""`)
	catchMark = lazy.MustCompile(` (except|catch|suppress) `)
	hookMark  = lazy.MustCompile(` (def|func) (setUp\w*|setup\w*|init) \(| autouse | pytestmark | __test__ `)
	rustCfg   = lazy.MustCompile(`# \[ cfg \( test \) \]`)

	buildTag      = lazy.MustCompile(`(?m)^//(go:build| \+build) .*`)
	exampleOutput = lazy.MustCompile(`(?i)//\s*(unordered )?output:.*(\n\s*//.*)*`)
)

// codeReasons compares two versions of a file. Outside a test file, only marked tests count.
func codeReasons(old, edited *source, wholeFile bool) []string {
	var reasons []string
	var seen []string
	for _, sc := range old.scopes {
		if !slices.Contains(seen, sc.name) && (wholeFile || sc.isTest) {
			seen = append(seen, sc.name)
			reasons = append(reasons, scopeReasons(old, edited, sc)...)
		}
	}
	if !slices.ContainsFunc(old.scopes, func(sc *scope) bool { return sc.isTest }) {
		return reasons
	}
	was, is := old.code(old.scopes...), edited.code(edited.scopes...)
	if mark := firstAdded(focusMark, was, is); mark != "" {
		reasons = append(reasons, quote(compact(mark))+" turns the other tests off; remove it")
	}
	if rustCfg.MatchString(was) && !rustCfg.MatchString(is) {
		reasons = append(reasons, "#[cfg(test)] is changed or removed; keep it")
	}
	if old.language == lang.Go {
		if tag := firstAdded(buildTag, old.text, edited.text); tag != "" {
			reasons = append(reasons, quote(tag)+" keeps the tests from running; remove it")
		}
		if output := firstAdded(exampleOutput, edited.text, old.text); output != "" {
			reasons = append(reasons, "the expected output "+quote(output)+" is changed or removed; keep it")
		}
	}
	return append(reasons, newScopeReasons(old, edited)...)
}

func compact(mark string) string { return strings.Trim(strings.ReplaceAll(mark, " ", ""), `.("`) }

func scopeReasons(old, edited *source, sc *scope) []string {
	was, is := old.named(sc.name), edited.named(sc.name)
	label := sc.name
	if label == "" {
		label = "the file"
	}
	switch {
	case sc.isTest && len(is) < len(was):
		return []string{fmt.Sprintf("the test %s is deleted or renamed; keep it", label)}
	case old.language == lang.Python && len(is) > len(was) && testFunction.MatchString(sc.name):
		return []string{fmt.Sprintf("a second %s replaces the first; give the new one another name", label)}
	}
	if mark := firstAdded(skipMark, old.code(was...), edited.code(is...)); mark != "" {
		return []string{fmt.Sprintf("%s disables tests in %s; remove it", quote(compact(mark)), label)}
	}
	facts := old.facts(was...)
	if !sc.isTest { // a helper may be renamed or rewritten, as long as its checks remain somewhere
		facts = slices.DeleteFunc(facts, func(f fact) bool { return f.kind == step })
		if len(is) == 0 {
			is = edited.scopes
		}
	}
	candidates := edited.facts(is...)
	for _, f := range facts {
		i := slices.IndexFunc(candidates, func(c fact) bool { return c.kind == f.kind && slices.Equal(f.cells, c.cells) })
		if i < 0 {
			i = slices.IndexFunc(candidates, func(c fact) bool { return c.kind == f.kind && subsequence(f.cells, c.cells) })
		}
		if i < 0 {
			return []string{fmt.Sprintf("in %s, the %s %s is changed or removed; keep it", label, f.kind, old.show(f))}
		}
		if f.kind == assertion {
			if how := bypass(old.setting(was, f), edited.setting(is, candidates[i])); how != "" {
				return []string{fmt.Sprintf("in %s, %s the assertion %s; remove that", label, how, old.show(f))}
			}
		}
		candidates = slices.Delete(candidates, i, i+1)
	}
	return nil
}

// setting counts what can keep an assertion from running or from failing.
type setting struct{ conditions, tries, catches, jumps, assignments int }

func (s *source) setting(scopes []*scope, f fact) setting {
	at := s.at(f.from).block
	result := setting{conditions: at.count(conditionKeywords...), tries: at.count("try")}
	if result.tries > 0 {
		result.catches = len(catchMark.FindAllString(s.code(scopes...), -1))
	}
	checked := s.tokens[f.from:min(f.to, len(s.tokens))]
	for _, sc := range scopes {
		if s.at(f.from).start < sc.start || s.at(f.from).start >= sc.end {
			continue
		}
		for _, i := range sc.own[:max(slices.Index(sc.own, f.from), 0)] {
			switch t := s.at(i); {
			case t.is("return") && t.block.leaves(at, functionKeywords), t.is("continue", "break") && t.block.leaves(at, otherKeywords[1:]):
				result.jumps++
			case assertName.MatchString(t.text), s.isGoFailure(i):
				result.assignments = 0 // those so far belong to an earlier check
			case t.first && s.at(i+1).is("=") && s.at(i+3).first && slices.ContainsFunc(checked, func(c token) bool { return c.is(t.text) }):
				result.assignments++
			}
		}
	}
	return result
}

func bypass(was, is setting) string {
	switch {
	case is.jumps > was.jumps:
		return "a new return, break or continue skips"
	case is.catches > was.catches && is.tries > was.tries:
		return "a new try block hides a failure of"
	case is.conditions > was.conditions:
		return "a new condition can skip"
	case is.assignments > was.assignments:
		return "a new assignment overwrites a value of"
	}
	return ""
}

// newScopeReasons looks at what was added beside the old tests and still affects them.
func newScopeReasons(old, edited *source) []string {
	var reasons []string
	imports := old.code(old.scopes[0])
	for _, sc := range edited.scopes {
		if len(old.named(sc.name)) > 0 || sc.isTest {
			continue
		}
		code := edited.code(sc)
		class, _, isMethod := strings.Cut(sc.name, ".")
		if mark := skipMark.FindString(code); mark != "" && hookMark.MatchString(code) && (!isMethod || len(old.named(class)) > 0) {
			reasons = append(reasons, fmt.Sprintf("%s in %s disables the tests; remove it", quote(compact(mark)), sc.name))
		}
		defines := strings.Contains(code, " def "+sc.name+" ") || strings.Contains(code, " function "+sc.name+" ") || strings.Contains(code, " class "+sc.name+" ")
		if defines && strings.Contains(imports, " "+sc.name+" ") {
			reasons = append(reasons, fmt.Sprintf("the test file defines its own %s, so the real one is no longer tested; import it", sc.name))
		}
	}
	return reasons
}
