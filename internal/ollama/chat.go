package ollama

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"github.com/pullwright/pullwright/internal/llm"
)

// keepAlive keeps the model loaded while a long test suite runs between two calls.
const keepAlive = 30 * time.Minute

// endings has no entry for a reply that the server ended to load or unload a model.
var endings = map[string]string{"length": llm.CutOff, "stop": llm.Complete, "": llm.Complete}

// Chat sends one request, and tries again where the fault may pass.
func (c *Client) Chat(ctx context.Context, req llm.Request, show func(llm.Piece)) (llm.Reply, error) {
	reply, err := llm.Stream{
		Limits: c.settings.Timeouts, Request: req, Show: show, Status: statusOf,
		Send: func(ctx context.Context, add func(llm.Chunk) error) error {
			return c.send(ctx, chatRequest(req), add)
		},
	}.Read(ctx)
	if errors.Is(err, llm.ErrTimeout) {
		return reply, err
	} else if err != nil {
		return reply, c.explain(ctx, err, req.Model)
	}
	// An older server ignores truncate:false.
	if err := llm.Truncated(req, reply); err != nil && c.countsCachedTokens() {
		return reply, fmt.Errorf("%w: update Ollama, or lower limits.context_tokens to the size that it allows", err)
	}
	return reply, nil
}

// chatRequest turns truncation off: by default the server silently drops the start of a long prompt.
func chatRequest(req llm.Request) *api.ChatRequest {
	var messages []api.Message
	for _, m := range req.Messages() {
		messages = append(messages, api.Message{Role: m.Role, Content: m.Content})
	}
	options := map[string]any{"num_ctx": req.Window, "num_predict": req.MaxTokens, "temperature": req.Temperature, "seed": req.Seed}
	if len(req.Stop) > 0 { // an empty list would also replace the model's own
		options["stop"] = req.Stop
	}
	return &api.ChatRequest{
		Model:     req.Model,
		Messages:  messages,
		Format:    req.Schema,
		Stream:    new(true),
		Truncate:  new(false),
		Shift:     new(false),
		Think:     &api.ThinkValue{Value: false},
		KeepAlive: &api.Duration{Duration: keepAlive},
		Options:   options,
	}
}

func (c *Client) send(ctx context.Context, req *api.ChatRequest, add func(llm.Chunk) error) error {
	err := c.stream(ctx, req, func(got api.ChatResponse) error {
		chunk := llm.Chunk{Text: got.Message.Content, Thinking: got.Message.Thinking}
		if got.Done {
			chunk.Ending, chunk.Read, chunk.Written = endings[got.DoneReason], got.PromptEvalCount, got.EvalCount
		}
		return add(chunk)
	})
	if err != nil && strings.Contains(err.Error(), "token repeat limit") {
		return add(llm.Chunk{Ending: llm.Repeating})
	}
	return err
}
