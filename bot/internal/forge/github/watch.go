package github

import (
	"context"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

var _ forge.Watcher = (*Client)(nil)

// Updated implements forge.Watcher. With the latest change first, an issue that changes between two pages
// makes another come twice, and hides none.
func (c *Client) Updated(ctx context.Context, since time.Time) ([]forge.Issue, error) {
	state := "all"
	if since.IsZero() {
		state = "open"
	}
	issues, err := list(ctx, c, action{"list the issues", "issues: read"}, func(page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
		return c.api().Issues.ListByRepo(ctx, c.owner, c.name, &gh.IssueListByRepoOptions{
			State: state, Since: since.UTC(), Sort: "updated", Direction: "desc", ListOptions: page,
		})
	})
	return each(issues, toIssue), err
}
