package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// checkNumber refuses 0, which go-github takes to mean the whole repository.
func checkNumber(a action, number int) error {
	if number <= 0 {
		return &forge.Error{Kind: forge.ErrNotFound, Op: a.what, Cause: "issues and pull requests are numbered from 1"}
	}
	return nil
}

// Issue implements forge.Forge.
func (c *Client) Issue(ctx context.Context, number int) (forge.Issue, error) {
	issue, err := call(ctx, c, action{fmt.Sprintf("read issue #%d", number), "issues: read"}, func() (*gh.Issue, *gh.Response, error) {
		return c.api().Issues.Get(ctx, c.owner, c.name, number)
	})
	if err != nil {
		return forge.Issue{}, err
	}
	return toIssue(issue), nil
}

// Dependencies implements forge.Forge. go-github has no method for the route, and older servers lack it.
func (c *Client) Dependencies(ctx context.Context, number int) (numbers []int, err error) {
	all, err := list(ctx, c, action{fmt.Sprintf("read what blocks #%d", number), "issues: read"}, func(page gh.ListOptions) (issues []*gh.Issue, _ *gh.Response, _ error) {
		api, path := c.api(), fmt.Sprintf("repos/%s/%s/issues/%d/dependencies/blocked_by?per_page=%d&page=%d", c.owner, c.name, number, page.PerPage, max(page.Page, 1))
		request, err := api.NewRequest(http.MethodGet, path, nil)
		if err != nil {
			return nil, nil, err
		}
		response, err := api.Do(ctx, request, &issues)
		return issues, response, err
	})
	if errors.Is(err, forge.ErrNotFound) {
		return nil, nil
	}
	for _, issue := range all {
		if strings.HasSuffix(strings.ToLower(issue.GetRepositoryURL()), strings.ToLower("/"+c.owner+"/"+c.name)) {
			numbers = append(numbers, issue.GetNumber())
		}
	}
	return numbers, err
}

func (c *Client) issueEvents(ctx context.Context, number int) ([]*gh.IssueEvent, error) {
	return list(ctx, c, action{fmt.Sprintf("read the history of #%d", number), "issues: read"}, func(page gh.ListOptions) ([]*gh.IssueEvent, *gh.Response, error) {
		return c.api().Issues.ListIssueEvents(ctx, c.owner, c.name, number, &page)
	})
}

// LabelEvents implements forge.Forge.
func (c *Client) LabelEvents(ctx context.Context, number int) ([]forge.LabelEvent, error) {
	events, err := c.issueEvents(ctx, number)
	var labels []forge.LabelEvent
	for _, e := range events {
		if kind := e.GetEvent(); kind == "labeled" || kind == "unlabeled" {
			labels = append(labels, forge.LabelEvent{
				ID: e.GetID(), Label: e.GetLabel().GetName(), Added: kind == "labeled", Actor: toUser(e.Actor), At: e.GetCreatedAt().Time,
			})
		}
	}
	return labels, err
}

const lastEditedQuery = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) { ... on Comment { lastEditedAt } } }
}`

// LastEdited implements forge.Forge. Only GraphQL knows when the body changed, and only the
// issue's events when the title did.
func (c *Client) LastEdited(ctx context.Context, number int) (time.Time, error) {
	type reply struct {
		Repository struct {
			IssueOrPullRequest struct{ LastEditedAt time.Time }
		}
	}
	data, err := call(ctx, c, action{fmt.Sprintf("read the edits of #%d", number), "issues: read"},
		query[reply](ctx, c, lastEditedQuery, map[string]any{"owner": c.owner, "name": c.name, "number": number}))
	if err != nil {
		return time.Time{}, err
	}
	last := data.Repository.IssueOrPullRequest.LastEditedAt
	events, err := c.issueEvents(ctx, number)
	for _, e := range events {
		if e.GetEvent() == "renamed" && e.GetCreatedAt().After(last) {
			last = e.GetCreatedAt().Time
		}
	}
	return last, err
}

// Comments implements forge.Forge.
func (c *Client) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	a := action{fmt.Sprintf("read the comments of #%d", number), "issues: read"}
	if err := checkNumber(a, number); err != nil {
		return nil, err
	}
	all, err := list(ctx, c, a, func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return c.api().Issues.ListComments(ctx, c.owner, c.name, number, &gh.IssueListCommentsOptions{ListOptions: page})
	})
	comments := each(all, toComment)
	slices.SortFunc(comments, func(a, b forge.Comment) int { return cmp.Compare(a.ID, b.ID) })
	return comments, err
}

const commentPermission = "issues: write` and `pull-requests: write"

// CreateComment implements forge.Forge.
func (c *Client) CreateComment(ctx context.Context, number int, body string) (forge.Comment, error) {
	return post(ctx, c, action{fmt.Sprintf("comment on #%d", number), commentPermission}, body,
		func() ([]forge.Comment, error) { return c.Comments(ctx, number) },
		func(comment forge.Comment) forge.Comment { return comment },
		func() (forge.Comment, *gh.Response, error) {
			comment, response, err := c.api().Issues.CreateComment(ctx, c.owner, c.name, number, &gh.IssueComment{Body: &body})
			return toComment(comment), response, err
		})
}

// post adds a comment once.
func post[T any](ctx context.Context, c *Client, a action, body string, read func() ([]T, error), commentOf func(T) forge.Comment, create request[T]) (T, error) {
	posted, err := forge.Posted(ctx, c, body, read, commentOf)
	if err != nil {
		var none T
		return none, err
	}
	return write(ctx, c, a, create, posted)
}

// EditComment implements forge.Forge.
func (c *Client) EditComment(ctx context.Context, id int64, body string) (forge.Comment, error) {
	comment, err := call(ctx, c, action{"edit a comment", commentPermission}, func() (*gh.IssueComment, *gh.Response, error) {
		return c.api().Issues.EditComment(ctx, c.owner, c.name, id, &gh.IssueComment{Body: &body})
	})
	return toComment(comment), err
}
