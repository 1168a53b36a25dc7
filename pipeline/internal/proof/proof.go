// Package proof weighs a change by running the base's and the head's tests on the base's and the head's code.
// It refuses edits that get round an existing test, shows those that change what a test expects, and finds the
// tests that prove the change. It runs nothing itself. docs/verdict.md has the rules.
package proof

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// Input is a change and what was asked.
type Input struct {
	Base, Head repofs.Tree
	Changed    []string
	// Commands are those that run the tests. Request is only searched for the names of files and for literals.
	Commands []string
	Request  string
	// Exempt reports the files in which nothing is refused: a person changed them, or they are the whole job.
	Exempt func(file string) bool
}

// Change is a change, divided into its test side and its code side.
type Change struct {
	// OldTests puts the base's test side on the head, and NewTests the head's on the base.
	OldTests, NewTests []repofs.Change

	in          Input
	base, head  *catalog
	code, tests []edit
	names       names
	setups      []setup
	fates       []*fate
	fateOf      map[*test]*fate // by the old test
	originOf    map[*test]*fate // by the new test
}

// Examine reads a change.
func Examine(in Input) *Change {
	c := &Change{
		in: in, base: newCatalog(in.Base, in.Changed), head: newCatalog(in.Head, in.Changed),
		fateOf: map[*test]*fate{}, originOf: map[*test]*fate{},
	}
	scripts := testScripts(in.Base, in.Commands, in.Request)
	for _, file := range in.Changed {
		c.divide(file, scripts)
	}
	c.names = c.compareNames()
	c.follow()
	for _, e := range c.tests {
		c.setups = append(c.setups, setupOf(e))
	}
	return c
}

// OnlyTests reports whether some files, such as those of a plan, are all tests, their settings or docs.
func OnlyTests(in Input, files []string) bool {
	scripts := testScripts(in.Base, in.Commands, in.Request)
	return !slices.ContainsFunc(files, func(file string) bool {
		manifest := dividerOf(file).split != nil && path.Ext(file) != ".rs"
		return !onTestSide(file) && !IsProse(file) && !scripts.has(file) && !manifest
	})
}

// Pairing says whose tests run on whose code.
type Pairing int

// The runs that a Trial may ask for, each at most once.
const (
	OldTestsOnNewCode Pairing = iota // the head, with Change.OldTests
	NewTestsOnOldCode                // the base, with Change.NewTests
	NewTestsOnNewCode                // the head
)

// Trial is a change with the results of the usual checks on its base and its head.
type Trial struct {
	*Change
	Baseline, Head suite.Result
	// Run runs the tests of some files, from a clean checkout.
	Run func(ctx context.Context, pairing Pairing, files []string) (suite.Result, error)

	oldOnNew *suite.Result
	waived   bool // an edit would have been refused, had its file not been exempt
}

// mostFiles bounds how many test files a run takes on a mere chance that they matter.
const mostFiles = 20

// oldForms runs the base's form of the tests concerned on the head's code, once. It finds a result by its test in the baseline.
func (t *Trial) oldForms(ctx context.Context) (func(suite.Test) suite.Test, error) {
	if t.oldOnNew == nil {
		files := t.related()
		for _, e := range t.tests {
			if len(e.old.tests) > 0 {
				files = append(files, e.path())
			}
		}
		files = append(files, t.filesOfMended(t.base)...)
		result, err := t.runFiles(ctx, OldTestsOnNewCode, files)
		if err != nil {
			return nil, err
		}
		t.oldOnNew = &result
	}
	return suite.Align(*t.oldOnNew, t.Baseline, nil).Lookup(), nil
}

func (t *Trial) runFiles(ctx context.Context, pairing Pairing, files []string) (suite.Result, error) {
	if len(files) == 0 {
		return suite.Result{}, nil
	}
	return t.Run(ctx, pairing, slices.Compact(slices.Sorted(slices.Values(files))))
}

// mended lists the results that pass on the head and failed on the base, alone or with their file. A runner that only
// counts its passing tests has no such results, so there they are the baseline's.
func (t *Trial) mended() (tests []suite.Test) {
	before, now := suite.Align(t.Baseline, t.Head, t.in.Changed).Lookup(), t.Head.Lookup()
	for _, result := range t.Head.Tests {
		if result.Status == suite.Passed && before(result).Status == suite.Failed {
			tests = append(tests, result)
		}
	}
	for _, result := range t.Baseline.Failing() {
		if stands := now(result); result.Kind == "" && stands.Kind == suite.Group && stands.Status == suite.Passed {
			tests = append(tests, result)
		}
	}
	return tests
}

// filesOfMended lists the files of one tree that hold such tests. Where a result names none, the changed files choose the project.
func (t *Trial) filesOfMended(in *catalog) (files []string) {
	unnamed := false
	for _, result := range t.mended() {
		if file := in.fileOf(result); file != "" {
			files = append(files, file)
		} else if result.File == "" {
			unnamed = true
		}
	}
	if unnamed {
		files = append(files, t.in.Changed...)
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// related lists the base's test files that a change outside the tests themselves may reach: those that name a changed
// definition, helper or fixture. Where no result names its file, it lists the changed files, which choose the project.
func (t *Trial) related() (files []string) {
	wanted := set{}
	for _, s := range t.setups {
		if !s.changed() {
			continue
		}
		if wanted.add(stem(s.path())); len(s.new.tests)+len(s.old.tests) == 0 {
			for _, d := range slices.Concat(definitions(s.old), definitions(s.new)) {
				wanted.add(d.word)
			}
			for _, e := range t.code {
				wanted.add(stem(e.path()))
			}
		}
		if dataFolder.MatchString(s.path()) {
			wanted.add(path.Base(path.Dir(s.path())))
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	maps.Copy(wanted, t.names.called)
	maps.Copy(wanted, t.names.values)
	places, hits := set{}, map[string]int{}
	for _, result := range t.Baseline.Tests {
		places.add(result.File)
	}
	if places.has("") {
		files = slices.Clone(t.in.Changed)
	}
	entries, _ := t.base.tree.Files() // its tests have just run
	for _, e := range entries {
		if !places.has(e.Path) && (!places.has(path.Dir(e.Path)) || !lang.IsTest(e.Path)) {
			continue
		}
		data, _ := t.base.tree.Read(e.Path)
		for name := range wanted {
			if name != "" && (name == stem(e.Path) || hasWord(string(data), name)) {
				hits[e.Path]++
			}
		}
	}
	best := slices.SortedFunc(maps.Keys(hits), func(a, b string) int { return cmp.Or(hits[b]-hits[a], cmp.Compare(a, b)) })
	return append(files, best[:min(len(best), mostFiles)]...)
}

// hasWord reports whether word stands in s, and not as a part of a longer name.
func hasWord(s, word string) bool {
	inName := func(i int) bool {
		return i >= 0 && i < len(s) && (s[i] == '_' || unicode.IsLetter(rune(s[i])) || unicode.IsDigit(rune(s[i])))
	}
	for from := 0; ; from++ {
		i := strings.Index(s[from:], word)
		if i < 0 {
			return false
		}
		if from += i; !inName(from-1) && !inName(from+len(word)) {
			return true
		}
	}
}
