package record

import "time"

// Planning is one pass of stage 1. A person's note (an amendment, or an answer) starts another, and so does a task that
// the model cannot do as planned.
type Planning struct {
	Note       string      `json:"note,omitempty"`
	Rounds     []*Round    `json:"rounds,omitempty"`
	Breaker    Breaker     `json:"breaker"`
	Refinement *Refinement `json:"refinement,omitempty"`
	Questions  []string    `json:"questions,omitempty"`
	Plan       *Plan       `json:"plan,omitempty"`
	Checkpoint string      `json:"checkpoint,omitempty"`
	// Direct says that code saw one small task, so no model refined, judged or planned it.
	Direct bool `json:"direct,omitempty"`
	// Stopped says why the building of this plan ended early. What it committed stays, and the next pass plans the rest.
	Stopped string `json:"stopped,omitempty"`
	// Blocked says why this pass has Questions, unless that is a quarantine.
	Blocked string `json:"blocked,omitempty"`
}

// NewPlanning starts a pass.
func NewPlanning(note string) *Planning {
	return &Planning{Note: note, Breaker: Breaker{State: Closed}}
}

// Asks reports whether the pass can go on only with a person's answer.
func (p *Planning) Asks() bool { return p.Breaker.State == Quarantined || p.Blocked != "" }

// The values of Planning.Checkpoint.
const (
	Waiting  = "waiting"
	Accepted = "accepted"
	Amended  = "amended"
)

// Refinement is the refiner's statement of the problem.
type Refinement struct {
	CoreObjective string   `json:"core_objective"`
	ScopeIn       []string `json:"scope_in"`
	ScopeOut      []string `json:"scope_out"`
	Constraints   []string `json:"identified_constraints"`
	Assumptions   []string `json:"key_assumptions"`
	// Required and Prohibited are libraries, as the refiner read them. Record.Libraries has those in force.
	Required   []string `json:"required_libraries,omitempty"`
	Prohibited []string `json:"prohibited_libraries,omitempty"`
}

// Round is one candidate and its judgement. Source is "refiner", or the fallback that made it.
// A candidate that breaks a rule or repeats an earlier one has no critique.
type Round struct {
	Number     int         `json:"number"`
	Source     string      `json:"source"`
	Model      string      `json:"model,omitempty"`
	Candidate  Refinement  `json:"candidate"`
	Violations []Violation `json:"violations,omitempty"`
	Repeats    int         `json:"repeats_round,omitempty"`
	Critique   *Critique   `json:"critique,omitempty"`
	Change     int         `json:"score_change"`
	At         time.Time   `json:"at,omitzero"`
	Seconds    float64     `json:"seconds"`
}

// Violation is a broken rule.
type Violation struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// Critique is the critic's judgement. Scores run from 1 to 10.
type Critique struct {
	Model    string               `json:"model"`
	Rubric   map[string]Dimension `json:"rubric_breakdown"`
	Feedback []string             `json:"actionable_feedback"`
	Score    int                  `json:"score"`
}

// Dimension is one line of the rubric.
type Dimension struct {
	Finding string `json:"finding"`
	Score   int    `json:"score"`
}

// Dimensions are the rubric's keys, in the order of the prompt and the report.
var Dimensions = []string{"ambiguity", "negative_scope", "constraint_feasibility", "assumption_soundness"}

// Breaker is the state of the circuit breaker.
type Breaker struct {
	State      string   `json:"state"`
	TripReason string   `json:"trip_reason,omitempty"`
	Fallback   string   `json:"fallback_applied,omitempty"`
	FinalScore int      `json:"final_score"`
	Unresolved []string `json:"unresolved_critiques,omitempty"`
}

// The breaker's states.
const (
	Closed      = "closed"
	Tripped     = "tripped"
	Recovered   = "recovered"
	Quarantined = "quarantined"
)

// The trip reasons. VagueRequest goes to quarantine before any model call.
const (
	Stagnation           = "stagnation"
	Oscillation          = "oscillation"
	ThresholdExhausted   = "threshold_exhausted"
	PersistentViolations = "persistent_deterministic_violations"
	VagueRequest         = "vague_request"
)

// The fallbacks, in the order that they are tried.
const (
	FallbackPatch      = "deterministic_patch"
	FallbackEscalation = "model_escalation"
	FallbackQuarantine = "quarantine"
)

// Plan is the graph of tasks, in the order that they run. MustPass are tests that fail on the base
// and that the request names or the plan adopts. Rejected holds the faults of earlier tries.
type Plan struct {
	Tasks    []Task     `json:"tasks"`
	Notes    []string   `json:"audit_notes,omitempty"`
	MustPass []string   `json:"must_pass,omitempty"`
	Rejected [][]string `json:"rejected,omitempty"`
	Fallback bool       `json:"fallback,omitempty"`
	Looks    []Look     `json:"look_ups,omitempty"`
	Design   *Design    `json:"design,omitempty"`
	// Entry is for the changelog. Skills are the user's planning skills that the planner had.
	Entry  *Entry   `json:"changelog_entry,omitempty"`
	Skills []string `json:"planning_skills,omitempty"`
}

// Design is the outline of a new program, which a plan states before its tasks.
type Design struct {
	Components string `json:"components"`
	Files      string `json:"files"`
	DataFlow   string `json:"data_flow"`
	Stack      string `json:"stack"`
}

// Lines has one labelled line for each part. d may be nil.
func (d *Design) Lines() []string {
	if d == nil {
		return nil
	}
	return []string{"Components: " + d.Components, "Files: " + d.Files, "Data flow: " + d.DataFlow, "Stack: " + d.Stack}
}

// Look is one thing that a model asked to see, such as "READ cart.py total", and a few words on what was found.
type Look struct {
	// By is "planner" or a task's id.
	By      string `json:"by"`
	Request string `json:"request"`
	Found   string `json:"found"`
}

// Task is one node of the plan.
type Task struct {
	ID           string   `json:"task_id"`
	Title        string   `json:"title"`
	Description  string   `json:"description"`
	Skills       []string `json:"recommended_skills"`
	Dependencies []string `json:"dependencies"`
	Files        []string `json:"files"`
	Kind         string   `json:"kind,omitempty"`
	// Comment is set for a revision's task that is a reviewer's own words, which may only need an answer.
	Comment    bool        `json:"comment,omitempty"`
	Suggestion *Suggestion `json:"suggestion,omitempty"`
	// Approach is the planner's description of a revision's task, whose Description is a person's words.
	Approach string `json:"approach,omitempty"`
	// Why is the reason for the task, for its commit.
	Why string `json:"why,omitempty"`
}

// The kinds of task that code adds to a plan. The planner's own tasks have no kind.
const (
	KindLibraries = "libraries"
	KindTest      = "test_first"
	KindRevision  = "revision"
	KindMerge     = "merge" // resolves an update's conflicts, and is in no plan
)
