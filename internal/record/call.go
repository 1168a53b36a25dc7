package record

import (
	"time"

	"github.com/pullwright/pullwright/internal/model"
)

// Call is one finished model call. Its key is unique in the run, and a recorded key is never asked again.
type Call struct {
	Key         string  `json:"key"`
	Role        string  `json:"role"`
	Model       string  `json:"model"`
	Temperature float64 `json:"temperature"`
	Seed        int     `json:"seed"`
	Window      int     `json:"context_tokens,omitempty"`
	Penalty     bool    `json:"penalty,omitempty"`
	// Think is the level of thinking, unless that was off. Overthought is set if a first try ended in its thinking.
	Think       string `json:"think,omitempty"`
	Overthought bool   `json:"overthought,omitempty"`
	PromptHash  string `json:"prompt_sha256"`
	Reply       string `json:"reply"`
	Ending      string `json:"ending"`
	Tokens      Tokens `json:"tokens"`
	// TokenRatio is the server's count of the prompt, divided by our estimate.
	TokenRatio float64   `json:"token_ratio,omitempty"`
	At         time.Time `json:"at"`
	Seconds    float64   `json:"seconds"`
}

// Tokens are the server's own counts, unless Estimated is set: it gives none for a reply that we cut off.
type Tokens struct {
	Read    int `json:"read"`
	Written int `json:"written"`
	// Thinking is the part of Written that the model thought, counted by us.
	Thinking  int  `json:"thinking,omitempty"`
	Estimated bool `json:"estimated,omitempty"`
}

// Add counts the cost of a call.
func (t *Tokens) Add(reply model.Reply) {
	*t = Tokens{t.Read + reply.Read, t.Written + reply.Written, t.Thinking + reply.Thought, t.Estimated || reply.Estimated}
}

// Profile is how the run drove a model, from Record.Calls[FromCall] on. A model gets a second one only if the run
// was resumed with other settings or another server.
type Profile struct {
	model.Profile
	FromCall int `json:"from_call"`
}
