package edit

import (
	"strings"
	"testing"
)

func (r row) asked(request string) row { r.target.Request = request; return r }

func TestRequestedRename(t *testing.T) {
	const (
		rename = "Rename calc to subtotal everywhere."
		calc   = "def calc(xs):\n    return sum(xs)\n"
		double = "def double(x):\n    return 2 * x\n"
		script = "function calc(xs) {\n  return xs[0];\n}\n"
		suite  = "const { calc } = require('./p');\n\ntest('calc sums', () => {\n  ok(calc([1]));\n});\n"
		nested = "describe('p', () => {\n  it('calc sums', () => {\n    ok(calc([1]));\n  });\n});\n"
		method = "class C:\n    def calc(self):\n        return 1\n\n    def other(self):\n        return 2\n"
		golang = "package p\n\n// calc adds.\nfunc calc() int { return 1 }\n\nfunc other() int { return 2 }\n"
	)
	now := strings.NewReplacer("calc", "subtotal").Replace
	follows := func(name, path, old, body string) row {
		return edits(name, path, old, now(body), now(old)).asked(rename)
	}
	exported := script + "\nmodule.exports = { calc };\n"
	run(t,
		follows("whole file", "p.js", exported, exported),
		follows("alone, with an export", "p.js", exported, script),
		follows("alone, in place", "p.py", calc+"\n\n"+double, calc),
		follows("listed in __all__", "p.py", "__all__ = ['calc']\n\n\n"+calc, calc),
		follows("a method", "p.py", method, "def calc(self):\n    return 1\n"),
		follows("in Go", "p.go", golang, "func calc() int { return 1 }\n"),
		follows("a title", "p.test.js", suite, suite),
		follows("a title in a suite", "p.test.js", nested, nested),
		follows("a test's name", "test_p.py", "def test_calc():\n    assert calc([])\n", "def test_calc():\n    assert calc([])\n"),
		follows("an import", "u.py", "from p import calc\n\n\ndef f():\n    return calc([])\n\n\n"+double, "from p import calc\n\n\ndef f():\n    return calc([])\n"),
		edits("a Go type", "p.go", "package p\n\ntype A int\n\nfunc (a A) N() int { return 1 }\n", "type B int\n",
			"package p\n\ntype B int\n\nfunc (a B) N() int { return 1 }\n").asked("Rename the A type to B"),
		edits("not asked", "p.py", calc, now(calc), calc+"\n\n"+now(calc)).asked("Add subtotal, like calc. Do not rename calc to subtotal."),
		edits("no successor", "p.py", calc+"\n\n"+double, with(double, "2", "3"), calc+"\n\n"+with(double, "2", "3")).asked(rename),
		refuses("a caller is left", "p.py", calc+"\n\ndef f():\n    return calc([])\n", now(calc), `"def f():" still calls it`).asked(rename),
	)
}

func TestRequestedRemoval(t *testing.T) {
	const (
		a, b, c = "def a():\n    return math.pi\n", "def b():\n    return 2\n", "def c():\n    return 3\n"
		old     = "import math\n\n\n" + a + "\n\n" + b + "\n\n" + c
		f, g    = "function f() {\n  return 1;\n}\n", "function g() {\n  return 2;\n}\n"
		tests   = "def test_b():\n    assert b()\n"
	)
	partial := refuses("seen in part", "p.py", old, b+"\n\n"+c, "changes nothing").with(Target{Partial: []string{"p.py"}})
	run(t,
		edits("with its import", "p.py", old, b+"\n\n"+c, b+"\n\n"+c).asked("Remove the function `a`."),
		edits("the unnamed stays", "p.py", old, b, b+"\n\n"+c).asked("Delete a()"),
		edits("with its export", "p.js", f+"\n"+g+"\nmodule.exports = { f, g };\n", g, g+"\nmodule.exports = { g };\n").asked("Inline f"),
		edits("the last export", "p.js", f+"\n"+g+"\nmodule.exports = { f, g };\n", f, f+"\nmodule.exports = { f };\n").asked("Remove g"),
		edits("moved away", "p.py", b+"\n\n"+c, c, c).asked("Move b to q.py"),
		edits("a method", "p.py", "class K:\n    def m(self):\n        return 1\n\n    def n(self):\n        return 2\n",
			"class K:\n    def n(self):\n        return 2\n", "class K:\n    def n(self):\n        return 2\n").asked("Remove K.m"),
		edits("its test", "test_p.py", tests+"\n\ndef test_c():\n    assert c()\n", tests, tests).asked("Remove c"),
		edits("only an addition", "p.py", b, c, b+"\n\n"+c).asked("Add c, then remove b"),
		refuses("moved here", "q.py", b+"\n\n"+c, c, "changes nothing").asked("Move b to q.py"),
		refuses("something in it", "p.py", b+"\n\n"+c, c, "changes nothing").asked("Remove the rounding in b"),
		partial.asked("Remove a"),
	)
}

func TestCopiedTests(t *testing.T) {
	const (
		source = "package p\n\nfunc Sum() int { return 0 }\n"
		test   = "\nfunc TestSum(t *testing.T) { t.Log(Sum()) }\n"
		helper = "\nfunc near(a int) bool { return a < 1 }\n"
	)
	have := files{"s.go": source, "s_test.go": "package p\n" + test + helper}
	shown := Target{Files: []string{"s.go"}, Shown: []string{"s_test.go"}}
	run(t,
		row{name: "a test", have: have, target: shown, reply: block("s.go", source+test), refused: "TestSum is a copy from s_test.go"},
		row{name: "a helper", have: have, target: shown, reply: block("s.go", source+helper), refused: "near is a copy"},
		row{name: "asked for", have: have, target: shown, reply: block("s.go", source+helper), want: files{"s.go": source + helper}}.asked("Add near"),
		row{name: "moved", have: have, reply: block("s.go", source+helper) + "DELETE s_test.go\n", want: files{"s.go": source + helper, "s_test.go": deleted}},
	)
}

func TestEllipsisInProse(t *testing.T) {
	const code = "function f() {\n  return 1;\n}\n"
	for _, comment := range []string{"// … unless the same key comes twice\n", "// ... then the rest of the bytes are padding\n", "// f(a,\n//   ... more\n// )\n"} {
		run(t, row{name: comment, reply: block("a.js", comment+code), want: files{"a.js": comment + code}})
	}
	for _, comment := range []string{"// …\n", "// ... then the rest of the code\n", "// ... or other functions as before\n", "// a\n// ... existing code\n// b\n"} {
		run(t, refuses(comment, "a.js", code, comment+with(code, "1", "2"), "left out"))
	}
}
