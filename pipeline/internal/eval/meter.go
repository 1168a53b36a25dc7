package eval

import (
	"context"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/model"
)

// Usage is what some calls cost. Tokens are those read and written.
type Usage struct {
	Calls  int `json:"calls"`
	Tokens int `json:"tokens"`
	// NewTokens leaves out what a server can have in its cache: the longest start that a prompt shares with an earlier one.
	// NewCharacters is the rest of each prompt.
	NewTokens     int `json:"new_tokens"`
	NewCharacters int `json:"new_characters"`
}

func (u *Usage) add(other Usage) {
	*u = Usage{u.Calls + other.Calls, u.Tokens + other.Tokens, u.NewTokens + other.NewTokens, u.NewCharacters + other.NewCharacters}
}

// meter stands between one attempt and the model server, and counts alike for every agent.
type meter struct {
	model.Server

	mu      sync.Mutex
	prompts []string
	usage   Usage
	// fault is the server's latest error, unless a call has worked since.
	fault error
}

func (m *meter) Chat(ctx context.Context, req model.Request, show func(model.Piece)) (model.Reply, error) {
	reply, err := m.Server.Chat(ctx, req, show)
	m.mu.Lock()
	defer m.mu.Unlock()
	if ctx.Err() == nil {
		m.fault = err
	}
	prompt, shared := render(req), 0
	for _, earlier := range m.prompts {
		shared = max(shared, commonStart(prompt, earlier))
	}
	m.prompts = append(m.prompts, prompt)
	m.usage.add(Usage{
		Calls: 1, Tokens: reply.Read + reply.Written,
		NewTokens: reply.Read*(len(prompt)-shared)/len(prompt) + reply.Written, NewCharacters: utf8.RuneCountInString(prompt[shared:]),
	})
	return reply, err
}

func (m *meter) Load(ctx context.Context, name string, window int, mayShrink bool) (model.Loaded, error) {
	loaded, err := m.Server.Load(ctx, name, window, mayShrink)
	m.mu.Lock()
	defer m.mu.Unlock()
	if ctx.Err() == nil {
		m.fault = err
	}
	return loaded, err
}

func (m *meter) total() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.usage
}

// failure is the server's error, if that is what ended the attempt.
func (m *meter) failure() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.fault
}

// render lays a chat out much as a model's template does.
func render(req model.Request) string {
	var prompt strings.Builder
	for _, message := range req.Messages() {
		prompt.WriteString("<" + message.Role + ">\n" + message.Content + "\n")
	}
	return prompt.String()
}

func commonStart(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
