package inbox

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// ErrEdited says that the text which was labelled is gone.
var ErrEdited = errors.New("the issue was edited after it was labelled")

// StampSlack is how far a forge's two stamps for one labelling, the issue's and the event's, may differ.
const StampSlack = 5 * time.Second

// Labelling returns the event that gave an issue the label that it now has, or nil. The job's own event
// stands in where the issue's history does not show it yet.
func (in *Inbox) Labelling(ctx context.Context, number int, label string, e forge.Event) (*forge.LabelEvent, error) {
	events, err := in.Forge.LabelEvents(ctx, number)
	if err != nil && !errors.Is(err, forge.ErrNotFound) {
		return nil, err
	}
	var latest *forge.LabelEvent
	for i := range events {
		if strings.EqualFold(events[i].Label, label) {
			latest = &events[i]
		}
	}
	if Labels(e, label) && (latest == nil || e.Issue.Updated.After(latest.At.Add(StampSlack)) && !latest.Added) {
		latest = &forge.LabelEvent{Label: label, Added: true, Actor: e.Sender, At: e.Issue.Updated}
	}
	if latest == nil || !latest.Added {
		return nil, nil
	}
	return latest, nil
}

// Labels reports whether an event is this label being added.
func Labels(e forge.Event, label string) bool {
	return e.Kind == forge.IssueLabeled && strings.EqualFold(e.Label, label)
}

// AsLabelled returns the issue with the text that its labeller saw: today's if nobody has edited it since, or else
// that of the job's own event, if that is the labelling. The issue must have been read before this call.
// Where the forge leaves open whether it was edited, an event that shows today's text at the labelling settles it.
func (in *Inbox) AsLabelled(ctx context.Context, issue forge.Issue, labelled forge.LabelEvent, e forge.Event) (forge.Issue, error) {
	own := Labels(e, labelled.Label) && e.Sender.Login == labelled.Actor.Login && !e.Issue.Updated.Before(labelled.At.Add(-StampSlack))
	if own && e.Issue.Title == issue.Title && e.Issue.Body == issue.Body {
		return issue, nil
	}
	edited, err := in.Forge.LastEdited(ctx, issue.Number)
	witnessed := e.Issue.Number == issue.Number && e.Issue.Updated.Equal(labelled.At) && e.Issue.Title == issue.Title && e.Issue.Body == issue.Body
	if unsure := errors.Is(err, forge.ErrEditsUnknown); (err == nil || unsure) && edited.Before(labelled.At) || unsure && witnessed {
		return issue, nil
	}
	if own {
		return e.Issue, nil
	}
	return issue, cmp.Or(err, ErrEdited)
}

// Request is an issue's text with the remarks made up to a moment. The keys are those of the remarks.
func (in *Inbox) Request(ctx context.Context, issue forge.Issue, until time.Time) (request record.Request, keys []string, err error) {
	title := text.Line(words.Printable(issue.Title), 256)
	remarks, keys, err := in.Remarks(ctx, issue, until, nil)
	parts := slices.DeleteFunc([]string{"# " + title, words.Visible(issue.Body), remarks}, func(part string) bool { return part == "" })
	return record.Request{Title: title, Text: strings.Join(parts, "\n\n")}, keys, err
}

// Remarks joins the comments that writers and the issue's author made up to a moment and have not edited since.
// Commands are left out, and so are the comments for which skip, if set, is true.
func (in *Inbox) Remarks(ctx context.Context, issue forge.Issue, until time.Time, skip func(key string, at time.Time) bool) (joined string, keys []string, err error) {
	comments, err := in.Forge.Comments(ctx, issue.Number)
	if err != nil {
		return "", nil, err
	}
	var remarks []string
	for _, c := range comments {
		_, _, isCommand := words.Command(c.Body)
		said, key := words.Visible(c.Body), commentKey(c)
		if isCommand || said == "" || post.Marked(c.Body) || c.Author.Bot || c.Created.After(until) || !c.Edited.Before(until) || skip != nil && skip(key, c.Created) {
			continue
		}
		writer, err := in.MayStart(ctx, c.Author)
		switch {
		case err != nil:
			return "", nil, err
		case writer:
			said = "A maintainer wrote: " + said
		case c.Author.Login != "" && c.Author.Login == issue.Author.Login:
			said = "The issue's author wrote: " + said
		default:
			continue
		}
		remarks, keys = append(remarks, said), append(keys, key)
	}
	return strings.Join(remarks, "\n\n"), keys, nil
}
