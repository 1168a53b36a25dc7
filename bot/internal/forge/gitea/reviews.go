package gitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

var verdicts = map[sdk.ReviewStateType]forge.ReviewState{
	sdk.ReviewStateApproved:       forge.Approved,
	sdk.ReviewStateRequestChanges: forge.ChangesRequested,
	sdk.ReviewStateComment:        forge.Commented,
}

// allReviews includes the requests for one, and the token's own pending one.
func (c *Client) allReviews(ctx context.Context, number int) ([]*sdk.PullReview, error) {
	return list(ctx, c, fmt.Sprintf("read the reviews of #%d", number), func(r *sdk.PullReview) int64 { return r.ID },
		func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
			return c.api(ctx).ListPullReviews(c.owner, c.name, int64(number), sdk.ListPullReviewsOptions{ListOptions: page})
		})
}

// submitted is a review with the timeline's entry for it. The review's own time is when it was begun.
type submitted struct {
	*sdk.PullReview
	entry entry
}

func (c *Client) submittedReviews(ctx context.Context, number int) (reviews []submitted, err error) {
	all, err := c.allReviews(ctx, number)
	if all = slices.DeleteFunc(all, func(r *sdk.PullReview) bool { return verdicts[r.State] == "" }); len(all) == 0 {
		return nil, err
	}
	entries, err := c.timeline(ctx, number)
	if err != nil {
		return nil, err
	}
	for _, review := range all {
		s := submitted{review, entry{Created: review.Submitted}}
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.Type == "review" && e.ReviewID == review.ID }); i >= 0 {
			s.entry = entries[i]
		}
		reviews = append(reviews, s)
	}
	slices.SortFunc(reviews, func(a, b submitted) int {
		return cmp.Or(a.entry.Created.Compare(b.entry.Created), cmp.Compare(a.ID, b.ID))
	})
	return reviews, nil
}

// Reviews implements forge.Forge.
func (c *Client) Reviews(ctx context.Context, number int) ([]forge.Review, error) {
	reviews, err := c.submittedReviews(ctx, number)
	return each(reviews, toReview), err
}

func (c *Client) commentsOf(ctx context.Context, number int, review int64) ([]*sdk.PullReviewComment, error) {
	return call(ctx, c, fmt.Sprintf("read the review comments of #%d", number), func() ([]*sdk.PullReviewComment, *sdk.Response, error) {
		return c.api(ctx).ListPullReviewComments(c.owner, c.name, int64(number), review)
	})
}

// ReviewComments implements forge.Forge. Gitea has no threads: the comments on one line of one commit are taken for one.
func (c *Client) ReviewComments(ctx context.Context, number int) ([]forge.ReviewComment, error) {
	reviews, err := c.submittedReviews(ctx, number)
	if err != nil {
		return nil, err
	}
	var comments []forge.ReviewComment
	for _, review := range reviews {
		if review.CodeCommentsCount == 0 {
			continue
		}
		inline, err := c.commentsOf(ctx, number, review.ID)
		if err != nil {
			return nil, err
		}
		comments = append(comments, each(inline, review.comment)...)
	}
	slices.SortFunc(comments, func(a, b forge.ReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	for i, comment := range comments {
		first := slices.IndexFunc(comments, func(other forge.ReviewComment) bool {
			return other.Path == comment.Path && other.Line == comment.Line && other.OldSide == comment.OldSide && other.Commit == comment.Commit
		})
		comments[i].Thread = comments[first].ID
	}
	return comments, nil
}

// Reply implements forge.Forge. The API has no replies, so it submits a review with one comment on the thread's line.
func (c *Client) Reply(ctx context.Context, number int, thread int64, body string) (forge.ReviewComment, error) {
	what := fmt.Sprintf("reply to a review comment on #%d", number)
	var comments []forge.ReviewComment
	posted, err := forge.Posted(ctx, c, body, func() (_ []forge.ReviewComment, err error) {
		comments, err = c.ReviewComments(ctx, number)
		comments = slices.DeleteFunc(comments, func(comment forge.ReviewComment) bool { return comment.Thread != thread })
		return comments, err
	}, func(comment forge.ReviewComment) forge.Comment { return comment.Comment })
	if err == nil && len(comments) == 0 {
		err = &forge.Error{Kind: forge.ErrNotFound, Op: what, Cause: "the thread is gone"}
	}
	if err == nil {
		err = c.dropUnsent(ctx, what, number, body)
	}
	if err != nil {
		return forge.ReviewComment{}, err
	}
	first := comments[0]
	reply := sdk.CreatePullReviewComment{Path: first.Path, Body: body, NewLineNum: int64(first.Line)}
	if first.OldSide {
		reply.OldLineNum, reply.NewLineNum = reply.NewLineNum, 0
	}
	_, err = write(ctx, c, what, func() (*sdk.PullReview, *sdk.Response, error) {
		return c.api(ctx).CreatePullReview(c.owner, c.name, int64(number), sdk.CreatePullReviewOptions{
			State: sdk.ReviewStateComment, CommitID: first.Commit, Comments: []sdk.CreatePullReviewComment{reply},
		})
	}, func() (*sdk.PullReview, bool, error) {
		_, found, err := posted()
		if !found && err == nil {
			err = c.dropUnsent(ctx, what, number, body)
		}
		return nil, found, err
	})
	if err != nil {
		return forge.ReviewComment{}, err
	}
	comment, _, err := posted()
	return comment, err
}

// dropUnsent deletes what a reply that failed half-way has left. A new review would submit the account's
// pending one with it, so one with other comments, which a person is still writing, is an error.
func (c *Client) dropUnsent(ctx context.Context, what string, number int, body string) error {
	self, err := c.Self(ctx)
	if err != nil {
		return err
	}
	reviews, err := c.allReviews(ctx, number)
	i := slices.IndexFunc(reviews, func(r *sdk.PullReview) bool {
		return r.State == sdk.ReviewStatePending && strings.EqualFold(toUser(r.Reviewer).Login, self.Login)
	})
	if i < 0 {
		return err
	}
	comments, err := c.commentsOf(ctx, number, reviews[i].ID)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(comments, func(comment *sdk.PullReviewComment) bool { return !forge.SameText(comment.Body, body) }) {
		return &forge.Error{Op: what, Cause: self.Login + " has a pending review there, which a reply would submit", Fix: "submit or delete it"}
	}
	_, err = call(ctx, c, what, func() (struct{}, *sdk.Response, error) {
		response, err := c.api(ctx).DeletePullReview(c.owner, c.name, int64(number), reviews[i].ID)
		return struct{}{}, response, err
	})
	return err
}
