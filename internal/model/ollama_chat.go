package model

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
)

// keepAlive keeps the model loaded while a long test suite runs between two calls.
const keepAlive = 30 * time.Minute

// ollamaEndings has no entry for a reply that the server ended to load or unload a model.
var ollamaEndings = map[string]string{"length": CutOff, "stop": Complete, "": Complete}

// Chat sends one request, and tries again where the fault may pass.
func (o *Ollama) Chat(ctx context.Context, req Request, show func(Piece)) (Reply, error) {
	reply, err := stream{
		limits: o.settings.Timeouts, request: req, show: show,
		send: func(ctx context.Context, add func(chunk) error) error { return o.send(ctx, ollamaRequest(req), add) },
	}.read(ctx)
	if err != nil {
		return reply, o.explain(ctx, err, req.Model)
	}
	if o.knownVersion() == "0.30.0" { // it leaves cached tokens out of the count
		reply.Prompt = 0
	}
	if err := truncated(req, reply); err != nil { // an older server ignores truncate:false
		return reply, fmt.Errorf("%w: update Ollama, or lower limits.context_tokens to the size that it allows", err)
	}
	return reply, nil
}

// loadRequest has the fields that make the server load the model again if they change.
// It turns truncation off: by default the server silently drops the start of a long prompt.
func loadRequest(name string, window int) *api.ChatRequest {
	return &api.ChatRequest{
		Model: name, Messages: []api.Message{}, Stream: new(true), Truncate: new(false), Shift: new(false),
		KeepAlive: &api.Duration{Duration: keepAlive}, Options: map[string]any{"num_ctx": window},
	}
}

func ollamaRequest(req Request) *api.ChatRequest {
	chat := loadRequest(req.Model, req.Window)
	for _, m := range req.Messages() {
		chat.Messages = append(chat.Messages, api.Message{Role: m.Role, Content: m.Content})
	}
	chat.Format, chat.Think = req.Schema, &api.ThinkValue{Value: thinkValue(req.Think.Level)}
	presence, repeat := req.penalties()
	maps.Copy(chat.Options, map[string]any{
		"num_predict": req.MaxTokens + req.Think.Tokens, "temperature": req.Temperature, "seed": req.Seed,
		"presence_penalty": presence, "frequency_penalty": 0, "repeat_penalty": repeat,
	})
	if stop := req.serverStop(); len(stop) > 0 { // an empty list would also replace the model's own
		chat.Options["stop"] = stop
	}
	return chat
}

func (o *Ollama) send(ctx context.Context, req *api.ChatRequest, add func(chunk) error) error {
	err := o.api.Chat(ctx, req, func(got api.ChatResponse) error {
		next := chunk{text: got.Message.Content, thinking: got.Message.Thinking}
		if got.Done {
			next.ending, next.read, next.written = ollamaEndings[got.DoneReason], got.PromptEvalCount, got.EvalCount
			fresh := got.PromptEvalCount
			if got.PromptEvalCachedCount != nil {
				fresh -= *got.PromptEvalCachedCount
			}
			next.readRate = readRate(fresh, got.PromptEvalDuration)
		}
		return add(next)
	})
	if err != nil && strings.Contains(err.Error(), "token repeat limit") {
		return add(chunk{ending: Repeating})
	}
	return err
}
