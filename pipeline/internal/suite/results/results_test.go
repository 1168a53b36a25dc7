package results

import (
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

func place(t testing.TB) Place {
	repo, err := workspace.Detect(memtree.Of(map[string]string{"go.mod": "module m\n", "t/test_a.py": ""}), nil)
	if err != nil {
		t.Fatal(err)
	}
	return Place{Repo: repo, Dir: "."}
}

func pytest(at Place, report string) Report     { return JUnit(at, report, ".py") }
func ownReporter(at Place, lines string) Report { return Lines(at, lines, "::") }

var samples = map[string]struct {
	read         func(Place, string) Report
	output, want string
}{
	"TAP with subtests": {TAP, "TAP version 13\n    ok 1 - a\n    not ok 2 - b\n      ---\n    1..2\nnot ok 1 - s\nok 2 - c # SKIP\n1..2\n",
		"s > a=passed, s > b=failed, c=skipped"},
	"jest, a title that is no text": {Jest, `{"testResults": [{"name": "a.js", "assertionResults": [{"ancestorTitles": [2], "title": ["x"], "status": "passed"}]}]}`,
		"a.js > 2 > [x]=passed"},
	"TAP without a plan": {TAP, "TAP version 13\nok 1 - a\n", "a=passed, cut"},
	"not TAP":            {TAP, "ok 1 thing\n", "unknown"},
	"go, parallel tests": {Go, "=== RUN   TestA\n=== PAUSE TestA\n=== RUN   TestB\nno newline--- PASS: TestB (0.00s)\n=== CONT  TestA\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tm\t0.1s\n?   \tm/b\t[no test files]\n",
		"m.TestA=failed, m.TestB=passed"},
	"go, panic":           {Go, "=== RUN   TestA\n--- FAIL: TestA (0.00s)\npanic: x\nFAIL\tm\t0.1s\n", "m.TestA=failed, m=failed"},
	"go, failing main":    {Go, "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nleak\nFAIL\tm\t0.1s\n", "m.TestA=passed, m=failed"},
	"go, killed":          {Go, `{"Action":"run","Package":"m","Test":"TestA"}`, "m.TestA=failed, m=failed"},
	"go, cached":          {Go, "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tm\t(cached)\n", "m.TestA=passed"},
	"go, without -v":      {Go, "ok  \tm\t0.1s\nok  \tm/b\t0.1s [no tests to run]\n", "m=passed"},
	"JUnit, cut off":      {pytest, `<testsuite><testcase classname="t.test_a" name="test_x[1]"/><testcase na`, "t/test_a.py::test_x[1]=passed, cut"},
	"unfinished test":     {ownReporter, `{"file":"t/test_a.py","name":"T::a","status":"started"}`, "t/test_a.py::T::a=failed, cut"},
	"unittest, docstring": {Unittest, "test_x (test_a.T)\nSays why. ... warning\nok\n\nRan 1 test in 0.1s\n\nOK\n", "t/test_a.py::T::test_x=passed"},
	"doctests":            {Cargo, "   Doc-tests a\nrunning 1 test\ntest src/lib.rs - f (line 3) ... ok\ntest result: ok.\n", "a(doc)::src/lib.rs - f=passed"},
	"no Jest report":      {Jest, "", "cut"},
	"no Mocha report":     {Mocha, "{", "cut"},
}

func TestReaders(t *testing.T) {
	for name, c := range samples {
		var got []string
		report := c.read(place(t), c.output)
		for _, found := range report.Cases {
			got = append(got, found.ID+"="+found.Status)
		}
		if report.Cut {
			got = append(got, "cut")
		}
		if !report.Known {
			got = append(got, "unknown")
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// Tests can print anything, so no output may crash a reader or yield a result without a status.
func FuzzReaders(f *testing.F) {
	for _, c := range samples {
		f.Add(c.output)
	}
	at := place(f)
	f.Fuzz(func(t *testing.T, output string) {
		for _, read := range []func(Place, string) Report{Go, TAP, Unittest, Cargo, Jest, Mocha, pytest, ownReporter} {
			for _, c := range read(at, output).Cases {
				if c.Status != Passed && c.Status != Failed && c.Status != Skipped {
					t.Errorf("%+v", c)
				}
			}
		}
	})
}
