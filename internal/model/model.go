// Package model talks to model servers: Ollama, and those with OpenAI's chat API. It also decides, from what a server
// says of a model and from the settings, how that model is driven.
package model

import (
	"context"
	"encoding/json"

	"github.com/pullwright/pullwright/internal/text"
)

// Server answers prompts.
type Server interface {
	// Describe says what the server knows of a model. It loads nothing.
	Describe(ctx context.Context, model string) (Facts, error)
	// Load loads a model with a context of window tokens. With mayShrink, it takes a smaller one if that does not fit.
	Load(ctx context.Context, model string, window int, mayShrink bool) (Loaded, error)
	// Chat streams one reply through show. A reply that was cut off is a Reply, not an error.
	// With an error, the Reply still has the counts of what the call cost.
	Chat(ctx context.Context, req Request, show func(Piece)) (Reply, error)
}

// Loaded is how a model runs.
type Loaded struct {
	Window int
	// Why is set if Window is less than was asked for.
	Why   string
	OnCPU bool
	// ReadRate is how many tokens a second the model read in an earlier run, or 0.
	ReadRate float64
}

// Turn is one exchange of a conversation: what the model wrote, and what it was told next.
type Turn struct{ Reply, Answer string }

// Request is one call.
type Request struct {
	Model  string
	Window int
	System string
	User   string
	// Turns follow User. Begun, if set, is the start of the reply, for the model to continue.
	Turns []Turn
	Begun string
	// Stop ends the reply before any of these texts.
	Stop        []string
	Schema      json.RawMessage
	Temperature float64
	Seed        int
	// Penalty discourages tokens that the reply already has. It also discourages copying code.
	Penalty bool
	// MaxTokens caps the reply, without its thinking.
	MaxTokens int
	Think     Think
}

// Think is how a call thinks. The zero value does not.
type Think struct {
	// Level is asked for first, and Least if the model then gives no answer. "" is Off.
	Level, Least string
	// Tokens is the budget for thinking.
	Tokens int
	// Temperature is the lowest that is used while Level is above Least.
	Temperature float64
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

// serverStop is the stop list for the server, which would also apply it to the thinking.
func (r Request) serverStop() []string {
	if r.Think.Tokens > 0 {
		return nil
	}
	return r.Stop
}

// penalties are always sent, since a server otherwise applies the model's own.
func (r Request) penalties() (presence, repeat float64) {
	if r.Penalty {
		return 1, 1.1
	}
	return 0, 1
}

// Piece is about one token of a streamed reply.
type Piece struct {
	Text string
	// Thought is set, and Text is empty, for a token of the model's thinking.
	Thought bool
}

// Reply is what the model wrote, without Request.Begun. Thinking is left out, but for a block in think tags, whose end
// only a reader of code blocks can tell for sure.
type Reply struct {
	Text   string
	Ending string
	// Think and Temperature are those of the try that gave the text.
	Think       string
	Temperature float64
	// Overthought is set if an earlier try ended in its thinking.
	Overthought bool
	// Read and Written count the tokens of all tries, and Written includes Thought. Estimated is set if they are not
	// all the server's own counts, which it gives only at a reply's end.
	Read, Written, Thought int
	Estimated              bool
	// Prompt is the server's count of the prompt's tokens, and ReadRate how many of them it read a second. Either may be 0.
	Prompt   int
	ReadRate float64
}

// addCost counts an earlier try of the same call.
func (r *Reply) addCost(try Reply) {
	r.Read, r.Written, r.Thought, r.Estimated = r.Read+try.Read, r.Written+try.Written, r.Thought+try.Thought, r.Estimated || try.Estimated
}

// The values of Reply.Ending. Only a Complete reply may be used.
const (
	Complete  = "stop"
	CutOff    = "length"
	Repeating = "repetition"
)
