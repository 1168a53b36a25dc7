package forge

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	maxTries   = 5
	firstPause = time.Second // doubles with each try
	// maxWait bounds all the pauses of one request. It is long, since giving up may cost an hour of
	// a model's work.
	maxWait = 15 * time.Minute
)

// Retry says how a client meets a failed try.
type Retry struct {
	// Explain words a failure, and returns the pause that the server asks for, if it does.
	Explain func(error) (*Error, time.Duration)
	// Waiting, if set, is told of each pause.
	Waiting func(reason string, pause time.Duration)
	Sleep   func(context.Context, time.Duration) error
}

// Persist makes a request until it succeeds or is refused. Once a try has failed in a way that may
// hide a success, done, if set, is asked for its result before each further try, and before giving up.
func Persist[T any](ctx context.Context, r Retry, try func() (T, error), done func() (T, bool, error)) (T, error) {
	var none T
	var waited time.Duration
	unsure := false
	for tries := 1; ; tries++ {
		result, err := try()
		if err == nil {
			return result, nil
		} else if ctx.Err() != nil {
			return none, ctx.Err()
		}
		failure, pause := r.Explain(err)
		if errors.Is(failure, ErrUnavailable) {
			unsure = true
			backoff := firstPause << (tries - 1)
			pause = max(pause, backoff+rand.N(backoff/4))
		}
		again := pause > 0 && tries < maxTries && waited+pause <= maxWait
		if again {
			if r.Waiting != nil {
				r.Waiting(failure.Cause, pause)
			}
			if err := r.Sleep(ctx, pause); err != nil {
				return none, err
			}
			waited += pause
		}
		if unsure && done != nil {
			if result, found, err := done(); err != nil {
				return none, fmt.Errorf("cannot %s (%s), nor tell whether it took effect: %w", failure.Op, failure.Cause, err)
			} else if found {
				return result, nil
			}
		}
		if !again {
			return none, failure
		}
	}
}

// Sleep is Retry.Sleep outside tests.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Posted returns Persist's done for a new comment. It reads the comments at once, so that after a lost
// reply it can tell its own from an older one with the same words, whatever the clocks say.
func Posted[T any](ctx context.Context, f Forge, body string, read func() ([]T, error), commentOf func(T) Comment) (func() (T, bool, error), error) {
	before, err := read()
	var newest int64
	for _, item := range before {
		newest = max(newest, commentOf(item).ID)
	}
	return func() (none T, _ bool, _ error) {
		self, err := f.Self(ctx)
		if err != nil {
			return none, false, err
		}
		after, err := read()
		for _, item := range after {
			if comment := commentOf(item); comment.ID > newest && strings.EqualFold(comment.Author.Login, self.Login) && SameText(comment.Body, body) {
				return item, true, nil
			}
		}
		return none, false, err
	}, err
}

// SameText allows for a server that tidies white space.
func SameText(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }
