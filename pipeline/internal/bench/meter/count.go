// Package meter is a proxy in front of Ollama that holds every agent to the same limits and counts its tokens.
package meter

import (
	"math"
	"strings"
)

// defaultBytesPerToken turns a prompt's size into tokens where the server counted no prompt of the attempt.
const defaultBytesPerToken = 3.3

// Usage is what some calls cost.
type Usage struct {
	Calls     int     `json:"calls"`
	Read      int     `json:"read"`
	Uncached  int     `json:"read_outside_cache"`
	Written   int     `json:"written"`
	Seconds   float64 `json:"model_seconds"`
	Estimated int     `json:"estimated_calls"` // that ended without the server's counts
}

// Spent is what budgets and comparisons count: the tokens that the server had to work on.
func (u Usage) Spent() int { return u.Uncached + u.Written }

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.Calls += other.Calls
	u.Read += other.Read
	u.Uncached += other.Uncached
	u.Written += other.Written
	u.Seconds += other.Seconds
	u.Estimated += other.Estimated
}

// Call is one request that the model worked on.
type Call struct {
	Usage
	Reply       string `json:"reply"`
	PromptBytes int    `json:"prompt_bytes"`
	CachedBytes int    `json:"cached_bytes"`
}

// Total adds calls up.
func Total(calls []Call) (total Usage) {
	for _, call := range calls {
		total.Add(call.Usage)
	}
	return total
}

// settle fills in what the server does not report: the tokens of a prompt whose client hung up, at the ratio of
// the other prompts, and the tokens outside the cache. The server always reads a prompt's last token again.
func settle(calls []Call) {
	bytes, tokens := 0, 0
	for _, call := range calls {
		if call.Estimated == 0 {
			bytes, tokens = bytes+call.PromptBytes, tokens+call.Read
		}
	}
	ratio := defaultBytesPerToken
	if tokens > 0 {
		ratio = float64(bytes) / float64(tokens)
	}
	for i := range calls {
		call := &calls[i]
		if call.Estimated > 0 {
			call.Read = int(math.Round(float64(call.PromptBytes) / ratio))
		}
		fresh := float64(call.PromptBytes-call.CachedBytes) / float64(max(call.PromptBytes, 1))
		call.Uncached = min(call.Read, max(1, int(math.Round(fresh*float64(call.Read)))))
	}
}

// Message is one turn of a chat.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// render lays a chat out much as a model's template does, so that the reply follows on directly.
func render(messages []Message) string {
	if n := len(messages); n == 0 || messages[n-1].Role != "assistant" {
		messages = append(messages[:n:n], Message{Role: "assistant"})
	}
	turns := make([]string, len(messages))
	for i, m := range messages {
		turns[i] = "<|" + m.Role + "|>\n" + m.Content
	}
	return strings.Join(turns, "<|end|>\n")
}

func commonStart(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
