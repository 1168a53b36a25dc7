package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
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

	language, number, digest string
}

// humanEval reads the problems, in the order of their numbers' hashes, so that all languages agree on it.
func humanEval(data, mode, part string) ([]Task, error) {
	var problems []problem
	for i, line := range strings.Split(data, "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		p, err := parseProblem(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		if slices.ContainsFunc(problems, func(other problem) bool { return other.number == p.number }) {
			return nil, fmt.Errorf("line %d: problem %s is there twice; keep one language in a file", i+1, p.number)
		}
		problems = append(problems, p)
	}
	if len(problems) == 0 {
		return nil, errors.New("it is empty; " + sources)
	}
	slices.SortFunc(problems, func(a, b problem) int { return strings.Compare(digest(a.number), digest(b.number)) })
	var tasks []Task
	for rank, p := range problems {
		in := Tuning
		if rank < heldOutWrite+heldOutFix {
			in = HeldOut
		}
		otherMode := in == HeldOut && rank < heldOutWrite != (mode == Write)
		if part != All && (part != in || otherMode) {
			continue
		}
		if otherMode {
			in = "held-out for the other mode"
		}
		t, err := builders[p.language](p, mode)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.TaskID, err)
		}
		t.Info = Info{Suite: p.language + "-" + mode, ID: p.number, Mode: mode, Part: in, Rank: rank, Digest: p.digest}
		t.Language, t.Function = p.language, p.Function
		tasks = append(tasks, t)
	}
	return tasks, nil
}

var builders = map[string]func(p problem, mode string) (Task, error){Python: pythonTask, Go: goTask}

func parseProblem(line string) (p problem, err error) {
	if err := json.Unmarshal([]byte(line), &p); err != nil {
		return p, fmt.Errorf("not a HumanEvalPack problem in JSON: %w", err)
	}
	p.language, p.number, _ = strings.Cut(strings.ToLower(p.TaskID), "/")
	if builders[p.language] == nil || p.number == "" || strings.Trim(p.number, "0123456789") != "" {
		return p, fmt.Errorf("task_id is %q; it must be Python/NUMBER or Go/NUMBER", p.TaskID)
	}
	if slices.Contains([]string{p.Prompt, p.Canonical, p.Buggy, p.Test, p.Function}, "") {
		return p, fmt.Errorf("%s needs prompt, canonical_solution, buggy_solution, test and entry_point", p.TaskID)
	}
	p.digest = digest(line)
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
