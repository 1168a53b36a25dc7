package suite

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	goMod   = "module m\n\ngo 1.22\n"
	goodSum = "package m\n\nfunc Sum(a, b int) int { return a + b }\n"
	badSum  = "package m\n\nfunc Sum(a, b int) int { return a - b }\n"
)

func goTestFile(pkg, imports, tests string) string {
	return "package " + pkg + "\n\nimport (\"testing\";" + imports + ")\n\n" + tests + "\n"
}

var sumTest = goTestFile("m", "", `func TestSum(t *testing.T) { if got := Sum(2, 2); got != 4 { t.Errorf("got %d, want 4", got) } }`)

func TestGoPreExistingFailures(t *testing.T) {
	need(t, "go")
	b := start(t, files{"go.mod": goMod, "sum.go": goodSum, "old_test.go": goTestFile("m", "", `func TestOld(t *testing.T) { t.Fatal("no") }`)}, options{})
	b.change(files{"sum_test.go": sumTest}).
		want(Comparison{Passed: 1, FailingBefore: ids("m.TestOld"), Added: ids("m.TestSum")})
	b.change(files{"old_test.go": deleted}).
		want(Comparison{NoTests: true, FailingBefore: ids("m.TestOld")})
}

func TestGoZeroTests(t *testing.T) {
	need(t, "go")
	for _, command := range []string{"", "go test ./..."} {
		b := start(t, files{}, options{Config: Config{Test: command}})
		want := Comparison{NoTests: true, Untested: ids(".")}
		if command != "" { // it failed on the base, which had no module
			want.FailingBefore = ids(command)
		}
		b.change(files{"go.mod": goMod, "sum.go": goodSum}).want(want)
	}
}

func TestGoTestOfUnwrittenFunction(t *testing.T) {
	need(t, "go")
	for _, command := range []string{"", "go test ./..."} {
		custom := command != ""
		b := start(t, files{"go.mod": goMod, "sum.go": "package m\n", "sum_test.go": sumTest}, options{Config: Config{Test: command, Lint: off}})
		b.change(files{"sum.go": goodSum}).want(Comparison{Passed: 1, Fixed: ids("m", "m.TestSum")})
		b.change(files{"sum.go": badSum}).
			want(Comparison{NewlyFailing: ids("m.TestSum"), FailingBefore: ids("m"), Untested: ids("."), CommandFailed: custom}).
			explains("sum_test.go:5: got 0, want 4")
		b.change(files{"sum.go": "package m\n\nfunc Add() {}\n"}).
			want(Comparison{FailingBefore: ids("m"), Unloaded: ids("m"), Untested: ids("."), CommandFailed: custom})
		got := b.change(files{"sum.go": "package m\n\nfunc Sum(a, b int) int { return c }\n"})
		if got.explains("sum.go:3", "undefined: c"); len(got.Broken) == 0 {
			t.Errorf("a new compile error in a package that did not compile before is not Broken: %+v", got.Comparison)
		}
	}
}

func TestGoFaultsThatHideTests(t *testing.T) {
	need(t, "go")
	tests := goTestFile("m", "", "func TestA(t *testing.T) { Sum(0, 0) }\nfunc TestB(t *testing.T) { Sum(1, 1) }\nfunc TestC(t *testing.T) { Sum(0, 0) }\nfunc TestD(t *testing.T) {}")
	b := start(t, files{"go.mod": goMod, "sum.go": goodSum, "sum_test.go": tests}, options{Config: Config{Lint: off}})

	panics := files{"sum.go": "package m\n\nfunc Sum(a, b int) int { return a / b }\n"}
	first := b.change(panics).want(Comparison{Passed: 2, NewlyFailing: ids("m.TestA", "m.TestC")})
	first.explains("integer divide by zero", "at sum.go:3")
	if again := b.change(panics).explanation(); again != first.explanation() {
		t.Errorf("the same fault is explained in another way:\n%s", again)
	}
	b.change(files{"exit.go": "package m\n\nimport \"os\"\n\nfunc init() { os.Exit(0) }\n"}).
		want(Comparison{NewlyFailing: ids("m"), Untested: ids(".")}, test).explains("exited before it ran any test")
	b.change(files{"sum_test.go": goTestFile("m", "", "func TestA(t *testing.T) { t.Skip() }\nfunc TestB(t *testing.T) {}\nfunc TestC(t *testing.T) {}")}).
		want(Comparison{Passed: 2, Skipped: ids("m.TestA"), Missing: ids("m.TestA", "m.TestD")}).explains("m.TestA did not run", "m.TestD did not run")
}

func TestGoFlakyTest(t *testing.T) {
	need(t, "go")
	b := start(t, files{"go.mod": goMod, "a_test.go": goTestFile("m", "", "func TestA(t *testing.T) {}")}, options{Config: Config{Lint: off}})
	once := func(marker string) files {
		return files{"a_test.go": goTestFile("m", `"os"`, `func TestA(t *testing.T) {
			if _, err := os.Stat(`+marker+`); err != nil { os.WriteFile(`+marker+`, nil, 0o644); t.Fatal("first time") } }`)}
	}
	b.change(once(strconv.Quote(filepath.Join(sharedCache, "seen")))).want(Comparison{Flaky: ids("m.TestA"), Untested: ids(".")})
	// What the first run left in the checkout is gone for the second, as it is in a fresh clone.
	b.change(once(`"seen"`)).want(Comparison{NewlyFailing: ids("m.TestA"), Untested: ids(".")})
}

func TestGoDependantsAcrossModules(t *testing.T) {
	need(t, "go")
	for name, link := range map[string]files{
		"replace": {"app/go.mod": "module app\n\ngo 1.22\n\nrequire m v0.0.0\n\nreplace m => ../lib\n"},
		"go.work": {"app/go.mod": "module app\n\ngo 1.22\n", "go.work": "go 1.22\n\nuse (\n./app\n./lib\n)\n"},
	} {
		t.Run(name, func(t *testing.T) {
			link["lib/go.mod"], link["lib/sum.go"] = goMod, goodSum
			link["app/mid/mid.go"] = "package mid\n\nimport \"m\"\n\nfunc Four() int { return m.Sum(2, 2) }\n"
			link["app/top/top_test.go"] = goTestFile("top", `"app/mid"`, `func TestTop(t *testing.T) { if mid.Four() != 4 { t.Fatal("not four") } }`)
			link["app/other/other_test.go"] = goTestFile("other", "", "func TestOther(t *testing.T) {}")
			got := start(t, link, options{Config: Config{Lint: off}}).change(files{"lib/sum.go": badSum}).
				want(Comparison{NewlyFailing: ids("app/top.TestTop"), Untested: ids("lib")})
			got.explains("app/top/top_test.go:5: not four")
			if !slices.ContainsFunc(got.now.Steps, func(s Step) bool { return s.Command == "go test ./mid ./top" }) {
				t.Errorf("steps: %+v", got.now.Steps)
			}
		})
	}
}

func TestGoVetReportsOnlyNewFindings(t *testing.T) {
	need(t, "go")
	const old = "func Old(a int) { a = a }\n"
	b := start(t, files{"go.mod": goMod, "a.go": "package m\n\n" + old}, options{})
	b.change(files{"a.go": "package m\n\n\n\n" + old}).want(Comparison{NoTests: true, Untested: ids(".")})
	got := b.change(files{"a.go": "package m\n\nfunc New(b int) { b = b }\n" + old}).want(Comparison{NoTests: true, Untested: ids(".")}, lint)
	if text := got.explanation(); !strings.Contains(text, "a.go:3: self-assignment of b") || strings.Contains(text, "of a") {
		t.Errorf("explanation: %s", text)
	}
}
