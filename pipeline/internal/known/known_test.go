package known

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/internal/settings"
	_ "github.com/pullwright/pullwright/internal/testing/seeded"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// toolCase is a file of testdata: a command, its files, what it printed, and the issues in that with their names.
// Files under fixed/ are what the fixes must make.
type toolCase struct {
	*txtar.Archive
	name, output string
	want         []string
	files, fixed map[string]string
}

type files = map[string]string

var tree = memtree.Of

func cases(t testing.TB) (all []toolCase) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		c := toolCase{Archive: archive, name: strings.TrimSuffix(filepath.Base(path), ".txtar"), files: map[string]string{}, fixed: map[string]string{}}
		for _, f := range archive.Files {
			switch name, fixed := strings.CutPrefix(f.Name, "fixed/"); {
			case fixed:
				c.fixed[name] = string(f.Data)
			case name == "output":
				c.output = string(f.Data)
			case name == "want":
				c.want = slices.Sorted(slices.Values(strings.FieldsFunc(string(f.Data), func(r rune) bool { return r == '\n' })))
			default:
				c.files[name] = string(f.Data)
			}
		}
		all = append(all, c)
	}
	return all
}

func load(t testing.TB, repoFile string, s settings.KnownIssues) *Library {
	l, err := Load(tree(files{RepoFile: "version: 1\n" + repoFile}), s)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestPatternsOnRealOutput(t *testing.T) {
	l := load(t, "", settings.KnownIssues{})
	for _, c := range cases(t) {
		// A correction sees the output as the suite shortens it, so that must match too.
		explained := suite.Explain(suite.Result{}, nil, []suite.Step{{Command: "check", Output: c.output}}, 1500)
		for _, output := range []string{c.output, explained} {
			var got []string
			for _, m := range append(l.Match(output), l.Suspects(c.output)...) {
				if m.Proof != ProofIgnoredFile || strings.HasPrefix(c.name, m.ID) { // any missing name may be an ignored file's
					got = append(got, strings.TrimSpace(m.ID+" "+m.Name()))
				}
			}
			if got = slices.Compact(slices.Sorted(slices.Values(got))); !slices.Equal(got, c.want) {
				t.Errorf("%s: got %q, want %q in\n%s", c.name, got, c.want, output)
			}
			changes, _ := Fix(l.Match(output), tree(nil), tree(c.files), slices.Sorted(maps.Keys(c.files)))
			fixed := map[string]string{}
			for _, change := range changes {
				fixed[change.Path] = string(change.Data)
			}
			if !maps.Equal(fixed, c.fixed) {
				t.Errorf("%s: fixed %q, want %q", c.name, fixed, c.fixed)
			}
		}
	}
}

func TestEveryPatternHasACaseAndIsDocumented(t *testing.T) {
	doc, err := os.ReadFile("../../../docs/errors.md")
	if err != nil {
		t.Fatal(err)
	}
	all := cases(t)
	for _, issue := range load(t, "", settings.KnownIssues{}).issues {
		for _, m := range issue.matchers {
			if !slices.ContainsFunc(all, func(c toolCase) bool { return len(issue.find(m, c.output)) > 0 }) {
				t.Errorf("%s: no case shows %s", issue.ID, m)
			}
		}
		if issue.Fix != nil && !slices.ContainsFunc(all, func(c toolCase) bool { return c.name == issue.ID && len(c.fixed) > 0 }) {
			t.Errorf("%s: no case shows its fix", issue.ID)
		}
		family, name, _ := strings.Cut(issue.ID, ".")
		if !regexp.MustCompile("`" + issue.ID + "`|`" + family + "\\.`.*`" + name + "`").Match(doc) {
			t.Errorf("docs/errors.md lacks %s", issue.ID)
		}
	}
}

func TestUsersAddReplaceAndIgnore(t *testing.T) {
	own := filepath.Join(t.TempDir(), "mine.yml")
	if err := os.WriteFile(own, []byte("\xef\xbb\xbfversion: 1\r\nissues:\r\n- {id: a.one, match: 'E1 (?P<name>\\w+)', cause: Mine., hint: Mine.}\r\n"+
		"- {id: a.two, severity: warning, match: '(?i)e1', cause: Two., hint: Two.}\r\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	l := load(t, "issues:\n- {id: a.one, match: 'E1 (?P<name>\\w+)', cause: 'Stale ${name}.', hint: Regenerate.}\n- {id: go.nil-map, match: boom, cause: Boom., hint: Duck.}",
		settings.KnownIssues{Files: []string{own}, Ignore: []string{"go.undefined"}})
	matches := l.Match("E1 stubs\nE1 docs\nundefined: x\npanic: assignment to entry in nil map\nimport cycle not allowed")
	if got := IDs(matches); !slices.Equal(got, []string{"a.one", "go.import-cycle", "a.two"}) {
		t.Errorf("ids: %q", got)
	}
	if got := Hints(matches); len(got) != 3 || got[0] != "Stale stubs. Regenerate." {
		t.Errorf("hints: %q", got)
	}
}

func TestBadFilesNameTheCauseAndTheFix(t *testing.T) {
	issue := func(fields string) string { return "version: 1\nissues:\n- {id: a, " + fields + "}" }
	const good = "match: x, cause: c, hint: h"
	for file, want := range map[string]string{
		"":                           "start the file with `version: 1`",
		"version: 2\nrules: []":      "update Pullwright",
		"version: 1\n\x00":           "save it as UTF-8",
		"version: 1\nissues:\n\t- a": "indent with spaces",
		"- id: a":                    "line 1: this value is of the wrong kind",
		"version: 1\nissues: [~]":    "issue 1 needs an id",
		"version: 1\n---\nissues: 1": "second YAML document",

		issue(good + ", hnit: h"):                                               "line 3: unknown key hnit",
		issue(good) + "\n- {id: a}":                                             "two issues have the id a",
		issue(good + ", severity: high"):                                        "use one of environment, error, warning",
		issue("cause: c, hint: h"):                                              "match is missing",
		issue("match: x, hint: h"):                                              "cause is missing",
		issue("match: x, cause: c"):                                             "give it a hint",
		issue("match: '(?=x)', cause: c, hint: h"):                              "no look-around",
		issue("match: '.*', cause: c, hint: h"):                                 "fits even an empty line",
		issue("match: x, cause: '${what}', hint: h"):                            "captures no what",
		issue(good + ", severity: environment"):                                 "give it advice",
		issue("match: x, cause: c, advice: a, severity: environment, proof: p"): "use one of base, program",
		issue(good + ", fix: {}"):                                               "a fix is of one kind",
		issue(good + ", fix: {run: 'rm x'}"):                                    "unknown key run",
		issue(good + ", fix: {names: {a: b}}"):                                  "captures no name",
		issue(good + `, fix: {find: a, with: "b\nc"}`):                          "within one line",
	} {
		if _, err := Load(tree(files{RepoFile: file}), settings.KnownIssues{}); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), RepoFile) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestFixesKeepToWhatIsSafe(t *testing.T) {
	l := load(t, "", settings.KnownIssues{})
	for _, c := range []struct{ why, before, now, name, want string }{
		{why: "a line that was there before", before: "x = true\n", now: "x = true\ny = 1\n", name: "true"},
		{why: "the word twice on the line", now: "x = ('true', true)\n", name: "true"},
		{why: "a line without the word", now: "x = 1\n", name: "true"},
		{why: "part of a longer word", now: "untrue = true\n", name: "true", want: "untrue = True\n"},
		{why: "CRLF", now: "os.sep\r\n", name: "os", want: "import os\r\n\r\nos.sep\r\n"},
		{why: "a byte order mark", now: "\ufeffos.sep\n", name: "os", want: "\ufeffimport os\n\nos.sep\n"},
		{why: "a shebang and an encoding", now: "#!/usr/bin/python3\n# coding: utf-8\nos.sep\n", name: "os", want: "#!/usr/bin/python3\n# coding: utf-8\nimport os\n\nos.sep\n"},
	} {
		line := strings.Count(c.now[:max(strings.Index(c.now, c.name), 0)], "\n") + 1
		output := fmt.Sprintf("  File \"a.py\", line %d, in <module>\nNameError: name '%s' is not defined", line, c.name)
		changes, _ := Fix(l.Match(output), tree(files{"lib/a.py": c.before}), tree(files{"lib/a.py": c.now}), []string{"lib/a.py"})
		got := ""
		if len(changes) > 0 {
			got = string(changes[0].Data)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.why, got, c.want)
		}
	}
	twins := tree(files{"x/a.py": "true\n", "y/a.py": "true\n"})
	if changes, _ := Fix(l.Match("a.py:1: NameError: name 'true' is not defined"), tree(nil), twins, []string{"x/a.py", "y/a.py"}); changes != nil {
		t.Errorf("changed one of two files of that name: %v", changes)
	}
}

func TestCluesLoseNoMatch(t *testing.T) {
	piece := rapid.SampledFrom([]string{"ab", "b", "c?", "(ab|ca)", "(b|)", "(?i:AB)", "a+", "(bc)*", "[ac]", "(ab){0,2}", "|"})
	rapid.Check(t, func(t *rapid.T) {
		m, err := newMatcher(strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(t, "pattern"), ""))
		if err != nil {
			t.Fatal(err)
		}
		output, start := rapid.StringMatching(`[abc\n]{0,30}`).Draw(t, "output"), 0
		for line := range strings.Lines(output) {
			if m.MatchString(strings.TrimSuffix(line, "\n")) && !slices.Contains(slices.Collect(m.candidates(output)), start) {
				t.Fatalf("the line %q is passed over", line)
			}
			start += len(line)
		}
	})
}

// BenchmarkMatch runs every pattern on real errors of all tools: as much as a correction is told,
// and as much as a step's output can hold.
func BenchmarkMatch(b *testing.B) {
	l, all := load(b, "", settings.KnownIssues{}), ""
	for _, c := range cases(b) {
		all += c.output
	}
	for _, size := range []int{3 << 10, 256 << 10} {
		output := strings.Repeat(all, size/len(all)+1)[:size]
		b.Run(fmt.Sprintf("%dKiB", size>>10), func(b *testing.B) {
			for b.Loop() {
				if len(l.Match(output))+len(l.Suspects(output)) == 0 {
					b.Fatal("nothing matches")
				}
			}
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		load(b, "", settings.KnownIssues{})
	}
}
