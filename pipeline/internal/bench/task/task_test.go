package task

import (
	"encoding/json"
	"fmt"
	"maps"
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

func folder(t *testing.T, files Files) string {
	t.Helper()
	dir := t.TempDir()
	if err := files.WriteTo(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func file(t *testing.T, data string) string {
	return filepath.Join(folder(t, Files{"tasks.jsonl": data}), "tasks.jsonl")
}

func load(t *testing.T, source, mode, part string) []Task {
	t.Helper()
	tasks, err := Load(source, mode, part)
	if err != nil {
		t.Fatal(err)
	}
	return tasks
}

func ids(tasks []Task) (all []string) {
	for _, t := range tasks {
		all = append(all, t.ID)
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
	parts := map[string]int{}
	for _, task := range load(t, python, Fix, All) {
		parts[task.Part]++
	}
	if want := map[string]int{HeldOut: 10, "held-out for the other mode": 20, Tuning: 4}; !maps.Equal(parts, want) {
		t.Errorf("all fix tasks are in %v, want %v", parts, want)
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
		got := load(t, file(t, lines(c.row)), c.mode, All)[0]
		source, test := got.Edit[0], got.Hidden.Paths()[0]
		if got.String() != c.suite+"/7" || !strings.Contains(got.Request, "`"+c.row.Function+"` in "+source) {
			t.Errorf("%s: named %s, with the request %q", c.suite, got, got.Request)
		}
		if !strings.Contains(got.Start[source], c.body) || !strings.Contains(got.Solution[source], c.reference) || !strings.Contains(got.Hidden[test], "50") {
			t.Errorf("%s: start %q, reference %q, hidden %q", c.suite, got.Start[source], got.Solution, got.Hidden)
		}
		shown := fmt.Sprint(got.Start, got.Head, got.Request)
		if strings.Contains(shown, c.reference) || strings.Contains(shown, "50") != (c.mode == Fix) {
			t.Errorf("%s shows %s", c.suite, shown)
		}
	}
}

func TestPythonCheckBecomesATest(t *testing.T) {
	got := load(t, file(t, lines(pythonRow)), Write, All)[0]
	if want := "from solution import twice\n\n\ndef test_twice():\n    assert twice(2) == 4\n"; got.Start[pythonTestFile] != want {
		t.Errorf("visible: %q", got.Start[pythonTestFile])
	}
	if want := "from solution import twice, half\n\n\ndef test_twice(candidate=twice):\n    assert half(candidate(50)) == 50\n"; got.Hidden[pythonTestFile] != want {
		t.Errorf("hidden: %q", got.Hidden[pythonTestFile])
	}
}

func TestGoImportsFollowTheCode(t *testing.T) {
	got := load(t, file(t, lines(goRow)), Fix, All)[0]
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
		got := load(t, file(t, lines(row)), Write, All)[0]
		if test := got.Start[got.Hidden.Paths()[0]]; !got.NoExamples || !strings.Contains(test, row.Function) || strings.Contains(test, "50") {
			t.Errorf("%s: NoExamples is %t, with the test %q", got, got.NoExamples, test)
		}
	}
}

const archive = "test: python3 -m unittest\n\nSet x.\n-- a.py --\nx = 0\n-- hidden/test_a.py --\nimport a\n-- solution/a.py --\nx = 1\n"

func TestFilesSavedOnWindowsGiveTheSameTasks(t *testing.T) {
	for name, source := range map[string]func(save func(string) string) string{
		"HumanEvalPack": func(save func(string) string) string { return file(t, save(lines(numbered(pythonRow, 2)...))) },
		"project":       func(save func(string) string) string { return folder(t, Files{"a.txtar": save(archive)}) },
	} {
		want := load(t, source(strings.Clone), Write, All)
		for how, save := range map[string]func(string) string{
			"CRLF": func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
			"BOM":  func(s string) string { return "\ufeff" + s },
			"UTF-16": func(s string) string {
				s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s) // it is ASCII
				return s
			},
		} {
			if got, err := Load(source(save), Write, All); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s with %s: %v, %v", name, how, got, err)
			}
		}
	}
}

func TestBadTasksAreExplained(t *testing.T) {
	project := func(old, with string) string {
		return folder(t, Files{"a.txtar": strings.Replace(archive, old, with, 1)})
	}
	noCheck := pythonRow
	noCheck.Test = "assert True"
	for want, source := range map[string]string{
		`give a HumanEvalPack file, a folder of .txtar tasks, or "project"`: filepath.Join(t.TempDir(), "absent.jsonl"),

		"tasks.jsonl: it is not text":               file(t, "PAR1\x00\xff"),
		"tasks.jsonl: it is empty":                  file(t, "\n"),
		"line 2: not a HumanEvalPack problem":       file(t, lines(pythonRow)+"{"),
		"line 2: problem 7 is there twice":          file(t, lines(pythonRow, goRow)),
		"it must be Python/NUMBER or Go/NUMBER":     file(t, `{"task_id": "Rust/1"}`),
		"Go/1 needs prompt, canonical_solution":     file(t, `{"task_id": "Go/1"}`),
		"Python/7: a test has no function `check`":  file(t, lines(noCheck)),
		"no .txtar file is there":                   filepath.Dir(file(t, lines(pythonRow))),
		`a.txtar: it must start with a line "test:`: project("test:", ""),
		"tests under hidden/":                       project("hidden/", ""),
		"../a.py is not a path in the repository":   project("a.py", "../a.py"),
		"solution/a.txt is no Python or Go source":  project("solution/a.py", "solution/a.txt"),
	} {
		if _, err := Load(source, Write, All); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlySourcesAreTakenFromAnAgent(t *testing.T) {
	task := Task{Start: Files{"a.py": "start", "removed.py": "start", "test_a.py": "start", "go.mod": "start", "assert/assert.go": "start"}}
	code := Files{}
	for _, name := range strings.Fields("a.py new/b.go test_a.py tests/help.py conftest.py pytest.py pytest.ini b_test.go go.mod assert/assert.go") {
		code[name] = "agent"
	}
	want := Files{"a.py": "agent", "new/b.go": "agent", "test_a.py": "start", "go.mod": "start", "assert/assert.go": "start"}
	if got := task.Judged(code); !maps.Equal(got, want) {
		t.Errorf("judged %v, want %v", got, want)
	}
}
