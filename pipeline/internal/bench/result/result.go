// Package result defines what the benchmark saves, and the folder that it saves in.
package result

import (
	"github.com/pullwright/pullwright/pipeline/internal/bench/meter"
)

// The kinds of agent.
const (
	Pullwright = "pullwright"
	Aider      = "aider"
	Bare       = "bare"
	Redrawn    = "redrawn"
)

// Result is one agent's attempt at one task.
type Result struct {
	Agent        string `json:"agent"`
	Kind         string `json:"kind"`
	AgentVersion string `json:"agent_version"`
	Jobs         int    `json:"jobs"` // tasks that ran side by side, sharing the server's time

	Solved      bool   `json:"solved"`
	SolvedFirst bool   `json:"solved_first"`
	Claimed     bool   `json:"said_passed"`
	TimedOut    bool   `json:"timed_out"`
	Outcome     string `json:"outcome,omitempty"` // in the agent's words

	Usage   meter.Usage `json:"usage"`
	Stage1  meter.Usage `json:"stage1,omitzero"`
	Seconds float64     `json:"seconds"`
	Output  string      `json:"hidden_test_output,omitempty"`
}

// Draws are the bare model's replies to one prompt, in order. The results of bare and redrawn follow from them.
type Draws struct {
	Variant      string `json:"variant,omitempty"` // the way of asking, if not the default; it ends the agents' names
	AgentVersion string `json:"agent_version"`
	Draws        []Draw `json:"draws"`
}

// Draw is one reply, with both verdicts. Seconds leaves the hidden test out.
type Draw struct {
	Seed     int               `json:"seed"`
	Jobs     int               `json:"jobs"`
	Code     map[string]string `json:"code"`
	Visible  bool              `json:"passes_visible"`
	Hidden   bool              `json:"passes_hidden"`
	TimedOut bool              `json:"timed_out"`
	Usage    meter.Usage       `json:"usage"`
	Seconds  float64           `json:"seconds"`
}

// Named appends a label or variant to an agent's name.
func Named(agent, variant string) string {
	if variant == "" {
		return agent
	}
	return agent + "-" + variant
}

// Within is the result of drawing until the visible tests pass, where a draw counts if it begins before budget
// tokens are spent. The first always counts, and is the answer if none passes. It reports false if that takes
// more draws than there are.
func (d Draws) Within(kind string, budget int) (r Result, complete bool) {
	r = Result{Agent: Named(kind, d.Variant), Kind: kind, AgentVersion: d.AgentVersion}
	for i, draw := range d.Draws {
		r.Usage.Add(draw.Usage)
		r.Seconds += draw.Seconds
		r.Jobs = max(r.Jobs, draw.Jobs)
		if i == 0 {
			r.SolvedFirst = draw.Hidden
		}
		if i == 0 || draw.Visible || draw.TimedOut {
			r.Solved, r.Claimed, r.TimedOut = draw.Hidden, draw.Visible && kind == Redrawn, draw.TimedOut
		}
		if draw.Visible || draw.TimedOut || r.Usage.Spent() >= budget {
			return r, true
		}
	}
	return r, false
}

// Verdict says in a word or two how the attempt ended.
func (r Result) Verdict() string {
	switch {
	case r.Solved && r.SolvedFirst:
		return "solved at once"
	case r.Solved:
		return "solved"
	case r.TimedOut:
		return "out of time"
	case r.Claimed:
		return "wrongly passed"
	}
	return "failed"
}
