package issue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline"
)

// heldKey is the step that says why a label starts nothing.
const heldKey = "held"

var errShared = errors.New("its open pull request has commits that are not Pullwright's, and a new run would replace them: " +
	"ask for changes there with /pullwright fix, or close it and start again")

// labelled starts a run if a writer has added the label since the last one began.
func (m *session) labelled(ctx context.Context) (*step, error) {
	if m.issue == 0 || m.tried["label"] || m.tried[heldKey] {
		return nil, nil
	}
	issue, err := m.Forge.Issue(ctx, m.issue)
	if err != nil || !issue.Open {
		return nil, err
	}
	label, err := m.inbox.Labelling(ctx, m.issue, m.Label, m.event)
	if err != nil || label == nil || !m.isNew(*label) {
		return nil, err
	}
	if may, err := m.inbox.MayStart(ctx, label.Actor); !may {
		m.tried["label"] = true
		m.notice("The label starts nothing: %s is not a person with write permission.", label.Actor.Login)
		return nil, err
	}
	filter := m.filter()
	filter.Since, filter.Remarks = label.At, false
	early, err := m.inbox.Conversation(ctx, m.issue, 0, filter)
	if err != nil {
		return nil, err
	}
	// A label waits if its job was dropped, or had no model. Of the stops and retries since, the last one counts.
	early = slices.DeleteFunc(early, func(c inbox.Command) bool { return c.Verb != words.Stop && c.Verb != words.Retry })
	issue, err = m.inbox.AsLabelled(ctx, issue, *label, m.event)
	switch {
	case errors.Is(err, inbox.ErrEdited):
		return m.holding(*label, early, "The issue was edited after it was labelled. Read it, then remove the label and add it again."), nil
	case errors.Is(err, forge.ErrEditsUnknown):
		return m.holding(*label, early, "Something happened on the issue after it was labelled, and this forge does not tell whether that was an edit. "+
			"Read it, then remove the label and add it again."), nil
	case err != nil:
		return nil, err
	case len(early) > 0 && early[len(early)-1].Verb == words.Stop:
		return m.holding(*label, early, "A maintainer stopped it. To start it, remove the label and add it again."), nil
	case m.record != nil && m.record.Forge.Runs >= maxRuns:
		return m.holding(*label, early, m.spent()), nil
	case m.shared():
		return m.holding(*label, early, "This issue has a run, "+errShared.Error()+"."), nil
	}
	return m.untried(&step{key: "label", model: true, do: func(ctx context.Context) error { return m.startLabelled(ctx, issue, *label, early) }}), nil
}

func (m *session) isNew(label forge.LabelEvent) bool {
	if m.record == nil {
		return true
	}
	if f := m.record.Forge; label.ID != 0 && f.Label != 0 {
		return label.ID > f.Label
	}
	return label.At.After(m.record.Forge.Since.Add(inbox.StampSlack))
}

// repeats reports whether the job's event is one that the run has already taken, as when a person runs a job again.
func (m *session) repeats() bool {
	return inbox.Labels(m.event, m.Label) && m.event.Issue.Updated.Sub(m.record.Forge.Since).Abs() <= inbox.StampSlack ||
		slices.Contains(m.record.Forge.Answered, inbox.Key(m.event))
}

func (m *session) spent() string {
	return fmt.Sprintf("This has had %d runs, which is the limit. To allow more, run `git push origin --delete %s`.", maxRuns, anchorRef(m.anchor))
}

// holding says why a label starts nothing: in the status comment, unless that belongs to an earlier run.
func (m *session) holding(label forge.LabelEvent, early []inbox.Command, why string) *step {
	if m.record == nil {
		return m.untried(&step{key: heldKey, do: func(ctx context.Context) error {
			m.notice("%s", why)
			return m.show(ctx, post.NotStarted(why), true)
		}})
	}
	m.tried["label"] = true
	return m.replying(inbox.Command{Key: fmt.Sprint("label-", cmp.Or(label.ID, label.At.Unix())), On: m.issue}, func(r *audit.Record) {
		if r.Forge.Label = label.ID; label.ID == 0 {
			r.Forge.Since = label.At
		}
		if len(early) == 0 || early[len(early)-1].Verb != words.Stop { // a stop is for the earlier run too
			taking(keysOf(early)...)(r)
		}
	}, post.NotStarted(why))
}

func (m *session) startLabelled(ctx context.Context, issue forge.Issue, label forge.LabelEvent, early []inbox.Command) error {
	request, remarks, err := m.inbox.Request(ctx, issue, label.At)
	if err != nil {
		return err
	}
	for _, c := range early {
		if c.Verb == words.Retry {
			request = withNote(request, c.Note)
		}
	}
	return m.start(ctx, pipeline.Order{Request: request, Forge: &audit.Forge{Label: label.ID, Since: label.At, Answered: append(remarks, keysOf(early)...)}})
}

func withNote(request audit.Request, note string) audit.Request {
	if note != "" {
		request.Text += "\n\nAdded later: " + note
	}
	return request
}

// restarting begins again, from today's base, with all that the last run was told.
func (m *session) restarting(c inbox.Command) *step {
	old := m.record
	if old.Forge.Runs >= maxRuns {
		return m.declining(c, m.spent())
	}
	request := old.Retold()
	return &step{key: c.Key, model: true, do: func(ctx context.Context) error {
		return m.start(ctx, pipeline.Order{
			Request: withNote(request, c.Note), BaseName: old.BaseName,
			Forge: &audit.Forge{Label: old.Forge.Label, Since: old.Forge.Since, Answered: []string{c.Key}},
		})
	}}
}

// start begins a run in place of the matter's last. Of the order, Request and Forge's Label, Since and Answered
// are needed; BaseName and Forge.Branch are chosen here unless they are set.
func (m *session) start(ctx context.Context, order pipeline.Order) (err error) {
	f := order.Forge
	f.Repository, f.Anchor, f.Issue, f.Runs = m.Repository.FullName, m.anchor, m.issue, 1
	if m.record != nil {
		f.Runs, f.Answered = m.record.Forge.Runs+1, slices.Concat(m.record.Forge.Answered, f.Answered)
	}
	order.BaseName = cmp.Or(order.BaseName, m.Repository.DefaultBranch)
	if order.Base, err = m.baseCommit(ctx, order.BaseName); err != nil {
		return err
	}
	conventions, err := m.conventions(ctx, order)
	if err != nil {
		return err
	}
	if err := m.chooseBranch(ctx, f, order.Request.Title, conventions.Templates.Branch); err != nil {
		return err
	}
	if order.Request.Branch, err = m.localBranch(f.Branch); err != nil {
		return err
	}
	job, err := m.job(ctx, order.Base, f)
	if err != nil {
		return err
	}
	if f.PullRequest == 0 {
		m.pull = nil
	}
	return m.drive(ctx, job, f, func(ctx context.Context, job pipeline.Job) (*audit.Record, error) {
		return pipeline.Start(ctx, job, order)
	})
}

// justBegun reports whether another job has saved a new run and not yet made its status comment.
// To take over now would make a second one.
func (m *session) justBegun(ctx context.Context) (bool, error) {
	if m.issue == 0 || m.record.Outcome != audit.Running || time.Since(m.record.StartedAt) > time.Minute {
		return false, nil
	}
	err := m.findStatus(ctx)
	return m.status.id == 0, err
}
