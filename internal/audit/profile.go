package audit

import "github.com/pullwright/pullwright/internal/llm"

// Profile is how the run drove a model, from Record.Calls[FromCall] on. A model gets a second one only if the run
// was resumed with other settings or another server.
type Profile struct {
	llm.Profile
	FromCall int `json:"from_call"`
}
