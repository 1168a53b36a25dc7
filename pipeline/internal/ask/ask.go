// Package ask makes a run's model calls. A call has a key, and one that the record holds is never made again.
package ask

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/llm"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// ErrUnrecorded ends a replay that needs a model.
var ErrUnrecorded = errors.New("the record has no reply to the call")

// Asker joins a run to a model server.
type Asker struct {
	run    *run.Run
	server llm.Server
}

// New makes an Asker.
func New(r *run.Run, server llm.Server) *Asker {
	return &Asker{run: r, server: server}
}

func (a *Asker) recorded(key string) (audit.Call, bool) {
	calls := a.run.Record.Calls
	if i := slices.IndexFunc(calls, func(c audit.Call) bool { return c.Key == key }); i >= 0 {
		return calls[i], true
	}
	return audit.Call{}, false
}

// Text returns the call for q: from the record, or else from the model, and then saved.
func (a *Asker) Text(ctx context.Context, q Question) (audit.Call, error) {
	if call, ok := a.recorded(q.Key); ok {
		return call, nil
	}
	if a.run.Replaying {
		return audit.Call{}, fmt.Errorf("%w %s", ErrUnrecorded, q.Key)
	}
	req, err := a.request(ctx, q)
	if err != nil {
		return audit.Call{}, err
	}
	hash, err := a.keepPrompt(q.Key, req)
	if err != nil {
		return audit.Call{}, err
	}
	window, err := a.server.Window(ctx, req.Model)
	if err != nil {
		return audit.Call{}, err
	}
	a.run.Emit(event.Working{What: q.What, Model: req.Model})
	start := time.Now()
	reply, err := a.server.Chat(ctx, req, func(piece string) { a.run.Emit(event.Streamed{Text: piece}) })
	if err != nil {
		return audit.Call{}, err
	}
	call := audit.Call{
		Key: q.Key, Role: string(q.Role), Model: req.Model, Temperature: req.Temperature, Seed: req.Seed, Window: window,
		PromptHash: hash, Reply: q.whole(reply.Text), Ending: reply.Ending,
		Tokens: audit.Tokens{Read: reply.Read, Written: reply.Written}, At: run.Now(), Seconds: run.Since(start),
	}
	record := a.run.Record
	record.Calls = append(record.Calls, call)
	record.Tokens.Read += reply.Read
	record.Tokens.Written += reply.Written
	a.run.Emit(event.Called{What: q.What, Call: call})
	return call, a.run.Save("Call " + q.Key)
}

var notInFileName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// keepPrompt writes the prompt beside the report. The record gets only its hash.
func (a *Asker) keepPrompt(key string, req llm.Request) (string, error) {
	prompt := "[system]\n" + req.System + "\n\n[user]\n" + req.User + "\n"
	if req.Begun != "" {
		prompt += "\n[assistant]\n" + req.Begun
	}
	dir := filepath.Join(run.Dir(a.run.Repo, a.run.Record.RunID), "prompts")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	name := fmt.Sprintf("%03d-%.100s.txt", len(a.run.Record.Calls)+1, notInFileName.ReplaceAllString(key, "-"))
	return fmt.Sprintf("%x", sha256.Sum256([]byte(prompt))), os.WriteFile(filepath.Join(dir, name), []byte(prompt), 0o644)
}
