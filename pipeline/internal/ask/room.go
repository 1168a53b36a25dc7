package ask

import (
	"context"
	"fmt"

	"github.com/pullwright/pullwright/internal/llm"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
)

// leastRoom is what the roles' instructions and a small file need after the shared start.
const leastRoom = 900

// Room returns how many more tokens q's prompt and turns may take, as text.Tokens counts them, and the cap on its reply.
// Give q the key that it will be asked with: that makes the answer the same on replay and on resume.
func (a *Asker) Room(ctx context.Context, q Question) (room, reply int, err error) {
	profile, err := a.Profile(ctx, q)
	if err != nil {
		return 0, 0, err
	}
	room, reply = a.roomIn(profile.Window, q)
	return room, reply, nil
}

func (a *Asker) roomIn(window int, q Question) (room, reply int) {
	reply = min(a.run.Settings.Limits.ReplyTokens, window/4)
	if q.Role != settings.RoleCoder {
		reply = min(a.run.Settings.Limits.DataTokens, window/6)
	}
	return window - reply - a.messages(q).Estimate(), reply
}

// messages is a request that has only q's text.
func (a *Asker) messages(q Question) llm.Request {
	return llm.Request{System: system, User: a.start() + q.Prompt, Turns: q.Turns, Begun: q.Begun}
}

// CheckFits fails if the request leaves some role's model no room to work in. It loads no model.
func (a *Asker) CheckFits(ctx context.Context) error {
	for _, role := range []settings.Role{settings.RoleCoder, settings.RoleRefiner, settings.RoleCritic, settings.RolePlanner} {
		q := Question{Role: role}
		profile, err := a.describe(ctx, a.Model(q))
		if err != nil {
			return err
		}
		if room, _ := a.roomIn(profile.Window, q); room < leastRoom {
			size := text.Tokens(a.run.Words())
			return fmt.Errorf("the request is about %d tokens, and the context of %s has room for %d: "+
				"shorten or split the request, raise limits.context_tokens, or choose a model with a longer context",
				size, a.Model(q), max(size+room-leastRoom, 0))
		}
	}
	return nil
}
