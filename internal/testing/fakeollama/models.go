package fakeollama

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/ollama/ollama/api"
)

// described returns the script's line about a model. It needs s.mu.
func (s *Server) described(model string) reply {
	for _, line := range s.replies["model"] {
		if cmp.Or(line.options["name"], model) == model {
			return line
		}
	}
	return reply{}
}

func (s *Server) version(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	send(w, map[string]string{"version": cmp.Or(s.described("").options["version"], "0.24.0")})
}

func (s *Server) show(w http.ResponseWriter, r *http.Request) {
	model, window := modelOf(r), 131072
	s.mu.Lock()
	defer s.mu.Unlock()
	if strings.HasPrefix(model, "missing") && !s.pulled[model] {
		fail(w, http.StatusNotFound, fmt.Sprintf("model '%s' not found", model))
		return
	}
	if strings.HasPrefix(model, "small") {
		window = 4096
	}
	about := s.described(model)
	billions, _ := strconv.ParseFloat(strings.TrimSuffix(cmp.Or(about.options["size"], "9B"), "B"), 64) // 0 is unknown
	family, capabilities, modelfile := cmp.Or(about.options["family"], "llama"), []string{"completion"}, "FROM weights\n"
	if about.has("thinks") {
		capabilities = append(capabilities, "thinking")
	}
	if about.has("renderer") {
		modelfile += "RENDERER " + about.options["renderer"] + "\n"
	}
	send(w, map[string]any{
		"capabilities": capabilities, "modelfile": modelfile, "template": "{{ .Prompt }}", "details": map[string]string{"family": family},
		"model_info": map[string]any{"general.architecture": family, "general.parameter_count": int64(billions * 1e9), family + ".context_length": window},
	})
}

// load does what Ollama does before it answers a chat. It reports whether that was the whole answer.
func (s *Server) load(w http.ResponseWriter, req api.ChatRequest) (answered bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	about := s.described(req.Model)
	window, _ := req.Options["num_ctx"].(float64)
	past := func(option string) bool {
		most, err := strconv.ParseFloat(about.options[option], 64)
		return err == nil && window > most
	}
	switch {
	case req.Think.Bool() && !about.has("thinks"):
		fail(w, http.StatusBadRequest, fmt.Sprintf("%q does not support thinking", req.Model))
		return true
	case past("loads"):
		fail(w, http.StatusInternalServerError, "llama-server process has terminated: cudaMalloc failed: out of memory")
		return true
	}
	s.loaded = api.ProcessModelResponse{Name: req.Model, Model: req.Model, Size: 8 << 30, ContextLength: int(window)}
	if past("gpu") {
		s.loaded.SizeVRAM = 6 << 30
	} else if about.has("gpu") {
		s.loaded.SizeVRAM = s.loaded.Size
	}
	if len(req.Messages) == 0 {
		send(w, api.ChatResponse{Done: true, DoneReason: "load"})
	}
	return len(req.Messages) == 0
}

func (s *Server) running(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	send(w, api.ProcessResponse{Models: []api.ProcessModelResponse{s.loaded}})
}
