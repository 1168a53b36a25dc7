package task

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// The modes of HumanEvalPack: to write a function, or to mend one.
const (
	Write = "write"
	Fix   = "fix"
)

// The parts of HumanEvalPack.
const (
	HeldOut = "held-out"
	Tuning  = "tuning"
	All     = "all"
)

// The languages of HumanEvalPack that can be run.
const (
	Python = "python"
	Go     = "go"
)

// The held-out part is the start of the hash order: this many write tasks, then this many fix tasks.
const heldOutWrite, heldOutFix = 20, 10

// problem is one line of HumanEvalPack.
type problem struct {
	TaskID    string `json:"task_id"`
	Prompt    string `json:"prompt"`
	Canonical string `json:"canonical_solution"`
	Buggy     string `json:"buggy_solution"`
	Test      string `json:"test"`
	Examples  string `json:"example_test"`
	Function  string `json:"entry_point"`

	language, number string
}

// humanEval reads the problems, in the order of their numbers' hashes, so that all languages agree on it.
func humanEval(lines []line, mode, part string) (tasks []Task, err error) {
	var problems []problem
	seen := map[string]bool{}
	for _, l := range lines {
		p, err := parseProblem(l.json)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", l.number, err)
		}
		if seen[p.number] {
			return nil, fmt.Errorf("line %d: problem %s is there twice; keep one language in a file", l.number, p.number)
		}
		seen[p.number], problems = true, append(problems, p)
	}
	hash := func(p problem) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(p.number))) }
	slices.SortFunc(problems, func(a, b problem) int { return strings.Compare(hash(a), hash(b)) })
	for rank, p := range problems {
		if part != All && part != partOf(rank, mode) {
			continue
		}
		f, request, err := builders[p.language](p, mode)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.TaskID, err)
		}
		f.Name, f.Language, f.Buggy = p.Function, p.language, mode == Fix
		tasks = append(tasks, Task{ID: p.language + "-" + mode + "-" + p.number, Request: request, Function: &f})
	}
	return tasks, nil
}

// partOf is "" for a problem that is held out for the other mode.
func partOf(rank int, mode string) string {
	switch {
	case rank >= heldOutWrite+heldOutFix:
		return Tuning
	case rank < heldOutWrite == (mode == Write):
		return HeldOut
	}
	return ""
}

var builders = map[string]func(p problem, mode string) (f Function, request string, err error){Python: pythonTask, Go: goTask}

func parseProblem(line []byte) (p problem, err error) {
	if err := json.Unmarshal(line, &p); err != nil {
		return p, fmt.Errorf("not a HumanEvalPack problem in JSON: %w", err)
	}
	p.language, p.number, _ = strings.Cut(strings.ToLower(p.TaskID), "/")
	if builders[p.language] == nil || p.number == "" || strings.Trim(p.number, "0123456789") != "" {
		return p, fmt.Errorf("task_id is %q; it must be Python/NUMBER or Go/NUMBER", p.TaskID)
	}
	if slices.Contains([]string{p.Prompt, p.Canonical, p.Buggy, p.Test, p.Function}, "") {
		return p, fmt.Errorf("%s needs prompt, canonical_solution, buggy_solution, test and entry_point", p.TaskID)
	}
	return p, nil
}

// shown picks what the agent sees: a body, a test and the request. A fix task shows the full test, as only
// that one is sure to fail.
func (p problem) shown(mode, file, stub, doc string) (body, test, request string) {
	if mode == Fix {
		return p.Buggy, p.Test, fmt.Sprintf("Fix the function `%s` in %s so that its test passes.", p.Function, file)
	}
	return stub, p.Examples, fmt.Sprintf("Implement the function `%s` in %s as its %s describes.", p.Function, file, doc)
}
