package wording

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	idPart       = lazy.MustCompile(`(?i)[\w.-]*test[\w.-]*`)
	excusing     = lazy.MustCompile(`(?i)\b(ignore|unrelated|leave|out of scope|known to fail)\b`)
	failingTests = lazy.MustCompile(`(?i)\b(failing|broken|red) (unit )?tests?\b|\btests? (that )?(is |are )?(now )?(fails?|failing|red)\b|\bmake (all )?(the )?tests? pass\b`)
)

// NamedTests returns the test ids whose function or file the request names, other than to excuse it.
func NamedTests(request string, ids []string) []string {
	spoken := map[string]bool{}
	for _, clause := range clauseEnd.Split(request, -1) {
		for _, name := range idPart.FindAllString(clause, -1) {
			spoken[strings.Trim(name, ".")] = !excusing.MatchString(clause)
		}
	}
	for _, plain := range []string{"test", "tests", "Test", "Tests", "pytest", "unittest"} {
		delete(spoken, plain)
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		parts := idPart.FindAllString(id, -1)
		for _, part := range parts {
			parts = append(parts, strings.Split(part, ".")...)
		}
		return !slices.ContainsFunc(parts, func(part string) bool { return spoken[part] })
	})
}

// AboutFailingTests reports whether the request speaks of failing tests in general.
func AboutFailingTests(request string) bool {
	return slices.ContainsFunc(Demands(request), failingTests.MatchString)
}

var (
	testName = lazy.MustCompile(`[^:./>\[]+`)
	namePart = lazy.MustCompile(`\p{Lu}?[\p{Ll}\pN]+|\p{Lu}+`)
	cases    = lazy.MustCompile(`\[.*\]$|(Test\w*)/.*`)
)

// TestWords returns the stems of a test's own name, without its file, its class, its case and the word "test".
func TestWords(id string) (stems []string) {
	parts := testName.FindAllString(cases.ReplaceAllString(id, "$1"), -1)
	if len(parts) == 0 {
		return nil
	}
	for _, word := range namePart.FindAllString(parts[len(parts)-1], -1) {
		for stem := range Stems(word) {
			if stem != "test" {
				stems = append(stems, stem)
			}
		}
	}
	return stems
}

// Telling returns the stems of a request's words, and of the parts of its identifiers.
func Telling(request string) map[string]bool {
	return Stems(strings.Join(namePart.FindAllString(request, -1), " "))
}

var spreading = lazy.MustCompile(`(?i)\b(rename|move|extract|split|everywhere|callers?|call sites?|usages?|(all|every|each) (the )?(\w+ )?(files?|modules?|packages?)|` +
	`(new|own|separate) (\w+ )?(file|module|package)|(add|write|create|cover|update)\b[^.]{0,40}\b(tests?|benchmarks?|examples?|docs|documentation))\b`)

// Spreads reports whether a request may reach files that it does not name, so that it needs a planner.
func Spreads(request string) bool { return spreading.MatchString(request) }
