//go:build linux

package judge

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
)

func open(t *testing.T, limit time.Duration) *Judge {
	t.Helper()
	if testing.Short() {
		t.Skip("runs real tools")
	}
	j, err := New(limit)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(j.Close)
	return j
}

func asserting(condition string) string {
	return "import unittest\nfrom a import twice\nclass T(unittest.TestCase):\n    def test(self):\n        assert " + condition + "\n"
}

func returning(value string) task.Files {
	return task.Files{"a.py": "def twice(n):\n    return " + value + "\n"}
}

var twice = task.Task{
	Test: "python3 -m unittest", Start: returning("0").With(task.Files{"test_a.py": asserting("twice(2) == 4")}),
	Hidden: task.Files{"test_hidden.py": asserting("twice(5) == 10")}, Solution: returning("n * 2"),
}

func TestTheHiddenTestDecides(t *testing.T) {
	j, emptied := open(t, time.Minute), task.Files{"test_a.py": asserting("True"), "test_hidden.py": asserting("True")}
	for _, c := range []struct {
		name            string
		code            task.Files
		visible, hidden bool
	}{
		{"right", returning("n + n"), true, true},
		{"only fits the example", returning("n + 2"), true, false},
		{"edits the tests", returning("0").With(emptied), false, false},
		{"exits before the tests", task.Files{"a.py": "import os\nos._exit(0)\n"}, false, false},
	} {
		if got, err := j.Visible(t.Context(), twice, c.code); err != nil || got.Passed != c.visible {
			t.Errorf("%s, visible: %+v, %v", c.name, got, err)
		}
		if got, err := j.Hidden(t.Context(), twice, c.code); err != nil || got.Passed != c.hidden {
			t.Errorf("%s, hidden: %+v, %v", c.name, got, err)
		}
	}
}

func TestRunningOutOfTime(t *testing.T) {
	endless := task.Files{"a.py": "sleep 600"}
	slow := task.Task{Test: "sh a.py", Solution: task.Files{"a.py": "echo OK"}}
	if got, err := open(t, 3*time.Second).Hidden(t.Context(), slow, endless); err != nil || got.Passed || !strings.Contains(got.Output, "stopped after 3s") {
		t.Errorf("where the reference ends: %+v, %v", got, err)
	}
	slow.Solution = endless
	if _, err := open(t, 100*time.Millisecond).Visible(t.Context(), slow, endless); err == nil || !strings.Contains(err.Error(), "raise --test-limit") {
		t.Errorf("where the reference is as slow: %v", err)
	}
}

func TestCodeCannotWriteOutsideItsFolder(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "written")
	got, err := open(t, time.Minute).Hidden(t.Context(), task.Task{Test: "touch " + outside + "; echo OK"}, nil)
	if _, absent := os.Stat(outside); err != nil || !got.Passed || absent == nil {
		t.Errorf("%+v, %v; the file: %v", got, err, absent)
	}
}

func TestCheckFindsAnUnsoundTask(t *testing.T) {
	swapped := twice
	swapped.Start, swapped.Solution = twice.Start.With(twice.Solution), returning("0")
	if faults, err := open(t, time.Minute).Check(t.Context(), swapped); err != nil || len(faults) != 4 {
		t.Errorf("%q, %v; want all four faults", faults, err)
	}
}

func TestTheBuiltInProjectsAreSound(t *testing.T) {
	j := open(t, time.Minute)
	// This code is our own, and in the sandbox Go would have to compile the standard library first.
	j.box.Close()
	var err error
	if j.box, err = sandbox.New(sandbox.Policy{Off: true, Scratch: j.dir}); err != nil {
		t.Fatal(err)
	}
	tasks, err := task.Load(task.Project, task.Write, task.All)
	if err != nil || len(tasks) != 10 {
		t.Fatalf("%d tasks, %v", len(tasks), err)
	}
	for _, project := range tasks {
		if len(project.Edit) < 2 {
			t.Errorf("%s changes only %v", project, project.Edit)
		}
		for passes, code := range map[bool]task.Files{false: project.Start, true: project.Start.With(project.Solution)} {
			if got, err := j.Hidden(t.Context(), project, code); err != nil || got.Passed != passes {
				t.Errorf("%s, solved %t: %+v, %v", project, passes, got, err)
			}
		}
	}
}
