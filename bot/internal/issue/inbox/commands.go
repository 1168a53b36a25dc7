package inbox

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/text"
)

// Remark is the verb of a writer's comment that is no command. It answers a run's questions.
const Remark = "(remark)"

// Command is something that a writer has said. A review that requests changes is a fix, and so is a mention of the bot.
type Command struct {
	Key        string
	Verb, Note string
	By         forge.User
	At         time.Time
	// On is the number of the issue or pull request. Thread is set if it was said in a review thread.
	On     int
	Thread int64
	// Mention is set for a fix that only addressed the bot, and gave no command.
	Mention bool
	// Inline are the comments on files that go with a fix, one for each thread.
	Inline []Inline
}

// Inline is a comment on a file. Its Body is what writers and the bot have said in its thread, and Last the latest of that.
type Inline struct {
	forge.ReviewComment
	Last string
}

// read takes a comment for a command, or else for a fix if it mentions the bot.
func (in *Inbox) read(body string) (c Command, ok bool) {
	if post.Marked(body) {
		return c, false
	}
	if c.Verb, c.Note, ok = words.Command(body); ok {
		return c, true
	}
	if c.Note, ok = words.Mentions(body, in.Self); !ok {
		return c, false
	}
	if verb, note, _ := words.Command("/pullwright " + c.Note); note == "" && slices.Contains(words.Verbs, verb) {
		return Command{Verb: verb}, true
	}
	c.Verb, c.Mention = words.Fix, true
	return c, true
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
	reviewed, err := in.authorised(ctx, in.fromReviews(pull, reviews, inline), filter)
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
			command, ok := in.read(c.Body)
			if (!ok || command.Mention) && filter.Remarks && number == issue && words.Visible(c.Body) != "" {
				command, ok = Command{Verb: Remark}, true
			}
			// A forge does not say who edited a comment, and a bot may edit anyone's.
			if ok && c.Edited.IsZero() && !post.Marked(c.Body) {
				command.Key, command.By, command.At, command.On = commentKey(c), c.Author, c.Created, number
				commands = append(commands, command)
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
func (in *Inbox) fromReviews(pull int, reviews []forge.Review, inline []forge.ReviewComment) (commands []Command) {
	submitted, fixes := map[int64]bool{0: true}, map[int64]bool{}
	for _, review := range reviews {
		submitted[review.ID] = review.State != forge.Dismissed
		c, ok := in.read(review.Body)
		if !ok && review.State == forge.ChangesRequested {
			c, ok = Command{Verb: words.Fix, Note: words.Visible(review.Body)}, true
		}
		if !ok || !submitted[review.ID] {
			continue
		}
		c.Key, c.By, c.At, c.On = reviewKey(review), review.Author, review.Submitted, pull
		fixes[review.ID] = c.Verb == words.Fix
		for _, comment := range inline {
			if fixes[review.ID] && comment.Review == review.ID {
				c.Inline = append(slices.DeleteFunc(c.Inline, func(earlier Inline) bool { return earlier.Thread == comment.Thread }), Inline{ReviewComment: comment})
			}
		}
		commands = append(commands, c)
	}
	for _, comment := range inline {
		c, ok := in.read(comment.Body)
		if !ok || fixes[comment.Review] || !submitted[comment.Review] || !comment.Edited.IsZero() {
			continue
		}
		c.Key, c.By, c.At, c.On, c.Thread = inlineKey(comment), comment.Author, comment.Created, pull, comment.Thread
		if c.Verb == words.Fix {
			c.Note, c.Inline = "", []Inline{{ReviewComment: comment}}
		}
		commands = append(commands, c)
	}
	return commands
}

// withThreads gives each of a command's comments, as its body, what has been said in its thread up to it.
func (in *Inbox) withThreads(ctx context.Context, c Command, all []forge.ReviewComment) (kept []Inline, err error) {
	for _, comment := range c.Inline {
		comment.Body = ""
		for _, earlier := range all {
			if earlier.Thread != comment.Thread || earlier.ID > comment.ID {
				continue
			}
			said := words.Visible(earlier.Body)
			if post.Marked(earlier.Body) && comment.Body != "" && strings.EqualFold(earlier.Author.Login, in.Self) {
				comment.Body += "\nYou replied: " + text.Line(post.WithoutNotes(said), 600)
				continue
			}
			if may, err := in.maySteer(ctx, earlier.Author); err != nil {
				return nil, err
			} else if !may || post.Marked(earlier.Body) {
				continue
			}
			if command, ok := in.read(earlier.Body); ok {
				said = command.Note
			}
			if said == "" {
				continue
			} else if comment.Body != "" {
				comment.Body += "\nThen: "
			}
			comment.Body, comment.Last = comment.Body+said, said
		}
		if comment.Body != "" {
			kept = append(kept, comment)
		}
	}
	return kept, nil
}
