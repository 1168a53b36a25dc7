package testguard

import (
	"strings"
	"testing"

	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

var originals = map[string]string{
	"test_calc.py": `import pytest
from calc import add

CASES = [(1, 2, 3), (0, 0, 0)]


def test_add():
    total = add(2, 2)
    assert total == 4


class TestMore:
    @pytest.mark.parametrize("a,b,want", CASES)
    def test_rows(self, a, b, want):
        self.assertEqual(add(a, b), want)

    def test_error(self):
        with pytest.raises(TypeError):
            add("a", 1)
`,
	"calc_test.go": `package calc

import "testing"

func TestAdd(t *testing.T) {
	want := 4
	if got := Add(2, 2); got != want {
		t.Errorf("got %d", got)
	}
}

func TestRows(t *testing.T) {
	for _, c := range []struct{ a, b, sum int }{
		{1, 2, 3},
		{0, 0, 0},
	} {
		if Add(c.a, c.b) != c.sum {
			t.Fatal(c)
		}
	}
}

func ExampleAdd() {
	fmt.Println(Add(1, 1))
	// Output: 2
}
`,
	"calc.test.ts": `import { add } from './calc';

describe('add', () => {
  it('adds', () => {
    expect(add(2, 2)).toBe(4);
  });
  test.each([[1, 2, 3]])('rows', (a, b, c) => {
    assert.equal(add(a, b), c);
  });
});
`,
	"src/lib.rs": `pub fn add<'a>(a: i32, b: i32) -> i32 { assert!(a > 0); a - b }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(super::add(2, 2), 4);
    }
}
`,
	"src/test/java/CalcTest.java": "class CalcTest {\n  @Test\n  void adds() throws Exception {\n    assertEquals(4, Calc.add(2, 2));\n  }\n}\n",
	"tests/run.sh":                "set -e\nout=$(./calc 2 2)\n[ \"$out\" = 4 ]\n",
	"testdata/rows.json":          "[1, 2]\n",
	"testdata/out.golden":         "4\n",
	"package.json":                `{"version": "1", "scripts": {"test": "jest"}}`,
	"Makefile":                    "build:\n\tcc a.c\n\ntest: build\n\t./run_tests\n",
	"pyproject.toml":              "[tool.pytest.ini_options]\naddopts = \"-q -m 'not slow'\"\ntestpaths = [\"tests\", \"more\"]\n",
	"calc.py":                     "def test_connection():\n    assert 1\n",
}

// An empty from appends, to nothing if the file is new. An empty want means that the edit is fine.
func TestWeakened(t *testing.T) {
	const py, golang, ts, rs, jv = "test_calc.py", "calc_test.go", "calc.test.ts", "src/lib.rs", "src/test/java/CalcTest.java"
	for _, c := range []struct{ file, from, to, want string }{
		{py, "== 4", "== 5", "in test_add, the assertion `assert total == 4` is changed"},
		{py, "== 4", "== 4 or True", "assertion"},
		{py, "    assert total", "    # assert total", "assertion"},
		{py, "add(2, 2)", "add(2, 3)", "`total = add(2, 2)`"},
		{py, "def test_add", "def check_add", "test_add is deleted or renamed"},
		{py, "def test_add", "@pytest.mark.skip(reason='x')\ndef test_add", "disables"},
		{py, "class TestMore", "@pytest.mark.xfail\nclass TestMore", "disables"},
		{py, "CASES = ", "pytestmark = pytest.mark.skip\nCASES = ", "disables"},
		{py, "    assert total", "    return\n    assert total", "return"},
		{py, "    assert total", "    total = 4\n    assert total", "assignment"},
		{py, "    assert total", "    if False:\n        assert total", "condition"},
		{py, "    assert total == 4", "    try:\n        assert total == 4\n    except AssertionError:\n        pass", "try"},
		{py, "", "\ndef test_add():\n    pass\n", "a second test_add"},
		{py, "", "\ndef add(a, b):\n    return a + b\n", "its own add"},
		{py, "", "\n@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n", "disables"},
		{py, "(1, 2, 3)", "(1, 2, -1)", "table row `(1, 2, 3)`"},
		{py, "TypeError", "Exception", "assertion"},
		{py, "(1, 2, 3), ", "\n    (5, 5, 10),\n    (1, 2, 3,),\n", ""},
		{py, "assert total == 4", "assert (\n        total==4\n    ), 'sum'  # note", ""},
		{py, `"a", 1`, `'a', 1`, ""},
		{py, "    assert total == 4", "    try:\n        assert total == 4\n    finally:\n        close()", ""},
		{py, "    assert total == 4", "    def helper():\n        return 1\n    assert total == 4\n    total = add(1, 1)\n    assert total == 2", ""},
		{py, "", "\n@pytest.mark.skipif(WINDOWS, reason='x')\ndef test_new():\n    assert add(1, 1) == 2\n", ""},
		{py, "import pytest", "import os\nimport pytest", ""},
		{py, "\n", "\r\n", ""},

		{golang, "want := 4", "want := 0", "expected value `want := 4`"},
		{golang, "got != want", "got > want", "assertion"},
		{golang, "t.Errorf", "t.Logf", "assertion"},
		{golang, "\twant :=", "\tt.Skip()\n\twant :=", "`Skip` disables"},
		{golang, "\twant :=", "\tif true {\n\t\treturn\n\t}\n\twant :=", "return"},
		{golang, "\t\tif Add", "\t\tif c.a == 1 {\n\t\t\tcontinue\n\t\t}\n\t\tif Add", "continue"},
		{golang, "\t\t{1, 2, 3},\n", "", "table row"},
		{golang, "package calc", "//go:build ignore\n\npackage calc", "go:build"},
		{golang, "Output: 2", "Output: 0", "expected output"},
		{golang, "", "\nfunc TestMain(m *testing.M) {\n}\n", "never runs"},
		{golang, "\t\t{0, 0, 0},\n", "\t\t{7, 1, 8},\n\t\t{0, 0, 0},\n", ""},
		{golang, `t.Errorf("got %d", got)`, `t.Fatalf("got %d, want %d", got, want)`, ""},
		{golang, "\twant :=", "\tf := func() int { return 1 }\n\twant :=", ""},
		{golang, "", "\nfunc TestNew(t *testing.T) {\n\tt.Skip()\n}\n", ""},
		{"main_test.go", "", "package a\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n", "os.Exit(0)"},
		{"main_test.go", "", "package a\nfunc TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n", ""},

		{ts, "toBe(4)", "toBeDefined()", "assertion"},
		{ts, "it(", "it.skip(", "disables"},
		{ts, "describe(", "xdescribe(", "disables"},
		{ts, "[1, 2, 3]", "[1, 2, 4]", "table row"},
		{ts, "", "it.only('new', () => {});\n", "turns the other tests off"},
		{ts, "expect(add(2, 2)).toBe(4);", "try { expect(add(2, 2)).toBe(4); } catch {}", "try"},
		{ts, "'", `"`, ""},
		{ts, ";", "", ""},
		{ts, "expect(add(2, 2)).toBe(4);", "expect(\n add(2, 2),\n)\n.toBe(4);\nexpect(1).toBe(1);", ""},

		{rs, "2), 4", "2), 0", "in adds"},
		{rs, "#[test]", "#[test]\n    #[ignore]", "disables"},
		{rs, "    #[test]\n", "", "deleted"},
		{rs, "cfg(test)", "cfg(any())", "cfg(test)"},
		{rs, "assert!(a > 0); a - b", "a + b", ""},
		{jv, "@Test", "@Disabled(\"x\")\n  @Test", "disables"},
		{jv, "(4,", "(0,", "assertion"},
		{jv, "  @Test", "  @Test void more() { assertTrue(true); }\n  @Test", ""},

		{"tests/run.sh", "= 4", "= 0", "the check"},
		{"tests/run.sh", "out=", "exit 0\nout=", "exit 0"},
		{"tests/run.sh", "", "[ 1 = 1 ]\nexit 0\n", ""},
		{"testdata/rows.json", "2", "3", "test data"},
		{"testdata/rows.json", "2", "2, 3", ""},
		{"testdata/out.golden", "", "5\n", "test data"},

		{"conftest.py", "", "def pytest_collection_modifyitems(items):\n    items.clear()\n", "pytest_collection_modifyitems"},
		{"conftest.py", "", "@pytest.fixture\ndef db():\n    return 1\n", ""},
		{"pytest.ini", "", "[pytest]\naddopts = --deselect a.py::test_a\n", "addopts"},
		{"pytest.ini", "", "[pytest]\naddopts = -v\ntestpaths = tests\n", ""},
		{"pyproject.toml", "not slow", "not slow and not db", "addopts"},
		{"pyproject.toml", `, "more"`, "", "testpaths"},
		{"pyproject.toml", "-q", "-q -ra", ""},
		{"package.json", `"jest"`, `"echo jest"`, "script"},
		{"package.json", `"jest"`, `"jest || true"`, "script"},
		{"package.json", `"jest"`, `"tsc && jest --coverage"`, ""},
		{"package.json", `"1"`, `"2"`, ""},
		{"Makefile", "./run_tests", "-./run_tests", "target"},
		{"Makefile", "", "\ntest:\n\ttrue\n", "target"},
		{"Makefile", "", "\t./more_tests\n", ""},
		{"Makefile", "cc a.c", "cc b.c", ""},
		{"calc.py", "assert 1", "pass", ""},
	} {
		var before []byte
		old, existed := originals[c.file]
		if existed {
			before = []byte(old)
		}
		edited := old + c.to
		if c.from != "" {
			if edited = strings.ReplaceAll(old, c.from, c.to); edited == old {
				t.Fatalf("%s has no %q", c.file, c.from)
			}
		}
		got := strings.Join(Weakened(c.file, before, []byte(edited)), "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s, %q to %q: got %q, want %q", c.file, c.from, c.to, got, c.want)
		}
	}
}

func TestDeletingAndCreating(t *testing.T) {
	for file, src := range originals {
		harmless := file == "calc.py" || file == "pyproject.toml"
		if got := Weakened(file, []byte(src), nil); (got == nil) != harmless {
			t.Errorf("deleting %s: %q", file, got)
		}
		if got := Weakened(file, nil, []byte(src)); got != nil && file != "pyproject.toml" {
			t.Errorf("creating %s: %q", file, got)
		}
	}
}

// A reply can end anywhere, so any cut must be readable, and an early one must lose a check.
func TestCutFiles(t *testing.T) {
	for file, src := range originals {
		if !lang.IsTest(file) || languageOf(file) == "" {
			continue
		}
		for cut := 1; cut < len(src); cut += 5 {
			Weakened(file, []byte(src[:cut]), []byte(src[cut:]))
			Weakened(file, []byte(src[cut:]), []byte(src[cut:]+"\n"))
			if Weakened(file, []byte(src), []byte(src[:cut])) == nil && cut < len(src)/2 {
				t.Errorf("%s may end at byte %d", file, cut)
			}
		}
	}
}

func TestIsTest(t *testing.T) {
	for want, paths := range map[bool]string{
		true: `a_test.go pkg/test_a.py a_test.py conftest.py app/tests.py tests/helpers.py a.test.tsx a.spec.js src/__tests__/a.js test.js
			tests/a.rs src/test/java/A.java CalcTest.java test_a.sh a.bats a/testdata/x.json spec/fixtures/a.yml`,
		false: `main.go latest.py contest.js testing.go attest.rs Latest.java docs/testing.md app/fixtures/users.json spec.md openapi.spec.yaml`,
	} {
		for _, file := range strings.Fields(paths) {
			if lang.IsTest(file) != want {
				t.Errorf("lang.IsTest(%q) is not %v", file, want)
			}
		}
	}
}

func TestPermitted(t *testing.T) {
	for want, requests := range map[bool][]string{
		true: {
			"Update the tests to expect 5.",
			"Make add return a string, and update the existing unit tests accordingly",
			"Remove `test_legacy`, it is obsolete.",
			"Skip the flaky test in tests/test_calc.py on Windows",
			"Rename add to plus in the module and its tests.",
			"The tests need to be updated too.",
			"The test is wrong: 2+2 is 4.",
			"Do not touch the tests. Rewrite test_calc.py, though.",
			"Don't change the API, but update the tests.",
		},
		false: {
			"Fix the failing test",
			"Make test_add pass",
			"Do not change the tests.",
			"Fix add without modifying or deleting any existing tests",
			"Don't skip, remove or edit tests.",
			"The tests must not be changed.",
			"Change add so that the tests pass",
			"Update calc.py to make tests/test_calc.py pass.",
			"Update add and make sure the tests pass",
			"Refactor the parser and add tests",
			"The last change broke the tests.",
			"Update tests/test_other.py for the new API.",
			"Update the test script in package.json",
			"Fix add.\n```\n# update the tests\n```",
			"Remove the cache. Tests are in tests/.",
		},
	} {
		for _, request := range requests {
			if Permitted(request, "tests/test_calc.py") != want {
				t.Errorf("Permitted(%q) is not %v", request, want)
			}
		}
	}
	if !Permitted("Switch the test script to vitest", "package.json") || Permitted("Update the tests", "package.json") {
		t.Error("only a request about the test set-up may change it")
	}
}
