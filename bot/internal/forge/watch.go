package forge

import (
	"context"
	"time"
)

// Watcher finds out what happened in a repository where no webhook tells.
type Watcher interface {
	// Updated lists the issues and pull requests, open or closed, that changed at since or later by
	// the forge's clock. Each has at least Number, IsPull, Open, Labels and Updated. A zero time
	// gives all that are open.
	Updated(ctx context.Context, since time.Time) ([]Issue, error)
}
