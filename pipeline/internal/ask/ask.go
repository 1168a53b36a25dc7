// Package ask makes a run's model calls. A call has a key, and one that the record holds is never made again.
package ask

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// ErrUnrecorded ends a replay that needs a model.
var ErrUnrecorded = errors.New("the record has no reply to the call")

// Budget counts a run's calls. Its methods are safe for concurrent use.
type Budget interface {
	// Take counts a call that is about to be made, unless a budget is spent.
	Take() error
	// Stop ends the run, for an error of Take.
	Stop(error)
	// Spend counts the tokens of a call that has ended.
	Spend(tokens int)
}

// Asker joins a run to a model server. It is for the run's goroutine.
type Asker struct {
	// Programs is needed only for questions that have Skills.
	Programs Programs

	run    *run.Run
	server model.Server
	budget Budget
	ahead  *flights
	loaded map[string]*loadedModel
	// replayed counts the record's calls that a replay has come past.
	replayed int
}

// New makes an Asker. budget may be nil for a run that calls no model.
func New(r *run.Run, server model.Server, budget Budget) *Asker {
	return &Asker{
		run: r, server: server, budget: budget, ahead: &flights{server: server, budget: budget, free: r.Settings.Parallel - 1},
		loaded: map[string]*loadedModel{},
	}
}

// Connected reports whether calls can be answered. Work that needs no model is done without a server.
func (a *Asker) Connected() bool { return a.server != nil || a.run.Replaying }

func (a *Asker) index(key string) int {
	return slices.IndexFunc(a.run.Record.Calls, func(c record.Call) bool { return c.Key == key })
}

func (a *Asker) recorded(key string) (record.Call, bool) {
	if i := a.index(key); i >= 0 {
		return a.run.Record.Calls[i], true
	}
	return record.Call{}, false
}

// Text returns the call for q: from the record, or else from the model, and then saved.
func (a *Asker) Text(ctx context.Context, q Question) (record.Call, error) {
	if call, ok := a.recorded(q.Key); ok {
		a.replayed = max(a.replayed, a.index(q.Key)+1)
		return call, nil
	}
	if a.run.Replaying {
		return record.Call{}, fmt.Errorf("%w %s", ErrUnrecorded, q.Key)
	}
	req, err := a.request(ctx, q)
	if err != nil {
		return record.Call{}, err
	}
	hash, err := a.keepPrompt(q.Key, req)
	if err != nil {
		return record.Call{}, err
	}
	a.announceWait(req.Model, a.tokens(q, req))
	a.run.Emit(event.Working{What: q.What, Model: req.Model})
	reply, seconds, err := a.chat(ctx, q.Key, req)
	rec := a.run.Record
	rec.Tokens.Add(reply) // a call that failed or was stopped has its cost too
	if err != nil {
		return record.Call{}, err
	}
	a.loaded[req.Model].measure(reply.ReadRate)
	call := newCall(q, req, reply)
	call.PromptHash, call.At, call.Seconds = hash, run.Now(), seconds
	rec.Calls = append(rec.Calls, call)
	a.run.Emit(event.Called{What: q.What, Call: call})
	return call, a.run.Save("Call " + q.Key)
}

// newCall is a call as the record keeps it, which is without the model's thinking.
func newCall(q Question, req model.Request, reply model.Reply) record.Call {
	if !json.Valid([]byte(reply.Text)) && !q.OneLine {
		reply.Text = edit.StripReasoning(reply.Text)
	}
	call := record.Call{
		Key: q.Key, Role: string(q.Role), Model: req.Model, Temperature: reply.Temperature, Seed: req.Seed, Window: req.Window,
		Penalty: req.Penalty, Overthought: reply.Overthought, Reply: q.whole(reply.Text), Ending: reply.Ending,
		TokenRatio: math.Round(float64(reply.Prompt)/float64(req.Estimate())*100) / 100,
	}
	if reply.Think != model.Off {
		call.Think = reply.Think
	}
	call.Tokens.Add(reply)
	return call
}

// chat takes the reply of the same call made ahead, or else makes the call. Either way, calls that wait to be made
// ahead start only after this one has its place in the budget, so that a run that is resumed always gets further.
func (a *Asker) chat(ctx context.Context, key string, req model.Request) (reply model.Reply, seconds float64, err error) {
	show := func(piece model.Piece) { a.run.Emit(event.Streamed{Text: piece.Text, Thought: piece.Thought}) }
	if f := a.ahead.claim(key, req); f != nil {
		a.ahead.release()
		if f.follow(ctx, show); f.err == nil {
			f.used = true
			return f.reply, f.seconds, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return reply, 0, err
	}
	if err := a.budget.Take(); err != nil {
		a.budget.Stop(err)
		return reply, 0, err
	}
	a.ahead.release()
	start := time.Now()
	reply, err = a.server.Chat(ctx, req, show)
	a.budget.Spend(reply.Read + reply.Written)
	return reply, run.Since(start), err
}

var notInFileName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// keepPrompt writes the prompt beside the report. The record gets only its hash.
func (a *Asker) keepPrompt(key string, req model.Request) (string, error) {
	var parts []string
	for _, message := range req.Messages() {
		parts = append(parts, "["+message.Role+"]\n"+message.Content)
	}
	prompt := strings.Join(parts, "\n\n")
	if req.Begun == "" {
		prompt += "\n"
	}
	dir := filepath.Join(record.Dir(a.run.Repo, a.run.Record.RunID), "prompts")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	name := fmt.Sprintf("%03d-%.100s.txt", len(a.run.Record.Calls)+1, notInFileName.ReplaceAllString(key, "-"))
	return fmt.Sprintf("%x", sha256.Sum256([]byte(prompt))), os.WriteFile(filepath.Join(dir, name), []byte(prompt), 0o644)
}
