package edit

import (
	"strings"
	"testing"
)

// commanded is a row whose reply is some lines, and perhaps a block after them.
func commanded(name, path, old, lines, body, want string) row {
	r := row{name: name, have: files{path: old}, reply: lines + "\n", want: files{path: want}}
	if body != "" {
		r.reply += block(path, body)
	}
	return r
}

func (r row) fails(reason string) row { r.refused = reason; return r }

func TestRenameDefinition(t *testing.T) {
	const (
		calc   = "def calc(xs):\n    return sum(xs)\n"
		double = "def double(x):\n    return 2 * x\n"
		caller = "def f():\n    return calc([])\n"
		script = "function calc(xs) {\n  return xs[0];\n}\n\nmodule.exports = { calc };\n"
		method = "class C:\n    def calc(self):\n        return 1\n\n    def other(self):\n        return 2\n"
	)
	now := strings.NewReplacer("calc", "subtotal").Replace
	follows := func(name, path, old, body string) row {
		return commanded(name, path, old, "RENAME "+path+" calc -> subtotal", now(body), now(old))
	}
	run(t,
		follows("with its export", "p.js", script, ""),
		follows("in place", "p.py", calc+"\n\n"+double, calc),
		follows("listed in __all__", "p.py", "__all__ = ['calc']\n\n\n"+calc, ""),
		follows("a method", "p.py", method, ""),
		follows("with its comment", "p.go", "package p\n\n// calc adds.\nfunc calc() int { return 1 }\n", ""),
		follows("with its prototype", "p.c", "int calc(void);\n\nint calc(void) { return 1; }\n", ""),
		follows("with its constructor", "p.java", "class calc {\n  calc() { go(); }\n}\n", ""),
		follows("with its caller", "p.py", calc+"\n\n"+caller, caller),
		follows("a caller is left", "p.py", calc+"\n\n"+caller, "").fails(`"def f():" still calls it`),
		row{name: "after the block", have: files{"p.py": calc}, reply: block("p.py", now(calc)) + "RENAME p.py calc -> subtotal\n", want: files{"p.py": now(calc)}},
		commanded("a Go type", "p.go", "package p\n\ntype A int\n\nfunc (a A) N() int { return 1 }\n", "`RENAME p.go A -> p.go B`", "",
			"package p\n\ntype B int\n\nfunc (a B) N() int { return 1 }\n"),
		commanded("onto another", "p.py", calc+double, "RENAME p.py calc -> double", "", "").fails("exists already"),
		commanded("to no name", "p.py", calc, "RENAME p.py calc -> a b", "", "").fails("plain name"),
		edits("a new name alone is a new function", "p.py", calc, now(calc), calc+"\n\n"+now(calc)),
	)
}

func TestUsesFollowARename(t *testing.T) {
	const (
		home  = "package p\n\nfunc (c *C) NAME() string { return c.n }\n\nfunc (c *C) Show() string {\n\tdisplayName := c.NAME()\n\treturn displayName + \"displayName\" + c.displayNames\n}\n"
		test  = "package p\n\nfunc TestName(t *testing.T) {\n\tcheck(t, c.NAME(), c.NAME)\n}\n"
		twin  = "package p\n\nfunc (d *D) displayName() string { return d.displayName() }\n"
		order = "RENAME c.go displayName -> DisplayName\n"
	)
	old, now := strings.NewReplacer("NAME", "displayName").Replace, strings.NewReplacer("NAME", "DisplayName").Replace
	run(t,
		row{name: "in the task's files", have: files{"c.go": old(home), "c_test.go": old(test)}, reply: order, want: files{"c.go": now(home), "c_test.go": now(test)}},
		row{name: "in no other", have: files{"c.go": old(home), "c_test.go": old(test)}, target: Target{Files: []string{"c.go"}}, reply: order, want: files{"c.go": now(home)}},
		row{name: "not with a namesake", have: files{"c.go": old(home), "d.go": twin}, reply: order, want: files{"c.go": old(strings.Replace(home, "NAME", "DisplayName", 1))}},
		row{name: "through an import", have: files{"a.py": "def old_sum(x):\n    return x\n", "b.py": "from a import old_sum\n\nprint(old_sum(1))\n"}, reply: "RENAME a.py old_sum -> total\n",
			want: files{"a.py": "def total(x):\n    return x\n", "b.py": "from a import total\n\nprint(total(1))\n"}},
	)
}

func TestDeleteDefinition(t *testing.T) {
	const (
		a, b, c  = "def a():\n    return math.pi\n", "def b():\n    return 2\n", "def c():\n    return 3\n"
		f, g     = "function f() {\n  return 1;\n}\n", "function g() {\n  return 2;\n}\n"
		two      = "class A:\n    def m(self):\n        return 1\n\n\nclass B:\n    def m(self):\n        return 2\n"
		overload = "class P {\n  int add(int a) { return a; }\n\n  int add(long a) { return 1; }\n}\n"
		tests    = "describe('s', () => {\n  it('a', () => x());\n  it('b c', () => y());\n});\n"
	)
	run(t,
		commanded("with its import", "p.py", "import math\n\n\n"+a+"\n\n"+b, "DELETE p.py a", "", b).as("delete"),
		commanded("as pytest names it", "p.py", b+"\n\n"+c, "DELETE p.py::c()", "", b),
		commanded("with its export", "p.js", f+"\n"+g+"\nmodule.exports = { f, g };\n", "DELETE p.js f", "", g+"\nmodule.exports = { g };\n"),
		commanded("the last export", "p.js", f+"\n"+g+"\nmodule.exports = { f, g };\n", "DELETE `p.js` `g`", "", f+"\nmodule.exports = { f };\n"),
		commanded("a class's only method", "p.py", two, "DELETE p.py B.m", "", with(two, "def m(self):\n        return 2", "pass")),
		commanded("one overload", "P.java", overload, "DELETE P.java add(long)", "", with(overload, "\n\n  int add(long a) { return 1; }", "")),
		commanded("a test by its title", "p.test.js", tests, `DELETE p.test.js b c`, "", with(tests, "\n  it('b c', () => y());", "")),
		commanded("which class", "p.py", two, "DELETE p.py m", "", "").fails("could be A.m or B.m"),
		commanded("which overload", "P.java", overload, "DELETE P.java add", "", "").fails("could be P.add(int) or P.add(long)"),
		commanded("no such name", "p.py", b, "DELETE p.py c", "", "").fails(`no definition named "c"`),
		commanded("plain text", "p.ini", "a=1\n", "DELETE p.ini a", "", "").fails("use search/replace"),
		refuses("leaving out is not deleting", "p.py", b+"\n\n"+c, c, "changes nothing"),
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
