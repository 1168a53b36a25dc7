package edit

import (
	"errors"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs"
)

func TestNestedFences(t *testing.T) {
	doc := files{"USE.md": "# Use\n<F>sh\nmake\n<F>\nDone.\n"}
	docstring := "def f():\n    \"\"\"Use:\n\n<F>\nf()\n<F>\n    \"\"\"\n    return 1\n"
	run(t,
		row{name: "tagged inner block", reply: "USE.md\n<F>md\n# Use\n<F>sh\nmake\n<F>\nDone.\n<F>\n", want: doc},
		row{name: "longer outer fence", reply: "USE.md\n<F>`\n# Use\n<F>\nmake\n<F>\nDone.\n<F>`\n", want: files{"USE.md": "# Use\n<F>\nmake\n<F>\nDone.\n"}},
		row{name: "bare inner block", reply: "USE.md\n<F>md\n# Use\n<F>\nmake\n<F>\nDone.\n<F>\n", refused: "four backticks"},
		row{name: "bare inner block after a file name", reply: "USE.md\n<F>md\n# Use\n<F>\nmake\n<F>\nSee `a.py`:\n<F>\nx\n<F>\n<F>\n", refused: "four backticks"},
		row{name: "outer fence never closed", reply: "USE.md\n<F>md\n# Use\n<F>sh\nmake\n<F>\nDone.\n", refused: "four backticks"},
		row{name: "another file follows", reply: "USE.md\n<F>md\n# Use\n<F>sh\nmake\n<F>\nDone.\n<F>\n\na.txt\n<F>\nhi\n<F>\n",
			want: files{"USE.md": doc["USE.md"], "a.txt": "hi\n"}},
		row{name: "document without a path", target: Target{Files: []string{"USE.md"}}, reply: "<F>\n# Use\n<F>sh\nmake\n<F>\nDone.\n<F>\n", want: doc},
		row{name: "bare blocks in a document without a path", target: Target{Files: []string{"USE.md"}}, reply: "<F>\n# Use\n<F>\nmake\n<F>\nDone.\n<F>\n", refused: "four backticks"},
		row{name: "text file", reply: "a.txt\n<F>\nUse:\n\n<F>sh\nmake\n<F>\nDone.\n<F>\n", want: files{"a.txt": "Use:\n\n<F>sh\nmake\n<F>\nDone.\n"}},
		row{name: "in a docstring", reply: "a.py\n<F>python\n" + docstring + "<F>\n", want: files{"a.py": docstring}},
		edits("in a search block", "USE.md", doc["USE.md"], sr("make\n<F>", "make all\n<F>"), "# Use\n<F>sh\nmake all\n<F>\nDone.\n"),
	)
}

func TestRequestedFenceIgnored(t *testing.T) {
	have, want := files{"calc.py": "N = 1\n"}, files{"calc.py": "N = 2\n"}
	run(t,
		row{name: "three backticks", have: have, reply: "calc.py\n<F>python\nN = 2\n<F>", want: want},
		row{name: "opened with four", have: have, reply: "calc.py\n<F>`python\nN = 2\n<F>", want: want},
		row{name: "tildes", have: have, reply: "calc.py\n~~~python\nN = 2\n~~~", want: want},
	)
}

func TestDecoratedFilenameLine(t *testing.T) {
	const code = "package pkg\n\nconst N = 2\n"
	have := files{"pkg/sum.go": "package pkg\n\nconst N = 1\n", "pkg/other.go": "package pkg\n\nconst N = 0\n"}
	for _, line := range []string{
		"### pkg/sum.go", "Changed **pkg/sum.go**:", "`pkg/sum.go`", "1. **`./pkg/sum.go`** (updated):", "File: pkg/sum.go",
		"**File:** `pkg/sum.go`", "Here is the updated pkg/sum.go.", "## pkg/sum.go\n\nThis raises the limit:", "// pkg/sum.go", "--- pkg/sum.go ---",
	} {
		run(t, row{name: line, have: have, reply: line + "\n<F>go\n" + code + "<F>\n", want: files{"pkg/sum.go": code}})
	}
	for _, line := range []string{"pkg/sum.go (untouched)", "**pkg/sum.go** (no changes needed):", "pkg/sum.go remains unchanged:"} {
		if _, err := (row{have: have, reply: line + "\n<F>go\n" + code + "<F>\n"}).apply(); !errors.Is(err, ErrNoChange) {
			t.Errorf("%q: got %v, want ErrNoChange", line, err)
		}
	}
}

func TestWrongPathPrefix(t *testing.T) {
	have, shown := files{"cfg/app.ini": "a=1\n", "main.go": "package main\n"}, Target{Files: []string{}, Shown: []string{"cfg/app.ini", "main.go"}}
	for _, name := range []string{"cfg/cfg/app.ini", "b/cfg/app.ini", "app.ini", "path/to/cfg/app.ini", "CFG/App.ini"} {
		run(t, row{name: name, have: have, target: shown, reply: block(name, "a=2\n"), want: files{"cfg/app.ini": "a=2\n"}})
	}
	run(t,
		row{name: "several fit", have: files{"x/app.ini": "a=1\n", "y/app.ini": "a=1\n"}, reply: block("app.ini", "a=2\n"), refused: "x/app.ini or y/app.ini"},
		row{name: "a new namesake", have: have, target: shown, reply: block("cmd/x/main.go", "package x\n"), want: files{"cmd/x/main.go": "package x\n"}},
		row{name: "both are named", have: have, reply: block("cfg/app.ini", "a=2\n") + block("app.ini", "b=1\n"), want: files{"cfg/app.ini": "a=2\n", "app.ini": "b=1\n"}},
	)
}

func TestThinkTags(t *testing.T) {
	for reply, want := range map[string]string{
		"<think>maybe rename</think>\nAdd sum":           "Add sum",
		"maybe rename</think>\nAdd sum":                  "Add sum",
		"<think>\n```go\nleft open\n</think>\n\nAdd sum": "Add sum",
		"one\n```\nx\n```\n</think>Add sum":              "Add sum",
		"<think>never ends":                              "",
		`{"title": "strip </think> tags"}`:               `{"title": "strip </think> tags"}`,
		"Handle `</think>` in replies":                   "Handle `</think>` in replies",
		"a\n```\n<think>x</think>\n```\n":                "a\n```\n<think>x</think>\n```\n",
	} {
		if got := StripReasoning(reply); got != want {
			t.Errorf("StripReasoning(%q) = %q, want %q", reply, got, want)
		}
	}
	run(t,
		row{name: "edits in reasoning", reply: "<think>\n" + block("no.txt", "no\n") + "DELETE x.txt\n</think>\n" + block("yes.txt", "yes\n"), want: files{"yes.txt": "yes\n"}},
		row{name: "tags in content", reply: block("p.txt", "<think>a</think>\nb</think>\n"), want: files{"p.txt": "<think>a</think>\nb</think>\n"}},
		row{name: "reasoning after a begun reply", reply: "a.py\n<F>python\n<think>\nhm\n</think>\nN = 1\n<F>", want: files{"a.py": "N = 1\n"}},
	)
}

func TestElidedCode(t *testing.T) {
	const old = "def a(): return 1\ndef b(): return 1\ndef c(): return 1\n"
	for _, line := range []string{
		"# ... others as before", "# ...", "...", "# rest of the code remains the same", "# ... existing code ...", "# (other functions unchanged)",
		"# ... 12 lines omitted", "# Other methods omitted for brevity", "# existing code",
	} {
		run(t, refuses(line, "m.py", old, "def a(): return 2\n"+line+"\n", "left out"))
	}
	for _, line := range []string{"# The rest of the line is a comment", "# Loading...", "# ...then try to load the module", "# Keep the order unchanged", "# other tests rely on this"} {
		run(t, edits(line, "m.py", "def a(): return 1\n", line+"\ndef a(): return 2\n", line+"\ndef a(): return 2\n"))
	}
	doctest := "def a():\n    \"\"\"\n    ...\n    # ... rest of the code\n    \"\"\"\n    return 2\n"
	run(t,
		edits("already there", "m.py", "def a(): return 1\n# ... others as before\n", "def a(): return 2\n# ... others as before\n", "def a(): return 2\n# ... others as before\n"),
		edits("in a string", "m.py", "def a(): return 1\n", doctest, doctest),
		refuses("in a body", "m.py", old, "def a():\n    x = 1\n    ...\n    return x\n", "left out"),
		refuses("in Go", "m.go", "package m\n\nfunc A() { println() }\n", "func A() {\n\t// ... existing code ...\n\tprintln(1)\n}\n", "left out"),
		refuses("in a replacement", "m.py", old, sr("def a(): return 1", "def a(): return 2\n# ... rest unchanged"), "left out"),
		refuses("in a configuration", "a.yml", "a: 1\nb: 2\n", "a: 2\n# ... other settings\n", "left out"),
		refuses("in a document", "a.md", "# A\n\nOne.\n\nTwo.\n", "# B\n\n[rest of the document unchanged]\n", "left out"),
	)
}

func TestWrongDiffCounts(t *testing.T) {
	for _, header := range []string{"@@ -1,4 +1,4 @@", "@@ -1,1 +1,1 @@", "@@ -70,9 +70,9 @@", "@@", "@@ @@", "@@ ... @@"} {
		run(t, edits(header, "c.txt", "red\ngreen\nblue\ngrey\n", header+"\n red\n-green\n+lime\n blue\n", "red\nlime\nblue\ngrey\n").as("diff"))
	}
}

func TestSearchNotUnique(t *testing.T) {
	run(t,
		refuses("lines", "m.py", "def a():\n  return 0\ndef b():\n  return 0\n", sr("return 0", "return 1"), "lines 2 and 4 match"),
		refuses("parts of lines", "m.txt", "x foo y\nz foo\n", sr("foo", "bar"), "lines 1 and 2 match"),
	)
}

func TestSearchNotFound(t *testing.T) {
	run(t,
		refuses("second block", "a.ini", "a=1\nb=2\n", sr("a=1", "a=3")+sr("z=9", "z=0"), `block 2 was not found (there is no line "z=9")`),
		refuses("inside a word", "a.ini", "aa=10\n", sr("a=1", "a=3"), "block 1 was not found"),
	)
}

func TestCRLF(t *testing.T) {
	run(t,
		edits("search and replace", "a.ini", "a=1\r\nb=2\r\n", sr("b=2", "b=3\nc=4"), "a=1\r\nb=3\r\nc=4\r\n"),
		edits("definitions", "a.py", "A = 1\r\nB = 2\r\n", "B = 3\n", "A = 1\r\nB = 3\r\n"),
		edits("diff", "a.ini", "a=1\r\nb=2\r\n", "@@\n a=1\n-b=2\n+b=3\n", "a=1\r\nb=3\r\n"),
		edits("mixed ends in a whole file", "a.ini", "a\r\nb\nc\r\nd\n", "a\nb\nC\nd\n", "a\r\nb\nC\r\nd\n"),
		edits("lone CR", "a.ini", "a\rb\r", sr("b", "c\nd"), "a\rc\rd\r"),
		row{name: "CRLF reply", have: files{"a.ini": "a=1\n"}, reply: "a.ini\r\n<F>\r\na=2\r\n<F>\r\n", want: files{"a.ini": "a=2\n"}},
	)
}

func TestNonUTF8(t *testing.T) {
	const old, want = "# Gr\xFCn\nn = 1\n", "# Gr\xFCn\nn = 5\n"
	run(t,
		edits("search and replace", "a.py", old, sr("n = 1", "n = 5"), want),
		edits("the line as the model saw it", "a.ini", old, "# Gr\uFFFDn\nn = 5\n", want),
		refuses("the line guessed", "a.ini", old, sr("# Gr\uFFFDn", "# Grün"), "not UTF-8"),
		refuses("the byte dropped", "a.ini", old, sr("# Gr\uFFFDn", "# Grn"), "not UTF-8"),
		edits("BOM", "a.py", "\uFEFFn = 1\n", "n = 5\n", "\uFEFFn = 5\n"),
		edits("UTF-16 LE", "a.txt", "\xFF\xFEa\x00\r\x00\n\x00", sr("a", "ü"), "\xFF\xFE\xFC\x00\r\x00\n\x00"),
		edits("UTF-16 BE", "a.txt", "\xFE\xFF\x00a", "b\n", "\xFE\xFF\x00b"),
		refuses("damaged UTF-16", "a.txt", "\xFF\xFEa\x00b", "b\n", "UTF-16"),
		refuses("binary", "a.dat", "a\x00b", "b\n", "binary"),
	)
}

func TestTabs(t *testing.T) {
	run(t,
		edits("search and replace", "Makefile", "all:\n\techo a\n", sr("    echo a", "    echo b"), "all:\n\techo b\n"),
		edits("whole file", "Makefile", "all:\n\techo a\n", "all:\n    echo b\n", "all:\n\techo b\n"),
		edits("deeper lines", "a.c", "f() {\n\tg();\n}\n", sr("    g();", "    if (x) {\n        g();\n    }"), "f() {\n\tif (x) {\n\t\tg();\n\t}\n}\n"),
		edits("definitions", "a.py", "def a():\n\treturn 1\ndef b():\n\treturn 1\n", "def a():\n    if x:\n        return 2\n", "def a():\n\tif x:\n\t\treturn 2\ndef b():\n\treturn 1\n"),
	)
}

func TestExecBit(t *testing.T) {
	have, modes := files{"run.sh": "echo a\n", "lib.sh": "#!/bin/sh\necho a\n"}, map[string]repofs.Mode{"run.sh": repofs.Executable}
	for reply, want := range map[string]repofs.Mode{
		block("run.sh", sr("echo a", "echo b")):                            repofs.Executable,
		block("run.sh", "echo b\n"):                                        repofs.Executable,
		"RENAME run.sh -> bin/go.sh":                                       repofs.Executable,
		block("lib.sh", sr("echo a", "echo b")):                            repofs.Regular,
		block("new.sh", "#!/bin/sh\necho\n"):                               repofs.Executable,
		block("lib.rs", "#![no_std]\n"):                                    repofs.Regular,
		"diff --git a/lib.sh b/lib.sh\nold mode 100644\nnew mode 100755\n": repofs.Executable,
	} {
		result, err := row{have: have, modes: modes, reply: reply}.apply()
		if err != nil || result.Changes[0].Mode != want {
			t.Errorf("%q: got %+v, %v; want mode %o", reply, result, err, want)
		}
	}
}

func TestFinalNewline(t *testing.T) {
	run(t,
		edits("kept", "a.ini", "x=1\n", sr("x=1", "x=2"), "x=2\n"),
		edits("kept absent", "a.ini", "x=1", sr("x=1", "x=2"), "x=2"),
		edits("kept absent after a new line", "a.ini", "x=1", "x=1\ny=2\n", "x=1\ny=2"),
		edits("kept absent by a diff", "a.ini", "x=1", "@@ -1 +1 @@\n-x=1\n+x=2\n", "x=2"),
		edits("blank last line", "a.ini", "x=1\n\n", "x=2\n", "x=2\n\n"),
		row{name: "new file", reply: block("a.ini", "x=1\n\n\n"), want: files{"a.ini": "x=1\n"}},
	)
}

func TestAFunctionThatReadsLikeASentenceIsKept(t *testing.T) {
	const a, b = "int a() {\n  return 1;\n}\n", "Status DB::Put(const Options& o, int key) {\n  return Ok(1);\n}\n"
	both := strings.ReplaceAll(a+"\n// Stores.\n"+b, "1", "2")
	run(t, row{name: "before prose", have: files{"m.cc": a + "\n// Stores.\n" + b}, reply: block("m.cc", both+"\nThis makes both of them return two.\n"), want: files{"m.cc": both}})
}

func TestABlockWithNoNameIsKnownByItsFirstLine(t *testing.T) {
	const loop = "VERBS.each do |verb|\n  def magic\n    42\n  end\nend\n"
	now := strings.Replace(loop, "42", "43", 1)
	run(t, row{name: "sent anew", have: files{"m.rb": "def a\n  1\nend\n\n" + loop}, reply: block("m.rb", now), want: files{"m.rb": "def a\n  1\nend\n\n" + now}})
}

func TestAPathWithSpacesIsTakenWhole(t *testing.T) {
	have, planned := files{"a.txt": "a\n", "plan b/old.txt": "old\n"}, Target{Files: []string{"a.txt"}}
	run(t,
		row{name: "a file that exists", have: have, target: planned, reply: block("plan b/old.txt", "<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n"), want: files{"plan b/old.txt": "new\n"}},
		row{name: "a new one in its folder", have: have, target: planned, reply: block("plan b/new.txt", "new\n"), want: files{"plan b/new.txt": "new\n"}},
		row{name: "in a sentence", have: have, target: planned, reply: block("Here is `plan b/new.txt`:", "new\n"), want: files{"plan b/new.txt": "new\n"}},
	)
}

func TestNewTestsStayTogether(t *testing.T) {
	const first, second = "def test_add():\n    assert add(1, 2) == 3\n", "def test_parse():\n    with raises(ValueError):\n        parse('')\n"
	const added = "def test_add_more():\n    assert add(2, 2) == 4\n\n\ndef test_parse_more():\n    with raises(ValueError):\n        parse(' ')\n"
	run(t, edits("two", "test_m.py", first+"\n\n"+second, added, first+"\n\n"+added+"\n\n"+second))
}

func TestANewTestGoesBesideOneWithALikeName(t *testing.T) {
	test := func(name, call string) string {
		return "func Test" + name + "(t *testing.T) {\n\tif got := " + call + "; got != want {\n\t\tt.Error(got)\n\t}\n}\n"
	}
	start, rest := "package p\n\nimport \"testing\"\n\n"+test("DefaultTheme", "theme(root)"), "\n"+test("Run", "run(c)")+"\n"+test("Flags", "run(c)")+"\n"+test("Args", "run(c)")
	added := test("DefaultThemeAlone", "run(c)")
	run(t, edits("by name", "p_test.go", start+rest, added, start+"\n"+added+rest))
}
