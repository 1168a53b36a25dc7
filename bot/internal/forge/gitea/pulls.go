package gitea

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	// draftPrefix is how a title marks a draft.
	draftPrefix = "WIP: "
	maxTitle    = 255
)

func title(content forge.PullContent) string {
	if content.Draft {
		return text.Line(draftPrefix+content.Title, maxTitle)
	}
	return text.Line(content.Title, maxTitle)
}

// FindPull implements forge.Forge. The server cannot select by branch, so the closed ones are read only if they must be.
func (c *Client) FindPull(ctx context.Context, branch string) (forge.Pull, error) {
	pull, err := c.findPull(ctx, branch, sdk.StateOpen)
	if errors.Is(err, forge.ErrNotFound) {
		return c.findPull(ctx, branch, sdk.StateClosed)
	}
	return pull, err
}

func (c *Client) findPull(ctx context.Context, branch string, state sdk.StateType) (forge.Pull, error) {
	what := "find the pull request of " + branch
	all, err := list(ctx, c, what, func(p *sdk.PullRequest) int64 { return p.Index }, func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		return c.api(ctx).ListRepoPullRequests(c.owner, c.name, sdk.ListPullRequestsOptions{ListOptions: page, State: state})
	})
	if err != nil {
		return forge.Pull{}, err
	}
	pulls := slices.DeleteFunc(each(all, toPull), func(p forge.Pull) bool { return p.Head != branch || p.Fork })
	if len(pulls) == 0 {
		return forge.Pull{}, &forge.Error{Kind: forge.ErrNotFound, Op: what, Cause: "there is none"}
	}
	return slices.MaxFunc(pulls, func(a, b forge.Pull) int { return a.Number - b.Number }), nil
}

// Pull implements forge.Forge.
func (c *Client) Pull(ctx context.Context, number int) (forge.Pull, error) {
	pull, err := call(ctx, c, fmt.Sprintf("read pull request #%d", number), func() (*sdk.PullRequest, *sdk.Response, error) {
		return c.api(ctx).GetPullRequest(c.owner, c.name, int64(number))
	})
	return toPull(pull), err
}

// CreatePull implements forge.Forge.
func (c *Client) CreatePull(ctx context.Context, head, base string, content forge.PullContent) (forge.Pull, error) {
	return write(ctx, c, "open a pull request from "+head, func() (forge.Pull, *sdk.Response, error) {
		pull, response, err := c.api(ctx).CreatePullRequest(c.owner, c.name, sdk.CreatePullRequestOption{Head: head, Base: base, Title: title(content), Body: content.Body})
		return toPull(pull), response, err
	}, func() (forge.Pull, bool, error) {
		pull, err := c.findPull(ctx, head, sdk.StateOpen)
		if errors.Is(err, forge.ErrNotFound) {
			return pull, false, nil
		}
		return pull, pull.Base == base && forge.SameText(pull.Body, content.Body), err
	})
}

// UpdatePull implements forge.Forge.
func (c *Client) UpdatePull(ctx context.Context, number int, content forge.PullContent) (forge.Pull, error) {
	pull, err := call(ctx, c, fmt.Sprintf("update pull request #%d", number), func() (*sdk.PullRequest, *sdk.Response, error) {
		return c.api(ctx).EditPullRequest(c.owner, c.name, int64(number), sdk.EditPullRequestOption{Title: title(content), Body: &content.Body})
	})
	return toPull(pull), err
}

// SetBase implements forge.Forge.
func (c *Client) SetBase(ctx context.Context, number int, base string) error {
	_, err := call(ctx, c, fmt.Sprintf("change the base of pull request #%d", number), func() (*sdk.PullRequest, *sdk.Response, error) {
		return c.api(ctx).EditPullRequest(c.owner, c.name, int64(number), sdk.EditPullRequestOption{Base: base})
	})
	return err
}

// AddLabels implements forge.Forge. As on GitHub, a label that does not exist is made. It is safe to repeat.
func (c *Client) AddLabels(ctx context.Context, number int, labels []string) error {
	api, what := c.api(ctx), fmt.Sprintf("label pull request #%d", number)
	var ids []int64
	for _, name := range labels {
		find := func() (*sdk.Label, bool, error) { return c.findLabel(ctx, what, name) }
		label, found, err := find()
		if !found && err == nil {
			label, err = write(ctx, c, what, func() (*sdk.Label, *sdk.Response, error) {
				return api.CreateLabel(c.owner, c.name, sdk.CreateLabelOption{Name: name, Color: "#ededed"})
			}, find)
		}
		if err != nil {
			return err
		}
		ids = append(ids, label.ID)
	}
	_, err := call(ctx, c, what, func() ([]*sdk.Label, *sdk.Response, error) {
		return api.AddIssueLabels(c.owner, c.name, int64(number), sdk.IssueLabelsOption{Labels: ids})
	})
	return err
}

// findLabel looks among the repository's labels, then among its organisation's.
func (c *Client) findLabel(ctx context.Context, what, name string) (*sdk.Label, bool, error) {
	api, id := c.api(ctx), func(l *sdk.Label) int64 { return l.ID }
	named := func(l *sdk.Label) bool { return strings.EqualFold(l.Name, name) }
	labels, err := list(ctx, c, what, id, func(page sdk.ListOptions) ([]*sdk.Label, *sdk.Response, error) {
		return api.ListRepoLabels(c.owner, c.name, sdk.ListLabelsOptions{ListOptions: page})
	})
	if err == nil && !slices.ContainsFunc(labels, named) {
		labels, err = list(ctx, c, what, id, func(page sdk.ListOptions) ([]*sdk.Label, *sdk.Response, error) {
			return api.ListOrgLabels(c.owner, sdk.ListOrgLabelsOptions{ListOptions: page})
		})
		if hidden(err) { // the owner is a person
			err = nil
		}
	}
	if i := slices.IndexFunc(labels, named); i >= 0 {
		return labels[i], true, nil
	}
	return nil, false, err
}

// RequestReview implements forge.Forge. It is safe to repeat.
func (c *Client) RequestReview(ctx context.Context, number int, reviewer string) error {
	asked := sdk.PullReviewRequestOptions{Reviewers: []string{reviewer}}
	if _, team, isTeam := strings.Cut(reviewer, "/"); isTeam {
		asked = sdk.PullReviewRequestOptions{TeamReviewers: []string{team}}
	}
	_, err := call(ctx, c, "request a review from "+reviewer, func() (struct{}, *sdk.Response, error) {
		response, err := c.api(ctx).CreateReviewRequests(c.owner, c.name, int64(number), asked)
		return struct{}{}, response, err
	})
	if refused, ok := errors.AsType[*forge.Error](err); ok && (refused.Fix == "" || errors.Is(err, forge.ErrNotFound)) {
		refused.Fix = "only people and teams with access to the repository can be asked"
	}
	return err
}
