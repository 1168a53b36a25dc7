package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// Issue implements forge.Forge.
func (c *Client) Issue(ctx context.Context, number int) (forge.Issue, error) {
	issue, err := call(ctx, c, fmt.Sprintf("read issue #%d", number), func() (*sdk.Issue, *sdk.Response, error) {
		return c.api(ctx).GetIssue(c.owner, c.name, int64(number))
	})
	if err != nil {
		return forge.Issue{}, err
	}
	return toIssue(issue), nil
}

// Dependencies implements forge.Forge. The route answers 404 where the repository has turned the field off.
func (c *Client) Dependencies(ctx context.Context, number int) (numbers []int, err error) {
	all, err := list(ctx, c, fmt.Sprintf("read what blocks #%d", number), func(i *sdk.Issue) int64 { return i.ID }, func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return c.api(ctx).ListIssueDependencies(c.owner, c.name, int64(number), sdk.ListIssueDependenciesOptions{ListOptions: page})
	})
	if errors.Is(err, forge.ErrNotFound) {
		return nil, nil
	}
	for _, issue := range all {
		if issue.Repository != nil && strings.EqualFold(issue.Repository.FullName, c.owner+"/"+c.name) {
			numbers = append(numbers, int(issue.Index))
		}
	}
	return numbers, err
}

// Updated implements forge.Watcher. Gitea has no conditional requests for this, and no rate limit to spare.
func (c *Client) Updated(ctx context.Context, since time.Time) ([]forge.Issue, error) {
	state := sdk.StateAll
	if since.IsZero() {
		state = sdk.StateOpen
	}
	all, err := list(ctx, c, "list the issues", func(i *sdk.Issue) int64 { return i.Index }, func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return c.api(ctx).ListRepoIssues(c.owner, c.name, sdk.ListIssueOption{ListOptions: page, State: state, Since: since.UTC()})
	})
	return each(all, toIssue), err
}

// Comments implements forge.Forge. The server gives them all at once.
func (c *Client) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	if _, err := c.Issue(ctx, number); err != nil { // for one that is missing, the comments answer 500
		return nil, err
	}
	all, err := call(ctx, c, fmt.Sprintf("read the comments of #%d", number), func() ([]*sdk.Comment, *sdk.Response, error) {
		return c.api(ctx).ListIssueComments(c.owner, c.name, int64(number), sdk.ListIssueCommentOptions{ListOptions: sdk.ListOptions{Page: -1}})
	})
	comments := each(all, toComment)
	slices.SortFunc(comments, func(a, b forge.Comment) int { return cmp.Compare(a.ID, b.ID) })
	return comments, err
}

// CreateComment implements forge.Forge.
func (c *Client) CreateComment(ctx context.Context, number int, body string) (forge.Comment, error) {
	posted, err := forge.Posted(ctx, c, body, func() ([]forge.Comment, error) { return c.Comments(ctx, number) },
		func(comment forge.Comment) forge.Comment { return comment })
	if err != nil {
		return forge.Comment{}, err
	}
	return write(ctx, c, fmt.Sprintf("comment on #%d", number), func() (forge.Comment, *sdk.Response, error) {
		comment, response, err := c.api(ctx).CreateIssueComment(c.owner, c.name, int64(number), sdk.CreateIssueCommentOption{Body: body})
		return toComment(comment), response, err
	}, posted)
}

// EditComment implements forge.Forge.
func (c *Client) EditComment(ctx context.Context, id int64, body string) (forge.Comment, error) {
	comment, err := call(ctx, c, "edit a comment", func() (*sdk.Comment, *sdk.Response, error) {
		return c.api(ctx).EditIssueComment(c.owner, c.name, id, sdk.EditIssueCommentOption{Body: body})
	})
	return toComment(comment), err
}
