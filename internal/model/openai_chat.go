package model

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/lazy"
)

// openAIEndings has no entry for a reply that the server aborted or filtered.
var openAIEndings = map[string]string{"stop": Complete, "length": CutOff}

// begunField stands for the whole of a begun reply: this field, its companion and the last message.
const begunField = "continue_final_message"

// Chat sends one request, and tries again where the fault may pass. A field that the server refuses is left out, and
// once that has helped it stays out.
func (o *openAI) Chat(ctx context.Context, req Request, show func(Piece)) (Reply, error) {
	o.mu.Lock()
	refused := slices.Clone(o.refused[req.Model])
	o.mu.Unlock()
	for {
		if slices.Contains(refused, begunField) {
			req.Begun = ""
		}
		body := openAIRequest(req, refused)
		payload, err := json.Marshal(body)
		if err != nil {
			return Reply{}, err
		}
		reply, err := stream{
			limits: o.timeouts, request: req, show: show,
			send: func(ctx context.Context, add func(chunk) error) error { return o.send(ctx, payload, add) },
		}.read(ctx)
		if field := refusedField(err, body); field != "" {
			refused = append(refused, field)
			continue
		}
		if err != nil {
			return reply, o.explain(ctx, err, req.Model)
		}
		o.mu.Lock()
		o.refused[req.Model] = refused
		o.mu.Unlock()
		if err := truncated(req, reply); err != nil {
			return reply, fmt.Errorf("%w: start the server with a longer context, or lower limits.context_tokens to its size", err)
		}
		return reply, nil
	}
}

func openAIRequest(req Request, refused []string) map[string]any {
	presence, repeat := req.penalties()
	template := map[string]any{"enable_thinking": req.Think.Level != Off}
	body := map[string]any{
		"model": strings.TrimPrefix(req.Model, OpenAIPrefix), "messages": req.Messages(), "max_tokens": req.MaxTokens + req.Think.Tokens,
		"stream": true, "stream_options": map[string]bool{"include_usage": true}, "chat_template_kwargs": template,
		"temperature": req.Temperature, "seed": req.Seed, "presence_penalty": presence, "frequency_penalty": 0,
		"repeat_penalty": repeat, "repetition_penalty": repeat, // the second is vLLM's name
	}
	// llama.cpp and vLLM take the level from the template's variables, and LM Studio only from reasoning_effort.
	if req.Think.Level == Off {
		body["reasoning_effort"] = "none"
	} else if req.Think.Level != On {
		body["reasoning_effort"], template["reasoning_effort"] = req.Think.Level, req.Think.Level
	}
	if req.Begun != "" {
		body[begunField], body["add_generation_prompt"] = true, false // vLLM would start a new message
	}
	if stop := req.serverStop(); len(stop) > 0 {
		body["stop"] = stop
	}
	if req.Schema != nil {
		body["response_format"] = map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "reply", "strict": true, "schema": req.Schema}}
	}
	if slices.Contains(refused, "max_tokens") {
		body["max_completion_tokens"] = body["max_tokens"]
	}
	for _, field := range refused {
		delete(body, field)
	}
	return body
}

var (
	fieldName = lazy.MustCompile(`[a-z_]+`)
	// otherNames are the words that servers use for a field.
	otherNames = map[string]string{
		"chat_template": "chat_template_kwargs", "enable_thinking": "chat_template_kwargs", "include_usage": "stream_options",
		"prefill": begunField, "add_generation_prompt": begunField,
	}
	neededFields = []string{"model", "messages", "stream", "max_completion_tokens"}
)

// refusedField returns the first field of the body that a server's refusal names, if the call can do without it.
// A template that cannot continue a reply says so in words of its own, so that is the guess where none is named.
func refusedField(err error, body map[string]any) string {
	refused, _ := errors.AsType[refusal](err)
	if refused.status != http.StatusBadRequest && refused.status != http.StatusUnprocessableEntity || overflows.MatchString(refused.message) {
		return ""
	}
	for _, word := range append(fieldName.FindAllString(strings.ToLower(refused.message), -1), begunField) {
		field := cmp.Or(otherNames[word], word)
		if _, sent := body[field]; sent && !slices.Contains(neededFields, field) {
			return field
		}
	}
	return ""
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
	// Timings are llama.cpp's, and leave out cached tokens.
	Timings struct {
		Read         int     `json:"prompt_n"`
		Milliseconds float64 `json:"prompt_ms"`
	}
	Error any
}

func (o *openAI) send(ctx context.Context, payload []byte, add func(chunk) error) error {
	body, err := o.open(ctx, http.MethodPost, o.address.JoinPath("chat", "completions"), payload)
	if err != nil {
		return err
	}
	defer body.Close()
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxLineBytes)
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
		took := time.Duration(event.Timings.Milliseconds * float64(time.Millisecond))
		next := chunk{read: event.Usage.Read, written: event.Usage.Written, readRate: readRate(event.Timings.Read, took)}
		if len(event.Choices) > 0 {
			choice := event.Choices[0]
			next.text, next.ending = choice.Delta.Content, openAIEndings[choice.FinishReason]
			next.thinking = cmp.Or(choice.Delta.ReasoningContent, choice.Delta.Reasoning)
		}
		if err := add(next); err != nil {
			return err
		}
	}
	return lines.Err()
}
