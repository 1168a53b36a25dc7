package issue

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline"
)

const specAnchors = "specs/"

// Order is a run that someone asks for directly. Request.Branch and Base, a branch of the remote, may be "".
type Order struct {
	Request audit.Request
	Issue   int
	Base    string
	// Once makes an order that has been carried out a repeated event, which starts no second run.
	Once bool
}

// ReadIssue returns an issue as a request, as it stands now.
func ReadIssue(ctx context.Context, f forge.Forge, number int) (audit.Request, error) {
	issue, err := f.Issue(ctx, number)
	if err != nil {
		return audit.Request{}, err
	}
	if issue.IsPull {
		return audit.Request{}, fmt.Errorf("#%d is a pull request, and Pullwright changes only those that it opened: name an issue", number)
	}
	request, _, err := (&inbox.Inbox{Forge: f}).Request(ctx, issue, time.Now().AddDate(1, 0, 0))
	return request, err
}

// MayStart reports whether a user may give an order, and gives notice if not.
func (d *Handler) MayStart(ctx context.Context, user forge.User) (bool, error) {
	may, err := (&inbox.Inbox{Forge: d.Forge}).MayStart(ctx, user)
	if !may && err == nil {
		d.notice("Nothing is started: %s is not a person with write permission.", user.Login)
	}
	return may, err
}

// Run takes a request to a pull request. The same issue or spec again keeps its branch and its pull request.
func (d *Handler) Run(ctx context.Context, order Order) (Outcome, error) {
	m, s, err := d.ordered(ctx, order)
	if err != nil {
		return Outcome{}, err
	}
	if m.untried(s) != nil {
		err = s.do(ctx)
	}
	return m.finish(ctx, err)
}

// OrderNeedsModel reports whether Run would call a model. It changes nothing on the forge.
func (d *Handler) OrderNeedsModel(ctx context.Context, order Order) (bool, error) {
	m, s, err := d.ordered(ctx, order)
	if err == nil && s == nil {
		s = m.delivering(nil)
	}
	return s != nil && s.model, err
}

// ordered returns an order's matter, and the step that comes before delivery, if there is one.
func (d *Handler) ordered(ctx context.Context, order Order) (*session, *step, error) {
	anchor := issueAnchor(order.Issue)
	if order.Issue == 0 {
		sum := sha256.Sum256([]byte(cmp.Or(order.Base, d.Repository.DefaultBranch) + "\n" + order.Request.Text))
		anchor = fmt.Sprintf("%s%x", specAnchors, sum[:6])
	}
	m, err := d.open(ctx, anchor, order.Issue, forge.Event{}, false)
	if err == nil {
		err = m.load(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	switch r := m.record; {
	case !order.Once || r == nil || m.closed() || r.Finished() && !m.changed():
		return m, &step{key: "order", model: true, do: func(ctx context.Context) error { return m.startOrdered(ctx, order) }}, nil
	case !r.Finished() && r.Outcome != audit.NeedsInput:
		return m, m.resuming("order", ""), nil
	}
	return m, nil, nil
}

func (m *session) startOrdered(ctx context.Context, order Order) error {
	f := &audit.Forge{Branch: order.Request.Branch, Since: time.Now().UTC().Truncate(time.Second)}
	if m.issue != 0 { // the run stands for any label and command so far
		issue, err := m.Forge.Issue(ctx, m.issue)
		if err != nil {
			return err
		}
		label, err := m.inbox.Labelling(ctx, m.issue, m.Label, m.event)
		if err != nil {
			return err
		}
		f.Label, f.Since = cmp.Or(label, &forge.LabelEvent{}).ID, issue.Updated
		if f.Answered, err = m.inbox.Keys(ctx, m.issue); err != nil {
			return err
		}
	}
	return m.start(ctx, pipeline.Order{Request: order.Request, BaseName: order.Base, Forge: f})
}

// Resume goes on with a run of this clone that Run began, as pipeline.Resume does, and delivers it.
func (d *Handler) Resume(ctx context.Context, local *audit.Record, note string) (Outcome, error) {
	m, err := d.openLocal(ctx, local)
	if err != nil {
		return Outcome{}, err
	}
	if pipeline.CanAdvance(m.record, note) || note != "" {
		err = m.resume(ctx, note, taking())
	} else if m.record.Forge.Stopped {
		err = m.annotate(ctx, func(r *audit.Record) { r.Forge.Stopped = false })
	}
	return m.finish(ctx, err)
}

// openLocal loads the matter of a run of this clone, if that is still its latest and has not ended.
func (d *Handler) openLocal(ctx context.Context, local *audit.Record) (*session, error) {
	m, err := d.open(ctx, local.Forge.Anchor, local.Forge.Issue, forge.Event{}, false)
	if err == nil {
		err = m.load(ctx)
	}
	switch {
	case err != nil:
		return nil, err
	case m.record == nil || m.record.RunID != local.RunID:
		return nil, fmt.Errorf("run %s is not the one that the remote has for its request: start again with `pullwright run --pr`", local.RunID)
	case m.closed():
		return nil, fmt.Errorf("run %s ended when its pull request was closed: start again with `pullwright run --pr`", local.RunID)
	}
	m.tried["order"] = true
	return m, nil
}

// finish delivers what an order has come to. Of people's commands it takes only a stop; the rest are for the bot's jobs.
func (m *session) finish(ctx context.Context, err error) (Outcome, error) {
	for err == nil && ctx.Err() == nil && !m.lost {
		var pending []inbox.Command
		if err = m.load(ctx); err == nil && m.record != nil {
			m.worked = true
			pending, err = m.pending(ctx)
		}
		if err != nil || m.record == nil {
			break
		}
		s := m.untried(m.stopping(pending), m.delivering(pending))
		if s == nil {
			break
		}
		err = s.do(ctx)
	}
	if m.lost || errors.Is(err, errLost) {
		return Outcome{}, errLost
	}
	return m.close(ctx, err)
}
