package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/settings"
)

func serveOpenAI(t *testing.T, handler http.HandlerFunc) *Servers {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	s := settings.Default()
	s.Model, s.OpenAI = "openai:m", settings.OpenAI{URL: server.URL, APIKey: "secret-key"}
	return connect(t, s)
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }
func piece(s string) string        { return fmt.Sprintf(`{"choices":[{"delta":{"content":%q}}]}`, s) }
func finish(reason string) string {
	return fmt.Sprintf(`{"choices":[{"delta":{},"finish_reason":%q}]}`, reason)
}
func usage(read int) string {
	return fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":7}}`, read)
}

func TestOpenAIChat(t *testing.T) {
	for _, c := range []struct {
		name       string
		status     int
		body, want string
		tries      int
	}{
		{"counts come last", 200, events(piece("a"), piece("b"), finish("stop"), usage(5000), "[DONE]"), "{ab stop 5000 7 ", 1},
		{"CRLF, a comment, no counts", 200, ": ping\r\n\r\ndata:" + piece("a") + "\r\n\r\n" + events(finish("stop")), "{a stop 7558 1 ", 1},
		{"reasoning", 200, events(`{"choices":[{"delta":{"reasoning_content":"hm"}}]}`, piece("a"), finish("stop")), "{a stop 7558 2 ", 1},
		{"the begun text comes back", 200, events(piece("a.py\n"), piece("x"), finish("stop")), "{x stop 7558 1 ", 1},
		{"cut off", 200, events(piece("a"), finish("length"), usage(5000), "[DONE]"), "{a length 5000 7 ", 1},
		{"endless", 200, strings.Repeat(events(piece("again and ")), 400), " repetition ", 1},
		{"no ending", 200, events(piece("a"), "[DONE]"), "aborted before its end", 3},
		{"aborted", 200, events(piece("a"), finish("abort")), "aborted before its end", 3},
		{"an error in mid-stream", 200, events(piece("a"), `{"error":{"message":"out of memory"}}`), "failed (out of memory)", 3},
		{"truncated", 200, events(piece("a"), finish("stop"), usage(2050)), "read only 2050 tokens", 1},
		{"llama.cpp overflows", 400, `{"error":{"message":"request exceeds the available context size"}}`, "does not fit the context", 1},
		{"LM Studio overflows", 400, `{"error":"the context length is only 4096"}`, "does not fit the context", 1},
		{"vLLM overflows", 400, `{"message":"maximum context length is 4096"}`, "does not fit the context", 1},
		{"a wrong key", 401, `{"error":{"message":"bad key secret-key"}}`, "(bad key <key>): set PULLWRIGHT_OPENAI_API_KEY", 1},
		{"busy", 503, "", "503 Service Unavailable", 3},
		{"a redirect", 307, "", "307 Temporary Redirect", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			tries := 0
			client := serveOpenAI(t, func(w http.ResponseWriter, _ *http.Request) {
				tries++
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			})
			reply, err := client.Chat(t.Context(), Request{Model: "openai:m", User: strings.Repeat("word ", 4500), Begun: "a.py\n", MaxTokens: 1000}, ignore)
			if got := fmt.Sprintf("{%s %s %d %d %v", reply.Text, reply.Ending, reply.Read, reply.Written, err); !strings.Contains(got, c.want) || tries != c.tries {
				t.Errorf("after %d tries: %.300s\nwant, after %d: %s", tries, got, c.tries, c.want)
			}
		})
	}
}

func TestOpenAIRequest(t *testing.T) {
	var sent []string
	client := serveOpenAI(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if sent = append(sent, r.URL.Path+" "+r.Header.Get("Authorization")+" "+string(body)); strings.Contains(string(body), `"assistant"`) {
			http.Error(w, `{"error":"no prefill with this template"}`, http.StatusBadRequest)
			return
		}
		fmt.Fprint(w, events(piece("{}"), finish("stop")))
	})
	for range 2 {
		req := Request{Model: "openai:m:7b", Begun: "x", Schema: json.RawMessage(`{"z":1,"a":2}`), MaxTokens: 9}
		if reply, err := client.Chat(t.Context(), req, ignore); err != nil || reply.Text != "{}" {
			t.Fatal(reply, err)
		}
	}
	if len(sent) != 3 {
		t.Fatalf("a server that refuses a begun reply was called %d times, want 3", len(sent))
	}
	for _, want := range []string{"/v1/chat/completions Bearer secret-key ", `"model":"m:7b"`, `"temperature":0`, `"max_tokens":9`, `"schema":{"z":1,"a":2}`, `"include_usage":true`,
		`"presence_penalty":0`, `"repeat_penalty":1`, `"reasoning_effort":"none"`, `"enable_thinking":false`} {
		if !strings.Contains(sent[0], want) {
			t.Errorf("%s lacks %s", sent[0], want)
		}
	}
}

func TestOpenAIFacts(t *testing.T) {
	for want, routes := range map[string]map[string]string{
		" 2048 ":                 {"/v1/models": `{"data":[{"id":"x.gguf","owned_by":"llamacpp"}]}`, "/props": `{"default_generation_settings":{"n_ctx":2048}}`},
		" [off on] false":        {"/v1/models": `{"data":[{"id":"x.gguf","owned_by":"llamacpp"}]}`, "/props": `{"chat_template":"{% if enable_thinking %}"}`},
		" 4096 ":                 {"/v1/models": `{"data":[{"id":"m","max_model_len":4096}]}`},
		" 8192 ":                 {"/v1/models": `{"data":[{"id":"m"}]}`, "/api/v0/models": `{"data":[{"id":"m","loaded_context_length":8192}]}`},
		"{0 0 ":                  {"/v1/models": `{"data":[{"id":"m"}]}`},
		"that it has (openai:n)": {"/v1/models": `{"data":[{"id":"n"}]}`},
		"mostly ends in /v1":     {},
	} {
		client := serveOpenAI(t, func(w http.ResponseWriter, r *http.Request) {
			if routes[r.URL.Path] == "" {
				w.WriteHeader(http.StatusNotFound)
			}
			fmt.Fprint(w, routes[r.URL.Path])
		})
		if got := fmt.Sprint(client.Describe(t.Context(), "openai:m")); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRefusedFieldsAreLeftOut(t *testing.T) {
	for name, refusals := range map[string]map[string]string{
		"vLLM with a Mistral tokenizer": {
			"chat_template_kwargs": "chat_template is not supported for Mistral tokenizers.",
			"reasoning_effort":     "Kwargs ['reasoning_effort'] are not supported by `MistralCommonTokenizer.apply_chat_template`.",
		},
		"a hosted reasoning model": {
			"max_tokens":     "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
			"temperature":    "Unsupported value: 'temperature' does not support 0.2 with this model.",
			"repeat_penalty": "Unknown parameter: 'repeat_penalty'.",
		},
	} {
		var body map[string]any
		calls := 0
		client := serveOpenAI(t, func(w http.ResponseWriter, r *http.Request) {
			calls, body = calls+1, nil
			_ = json.NewDecoder(r.Body).Decode(&body)
			for field, message := range refusals {
				if _, sent := body[field]; sent {
					http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, message), http.StatusBadRequest)
					return
				}
			}
			fmt.Fprint(w, events(piece("a"), finish("stop")))
		})
		for range 2 {
			if reply, err := client.Chat(t.Context(), Request{Model: "openai:m", MaxTokens: 9, Seed: 1}, ignore); err != nil || reply.Text != "a" {
				t.Fatal(name, reply, err)
			}
		}
		if calls != len(refusals)+2 || body["seed"] != 1.0 || body["max_tokens"] != 9.0 && body["max_completion_tokens"] != 9.0 {
			t.Errorf("%s: %d calls, the last with %v", name, calls, body)
		}
	}
}

// LM Studio applies a schema to the thinking of Qwen3.5, and stops at its end.
func TestJSONInTheThinkingIsTheAnswer(t *testing.T) {
	for _, c := range []struct{ schema, thinking, ending, want string }{
		{"{}", `{"a":1}`, "stop", `{"a":1}`}, {"{}", `{"a":1}`, "length", ""}, {"", `{"a":1}`, "stop", ""}, {"{}", "Let me see", "stop", ""},
	} {
		client := serveOpenAI(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, events(fmt.Sprintf(`{"choices":[{"delta":{"reasoning_content":%q}}]}`, c.thinking), finish(c.ending)))
		})
		req := Request{Model: "openai:m", MaxTokens: 9}
		if c.schema != "" {
			req.Schema = json.RawMessage(c.schema)
		}
		if reply, err := client.Chat(t.Context(), req, ignore); err != nil || reply.Text != c.want {
			t.Errorf("%+v: %+v, %v", c, reply, err)
		}
	}
}
