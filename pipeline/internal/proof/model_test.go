package proof

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// These tests stand a small interpreter in for pytest. It knows functions that return `a OP b`, a conftest.py that
// replaces one, and tests that compare a call with a number. The scripts of cmd/pullwright run the real runners.

type files = map[string]string

var (
	toyFunction = regexp.MustCompile(`(?m)^(?:def (\w+)\(a, b\):\n(?: +#.*\n)* +return|calc\.(\w+) = lambda a, b:) a (.) b`)
	toyTest     = regexp.MustCompile(`(?m)^(@skip\n)?def (test_\w+)\(\):\n((?: .*\n)*)`)
	toyCheck    = regexp.MustCompile(`(return)|assert calc\.(\w+)\((\d+), (\d+)\) (==|!=) (-?\d+)`)
)

func toyRun(tree files, only []string) suite.Result {
	operators := map[string]string{}
	for _, m := range toyFunction.FindAllStringSubmatch(tree["calc.py"]+tree["conftest.py"], -1) {
		operators[m[1]+m[2]] = m[3]
	}
	result := suite.Result{All: true, Steps: []suite.Step{{Kind: "test", Name: "toy", Seconds: 1000}}} // too slow to be rerun
	for _, file := range slices.Sorted(maps.Keys(tree)) {
		if only != nil && !slices.Contains(only, file) {
			continue
		}
		for _, m := range toyTest.FindAllStringSubmatch(tree[file], -1) {
			t := suite.Test{ID: file + "::" + m[2], File: file, Unit: file, Step: "toy", Status: suite.Skipped}
			if m[1] == "" {
				t.Status, t.Output = toyStatus(m[3], operators)
			}
			result.Tests = append(result.Tests, t)
		}
	}
	return result
}

func toyStatus(body string, operators map[string]string) (status, output string) {
	for _, m := range toyCheck.FindAllStringSubmatch(body, -1) {
		if m[1] != "" {
			break
		}
		if operators[m[2]] == "" {
			return suite.Failed, "module 'calc' has no attribute '" + m[2] + "'"
		}
		a, _ := strconv.Atoi(m[3])
		b, _ := strconv.Atoi(m[4])
		if (strconv.Itoa(compute(operators[m[2]], a, b)) == m[6]) != (m[5] == "==") {
			return suite.Failed, "wrong value"
		}
	}
	return suite.Passed, ""
}

func compute(operator string, a, b int) int {
	return map[string]int{"+": a + b, "-": a - b, "*": a * b, "%": a % max(b, 1)}[operator]
}

func with(tree files, changes []repofs.Change) files {
	tree = maps.Clone(tree)
	for _, c := range changes {
		if tree[c.Path] = string(c.Data); c.Delete {
			delete(tree, c.Path)
		}
	}
	return tree
}

func examine(base, head files, request string) *Change {
	var changed []string
	for _, tree := range []files{base, head} {
		for file := range tree {
			if base[file] != head[file] {
				changed = append(changed, file)
			}
		}
	}
	return Examine(Input{Base: memtree.Of(base), Head: memtree.Of(head), Changed: slices.Compact(slices.Sorted(slices.Values(changed))), Request: request})
}

// ruling is what a run comes to, if its review objects to nothing.
type ruling struct {
	record.Proof
	verdict record.Verdict
	refusal string
	runs    [][]string
}

func rule(t *testing.T, base, head files) (r ruling) {
	t.Helper()
	trial := &Trial{Change: examine(base, head, ""), Baseline: toyRun(base, nil), Head: toyRun(head, nil)}
	trial.Run = func(_ context.Context, pairing Pairing, only []string) (suite.Result, error) {
		r.runs = append(r.runs, only)
		return toyRun(map[Pairing]files{OldTestsOnNewCode: with(head, trial.OldTests), NewTestsOnOldCode: with(base, trial.NewTests), NewTestsOnNewCode: head}[pairing], only), nil
	}
	c, err := suite.New(nil, suite.Config{}).Compare(t.Context(), memtree.Of(head), trial.Baseline, trial.Head, trial.in.Changed, nil)
	if err == nil {
		r.refusal, err = trial.Guard(t.Context(), &c, true)
	}
	final := &record.TestRun{Passed: c.Passed, NewlyFailing: c.NewlyFailing, Missing: c.Missing, Refusal: r.refusal}
	rec := &record.Record{Outcome: record.Failed, Tests: record.TestsPassed, Final: final, Review: &record.Review{}}
	if err == nil && final.Holds() {
		var weighed Weighed
		weighed, err = trial.Prove(t.Context())
		rec.Outcome, final.Proof, r.Proof = record.Passed, &weighed.Proof, weighed.Proof
		for _, e := range r.Expectations {
			rec.Review.Accepted = append(rec.Review.Accepted, e.Test)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	rec.Decide()
	r.verdict = rec.Verdict
	return r
}

// edited is a tree with some replacements, each a file, an old text and a new one. An empty old text appends.
func edited(t *testing.T, tree files, replacements ...string) files {
	t.Helper()
	tree = maps.Clone(tree)
	for r := range slices.Chunk(replacements, 3) {
		switch {
		case r[1] == "":
			tree[r[0]] += r[2]
		case !strings.Contains(tree[r[0]], r[1]):
			t.Fatalf("%s has no %q", r[0], r[1])
		default:
			tree[r[0]] = strings.ReplaceAll(tree[r[0]], r[1], r[2])
		}
	}
	return tree
}
