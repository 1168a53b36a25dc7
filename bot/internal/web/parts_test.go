package web

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/record"
)

func TestLayOut(t *testing.T) {
	var steps []step
	for _, task := range []string{"a", "b a", "c a b", "d z d", "e c d", "f d"} {
		ids := strings.Fields(task)
		steps = append(steps, step{Task: record.Task{ID: ids[0], Dependencies: ids[1:]}})
	}
	g, got := layOut(steps), ""
	for _, b := range g.Boxes {
		got += fmt.Sprintf("%s%d%d ", b.ID, b.column, b.row)
	}
	for _, a := range g.Arrows {
		got += a.From + a.To + " "
	}
	// The arrow from d to e has the second row to itself, and that from a to c is implied.
	if want := "a00 b10 c20 d01 e30 f12 ab bc ce de df "; got != want || g.Width != 3*cellWidth+boxWidth || g.Height != 2*cellHeight+boxHeight {
		t.Errorf("got %q in %d×%d, want %q", got, g.Width, g.Height, want)
	}
}

func TestParseDiff(t *testing.T) {
	files := parseDiff("diff --git \"a/caf\\303\\251.sql\" \"b/caf\\303\\251.sql\"\nindex 1..2\n@@ -4,2 +7,2 @@\n" +
		" same\n--- a comment\n+++ more\n[9 bytes left out]\n+far on\n" +
		"diff --git a/long b/long\n@@ -0,0 +1,2003 @@\n" + strings.Repeat("+x\n", linesPerFile+3))
	want := &diffFile{Path: "café.sql", Added: 2, Removed: 1, Lines: []diffLine{
		{"note", "@@ -4,2 +7,2 @@", 0, 0}, {"kept", "same", 4, 7}, {"removed", "-- a comment", 5, 0}, {"added", "++ more", 0, 8},
		{"note", "[9 bytes left out]", 0, 0}, {"added", "far on", 0, 0},
	}}
	if len(files) != 2 || !reflect.DeepEqual(files[0], want) {
		t.Fatalf("got %d files, the first %+v", len(files), files[0])
	}
	if long := files[1]; long.Added != linesPerFile+3 || long.LeftOut != 4 {
		t.Errorf("%d lines added, %d left out", long.Added, long.LeftOut)
	}
}

func TestAPathWithSpaces(t *testing.T) {
	for header, want := range map[string]string{
		"a/plan b/readme.txt b/plan b/readme.txt\n--- a/plan b/readme.txt\t\n+++ b/plan b/readme.txt\t\n@@ -1 +1 @@\n-a\n+b\n": "plan b/readme.txt",
		"a/x b/y b/plan b/z\nsimilarity index 100%\nrename from x b/y\nrename to plan b/z\n":                                   "plan b/z",
		"a/a b/c b/a b/c\ndeleted file mode 100644\n":                                                                          "a b/c",
	} {
		if got := parseDiff("diff --git " + header)[0].Path; got != want {
			t.Errorf("%q is headed %q, want %q", header, got, want)
		}
	}
}

func TestMarkdownMakesNothingActive(t *testing.T) {
	for source, want := range map[string]string{
		"[a](javascript:b) ![c](/d) <http://localhost/>": "<p>a c http://localhost/</p>\n",
		"a <b onclick=c>": "<p>a &lt;b onclick=c&gt;</p>\n",
		"<div>a</div>":    "<p>&lt;div&gt;a&lt;/div&gt;</p>",
		"<details><summary><i>a</summary>\n\nb\n\n</details>":       "<details><summary>&lt;i&gt;a</summary><p>b</p>\n</details>",
		"```\"><i>\n</pre><i>\n```":                                 "<pre>&lt;/pre&gt;&lt;i&gt;\n</pre>",
		"<details open ontoggle=a><summary>b</summary>\n<i>\n\n# c": "<p>&lt;details open ontoggle=a&gt;&lt;summary&gt;b&lt;/summary&gt;\n&lt;i&gt;</p><h1>c</h1>\n",
	} {
		if got, err := markdown(source, &graph{}); err != nil || string(got) != want {
			t.Errorf("%q gives %q, %v; want %q", source, got, err, want)
		}
	}
}
