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
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

const specAnchors = "specs/"

// Order is a run that someone asks for directly. Request.Branch and Base, a branch of the remote, may be "".
type Order struct {
	Request record.Request
	Issue   int
	Base    string
	// Once makes an order that has been carried out a repeated event, which starts no second run.
	Once bool
}

// ReadIssue returns an issue as a request, as it stands now.
func ReadIssue(ctx context.Context, f forge.Forge, number int) (record.Request, error) {
	issue, err := f.Issue(ctx, number)
	if err != nil {
		return record.Request{}, err
	}
	if issue.IsPull {
		return record.Request{}, fmt.Errorf("#%d is a pull request, and Pullwright changes only those that it opened: name an issue", number)
	}
	request, _, err := (&inbox.Inbox{Forge: f}).Request(ctx, issue, time.Now().AddDate(1, 0, 0))
	return request, err
}

// MayStart reports whether a user may give an order, and gives notice if not.
func (h *Handler) MayStart(ctx context.Context, user forge.User) (bool, error) {
	may, err := (&inbox.Inbox{Forge: h.Forge}).MayStart(ctx, user)
	if !may && err == nil {
		h.notice("Nothing is started: %s is not a person with write permission.", user.Login)
	}
	return may, err
}

// Run takes a request to a pull request. The same issue or spec again keeps its branch and its pull request.
func (h *Handler) Run(ctx context.Context, order Order) (Outcome, error) {
	s, first, err := h.ordered(ctx, order)
	if err != nil {
		return Outcome{}, err
	}
	if s.tried["order"] = true; first == doStart {
		err = s.startOrdered(ctx, order)
	} else if first == doResume {
		err = s.resume(ctx, "", taking())
	}
	return s.finish(ctx, err)
}

// OrderNeedsModel reports whether Run would call a model. It changes nothing on the forge.
func (h *Handler) OrderNeedsModel(ctx context.Context, order Order) (bool, error) {
	s, first, err := h.ordered(ctx, order)
	if err != nil || first != doDeliver {
		return err == nil, err
	}
	if a := nextDelivery(&s.state); a != nil {
		return s.callsModel(ctx, a)
	}
	return false, nil
}

// ordered returns an order's session, and whether that is to start, resume or only deliver a run.
func (h *Handler) ordered(ctx context.Context, order Order) (*session, kind, error) {
	anchor := issueAnchor(order.Issue)
	if order.Issue == 0 {
		sum := sha256.Sum256([]byte(cmp.Or(order.Base, h.Repository.DefaultBranch) + "\n" + order.Request.Text))
		anchor = fmt.Sprintf("%s%x", specAnchors, sum[:6])
	}
	s, err := h.open(ctx, anchor, order.Issue, forge.Event{}, false)
	if err == nil {
		err = s.load(ctx)
	}
	if err != nil {
		return nil, "", err
	}
	switch r := s.record; {
	case !order.Once || r == nil || s.closed() || r.Finished() && !s.changed():
		return s, doStart, nil
	case !r.Finished() && r.Outcome != record.NeedsInput:
		return s, doResume, nil
	}
	return s, doDeliver, nil
}

func (s *session) startOrdered(ctx context.Context, order Order) error {
	f := &record.Forge{Branch: order.Request.Branch, Since: time.Now().UTC().Truncate(time.Second)}
	if s.issue != 0 { // the run stands for any label and command so far
		issue, err := s.Forge.Issue(ctx, s.issue)
		if err != nil {
			return err
		}
		label, err := s.inbox.Labelling(ctx, s.issue, s.Label, s.event)
		if err != nil {
			return err
		}
		f.Label, f.Since = cmp.Or(label, &forge.LabelEvent{}).ID, issue.Updated
		if f.Answered, err = s.inbox.Keys(ctx, s.issue); err != nil {
			return err
		}
	}
	return s.start(ctx, pipeline.Order{Request: order.Request, BaseName: order.Base, Forge: f})
}

// Resume goes on with a run of this clone that Run began, as pipeline.Resume does, and delivers it.
func (h *Handler) Resume(ctx context.Context, local *record.Record, note string) (Outcome, error) {
	s, err := h.openLocal(ctx, local)
	if err != nil {
		return Outcome{}, err
	}
	if pipeline.CanAdvance(s.record, note) || note != "" {
		err = s.resume(ctx, note, taking())
	} else if s.record.Forge.Stopped {
		err = s.annotate(ctx, func(r *record.Record) { r.Forge.Stopped = false })
	}
	return s.finish(ctx, err)
}

// openLocal loads the session of a run of this clone, if that is still its latest and has not ended.
func (h *Handler) openLocal(ctx context.Context, local *record.Record) (*session, error) {
	s, err := h.open(ctx, local.Forge.Anchor, local.Forge.Issue, forge.Event{}, false)
	if err == nil {
		err = s.load(ctx)
	}
	switch {
	case err != nil:
		return nil, err
	case s.record == nil || s.record.RunID != local.RunID:
		return nil, fmt.Errorf("run %s is not the one that the remote has for its request: start again with `pullwright run --pr`", local.RunID)
	case s.closed():
		return nil, fmt.Errorf("run %s ended when its pull request was closed: start again with `pullwright run --pr`", local.RunID)
	}
	s.tried["order"] = true
	return s, nil
}

// finish delivers what an order has come to. Of people's commands it takes only a stop; the rest are for the bot's jobs.
func (s *session) finish(ctx context.Context, err error) (Outcome, error) {
	for err == nil && ctx.Err() == nil && !s.lost {
		if err = s.load(ctx); err == nil && s.record != nil {
			s.worked = true
			err = s.readCommands(ctx)
		}
		if err != nil || s.record == nil {
			break
		}
		a := nextDelivery(&s.state)
		if a == nil {
			break
		}
		err = s.do(ctx, a)
	}
	if s.lost || errors.Is(err, errLost) {
		return Outcome{}, errLost
	}
	return s.close(ctx, err)
}
