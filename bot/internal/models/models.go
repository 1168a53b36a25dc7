// Package models sends each call to the server that its model's name selects.
package models

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/llm"
	"github.com/pullwright/pullwright/internal/ollama"
	"github.com/pullwright/pullwright/internal/openai"
	"github.com/pullwright/pullwright/internal/settings"
)

// Servers is an llm.Server, safe for concurrent use. A server that no role uses is nil.
type Servers struct {
	Ollama *ollama.Client
	openAI *openai.Client
	names  []string
}

// OnOllama reports whether a model is Ollama's.
func OnOllama(model string) bool { return !strings.HasPrefix(model, openai.Prefix) }

// New makes the clients that the settings' models need. It sends nothing yet.
func New(s settings.Settings) (servers *Servers, err error) {
	servers = &Servers{names: s.AllModels()}
	if slices.ContainsFunc(servers.names, OnOllama) {
		servers.Ollama, err = ollama.New(s)
	}
	if err == nil && slices.ContainsFunc(servers.names, func(name string) bool { return !OnOllama(name) }) {
		servers.openAI, err = openai.New(s)
	}
	return servers, err
}

// Private lists the hosts and keys, which a record may not hold.
func (s *Servers) Private() (values []string) {
	if s.Ollama != nil {
		values = s.Ollama.Names()
	}
	if s.openAI != nil {
		values = append(values, s.openAI.Private()...)
	}
	return values
}

func (s *Servers) of(model string) llm.Server {
	if OnOllama(model) {
		return s.Ollama
	}
	return s.openAI
}

// Describe is that of the model's server.
func (s *Servers) Describe(ctx context.Context, model string) (llm.Facts, error) {
	return s.of(model).Describe(ctx, model)
}

// Fit is that of the model's server.
func (s *Servers) Fit(ctx context.Context, model string, window int) (llm.Fitted, error) {
	return s.of(model).Fit(ctx, model, window)
}

// Chat is that of the model's server.
func (s *Servers) Chat(ctx context.Context, req llm.Request, show func(llm.Piece)) (llm.Reply, error) {
	return s.of(req.Model).Chat(ctx, req, show)
}

// Ensure makes sure that every model is there. Ollama gets a missing one if mayPull, which may be nil, agrees.
func (s *Servers) Ensure(ctx context.Context, mayPull func(context.Context, string) bool, emit func(event.Event)) error {
	for _, model := range s.names {
		_, err := s.Describe(ctx, model)
		if errors.Is(err, ollama.ErrMissingModel) && mayPull != nil && mayPull(ctx, model) {
			err = s.Ollama.Pull(ctx, model, func(status string, done, total int64) {
				emit(event.Pulling{Model: model, Status: status, Done: done, Total: total})
			})
			if err == nil {
				_, err = s.Describe(ctx, model)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
