package edit

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/internal/text"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// Whatever form an edit takes, the file comes out the same, stored as it was before.
func TestEveryFormGivesTheSameBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tails := rapid.SliceOfN(rapid.StringMatching(`[a-zé =#+-]{0,6}`), 1, 30).Draw(t, "lines")
		var before []string
		for i, tail := range tails {
			before = append(before, fmt.Sprintf("k%d;%s", i, tail))
		}
		from := rapid.IntRange(0, len(before)-1).Draw(t, "from")
		to := rapid.IntRange(from+1, min(from+3, len(before))).Draw(t, "to")
		added := rapid.SliceOfN(rapid.StringMatching(`new[a-z ]{0,5}`), 1, 4).Draw(t, "added")
		after := slices.Concat(before[:from], added, before[to:])
		eol, bom := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol"), rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "bom")
		last := rapid.SampledFrom([]string{"", eol}).Draw(t, "last")
		if len(before) == 1 { // nothing else shows the line end
			last = eol
		}
		store := func(lines []string) string { return bom + strings.Join(lines, eol) + last }
		for _, body := range []string{
			join(after),
			sr(strings.Join(before[from:to], "\n"), strings.Join(added, "\n")),
			udiff.Unified("a/f.txt", "b/f.txt", join(before), join(after)),
		} {
			result, err := row{have: files{"f.txt": store(before)}, reply: block("f.txt", body)}.apply()
			if body == join(after) && err != nil && strings.Contains(err.Error(), "not the whole file") {
				continue
			}
			if got := changed(result)["f.txt"]; err != nil || got != store(after) {
				t.Fatalf("%q gave %q, %v; want %q", body, got, err, store(after))
			}
		}
	})
}

// A correct diff applies even where most lines look alike.
func TestTrueDiffsApply(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", " a", "-- c", "}", ""}), 0, 25)
		before, after := join(file.Draw(t, "before"))+"end\n", join(file.Draw(t, "after"))+"end\n"
		result, err := row{have: files{"f.txt": before}, reply: block("f.txt", udiff.Unified("a/f.txt", "b/f.txt", before, after))}.apply()
		if got := changed(result)["f.txt"]; before != after && got != after {
			t.Fatalf("got %q, %v; want %q", got, err, after)
		}
	})
}

// Any choice of changed definitions, in any order, changes those and nothing else.
func TestMergeChangesOnlyWhatIsSent(t *testing.T) {
	templates := map[string]string{
		"m.py": "def f%d(x):\n    s = '''\ndef not_code():\n'''\n    return %d\n",
		"m.go": "func f%d(x int) int {\n\t_ = `\n}\nfunc notCode() {`\n\treturn %d\n}\n",
		"m.ts": "export function f%d(x: number) {\n  log(`\n}${x}`, /}/);\n  return %d;\n}\n",
	}
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.SampledFrom([]string{"m.py", "m.go", "m.ts"}).Draw(t, "path")
		n := rapid.IntRange(2, 8).Draw(t, "definitions")
		sent := rapid.SliceOfNDistinct(rapid.IntRange(0, n-1), 1, n-1, rapid.ID).Draw(t, "sent")
		old, reply := map[string]string{"m.go": "package m\n"}[path], ""
		for i := range n {
			old += strings.Repeat("\n", rapid.IntRange(0, 3).Draw(t, "gap")) + fmt.Sprintf(templates[path], i, 1)
		}
		want := old
		for _, i := range sent {
			reply += fmt.Sprintf(templates[path], i, 2) + "\n"
			want = with(want, fmt.Sprintf(templates[path], i, 1), fmt.Sprintf(templates[path], i, 2))
		}
		result, err := row{have: files{path: old}, reply: block(path, reply)}.apply()
		if got := changed(result)[path]; err != nil || got != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

// A document comes out of the parser as it went into a fence, whatever it holds.
func TestParserKeepsFencedContent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.SampledFrom([]string{"```", "```go", "~~~", "", "a.py", "DELETE a.py", "</think>", "<think>", "text", "@@ -1 +1 @@", "======="})
		content := "# Title\n" + join(rapid.SliceOfN(line, 0, 12).Draw(t, "lines")) + "End.\n"
		ops, err := parse("Here it is.\n\nA.md\n"+text.Fence("md", content)+"\nDone.", Target{Tree: memtree.Of(nil)})
		if err != nil || len(ops) != 1 || ops[0].path != "A.md" || ops[0].body != content {
			t.Fatalf("got %+v, %v", ops, err)
		}
	})
}

var fuzzReplies = []string{
	block("m.py", "import re\nclass Box:\n    def area(self):\n        return 2\n\nprint(1)\n"),
	block("m.go", "import \"os\"\nconst (\n\tB\n\tC\n)\nfunc Get() string { return \"\" }\n"),
	block("m.ts", "import { b } from './a';\ntotal() {\n  return 1;\n}\n"),
	block("m.js", "const { b } = require('./a');\nmodule.exports = { b };\n"),
	block("m.py", sr("return pi", "return 1")),
	"<think>x</think>\n--- a/m.py\n+++ b/m.py\n@@ -6 +6 @@\n-LIMIT = 3\n+LIMIT = 4\n",
	"RENAME m.py -> n.py\nDELETE m.go\n" + block("A.md", "<F>sh\nx\n<F>\n"),
	"def f():\n    return 1\n",
	"*** Begin Patch\n*** Update File: m.py\n@@ class Box\n-LIMIT = 3\n+LIMIT = 4\n*** End of File\n*** Add File: n.txt\n+a\n*** End Patch\n",
	`<tool_call>{"name": "edit", "arguments": {"path": "m.py", "edits": [{"old_str": "pi", "new_str": "1"}]}}</tool_call>`,
	"<function=write_file><parameter=path>m.js</parameter><parameter=content>1| a\n2| b</parameter></function>",
	"DELETE m.py Box.area\nRENAME m.go T -> U\n" + block("m.py", "SEARCH:\n1: a\nREPLACE:\nb\n") + "<F>sh\ncat >> m.js <<EOF\na\nEOF\n<F>",
}

func FuzzParse(f *testing.F) {
	for _, reply := range fuzzReplies {
		f.Add(ticks(reply))
	}
	target := Target{Tree: memtree.Of(files{"m.py": pyFile}), Files: []string{"m.py"}}
	f.Fuzz(func(t *testing.T, reply string) {
		if stripped := StripReasoning(reply); !strings.Contains(reply, "<") && stripped != reply {
			t.Fatalf("stripped to %q", stripped)
		}
		ops, _ := parse(reply, target)
		for _, o := range ops {
			if !utf8.ValidString(o.body) || o.body != "" && !strings.HasSuffix(o.body, "\n") {
				t.Fatalf("body %q", o.body)
			}
		}
	})
}

func FuzzApply(f *testing.F) {
	for _, reply := range fuzzReplies {
		f.Add(ticks(reply), "def f(x:\n    pass\n")
	}
	f.Fuzz(func(t *testing.T, reply, other string) {
		have := files{"m.py": pyFile, "m.go": goFile, "m.ts": tsFile, "m.js": cjsFile, "x.py": other, "out": "../out"}
		tree := memtree.Tree{Data: have, Modes: map[string]repofs.Mode{"out": repofs.Symlink}}
		result, err := Apply(reply, Target{Tree: tree, Files: []string{"m.py", "m.go", "m.ts", "m.js", "x.py"}})
		if (err == nil) == (len(result.Changes) == 0) {
			t.Fatalf("%d changes, error %v", len(result.Changes), err)
		}
		for _, c := range result.Changes {
			if old, existed := have[c.Path]; CheckPath(c.Path) != nil || strings.HasPrefix(c.Path, "out/") || existed && !c.Delete && old == string(c.Data) && c.Mode == repofs.Regular {
				t.Fatalf("change %+v", c)
			}
		}
	})
}

// FuzzMerge checks that no sound block deletes a definition of a sound file.
func FuzzMerge(f *testing.F) {
	for i, specimen := range specimens {
		all := lines(specimen[1])
		f.Add(uint8(i), specimen[1], join(all[len(all)/2:])+"import x\n")
		f.Add(uint8(i), specimen[1], strings.Replace(specimen[1], "(", "2(", 2))
	}
	f.Fuzz(func(t *testing.T, language uint8, old, body string) {
		path := specimens[int(language)%len(specimens)][0]
		result, err := Apply(path+"\n"+text.Fence("", body), Target{Tree: memtree.Of(files{path: old})})
		if err != nil || len(result.Forms) != 1 || result.Forms[0] != formWhole && result.Forms[0] != formDefinitions {
			return
		}
		before, after := parseCode(path, old), parseCode(path, changed(result)[path])
		if !utf8.ValidString(old) || strings.Contains(old, "\r") || !before.Sound() || !after.Sound() || !parseCode(path, body).Sound() || after.Text == "" {
			return
		}
		for _, it := range before.items {
			if it.isDefinition() && it.Name != "" && !strings.Contains(after.Text, it.shortName()) {
				t.Fatalf("%s is gone from %q", it.Name, after.Text)
			}
		}
	})
}

func BenchmarkMerge(b *testing.B) {
	var old strings.Builder
	for i := range 500 {
		fmt.Fprintf(&old, "def f%d(x):\n    return x + %d\n\n\n", i, i)
	}
	target := Target{Tree: memtree.Of(files{"m.py": old.String()}), Files: []string{"m.py"}}
	for name, body := range map[string]string{"definition": "def f7(x):\n    return x\n", "whole": with(old.String(), "x + 499", "x")} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Apply(ticks(block("m.py", body)), target); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
