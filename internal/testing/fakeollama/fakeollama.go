// Package fakeollama is a scripted Ollama server for tests. See parse for the script's form.
package fakeollama

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ollama/ollama/api"
)

// Server answers from a script. A model whose name starts with "missing" is absent until it is pulled,
// and one whose name starts with "small" has a context of 4,096 tokens.
type Server struct {
	*httptest.Server
	logDir string

	mu      sync.Mutex
	replies map[string][]reply
	counts  map[string]int
	pulled  map[string]bool
	log     string
	slots   chan struct{}
	last    string // the latest prompt
	unseen  int
	loaded  api.ProcessModelResponse
}

// Start listens on loopback. If logDir is set, call N of a role is kept there as ROLE-N.json and its messages as
// ROLE-N.txt, and the file "log" has a line "ROLE MODEL" for each call.
func Start(script, logDir string) *Server {
	s := &Server{logDir: logDir, replies: parse(script), counts: map[string]int{}, pulled: map[string]bool{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/version", s.version)
	mux.HandleFunc("GET /api/ps", s.running)
	mux.HandleFunc("POST /api/show", s.show)
	mux.HandleFunc("POST /api/pull", s.pull)
	mux.HandleFunc("POST /api/chat", s.chat)
	mux.HandleFunc("GET /v1/models", openAIModels)
	mux.HandleFunc("POST /v1/chat/completions", s.openAIChat)
	s.Server = httptest.NewServer(mux)
	return s
}

// Load replaces the replies that are left.
func (s *Server) Load(script string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = parse(script)
}

// Slots makes the server answer n calls at a time. The others wait.
func (s *Server) Slots(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.slots = make(chan struct{}, n)
}

// Unseen counts the bytes of all prompts, apart from the start that each shares with the one before it.
func (s *Server) Unseen() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unseen
}

// occupy waits for a slot.
func (s *Server) occupy() (leave func()) {
	s.mu.Lock()
	slots := s.slots
	s.mu.Unlock()
	if slots == nil {
		return func() {}
	}
	slots <- struct{}{}
	return func() { <-slots }
}

// Stop ends the server, with any reply that hangs.
func (s *Server) Stop() {
	s.CloseClientConnections()
	s.Close()
}

func send(w http.ResponseWriter, value any) bool {
	return json.NewEncoder(w).Encode(value) == nil && http.NewResponseController(w).Flush() == nil
}

func fail(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	send(w, map[string]string{"error": message})
}

func modelOf(r *http.Request) string {
	var req struct{ Model string }
	_ = json.NewDecoder(r.Body).Decode(&req) // a broken request names no model
	return req.Model
}

func (s *Server) pull(w http.ResponseWriter, r *http.Request) {
	model := modelOf(r)
	send(w, api.ProgressResponse{Status: "pulling manifest"})
	if strings.Contains(model, "nowhere") {
		send(w, map[string]string{"error": "pull model manifest: file does not exist"})
		return
	}
	for done := range int64(3) {
		send(w, api.ProgressResponse{Status: "pulling 0a1b", Digest: "sha256:0a1b", Total: 200 << 20, Completed: done * 100 << 20})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pulled[model] = true
	send(w, api.ProgressResponse{Status: "success"})
}

// render returns a chat as one text, and its newest user message.
func render(messages []api.Message) (prompt, newest string) {
	for _, message := range messages {
		prompt += "[" + message.Role + "]\n" + message.Content + "\n"
		if message.Role == "user" {
			newest = message.Content
		}
	}
	return prompt, newest
}

// next logs a call and takes its reply.
func (s *Server) next(role string, req api.ChatRequest, raw []byte) (reply, error) {
	prompt, newest := render(req.Messages)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[role]++
	shared := 0
	for shared < min(len(prompt), len(s.last)) && prompt[shared] == s.last[shared] {
		shared++
	}
	s.last, s.unseen = prompt, s.unseen+len(prompt)-shared
	s.log += role + " " + req.Model + "\n"
	if s.logDir != "" {
		name := fmt.Sprintf("%s-%d", role, s.counts[role])
		_ = os.MkdirAll(s.logDir, 0o755) // WriteFile reports what goes wrong
		for file, data := range map[string]string{name + ".json": string(raw), name + ".txt": prompt, "log": s.log} {
			if err := os.WriteFile(filepath.Join(s.logDir, file), []byte(data), 0o644); err != nil {
				return reply{}, err
			}
		}
	}
	queue := s.replies[role]
	i := slices.IndexFunc(queue, func(r reply) bool { return strings.Contains(prompt, r.when) && strings.Contains(newest, r.last) })
	switch {
	case i < 0 && defaults[role] != "":
		return reply{body: defaults[role]}, nil
	case i < 0 && role == "planner" && followUp.MatchString(prompt):
		return reply{body: "t1 | Revise | " + followUp.FindStringSubmatch(prompt)[1]}, nil
	case i < 0:
		return reply{}, fmt.Errorf("the script has no reply left for the %s", role)
	case !queue[i].has("always"):
		s.replies[role] = slices.Concat(queue[:i], queue[i+1:])
	}
	return queue[i], nil
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	var req api.ChatRequest
	raw, err := io.ReadAll(r.Body)
	if err = cmp.Or(err, json.Unmarshal(raw, &req)); err != nil {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	if s.load(w, req) {
		return
	}
	role := roleOf(req.Format)
	prompt, _ := render(req.Messages)
	defer s.occupy()()
	answer, err := s.next(role, req, raw)
	if err != nil {
		fail(w, http.StatusBadRequest, err.Error())
	} else if status, err := strconv.Atoi(answer.options["status"]); err == nil {
		fail(w, status, strings.TrimSpace(answer.body))
	} else {
		stream(w, r, answer, expand(role, answer), len(prompt)/4, req.Think.Bool())
	}
}

func stream(w http.ResponseWriter, r *http.Request, answer reply, body string, read int, thinks bool) {
	piece := func(text string) bool {
		return send(w, api.ChatResponse{Message: api.Message{Role: "assistant", Content: text}})
	}
	if delay, err := time.ParseDuration(answer.options["delay"]); err == nil {
		time.Sleep(delay)
	}
	if answer.has("hang") || answer.has("stall") && piece(body) {
		<-r.Context().Done()
		return
	}
	thought, _ := strconv.Atoi(answer.options["think"])
	if !thinks {
		thought = 0
	}
	for i := 0; i < thought && r.Context().Err() == nil; i++ {
		send(w, api.ChatResponse{Message: api.Message{Role: "assistant", Thinking: fmt.Sprintf("µ%c ", 'a'+i*i%1009%26)}})
	}
	for line := range strings.Lines(body) {
		piece(line)
	}
	for answer.has("endless") && r.Context().Err() == nil && piece(body+"\n") {
		continue
	}
	done := api.ChatResponse{Done: true, DoneReason: "stop"}
	done.PromptEvalCount, done.EvalCount = read, len(body)/4+thought
	done.PromptEvalDuration, _ = time.ParseDuration(answer.options["took"])
	if count, err := strconv.Atoi(answer.options["read"]); err == nil {
		done.PromptEvalCount = count
	}
	if answer.has("length") {
		done.DoneReason = "length"
	}
	if answer.has("error") {
		send(w, map[string]string{"error": "aborted"})
	} else if !answer.has("abort") {
		send(w, done)
	}
}
