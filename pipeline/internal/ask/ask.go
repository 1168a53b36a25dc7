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
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/llm"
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
	run    *run.Run
	server llm.Server
	budget Budget
	ahead  *flights
	// profiles holds today's profile of each model that has been needed.
	profiles map[string]llm.Profile
	// reached counts the record's calls up to the one that Text returned last.
	reached int
	// foreseen is set in the Asker of a rehearsal, and takes the question that would go to the model.
	foreseen *Question
}

// New makes an Asker. budget may be nil for a run that calls no model.
func New(r *run.Run, server llm.Server, budget Budget) *Asker {
	return &Asker{
		run: r, server: server, budget: budget, ahead: &flights{server: server, budget: budget, free: r.Settings.Parallel - 1},
		profiles: map[string]llm.Profile{}, reached: len(r.Record.Calls),
	}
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
		a.reached = a.position(q) + 1
		return call, nil
	}
	if a.run.Replaying {
		return audit.Call{}, fmt.Errorf("%w %s", ErrUnrecorded, q.Key)
	}
	if a.foreseen != nil {
		*a.foreseen = q
		return audit.Call{}, errForeseen
	}
	a.reached = len(a.run.Record.Calls)
	req, err := a.request(ctx, q)
	if err != nil {
		return audit.Call{}, err
	}
	hash, err := a.keepPrompt(q.Key, req)
	if err != nil {
		return audit.Call{}, err
	}
	a.run.Emit(event.Working{What: q.What, Model: req.Model})
	reply, seconds, err := a.chat(ctx, q.Key, req)
	record := a.run.Record
	record.Tokens.Read += reply.Read // a call that failed or was stopped has its cost too
	record.Tokens.Written += reply.Written
	if err != nil {
		return audit.Call{}, err
	}
	call := audit.Call{
		Key: q.Key, Role: string(q.Role), Model: req.Model, Temperature: req.Temperature, Seed: req.Seed, Window: req.Window,
		PromptHash: hash, Reply: q.whole(reply.Text), Ending: reply.Ending,
		Tokens: audit.Tokens{Read: reply.Read, Written: reply.Written}, At: run.Now(), Seconds: seconds,
	}
	record.Calls = append(record.Calls, call)
	a.reached = len(record.Calls)
	a.run.Emit(event.Called{What: q.What, Call: call})
	return call, a.run.Save("Call " + q.Key)
}

// chat takes the reply of the same call made ahead, or else makes the call. Either way, calls that wait to be made
// ahead start only after this one has its place in the budget, so that a run that is resumed always gets further.
func (a *Asker) chat(ctx context.Context, key string, req llm.Request) (reply llm.Reply, seconds float64, err error) {
	show := func(piece llm.Piece) { a.run.Emit(event.Streamed{Text: piece.Text, Thought: piece.Thought}) }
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
func (a *Asker) keepPrompt(key string, req llm.Request) (string, error) {
	var parts []string
	for _, message := range req.Messages() {
		parts = append(parts, "["+message.Role+"]\n"+message.Content)
	}
	prompt := strings.Join(parts, "\n\n")
	if req.Begun == "" {
		prompt += "\n"
	}
	dir := filepath.Join(run.Dir(a.run.Repo, a.run.Record.RunID), "prompts")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	name := fmt.Sprintf("%03d-%.100s.txt", len(a.run.Record.Calls)+1, notInFileName.ReplaceAllString(key, "-"))
	return fmt.Sprintf("%x", sha256.Sum256([]byte(prompt))), os.WriteFile(filepath.Join(dir, name), []byte(prompt), 0o644)
}
