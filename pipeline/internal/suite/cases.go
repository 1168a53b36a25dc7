package suite

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// This file matches the cases of one test across runs. Their IDs may hold the time, or values from the code.

var (
	numbers     = lazy.MustCompile(`\d+(\.\d+)?`)
	repeatCount = lazy.MustCompile(` #\d+$`)
)

// Parent is the ID of the test that t is a case of: without pytest's or JUnit's parameters, or Go's subtest.
// For any other test it is t's own.
func (t Test) Parent() string {
	if t.Kind != "" || strings.Contains(t.ID, " > ") && !strings.Contains(t.ID, "::") {
		return t.ID
	}
	name, found := strings.CutPrefix(repeatCount.ReplaceAllString(t.ID, ""), t.Unit)
	ends := "[("
	if !strings.HasPrefix(name, "::") {
		ends += "/"
	}
	if i := strings.IndexAny(name, ends); found && t.Unit != "" && i > 0 {
		return t.Unit + name[:i]
	}
	return repeatCount.ReplaceAllString(t.ID, "")
}

// family is what the cases of one test share. A JavaScript runner does not tell which test a title came from,
// so there it is the title without its numbers.
func family(t Test) key {
	if title, ok := strings.CutPrefix(t.ID, t.Unit+" > "); ok || t.Unit == "" && t.Kind == "" {
		return key{t.Step, t.Unit + " > " + numbers.ReplaceAllString(title, "#")}
	}
	return key{t.Step, t.Parent()}
}

// Align returns from, with each case that to lacks renamed to a case of the same test that only to has.
// In a test file that is not among edited, any title that is gone was made by running code, so it is matched
// with a new one of that file.
func Align(from, to Result, edited []string) Result {
	from.Tests = slices.Clone(from.Tests)
	sameFile := func(t Test) key {
		if strings.HasPrefix(t.ID, t.File+" > ") && !slices.Contains(edited, t.File) {
			return key{t.Step, t.File}
		}
		return key{t.Step, t.ID}
	}
	for _, groupOf := range []func(Test) key{family, sameFile} {
		had, has := index(from).byKey, index(to).byKey
		unmatched := map[key][]string{}
		for _, t := range to.Tests {
			if _, known := had[key{t.Step, t.ID}]; !known && t.Kind == "" {
				unmatched[groupOf(t)] = append(unmatched[groupOf(t)], t.ID)
			}
		}
		for i, t := range from.Tests {
			if _, stays := has[key{t.Step, t.ID}]; !stays && t.Kind == "" && len(unmatched[groupOf(t)]) > 0 {
				from.Tests[i].ID, unmatched[groupOf(t)] = unmatched[groupOf(t)][0], unmatched[groupOf(t)][1:]
			}
		}
	}
	return from
}

// Lookup returns a way to find what a run says of a test from another run: the test's own result, or else that
// of the group or command which stands for it. The Status is "" if the run says nothing of it.
func (r Result) Lookup() func(Test) Test {
	x := index(r)
	return func(t Test) Test {
		if own, ok := x.byKey[key{t.Step, t.ID}]; ok {
			return own
		}
		if x.families[family(t)] > 0 {
			return Test{}
		}
		group, _ := x.group(t)
		return group
	}
}
