package github

import (
	"context"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/pullwright/pullwright/bot/internal/forge"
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

// write is forge.Persist for go-github.
func write[T any](ctx context.Context, c *Client, a action, try request[T], done func() (T, bool, error)) (T, error) {
	explain := func(err error) (*forge.Error, time.Duration) { return c.explain(a, err) }
	return forge.Persist(ctx, forge.Retry{Explain: explain, Waiting: c.waiting, Sleep: c.sleep}, func() (T, error) {
		result, _, err := try()
		return result, err
	}, done)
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
