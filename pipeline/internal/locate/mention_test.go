package locate

import (
	"slices"
	"strings"
	"testing"
)

func TestNamed(t *testing.T) {
	files := map[string]string{}
	for _, p := range []string{
		"main.go", "cmd/x/main.go", "a/util.py", "b/util.py", "b/only.py", "vendor/z/only.py",
		"Makefile", ".gitignore", "docs/my notes.md", "app/[id]/page.tsx", "app/page.tsx", "src/größe.rs",
	} {
		files[p] = "x"
	}
	for request, want := range map[string]string{
		"Fix main.go.":                     "main.go",
		"Fix ./cmd/x/main.go:12:3, please": "cmd/x/main.go",
		"Fix (only.py)":                    "b/only.py",
		"Fix util.py":                      "",
		`Fix a\util.py`:                    "a/util.py",
		"Create c/only.py":                 "",
		"Create tools/main.go":             "",
		"Fix /home/me/proj/b/util.py":      "b/util.py",
		"Run b/only.py::test_one":          "b/only.py",
		"Fix the Makefile and .gitignore":  ".gitignore,Makefile",
		"Fix `docs/my notes.md`":           "docs/my notes.md",
		"Fix app/[id]/page.tsx":            "app/[id]/page.tsx",
		"Fix @src/größe.rs":                "src/größe.rs",

		"See https://example.com/o/r/blob/1a2b/main.go#L3": "main.go",
		"See https://example.com/main.go":                  "",
		"Crash\n  File \"b/only.py\", line 3, in f":        "",
	} {
		named := slices.DeleteFunc(rank(t, files, request), func(m Match) bool { return !m.Named })
		if got := strings.Join(slices.Sorted(slices.Values(paths(named))), ","); got != want {
			t.Errorf("%q names %q, want %q", request, got, want)
		}
	}
}

// The files are alike, and the inner one sorts last, so only the order of frames can put it first.
func TestInnermostFrameComesFirst(t *testing.T) {
	for name, c := range map[string]struct{ dir, ext, trace string }{
		"Python": {"app", "py", `Traceback (most recent call last):
  File "/srv/app/aa.py", line 3, in f
  File "/srv/app/zz.py", line 9, in g
  File "/usr/lib/python3/json/decoder.py", line 1, in h`},
		"Python on Windows": {"app", "py", `  File "C:\My Work\app\aa.py", line 3, in f` + "\r\n" + `  File "C:\My Work\app\zz.py", line 9, in g`},
		"pytest":            {"app", "py", "app/aa.py:3: in f\napp/zz.py:9: in g"},
		"Go":                {"app", "go", "main.g()\n\t/srv/app/zz.go:9 +0x1d\nmain.f()\n\t/srv/app/aa.go:3"},
		"Node": {"app", "js", `    at h (/srv/node_modules/app/aa.js:1:1)
    at Object.g (file:///srv/app/zz.js:9:5)
    at /srv/app/aa.js:3:1`},
		"Java": {"src/main/java/com/app", "java", "\tat com.app.zz$1.g(zz.java:9)\n\tat com.app.aa.<init>(aa.java:3)"},
		"Rust": {"src", "rs", "thread 'main' panicked at src/zz.rs:9:5:\n  1: f\n      at ./src/aa.rs:3:1"},
		"Ruby": {"app", "rb", "app/zz.rb:9:in 'g'\n\tfrom app/aa.rb:3:in 'f'"},
	} {
		want := []string{c.dir + "/zz." + c.ext, c.dir + "/aa." + c.ext}
		got := rank(t, map[string]string{want[0]: "x", want[1]: "x", "elsewhere/zz." + c.ext: "x"}, "Crash\n"+c.trace)
		if len(got) < 2 || !slices.Equal(paths(got)[:2], want) || got[1].Reasons[0] != "in the stack trace" {
			t.Errorf("%s: got %+v, want %v", name, got, want)
		}
	}
}
