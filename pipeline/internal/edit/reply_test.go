package edit

import (
	"errors"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs"
)

func TestWeakModelReplies(t *testing.T) {
	const old, add = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"
	const other = "\n\ndef neg(a):\n    return -a\n"
	const fenced, test = "<F>python\n" + add + "<F>\n", "from calc import add\n\ndef test_add():\n    assert add(1, 1) == 2\n"
	for name, reply := range map[string]string{
		"no path":                 "Sure! Here it is:\n" + fenced + "This adds.",
		"no language":             "<F>\n" + add + "<F>\n",
		"usage after":             fenced + "Example usage:\n<F>python\nresult = add(1, 2)\nprint(result)\n<F>\n",
		"usage that names a file": fenced + "You can use `calc.py` like this:\n<F>python\nfrom calc import add\nadd(1, 2)\n<F>\n",
		"shell and output":        fenced + "Run calc.py:\n<F>bash\npython calc.py\n<F>\n<F>\n3\n<F>\n",
		"shell first":             "<F>\npip install x\n<F>\n" + fenced,
		"unasked tests":           fenced + "<F>python\nimport unittest\nclass TestAdd(unittest.TestCase):\n    def test(self): add(1, 1)\n<F>\n",
		"path in a comment":       "<F>python\n# calc.py\n" + add + "<F>\n",
		"path twice":              "calc.py\n<F>python\n# File: calc.py\n" + add + "<F>\n",
		"path in the block":       "<F>\ncalc.py\n" + add + "<F>\n",
		"path in the fence":       "<F>python title=\"calc.py\"\n" + add + "<F>\n",
		"repeated":                "calc.py\n" + fenced + "calc.py\n" + fenced + fenced,
		"old code first":          "The bug:\n<F>python\n" + old + "<F>\nThe fix:\n" + fenced,
		"old code last":           "calc.py\n" + fenced + "It was:\n<F>python\n" + old + "<F>\n",
		"then the whole file":     fenced + "The full file:\n<F>python\n" + add + other + "<F>\n",
		"echo of a shown file":    "<F>python\n" + test + "<F>\ntest_calc.py\n<F>python\n" + test + "<F>\n" + fenced,
		"bare":                    add,
		"bare between sentences":  "Here is the fixed code:\n\n" + add + "\nThis now adds the numbers.\n\n- a is first\n",
		"bare under a path":       "calc.py\n" + add,
		"bare, then closed":       add + "<F>",
		"not closed":              "calc.py\n<F>python\n" + add,
		"not closed, then prose":  "calc.py\n<F>python\n" + add + "\nThe function now adds.\n",
		"closed on the last line": "calc.py\n<F>python\n" + strings.TrimSpace(add) + "<F>",
		"opened twice":            "calc.py\n<F>python\n" + fenced,
		"prose in a begun block":  "calc.py\n<F>python\nHere is the code:\n" + fenced,
		"in a list":               "1. Edit calc.py:\n   <F>python\n   def add(a, b):\n       return a + b\n   <F>\n",
		"search without a path":   sr("return a - b", "return a + b"),
		"search without a fence":  "calc.py\n" + sr("a - b", "a + b") + "Done.",
		"search repeated":         block("calc.py", sr("a - b", "a + b")+sr("a - b", "a + b")),
		"diff without a header":   "<F>diff\n def add(a, b):\n-    return a - b\n+    return a + b\n<F>\n",
		"diff between sentences":  "Try:\n\n--- a/calc.py\n+++ b/calc.py\n@@ -2 +2 @@\n-    return a - b\n+    return a + b\n\nThis is what changed:\n- the sign\n",
	} {
		run(t, row{
			name: name, have: files{"calc.py": old + other, "test_calc.py": test}, reply: reply,
			target: Target{Files: []string{"calc.py"}, Shown: []string{"test_calc.py"}}, want: files{"calc.py": add + other},
		})
	}
}

func TestBlocksWithoutPaths(t *testing.T) {
	have := files{"a.py": "def a():\n    return 1\n", "b.py": "def b():\n    return 1\n", "c.json": "{}\n"}
	const code, test = "def f():\n    return 1\n", "from m import f\n\ndef test_f():\n    assert f()\n"
	const lib, main = "package m\n\nfunc F() int { return 1 }\n", "package main\n\nfunc main() { println(m.F()) }\n"
	run(t,
		row{name: "by definition", have: have, reply: "<F>python\ndef b():\n    return 2\n<F>", want: files{"b.py": "def b():\n    return 2\n"}},
		row{name: "by language", have: have, reply: "<F>json\n{\"a\": 1}\n<F>", want: files{"c.json": "{\"a\": 1}\n"}},
		row{name: "several fit", have: have, reply: "<F>python\n" + code + "<F>", refused: "a.py or b.py"},
		row{name: "code and its test", target: Target{Files: []string{"m.py", "test_m.py"}}, reply: "<F>python\n" + code + "<F>\n<F>python\n" + test + "<F>", want: files{"m.py": code, "test_m.py": test}},
		row{name: "Go example program", target: Target{Files: []string{"m.go"}}, reply: "<F>go\n" + lib + "<F>\n<F>go\n" + main + "<F>", want: files{"m.go": lib}},
		row{name: "two versions", have: have, reply: block("a.py", "def a():\n    return 2\n") + block("a.py", "def a():\n    return 3\n"), refused: "two different versions"},
		row{name: "a new file in two blocks", reply: block("m.py", code) + block("m.py", "def g():\n    return 2\n"), want: files{"m.py": code + "\n\ndef g():\n    return 2\n"}},
		row{name: "first block not closed", have: have, reply: "a.py\n<F>python\ndef a():\n    return 2\n\nb.py\n<F>python\ndef b():\n    return 3\n<F>",
			want: files{"a.py": "def a():\n    return 2\n", "b.py": "def b():\n    return 3\n"}},
		row{name: "a script that runs a program", target: Target{Files: []string{"run.sh"}}, reply: "<F>sh\npython3 app.py\n<F>", want: files{"run.sh": "python3 app.py\n"}},
		row{name: "a variable named like a command", target: Target{Files: []string{"m.py"}}, reply: "<F>python\nnode = 1\n<F>", want: files{"m.py": "node = 1\n"}},
	)
}

func TestNoChange(t *testing.T) {
	have := files{"a.py": "N = 1\n"}
	for _, reply := range []string{"", "I cannot do that.", block("a.py", "N = 1\n"), block("a.py", sr("N = 1", "N = 1")), "<F>sh\nls\n<F>", "DELETE FROM users;"} {
		if _, err := (row{have: have, reply: reply}).apply(); !errors.Is(err, ErrNoChange) {
			t.Errorf("%q: got %v, want ErrNoChange", reply, err)
		}
	}
}

func TestInstructions(t *testing.T) {
	if words := len(strings.Fields(Instructions)); words >= 80 {
		t.Errorf("the instructions have %d words", words)
	}
	if result, err := (row{have: files{"a.py": "N = 1\n", "path": "x\n"}, reply: Instructions}).apply(); err == nil {
		t.Errorf("repeating the instructions changed %q", changed(result))
	}
}

func TestSearchReplace(t *testing.T) {
	run(t,
		edits("removes a definition", "m.py", "def a(): return 1\ndef b(): return 2\n", "<<<<<<< SEARCH\ndef a(): return 1\n=======\n>>>>>>> REPLACE\n", "def b(): return 2\n").as("search/replace"),
		edits("exact match wins", "a.txt", "x\n  x\n", sr("  x", "  y"), "x\n  y\n"),
		edits("blank lines differ", "a.txt", "a\n\nb\n", sr("a\nb", "c"), "c\n"),
		edits("less indented", "m.py", "class A:\n    def f(self):\n        a()\n", sr("a()", "if b:\n    a()"), "class A:\n    def f(self):\n        if b:\n            a()\n"),
		edits("in order", "a.txt", "a\n", sr("a", "b")+sr("b", "c"), "c\n"),
		edits("heading underline", "a.rst", "Title\n=====\n", sr("Title\n=====", "Name\n===="), "Name\n====\n"),
		row{name: "empty search makes a file", reply: block("a.txt", sr("", "hi")), want: files{"a.txt": "hi\n"}},
		refuses("empty search in a file", "a.txt", "a\n", sr("", "hi"), "is empty"),
		refuses("no divider", "a.txt", "a\n", "<<<<<<< SEARCH\na\n>>>>>>> REPLACE\n", "malformed"),
		refuses("two dividers", "a.txt", "a\n", sr("a", "b\n=======\nc"), "malformed"),
		row{name: "missing file", reply: block("a.txt", sr("a", "b")), refused: "no such file"},
	)
}

func TestDiffs(t *testing.T) {
	const twice = "def a():\n    return 0\ndef b():\n    return 0\n"
	second := with(twice, "b():\n    return 0", "b():\n    return 1")
	run(t,
		edits("line number breaks a tie", "m.py", twice, "@@ -4 +4 @@\n-    return 0\n+    return 1\n", second),
		edits("function breaks a tie", "m.py", twice, "@@ @@ def b():\n-    return 0\n+    return 1\n", second),
		refuses("tie", "m.py", twice, "@@ -9 +9 @@\n-    return 0\n+    return 1\n", "lines 2 and 4 match"),
		refuses("not found", "a.txt", "a\n", "@@\n-z\n+b\n", `hunk 1 was not found (there is no line "z")`),
		refuses("no place", "a.txt", "a\n", "@@\n+b\n", "no context"),
		edits("context without its space", "a.txt", "a\n\nb\nc\n", "@@\na\n\n-b\n+B\nc\n", "a\n\nB\nc\n"),
		edits("invented outer context", "a.txt", "a\nb\nc\n", "@@\n z\n a\n-b\n+B\n c\n", "a\nB\nc\n"),
		edits("insertions by number", "a.txt", "a\nb\n", "@@ -0,0 +1 @@\n+0\n@@ -2,0 +4 @@\n+c\n", "0\na\nb\nc\n"),
		edits("removes an SQL comment", "a.sql", "-- a\nb\n", "@@\n--- a\n b\n", "b\n"),
		row{name: "a patch file is content", reply: block("fix.patch", "--- a/x\n+++ b/x\n@@\n-a\n"), want: files{"fix.patch": "--- a/x\n+++ b/x\n@@\n-a\n"}},
		row{name: "a real folder named b", have: files{"b/f.txt": "a\n"}, reply: "--- b/f.txt\n+++ b/f.txt\n@@\n-a\n+b\n", want: files{"b/f.txt": "b\n"}},
		row{name: "create, delete and rename", have: files{"old.txt": "a\n", "gone.txt": "x\n"}, form: "whole file,delete,rename,diff",
			reply: "<F>diff\ndiff --git a/new.txt b/new.txt\nnew file mode 100644\n--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+one\n+two\n" +
				"diff --git a/gone.txt b/gone.txt\n--- a/gone.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n" +
				"diff --git a/old.txt b/moved.txt\nrename from old.txt\nrename to moved.txt\n--- a/old.txt\n+++ b/moved.txt\n@@\n-a\n+b\n<F>",
			want: files{"new.txt": "one\ntwo\n", "gone.txt": deleted, "old.txt": deleted, "moved.txt": "b\n"}},
		row{name: "a link", reply: "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@\n+x\n", refused: "cannot make links"},
	)
}

func TestDeleteAndRename(t *testing.T) {
	have := files{"a.txt": "a\r\n", "d/b.bin": "\x00\xFF"}
	run(t,
		row{name: "delete", have: have, reply: "Not needed.\n`DELETE a.txt`\n", want: files{"a.txt": deleted}, form: "delete"},
		row{name: "in a block", have: have, reply: "<F>\nRENAME d/b.bin -> b.bin\n<F>", want: files{"d/b.bin": deleted, "b.bin": "\x00\xFF"}, form: "rename"},
		row{name: "rename, then edit", have: have, reply: "RENAME a.txt -> x/a.txt\n" + block("x/a.txt", sr("a", "b")), want: files{"a.txt": deleted, "x/a.txt": "b\r\n"}},
		row{name: "only the case", have: have, reply: "RENAME a.txt -> A.txt", want: files{"a.txt": deleted, "A.txt": "a\r\n"}},
		row{name: "content is no command", have: have, reply: block("n.txt", "Say:\nDELETE a.txt\n"), want: files{"n.txt": "Say:\nDELETE a.txt\n"}},
		row{name: "missing", have: have, reply: "DELETE z.txt", refused: "no such file"},
		row{name: "onto a file", have: have, reply: "RENAME a.txt -> d/b.bin", refused: "exists already"},
		row{name: "onto a folder", have: have, reply: "RENAME a.txt -> d", refused: "is a folder"},
		row{name: "below a file", have: have, reply: block("a.txt/x.txt", "x\n"), refused: "is a file"},
		row{name: "out of the repository", have: have, reply: "RENAME a.txt -> ../a.txt", refused: "outside the repository"},
	)
}

func TestLinks(t *testing.T) {
	have := files{"real/a.txt": "a\n", "link.txt": "real/a.txt", "dir": "real", "out.txt": "../x", "abs": "/tmp", "git": ".git", "loop.txt": "loop.txt", "sub": ""}
	modes := map[string]repofs.Mode{"sub": repofs.Submodule}
	for _, name := range []string{"link.txt", "dir", "out.txt", "abs", "git", "loop.txt"} {
		modes[name] = repofs.Symlink
	}
	for _, r := range []row{
		{reply: block("link.txt", "b\n"), want: files{"real/a.txt": "b\n"}},
		{reply: block("dir/new.txt", "b\n"), want: files{"real/new.txt": "b\n"}},
		{reply: "DELETE link.txt", want: files{"link.txt": deleted}},
		{reply: block("out.txt", "b\n"), refused: "leads outside"},
		{reply: "DELETE out.txt\n" + block("out.txt", "b\n"), refused: "leads outside"},
		{reply: block("abs/x.txt", "b\n"), refused: "leads outside"},
		{reply: block("git/config.txt", "b\n"), refused: "leads outside"},
		{reply: block("loop.txt", "b\n"), refused: "leads outside"},
		{reply: "RENAME link.txt -> real/l.txt", refused: "would break"},
		{reply: block("sub/x.txt", "b\n"), refused: "submodule"},
	} {
		r.name, r.have, r.modes = r.reply, have, modes
		run(t, r)
	}
}

func TestCheckPath(t *testing.T) {
	for reason, names := range map[string][]string{
		"outside the repository": {"/etc/x", "../x", "a/../../x", `..\x`, `C:\x`, "~/x"},
		"inside .git":            {".git/config", "a/.GIT/x", ".git./x", ".git /x", "GIT~1/x", ".g\u200Cit/x", ".git::$INDEX_ALLOCATION/x"},
		"backslash":              {`a\b`},
		"control character":      {"a\nb", "a\x1b", "a\u202Eb", "a\xFF"},
		"too long":               {strings.Repeat("a", 256), strings.Repeat("a/", 600) + "a"},
		"option":                 {"-rf", "a/--x"},
		"not a file's path":      {"a//b", "a/", ".", "a/./b"},
		"empty":                  {""},
	} {
		for _, name := range names {
			if err := CheckPath(name); err == nil || !strings.Contains(err.Error(), reason) {
				t.Errorf("CheckPath(%q) = %v, want %q", name, err, reason)
			}
		}
	}
	for _, name := range []string{"a", ".gitignore", ".github/x.yml", "a b/größe.py", "a..b", "app/[id]/page.tsx"} {
		if err := CheckPath(name); err != nil {
			t.Errorf("CheckPath(%q) = %v", name, err)
		}
	}
	// A bad path refuses the reply: its block never goes to the task's file instead.
	for name, reason := range map[string]string{"../a.py": "outside", "/tmp/a.py": "outside", "/etc/passwd": "outside", ".git/hooks/pre-commit": "inside .git", ".git/config": "inside .git"} {
		run(t, row{name: name, have: files{"a.py": "N = 1\n"}, reply: block("ok.txt", "x\n") + block(name, "N = 2\n"), refused: reason})
	}
}
