package edit

import (
	"strings"
	"testing"
)

// with is s with old replaced by updated, once.
func with(s, old, updated string) string {
	if !strings.Contains(s, old) {
		panic("the fixture lacks " + old)
	}
	return strings.Replace(s, old, updated, 1)
}

const pyFile = `#!/usr/bin/env python3
"""Shapes."""
import os
from math import pi

LIMIT = 3


# Doubles.
@cache
def double(x):
    return x + 2


class Box(Base):
    """A box."""

    size = 1

    def area(self):
        return pi

    @property
    def name(self):
        return os.name

    @name.setter
    def name(self, value):
        self.n = value


if __name__ == "__main__":
    run(double)
`

func TestPythonDefinitions(t *testing.T) {
	change := func(name, body, old, updated string) row {
		return edits(name, "m.py", pyFile, body, with(pyFile, old, updated)).as("definitions")
	}
	const double = "def double(x):\n    return x * 2\n"
	run(t,
		change("function keeps comment and decorator", double, "x + 2", "x * 2"),
		change("new comment and decorator", "# Twice.\n@other\n"+double, "# Doubles.\n@cache\ndef double(x):\n    return x + 2", "# Twice.\n@other\ndef double(x):\n    return x * 2"),
		change("constant", "LIMIT = 4\n", "LIMIT = 3", "LIMIT = 4"),
		change("new constant", "OTHER = 4\n", "LIMIT = 3", "LIMIT = 3\nOTHER = 4"),
		change("new function", "def half(x):\n    return x / 2\n", "class Box", "def half(x):\n    return x / 2\n\n\nclass Box"),
		change("new helper beside its user", "def two():\n    return 2\n\ndef double(x):\n    return x + 2\n", "# Doubles.", "def two():\n    return 2\n\n\n# Doubles."),
		change("class with one method", "class Box:\n    def area(self):\n        return 2\n", "return pi", "return 2"),
		change("new base class", "class Box(Other):\n    size = 1\n", "Box(Base)", "Box(Other)"),
		change("method alone", "def area(self):\n    return 2\n", "return pi", "return 2"),
		change("method alone, indented", "    def area(self):\n        return 2\n", "return pi", "return 2"),
		change("setter", "@name.setter\ndef name(self, value):\n    self.n = 1\n", "self.n = value", "self.n = 1"),
		change("new method alone", "def edge(self):\n    \"\"\"One\n    edge.\"\"\"\n    return '''a\nb'''\n", "value\n\n\n",
			"value\n\n    def edge(self):\n        \"\"\"One\n        edge.\"\"\"\n        return '''a\nb'''\n\n\n"),
		change("imports", "import os\nimport re, os\nfrom math import tau, pi\n", "from math import pi\n", "import re\nfrom math import pi, tau\n"),
		change("future import", "from __future__ import annotations\n", "import os", "from __future__ import annotations\n\nimport os"),
		change("import from elsewhere", "from numpy import pi\n", "from math import pi", "\nfrom numpy import pi"),
		change("main block", "if __name__ == '__main__':\n    go()\n", "\"__main__\":\n    run(double)", "'__main__':\n    go()"),
		change("trailing print", double+"\nprint(double(2))  # 4\n", "x + 2", "x * 2"),
		change("trailing example", double+"\n# Example usage:\nn = 2\nresult = double(n)\nprint(result)\n", "x + 2", "x * 2"),
		change("trailing example as a main block", double+"\nif __name__ == '__main__':\n    print(double(2))\n", "x + 2", "x * 2"),
		change("sent twice", double+"\n"+double, "x + 2", "x * 2"),
		refuses("two versions", "m.py", pyFile, double+"\ndef double(x):\n    return 2 * x\n", "two different versions of double"),
		refuses("a line of a body", "m.py", pyFile, "return x * 2\n", "cannot tell where"),
		refuses("a local variable", "m.py", "def f():\n    total = 1\n    return total\n", "total = 2\n", "cannot tell where"),
		refuses("a definition left out", "m.py", pyFile, with(pyFile, "LIMIT = 3\n", ""), "to remove code, use search/replace"),
		refuses("method of two classes", "m.py", "class A:\n    def f(self): return 1\nclass B:\n    def f(self): return 1\n", "def f(self): return 2\n", "which class f"),
		refuses("defined twice", "m.py", "def f(): return 1\ndef f(): return 2\ndef g(): return 1\n", "def f(): return 3\n", "more than once"),
		edits("bases survive", "m.py", "class A(B):\n    def f(self): return 1\n", "class A:\n    def f(self): return 2\n", "class A(B):\n    def f(self): return 2\n"),
		change("aligned parameters", "def double(x,\n           y):\n    return y\n", "(x):\n    return x + 2", "(x,\n           y):\n    return y"),
		edits("first member", "m.py", "class E(Exception):\n    pass\n", "def why(self):\n    return 1\n", "class E(Exception):\n    def why(self):\n        return 1\n"),
		edits("a renamed import", "m.py", "from a import twice\n\nN = twice(2)\n", "from a import double\n\nN = double(2)\n", "from a import double\n\nN = double(2)\n"),
		edits("a renamed import that is still exported", "m.py", "from a import b\n\n__all__ = ['b']\nN = b()\n", "from a import c\n\nN = c()\n", "from a import b, c\n\n__all__ = ['b']\nN = c()\n"),
		edits("import list on several lines", "m.py", "from a import (\n    b,  # why\n)\n\nN = 1\n", "from a import c\n", "from a import (\n    b,  # why\n    c,\n)\n\nN = 1\n"),
		edits("before the code that runs", "m.py", "def a():\n    return b()\n\nrun(a)\n", "def b():\n    return 1\n", "def a():\n    return b()\n\n\ndef b():\n    return 1\n\nrun(a)\n"),
	)
}

const goFile = `// Copyright.

package m

import (
	"fmt"
	"strings"

	"example.com/x"
)

const (
	A = iota
	B
)

// T is a type.
type T[K any] struct{ k K }

// Get gets.
func (t *T[K]) Get() K { return t.k }

func Get() string {
	return fmt.Sprint(strings.ToLower(x.Y))
}
`

func TestGoDefinitions(t *testing.T) {
	change := func(name, body, old, updated string) row {
		return edits(name, "m.go", goFile, body, with(goFile, old, updated)).as("definitions")
	}
	const get = "func Get() string {\n\treturn \"\" + x.Y\n}\n"
	run(t,
		change("function, not the method", get, "fmt.Sprint(strings.ToLower(x.Y))", `"" + x.Y`),
		change("with a package clause", "package main\n\n"+get, "fmt.Sprint(strings.ToLower(x.Y))", `"" + x.Y`),
		change("with a stray example", get+"\nfmt.Println(Get())\n", "fmt.Sprint(strings.ToLower(x.Y))", `"" + x.Y`),
		change("method", "func (t T[K]) Get() K { return *t.k }\n", "(t *T[K]) Get() K { return t.k }", "(t T[K]) Get() K { return *t.k }"),
		change("new method", "func (t *T[K]) Set(k K) {\n    t.k = k\n}\n", "t.k }\n", "t.k }\n\nfunc (t *T[K]) Set(k K) {\n\tt.k = k\n}\n"),
		change("type", "type T[K any] struct{ j K }\n", "{ k K }", "{ j K }"),
		change("constant in a group", "const B = 7\n", "\tB\n", "\tB = 7\n"),
		change("part of a group", "const (\n\tB\n\tC\n)\n", "\tB\n", "\tB\n\tC\n"),
		change("imports", "import (\n\"os\"\n\"fmt\"\n)\n", "\t\"strings\"", "\t\"os\"\n\t\"strings\""),
		change("module import", "import y \"example.com/y\"\n", "x\"\n", "x\"\n\ty \"example.com/y\"\n"),
		change("broken function", "func Get() string {\n\treturn (\n}\n", "fmt.Sprint(strings.ToLower(x.Y))", "("),
		edits("first import", "m.go", "package m\n\nvar A = 1\n", "import \"os\"\n\nvar A = os.Args\n", "package m\n\nimport \"os\"\n\nvar A = os.Args\n"),
		edits("import name against its path", "m.go", "package m\n\nimport _\"embed\"\n\nvar A = 1\n", "var A = 2\n", "package m\n\nimport _\"embed\"\n\nvar A = 2\n"),
		edits("second import", "m.go", "package m\n\nimport \"os\"\n\nvar A = 1\n", "import \"fmt\"\n", "package m\n\nimport (\n\t\"fmt\"\n\t\"os\"\n)\n\nvar A = 1\n"),
		edits("whole file keeps the licence", "m.go", goFile, with(with(goFile, "// Copyright.\n\n", ""), "ToLower", "ToUpper"), with(goFile, "ToLower", "ToUpper")).as("whole file"),
		refuses("statements", "m.go", goFile, "x := 1\nreturn x\n", "cannot tell where"),
		refuses("one of two inits", "m.go", "package m\nfunc init() { a() }\nfunc init() { b() }\n", "package m\nfunc init() { c() }\n", "more than once"),
	)
}

const tsFile = `import { a } from './a';

export const N = 1;

/** Adds. */
export function add(x: number): number {
  return x - /}/.source.length;
}

export class Cart {
  items = [];

  total(): number {
    return 0;
  }

  get size() {
    return ` + "`${this.items.length}}`" + `;
  }
}

export const twice = (x) => x + 2
`

const cjsFile = `'use strict';
const { a } = require('./a');

function one() {
  return 1;
}

module.exports = { one };
`

func TestScriptDefinitions(t *testing.T) {
	change := func(name, body, old, updated string) row {
		return edits(name, "m.ts", tsFile, body, with(tsFile, old, updated)).as("definitions")
	}
	const suite = "const t = require('t');\n\ntest('a', () => {\n  t(1);\n});\n"
	run(t,
		change("function keeps its export", "function add(x: number): number {\n  return x + 1;\n}\nconsole.log(add(1));\n", "- /}/.source.length", "+ 1"),
		change("arrow function", "export const twice = (x) => x * 2\n", "x + 2", "x * 2"),
		change("class with one method", "class Cart {\n    total(): number {\n        return 1;\n    }\n}\n", "return 0", "return 1"),
		change("method alone", "total(): number {\n  return 1;\n}\n", "return 0", "return 1"),
		change("method with a space before its parameters", "async total (): number {\n  return 0;\n}\n", "total()", "async total ()"),
		change("method as a function", "function total(): number {\n  return this.n;\n}\n", "return 0", "return this.n"),
		change("setter beside a getter", "set size(n) {\n  this.n = n;\n}\n", "`;\n  }\n", "`;\n  }\n\n  set size(n) {\n    this.n = n;\n  }\n"),
		change("imports", "import { a, b } from './a';\nimport fs from 'fs';\n", "import { a }", "import fs from 'fs';\nimport { a, b }"),
		change("default beside named", "import D, { a } from './a';\n", "import { a }", "import D from './a';\nimport { a }"),
		edits("CommonJS", "m.js", cjsFile, "const { b } = require('./a');\nfunction two() {\n  return 2;\n}\nmodule.exports = { two };\n",
			with(with(cjsFile, "{ a }", "{ a, b }"), "module.exports = { one }", "function two() {\n  return 2;\n}\n\nmodule.exports = { one, two }")),
		edits("the only function", "m.js", cjsFile, "function one() {\n  return 2;\n}\n", with(cjsFile, "return 1", "return 2")),
		edits("a new test", "m.test.js", suite, "const t = require('t');\n\ntest('b', () => {\n  t(2);\n});\n", suite+"\ntest('b', () => {\n  t(2);\n});\n"),
		edits("a suite without one of its tests", "m.test.js", "describe('s', () => {\n  it('first', () => a());\n});\n", "describe('s', () => {\n  it('second', () => a());\n});\n",
			"describe('s', () => {\n  it('first', () => a());\n\n  it('second', () => a());\n});\n"),
		refuses("an object without one of its methods", "m.js", "const api = {\n  get() {\n    a();\n  },\n};\n", "const api = {\n  put() {\n    a();\n  },\n};\n", `lacks "api.get"`),
	)
}

func TestWholeFileOrDefinitions(t *testing.T) {
	const f, g = "def f(x):\n    return x\n", "def g(x):\n    return -x\n"
	const newF = "def f(x):\n    return x + 1\n"
	whole := func(name, old, body string) row { return edits(name, "m.py", old, body, body).as("whole file") }
	run(t,
		whole("changed statement", f+"\nprint(f(1))\n", newF+"\nprint(f(2))\n"),
		whole("new statement", f+"\n"+g, newF+"\n"+g+"\nprint(g(2))\n"),
		whole("only a new statement", f, f+"\nprint(f(2))\n"),
		whole("new call of main", "def main():\n    a()\n", "def main():\n    b()\n\nmain()\n"),
		whole("reordered", f+"\n"+g, g+"\n"+f),
		refuses("script with other variables", "m.py", "n = 1\nprint(n)\n", "m = 2\nprint(m)\n", "use search/replace"),
		refuses("only an import left out", "m.py", "import os\n\n"+f, f, "changes nothing"),
		whole("an import goes with its last use", "import os\nimport re\n\ndef f():\n    return os.x, re.x\n", "import re\n\ndef f():\n    return re.x\n"),
		edits("the only function keeps its surroundings", "m.py", "#!/bin/env python\n\"\"\"Doc.\"\"\"\n\nimport os\n\n\n"+f+"\n\nif __name__ == '__main__':\n    f(os)\n",
			newF, "#!/bin/env python\n\"\"\"Doc.\"\"\"\n\nimport os\n\n\n"+newF+"\n\nif __name__ == '__main__':\n    f(os)\n"),
		edits("an import that only the main block needs", "m.py", "import os\nimport re\n\n"+f+"\nif __name__ == '__main__':\n    f(os)\n",
			"import re\n\n"+newF, "import os\nimport re\n\n"+newF+"\nif __name__ == '__main__':\n    f(os)\n"),
		edits("the only function, with an example", "m.py", f, newF+"\nprint(f(2))\n", newF),
		edits("statements survive", "m.py", f+"\nrun(f)\n", newF, newF+"\nrun(f)\n"),
		edits("an omitted function survives", "m.py", f+"\n"+g+"\ndef h(): return 1\n\nprint(f(1))\n", newF+"\n"+g+"\nprint(f(2))\n", newF+"\n"+g+"\ndef h(): return 1\n\nprint(f(2))\n"),
		edits("partly shown", "m.py", "import os\n\n# Note.\n\n"+f, "import os\n\n"+newF, "import os\n\n# Note.\n\n"+newF).with(Target{Partial: []string{"m.py"}}).as("definitions"),
		refuses("partly shown text", "a.txt", "a\nb\n", "c\n", "not seen all").with(Target{Partial: []string{"a.txt"}}),
		refuses("text never shown", "a.txt", "a\nb\n", "c\n", "not seen all").with(Target{Files: []string{"m.py"}}),
		row{name: "deleted, then written", have: files{"m.py": f + "\r\n" + g}, reply: "DELETE m.py\n" + block("m.py", newF), want: files{"m.py": newF}},
	)
}

func TestBrokenFileIsReplaced(t *testing.T) {
	whole := func(name, path, old, body string) row { return edits(name, path, old, body, body) }
	run(t,
		whole("open bracket", "m.py", "def f(x:\n    return x\n\ndef g():\n    return 1\n", "def f(x):\n    return x\n\ndef g():\n    return 1\n"),
		whole("prose", "m.py", "Here is the code:\ndef f():\n    return 1\nIt returns one.\n", "def f():\n    return 1\n"),
		whole("open docstring", "m.py", "def f():\n    \"\"\"It's one\n    return 1\n", "def f():\n    return 1\n"),
		whole("Go", "m.go", "package m\n\nfunc A() int {\n\treturn 1\n\nfunc B( {\n}}\n", "package m\n\nfunc A() int {\n\treturn 1\n}\n\nfunc B() { b() }\n"),
		whole("Go without a package", "m.go", "func A() int { return 1 }\n", "package m\n\nfunc A() int { return 1 }\n"),
		whole("JavaScript", "m.js", "function a() {\n  return 1;\n}}\n", "function a() {\n  return 1;\n}\n"),
		edits("sound definitions survive", "m.py", "def f(): return 1\n\noops(\n\ndef g(): return 2\n", "def f(): return 3\n", "def f(): return 3\n\noops(\n\ndef g(): return 2\n"),
		edits("only the broken function", "m.go", "package m\n\nfunc A() {\n\tif x {\n}\n\nfunc B() { b() }\n", "func A() { a() }\n", "package m\n\nfunc A() { a() }\n\nfunc B() { b() }\n"),
		edits("another function leaves the broken one", "m.py", "def f(): return 1\n\ndef g(:\n    return 2\n\ndef h(): return 1\n", "def f(): return 3\n", "def f(): return 3\n\ndef g(:\n    return 2\n\ndef h(): return 1\n"),
	)
}

func TestStubs(t *testing.T) {
	const written = "def f(x):\n    return x\n"
	for _, body := range []string{"", "    pass\n", "    ...\n", "    \"\"\"Doc.\"\"\"\n", "    raise NotImplementedError\n", "    # TODO: implement\n    return None\n"} {
		run(t,
			refuses("over code: "+body, "m.py", written, "def f(x):\n"+body, "f has no real body"),
			row{name: "new: " + body, reply: block("m.py", "def f(x):\n"+body), refused: "f has no real body"},
		)
	}
	const base = "class A:\n    def f(self):\n        raise NotImplementedError\n\nclass B(A):\n    def f(self):\n        return 1\n"
	run(t,
		refuses("Go", "m.go", "package m\n\nfunc F() int { return 1 }\n", "func F() int { panic(\"not implemented\") }\n", "no real body"),
		refuses("Go signature", "m.go", "package m\n\nfunc F() int { return 1 }\n", "func F() int\n", "no real body"),
		refuses("by search and replace", "m.py", written, sr("    return x", "    pass"), "no real body"),
		refuses("empty block", "m.py", written, "", "empty"),
		refuses("only comments", "m.py", written, "# write the code\n", "no code"),
		edits("a stub that was there", "m.py", "def g():\n    pass\n"+written, "def g():\n    pass\ndef f(x):\n    return 1\n", "def g():\n    pass\ndef f(x):\n    return 1\n"),
		edits("reworded in passing", "m.py", "def g():\n    pass\n"+written, "def g():\n    ...\ndef f(x):\n    return 1\n", "def g():\n    ...\ndef f(x):\n    return 1\n"),
		refuses("only reworded", "m.py", "def g():\n    pass\n"+written, "def g():\n    ...\n", "g has no real body"),
		row{name: "base class", reply: block("m.py", base), want: files{"m.py": base}},
		row{name: "empty package marker", reply: block("p/__init__.py", ""), want: files{"p/__init__.py": ""}},
		row{name: "empty file sent back", have: files{"p/__init__.py": ""}, reply: block("p/__init__.py", "") + block("m.py", base), want: files{"m.py": base}},
	)
}

func TestSkeletonAndSections(t *testing.T) {
	const skeleton = "class S:\n    def a(self):\n        # ...\n        pass\n\n    def b(self):\n        return 0\n\n\ndef c():\n    ...\n"
	const filled = "def a(self):\n        return 1"
	want := with(skeleton, "def a(self):\n        # ...\n        pass", filled)
	only := Target{Only: []string{"S.a"}}
	run(t,
		row{name: "skeleton", target: Target{AllowStubs: true}, reply: block("m.py", skeleton), want: files{"m.py": skeleton}},
		edits("skeleton over real code", "m.py", "def c():\n    return 1\n", "def c():\n    pass\n\n\ndef d():\n    pass\n", "def c():\n    return 1\n\n\ndef d():\n    pass\n").with(Target{AllowStubs: true}),
		edits("section", "m.py", skeleton, "def a(self):\n    return 1\n", want).with(only),
		edits("other stubs are ignored", "m.py", skeleton, "class S:\n    "+filled+"\n    def b(self):\n        pass\ndef c():\n    pass\ndef d():\n    pass\n", want).with(only),
		refuses("section still a stub", "m.py", skeleton, "def a(self):\n    pass\n", "S.a has no real body").with(only),
		refuses("another section", "m.py", skeleton, "def c():\n    return 1\n", "S.a has no real body").with(only),
	)
}
