package github

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// Reviews implements forge.Forge.
func (c *Client) Reviews(ctx context.Context, number int) ([]forge.Review, error) {
	all, err := list(ctx, c, action{fmt.Sprintf("read the reviews of #%d", number), "pull-requests: read"}, func(page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return c.api().PullRequests.ListReviews(ctx, c.owner, c.name, number, &page)
	})
	return slices.DeleteFunc(each(all, toReview), func(r forge.Review) bool { return r.State == "pending" }), err
}

func (c *Client) reviewComments(ctx context.Context, number int) ([]*gh.PullRequestComment, error) {
	a := action{fmt.Sprintf("read the review comments of #%d", number), "pull-requests: read"}
	if err := checkNumber(a, number); err != nil {
		return nil, err
	}
	all, err := list(ctx, c, a, func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return c.api().PullRequests.ListComments(ctx, c.owner, c.name, number, &gh.PullRequestListCommentsOptions{ListOptions: page})
	})
	slices.SortFunc(all, func(a, b *gh.PullRequestComment) int { return cmp.Compare(a.GetID(), b.GetID()) })
	return all, err
}

const editsQuery = `query($ids: [ID!]!) { nodes(ids: $ids) { id ... on Comment { lastEditedAt } } }`

// ReviewComments implements forge.Forge. REST's updated_at also moves when a review is submitted,
// so GraphQL is asked which of the comments were really edited.
func (c *Client) ReviewComments(ctx context.Context, number int) ([]forge.ReviewComment, error) {
	all, err := c.reviewComments(ctx, number)
	if err != nil {
		return nil, err
	}
	comments := each(all, toReviewComment)
	updated := map[string]*forge.ReviewComment{}
	for i := range comments {
		if !comments[i].Edited.IsZero() {
			updated[all[i].GetNodeID()] = &comments[i]
		}
	}
	type reply struct {
		Nodes []struct {
			ID           string
			LastEditedAt time.Time
		}
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(updated)), pageSize) {
		data, err := call(ctx, c, action{fmt.Sprintf("read the edits of the review comments of #%d", number), "pull-requests: read"},
			query[reply](ctx, c, editsQuery, map[string]any{"ids": ids}))
		if err != nil {
			return nil, err
		}
		for _, node := range data.Nodes {
			if comment := updated[node.ID]; comment != nil {
				comment.Edited = node.LastEditedAt
			}
		}
	}
	return comments, nil
}

// Reply implements forge.Forge.
func (c *Client) Reply(ctx context.Context, number int, thread int64, body string) (forge.ReviewComment, error) {
	inThread := func() ([]forge.ReviewComment, error) {
		all, err := c.reviewComments(ctx, number)
		return slices.DeleteFunc(each(all, toReviewComment), func(comment forge.ReviewComment) bool { return comment.Thread != thread }), err
	}
	// go-github replies through the route for new comments, leaving out fields that it requires.
	path := fmt.Sprintf("repos/%s/%s/pulls/%d/comments/%d/replies", c.owner, c.name, number, thread)
	return post(ctx, c, action{fmt.Sprintf("reply to a review comment on #%d", number), "pull-requests: write"}, body, inThread,
		func(comment forge.ReviewComment) forge.Comment { return comment.Comment },
		func() (forge.ReviewComment, *gh.Response, error) {
			api := c.api()
			req, err := api.NewRequest(http.MethodPost, path, map[string]string{"body": body})
			if err != nil {
				return forge.ReviewComment{}, nil, err
			}
			var comment gh.PullRequestComment
			response, err := api.Do(ctx, req, &comment)
			return toReviewComment(&comment), response, err
		})
}
