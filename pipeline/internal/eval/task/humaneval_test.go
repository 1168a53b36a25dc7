package task

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var pythonRow = problem{
	TaskID: "Python/7", Function: "twice",
	Prompt:    "\n\ndef half(n):\n    return n / 2\n\n\ndef twice(n):\n    \"\"\"Double n.\"\"\"\n",
	Canonical: "    return n * 2\n", Buggy: "    return n + 2\n",
	Examples: "def check(twice):\n    assert twice(2) == 4\n\ncheck(twice)\n",
	Test:     "def check(candidate):\n    assert half(candidate(50)) == 50\n\ncheck(twice)",
}

var goRow = problem{
	TaskID: "Go/7", Function: "Shout",
	Prompt:    "import (\n    \"math\"\n)\n\n// Shout gives s in capitals.\nfunc Shout(s string) string {\n",
	Canonical: "    return strings.ToUpper(s)\n}\n", Buggy: "    return strings.ToLower(s)\n}\n",
	Examples: "func TestShout(t *testing.T) {\n    assert.New(t).Equal(\"A\", Shout(\"a\"))\n}\n",
	Test:     "func TestShout(t *testing.T) {\n    assert.New(t).Equal(\"50\", Shout(fmt.Sprint(50)))\n}\n",
}

func lines(rows ...problem) (data string) {
	for _, row := range rows {
		line, _ := json.Marshal(row) // only strings
		data += string(line) + "\n"
	}
	return data
}

func numbered(row problem, n int) (rows []problem) {
	language, _, _ := strings.Cut(row.TaskID, "/")
	for i := range n {
		row.TaskID = fmt.Sprint(language, "/", i)
		rows = append(rows, row)
	}
	return rows
}

func file(t *testing.T, data string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tasks.jsonl")
	if err := os.WriteFile(path, []byte(data), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, path, mode, part string) []Task {
	t.Helper()
	lines, err := readLines(path)
	if err != nil {
		t.Fatal(err)
	}
	tasks, err := humanEval(lines, mode, part)
	if err != nil {
		t.Fatal(err)
	}
	return tasks
}

func ids(tasks []Task) (all []string) {
	for _, t := range tasks {
		all = append(all, t.ID[strings.LastIndex(t.ID, "-")+1:])
	}
	return all
}

func TestPartsAreFixedByHash(t *testing.T) {
	rows := numbered(pythonRow, 34)
	python := file(t, lines(rows...))
	slices.Reverse(rows)
	// The order is that of `printf NUMBER | sha256sum`.
	for name, source := range map[string]string{"Python": python, "reversed": file(t, lines(rows...)), "Go": file(t, lines(numbered(goRow, 34)...))} {
		for _, c := range []struct{ mode, part, want string }{
			{Write, HeldOut, "9 8 29 13 17 10 4 3 18 11 23 28 26 0 30 27 12 1 21 22"},
			{Fix, HeldOut, "7 14 19 16 25 24 33 2 32 15"},
			{Write, Tuning, "6 31 5 20"},
			{Fix, Tuning, "6 31 5 20"},
		} {
			if got := strings.Join(ids(load(t, source, c.mode, c.part)), " "); got != c.want {
				t.Errorf("%s, %s, %s: %s; want %s", name, c.mode, c.part, got, c.want)
			}
		}
	}
}

func TestWhatAnAgentSees(t *testing.T) {
	for _, c := range []struct {
		row                          problem
		mode, suite, body, reference string
	}{
		{pythonRow, Write, "python-write", "raise NotImplementedError", "n * 2"},
		{pythonRow, Fix, "python-fix", "n + 2", "n * 2"},
		{goRow, Write, "go-write", `panic("not implemented")`, "ToUpper"},
		{goRow, Fix, "go-fix", "ToLower", "ToUpper"},
	} {
		task := load(t, file(t, lines(c.row)), c.mode, All)[0]
		got := task.Function
		source, test := got.File, got.TestFile
		if task.ID != c.suite+"-7" || !strings.Contains(task.Request, "`"+c.row.Function+"` in "+source) {
			t.Errorf("%s: named %s, with the request %q", c.suite, task.ID, task.Request)
		}
		if !strings.Contains(got.Start[source], c.body) || !strings.Contains(got.Solution[source], c.reference) || !strings.Contains(got.Hidden[test], "50") {
			t.Errorf("%s: start %q, reference %q, hidden %q", c.suite, got.Start[source], got.Solution, got.Hidden)
		}
		shown := fmt.Sprint(got.Start, got.Head, task.Request)
		if strings.Contains(shown, c.reference) || strings.Contains(shown, "50") != (c.mode == Fix) {
			t.Errorf("%s shows %s", c.suite, shown)
		}
	}
}

func TestPythonCheckBecomesATest(t *testing.T) {
	got := load(t, file(t, lines(pythonRow)), Write, All)[0].Function
	if want := "from solution import twice\n\n\ndef test_twice():\n    assert twice(2) == 4\n"; got.Start[pythonTestFile] != want {
		t.Errorf("visible: %q", got.Start[pythonTestFile])
	}
	if want := "from solution import twice, half\n\n\ndef test_twice(candidate=twice):\n    assert half(candidate(50)) == 50\n"; got.Hidden[pythonTestFile] != want {
		t.Errorf("hidden: %q", got.Hidden[pythonTestFile])
	}
}

func TestGoImportsFollowTheCode(t *testing.T) {
	got := load(t, file(t, lines(goRow)), Fix, All)[0].Function
	if source := got.Start[goFile]; !strings.Contains(source, `"strings"`) || strings.Contains(source, `"math"`) {
		t.Errorf("source: %s", source)
	}
	if test := got.Hidden[goTestFile]; !strings.Contains(test, `"fmt"`) || !strings.Contains(test, `"solution/assert"`) {
		t.Errorf("test: %s", test)
	}
}

func TestNoExamplesDoesNotShowTheFullTest(t *testing.T) {
	for _, row := range []problem{pythonRow, goRow} {
		row.Examples = "\n"
		got := load(t, file(t, lines(row)), Write, All)[0].Function
		if test := got.Start[got.TestFile]; !strings.Contains(test, row.Function) || strings.Contains(test, "50") {
			t.Errorf("%s has the test %q", row.TaskID, test)
		}
	}
}

func TestFilesSavedOnWindowsGiveTheSameTasks(t *testing.T) {
	clean := lines(numbered(pythonRow, 2)...)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean) // it is ASCII
	want := load(t, file(t, clean), Write, All)
	for how, saved := range map[string]string{"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "BOM": "\ufeff" + clean, "UTF-16": utf16} {
		if got := load(t, file(t, saved), Write, All); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v", how, got)
		}
	}
}

func TestBadTasksAreExplained(t *testing.T) {
	const issue = `{"instance_id": "a", "base_commit": "1", "problem_statement": "Do it."}` + "\n"
	noCheck := pythonRow
	noCheck.Test = "assert True"
	for want, path := range map[string]string{
		"absent.jsonl: no such file":               filepath.Join(t.TempDir(), "absent.jsonl"),
		"tasks.jsonl: it is not text":              file(t, "PAR1\x00\xff"),
		"tasks.jsonl: it is empty":                 file(t, "\n"),
		"line 2: not a HumanEvalPack problem":      file(t, lines(pythonRow)+"{"),
		"line 2: problem 7 is there twice":         file(t, lines(pythonRow, goRow)),
		"it must be Python/NUMBER or Go/NUMBER":    file(t, `{"task_id": "Rust/1"}`),
		"Go/1 needs prompt, canonical_solution":    file(t, `{"task_id": "Go/1"}`),
		"Python/7: a test has no function `check`": file(t, lines(noCheck)),
		"with one task on each line":               file(t, "[\n"+issue+"]"),
		"line 1 needs instance_id":                 file(t, `{"repo": "a/b"}`),
		"line 3: a is there twice":                 file(t, issue+"\n"+issue),
		"instance_id names a folder":               file(t, strings.Replace(issue, `"a"`, `"../a"`, 1)),
	} {
		if _, err := (&File{Scratch: t.TempDir()}).Read(t.Context(), path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
