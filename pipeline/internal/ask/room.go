package ask

import (
	"context"
	"fmt"
	"math"

	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	// leastRoom is what the roles' instructions and a small file need after the shared start.
	leastRoom = 900
	// The correction of the estimate stays in these bounds: the next prompt may be denser than all before it, and a
	// server's count may be wrong.
	leastScale, mostScale = 0.85, 3
)

// Room returns how many more tokens q's prompt and turns may take, as text.Tokens counts them, and the cap on its reply.
// Give q the key that it will be asked with: that makes the answer the same on replay and on resume.
func (a *Asker) Room(ctx context.Context, q Question) (room, reply int, err error) {
	profile, err := a.Profile(ctx, q)
	if err != nil {
		return 0, 0, err
	}
	room, reply = a.roomIn(profile, q)
	return room, reply, nil
}

// roomIn keeps no room for thinking, which takes what is left, unless the model thinks in every call.
func (a *Asker) roomIn(profile model.Profile, q Question) (room, reply int) {
	limits, window := a.run.Settings.Limits, profile.Window
	reply = min(limits.ReplyTokens, window/4)
	if q.Role != settings.RoleCoder {
		reply = min(limits.DataTokens, window/6)
	}
	if profile.Thinks == model.Always || profile.LeastLevel != model.Off {
		window -= min(limits.ThinkTokens, window/8)
	}
	return int(float64(window-reply)/a.scale(q)) - a.messages(q).Estimate(), reply
}

// scale is how many tokens q's model counts for each one of our estimate. It follows the densest of the longer prompts
// so far, as a short one is mostly the template's own text. It has a margin, and moves in steps so that it seldom changes.
func (a *Asker) scale(q Question) float64 {
	name, longest, densest := a.Model(q), 0, 0.0
	for _, call := range a.before(q) {
		if call.Model != name || call.TokenRatio == 0 {
			continue
		}
		if call.Tokens.Read > 2*longest {
			densest = 0
		}
		if longest = max(longest, call.Tokens.Read); 2*call.Tokens.Read >= longest {
			densest = max(densest, call.TokenRatio)
		}
	}
	if densest == 0 {
		return 1
	}
	return min(max(math.Ceil(densest*1.05*20)/20, leastScale), mostScale)
}

// messages is a request that has only q's text.
func (a *Asker) messages(q Question) model.Request {
	return model.Request{System: system, User: a.start() + q.Prompt, Turns: q.Turns, Begun: q.Begun}
}

// CheckFits fails if what every prompt starts with leaves some role's model no room to work in. It loads no model.
func (a *Asker) CheckFits(ctx context.Context) error {
	for _, role := range []settings.Role{settings.RoleCoder, settings.RoleRefiner, settings.RoleCritic, settings.RolePlanner} {
		q := Question{Role: role}
		facts, err := a.server.Describe(ctx, a.Model(q))
		if err != nil {
			return err
		}
		profile, _ := model.NewProfile(a.Model(q), facts, a.run.Settings)
		room, _ := a.roomIn(profile, q)
		if room >= leastRoom {
			continue
		}
		what, fix, size := "the request", "shorten or split the request", text.Tokens(a.run.Words())
		if notes := text.Tokens(a.run.Settings.Notes); notes > size {
			what, fix, size = "the setting `notes`", "shorten it, as every prompt holds it", notes
		}
		return fmt.Errorf("%s is about %d tokens, and the context of %s has room for %d: "+
			"%s, raise limits.context_tokens, or choose a model with a longer context", what, size, a.Model(q), max(size+room-leastRoom, 0), fix)
	}
	return nil
}
