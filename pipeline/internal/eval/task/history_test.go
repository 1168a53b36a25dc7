package task

import "testing"

func TestARequestHasNoDiffAndNoTrailer(t *testing.T) {
	const diff = "diff --git a/a.py b/a.py\nindex 1..2 100644\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n x\n-a\n+b\n"
	for message, want := range map[string]string{
		"fix: Mend add\n": "fix: Mend add",
		"Mend add\r\n\r\nIt subtracted.\r\n\r\nFixes #12\r\n":                  "Mend add\n\nIt subtracted.",
		"Mend add\n\nNote: it subtracted.\n":                                   "Mend add\n\nNote: it subtracted.",
		"Mend add\n\nCloses: a/b#3\nSigned-off-by: A <a@example.com>\n":        "Mend add",
		"Mend add\n\n* one\n\nCo-authored-by: A <a@example.com>\n\n* two\n":    "Mend add\n\n* one\n\n* two",
		"Mend add\n\nPullwright-Run: 12345678\n":                               "Mend add",
		"Mend add\n\n" + diff + "\nIt subtracted.\n":                           "Mend add\n\nIt subtracted.",
		"Mend add\n\n```\n" + diff + "```\n":                                   "Mend add",
		"Mend add\n\n```diff\n-a\n+b\n```\n\nSo:\n```python\nadd(1, 2)\n```\n": "Mend add\n\nSo:\n```python\nadd(1, 2)\n```",
		"Mend add\n\n- one\n- two\n":                                           "Mend add\n\n- one\n- two",
	} {
		if got := requestIn(message); got != want {
			t.Errorf("%q gives %q, want %q", message, got, want)
		}
	}
}
