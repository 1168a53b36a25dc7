package implement

import (
	"strings"
	"testing"
)

func TestHeadOf(t *testing.T) {
	for _, c := range []struct{ file, head, body string }{
		{"a.go", "// F does this: {\nfunc F(\n\ta int,\n) int { // why\n", "\t// note\n\treturn a\n}"},
		{"a.py", "@cache\ndef f(a):\n    \"\"\"Do this:\n\n    >>> f(1)\n    \"\"\"\n", "    return a\n"},
		{"a.js", "function f(a) {\n", "  return a\n}"},
		{"a.go", "", "func F() int { return 1 }"},
		{"a.py", "", "def f():\n" + strings.Repeat("    g()\n", rewriteLines+1)},
	} {
		if got := headOf(c.file, []byte(c.head+c.body)); got != c.head {
			t.Errorf("got %q, want %q", got, c.head)
		}
	}
}
