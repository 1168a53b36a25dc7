// Package event is the stream through which a run tells its readers what it is doing.
// Events arrive in order on the run's goroutine; a reader that keeps data must copy it.
package event

import "github.com/pullwright/pullwright/internal/record"

// Event is one of the types below.
type Event interface{ isEvent() }

type base struct{}

func (base) isEvent() {}

// Begun comes just before a new run is first saved. What is stored for the run then is there even if that save is its last.
type Begun struct {
	base
	RunID string
}

// Saved follows every step, with the record as it now stands under its ref.
type Saved struct {
	base
	Record *record.Record
}

// Notice is something that the user should know.
type Notice struct {
	base
	Text string
}

// Working names what the run is waiting for. Model is set while that is a model.
type Working struct {
	base
	What  string
	Model string
}

// Status is Working for a step that is too slight for a line of its own in a log.
type Status struct {
	base
	Text, Model string
}

// Progress is a finished step of an evaluation.
type Progress struct {
	base
	Text string
}

// Streamed is one piece of a model's reply, about a token. A token of its thinking has Thought set, and no text.
type Streamed struct {
	base
	Text    string
	Thought bool
}

// Called is a finished model call.
type Called struct {
	base
	What string
	Call record.Call
}

// Pulling is the progress of a model's download.
type Pulling struct {
	base
	Model       string
	Status      string
	Done, Total int64
}

// Judged is a finished round of refinement.
type Judged struct {
	base
	Round *record.Round
}

// BreakerMoved is a change of the circuit breaker's state.
type BreakerMoved struct {
	base
	Breaker record.Breaker
}

// Planned is a finished plan.
type Planned struct {
	base
	Plan *record.Plan
}

// Looked is a look-up that was answered.
type Looked struct {
	base
	Look record.Look
}

// Attempted is a finished attempt at a task.
type Attempted struct {
	base
	TaskID  string
	Attempt *record.Attempt
}

// TaskEnded is a task's last word.
type TaskEnded struct {
	base
	Result *record.Result
}
