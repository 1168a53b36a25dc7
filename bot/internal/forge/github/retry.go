package github

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

const (
	maxTries   = 5
	firstPause = time.Second // doubles with each try
	// maxWait bounds all the pauses of one request. It is long, since giving up may cost an hour of
	// a model's work.
	maxWait = 15 * time.Minute
)

// action names a request for its errors.
type action struct {
	what       string // follows "cannot"
	permission string // as a workflow grants it
}

// request is one try, in the shape of go-github's methods.
type request[T any] func() (T, *gh.Response, error)

// call makes a request that is safe to repeat.
func call[T any](ctx context.Context, c *Client, a action, try request[T]) (T, error) {
	return write(ctx, c, a, try, nil)
}

// write makes a request until it succeeds or is refused. Once a try has failed in a way that may
// hide a success, done is asked for its result before each further try, and before giving up.
func write[T any](ctx context.Context, c *Client, a action, try request[T], done func() (T, bool, error)) (T, error) {
	var none T
	var waited time.Duration
	unsure := false
	for tries := 1; ; tries++ {
		result, _, err := try()
		if err == nil {
			return result, nil
		} else if ctx.Err() != nil {
			return none, ctx.Err()
		}
		failure, pause := c.explain(a, err)
		if errors.Is(failure, forge.ErrUnavailable) {
			unsure = true
			backoff := firstPause << (tries - 1)
			pause = max(pause, backoff+rand.N(backoff/4))
		}
		again := pause > 0 && tries < maxTries && waited+pause <= maxWait
		if again {
			if c.waiting != nil {
				c.waiting(failure.Cause, pause)
			}
			if err := c.sleep(ctx, pause); err != nil {
				return none, err
			}
			waited += pause
		}
		if unsure && done != nil {
			if result, found, err := done(); err != nil {
				return none, fmt.Errorf("cannot %s (%s), nor tell whether it took effect: %w", a.what, failure.Cause, err)
			} else if found {
				return result, nil
			}
		}
		if !again {
			return none, failure
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// list reads every page. It counts pages itself, so no URL from a reply is ever requested.
func list[T any](ctx context.Context, c *Client, a action, get func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	var all []T
	for page := 1; ; page++ {
		var response *gh.Response
		items, err := call(ctx, c, a, func() (items []T, _ *gh.Response, err error) {
			items, response, err = get(gh.ListOptions{Page: page, PerPage: pageSize})
			return items, response, err
		})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if response.NextPage <= page || len(items) == 0 {
			return all, nil
		}
	}
}
