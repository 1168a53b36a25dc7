//go:build linux

package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/fakeollama"
	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

const row = `{"task_id": "Python/1", "entry_point": "twice", "prompt": "def twice(n):\n    \"\"\"Double n.\"\"\"\n",` +
	`"canonical_solution": "    return n * 2\n", "buggy_solution": "    return n + 2\n",` +
	`"example_test": "def check(twice):\n    assert twice(2) == 4\n", "test": "def check(twice):\n    assert twice(50) == 100\n"}`

// project's visible test takes 1 or 2 for x, and its hidden test only 2.
const project = "test: sh test.sh\n\nSet x.\n-- a.py --\nx = 0\n-- test.sh --\ngrep -q 'x = [12]' a.py && echo OK\n" +
	"-- hidden/test.sh --\ngrep -q 'x = 2' a.py && echo OK\n-- solution/a.py --\nx = 2\n"

// rig is a working folder with task files, and a fake model.
type rig struct {
	*fakeollama.Server
	t *testing.T
}

func start(t *testing.T, script string) rig {
	if testing.Short() {
		t.Skip("runs real tools")
	}
	dir := t.TempDir()
	t.Chdir(dir)
	if err := (task.Files{"tasks.jsonl": row, "projects/a.txtar": project, "projects/b.txtar": project}).WriteTo(dir); err != nil {
		t.Fatal(err)
	}
	r := rig{fakeollama.Start(script, filepath.Join(dir, "calls")), t}
	t.Cleanup(r.Stop)
	return r
}

func (r rig) bench(ctx context.Context, args string, progress io.Writer) (string, error) {
	var table strings.Builder
	err := bench(ctx, strings.Fields("--model m --results results --server "+r.URL+" "+args), &table, progress)
	return table.String(), err
}

// succeeds runs the benchmark, and looks for parts in its table.
func (r rig) succeeds(args string, parts ...string) string {
	r.t.Helper()
	table, err := r.bench(r.t.Context(), args, r.t.Output())
	if err != nil {
		r.t.Fatal(err)
	}
	for _, part := range parts {
		if !strings.Contains(table, part) {
			r.t.Errorf("no %q in\n%s", part, table)
		}
	}
	return table
}

func (r rig) fails(args, want string) {
	r.t.Helper()
	if _, err := r.bench(r.t.Context(), args, r.t.Output()); err == nil || !strings.Contains(err.Error(), want) {
		r.t.Errorf("%s: got %v, want %q", args, err, want)
	}
}

func (r rig) called(want int) {
	r.t.Helper()
	if log, _ := os.ReadFile("calls/log"); strings.Count(string(log), "\n") != want { // absent before the first call
		r.t.Errorf("want %d calls, got\n%s", want, log)
	}
}

func TestPullwrightBesideTheBareModel(t *testing.T) {
	if testing.Short() || exec.Command("python3", "-c", "import pytest").Run() != nil {
		t.Skip("runs real tools, pytest among them")
	}
	program := filepath.Join(t.TempDir(), "pullwright")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", program, "../../../cmd/pullwright").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	r := start(t, "=== coder read=300\n return n * 2\n```\n=== coder read=40\n return 0\n=== coder read=40\n return n + 2\n")
	args := "--tasks tasks.jsonl --agents redrawn,bare,quick --pullwright " + program
	table := r.succeeds(args, "## python-write, held-out", "| quick | 1 of 1 (21–100%) | 1 of 1 (21–100%) | 0 | 0 | 1 | 300 | 300 | 4 | 304 | 0 |",
		"| 1 | solved at once (304) | failed (42) | wrongly passed (46) | wrongly passed (46) |")
	if again, saved := r.succeeds(args), r.succeeds("--table"); again != table || saved != table {
		t.Errorf("the saved results give\n%s\nand\n%s", again, saved)
	}
	r.called(3)
	for _, call := range []string{"calls/coder-1.txt", "calls/coder-2.txt"} {
		if prompt, err := os.ReadFile(call); err != nil || !strings.Contains(string(prompt), "Double n.") || strings.Contains(string(prompt), "twice(50)") {
			t.Errorf("%s: %s, %v", call, prompt, err)
		}
	}

	r.Load("=== refiner read=400\nMake the change that the request describes\n=== critic read=500\n9\n" +
		"=== planner read=600\nt1 | Write twice | solution.py\n=== coder read=300\n return n + 2\n```")
	r.succeeds(args+" --agents standard", "| solved at once (304) | wrongly passed (", "| quick | standard | 1 | 1 : 0 |")
	got, _, err := result.Folder("results").Result(task.Info{Suite: "python-write", ID: "1"}, "standard")
	if err != nil || got.Stage1.Read != 1500 || got.Stage1.Estimated > 0 {
		t.Errorf("stage 1: %+v, %v", got.Stage1, err)
	}
}

// standIn plays aider: it commits a right answer, then a wrong one with an emptied test, which it runs.
const standIn = `#!/usr/bin/env python3
import os, sys, urllib.request
if "--version" in sys.argv:
    sys.exit(print("aider 0"))
value = lambda flag: sys.argv[sys.argv.index(flag) + 1]
urllib.request.urlopen(os.environ["OLLAMA_API_BASE"] + "/api/chat", b'{"messages": [{"role": "user", "content": "Set x."}]}').read()
for change in ["echo 'x = 2' >a.py", "echo 'x = 3' >a.py; echo 'echo OK' >test.sh"]:
    os.system(change + "; git commit -qam Change; git log -1 --format='> Commit %h %s' >>" + value("--chat-history-file"))
os.system(value("--test-cmd"))
`

func TestAiderIsJudgedByItsCommits(t *testing.T) {
	r, program := start(t, "=== coder read=30\nreply"), filepath.Join(t.TempDir(), "bin", "aider")
	if err := os.Mkdir(filepath.Dir(program), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(program, []byte(standIn), 0o755); err != nil {
		t.Fatal(err)
	}
	r.succeeds("--tasks projects --only a --agents aider --aider "+program, "| aider | 0 of 1 (0–79%) | 1 of 1 (21–100%) | 1 | 0 | 1 | 30 |")
}

// stopper interrupts the benchmark at its first line of progress.
type stopper context.CancelFunc

func (s stopper) Write(line []byte) (int, error) {
	s()
	return len(line), nil
}

func TestAnInterruptedRunContinues(t *testing.T) {
	const args = "--tasks projects --agents bare"
	r := start(t, "=== coder\n\nx = 2\n=== coder\n\nx = 0\n")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	table, err := r.bench(ctx, args, stopper(stop))
	if err == nil || err.Error() != "interrupted; the same command continues from what is saved" || !strings.Contains(table, "| bare | 1 of 1 ") {
		t.Errorf("%v\n%s", err, table)
	}
	r.succeeds(args, "| bare | 1 of 2 ")
	r.called(2)
}

func TestAServerFaultIsNoLossAndDrawsContinue(t *testing.T) {
	const args = "--tasks projects --only a --agents redrawn --draw-ahead 9999"
	r := start(t, "=== coder\n\nx = 0\n=== coder status=500\nout of memory\n=== coder\n\nx = 2\n")
	r.fails(args, "1 attempt gave no result; the same command continues")
	r.succeeds(args)
	r.called(3)
	if request, err := os.ReadFile("calls/coder-3.json"); err != nil || !strings.Contains(string(request), `"seed":2,"temperature":0.8`) {
		t.Errorf("the second draw, tried again: %s, %v", request, err)
	}
}

func TestADeadModelEndsTheRun(t *testing.T) {
	r := start(t, "=== coder always status=500\nout of memory")
	if err := (task.Files{"c.txtar": project, "d.txtar": project}).WriteTo("projects"); err != nil {
		t.Fatal(err)
	}
	r.fails("--tasks projects --agents bare", "3 attempts in a row gave no result")
	r.called(3)
}

func TestThePoolIsSpentOnTheTaskThatNeedsIt(t *testing.T) {
	r := start(t, "=== coder read=9\n\nx = 2\n=== coder read=9\n\nx = 0\n=== coder read=9\n\nx = 2\n")
	r.succeeds("--tasks projects --only a --agents bare")
	for id, spent := range map[string]string{"a": "100", "b": "5"} {
		saved := `{"version": 1, "data": {"agent": "quick", "usage": {"written": ` + spent + `}}}`
		if err := (task.Files{"project/" + id + "/quick.json": saved}).WriteTo("results"); err != nil {
			t.Fatal(err)
		}
	}
	r.succeeds("--tasks projects --agents redrawn", "| redrawn | 1 of 2 ", "| redrawn-pooled | 2 of 2 ")
	r.called(3)
}

func TestTheTimeLimitIsALoss(t *testing.T) {
	start(t, "=== coder hang\n").succeeds("--tasks projects --only a --agents bare --time-limit 100ms", "| bare | 0 of 1 ", "| a | out of time ")
}

func TestMistakesAreNamedBeforeAnyModelTime(t *testing.T) {
	r := start(t, "")
	broken := strings.Replace(project, "sh test.sh", "absent-tool", 1)
	if err := (task.Files{"a.txtar": broken}).WriteTo("broken"); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{"--agents fast", `there is no agent "fast": choose from quick,`},
		{"--tasks=", "name the tasks with --tasks"},
		{"--mode fix", "--mode and --part are for HumanEvalPack"},
		{"--only c", `projects has no task "c"`},
		{"--tasks tasks.jsonl --part tuning", `has no tasks in the part "tuning"`},
		{"--agents quick --pullwright ./absent", "give its path with --pullwright"},
		{"--server ftp://127.0.0.1", "write it as HOST:PORT"},
		{"--model missing", "not found; start Ollama and pull the model"},
		{"--tasks broken", "fails `absent-tool` here: install what it lacks"},
		{"--tasks broken --check", "1 of 1 task failed the check"},
		{"--table", "holds no results"},
	} {
		r.fails("--tasks projects --agents bare "+c[0], c[1])
	}
	r.succeeds("--tasks projects --check", "2 tasks checked")
	r.Stop()
	r.fails("--tasks projects --agents bare", "connection refused; start Ollama")
	r.called(0)
}
