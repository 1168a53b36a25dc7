package fakeollama

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// reply is one scripted answer.
type reply struct {
	body       string
	when, last string
	options    map[string]string
}

func (r reply) has(option string) bool { _, ok := r.options[option]; return ok }

// parse reads a script. Each reply starts with a line "=== ROLE [OPTION[=VALUE]]...". Replies are used in order,
// role by role; once the refiner's, critic's or reviewer's run out, each gives an answer that passes.
// A revision that the script has no plan for is planned on one file.
//
// A body that starts with "{", or has the option `raw`, is sent as it is. Otherwise it is short for JSON:
//
//	refiner   the objective
//	critic    the score, then any feedback
//	planner   a line a task: id | title | files | dependencies | skills
//
// Options: `always` (the reply is not used up), `length` (cut off), `endless`, `abort` (no done), `error` (an error
// in mid-stream), `hang` (silence for good), `stall` (silence after the first token), `delay=1s` (before the first
// token), `status=400` (the body is the error), `read=N` (prompt_eval_count), `when=WORD` (only for a prompt that
// holds WORD, where calls come in no fixed order), `last=WORD` (only if the newest user message holds WORD).
// `think=N` sends N tokens of thinking first, if the call asks for thinking; each starts with µ. `took=10s` is the time
// that the server says it took to read the prompt.
//
// A line "=== model [OPTION[=VALUE]]..." describes the models, or with `name=NAME` one of them: `size=2B` (9B unless
// set), `thinks`, `family=NAME`, `renderer=NAME`, `version=0.40.4` (the server's), `loads=N` (the largest context that
// loads), `gpu=N` (the largest that fits the GPU; without it there is no GPU).
func parse(script string) map[string][]reply {
	replies := map[string][]reply{}
	for _, block := range strings.Split("\n"+script, "\n=== ")[1:] {
		header, body, _ := strings.Cut(block, "\n")
		words := strings.Fields(header)
		r := reply{body: body, options: map[string]string{}}
		for _, option := range words[1:] {
			name, value, _ := strings.Cut(option, "=")
			r.options[name] = value
		}
		r.when, r.last = r.options["when"], r.options["last"]
		delete(r.options, "last")
		delete(r.options, "when")
		replies[words[0]] = append(replies[words[0]], r)
	}
	return replies
}

func roleOf(format json.RawMessage) string {
	for field, role := range map[string]string{"core_objective": "refiner", "rubric_breakdown": "critic", "task_id": "planner", "findings": "reviewer"} {
		if strings.Contains(string(format), `"`+field+`":`) {
			return role
		}
	}
	return "coder"
}

// followUp finds, in the prompt that plans a revision, the best-matching file or else the first that the run has planned.
var followUp = regexp.MustCompile(`(?s)(?:\*\*Code\*\*\n|\*\*Done so far\*\*\n[^(]*\()([^\s,)]+).*only this follow-up`)

var defaults = map[string]string{"refiner": "Make the change that the request describes", "critic": "9", "reviewer": `{"findings":[],"follow_ups":[]}`}

func expand(role string, r reply) string {
	body := strings.TrimSpace(r.body)
	if role == "coder" || strings.HasPrefix(body, "{") || len(r.options) > 0 && !r.has("always") && !r.has("delay") && !r.has("read") && !r.has("think") && !r.has("took") {
		return r.body
	}
	var value map[string]any
	switch role {
	case "refiner":
		value = map[string]any{
			"core_objective": body, "scope_in": []string{"The requested change"}, "scope_out": []string{"Unrelated refactoring"},
			"identified_constraints": []string{"Keep existing behaviour"}, "key_assumptions": []string{"Inputs are small"},
		}
	case "critic":
		number, feedback, _ := strings.Cut(body, " ")
		score, _ := strconv.Atoi(number)
		rubric := map[string]any{}
		for _, name := range []string{"ambiguity", "negative_scope", "constraint_feasibility", "assumption_soundness"} {
			rubric[name] = map[string]any{"finding": fmt.Sprintf("The %s is worth %d.", name, score), "score": score}
		}
		value = map[string]any{"rubric_breakdown": rubric, "actionable_feedback": []string{feedback}, "score": score}
	case "planner":
		var tasks []any
		for line := range strings.Lines(body) {
			cells := append(strings.Split(line, "|"), "", "", "", "")
			tasks = append(tasks, map[string]any{
				"task_id": strings.TrimSpace(cells[0]), "title": strings.TrimSpace(cells[1]), "description": strings.TrimSpace(cells[1]) + ", as asked.",
				"files": strings.Fields(cells[2]), "dependencies": strings.Fields(cells[3]), "recommended_skills": strings.Fields(cells[4]),
			})
		}
		value = map[string]any{"tasks": tasks, "audit_notes": []string{}}
	}
	data, _ := json.Marshal(value) // plain maps and strings
	return string(data)
}
