package check

import (
	"context"
	"errors"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/pipeline/internal/reference"
)

const inspectTimeout = time.Minute

// Inspector returns a way to run short programs in the sandbox, on tree and with its installed dependencies.
func (c *Checker) Inspector(tree *gitops.Snapshot) reference.Runner {
	return func(ctx context.Context, near string, args ...string) (string, bool, error) {
		if err := c.ready(ctx); err != nil {
			return "", false, err
		}
		if err := c.scratch.Sync(tree); err != nil {
			return "", false, err
		}
		short, cancel := context.WithTimeout(ctx, inspectTimeout)
		defer cancel()
		output, ok, err := c.suite.Inspect(short, tree, near, args...)
		if errors.Is(short.Err(), context.DeadlineExceeded) {
			return "", false, ctx.Err()
		}
		return output, ok, err
	}
}
