// Package models gets the model servers ready for a run, and describes them for the doctor.
package models

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/settings"
)

// Servers are those that the settings' models need.
type Servers struct {
	*model.Servers
	settings settings.Settings
}

// New makes the clients. It sends nothing yet.
func New(s settings.Settings) (*Servers, error) {
	servers, err := model.New(s)
	if cache, err := os.UserCacheDir(); err == nil {
		servers.SpeedDir = filepath.Join(cache, "pullwright", "speed")
	}
	return &Servers{servers, s}, err
}

// Ensure makes sure that every model is there. Ollama gets a missing one if mayPull, which may be nil, agrees.
func (s *Servers) Ensure(ctx context.Context, mayPull func(context.Context, string) bool, emit func(event.Event)) error {
	for _, name := range s.settings.AllModels() {
		_, err := s.Describe(ctx, name)
		if errors.Is(err, model.ErrMissing) && mayPull != nil && mayPull(ctx, name) {
			err = s.Ollama.Pull(ctx, name, func(status string, done, total int64) {
				emit(event.Pulling{Model: name, Status: status, Done: done, Total: total})
			})
			if err == nil {
				_, err = s.Describe(ctx, name)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
