package eval

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// This file is the model with no tool around it, which any harness has to beat.

const (
	mostDraws                           = 10
	firstTemperature, redrawTemperature = 0.2, 0.8
	// unchecked is the verdict of an agent that ran no test.
	unchecked = "unchecked"
)

// draw asks once or, with again, until the visible tests pass. If they never do, the first reply is the answer.
func (w work) draw(ctx context.Context, again bool) (first answer, err error) {
	profile, err := w.profile(ctx)
	if err != nil {
		return first, err
	}
	q, err := w.question(profile.Begin)
	if err != nil {
		return first, err
	}
	req := w.request(profile)
	req.User, req.Begun, req.Stop, req.Temperature = q.user, q.begun, q.stop, firstTemperature
	var transcript strings.Builder
	defer func() { _ = os.WriteFile(filepath.Join(w.dir, reportFile), []byte(transcript.String()), 0o644) }() // the result does not depend on it
	transcript.WriteString(text.Fence("", q.user+"\n"+q.begun) + "\n")
	if req.Estimate()+req.MaxTokens > req.Window {
		transcript.WriteString("The prompt does not fit the context.\n")
		return answer{verdict: string(record.VerdictFailed)}, nil
	}
	for req.Seed = 1; req.Seed <= mostDraws; req.Seed, req.Temperature = req.Seed+1, redrawTemperature {
		reply, err := w.chat(ctx, req)
		if err != nil {
			return first, err
		}
		transcript.WriteString(text.Fence("", reply.Text) + "\n")
		changes := q.read(reply.Text)
		tree, _ := w.base.With(changes) // a change that no tree can hold is none
		if !again {
			return answer{tree, unchecked}, nil
		}
		if req.Seed == 1 {
			first = answer{tree, string(record.VerdictFailed)}
		}
		if passes, err := w.judge.visiblePass(ctx, changes); passes || err != nil {
			return answer{tree, string(record.VerdictPassed)}, err
		}
	}
	return first, nil
}

func (w work) profile(ctx context.Context) (model.Profile, error) {
	facts, err := w.Server.Describe(ctx, w.Settings.Model)
	if err != nil {
		return model.Profile{}, err
	}
	profile, _ := model.NewProfile(w.Settings.Model, facts, w.Settings)
	loaded, err := w.Server.Load(ctx, profile.Model, profile.Window, w.Settings.Limits.ContextTokens == 0)
	profile.Window = loaded.Window
	return profile, err
}

// request is a call with the context and the longest reply that Pullwright has too.
func (w work) request(profile model.Profile) model.Request {
	return model.Request{
		Model: profile.Model, Window: profile.Window, MaxTokens: min(w.Settings.Limits.ReplyTokens, profile.Window/4),
		Think: model.Think{Level: profile.LeastLevel, Least: profile.LeastLevel, Tokens: w.Settings.Limits.ThinkTokens},
	}
}

func (w work) chat(ctx context.Context, req model.Request) (model.Reply, error) {
	w.Emit(event.Working{What: "writing the code", Model: req.Model})
	return w.Server.Chat(ctx, req, func(piece model.Piece) { w.Emit(event.Streamed{Text: piece.Text, Thought: piece.Thought}) })
}

// visiblePass reports whether the task's own tests pass with some changes. Those that fail with the real change too are excused.
func (j *judge) visiblePass(ctx context.Context, changes []repofs.Change) (bool, error) {
	tree, _ := j.base.With(changes) // as in draw
	if tree == nil || tree.Hash() == j.base.Hash() {
		return false, nil
	}
	changed, err := j.base.Differing(tree)
	if err != nil {
		return false, err
	}
	files := j.wideScope(changed)
	onReal, err := j.realResult(ctx, files)
	if err != nil {
		return false, err
	}
	result, err := j.checker.RunTests(ctx, tree, files)
	excused := failsIn(onReal, result)
	for _, t := range result.Tests {
		if t.Status == suite.Failed && !excused(t) {
			return false, err
		}
	}
	return err == nil, err
}
