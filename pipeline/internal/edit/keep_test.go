package edit

import (
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

const (
	ignoreFile  = "node_modules/\ndist/\n.env\n*.log\n"
	composeFile = "services:\n  web:\n    image: web:1\n    ports:\n      - 80:80\n  db:\n    image: pg:16\nvolumes:\n  data: {}\n"
	guideFile   = "# Guide\n\nRead this first.\n\n## Install\n\nRun the installer\nand wait for it.\n\n## Use\n\nCall it daily.\n"
	kotlinFile  = "package a\n\nfun area(x: Int): Int {\n    return x * x\n}\n"
	jsonFile    = "{\n  \"name\": \"a\",\n  \"scripts\": {\n    \"test\": \"jest\"\n  }\n}\n"
)

func TestPartOfAFileIsNotTheFile(t *testing.T) {
	lacks := func(name, path, old, body, line string) row {
		return refuses(name, path, old, body, "lacks the line \""+line)
	}
	run(t,
		edits("a new line for a list", ".gitignore", ignoreFile, "coverage/\n", ignoreFile+"coverage/\n"),
		lacks("a new line in place of the last", ".gitignore", ignoreFile, with(ignoreFile, "*.log", "coverage/"), "*.log"),
		lacks("one service", "compose.yml", composeFile, "services:\n  web:\n    image: web:2\n    ports:\n      - 80:80\n", "db:"),
		lacks("another service in its place", "compose.yml", composeFile, with(composeFile, "db:\n    image: pg:16", "cache:\n    image: redis"), "db:"),
		lacks("other keys", ".env", "KEY_A=1\nKEY_B=2\n", "KEY_C=1\nKEY_D=2\n", "KEY_A=1"),
		lacks("a key between others", "app.ini", appINI, with(appINI, "port", "user"), "port = 80"),
		lacks("one section", "a.md", guideFile, "# Guide\n\n## Use\n\nCall it hourly.\n", "Read this first."),
		lacks("another function", "a.kt", kotlinFile, with(with(kotlinFile, "area", "volume"), "x * x", "x * x * x"), "fun area"),
		lacks("one object", "package.json", jsonFile, "{\n  \"scripts\": {\n    \"test\": \"vitest\"\n  }\n}\n", `\"name`),
		lacks("a script's statement", "a.py", "setup()\nrun(1)\nclose()\n", "setup()\nrun(2)\n", "close()"),
		refuses("the start of a function", "a.py", "def f():\n    a()\n    b()\n", "def f():\n    a()\n", "ends in the middle of f"),
	)
}

func TestWholeFileIsTheFile(t *testing.T) {
	whole := func(name, path, old, was, now string) row {
		return edits(name, path, old, with(old, was, now), with(old, was, now)).as("whole file")
	}
	run(t,
		whole("one line", "VERSION.txt", "1.0\n", "1.0", "two\nlines"),
		whole("a line in place", ".gitignore", ignoreFile, "dist/", "build/"),
		whole("the first line", "a.txt", "1\n2\n3\n4\n", "1", "one"),
		whole("values", "app.ini", appINI, "80\nhost = box", "8080\nhost = example.org"),
		whole("moved", "app.ini", appINI, "port = 80\nhost = box", "host = box\nport = 80"),
		whole("a section's name", "compose.yml", composeFile, "db:", "postgres:"),
		whole("a title", "a.md", guideFile, "# Guide", "# Manual"),
		whole("a paragraph", "a.md", guideFile, "Run the installer\nand wait for it.", "Download the archive,\nthen unpack it."),
		whole("wrapped anew", "a.md", guideFile, "installer\nand wait", "installer and wait"),
		whole("a last sentence", "a.md", guideFile, "daily", "hourly"),
		whole("a last key", "package.json", jsonFile, "\"jest\"\n", "\"jest\",\n    \"lint\": \"eslint\"\n"),
		whole("a body", "a.kt", kotlinFile, "x * x", "square(x)"),
		row{name: "started anew", have: files{"a.md": guideFile}, reply: "DELETE a.md\n" + block("a.md", "New.\n"), want: files{"a.md": "New.\n"}},
	)
}

// specimens are files of each kind.
var specimens = [][2]string{
	{".gitignore", ignoreFile}, {"compose.yml", composeFile}, {"a.md", guideFile}, {"a.kt", kotlinFile}, {"a.json", jsonFile}, {"app.ini", appINI},
	{"m.py", pyFile}, {"m.go", goFile}, {"m.ts", tsFile}, {"m.js", cjsFile}, {"m.rs", rustFile}, {"Cart.java", javaFile}, {"m.c", cFile},
	{"m.hpp", cppFile}, {"Cart.cs", csharpFile}, {"m.rb", rubyFile}, {"m.vue", vueFile}, {"m.jsx", reactFile},
}

// Whatever run of a file's lines is sent, changed or not and in any form, the other lines survive or the reply is refused.
func TestUnaddressedLinesSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		specimen := rapid.SampledFrom(specimens).Draw(t, "file")
		path, all := specimen[0], lines(specimen[1])
		for range 10 {
			from := rapid.IntRange(0, len(all)-1).Draw(t, "from")
			to := rapid.IntRange(from+1, len(all)).Draw(t, "to")
			fragment := join(all[from:to])
			words := append(wordsOf(fragment), "")
			word := rapid.SampledFrom(words).Draw(t, "word")
			sent := strings.Replace(fragment, word, word+"2", 1) + rapid.SampledFrom([]string{"", "extra = 1\n"}).Draw(t, "added")
			for _, reply := range inEveryForm(path, fragment, sent) {
				result, err := row{have: files{path: specimen[1]}, reply: reply}.apply()
				if err == nil {
					survive(t, reply, changed(result)[path], unaddressed(path, specimen[1], from, to))
				}
			}
		}
	})
}

// unaddressed lists the lines outside a run of a file's lines, but for those of a definition that starts within it.
func unaddressed(path, file string, from, to int) []string {
	all := lines(file)
	for _, it := range parseCode(path, file).flat {
		if head := strings.Count(file[:it.Head], "\n"); it.key != "" && !it.IsContainer() && !it.Listing && from <= head && head < to {
			to = max(to, it.EndLine)
		}
	}
	return append(all[:from:from], all[to:]...)
}

func inEveryForm(path, old, now string) []string {
	diff := udiff.Unified("a/"+path, "b/"+path, old, now)
	_, hunks, _ := strings.Cut(diff, "@@\n")
	numbers := ""
	for i, line := range lines(now) {
		numbers += string(rune('1'+i%9)) + "| " + line + "\n"
	}
	return []string{
		block(path, now), "<F>\n" + now + "<F>", now, block(path, numbers),
		block(path, sr(strings.TrimSuffix(old, "\n"), strings.TrimSuffix(now, "\n"))),
		diff, block(path, hunks),
		"*** Begin Patch\n*** Update File: " + path + "\n@@\n" + hunks + "*** End Patch",
		"<write_to_file>\n<path>" + path + "</path>\n<content>\n" + now + "</content>\n</write_to_file>",
	}
}

func survive(t *rapid.T, reply, got string, others []string) {
	left := map[string]int{}
	for _, line := range lines(got) {
		left[line]++
	}
	for _, line := range others {
		if left[line]--; left[line] < 0 && !blank(line) {
			t.Fatalf("%q is lost by %q, which gives %q", line, reply, got)
		}
	}
}
