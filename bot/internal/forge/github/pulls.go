package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// FindPull implements forge.Forge.
func (c *Client) FindPull(ctx context.Context, branch string) (forge.Pull, error) {
	a := action{"find the pull request of " + branch, "pull-requests: read"}
	all, err := list(ctx, c, a, func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return c.api().PullRequests.List(ctx, c.owner, c.name, &gh.PullRequestListOptions{State: "all", Head: c.owner + ":" + branch, ListOptions: page})
	})
	if err != nil {
		return forge.Pull{}, err
	}
	// The filter names only an owner, who may have a fork too.
	pulls := slices.DeleteFunc(each(all, toPull), func(p forge.Pull) bool { return p.Head != branch || p.Fork })
	if len(pulls) == 0 {
		return forge.Pull{}, &forge.Error{Kind: forge.ErrNotFound, Op: a.what, Cause: "there is none"}
	}
	slices.SortFunc(pulls, func(a, b forge.Pull) int { return b.Number - a.Number })
	return pulls[max(0, slices.IndexFunc(pulls, func(p forge.Pull) bool { return p.Open }))], nil
}

// Pull implements forge.Forge.
func (c *Client) Pull(ctx context.Context, number int) (forge.Pull, error) {
	pull, err := call(ctx, c, action{fmt.Sprintf("read pull request #%d", number), "pull-requests: read"}, func() (*gh.PullRequest, *gh.Response, error) {
		return c.api().PullRequests.Get(ctx, c.owner, c.name, number)
	})
	if err != nil {
		return forge.Pull{}, err
	}
	return toPull(pull), nil
}

// CreatePull implements forge.Forge.
func (c *Client) CreatePull(ctx context.Context, head, base string, content forge.PullContent) (forge.Pull, error) {
	create := func() (forge.Pull, *gh.Response, error) {
		pull, response, err := c.api().PullRequests.Create(ctx, c.owner, c.name, &gh.NewPullRequest{
			Head: &head, Base: &base, Title: &content.Title, Body: &content.Body, Draft: &content.Draft,
		})
		return toPull(pull), response, err
	}
	created := func() (forge.Pull, bool, error) {
		pull, err := c.FindPull(ctx, head)
		if errors.Is(err, forge.ErrNotFound) {
			return pull, false, nil
		}
		return pull, pull.Open && pull.Base == base && forge.SameText(pull.Title, content.Title) && forge.SameText(pull.Body, content.Body), err
	}
	a := action{"open a pull request from " + head, "pull-requests: write"}
	pull, err := write(ctx, c, a, create, created)
	if errors.Is(err, errNoDrafts) {
		content.Draft = false
		return write(ctx, c, a, create, created)
	}
	return pull, err
}

// UpdatePull implements forge.Forge.
func (c *Client) UpdatePull(ctx context.Context, number int, content forge.PullContent) (forge.Pull, error) {
	edited, err := call(ctx, c, action{fmt.Sprintf("update pull request #%d", number), "pull-requests: write"}, func() (*gh.PullRequest, *gh.Response, error) {
		return c.api().PullRequests.Edit(ctx, c.owner, c.name, number, &gh.PullRequest{Title: &content.Title, Body: &content.Body})
	})
	if err != nil {
		return forge.Pull{}, err
	}
	pull := toPull(edited)
	if pull.Draft == content.Draft || !pull.Open {
		return pull, nil
	}
	switch err := c.setDraft(ctx, number, edited.GetNodeID(), content.Draft); {
	case err == nil:
		pull.Draft = content.Draft
	case !errors.Is(err, errNoDrafts):
		return pull, err
	}
	return pull, nil
}

// SetBase implements forge.Forge.
func (c *Client) SetBase(ctx context.Context, number int, base string) error {
	_, err := call(ctx, c, action{fmt.Sprintf("change the base of pull request #%d", number), "pull-requests: write"}, func() (*gh.PullRequest, *gh.Response, error) {
		return c.api().PullRequests.Edit(ctx, c.owner, c.name, number, &gh.PullRequest{Base: &gh.PullRequestBranch{Ref: &base}})
	})
	return err
}

// AddLabels implements forge.Forge. It is safe to repeat.
func (c *Client) AddLabels(ctx context.Context, number int, labels []string) error {
	_, err := call(ctx, c, action{fmt.Sprintf("label pull request #%d", number), "pull-requests: write"}, func() (struct{}, *gh.Response, error) {
		// go-github's own method sends a bare list, which GitHub's description does not have.
		api := c.api()
		request, err := api.NewRequest(http.MethodPost, fmt.Sprintf("repos/%s/%s/issues/%d/labels", c.owner, c.name, number), map[string][]string{"labels": labels})
		if err != nil {
			return struct{}{}, nil, err
		}
		response, err := api.Do(ctx, request, nil)
		return struct{}{}, response, err
	})
	return err
}

// RequestReview implements forge.Forge. It is safe to repeat.
func (c *Client) RequestReview(ctx context.Context, number int, reviewer string) error {
	request := gh.ReviewersRequest{Reviewers: []string{reviewer}}
	if _, team, isTeam := strings.Cut(reviewer, "/"); isTeam {
		request = gh.ReviewersRequest{TeamReviewers: []string{team}}
	}
	_, err := call(ctx, c, action{"request a review from " + reviewer, "pull-requests: write"}, func() (*gh.PullRequest, *gh.Response, error) {
		return c.api().PullRequests.RequestReviewers(ctx, c.owner, c.name, number, request)
	})
	if refused, ok := errors.AsType[*forge.Error](err); ok && refused.Fix == "" {
		refused.Fix = "only collaborators and their teams can be asked"
	}
	return err
}

// setDraft uses GraphQL, since REST cannot change this.
func (c *Client) setDraft(ctx context.Context, number int, node string, draft bool) error {
	mutation, state := "markPullRequestReadyForReview", "ready for review"
	if draft {
		mutation, state = "convertPullRequestToDraft", "a draft"
	}
	document := `mutation($id: ID!) { ` + mutation + `(input: {pullRequestId: $id}) { clientMutationId } }`
	_, err := write(ctx, c, action{fmt.Sprintf("mark pull request #%d as %s", number, state), "pull-requests: write` and `contents: write"},
		query[struct{}](ctx, c, document, map[string]any{"id": node}),
		func() (struct{}, bool, error) {
			pull, err := c.Pull(ctx, number)
			return struct{}{}, pull.Draft == draft, err
		})
	return err
}
