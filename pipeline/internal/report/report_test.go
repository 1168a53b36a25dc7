package report

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/pullwright/pullwright/internal/record"
	_ "github.com/pullwright/pullwright/internal/testing/seeded"
)

var update = flag.Bool("update", false, "rewrite golden files")

// The records in testdata are of format version 1. They stay as they are, so they also show that old records open.
func load(t rapid.TB, path string) *record.Record {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var rec record.Record
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&rec); err != nil {
		t.Fatal(err)
	}
	return &rec
}

func TestGoldenReports(t *testing.T) {
	for _, name := range []string{"passed", "failed", "quarantined", "recovered"} {
		got, golden := Markdown(load(t, filepath.Join("testdata", name+".json"))), filepath.Join("testdata", name+".md")
		if *update {
			if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(golden); got != string(want) {
			t.Errorf("%s differs; run with -update and read the change. Got:\n%s", golden, got)
		}
	}
}

var tag = regexp.MustCompile(`</?[a-z0-9]+`)

// structure renders as GitHub does, and returns the tags. Code spans and bare addresses are harmless, and left out.
func structure(t rapid.TB, markdown string) string {
	var out bytes.Buffer
	gfm := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := gfm.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(strings.Join(tag.FindAllString(out.String(), -1), ""), "<code</code", "")
}

func filled(t rapid.TB, s string) *record.Record {
	r := load(t, "testdata/passed.json")
	r.Request.Title, r.Request.Text, r.Notices = s, s, []string{s}
	pass := r.Stage1()
	pass.Refinement.CoreObjective, pass.Refinement.ScopeIn, pass.Plan.Notes = s, []string{s}, []string{s}
	pass.Rounds[0].Model, pass.Rounds[0].Critique.Feedback = s, []string{s}
	for i := range pass.Plan.Tasks {
		task := &pass.Plan.Tasks[i]
		task.Title, task.Description, task.Files = s, s, []string{s}
	}
	for _, result := range r.Results {
		for _, attempt := range result.Attempts {
			attempt.Error, attempt.Diff = s, s
		}
	}
	r.Files[0].Path, r.Final.Fixed, r.Final.Commands[0].Command, r.Final.Commands[0].Output = s, []string{s}, s, s
	r.Review.Summary, r.Files[0].Code, r.Files[0].Definitions.Added, r.Libraries = s, s, []string{s}, []record.LibraryRule{{Name: s, New: true}}
	r.Review.Findings = []record.Finding{{Severity: "critical", File: s, Quote: s, Problem: s, Suggestion: s}}
	return r
}

func TestHostileTextStaysText(t *testing.T) {
	want := structure(t, Markdown(filled(t, "x")))
	pieces := rapid.SampledFrom([]string{
		"|", `\|`, "`", "```", "~~~", "</details>", "<img src=x>", "![a](b)", `"`, "\n", "\n\n", "# ", "- ", "1. ", "**", "_", `\`, "<!--", "[x] ", "@bob ", "x", " ", "    ", "---", "> ",
	})
	rapid.Check(t, func(t *rapid.T) {
		hostile := strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "before"), "") + "x" + strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(t, "after"), "")
		markdown := Markdown(filled(t, hostile))
		if got := structure(t, markdown); got != want {
			t.Fatalf("%q changed the page's structure", hostile)
		}
		_, graph, _ := strings.Cut(markdown, "```mermaid\ngraph TD\n")
		graph, _, _ = strings.Cut(graph, "\n```")
		if !regexp.MustCompile("^(  n\\d(\\[\"[^\"`<>|\\\\\n]*\"]| --> n\\d)\n)+$").MatchString(graph + "\n") {
			t.Fatalf("the graph is broken:\n%s", graph)
		}
	})
}

func TestWithinUsesTheRoomAndKeepsEverySection(t *testing.T) {
	r := filled(t, "x")
	r.Results[0].Attempts[0].Status = record.StatusFailed
	for i := range 60 {
		r.Files = append(r.Files, record.File{Path: fmt.Sprintf("big%d.py", i), Status: "added", Code: strings.Repeat("é = 1\n", 100*i)})
	}
	r.Files = slices.Insert(r.Files, 0, record.File{Path: "small.py", Status: "modified", Code: "-old\n+new"})
	if full := Markdown(r); Within(r, len(full), "See here.") != full {
		t.Error("a report that fits was changed")
	}
	for _, limit := range []int{200_000, 65_536, 25_000, 9000, 1500} {
		got := Within(r, limit, "See here.")
		size := utf8.RuneCountInString(got)
		closed := strings.Count(got, "<details>") == 6 && strings.Count(got, "</details>") == 6 && strings.Count(got, "```")%2 == 0
		if size > limit || size < limit*9/10-1300 || !closed || !strings.HasPrefix(got, "# Passed") || !strings.Contains(got, "See here.") {
			t.Errorf("at %d, %d code points: %.300s", limit, size, got)
		}
		if limit > 9000 && !strings.Contains(got, "```diff\n-old\n+new\n```") {
			t.Errorf("at %d, a small diff gave way to large ones", limit)
		}
	}
}

func TestTheOpeningShowsTheCommandsThatTell(t *testing.T) {
	r := load(t, "testdata/passed.json")
	lint := record.Command{Kind: "lint", Command: "ruff check", ExitCode: 2}
	r.Baseline.Commands = []record.Command{lint}
	r.Final.Commands = []record.Command{
		{Kind: "lint", Command: "vet", Project: "examples/a"}, {Kind: "lint", Command: "mypy", NotRun: "not installed"}, lint, {Kind: "test", Command: "pytest"},
	}
	top, _, _ := strings.Cut(Markdown(r), "<details>")
	for _, want := range []string{"`pytest` exited 0. `ruff check` exited 2, as on the base. 1 more command", "- Not run: `mypy` (not installed)"} {
		if !strings.Contains(top, want) {
			t.Errorf("no %q in\n%s", want, top)
		}
	}
	const folds = 6
	if lines := len(slices.DeleteFunc(strings.Split(top, "\n"), func(line string) bool { return line == "" })) + folds; lines > 25 {
		t.Errorf("%d lines:\n%s", lines, top)
	}
}

// A model's sentences may gain code spans, and nothing else.
func TestProseHasOnlyCodeSpans(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"`", "``", "`a`", "`<b>`", "`a|b`", `\`, "<img src=x>", "*", "_", "[a](b)", " ", "x", "# ", "|", "</details>"})
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "") + "x"
		p := &page{}
		p.paragraph("%s", prose(s))
		p.table([]string{"a", "b"}, [][]string{{prose(s), prose(s)}})
		got := structure(t, render([]section{{page: *p}}, 1<<20, 1<<20, ""))
		if got != "<p</p<table<thead<tr<th</th<th</th</tr</thead<tbody<tr<td</td<td</td</tr</tbody</table" {
			t.Fatalf("%q became %q: %s", s, prose(s), got)
		}
	})
}
