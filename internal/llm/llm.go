// Package llm is the little that a run needs from a model server: text in, text out.
package llm

import (
	"context"
	"encoding/json"

	"github.com/pullwright/pullwright/internal/text"
)

// Server answers prompts.
type Server interface {
	// Describe says what the server knows of a model. It loads nothing.
	Describe(ctx context.Context, model string) (Facts, error)
	// Fit returns the largest context, up to window tokens, in which the model runs well. It may load the model.
	Fit(ctx context.Context, model string, window int) (Fitted, error)
	// Chat streams one reply through show. A reply that was cut off is a Reply, not an error.
	// With an error, the Reply still has the counts of what the call cost.
	Chat(ctx context.Context, req Request, show func(Piece)) (Reply, error)
}

// Fitted is the result of Server.Fit. Why is set if Window is less than was asked for.
type Fitted struct {
	Window int
	Why    string
	OnCPU  bool
}

// Turn is one exchange of a conversation: what the model wrote, and what it was told next.
type Turn struct{ Reply, Answer string }

// Request is one call. Turns follow User. Begun, if set, is the start of the reply, for the model to continue.
// The reply ends before any text of Stop.
type Request struct {
	Model       string
	Window      int
	System      string
	User        string
	Turns       []Turn
	Begun       string
	Stop        []string
	Schema      json.RawMessage
	Temperature float64
	Seed        int
	MaxTokens   int
}

// Message is one message of a chat.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Messages is the request as a chat.
func (r Request) Messages() []Message {
	messages := []Message{{"system", r.System}, {"user", r.User}}
	for _, turn := range r.Turns {
		messages = append(messages, Message{"assistant", turn.Reply}, Message{"user", turn.Answer})
	}
	if r.Begun != "" {
		messages = append(messages, Message{"assistant", r.Begun})
	}
	return messages
}

// A chat template adds its own marks, once and for each message.
const (
	templateTokens = 32
	messageTokens  = 8
)

// Estimate is about how many tokens the server will read.
func (r Request) Estimate() int {
	tokens := templateTokens
	for _, message := range r.Messages() {
		tokens += messageTokens + text.Tokens(message.Content)
	}
	return tokens
}

// Piece is about one token of a streamed reply.
type Piece struct {
	Text string
	// Thought is set, and Text is empty, for a token of the model's thinking.
	Thought bool
}

// Reply is what the model wrote, without Request.Begun.
type Reply struct {
	Text          string
	Ending        string
	Read, Written int
	// Estimated is set if the counts are not the server's own, which it gives only at a reply's end.
	Estimated bool
}

// The values of Reply.Ending. Only a Complete reply may be used.
const (
	Complete  = "stop"
	CutOff    = "length"
	Repeating = "repetition"
)
