// Package llm is the little that a run needs from a model server: text in, text out.
package llm

import (
	"context"
	"encoding/json"
)

// Server answers prompts.
type Server interface {
	// Window is the context size that every call to the model uses, in tokens.
	Window(ctx context.Context, model string) (int, error)
	// Chat streams one reply through onText. A reply that was cut off is a Reply, not an error.
	Chat(ctx context.Context, req Request, onText func(string)) (Reply, error)
}

// Request is one call. Begun, if set, is the start of the reply, for the model to continue.
// The reply ends before any text of Stop, of which some servers take only four.
type Request struct {
	Model       string
	System      string
	User        string
	Begun       string
	Stop        []string
	Schema      json.RawMessage
	Temperature float64
	Seed        int
	MaxTokens   int
}

// Reply is what the model wrote, without Request.Begun.
type Reply struct {
	Text          string
	Ending        string
	Read, Written int
}

// The values of Reply.Ending. Only a Complete reply may be used.
const (
	Complete  = "stop"
	CutOff    = "length"
	Repeating = "repetition"
)
