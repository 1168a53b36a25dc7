package suite

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func resultOf(unit string, tests ...string) Result {
	r := Result{All: true}
	for _, test := range tests {
		status, name, _ := strings.Cut(test, " ")
		r.Tests = append(r.Tests, Test{ID: unit + name, File: unit, Unit: unit, Status: status, Step: "tests"})
	}
	return r
}

func TestCasesAreMatchedByTheirTest(t *testing.T) {
	for name, c := range map[string]struct {
		base, now Result
		edited    []string
		want      Comparison
	}{
		"the time":        {resultOf("t.py", "passed ::a[10:01]", "failed ::a[10:01-x]"), resultOf("t.py", "passed ::a[10:02]", "failed ::a[10:02-x]"), nil, Comparison{Passed: 1, FailingBefore: ids("t.py::a[10:02-x]")}},
		"a broken case":   {resultOf("t.py", "passed ::a[19]"), resultOf("t.py", "failed ::a[21]"), nil, Comparison{NewlyFailing: ids("t.py::a[21]")}},
		"fewer cases":     {resultOf("t.py", "passed ::a[7]", "passed ::a[19]"), resultOf("t.py", "passed ::a[7]"), nil, Comparison{Passed: 1}},
		"another test":    {resultOf("t.py", "passed ::a1[19]"), resultOf("t.py", "passed ::a2[19]"), nil, Comparison{Passed: 1, Added: ids("t.py::a2[19]"), Missing: ids("t.py::a1[19]")}},
		"a subtest":       {resultOf("m/p", "passed .TestA", "passed .TestA/19"), resultOf("m/p", "passed .TestA", "passed .TestA/21"), nil, Comparison{Passed: 2}},
		"a title":         {resultOf("a.js", "passed  > rate 19"), resultOf("a.js", "passed  > rate 21.5"), ids("a.js"), Comparison{Passed: 1}},
		"a title by code": {resultOf("a.js", "passed  > in EUR"), resultOf("a.js", "passed  > in USD"), nil, Comparison{Passed: 1}},
		"an edited title": {resultOf("a.js", "passed  > in EUR"), resultOf("a.js", "passed  > in USD"), ids("a.js"), Comparison{Passed: 1, Added: ids("a.js > in USD"), Missing: ids("a.js > in EUR")}},
	} {
		if got := (diff{base: index(Align(c.base, c.now, c.edited)), now: index(c.now)}).compare(); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestEveryRunnerOfAChainReports(t *testing.T) {
	const plainCase = "from calc import add\n\ndef test_add():\n    assert add(2, 2) == 4\n"
	for _, prefix := range []string{"", "PYTHONPATH=. "} {
		t.Run("pytest "+prefix, func(t *testing.T) {
			needModule(t, "pytest")
			command := prefix + "python3 -m pytest test_a.py\n" + prefix + "python3 -m pytest test_b.py"
			got := start(t, files{"calc.py": goodAdd, "test_a.py": plainCase, "test_b.py": okCase}, options{Config: Config{Test: command}}).change(files{"calc.py": badAdd})
			if !slices.Equal(got.NewlyFailing, ids("test_a.py::test_add")) || got.Passed != 1 {
				t.Errorf("got %+v", got.Comparison)
			}
		})
	}
	for tool, unit := range map[string]string{"node": "node --test", "jest": "jest", "mocha": "mocha --reporter spec --bail", "vitest": "vitest run --globals"} {
		t.Run(tool, func(t *testing.T) {
			need(t, "npm", tool)
			got := start(t, nodeProject(tool, `"test": "npm run unit && echo done", "unit": "`+unit+`"`), options{}).change(files{"add.js": "exports.add = (a, b) => a - b;\n"})
			if !slices.Equal(got.NewlyFailing, ids("test/a.test.js > sums")) || got.Passed != 1 {
				t.Errorf("got %+v\n%+v", got.Comparison, got.now.Steps)
			}
		})
	}
}

func nodeProject(tool, scripts string) files {
	head := map[string]string{"node": "const {it} = require('node:test');\n"}[tool]
	return files{
		"package.json": `{"scripts": {` + scripts + `}}`, "add.js": "exports.add = (a, b) => a + b;\n", "test/b.test.js": head + "it('other', () => require('assert').ok(!process.argv.includes('--json')));\n",
		"test/a.test.js": head + "it('sums', () => require('assert').strictEqual(require('../add.js').add(2, 2), 4));\n",
	}
}

func TestOnlyTheNamedFilesRun(t *testing.T) {
	want := func(t *testing.T, got []string, id string) {
		if t.Helper(); !slices.Equal(got, ids(id)) {
			t.Errorf("ran %q, want only %q", got, id)
		}
	}
	pythonRunners(t, files{"calc.py": goodAdd, "tests/test_calc.py": addCase, "tests/test_other.py": okCase}, func(t *testing.T, b *bench, _ bool) {
		want(t, b.only("tests/test_calc.py"), addID)
	})
	for _, command := range []string{"", "go test ./..."} {
		t.Run("go "+command, func(t *testing.T) {
			need(t, "go")
			tree := files{"go.mod": goMod, "sum.go": goodSum, "sum_test.go": sumTest, "other_test.go": goTestFile("m", "", "func TestOther(t *testing.T) {}")}
			want(t, open(t, tree, options{Config: Config{Test: command}}).only("sum_test.go"), "m.TestSum")
		})
	}
	for name, script := range map[string]string{"node": "node --test", "jest": "jest && echo", "jest, own options": "NODE_OPTIONS=--no-warnings jest", "mocha": "mocha", "vitest": "vitest --run --globals"} {
		t.Run(name, func(t *testing.T) {
			tool, _, _ := strings.Cut(name, ",")
			need(t, "npm", tool)
			want(t, open(t, nodeProject(tool, `"test": "`+script+`"`), options{}).only("test/a.test.js"), "test/a.test.js > sums")
		})
	}
}

func TestNoColourVariableIsSet(t *testing.T) {
	need(t)
	b := start(t, files{}, options{Config: Config{Test: `printf '\033[31m[%s]\033[0m' "$NO_COLOR$FORCE_COLOR"`}})
	if got := b.baseline.Steps[0].Output; got != "[]" {
		t.Errorf("output: %q", got)
	}
}

func BenchmarkManyFailures(b *testing.B) {
	for _, n := range []int{5000, 50000} {
		var now Result
		for i := range n {
			now.Tests = append(now.Tests, Test{ID: fmt.Sprint("case ", i), Status: Failed, Output: fmt.Sprint("got ", i)})
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				Explain(now, diff{base: index(Align(Result{}, now, nil)), now: index(now)}.compare().NewlyFailing, nil, 1500)
			}
		})
	}
}
