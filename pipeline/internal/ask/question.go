package ask

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/skills"
)

const (
	// lineTokens is the most that one line of code may take.
	lineTokens = 80
	hotter     = 0.3
	// leastThinkTokens is the least room in which it is worth starting to think.
	leastThinkTokens = 256
)

// Question is one call. Prompt is the part that follows the start that all calls share.
type Question struct {
	// Skills, for a call for data, are those whose programs and contracts have a say in the reply.
	Skills   []skills.Skill
	Key      string
	What     string // for the progress display
	Role     settings.Role
	Escalate bool
	// Correction is set for a call that is to mend a failure, which is worth thinking about.
	Correction bool
	Prompt     string
	// Turns is the conversation after Prompt. Begun, if set, follows the last of them.
	Turns []model.Turn
	Begun string
	// Stop ends the reply early, to save what a model writes after the code. With OneLine, the reply is only
	// the rest of the line that Begun ends in.
	Stop    []string
	OneLine bool
	Schema  json.RawMessage
	// Draw above zero asks for a fresh draw: another seed, and a higher temperature.
	// Hotter is for when several have failed, as draws at one temperature tend to repeat one wrong idea.
	Draw   int
	Hotter bool
}

// Model returns the model that answers q.
func (a *Asker) Model(q Question) string {
	if q.Escalate {
		return cmp.Or(a.run.Settings.Models.Escalation, a.run.Settings.ModelFor(q.Role))
	}
	return a.run.Settings.ModelFor(q.Role)
}

func (a *Asker) request(ctx context.Context, q Question) (model.Request, error) {
	s := a.run.Settings
	profile, err := a.Profile(ctx, q)
	if err != nil {
		return model.Request{}, err
	}
	req := a.messages(q)
	_, reply := a.roomIn(profile, q)
	// The estimate may have been corrected since the prompt was made, so the reply gives up to half of its room.
	free := profile.Window - a.tokens(q, req)
	if free < reply/2 {
		return model.Request{}, fmt.Errorf("the prompt for %s is about %d tokens too long for the context of %s: "+
			"raise limits.context_tokens, or shorten the request or the skills", q.What, reply-free, a.Model(q))
	}
	req.Model, req.Window, req.MaxTokens = profile.Model, profile.Window, min(reply, free)
	req.Turns, req.Stop, req.Schema, req.Seed = slices.Clone(q.Turns), q.Stop, q.Schema, s.Seed+q.Draw
	if q.OneLine {
		req.Stop, req.MaxTokens = []string{"\n"}, min(req.MaxTokens, lineTokens)
	}
	req.Temperature, req.Penalty = a.temperature(q), a.repeated(q)
	left := free - req.MaxTokens
	req.Think = model.Think{
		Level: profile.LevelFor(q.Role, q.Correction), Least: profile.LeastLevel,
		Tokens: min(s.Limits.ThinkTokens, left), Temperature: s.Temperature.Think,
	}
	if q.Begun != "" || left < min(s.Limits.ThinkTokens, leastThinkTokens) { // a begun reply is past its thinking
		req.Think.Level = profile.LeastLevel
	}
	return req, nil
}

// tokens is the corrected estimate of a prompt.
func (a *Asker) tokens(q Question, req model.Request) int {
	return int(float64(req.Estimate()) * a.scale(q))
}

func (a *Asker) temperature(q Question) float64 {
	t := a.run.Settings.Temperature
	switch {
	case q.Hotter:
		return min(math.Round((t.Fresh+hotter)*100)/100, 2)
	case q.Draw > 0:
		return t.Fresh
	case q.Schema != nil && q.Role == settings.RoleCoder:
		return t.Data
	default:
		usual, _ := t.For(q.Role)
		return usual
	}
}

// repeated reports whether the model's last reply in this role repeated itself without end.
func (a *Asker) repeated(q Question) bool {
	for _, call := range slices.Backward(a.before(q)) {
		if call.Model == a.Model(q) && call.Role == string(q.Role) {
			return call.Ending == model.Repeating
		}
	}
	return false
}
