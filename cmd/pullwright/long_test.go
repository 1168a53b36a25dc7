package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestLongProgram has a model whose replies are at most 600 tokens write a program of over 500 lines.
// Its first reply is cut off, and one section comes back empty before it comes right.
func TestLongProgram(t *testing.T) {
	const functions, branches = 24, 10
	var skeleton, sections strings.Builder
	for f := range functions {
		signature := fmt.Sprintf("def price_%d(size):\n", f)
		fmt.Fprintf(&skeleton, "%s    raise NotImplementedError\n\n\n", signature)
		if f == 3 {
			fmt.Fprintf(&sections, "=== coder\n%s    pass\n", signature)
		}
		fmt.Fprintf(&sections, "=== coder\n%s", signature)
		for size := range branches {
			fmt.Fprintf(&sections, "    if size == %d:\n        return %d\n", size, f*size)
		}
		sections.WriteString("    return None\n")
	}
	script := fmt.Sprintf(`repo
exec pullwright run -m 'Write the price tables in prices.py' --set limits.reply_tokens=600
record outcome=passed tests=passed results.0.attempts.0.refusal_cause=cut_off results.0.attempts.len=2 'files.0.added=5\d\d'
record 'results.0.attempts.1.forms=.*skeleton and sections.*'
-- repo/test_prices.py --
import unittest

import prices


class PriceTest(unittest.TestCase):
    def test_every_price(self):
        for f in range(%d):
            for size in range(%d):
                self.assertEqual(getattr(prices, f"price_{f}")(size), f * size)
-- replies --
=== planner
t1 | Write the prices | prices.py
=== coder length
def price_0(size):
    if
=== coder
%s%s`, functions, branches, &skeleton, &sections)
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "long.txtar"), []byte(script), 0o644); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, scriptParams(dir))
}
