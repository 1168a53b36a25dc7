package lang

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var samples = []struct{ path, src, want string }{
	{"a.go", "package a\n\nimport \"io\"\n\nconst (\n\tA = iota // a\n\tB\n)\n\n// T is.\ntype T[K any] struct{}\n\nfunc (t *T[K]) M(\n\tw io.Writer,\n) {\n\tx()\n}\n",
		"const A 6-6, const B 7-7, type T 10-11, method T.M 13-17"},
	{"broken.go", "func A() {\n\tif x {\n}\n\nSome prose.\n\n// B is.\nfunc (t T) B() { b() }\n", "function A 1-3, method T.B 7-8"},
	{"a.py", "import os\nN: int = (\n1)\n# Why.\n@a(\n  1)\nasync def f(x='):'):\n    s = '''\ndef no(): pass\n'''\n    # end\n\nclass C:\n    n = 1\n    class D:\n        def m(self): return \\\n1\nif x:\n    y = 1\n",
		"var N 2-3, function f 4-11, class C 13-17, class C.D 15-17, method C.D.m 16-17"},
	{"nested.py", "if a:\n    def f(): return 1\nelse:\n    def f(): return 2\ndef g():\n    for x in y:\n        def h(): return 1\n", "function f 2-2, function f 4-4, function g 5-7, function g.h 7-7"},
	{"comment.py", "if a:\n  def f(): return 1\n    # end", "function f 2-3"},
	{"broken.py", "def f(x:\n    return 'a\n\ndef g():\n    return 1\n", "function f 1-2, function g 4-5"},
	{"crlf.py", "\uFEFFdef f():\r\n    return 1\r\ndef g():\r\n    return 1\r\n", "function f 1-2, function g 3-4"},
	{"a.js", "const fs = require('fs')\n/** Doc. */\nexport default async function* f() {\n  return /[/}]/.test(`${`}`}`) // }\n}\nconst g = (a, b) =>\n  a / b / 2\nlet n = 1; exports.h = function () { n++ }\nA.prototype.m = () => 1\n",
		"function f 2-5, function g 6-7, var n 8-8, function h 8-8, method A.m 9-9"},
	{"a.jsx", "function App() {\n  const n = 1\n  const send = useCallback(() => go(), [])\n  return <a href={u}>Don't see http://x {n} now</a>\n}\nconst api = {\n  get() { a() },\n  put: (x) => x,\n}\nuse(function named() { return function inner() { b() } })\n",
		"function App 1-5, const App.send 3-3, const api 6-9, method api.get 7-7, method api.put 8-8, function named 10-10, function named.inner 10-10"},
	{"a.tsx", "interface I {\n  a(): void\n}\ntype U =\n  | 'a'\n  | 'b'\n@Component({\n})\nexport class C<T> extends B {\n  #n = 1\n  @Input() x?: string\n  static async m<K>(): Promise<{ a: K }> {\n    return <p>Don't {a} </p>\n  }\n  on = () => { go() }\n  catch(e) { go() }\n}\nnamespace N {\n  export function f() { go() }\n}\n",
		"type I 1-3, method I.a 2-2, type U 4-6, class C 7-17, method C.m 12-14, method C.on 15-15, method C.catch 16-16, namespace N 18-20, function N.f 19-19"},
	{"broken.js", "function a() {\n  if (x) {\n}\nfunction b() { go() }\n", "function a 1-3, function b 4-4"},
	{"a.vue", "<template>\n  <p @click=\"f\">Don't { }}</p>\n</template>\n\n<script>\nexport default {\n  methods: {\n    f() { go() },\n  },\n}\n</script>\n", "method f 8-8"},
	{"a.svelte", "<script lang=\"ts\">\n  function f() { go() }\n</script>\n\n{#if a}<p>it's</p>{/if}\n<style>p { color: red }</style>\n", "function f 2-2"},
	{"a.rs", "#![no_std]\nuse a::{b, c};\n/// Doc.\n#[inline]\npub(crate) fn f<'a>(x: &'a str) -> impl Iterator<Item = char> {\n    fn g() { r#\"}\"#; '}'; /* /* } */ */ }\n}\nimpl<T> fmt::Debug for S<T> {\n    fn fmt(&self) {}\n}\nconst N: S = S { a: 1 };\nmod tests {\n    struct U(u8);\n}\n",
		"function f 3-7, function f.g 6-6, class S 8-10, method S.fmt 9-9, const N 11-11, namespace tests 12-14, type tests.U 13-13"},
	{"A.java", "package a;\n@B(c = {1})\npublic class A<T> {\n  int[] n = {1};\n  A() { s = \"\"\"\n  }\"\"\"; }\n  <U> Map<T, U> m(int a) throws E {\n    return new R() {\n      public void run() { if (a) { go('}'); } }\n    };\n  }\n  enum E { X { int f() { return 1; } }, Y; abstract int f(); }\n}\n",
		"class A 2-13, method A.A 5-6, method A.m 7-11, method A.m.run 9-9, class A.E 12-12, method A.E.f 12-12, method A.E.f 12-12"},
	{"a.c", "#include <a.h>\n#define M(x) { \\\n  x\ntypedef struct { int (*cb)(int); } T;\nstatic int\nf(void);\n#if A\nint g(int a) {\n#else\nint g(long a) {\n#endif\n  return '}';\n}\nint n[2] = {1, 2};\n",
		"const M 2-3, type T 4-4, function f 5-6, function g 8-13, var n 14-14"},
	{"a.cc", "namespace a {\nclass API B : public C {\n public:\n  B() : n_{1}, m_(2) {}\n  bool operator==(const B& o) const { return R\"x(})x\"; }\n private:\n  int n_ GUARDED_BY(mu);\n};\ntemplate <class T = int>\nB<T>::~B() { n = 1'000; }\nTEST(S, T) { go(); }\n}\n",
		"namespace a 1-12, class B 2-8, method B.B 4-4, method B.operator== 5-5, method B.~B 9-10, function S.T 11-11"},
	{"a.cs", "using System;\nnamespace A.B {\n  [Attr]\n  class C<T> where T : new() {\n    public int P { get; set; } = 1;\n    (int, int) M<U>(U u) => ($\"{(u ? \"}\" : @\"\\\")}\", 1);\n    #region don't\n    void N() { int L() { return \"\"\"}\"\"\"; } }\n    #endregion\n  }\n}\n",
		"namespace A.B 2-11, class C 3-10, method C.M 6-6, method C.N 8-8, function C.N.L 8-8"},
	{"a.rb", "require 'a'\nmodule M\n  N = %w[end if]\n  class C < D\n    # Doc.\n    def self.f(a) = a\n    def g? a, b\n      return x.end if /end}/ =~ a\n      while a do b end\n      <<~T\n        it's end\n      T\n    end\n    private def h=(v); @v = if v then :end end; end\n  end\nend\n",
		"class M 2-16, const M.N 3-3, class M.C 4-15, method M.C.f 5-6, method M.C.g? 7-13, method M.C.h= 14-14"},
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

func hasStub(path, src string) bool {
	return slices.ContainsFunc(Scan(path, []byte(src)), func(d Def) bool { return d.Stub })
}

func TestStub(t *testing.T) {
	for path, sources := range map[string][]string{
		"a.py": {"def f(): pass", "def f():\n  '''Doc.'''\n", "def f():\n  # later\n  ...", "def f():\n  raise NotImplementedError('x')", "def f():\n", "class C:\n  pass",
			"def f():\n  # Your code here\n  return []"},
		"a.go":   {"func f() {}", "func f() int", "func f() error {\n// TODO\nreturn nil\n}", "func f() error { return errors.New(\"unimplemented\") }"},
		"a.ts":   {"function f() {}", "const f = () => { /* TODO */ }", "class C { m() { throw new Error('Not implemented'); } }"},
		"a.rs":   {"fn f() { unimplemented!() }", "fn f() {\n// TODO\n}"},
		"a.cs":   {"class A { int F() => throw new NotImplementedException(); }"},
		"a.java": {"class A { B f() {\n// TODO\nreturn null; } }"},
	} {
		for _, src := range sources {
			if !hasStub(path, src) {
				t.Errorf("%q is a stub", src)
			}
		}
	}
	for path, sources := range map[string][]string{
		"a.py": {"def f(): return None", "def f():\n  # TODO: faster\n  return g()", "def f(): raise ValueError('x')", "class E(Exception): pass", "@overload\ndef f(): ...",
			"class P(Protocol):\n  def f(self): ...", "class A:\n  @abc.abstractmethod\n  def f(self): pass", "def f(): passed()", "def f(): return NotImplemented",
			"def f():\n  def ignore(): pass\n  return ignore"},
		"a.pyi":  {"def f(): ..."},
		"a.go":   {"func (T) marker() {}", "func f() error { return nil }", "func f() { panic(\"bad\") }", "type I interface{ F() }"},
		"a.ts":   {"function f(): void;", "abstract class A { abstract m(): void }", "class C { constructor(private x: X) {} }", "class E extends Error {}", "const f = () => ({})"},
		"a.java": {"class A { private A() {} void f() { throw new UnsupportedOperationException(); } }"},
		"a.rb":   {"def f\n  raise NotImplementedError\nend"},
		"a.c":    {"int f(void);"},
	} {
		for _, src := range sources {
			if hasStub(path, src) {
				t.Errorf("%q is no stub", src)
			}
		}
	}
}

// Every language with definitions is complete enough to be written by sections.
func TestStubBody(t *testing.T) {
	functions := map[string]string{
		"go": "func f() int {\n\t%s\n}\n", "python": "def f():\n    %s\n", "javascript": "function f() {\n  %s\n}\n", "rust": "fn f() {\n    %s\n}\n",
		"java": "class A {\n  int f() {\n    %s\n  }\n}\n", "csharp": "class A {\n  int F() {\n    %s\n  }\n}\n", "c": "int f(void) {\n  %s\n}\n", "ruby": "def f\n  %s\nend\n",
	}
	for _, l := range All() {
		if !l.HasDefinitions() {
			continue
		}
		path := "a" + l.Extensions[0]
		if src := fmt.Sprintf(functions[l.Family], StubBody(path)); !hasStub(path, src) || !slices.ContainsFunc(strings.Split(src, "\n"), l.CodeStart.MatchString) {
			t.Errorf("%s: %q is not known as code with a stub", l.Name, src)
		}
	}
}

func TestPlausiblePython(t *testing.T) {
	for src, want := range map[string]bool{
		samples[2].src: true, "for a, b in c:\n  del a\nelse: pass\n": true,
		"def f()\n  a()\n": false, "def f():\n": false, "a()\n  b()\n": false, "if a:\n    b\n  c\n": false, "f(\n": false, "s = 'a\n": false, "Here is the code\n": false,
	} {
		if Read("a.py", src).Sound() != want {
			t.Errorf("%q is not taken for sound=%v", src, want)
		}
	}
}

func TestIsTest(t *testing.T) {
	for want, paths := range map[bool]string{
		true: `a_test.go test_a.py conftest.py a.test.ts a.spec.jsx src/tests.rs FooTest.java spec/foo_spec.rb spec/support/h.rb a_test.rb FooTests.cs
			App.Tests/Helper.cs foo_test.cc foo_unittest.cpp test-foo.c FooTest.kt test_a.sh tests/a.txt x/testdata/a.json a.snap`,
		false: `a.go contest.py latest.ts Contest.java spec/openapi.yaml spec.rb Requests.cs attest.c src/testing.rs`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if IsTest(path) != want {
				t.Errorf("IsTest(%q) is not %v", path, want)
			}
		}
	}
}

func TestNoTwoLanguagesShareAnExtension(t *testing.T) {
	for _, l := range All() {
		for _, name := range slices.Concat(l.Extensions, l.FileNames) {
			if Of(name) != l {
				t.Errorf("%s is %s's and %s's", name, l.Name, Of(name).Name)
			}
		}
	}
}

// scanned has a file for each way of finding definitions.
var scanned = []string{"a.go", "a.py", "a.tsx", "a.vue", "a.rs", "a.java", "a.cc", "a.cs", "a.rb"}

// FuzzScan gives each input to every finder of definitions.
func FuzzScan(f *testing.F) {
	for _, s := range samples {
		f.Add(s.src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		for _, path := range scanned {
			file := Read(path, src)
			if len(file.Mask) != len(src) {
				t.Fatalf("%s: the mask has %d bytes", path, len(file.Mask))
			}
			checkNodes(t, file, file.Nodes(), 0, len(src))
			if file.Language.Modules != nil {
				file.Language.Modules(file, func(_ string, offset int) { _ = src[:offset] })
			}
		}
	})
}

func checkNodes(t *testing.T, file *source.File, nodes []Node, from, to int) {
	for _, n := range nodes {
		if !slices.IsSorted([]int{from, n.Start, n.Code, n.Head, max(n.Body, n.Head), n.End, to}) || n.Code == n.End {
			t.Fatalf("%s: %+v is not within %d and %d", file.Path, n, from, to)
		}
		if n.Kind == Import {
			file.Language.Imports(file, n)
		}
		checkNodes(t, file, n.Members, n.Body, n.End)
		from = n.End
	}
}

// BenchmarkScan shows that the speed does not fall as a file grows: for real code, and for the worst text that is known.
func BenchmarkScan(b *testing.B) {
	for _, path := range scanned {
		at := slices.IndexFunc(samples, func(s struct{ path, src, want string }) bool { return strings.EqualFold(s.path, path) })
		for name, unit := range map[string]string{"code": samples[at].src, "hostile": "a<b(\"\\'{/[`${ <<A\n"} {
			for _, size := range []int{100 << 10, 1600 << 10} {
				src := []byte(strings.Repeat(unit, size/len(unit)))
				b.Run(fmt.Sprintf("%s/%s/%dKB", path, name, size>>10), func(b *testing.B) {
					b.SetBytes(int64(len(src)))
					for b.Loop() {
						Scan(path, src)
					}
				})
			}
		}
	}
}
