package inbox

import (
	"context"
	"slices"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
)

// Remark is the verb of a writer's comment that is no command. It answers a run's questions.
const Remark = "(remark)"

// Command is something that a writer has said. A review that requests changes is a fix.
type Command struct {
	Key        string
	Verb, Note string
	By         forge.User
	At         time.Time
	// On is the number of the issue or pull request. Thread is set if it was said in a review thread.
	On     int
	Thread int64
	// Inline are the comments on files that go with a fix.
	Inline []forge.ReviewComment
}

// Filter says which commands are wanted: those since a time that are not yet answered, and perhaps remarks.
type Filter struct {
	Since    time.Time
	Answered []string
	Remarks  bool
}

// Skips reports whether something is too old, or answered.
func (f Filter) Skips(key string, at time.Time) bool {
	return at.Before(f.Since) || slices.Contains(f.Answered, key)
}

// Pending lists the commands on an issue and its pull request, oldest first. Either number may be 0.
func (in *Inbox) Pending(ctx context.Context, issue, pull int, filter Filter) ([]Command, error) {
	commands, err := in.Conversation(ctx, issue, pull, filter)
	if err != nil || pull == 0 {
		return commands, err
	}
	reviews, err := in.Forge.Reviews(ctx, pull)
	if err != nil {
		return nil, err
	}
	inline, err := in.Forge.ReviewComments(ctx, pull)
	if err != nil {
		return nil, err
	}
	reviewed, err := in.authorised(ctx, fromReviews(pull, reviews, inline), filter)
	if err != nil {
		return nil, err
	}
	for i := range reviewed {
		if reviewed[i].Inline, err = in.withThreads(ctx, reviewed[i], inline); err != nil {
			return nil, err
		}
	}
	return inOrder(append(commands, reviewed...)), nil
}

// Conversation is Pending without the reviews, which is cheap enough to poll.
func (in *Inbox) Conversation(ctx context.Context, issue, pull int, filter Filter) ([]Command, error) {
	var commands []Command
	for _, number := range []int{issue, pull} {
		if number == 0 {
			continue
		}
		comments, err := in.Forge.Comments(ctx, number)
		if err != nil {
			return nil, err
		}
		for _, c := range comments {
			verb, note, ok := words.Command(c.Body)
			if !ok && filter.Remarks && number == issue && words.Visible(c.Body) != "" {
				verb, ok = Remark, true
			}
			// A forge does not say who edited a comment, and a bot may edit anyone's.
			if ok && c.Edited.IsZero() && !post.Marked(c.Body) {
				commands = append(commands, Command{Key: commentKey(c), Verb: verb, Note: note, By: c.Author, At: c.Created, On: number})
			}
		}
	}
	return in.authorised(ctx, inOrder(commands), filter)
}

func inOrder(commands []Command) []Command {
	slices.SortStableFunc(commands, func(a, b Command) int { return a.At.Compare(b.At) })
	return commands
}

func (in *Inbox) authorised(ctx context.Context, commands []Command, filter Filter) (kept []Command, err error) {
	for _, c := range commands {
		if filter.Skips(c.Key, c.At) {
			continue
		}
		if may, err := in.maySteer(ctx, c.By); err != nil {
			return nil, err
		} else if may {
			kept = append(kept, c)
		}
	}
	return kept, nil
}

// fromReviews makes one command of each review that asks for a fix, with its comments, and one of each
// other comment on a file that is a command.
func fromReviews(pull int, reviews []forge.Review, inline []forge.ReviewComment) (commands []Command) {
	submitted, fixes := map[int64]bool{0: true}, map[int64]bool{}
	for _, review := range reviews {
		submitted[review.ID] = review.State != forge.Dismissed
		verb, note, ok := words.Command(review.Body)
		if !ok && review.State == forge.ChangesRequested {
			verb, note, ok = words.Fix, words.Visible(review.Body), true
		}
		if !ok || !submitted[review.ID] {
			continue
		}
		c := Command{Key: reviewKey(review), Verb: verb, Note: note, By: review.Author, At: review.Submitted, On: pull}
		if fixes[review.ID] = verb == words.Fix; fixes[review.ID] {
			c.Inline = slices.DeleteFunc(slices.Clone(inline), func(comment forge.ReviewComment) bool { return comment.Review != review.ID })
		}
		commands = append(commands, c)
	}
	for _, comment := range inline {
		verb, note, ok := words.Command(comment.Body)
		if !ok || fixes[comment.Review] || !submitted[comment.Review] || !comment.Edited.IsZero() {
			continue
		}
		c := Command{Key: inlineKey(comment), Verb: verb, Note: note, By: comment.Author, At: comment.Created, On: pull, Thread: comment.Thread}
		if verb == words.Fix {
			c.Note, c.Inline = "", []forge.ReviewComment{comment}
		}
		commands = append(commands, c)
	}
	return commands
}

// withThreads gives each of a command's comments, as its body, what writers have said in its thread up to it.
func (in *Inbox) withThreads(ctx context.Context, c Command, all []forge.ReviewComment) (kept []forge.ReviewComment, err error) {
	for _, comment := range c.Inline {
		comment.Body = ""
		for _, earlier := range all {
			if earlier.Thread != comment.Thread || earlier.ID > comment.ID || post.Marked(earlier.Body) {
				continue
			}
			if may, err := in.maySteer(ctx, earlier.Author); err != nil {
				return nil, err
			} else if !may {
				continue
			}
			_, said, isCommand := words.Command(earlier.Body)
			if !isCommand {
				said = words.Visible(earlier.Body)
			}
			if comment.Body != "" && said != "" {
				comment.Body += "\nThen: "
			}
			comment.Body += said
		}
		if comment.Body != "" {
			kept = append(kept, comment)
		}
	}
	return kept, nil
}
