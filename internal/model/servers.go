package model

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/pullwright/pullwright/internal/settings"
)

// OpenAIPrefix marks the name of a model on the server with OpenAI's API.
const OpenAIPrefix = "openai:"

// Servers is a Server that sends each call where its model's name says. It is safe for concurrent use.
type Servers struct {
	// Ollama is nil if no role uses it.
	Ollama *Ollama
	// SpeedDir, if set, is the folder that keeps each model's speed for the next run.
	SpeedDir string

	openAI *openAI
	mu     sync.Mutex
	facts  map[string]Facts
	// alwaysThinks holds the models that were seen to think when told not to.
	alwaysThinks map[string]bool
	slowest      map[string]float64
}

func onOpenAI(model string) bool { return strings.HasPrefix(model, OpenAIPrefix) }

// New makes the clients that the settings' models need. It sends nothing yet.
func New(s settings.Settings) (servers *Servers, err error) {
	servers = &Servers{facts: map[string]Facts{}, alwaysThinks: map[string]bool{}, slowest: map[string]float64{}}
	names := s.AllModels()
	if slices.ContainsFunc(names, func(name string) bool { return !onOpenAI(name) }) {
		servers.Ollama, err = newOllama(s)
	}
	if err == nil && slices.ContainsFunc(names, onOpenAI) {
		servers.openAI, err = newOpenAI(s)
	}
	return servers, err
}

// Private lists the hosts and secrets, which a record may not hold.
func (s *Servers) Private() (values []string) {
	if s.Ollama != nil {
		values = s.Ollama.private()
	}
	if s.openAI != nil {
		values = append(values, s.openAI.private()...)
	}
	return values
}

// client is one kind of server. Its Chat takes Request.Think as it is.
type client interface {
	Server
	Host() string
}

func (s *Servers) of(model string) client {
	if onOpenAI(model) {
		return s.openAI
	}
	return s.Ollama
}

// Describe asks the model's server, once.
func (s *Servers) Describe(ctx context.Context, model string) (Facts, error) {
	s.mu.Lock()
	facts, known := s.facts[model]
	s.mu.Unlock()
	if known {
		return facts, nil
	}
	facts, err := s.of(model).Describe(ctx, model)
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.facts[model] = facts
	}
	return facts, err
}

// Load is that of the model's server, with the speed that an earlier run measured.
func (s *Servers) Load(ctx context.Context, model string, window int, mayShrink bool) (Loaded, error) {
	loaded, err := s.of(model).Load(ctx, model, window, mayShrink)
	loaded.ReadRate = s.savedSpeed(model)
	return loaded, err
}

// Chat makes a call. If the model thinks and gives no answer, the call is made again without thinking. If it thinks
// although told not to, and so runs out of tokens, the call is made again with the budget for thinking.
func (s *Servers) Chat(ctx context.Context, req Request, show func(Piece)) (Reply, error) {
	level, least := cmp.Or(req.Think.Level, Off), cmp.Or(req.Think.Least, Off)
	var earlier Reply
	for again := false; ; again = true {
		try := req
		try.Think = Think{Level: level}
		s.mu.Lock()
		if level != Off || s.alwaysThinks[req.Model] {
			try.Think.Tokens = req.Think.Tokens
		}
		s.mu.Unlock()
		if level != least {
			try.Temperature = max(req.Temperature, req.Think.Temperature)
		}
		reply, err := s.of(req.Model).Chat(ctx, try, show)
		s.saveSpeed(req.Model, reply.ReadRate)
		switch {
		case err == nil && level != least && reply.Thought > 0 && strings.TrimSpace(reply.Text) == "":
			level = least
		case err == nil && try.Think.Tokens < req.Think.Tokens && reply.Ending == CutOff && reply.Thought > reply.Written/4:
			s.mu.Lock()
			s.alwaysThinks[req.Model] = true
			s.mu.Unlock()
		default:
			reply.addCost(earlier)
			reply.Think, reply.Temperature, reply.Overthought = level, try.Temperature, again
			return reply, err
		}
		earlier.addCost(reply)
	}
}
