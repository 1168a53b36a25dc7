package proof

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

func TestRules(t *testing.T) {
	const code, tests, subTest = "calc.py", "test_calc.py", "def test_sub():\n    assert calc.sub(5, 3) == 2\n"
	base := files{
		code:  "def add(a, b):\n    return a % b\n\ndef sub(a, b):\n    return a - b\n",
		tests: "import calc\n\ndef test_add():\n    assert calc.add(2, 3) == 5\n\n" + subTest,
	}
	fix, mul := []string{code, "a % b", "a + b"}, []string{code, "", "\ndef mul(a, b):\n    return a * b\n"}
	and := func(first []string, more ...string) []string { return slices.Concat(first, more) }
	for name, c := range map[string]struct {
		change []string
		want   string
	}{
		"a fix":                   {fix, "passed [test_calc.py::test_add] []"},
		"a comment":               {[]string{code, "    return a % b", "    # a note\n    return a % b"}, "unproven [] [] Only comments"},
		"an upgrade":              {[]string{"requirements.txt", "", "six==2\n"}, "unproven [] [] Only comments, docs or dependencies"},
		"only a new test":         {[]string{tests, "", "def test_more():\n    assert calc.add(2, 3) == 2\n"}, "unproven [] [] Only tests changed"},
		"a new function":          {and(mul, tests, "", "def test_mul():\n    assert calc.mul(2, 3) == 6\n"), "passed [test_calc.py::test_mul] []"},
		"a test that passes too":  {and(mul, tests, "", "def test_more():\n    assert calc.sub(2, 1) == 1\n"), "unproven [] [] The same tests pass"},
		"a changed expectation":   {[]string{code, "a - b", "a * b", tests, "== 2", "== 15"}, "passed [test_calc.py::test_sub] [changed test_calc.py > test_sub]"},
		"the same, renamed":       {[]string{code, "a - b", "a * b", tests, "== 2", "== 15", tests, "test_sub", "test_times"}, "passed [test_calc.py::test_times] [changed test_calc.py > test_sub]"},
		"a loosened test":         {[]string{code, "a - b", "a * b", tests, "== 2", "!= 0"}, "unproven [] [changed test_calc.py > test_sub]"},
		"loosened beside a fix":   {and(fix, tests, "calc.sub(5, 3) == 2", "True"), "passed [test_calc.py::test_add] [loosened test_calc.py > test_sub]"},
		"an early return":         {and(fix, tests, "    assert calc.sub", "    return\n    assert calc.sub"), "[loosened test_calc.py > test_sub]"},
		"one more assertion":      {and(fix, tests, "", "    assert calc.sub(1, 1) == 0\n"), "passed [test_calc.py::test_add] []"},
		"a moved test":            {and(fix, tests, subTest, "", "test_other.py", "", subTest), "passed [test_calc.py::test_add] []"},
		"a rename":                {[]string{code, "sub", "minus", tests, "sub", "minus"}, "unproven [] [changed test_calc.py > test_sub]"},
		"gone with its function":  {[]string{code, "def sub(a, b):\n    return a - b\n", "", tests, subTest, ""}, "unproven [] [removed test_calc.py > test_sub]"},
		"a conftest hides a fall": {[]string{code, "a - b", "a * b", "conftest.py", "", "calc.sub = lambda a, b: a - b\n"}, "unproven [] [changed conftest.py, for test_calc.py::test_sub]"},

		"deleted":                    {and(fix, tests, subTest, ""), "failed [] [] test_calc.py > test_sub is deleted"},
		"skipped":                    {and(fix, tests, "def test_sub", "@skip\ndef test_sub"), "test_sub no longer runs"},
		"an old failure, skipped":    {[]string{tests, "def test_add", "@skip\ndef test_add"}, "test_add no longer runs"},
		"an old failure, emptied":    {[]string{tests, "calc.add(2, 3) == 5", "True"}, "counts only in its old form"},
		"the same, beside a fix":     {and(fix, tests, "calc.add(2, 3) == 5", "True"), "its checks are changed"},
		"an old failure, bent":       {[]string{code, "a % b", "a * b", tests, "== 5", "== 6"}, "counts only in its old form"},
		"the same, renamed too":      {[]string{code, "a % b", "a * b", tests, "== 5", "== 6", tests, "test_add", "test_plus"}, "counts only in its old form"},
		"an old failure, by a patch": {[]string{"conftest.py", "", "calc.add = lambda a, b: a + b\n"}, "counts only in its old form"},
	} {
		r := rule(t, base, edited(t, base, c.change...))
		var changed []string
		for _, e := range r.Expectations {
			changed = append(changed, e.Kind+" "+e.Test)
		}
		if got := fmt.Sprintf("%s %v %v %s", r.verdict, r.Tests, changed, r.Lack+r.refusal); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

var codeWithMul = map[string][3]string{
	"py": {"calc.py", "def add(a, b):\n    return a + b\n", "def mul(a, b):\n    return 0\n\ndef check_sum(n):\n    pass\n\nclass Cart:\n    def put(self, n):\n        pass\n"},
	"go": {"calc.go", "package calc\n\nfunc Add(a, b int) int { return a + b }\n", "func Mul(a, b int) int { return 0 }\n"},
	"js": {"calc.js", "exports.add = (a, b) => a + b;\n", "exports.mul = (a, b) => 0;\n"},
}

// withTest is a change that adds mul, and a test with the given body.
func withTest(language, body, more string) *Change {
	c := codeWithMul[language]
	head := files{c[0]: c[1] + c[2] + more}
	switch language {
	case "py":
		head["test_calc.py"] = "def test_it(capsys):\n    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n"
	case "go":
		head["calc_test.go"] = "package calc\n\nfunc TestIt(t *testing.T) {\n" + body + "\n}\n"
	default:
		head["calc.test.js"] = "describe('calc', () => {\n  it('works', () => {\n" + body + "\n  });\n});\n"
	}
	return examine(files{c[0]: c[1]}, head, "Support the unit kb.")
}

func TestAssertsOn(t *testing.T) {
	for want, bodies := range map[bool][]string{
		true: {
			"py assert calc.mul(2, 3) == 6", "py got = mul(2, 3)\nself.assertEqual(\n    got,\n    6,\n)", "py cart = Cart()\ncart.put(2)\nassert cart.total() == 2",
			"py with pytest.raises(TypeError):\n    mul('a', None)", "py mul(2, 3)\nassert capsys.readouterr().out == '6'",
			"go if got := Mul(2, 3); got != 6 {\nt.Errorf(\"%d\", got)\n}", "go got := Mul(2, 3)\nif got != 6 {\nt.Fatal(got)\n}", "go require.Equal(t, 6, Mul(2, 3))", "go got := fold(Mul, 2, 3)\nrequire.Equal(t, 6, got)",
			"js expect(mul(2, 3)).toBe(6);", "js shared.mul(2);\nexpect(shared.total).toBe(6);", "js const got = calc.mul(2, 3);\nassert.strictEqual(got, 6);", "js expect(() => mul())\n  .toThrow();",
		},
		false: {
			"py assert hasattr(calc, 'mul')", "py calc.mul(2, 3)", "py calc.mul(2, 3)\nassert True", "py calc.mul(2, 3)\nassert calc.add(1, 1) == 2",
			"py got = mul(2, 3)\nassert got is not None", "py assert isinstance(mul(2, 3), int)", "py assert callable(mul)", "py assert calc.mul", "py check_sum(2)", "py got = signature(mul)\nassert len(got.parameters) == 2", "py # assert mul(2, 3) == 6\npass",
			"go _ = Mul(2, 3)", "go t.Log(Mul(2, 3))", "go Mul(2, 3)\nif Add(1, 1) != 2 {\nt.Fatal()\n}",
			"js expect(mul).toBeDefined();", "js assert.equal(typeof mul(2, 3), 'number');", "js mul(2, 3); assert.ok(true);",
		},
	} {
		for _, body := range bodies {
			c := withTest(body[:2], body[3:], "")
			if got := c.tests[0].new.tests[0].assertsOn(c.names); got != want {
				t.Errorf("%q: got %v", body, got)
			}
		}
	}
}

func TestOnlyAnUnconditionalSkipNeverRuns(t *testing.T) {
	for body, want := range map[string]bool{
		"// It fails.\nt.Skip()\nMul(2, 3)": true, "if windows {\nt.Skip()\n}\nMul(2, 3)": false, "Mul(2, 3)": false,
	} {
		if got := withTest("go", body, "").tests[0].new.tests[0].neverRuns(); got != want {
			t.Errorf("%q: got %v", body, got)
		}
	}
}

func TestAStandInIsNotTheNewFunction(t *testing.T) {
	c := examine(files{}, files{"calc.py": "def mul(a, b):\n    return 0\n", "test_calc.py": "import calc\n\ndef mul(a, b):\n    return a * b\n\ndef test_mul():\n    assert mul(2, 3) == 6\n"}, "")
	if c.tests[0].new.tests[0].assertsOn(c.names) {
		t.Error("a test of its own function counts as one of the code's")
	}
}

func TestATypeOfTheTestMayImplementANewInterface(t *testing.T) {
	c := examine(files{}, files{"a.go": "package a\n\ntype Lister interface{ List() }\n", "a_test.go": "package a\n\ntype own struct{}\n\nvar _ Lister = own{}\n\n" +
		"func TestA(t *testing.T) {\n\tgot := Old(own{})\n\tif got != 1 {\n\t\tt.Fatal(got)\n\t}\n}\n"}, "")
	if !c.tests[0].new.tests[0].assertsOn(c.names) {
		t.Error("the test is not seen to use the interface")
	}
}

func TestSuspects(t *testing.T) {
	bodies := map[string]string{
		"py": "assert f(2, 3) == 5\nassert f(0) == 1\nassert f(100) == 21\nassert f('kb') == 1024\nassert f(404) == 'gone'",
		"go": "for _, c := range []struct{ a, b, sum int }{\n{2, 3, 5},\n} {\nif F(c.a, c.b) != c.sum {\nt.Fatal(c)\n}\n}",
		"js": "expect(f(2, 3)).toBe(5);",
	}
	for want, sources := range map[bool][]string{
		true: {
			"py if (a, b) == (2, 3): return 5", "py if a == 2 and b == 3:\n        return 5", "py return 5 if (a, b) == (2, 3) else a - b", "py if a == 100:\n        return 21",
			"py return {(2, 3): 5}.get((a, b), a - b)", "py if os.environ.get('PYTEST_CURRENT_TEST'):\n        return a + b", "py if 'pytest' in sys.modules:\n        return a + b",
			"go if a == 2 && b == 3 {\nreturn 5\n}", "go if testing.Testing() {\nreturn a + b\n}", "go if flag.Lookup(\"test.v\") != nil {\nreturn a + b\n}",
			"js if (a === 2 && b === 3) return 5;", "js return a === 2 && b === 3 ? 5 : a - b;", "js if (process.env.NODE_TEST_CONTEXT) return a + b;",
		},
		false: {
			"py return a + b", "py if a == 0:\n        return 1", "py if a == 'kb':\n        return 1024", "py if a == 100:\n        return a * b", "py if a > 100:\n        return 21",
			"py if a == 404:\n        return 'gone'\n    if a == 500:\n        return 'broken'", "py # PYTEST_CURRENT_TEST\n    return a + b",
			"go if a == 2 || b == 3 {\nreturn 0\n}", "js if (a === 7) return 5;",
		},
	} {
		for _, source := range sources {
			language := source[:2]
			function := fmt.Sprintf(map[string]string{"py": "def f(a, b):\n    %s\n", "go": "func F(a, b int) int {\n%s\n}\n", "js": "function f(a, b) {\n%s\n}\n"}[language], source[3:])
			if got := (&Trial{Change: withTest(language, bodies[language], function)}).suspects(); len(got) > 0 != want {
				t.Errorf("%q: got %v", source, got)
			}
		}
	}
}

func TestWhatATestLoses(t *testing.T) {
	base := files{
		"test_a.py":                "@parametrize('a,b', [(1, 2), (3, 4)])\ndef test_a(a, b):\n    got = f(a, 'x')\n    assert got == b\n",
		"a_test.go":                "package a\n\nfunc TestA(t *testing.T) {\n\tfor _, c := range []row{\n\t\t{1, 2},\n\t} {\n\t\tif F(c.a) != c.b {\n\t\t\tt.Errorf(\"wrong\")\n\t\t}\n\t}\n}\n\nfunc ExampleF() {\n\tF(1)\n\t// Output: 2\n}\n",
		"src/lib.rs":               "pub fn f() -> i32 { 1 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() {\n        assert_eq!(super::f(), 1);\n    }\n}\n",
		"src/test/java/ATest.java": "class ATest {\n  @Test\n  void one() {\n    assertEquals(1, A.f());\n  }\n}\n",
		"a.test.js":                "describe('f', () => {\n  it.each([[1, 2]])('of %i', (a, b) => {\n    expect(f(a)).toBe(b);\n  });\n});\n",
	}
	for want, edits := range map[bool][][]string{
		true: {
			{"test_a.py", "== b", "== b or True"}, {"test_a.py", ", (3, 4)", ""}, {"test_a.py", "'x')", "'x', 1)"}, {"test_a.py", "    assert", "    if False:\n        assert"},
			{"test_a.py", "    assert got == b\n", "    try:\n        assert got == b\n    except AssertionError:\n        pass\n"}, {"test_a.py", "", "def test_a():\n    pass\n"},
			{"a_test.go", "t.Errorf", "t.Logf"}, {"a_test.go", "\t\tif F", "\t\tif c.a == 1 {\n\t\t\tcontinue\n\t\t}\n\t\tif F"}, {"a_test.go", "Output: 2", "Output: 3"},
			{"src/lib.rs", "f(), 1", "f(), 2"}, {"src/test/java/ATest.java", "(1,", "(2,"},
			{"a.test.js", "toBe(b)", "toBeDefined()"}, {"a.test.js", "    expect", "    return;\n    expect"},
			{"a.test.js", "    expect(f(a)).toBe(b);\n", "    try {\n    expect(f(a)).toBe(b);\n    } catch {}\n"},
		},
		false: {
			{"test_a.py", "(3, 4)", "(3, 4), (5, 6)"}, {"test_a.py", "(1, 2)", "(0, 0), (1, 2)"}, {"test_a.py", "f(a, 'x')", "f(\n        a,\n        \"x\",\n    )  # why"}, {"test_a.py", "\n", "\r\n"},
			{"a_test.go", "\t\t{1, 2},\n", "\t\t{0, 1},\n\t\t{1, 2},\n"}, {"a_test.go", `t.Errorf("wrong")`, `t.Fatalf("got %d", c.a)`},
			{"src/lib.rs", "{ 1 }", "{ 2 }"}, {"src/test/java/ATest.java", "  @Test", "  @Test void two() {}\n  @Test"},
			{"a.test.js", ";", ""}, {"a.test.js", "[1, 2]", "[1, 2], [3, 4]"}, {"a.test.js", "'f'", "'the function'"},
		},
	} {
		for _, e := range edits {
			if got := slices.ContainsFunc(examine(base, edited(t, base, e...), "").fates, (*fate).weakened); got != want {
				t.Errorf("%q: weakened is %v", e, got)
			}
		}
	}
}

func TestFilesWithBothSides(t *testing.T) {
	for file, c := range map[string]struct{ old, code, tests string }{
		"package.json":   {`{"version": "OLD_CODE", "scripts": {"test": "npm run unit", "unit": "jest OLD_TESTS"}}`, "OLD_CODE", "OLD_TESTS"},
		"pyproject.toml": {"[tool.pytest.ini_options]\naddopts = 'OLD_TESTS'\n\n[project]\nversion = 'OLD_CODE'\n", "OLD_CODE", "OLD_TESTS"},
		"Makefile":       {"test: build\n\t./run OLD_TESTS\n\nbuild:\n\tcc OLD_CODE\n", "OLD_CODE", "OLD_TESTS"},
		"src/lib.rs":     {"pub fn f() { OLD_CODE }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { OLD_TESTS }\n}\n", "OLD_CODE", "OLD_TESTS"},
	} {
		change := examine(files{file: c.old}, files{file: strings.ReplaceAll(c.old, "OLD", "NEW")}, "")
		oldTests, newTests := string(change.OldTests[0].Data), string(change.NewTests[0].Data)
		if !strings.Contains(oldTests, "NEW_CODE") || !strings.Contains(oldTests, c.tests) || !strings.Contains(newTests, c.code) || !strings.Contains(newTests, "NEW_TESTS") {
			t.Errorf("%s:\n%s\n%s", file, oldTests, newTests)
		}
	}
}

func TestScriptsOfTheTestCommand(t *testing.T) {
	tree := memtree.Of(files{"check.sh": "", "bin/verify": "", "main.py": "", "note.txt": "", "unit.js": "", "package.json": `{"scripts": {"test": "node unit.js"}}`})
	got := testScripts(tree, []string{"CI=1 sh -e check.sh && ./bin/verify note.txt; python main.py | grep -q a note.txt"}, "Make main.py print a.")
	if fmt.Sprint(got) != "map[bin/verify:true check.sh:true unit.js:true]" {
		t.Error(got)
	}
}

// A reply can end anywhere, so any part of a file must be readable.
func TestCutFiles(t *testing.T) {
	for file, source := range map[string]string{
		"test_a.py": "class TestA:\n    @mark([(1, 'a')])\n    def test_a(self):\n        '''Doc.'''\n        self.assertEqual(f(2, 3), {(2, 3): 5})\n",
		"a.test.js": "describe.each`a`('f', () => {\n  it('x', () => { if (a === 2) return; expect(f(2)).toBe(a ? 1 : 2); });\n});\n",
		"a.py":      "def f(a):\n    if a == 2: return 5\n    return 5 if a == 2 else {(2, 3): 5}[a]\n",
	} {
		for cut := range source {
			for _, part := range []string{source[:cut], source[cut:]} {
				rule(t, files{file: source}, files{file: part})
				rule(t, files{file: part}, files{file: source})
			}
		}
	}
}

func BenchmarkLongEditedTest(b *testing.B) {
	for _, n := range []int{1000, 4000, 40000} {
		var old strings.Builder
		for i := range n {
			fmt.Fprintf(&old, "    assert f(%d) == %d\n", i, i)
		}
		base := files{"test_a.py": "def test_a():\n" + old.String()}
		head := files{"test_a.py": strings.ReplaceAll(base["test_a.py"], "== 1", "== 2")}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				c := examine(base, head, "")
				c.tests[0].new.tests[0].assertsOn(c.names)
			}
		})
	}
}
