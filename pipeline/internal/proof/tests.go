package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// This file finds the tests in a file's text, and the test that a runner's result is of.

// test is one test as it is written.
type test struct {
	*source
	name       string   // of its function, or its title
	within     []string // the classes or suites around it
	start, end int
	code       []token
	title      *regexp.Regexp // set for a title with placeholders
}

func (t *test) fullName() string { return strings.Join(append(slices.Clone(t.within), t.name), " > ") }

// label names the test in a report.
func (t *test) label() string { return t.path + " > " + t.fullName() }

var (
	testFunction = lazy.MustCompile(`^(test|Test|Example|Fuzz)`)
	testMarker   = lazy.MustCompile(`#\[(\w+::)*(test|rstest|test_case)\b|@(\w+\.)*(Parameterized|Repeated)?Test\b|\[(Fact|Theory|Test|TestCase|TestMethod)\b`)
	fixtureMark  = lazy.MustCompile(`@(\w+\.)*fixture\b`)
	testCall     = lazy.MustCompile(`^[xf]?(it|test|specify|describe|suite|context)$`)
	suiteCall    = lazy.MustCompile(`describe|suite|context`)
	placeholder  = lazy.MustCompile(`%[a-z#$]|\$\{[^}]*\}|\$[\w.]+`)
	exampleWants = lazy.MustCompile(`(?i)//\s*(unordered )?output:.*(\n\s*//.*)*`)
)

func (s *source) findTests() {
	if language := lang.Language(s.path); language == lang.JavaScript || language == lang.TypeScript {
		if lang.IsTest(s.path) {
			s.findTestCalls()
		}
		return
	}
	eachDefinition(s.nodes, func(n lang.Node) {
		names := strings.Split(n.Name, ".")
		t := &test{source: s, name: names[len(names)-1], within: names[:len(names)-1], start: n.Start, end: n.End, code: s.between(n.Start, n.End)}
		header := s.text[n.Start:max(n.Body, n.Head)]
		named := lang.IsTest(s.path) && testFunction.MatchString(t.name) && t.name != "TestMain" && !fixtureMark.MatchString(header)
		if path.Ext(s.path) == ".go" && strings.HasPrefix(t.name, "test") || !isFunction(n) || !named && !testMarker.MatchString(header) {
			return
		}
		if span := exampleWants.FindStringIndex(s.text[n.Start:n.End]); span != nil { // a Go example's check is a comment
			wants := token{text: strings.Join(strings.Fields(s.text[n.Start:][span[0]:span[1]]), " "), start: n.Start + span[0], end: n.Start + span[1], opens: true}
			t.code = append(slices.Clip(t.code), wants)
		}
		s.tests = append(s.tests, t)
	})
}

func isFunction(n lang.Node) bool { return n.Kind == lang.Function || n.Kind == lang.Method }

// eachDefinition visits the definitions that are not local to a function.
func eachDefinition(nodes []lang.Node, visit func(lang.Node)) {
	for _, n := range nodes {
		if n.Name != "" {
			visit(n)
		}
		if !isFunction(n) {
			eachDefinition(n.Members, visit)
		}
	}
}

// findTestCalls finds it("title", …) and its relatives, with any modifiers such as .each([…]).
func (s *source) findTestCalls() {
	var suites []*test
	for i := 0; i < len(s.tokens); i++ {
		call := s.tokens[i]
		if !s.at(i+1).is(".", "(") || !testCall.MatchString(call.text) || s.at(i-1).is(".") {
			continue
		}
		title, last := s.titleOf(i)
		if title == "" {
			continue
		}
		suites = slices.DeleteFunc(suites, func(around *test) bool { return around.end <= call.start })
		t := &test{source: s, name: title, start: call.start, end: s.at(last).end, code: s.tokens[i:min(last+1, len(s.tokens))]}
		if suiteCall.MatchString(call.text) {
			suites = append(suites, t)
			continue
		}
		for _, around := range suites {
			t.within = append(t.within, around.name)
		}
		if parts := placeholder.Split(title, -1); len(parts) > 1 {
			for n := range parts {
				parts[n] = regexp.QuoteMeta(parts[n])
			}
			t.title, _ = regexp.Compile(strings.Join(parts, ".*") + `( > .*)?$`) // nil if it is too long
		}
		s.tests, i = append(s.tests, t), last
	}
}

// titleOf follows the selectors and calls after the name at i, up to the call that has a title, and returns where that ends.
func (s *source) titleOf(i int) (title string, last int) {
	for i++; i < len(s.tokens); {
		switch t, first := s.at(i), s.at(i+1); {
		case t.is("."):
			i += 2
		case t.is("(") && strings.HasPrefix(first.text, `"`) && s.at(i+2).is(","):
			return strings.NewReplacer(`\'`, `'`, `\"`, `"`, `\\`, `\`).Replace(strings.Trim(first.text, `"`)), t.partner
		case t.is("(") || strings.HasPrefix(t.text, `"`): // the table of .each
			i = t.partner + 1
		default:
			return "", i
		}
	}
	return "", i
}

// catalog finds tests in one tree, and reads each file at most once.
type catalog struct {
	tree    repofs.Tree
	changed []string
	sources map[string]*source
	byPlace map[string]*testIndex
}

type testIndex struct {
	byName   map[string][]*test
	patterns []*test
}

func newCatalog(tree repofs.Tree, changed []string) *catalog {
	return &catalog{tree, changed, map[string]*source{}, map[string]*testIndex{}}
}

func (c *catalog) source(file string) *source {
	if c.sources[file] == nil {
		c.sources[file] = read(c.tree, file)
	}
	return c.sources[file]
}

func (c *catalog) has(file string) bool { _, ok := c.tree.Stat(file); return ok }

// index lists the tests that a result with this File may be of. Go names a folder, Cargo a crate's root, and TAP nothing.
func (c *catalog) index(place string) *testIndex {
	if c.byPlace[place] != nil {
		return c.byPlace[place]
	}
	files := []string{place}
	if place == "" || c.has(place) && !lang.IsTest(place) {
		files = append(files, slices.DeleteFunc(slices.Clone(c.changed), func(file string) bool { return file == place })...)
	} else if !c.has(place) {
		entries, _ := c.tree.Files() // its tests have just run
		for _, e := range entries {
			if strings.HasSuffix(e.Path, "_test.go") && path.Dir(e.Path) == place {
				files = append(files, e.Path)
			}
		}
	}
	x := &testIndex{byName: map[string][]*test{}}
	for _, file := range files {
		for _, t := range c.source(file).tests {
			if x.byName[t.name] = append(x.byName[t.name], t); t.title != nil {
				x.patterns = append(x.patterns, t)
			}
		}
	}
	c.byPlace[place] = x
	return x
}

// find returns the test that a result is of, or nil.
func (c *catalog) find(result suite.Test) *test {
	if result.Kind != "" {
		return nil
	}
	x, id := c.index(result.File), strings.TrimPrefix(result.Parent(), result.Unit)
	var names []string
	if title, ok := strings.CutPrefix(id, " > "); ok || result.Unit == "" {
		for ; title != ""; _, title, _ = strings.Cut(title, " ") { // Mocha joins titles with a space
			names = append(names, title)
		}
		names = append(names, strings.Split(id, " > ")...) // it may be a subtest
	} else {
		names = wordPattern.FindAllString(id, -1)
		slices.Reverse(names)
	}
	var found []*test
	if i := slices.IndexFunc(names, func(name string) bool { return x.byName[name] != nil }); i >= 0 {
		found = x.byName[names[i]]
	} else {
		found = slices.DeleteFunc(slices.Clone(x.patterns), func(t *test) bool { return !t.title.MatchString(id) })
	}
	var best *test
	for _, t := range found { // of two with one name, the later replaces the earlier
		if best == nil || fit(t, id) >= fit(best, id) {
			best = t
		}
	}
	return best
}

// fit is how much of an ID the names of a test and of the suites around it explain.
func fit(t *test, id string) int {
	n := len(placeholder.ReplaceAllString(t.name, ""))
	for _, name := range t.within {
		if strings.Contains(id, name) {
			n += len(name)
		} else {
			n--
		}
	}
	return n
}

// fileOf is the file to run for a result, or "" if none is known.
func (c *catalog) fileOf(result suite.Test) string {
	if t := c.find(result); t != nil {
		return t.path
	}
	if c.has(result.File) {
		return result.File
	}
	return ""
}
