package wording

import (
	"fmt"
	"strings"
	"testing"
)

func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i)
	}
	return b.String()
}

func TestLongLogsKeepTheirErrorsAndThePersonsWords(t *testing.T) {
	const trace = "Traceback (most recent call last):\n  File \"app/cart.py\", line 9, in total\n    return sum(prices)\nTypeError: unsupported operand\n"
	stamped, bare := numbered(600, "2024-05-01 10:00:00 INFO worker handled job %d"), numbered(900, "Compiling crate-%d v0.1.0")
	for name, log := range map[string]string{
		"fenced":           "```\n" + stamped + trace + stamped + "```\n",
		"tagged as code":   "```python\n" + stamped + trace + stamped + "```\n",
		"unfenced":         stamped + trace + stamped,
		"no timestamps":    bare + trace + bare,
		"no numbers":       "~~~text\n" + strings.Repeat("waiting for the lock\n", 1500) + trace + "~~~\n",
		"one error, often": "```\n" + numbered(500, "ERROR retry %d failed") + trace + numbered(500, "ERROR retry %d failed") + "```\n",
		"one long line":    "```\n" + strings.Repeat("10:00:00 ok ", 4000) + "\n" + trace + "```\n",
	} {
		short, left := ShortenLogs("Fix the total.\n\n" + log + "Keep the signature as it is.\n")
		if len(short) > longLog || left == 0 || !strings.Contains(short, trace) || !strings.HasPrefix(short, "Fix the total.\n") || !strings.HasSuffix(short, "Keep the signature as it is.\n") {
			t.Errorf("%s: %d lines left out of\n%.2000s", name, left, short)
		}
	}
	example := "```\n" + numbered(20, "total(%d)") + "```\n"
	if short, _ := ShortenLogs("```\n" + bare + "```\n" + example); !strings.HasSuffix(short, example) {
		t.Errorf("a short block was cut with a long one:\n%s", short)
	}
	if short, _ := ShortenLogs(stamped + "And with version 2 it prints this.\n" + stamped); !strings.Contains(short, "And with version 2") {
		t.Errorf("a sentence between two logs is lost:\n%s", short)
	}
}

func TestOnlyLogsAreShortened(t *testing.T) {
	for name, request := range map[string]string{
		"prose":       numbered(900, "The function f%d must return its number."),
		"a list":      numbered(900, "- add the option --level-%d"),
		"code":        "```python\n" + numbered(2000, "x%d = compute()") + "```",
		"some data":   "```\n" + numbered(700, "AD,%d,Andorra") + "```",
		"a short log": numbered(40, "10:00:00 INFO job %d"),
	} {
		if short, left := ShortenLogs(request); short != request || left != 0 {
			t.Errorf("%s was shortened to\n%.500s", name, short)
		}
	}
}

func TestThinRequests(t *testing.T) {
	const form = "\n\n### What happened?\n\n_No response_\n\n### Steps to reproduce\n\n_No response_\n\n- [x] I have searched the existing issues and the docs"
	const template = "**Describe the bug**\nA clear and concise description of what the bug is, and when it shows.\n"
	for request, want := range map[string]bool{
		"# Bug\n\n![Screenshot 2024-05-01 at 10.00.png](https://example.com/a.png)":             true,
		"# Login page looks wrong\n\nSee the screenshot below: <img width=\"600\" src=\"a\" />": true,
		"# Bug\n\nhttps://github.com/user-attachments/assets/0a1b-2c3d":                         true,
		"# [Bug]: Crash on startup" + form:                                                      true,
		"# Crash\n\n### Version\n\n1.2.3" + form:                                                true,
		"# Crash on startup\n\n" + template:                                                     true,
		"# Crash on startup\n\n## Expected\n<!-- what should happen -->\n## Actual\n":           true,
		"# `total` ignores the discount" + form:                                                 false,
		"# Add a dark mode\n\n![](a.png)":                                                       false,
		"# Bug\n\n![](a.png)\nThe cart total ignores discounts over ten percent":                false,
		"# Crash on startup": false,
	} {
		if got := ReadGist(request, template); got.Thin() != want {
			t.Errorf("%q: %+v", request, got)
		}
	}
}

func TestAskedDependencies(t *testing.T) {
	for request, want := range map[string]string{
		"Format prices with the Babel library (add it as a dependency)": "[Babel]",
		"Print tables. Add `rich` as a dependency.":                     "[rich]",
		"Sort it, and do not add it as a dependency":                    "[]",
		"Parse it with the json library":                                "[]",
	} {
		if got := fmt.Sprint(AskedDependencies(request)); got != want {
			t.Errorf("%q: %s", request, got)
		}
	}
}
