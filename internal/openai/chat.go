package openai

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/pullwright/pullwright/internal/llm"
)

// endings has no entry for a reply that the server aborted or filtered.
var endings = map[string]string{"stop": llm.Complete, "length": llm.CutOff}

// Chat sends one request, and tries again where the fault may pass.
func (c *Client) Chat(ctx context.Context, req llm.Request, show func(llm.Piece)) (llm.Reply, error) {
	c.mu.Lock()
	if c.unbegun[req.Model] {
		req.Begun = ""
	}
	c.mu.Unlock()
	payload, err := json.Marshal(chatRequest(req))
	if err != nil {
		return llm.Reply{}, err
	}
	reply, err := llm.Stream{
		Limits: c.settings.Timeouts, Request: req, Show: show, Status: statusOf,
		Send: func(ctx context.Context, add func(llm.Chunk) error) error { return c.send(ctx, payload, add) },
	}.Read(ctx)
	if req.Begun != "" && statusOf(err) == http.StatusBadRequest && !llm.Overflows(err.Error()) {
		c.mu.Lock()
		c.unbegun[req.Model] = true
		c.mu.Unlock()
		return c.Chat(ctx, req, show)
	}
	if err != nil {
		return reply, c.explain(ctx, err, req.Model)
	}
	if err := llm.Truncated(req, reply); err != nil {
		return reply, fmt.Errorf("%w: start the server with a longer context, or lower limits.context_tokens to its size", err)
	}
	reply.Text = strings.TrimPrefix(reply.Text, req.Begun) // llama.cpp sends it back
	return reply, nil
}

func chatRequest(req llm.Request) map[string]any {
	body := map[string]any{
		"model": strings.TrimPrefix(req.Model, Prefix), "max_tokens": req.MaxTokens, "temperature": req.Temperature, "seed": req.Seed,
		"stream": true, "stream_options": map[string]bool{"include_usage": true},
		"chat_template_kwargs": map[string]bool{"enable_thinking": false},
	}
	if req.Begun != "" {
		body["continue_final_message"], body["add_generation_prompt"] = true, false // vLLM would start a new message
	}
	if len(req.Stop) > 0 {
		body["stop"] = req.Stop
	}
	if req.Schema != nil {
		body["response_format"] = map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "reply", "strict": true, "schema": req.Schema}}
	}
	body["messages"] = req.Messages()
	return body
}

// streamed is one event of a reply. The counts come last, in an event with no choices.
type streamed struct {
	Choices []struct {
		Delta struct {
			Content          string `json:"content"`
			Reasoning        string `json:"reasoning"`
			ReasoningContent string `json:"reasoning_content"`
		}
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		Read    int `json:"prompt_tokens"`
		Written int `json:"completion_tokens"`
	}
	Error any
}

func (c *Client) send(ctx context.Context, payload []byte, add func(llm.Chunk) error) error {
	body, err := c.open(ctx, http.MethodPost, c.address.JoinPath("chat", "completions"), payload)
	if err != nil {
		return err
	}
	defer body.Close()
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxBodyBytes)
	for lines.Scan() {
		field, data, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		data = bytes.TrimSpace(data)
		var event streamed
		switch {
		case string(field) == "error":
			return refusal{message: messageOf(data)}
		case string(field) != "data" || len(data) == 0:
			continue
		case string(data) == "[DONE]":
			return nil
		case json.Unmarshal(data, &event) != nil || event.Error != nil:
			return refusal{message: messageOf(data)}
		}
		chunk := llm.Chunk{Read: event.Usage.Read, Written: event.Usage.Written}
		if len(event.Choices) > 0 {
			choice := event.Choices[0]
			chunk.Text, chunk.Ending = choice.Delta.Content, endings[choice.FinishReason]
			chunk.Thinking = cmp.Or(choice.Delta.ReasoningContent, choice.Delta.Reasoning)
		}
		if err := add(chunk); err != nil {
			return err
		}
	}
	return lines.Err()
}
