package check

import (
	"context"
	"errors"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/pipeline/internal/known"
	"github.com/pullwright/pullwright/pipeline/internal/reference"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/search"
)

const inspectTimeout = time.Minute

// aids help to make sense of an error. They are loaded before a run begins, so that a wrong setting costs nothing.
type aids struct {
	Known      *known.Library
	References *reference.Reader
	// Search is nil unless the user has named a server.
	Search *search.Client
}

func loadAids(r *run.Run) (a aids, err error) {
	a.References = &reference.Reader{}
	if a.Known, err = known.Load(r.Base, r.Settings.KnownIssues); err != nil || r.Settings.Search.URL == "" {
		return a, err
	}
	if a.Search, err = search.New(r.Settings.Search); err != nil {
		return a, err
	}
	r.Hide(a.Search.Host(), "<host>")
	return a, nil
}

// Inspector returns a way to run short programs in the sandbox, on tree and with its installed dependencies.
func (b *Bench) Inspector(tree *gitops.Snapshot) reference.Runner {
	return func(ctx context.Context, near string, args ...string) (string, bool, error) {
		if err := b.ready(ctx); err != nil {
			return "", false, err
		}
		if err := b.scratch.Sync(tree); err != nil {
			return "", false, err
		}
		short, cancel := context.WithTimeout(ctx, inspectTimeout)
		defer cancel()
		output, ok, err := b.suite.Inspect(short, tree, near, args...)
		if errors.Is(short.Err(), context.DeadlineExceeded) {
			return "", false, ctx.Err()
		}
		return output, ok, err
	}
}
