package inbox

import (
	"context"
	"fmt"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// A key names something that was said or that happened, so that a record can tell that it has been answered.

func commentKey(c forge.Comment) string      { return fmt.Sprint("comment-", c.ID) }
func reviewKey(r forge.Review) string        { return fmt.Sprint("review-", r.ID) }
func inlineKey(c forge.ReviewComment) string { return fmt.Sprint("inline-", c.ID) }

// CIKey is the same for all runs of a workflow on a commit.
func CIKey(run forge.CIRun) string { return fmt.Sprintf("ci-%.12s-%d", run.Commit, run.Workflow) }

// Key is the key of what an event tells of, or "".
func Key(e forge.Event) string {
	switch e.Kind {
	case forge.CommentCreated:
		return commentKey(e.Comment)
	case forge.ReviewSubmitted:
		return reviewKey(e.Review)
	case forge.ReviewCommented:
		return inlineKey(e.ReviewComment)
	case forge.CICompleted:
		return CIKey(e.Run)
	}
	return ""
}

// Keys lists the keys of an issue's comments.
func (in *Inbox) Keys(ctx context.Context, number int) (keys []string, err error) {
	comments, err := in.Forge.Comments(ctx, number)
	for _, c := range comments {
		keys = append(keys, commentKey(c))
	}
	return keys, err
}
