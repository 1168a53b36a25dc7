package fakeollama

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/ollama/ollama/api"
)

// openAIModels lists the one model that is served under /v1.
func openAIModels(w http.ResponseWriter, _ *http.Request) {
	send(w, map[string]any{"data": []any{map[string]any{"id": "served", "max_model_len": 8192}}})
}

// openAIChat answers from the same script as chat. Of a reply's options it knows only `length`.
func (s *Server) openAIChat(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Model    string
		Messages []api.Message
		Format   json.RawMessage `json:"response_format"`
	}
	raw, err := io.ReadAll(r.Body)
	if err = cmp.Or(err, json.Unmarshal(raw, &req)); err != nil {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	role := roleOf(req.Format)
	answer, err := s.next(role, api.ChatRequest{Model: "/v1 " + req.Model, Messages: req.Messages}, raw)
	if err != nil {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	body, reason := expand(role, answer), "stop"
	if answer.has("length") {
		reason = "length"
	}
	content, _ := json.Marshal(body) // a string
	fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%s},\"finish_reason\":%q}]}\n\n", content, reason)
	fmt.Fprintf(w, "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":%d,\"completion_tokens\":%d}}\n\ndata: [DONE]\n\n", len(raw)/4, len(body)/4)
}
