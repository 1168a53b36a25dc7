package lang

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var samples = []struct{ path, src, want string }{
	{"a.go", "package a\n\nimport \"io\"\n\nconst (\n\tA = iota // a\n\tB\n)\n\n// T is.\ntype T[K any] struct{}\n\nfunc (t *T[K]) M(\n\tw io.Writer,\n) {\n\tx()\n}\n",
		"const A 6-6, const B 7-7, type T 10-11, method T.M 13-17"},
	{"broken.go", "func A() {\n\tif x {\n}\n\nSome prose.\n\n// B is.\nfunc (t T) B() { b() }\n", "function A 1-3, method T.B 7-8"},
	{"a.py", "import os\nN: int = (\n1)\n# Why.\n@a(\n  1)\nasync def f(x='):'):\n    s = '''\ndef no(): pass\n'''\n    # end\n\nclass C:\n    n = 1\n    class D:\n        def m(self): return \\\n1\nif x:\n    y = 1\n",
		"var N 2-3, function f 4-11, class C 13-17, class C.D 15-17, method C.D.m 16-17"},
	{"broken.py", "def f(x:\n    return 'a\n\ndef g():\n    return 1\n", "function f 1-2, function g 4-5"},
	{"crlf.py", "\uFEFFdef f():\r\n    return 1\r\ndef g():\r\n    return 1\r\n", "function f 1-2, function g 3-4"},
	{"a.js", "const fs = require('fs')\n/** Doc. */\nexport default async function* f() {\n  return /[/}]/.test(`${`}`}`) // }\n}\nconst g = (a, b) =>\n  a / b / 2\nlet n = 1; exports.h = function () { n++ }\nA.prototype.m = () => 1\n",
		"function f 2-5, function g 6-7, var n 8-8, function h 8-8, method A.m 9-9"},
	{"a.tsx", "interface I {\n  a(): void\n}\ntype U =\n  | 'a'\n  | 'b'\n@Component({\n})\nexport class C<T> extends B {\n  #n = 1\n  @Input() x?: string\n  static async m<K>(): Promise<{ a: K }> {\n    return <p>Don't {a} </p>\n  }\n  on = () => { go() }\n  catch(e) { go() }\n}\n",
		"type I 1-3, method I.a 2-2, type U 4-6, class C 7-17, method C.m 12-14, method C.on 15-15, method C.catch 16-16"},
	{"broken.js", "function a() {\n  if (x) {\n}\nfunction b() { go() }\n", "function a 1-3, function b 4-4"},
	{"a.kt", "fun main() {}\n", ""},
}

func TestScan(t *testing.T) {
	for _, s := range samples {
		var got []string
		for _, d := range Scan(s.path, []byte(s.src)) {
			got = append(got, fmt.Sprintf("%s %s %d-%d", d.Kind, d.Name, d.Line, d.EndLine))
		}
		if strings.Join(got, ", ") != s.want {
			t.Errorf("%s:\n got %s\nwant %s", s.path, strings.Join(got, ", "), s.want)
		}
	}
}

func TestStub(t *testing.T) {
	isStub := func(path, src string) bool {
		return slices.ContainsFunc(Scan(path, []byte(src)), func(d Def) bool { return d.Stub })
	}
	for path, sources := range map[string][]string{
		"a.py": {"def f(): pass", "def f():\n  '''Doc.'''\n", "def f():\n  # later\n  ...", "def f():\n  raise NotImplementedError('x')", "def f():\n", "class C:\n  pass",
			"def f():\n  # Your code here\n  return []"},
		"a.go": {"func f() {}", "func f() int { panic(\"not implemented\") }", "func f() error {\n// TODO\nreturn nil\n}", "func f() error { return errors.New(\"unimplemented\") }"},
		"a.ts": {"function f() {}", "const f = () => { /* TODO */ }", "class C { m() { throw new Error('Not implemented'); } }"},
	} {
		for _, src := range sources {
			if !isStub(path, src) {
				t.Errorf("%q is a stub", src)
			}
		}
	}
	for path, sources := range map[string][]string{
		"a.py": {"def f(): return None", "def f():\n  # TODO: faster\n  return g()", "def f(): raise ValueError('x')", "class E(Exception): pass", "@overload\ndef f(): ...",
			"class P(Protocol):\n  def f(self): ...", "class A:\n  @abc.abstractmethod\n  def f(self): pass", "def f(): passed()", "def f(): return NotImplemented"},
		"a.pyi": {"def f(): ..."},
		"a.go":  {"func (T) marker() {}", "func f() error { return nil }", "func f() { panic(\"bad\") }", "type I interface{ F() }"},
		"a.ts":  {"function f(): void;", "abstract class A { abstract m(): void }", "class C { constructor(private x: X) {} }", "class E extends Error {}", "const f = () => ({})"},
	} {
		for _, src := range sources {
			if isStub(path, src) {
				t.Errorf("%q is no stub", src)
			}
		}
	}
}

func TestPlausiblePython(t *testing.T) {
	for src, want := range map[string]bool{
		samples[2].src: true, "for a, b in c:\n  del a\nelse: pass\n": true,
		"def f()\n  a()\n": false, "def f():\n": false, "a()\n  b()\n": false, "if a:\n    b\n  c\n": false, "f(\n": false, "s = 'a\n": false, "Here is the code\n": false,
	} {
		if Read("a.py", src).Sound() != want {
			t.Errorf("PlausiblePython(%q) is not %v", src, want)
		}
	}
}

func checkNodes(t *testing.T, nodes []Node, from, to int) {
	for _, n := range nodes {
		if !slices.IsSorted([]int{from, n.Start, n.Code, n.Head, max(n.Body, n.Head), n.End, to}) {
			t.Fatalf("%+v is not within %d and %d", n, from, to)
		}
		checkNodes(t, n.Members, n.Body, n.End)
		from = n.End
	}
}
