package ask

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/pullwright/pullwright/internal/llm"
	"github.com/pullwright/pullwright/internal/settings"
)

const (
	// lineTokens is the most that one line of code may take.
	lineTokens = 80
	hotter     = 0.3
)

// Question is one call. Prompt is the part that follows the start that all calls share.
type Question struct {
	Key      string
	What     string // for the progress display
	Role     settings.Role
	Escalate bool
	// Correction is set for a call that is to mend a failure, which is worth thinking about.
	Correction bool
	Prompt     string
	// Turns is the conversation after Prompt. Begun, if set, follows the last of them.
	Turns []llm.Turn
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

func (a *Asker) request(ctx context.Context, q Question) (llm.Request, error) {
	s := a.run.Settings
	profile, err := a.Profile(ctx, q)
	if err != nil {
		return llm.Request{}, err
	}
	room, reply := a.roomIn(profile.Window, q)
	if room < 0 {
		return llm.Request{}, fmt.Errorf("the prompt for %s is about %d tokens too long for the context of %s: "+
			"raise limits.context_tokens, or shorten the request or the skills", q.What, -room, a.Model(q))
	}
	req := a.messages(q)
	req.Model, req.Window, req.MaxTokens = profile.Model, profile.Window, reply
	req.Turns, req.Stop, req.Schema, req.Seed = slices.Clone(q.Turns), q.Stop, q.Schema, s.Seed+q.Draw
	if q.OneLine {
		req.Stop, req.MaxTokens = []string{"\n"}, min(reply, lineTokens)
	}
	switch {
	case q.Hotter:
		req.Temperature = min(math.Round((s.Temperature.Fresh+hotter)*100)/100, 2)
	case q.Draw > 0:
		req.Temperature = s.Temperature.Fresh
	case q.Role == settings.RoleCritic:
		req.Temperature = s.Temperature.Critic
	case q.Schema != nil:
		req.Temperature = s.Temperature.Data
	default:
		req.Temperature = s.Temperature.Code
	}
	return req, nil
}
