package proof

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// Why a change has no proof.
const (
	lackOnlyTests    = "Only tests changed, so they prove no change to the code."
	lackNoCode       = "Only comments, docs or dependencies changed, which no test can prove."
	lackNoResults    = "It gives no result for each test, so nothing shows that the change does what was asked."
	lackWaived       = "An existing test was changed to pass, or was taken out, so the tests prove nothing."
	lackSuspect      = "The code seems written for the tests, so they prove nothing."
	lackPassOnBase   = "The same tests pass without the change, so they do not show that it does what was asked."
	lackNoAssertion  = "The tests that fail without the change only miss a name there, and check no result of an added or changed definition."
	lackDependencies = "Without the change the tests lacked a tool or a dependency, which proves nothing."
	lackUnsteady     = "A test that fails without the change did not pass a second time."
)

// Weighed is a proof, and the IDs of the baseline's failures that pass on the base's code after all.
type Weighed struct {
	record.Proof
	NotMended []string
}

// Prove weighs a change whose checks hold, and that Guard did not refuse.
func (t *Trial) Prove(ctx context.Context) (w Weighed, err error) {
	w.Suspects = t.suspects()
	var onBase suite.Result
	if w.Lack = t.unprovable(); w.Lack == "" {
		if onBase, err = t.runFiles(ctx, NewTestsOnOldCode, t.promising()); err != nil {
			return w, err
		}
	}
	failing := t.failingOnBase(onBase)
	failsOnBase := map[*test]bool{}
	for _, f := range failing {
		failsOnBase[f.test] = true
	}
	w.NotMended = t.notMended(onBase, failing)
	if w.Expectations, err = t.expectations(ctx, failsOnBase); err != nil || w.Lack != "" {
		return w, err
	}
	candidates, lack, err := t.candidates(ctx, failing)
	switch {
	case err != nil:
	case len(w.Suspects) > 0:
		w.Lack = lackSuspect
	case len(candidates) == 0:
		w.Lack = lack
	default:
		if w.Tests, err = t.passAgain(ctx, candidates); len(w.Tests) == 0 {
			w.Lack = lackUnsteady
		}
	}
	return w, err
}

// unprovable says why no test could prove the change, if none could.
func (t *Trial) unprovable() string {
	switch {
	case !slices.ContainsFunc(t.Head.Tests, func(r suite.Test) bool { return r.Kind != suite.Command && r.Status == suite.Passed }):
		return lackNoResults
	case len(t.code) == 0 && len(t.tests) > 0:
		return lackOnlyTests
	case !t.changesBehaviour():
		return lackNoCode
	case t.waived:
		return lackWaived
	}
	return ""
}

// promising lists the head's test files that may fail on the base's code.
func (t *Trial) promising() (files []string) {
	for _, s := range t.setups {
		if len(s.new.tests) > 0 && (s.changed() || slices.ContainsFunc(s.new.tests, t.isNewOrEdited)) {
			files = append(files, s.path())
		}
	}
	if slices.ContainsFunc(t.setups, func(s setup) bool { return s.changed() && len(s.new.tests) == 0 }) {
		for _, s := range t.setups { // its tests may be of a form that only their runner knows
			if len(s.new.tests) == 0 && slices.ContainsFunc(t.Head.Tests, func(r suite.Test) bool { return r.File == s.path() || r.File == "" }) {
				files = append(files, s.path())
			}
		}
		files = append(files, t.related()...)
	}
	mended := t.filesOfMended(t.head)
	return slices.DeleteFunc(append(files, mended[:min(len(mended), mostFiles)]...), func(file string) bool { return !t.head.has(file) })
}

func (c *Change) isNewOrEdited(t *test) bool {
	if f := c.originOf[t]; f != nil {
		return f.edited()
	}
	return slices.ContainsFunc(c.tests, func(e edit) bool { return e.path() == t.path })
}

// baseFailure is a test that passes on the head, with what stood for it on the base's code.
type baseFailure struct {
	result, onBase suite.Test
	test           *test // nil if it cannot be found in its file
}

// unloaded reports whether the test did not get to run.
func (f baseFailure) unloaded() bool { return f.onBase.Kind != "" }

func (t *Trial) failingOnBase(onBase suite.Result) (all []baseFailure) {
	asked, answered := set{}, set{}
	if asked.add(t.promising()...); t.unprovable() != "" || slices.ContainsFunc(onBase.Steps, func(s suite.Step) bool { return strings.HasSuffix(s.Skipped, "is not installed") }) {
		return nil
	}
	for file := range maps.Clone(asked) {
		asked.add(path.Dir(file))
	}
	for _, result := range onBase.Tests {
		answered.add(result.Step)
	}
	find, now := suite.Align(onBase, t.Head, nil).Lookup(), t.Head.Lookup()
	for _, result := range t.Head.Tests {
		if result.Kind != "" || result.Status != suite.Passed || !asked.has(result.File) && !t.touches(result) {
			continue
		}
		f := baseFailure{result, find(result), t.head.find(result)}
		if !answered.has(result.Step) { // the base has no such project yet
			f.onBase = suite.Test{Status: suite.Failed, Kind: suite.Group}
		}
		if f.onBase.Status == suite.Failed && (f.test == nil || asked.has(f.test.path)) {
			all = append(all, f)
		}
	}
	for _, failed := range onBase.Failing() { // a runner that names only the tests that fail
		if stands := now(failed); failed.Kind == "" && stands.Kind == suite.Group && stands.Status == suite.Passed {
			all = append(all, baseFailure{failed, failed, t.head.find(failed)})
		}
	}
	return all
}

// notMended lists the baseline's failures that were not the code's: the base passes them now, or lacked a dependency.
func (t *Trial) notMended(onBase suite.Result, failing []baseFailure) (ids []string) {
	find := suite.Align(onBase, t.Head, nil).Lookup()
	before := suite.Align(t.Baseline, t.Head, t.in.Changed).Lookup()
	lacking, confirmed := memo(t.lacksDependency), set{}
	for _, f := range failing {
		confirmed.add(f.result.ID)
	}
	for _, result := range t.mended() {
		if find(result).Status == suite.Passed || lacking(before(result).Output) && !confirmed.has(result.ID) {
			ids = append(ids, result.ID, before(result).ID)
		}
	}
	return ids
}

// candidates keeps the failures on the base's code that the change explains. lack says why it dropped the others.
func (t *Trial) candidates(ctx context.Context, failing []baseFailure) (kept []baseFailure, lack string, err error) {
	before, oldForm := suite.Align(t.Baseline, t.Head, t.in.Changed).Lookup(), t.Head.Lookup()
	if len(t.tests) > 0 {
		if _, err := t.oldForms(ctx); err != nil {
			return nil, "", err
		}
		oldForm = suite.Align(*t.oldOnNew, t.Head, nil).Lookup()
	}
	lack = lackPassOnBase
	lacking, faulty := memo(t.lacksDependency), memo(t.blamesCode)
	for _, f := range failing {
		fresh := f.test != nil && t.isNewOrEdited(f.test)
		existed := f.test == nil || t.originOf[f.test] != nil || !fresh
		switch status := before(f.result).Status; {
		case lacking(f.onBase.Output):
			lack = lackDependencies
		case !fresh && status == suite.Passed && (f.unloaded() || len(t.tests) == 0):
			// It passed on the base as it is, so it fails there now through a neighbour, or by chance.
		case existed && status == suite.Failed && oldForm(f.result).Status != suite.Passed:
		case f.unloaded() && !fresh && faulty(f.onBase.Output), !t.missesName(f), f.test != nil && f.test.assertsOn(t.names):
			kept = append(kept, f)
		case lack == lackPassOnBase:
			lack = lackNoAssertion
		}
	}
	return kept, lack, nil
}

// memo spares reading the same output again for each test of a file that failed to load.
func memo(f func(string) bool) func(string) bool {
	known := map[string]bool{}
	return func(s string) bool {
		if _, ok := known[s]; !ok {
			known[s] = f(s)
		}
		return known[s]
	}
}

// missesName reports whether a test may fail on the base's code only because a name is not defined there.
func (t *Trial) missesName(f baseFailure) bool {
	return f.unloaded() || slices.ContainsFunc(suite.MissingNames(f.onBase.Output), t.names.added.has) || f.test != nil && f.test.asksIfExists(t.names.added)
}

// blamesCode reports whether a failure to load lies in a changed file of the code side, as a syntax error does.
func (c *Change) blamesCode(output string) bool {
	return slices.ContainsFunc(c.code, func(e edit) bool {
		return regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(path.Base(e.path())) + `(:\[?\d|", line \d)`).MatchString(output)
	})
}

var missingDependency = lazy.MustCompile(`No module named '([\w.]+)'|Cannot find (?:module|package) '([^'.][^']*)'|Failed to (?:load url|resolve import) "?([\w@][^\s"]*)|` +
	`no required module provides package ([^\s;]+)|missing go.sum entry[^\n]* package (\S+)|([\w.+-]+): (?:command )?not found|exec: "([^"]+)": executable file not found`)

// lacksDependency reports whether output misses a module or a program that the change does not itself write.
func (c *Change) lacksDependency(output string) bool {
	return slices.ContainsFunc(missingDependency.FindAllStringSubmatch(output, -1), func(m []string) bool {
		parts := strings.FieldsFunc(strings.Join(m[1:], ""), func(r rune) bool { return r == '.' || r == '/' })
		return !slices.ContainsFunc(parts[max(len(parts)-2, 0):], c.names.added.has)
	})
}

// passAgain runs the candidates on the head a second time, and names the tests that pass, those that ran on the base first.
func (t *Trial) passAgain(ctx context.Context, candidates []baseFailure) (names []string, err error) {
	slices.SortStableFunc(candidates, func(a, b baseFailure) int { return len(a.onBase.Kind) - len(b.onBase.Kind) })
	var files []string
	for _, f := range candidates {
		if file := t.head.fileOf(f.result); file != "" {
			files = append(files, file)
		} else {
			files = append(files, t.in.Changed...)
		}
	}
	again, err := t.runFiles(ctx, NewTestsOnNewCode, files)
	second, named := suite.Align(again, t.Head, nil).Lookup(), set{}
	for _, f := range candidates {
		if name := f.result.Parent(); second(f.result).Status == suite.Passed && !named.has(name) {
			names, named[name] = append(names, name), true
		}
	}
	return names, err
}
