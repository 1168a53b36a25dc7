package wording

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/testguard"
)

var (
	changing = set(`add adds change create delete document edit extend fix implement make modify move put refactor remove rename replace rewrite update write`)
	// referring words make the name after them something to look at, not to change.
	referring = set(`see like from read reads reading load loads using use uses run runs running by as than with into
		imports import calls g example produces outputs writes named called`)
	linking   = set(`the a an one file files module script new in of`)
	pathLike  = lazy.MustCompile(`[\w./-]*\w\.[A-Za-z]{1,5}\b`)
	newSource = lazy.MustCompile(`^[\w/-]+\.(py|go|rs|java|js|jsx|ts|tsx|mjs|sh|sql|rb|c|cpp|h|md)$`)
	describes = lazy.MustCompile("^[\\s*`-]*([\\w./-]+)`? (has|holds|contains|defines|provides|should|must) ")
	ordersNew = lazy.MustCompile(`(?i)^\W*(write|create|build|make|add|implement)\b`)
	product   = lazy.MustCompile(`(?i)^(node|next|nuxt|vue|react|express|three|d3|chart|nest)\.js$`)
)

// FilesToChange returns the files that a request asks to change or create. It would rather miss
// one than list a file that is only mentioned. known are the paths that a bare file name may mean.
func FilesToChange(request string, tree repofs.Tree, known []string) []string {
	var files []string
	for _, clause := range Demands(request) {
		// "Write two files. a.py has the parser." describes a file that is yet to be written.
		if m := describes.FindStringSubmatch(clause); m != nil && ordersNew.MatchString(request) {
			if file, exists := resolve(m[1], tree, known); file != "" && !exists && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
		if !slices.ContainsFunc(Words(clause), func(w string) bool { return changing[w] }) {
			continue
		}
		for _, at := range pathLike.FindAllStringIndex(clause, -1) {
			file, exists := resolve(strings.TrimPrefix(clause[at[0]:at[1]], "./"), tree, known)
			before := slices.DeleteFunc(Words(clause[:at[0]]), func(w string) bool { return linking[w] })
			mentioned := len(before) > 0 && referring[before[len(before)-1]]
			// "Fix it so that test_x.py passes" names a test without asking to change it.
			onlyToPass := exists && lang.IsTest(file) && !testguard.Permitted(clause, file)
			if file != "" && !mentioned && !onlyToPass && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

func resolve(name string, tree repofs.Tree, known []string) (file string, exists bool) {
	if _, ok := tree.Stat(name); ok {
		return name, true
	}
	matches := slices.DeleteFunc(slices.Clone(known), func(k string) bool { return !strings.HasSuffix(k, "/"+name) })
	if len(matches) == 1 {
		return matches[0], true
	}
	if len(matches) == 0 && newSource.MatchString(name) && !path.IsAbs(name) && !product.MatchString(name) {
		return name, false
	}
	return "", false
}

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

var lineCount = lazy.MustCompile(`(?i)\b(\d{2,5})\+?[ -]lines?\b`)

// LinesAsked returns the length that a request gives for its program, or 0.
func LinesAsked(request string) int {
	match := lineCount.FindStringSubmatch(request)
	if match == nil {
		return 0
	}
	lines, _ := strconv.Atoi(match[1]) // at most five digits
	return lines
}

var removing = lazy.MustCompile(`(?i)\b(delete|remove|rename|move|drop)\b`)

// Removes reports whether s may ask to take away or move something.
func Removes(s string) bool { return removing.MatchString(s) }

var fault = lazy.MustCompile(`(?i)\b(fix|bug|fails?|failing|wrong|crash(es)?|panics?|broken|instead of|should (be|return|not))\b`)

// ReportsFault reports whether a request reads like a bug report.
func ReportsFault(request string) bool { return fault.MatchString(request) }

var quoted = lazy.MustCompile("`[^`\n]+`|\\w+\\(")

// Names returns the words of a request that may name a definition. Those written as code come first.
func Names(request string) []string {
	return Words(strings.Join(quoted.FindAllString(request, -1), " ") + " " + pathLike.ReplaceAllStringFunc(request, func(name string) string {
		if newSource.MatchString(name) {
			return ""
		}
		return name
	}))
}

var spreading = lazy.MustCompile(`(?i)\b(rename|everywhere|callers?|call sites?|usages?|(all|every|each) (the )?(\w+ )?(files?|modules?|packages?))\b`)

// Spreads reports whether a request may reach files that it does not name.
func Spreads(request string) bool { return spreading.MatchString(request) }
