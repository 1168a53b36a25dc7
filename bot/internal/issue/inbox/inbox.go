// Package inbox reads from a forge what may start or steer a run. Whatever it returns comes from people with
// write permission, or was there for them to read, and has lost its hidden parts.
package inbox

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// Inbox is safe for concurrent use. It remembers permissions, so it should not outlive one job.
type Inbox struct {
	Forge forge.Forge
	// Self is the bot's own account, whose comments steer nothing. It is empty where a person runs the bot as themselves.
	Self string

	writers sync.Map
}

// MayStart reports whether a user is a person with write permission.
func (in *Inbox) MayStart(ctx context.Context, user forge.User) (bool, error) {
	if user.Bot || user.Login == "" {
		return false, nil
	}
	if known, ok := in.writers.Load(user.Login); ok {
		return known == true, nil
	}
	may, err := in.Forge.CanWrite(ctx, user.Login)
	if in.Self == "" && (errors.Is(err, forge.ErrPermission) || errors.Is(err, forge.ErrBadToken)) { // a reader of a repository may not ask who writes to it
		may, err = false, nil
	}
	if err == nil {
		in.writers.Store(user.Login, may)
	}
	return may, err
}

// maySteer is MayStart without the bot's own account. The bot never adds a label, but it does write comments.
func (in *Inbox) maySteer(ctx context.Context, user forge.User) (bool, error) {
	if strings.EqualFold(user.Login, in.Self) {
		return false, nil
	}
	return in.MayStart(ctx, user)
}
