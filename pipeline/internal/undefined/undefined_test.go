package undefined

import (
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

func TestFind(t *testing.T) {
	base := map[string]string{
		"old.py": "print(hosted)\n", "old.js": "export const a = injected();\n",
		"cart.js": "export class Cart {}\nexport function total() {}\n", "setup.js": "globalThis.shared = 1;\n",
	}
	for _, c := range []struct{ file, source, want string }{
		{"a.py", "def area(r):\n    return math.pi * r\n", "a.py:2: NameError: name 'math'"},
		{"a.py", "class A:\n    n = 1\n    def f(self):\n        return n\n", "a.py:4: NameError: name 'n'"},
		{"a.py", "import os\n\ndef f(x):\n    global g\n    g = [y for y in x if (z := y)]\n    return os, z, __file__, later\n\ndef later():\n    return g, super, hosted\n", ""},
		{"a.py", "def top(items):\n    n = 1\n    return items[n]\n", ""},
		{"a.py", "from math import *\nprint(pi)\n", ""},
		{"a.py", "try:\n    unicode\nexcept NameError:\n    pass\n", ""},
		{"a.py", "def broken(:\n", ""},
		{"a.js", "const p = require('path');\nexports.read = (f) =>\n  fs.readFileSync(p.join(f));\n", "a.js:3: ReferenceError: fs "},
		{"a.ts", "export const c: Missing = new Cart();\n", "a.ts:1: ReferenceError: Cart "},
		{"a.js", "export const rate = () => RATE;\n", "ReferenceError: RATE "},
		{"a.js", "export function f({x}, ...r) { for (const k in x) console.log(k, r, new TextEncoder(), x.y, {z: 1}, injected, shared); }\n", ""},
		{"a.js", "total();\n", ""},
		{"a.js", "export const w = () => document.body && innerWidth;\n", ""},
		{"a.js", "export const d = typeof deno === 'object' && deno;\n", ""},
		{"a.jsx", "export const A = () => <div className='a'>text</div>;\n", ""},
	} {
		head := map[string]string{c.file: c.source}
		for file, source := range base {
			head[file] = source
		}
		got := strings.Join(Find(t.Context(), memtree.Of(base), memtree.Of(head), []string{c.file}), "\n")
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") || strings.Contains(got, "\n") {
			t.Errorf("%q: got %q, want %q", c.source, got, c.want)
		}
	}
}
