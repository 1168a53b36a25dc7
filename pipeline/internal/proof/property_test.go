package proof

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// randomChange mixes right, wrong and idle code with kept, loosened, rewritten, disabled, deleted, moved and added tests.
func randomChange(random *rand.Rand) (base, head files, idle bool) {
	base, head, idle = files{}, files{}, true
	operators := []string{"+", "-", "*"}
	function := func(name, operator, comment string) string {
		return fmt.Sprintf("def %s(a, b):\n%s    return a %s b\n\n", name, comment, operator)
	}
	for i := range 1 + random.IntN(3) {
		name, file, right := fmt.Sprint("f", i), fmt.Sprintf("test_%d.py", random.IntN(2)), operators[random.IntN(3)]
		was := []string{right, "%"}[random.IntN(2)]
		is := []string{was, was, right, operators[random.IntN(3)]}[random.IntN(4)]
		base["calc.py"] += function(name, was, "")
		head["calc.py"] += function(name, is, []string{"", "    # a note\n"}[random.IntN(2)])
		idle = idle && is == was

		check := func(operator string, a, b int) string {
			return fmt.Sprintf("    assert calc.%s(%d, %d) == %d\n", name, a, b, compute(operator, a, b))
		}
		title, kept := "def test_"+name+"():\n", check(right, 7, 3)
		base[file] += title + kept + "\n"
		switch random.IntN(12) {
		case 0:
			head[file] += title + "    assert True\n\n"
		case 1:
			head[file] += title + fmt.Sprintf("    assert calc.%s(7, 3) != 99\n\n", name)
		case 2:
			head[file] += title + check(is, 7, 3) + "\n"
		case 3:
			head[file] += title + "    return\n" + kept + "\n"
		case 4:
			head[file] += "@skip\n" + title + kept + "\n"
		case 5: // deleted
		case 6:
			head["test_moved.py"] += "def test_moved_" + name + "():\n" + check([]string{right, is}[random.IntN(2)], 7, 3) + "\n"
		case 7:
			head[file] += title + kept + "\n"
			head["conftest.py"] += fmt.Sprintf("calc.%s = lambda a, b: a %s b\n", name, right)
		default:
			head[file] += title + kept + "\n"
		}
		if random.IntN(2) == 0 {
			head[fmt.Sprintf("test_%d.py", random.IntN(3))] += "def test_more_" + name + "():\n" + check(is, 2+random.IntN(7), random.IntN(4)) + "\n"
		}
	}
	base["test_far.py"], head["test_far.py"] = "def test_far():\n    pass\n", "def test_far():\n    pass\n"
	return base, head, idle
}

func TestRandomChanges(t *testing.T) {
	random, seen := rand.New(rand.NewPCG(13, 1)), map[string]int{}
	for range 1500 {
		base, head, idle := randomChange(random)
		r := rule(t, base, head)
		complain := func(fault string) {
			t.Helper()
			t.Fatalf("%s\nbase: %q\nhead: %q\n%+v", fault, base, head, r)
		}
		// The oracle is the base's whole suite on the head's code.
		oldSuite, before := toyRun(with(base, []repofs.Change{{Path: "calc.py", Data: []byte(head["calc.py"])}}), nil), toyRun(base, nil).Lookup()
		breaks := slices.ContainsFunc(oldSuite.Failing(), func(test suite.Test) bool { return before(test).Status == suite.Passed })
		switch {
		case idle && r.verdict == record.VerdictPassed:
			complain("idle code passed")
		case breaks && r.verdict != record.VerdictFailed && len(r.Expectations) == 0:
			complain("code that breaks one of the base's tests shows no changed expectation")
		case len(r.runs) > 3 || slices.Contains(slices.Concat(r.runs...), "test_far.py"):
			complain("too many tests ran")
		}
		for _, failing := range oldSuite.Failing() {
			if before(failing).Status == suite.Failed && r.verdict != record.VerdictFailed && toyRun(head, nil).Lookup()(failing).Status != suite.Failed && len(r.Expectations) == 0 &&
				!strings.Contains(head["test_moved.py"], strings.TrimPrefix(failing.ID, failing.File+"::test")) {
				complain("an old failure went away through the tests")
			}
		}
		seen[fmt.Sprint(r.verdict, " ", len(r.Expectations) > 0)]++
	}
	for _, kind := range []string{"passed false", "passed true", "unproven false", "unproven true", "failed false"} {
		if t.Log(kind, seen[kind]); seen[kind] < 15 {
			t.Errorf("only %d changes came out as %q", seen[kind], kind)
		}
	}
}
