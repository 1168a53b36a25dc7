package agent

import (
	"maps"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/pipeline/internal/bench/meter"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

func function(language, file, head, body string) task.Task {
	return task.Task{
		Language: language, Function: "f", Head: head, Edit: []string{file},
		Start: task.Files{file: head + body}, Hidden: task.Files{"test": "the full test"},
	}
}

func TestTheBareModelsReplyBecomesFiles(t *testing.T) {
	const pythonHead, goHead = "import re\n\n\ndef f(s):\n    \"\"\"Doc.\"\"\"\n", "package solution\n\nfunc f(s string) string {\n"
	python, golang := function(task.Python, "a.py", pythonHead, "    pass\n"), function(task.Go, "a.go", goHead, "\tpanic(1)\n}\n")
	for _, c := range []struct {
		name         string
		task         task.Task
		style        Style
		reply        string
		has, hasNone string
	}{
		{"prose after the fence", python, Style{}, " return s\n```\nThat is all.", pythonHead + "    return s\n", "That"},
		{"a helper and an example", python, Style{}, " return g(s)\n\ndef g(s):\n    return s\n\nf(1)\n", "def g(s):\n    return s\n", "f(1)"},
		{"a second version", python, Style{}, " return 1\n\ndef f(s):\n    return 2\n", "return 1", "return 2"},
		{"a missing import", golang, Style{}, "\treturn strings.ToUpper(s)\n}\n", `"strings"`, "panic"},
		{"unbegun keeps the file's imports", python, Style{Unbegun: true}, "Here:\n```python\ndef f(s):\n    return s\n```", "import re", "pass"},
		{"unbegun with a package clause", golang, Style{Unbegun: true}, "```go\npackage main\n\nfunc f(s string) string { return s }\n```", "return s", "main"},
	} {
		if got := c.style.question(c.task).read(c.reply)[c.task.Edit[0]]; !strings.Contains(got, c.has) || strings.Contains(got, c.hasNone) {
			t.Errorf("%s:\n%s", c.name, got)
		}
	}
}

func TestOnlyFixModeShowsTheBareModelTheBugAndItsTest(t *testing.T) {
	for _, c := range []struct {
		mode  string
		style Style
		shown bool
	}{{task.Write, Style{}, false}, {task.Fix, Style{}, true}, {task.Fix, Style{Anew: true}, false}} {
		given := function(task.Python, "a.py", "def f():\n", "    return bug\n")
		given.Mode, given.Start["test"] = c.mode, "the visible test"
		q := c.style.question(given)
		if prompt := q.user + q.begun; strings.Contains(prompt, "return bug") != c.shown || strings.Contains(prompt, "the visible test") != c.shown {
			t.Errorf("%+v: %s", c, prompt)
		}
	}
}

func TestAProjectReplyGivesOnlyTheFilesAskedFor(t *testing.T) {
	q := Style{}.question(task.Task{Language: task.Python, Edit: []string{"p/a.py", "p/b.py", "p/c.py"}})
	got := q.read("\na\n```\n\n```python\nb\n```\n\n**test_a.py**\n```python\nt\n```\n\nNow c.py:\n```python\nc\n```\n\np/a.py\n```\nagain\n```")
	if want := (task.Files{"p/a.py": "a\n", "p/b.py": "b\n", "p/c.py": "c\n"}); !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhichCommitIsTheFirstAttempt(t *testing.T) {
	for _, c := range []struct{ name, results, want string }{
		{"corrected later", `{"attempts":[{"commit":"a"},{"commit":"b"}]}`, "a"},
		{"two tasks", `{"attempts":[{"commit":"a"}]},{"attempts":[{"commit":"b"}]}`, "b"},
		{"the first draw", `{"attempts":[{"commit":"a","candidates":[{"chosen":true},{}]}]}`, "a"},
		{"a later draw", `{"attempts":[{"commit":"a","candidates":[{},{"chosen":true}]}]}`, ""},
		{"a refused reply", `{"attempts":[{"status":"refused"},{"commit":"a"}]}`, ""},
		{"built on a correction", `{"attempts":[{"commit":"a"},{"commit":"b"}]},{"attempts":[{"commit":"c"}]}`, ""},
	} {
		got, err := readRecord(proc.Result{Stdout: `{"outcome":"passed","planning":[{}],"results":[` + c.results + `]}`})
		if err != nil || got.first != c.want || !got.claimed {
			t.Errorf("%s: %+v, %v; want the commit %q", c.name, got, err, c.want)
		}
	}
}

func TestARunThatNeverBeganIsNoLoss(t *testing.T) {
	for _, stdout := range []string{"", `{"planning":[{}],"outcome":"` + string(audit.Errored) + `"}`, `{"planning":[{}],"outcome":"` + string(audit.Interrupted) + `"}`} {
		if _, err := readRecord(proc.Result{Stdout: stdout, Stderr: "the cause"}); err == nil || !strings.Contains(err.Error(), "the cause") {
			t.Errorf("%q: %v", stdout, err)
		}
	}
}

func TestStage1CountsOnlyPlanningCalls(t *testing.T) {
	recorded := []audit.Call{{Role: "critic", Reply: "9"}, {Role: "critic", Reply: "9"}, {Role: "coder", Reply: "code"}}
	metered := []meter.Call{{Reply: "9", Usage: meter.Usage{Uncached: 1}}, {Reply: "9", Usage: meter.Usage{Uncached: 10}}, {Reply: "code", Usage: meter.Usage{Uncached: 100}}}
	if got := stage1(recorded, metered).Spent(); got != 11 {
		t.Errorf("stage 1 spent %d, want 11", got)
	}
}
