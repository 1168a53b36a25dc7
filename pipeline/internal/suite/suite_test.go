package suite

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

func TestCommands(t *testing.T) {
	const makefile = "build test: all\n\ttrue\n"
	for name, c := range map[string]struct {
		tree files
		cfg  Config
		want []string
	}{
		"empty":             {files{}, Config{}, nil},
		"go modules":        {files{"go.mod": goMod, "my tools/go.mod": goMod, "testdata/x/go.mod": goMod, "gen.py": ""}, Config{}, ids("go test ./...", "cd 'my tools' && go test ./...")},
		"unittest":          {files{"test_a.py": okCase}, Config{}, ids("python -m unittest")},
		"plain functions":   {files{"test_a.py": okCase + "def test_b(): pass\n"}, Config{}, ids("python -m pytest")},
		"uv":                {files{"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": "", "a_test.py": ""}, Config{}, ids("uv run python -m pytest")},
		"django":            {files{"manage.py": "", "shop/tests.py": ""}, Config{}, ids("python manage.py test")},
		"packageManager":    {files{"package.json": `{"packageManager": "yarn@4.1.0"}`, "a/package.json": manifest("a", "jest", "")}, Config{}, ids("cd a && yarn test")},
		"broken manifest":   {files{"package.json": "{"}, Config{}, ids("npm test")},
		"maven reactor":     {files{"pom.xml": "", "core/pom.xml": ""}, Config{}, ids("mvn test")},
		"gradle":            {files{"settings.gradle.kts": "", "build.gradle.kts": "", "src/test/java/ATest.java": ""}, Config{}, ids("gradle test")},
		"rspec":             {files{"Gemfile": "gem 'rspec'\n", "spec/a_spec.rb": ""}, Config{}, ids("rspec")},
		"bun, no script":    {files{"package.json": "{}", "bun.lock": "", "a.test.js": ""}, Config{}, ids("bun test")},
		"make":              {files{"Makefile": makefile, "a.c": ""}, Config{}, ids("make test")},
		"make, no script":   {files{"Makefile": makefile, "package.json": "{}"}, Config{}, ids("make test")},
		"make is last":      {files{"Makefile": makefile, "go.mod": goMod}, Config{}, ids("go test ./...")},
		"make variable":     {files{"Makefile": "test := 1\nunit-test:\n"}, Config{}, nil},
		"command":           {files{"go.mod": goMod}, Config{Test: "./check"}, ids("./check")},
		"overrides by path": {files{"go.mod": goMod, "a/go.mod": goMod, "c/x.c": ""}, Config{Overrides: []Override{{Path: "./a/", Test: off}, {Path: "c", Test: "ctest"}}}, ids("go test ./...", "cd c && ctest")},
	} {
		if got := Commands(memtree.Of(c.tree), c.cfg); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOpaqueCommandIsJudgedByItsExitCode(t *testing.T) {
	need(t)
	const command = "cat answer; grep -q 42 answer"
	b := start(t, files{"answer": "0\n"}, options{Config: Config{Test: command}})
	b.change(files{"answer": "42\n"}).want(Comparison{ExitedZero: ids(command), Fixed: ids(command)})
	got := b.change(files{"answer": "41\n"}).want(Comparison{FailingBefore: ids(command), CommandFailed: true})
	if text := Explain(got.now, nil, nil, 500); text != command+" failed:\n41" {
		t.Errorf("explanation: %q", text)
	}
}

func TestHangs(t *testing.T) {
	need(t)
	b := start(t, files{"run": "sleep 300 & cat; echo ok"}, options{Config: Config{Test: "sh run"}, timeout: 3 * time.Second})
	if len(b.baseline.Failing()) > 0 {
		t.Errorf("a background child or standard input held the baseline: %+v", b.baseline)
	}
	b.change(files{"run": "sleep 300"}).want(Comparison{NewlyFailing: ids("sh run"), CommandFailed: true}, test).explains("ran out of time")
}

func TestSetupAndOverrides(t *testing.T) {
	need(t)
	b := start(t, files{"a/in": "1\n", "b/in": "2\n"}, options{Config: Config{
		Setup:     "echo 1 >installed",
		Overrides: []Override{{Path: "a", Test: "cmp in ../installed", Lint: "no-such-linter"}, {Path: "b", Test: "false"}},
	}})
	got := b.change(files{"a/in": "3\n"}).want(Comparison{NewlyFailing: ids("cmp in ../installed (in a)")})
	if len(got.now.Steps) != 2 || got.now.Steps[0].Skipped != "no-such-linter is not installed" {
		t.Errorf("steps: %+v", got.now.Steps)
	}
}

func TestFaultsOfTheEnvironmentNameTheFix(t *testing.T) {
	for name, c := range map[string]struct {
		tool string
		tree files
		cfg  Config
		want string
	}{
		"setup":      {"sh", files{}, Config{Setup: "echo no index; exit 3"}, "exited with code 3; mend `setup`"},
		"program":    {"sh", files{}, Config{Test: "no-such-runner -v"}, "no-such-runner is not installed"},
		"dependency": {"npm", files{"package.json": manifest("a", "no-such-runner", "")}, Config{}, "run `npm install`"},
		"path":       {"sh", files{}, Config{Overrides: []Override{{Path: "../x", Test: "true"}}}, "outside the repository"},
	} {
		t.Run(name, func(t *testing.T) {
			need(t, c.tool)
			s, tree := open(t, c.tree, options{Config: c.cfg}).suite, memtree.Of(c.tree)
			err := s.Prepare(t.Context(), tree)
			if err == nil {
				_, err = s.Run(t.Context(), tree, Scope{All: true})
			}
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestReportIsNotReadThroughALink(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	write(t, other, files{"private": "text"})
	if err := os.Symlink(other+"/private", dir+"/pytest.xml"); err != nil {
		t.Skip(err)
	}
	if got, ok := (&job{Suite: New(nil, Config{}), reports: dir}).report("pytest.xml"); ok {
		t.Errorf("read %q", got)
	}
}

func TestOnlyWholePathsAreMadeRelative(t *testing.T) {
	for in, want := range map[string]string{
		"at (/app/a.js:1) file:///app/b.js": "at (a.js:1) b.js",
		`"\t/app/a.go:3" in /app`:           `"\ta.go:3" in .`,
		"packages/app/a.js /apple/a":        "packages/app/a.js /apple/a",
	} {
		if got := (alias{"/app", "."}).replace(in); got != want {
			t.Errorf("%s: got %s", in, got)
		}
	}
}

func TestExplainKeepsItsLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var r Result
		for i := range 1 + random.IntN(8) {
			output := fmt.Sprintf("a.py:%d: wrong\n", i) + strings.Repeat("é", random.IntN(600))
			r.Tests = append(r.Tests, Test{ID: fmt.Sprint("t", i), Status: Failed, Output: output})
		}
		limit := random.IntN(2000)
		got := Explain(r, nil, nil, limit)
		if len(got) > limit || !utf8.ValidString(got) || limit > 200 && !strings.Contains(got, "a.py:0: wrong") {
			t.Fatalf("limit %d: %q", limit, got)
		}
	}
}

func TestExplainIsFreeOfTimingsAndAddresses(t *testing.T) {
	explain := func(output string) string {
		return Explain(Result{Tests: []Test{{ID: "t", Status: Failed, Output: output}}}, ids("t"), nil, 500)
	}
	a := explain("E assert <A at 0x7f3a10c4d2e0> == 0xff\nopen /tmp/pytest-3/x/out.txt\n1 failed in 0.12s")
	b := explain("E assert <A at 0x7f99aa01b110> == 0xff\nopen /tmp/pytest-4/x/out.txt\n1 failed in 3.40s")
	if a != b || !strings.Contains(a, "0xff") || !strings.Contains(a, "out.txt") {
		t.Errorf("%q\n%q", a, b)
	}
}

// listed spares the benchmark memtree's sorting and hashing, which a real tree does once.
type listed struct {
	memtree.Tree
	entries []repofs.Entry
}

func (l listed) Files() ([]repofs.Entry, error) { return l.entries, nil }

func BenchmarkCommands(b *testing.B) {
	tree := files{"go.mod": goMod, "py/pyproject.toml": "[project]\nname = 'a'\n"}
	for i := range 10_000 {
		tree[fmt.Sprintf([]string{"pkg/p%d/f%d.go", "py/m%d/test_%d.py", "web/p%d/src/f%d.ts"}[i%3], i/100, i)] = okCase
		tree[fmt.Sprintf("web/p%d/package.json", i/100)] = manifest(fmt.Sprint("p", i/100), "jest", "")
	}
	entries, _ := memtree.Of(tree).Files()
	for b.Loop() {
		Commands(listed{memtree.Of(tree), entries}, Config{})
	}
}
