package issue

import (
	"context"
	"errors"
	"slices"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
)

// This file reads an issue's state from the forge. It changes nothing there.

// load reads the run, its pull request and its branch.
func (s *session) load(ctx context.Context) (err error) {
	if err := s.loadRecord(ctx); err != nil || s.record == nil {
		return err
	}
	r, f := s.record, s.record.Forge
	if s.other != nil && s.other.Head != f.Branch { // a description can name any anchor
		s.anchor, s.record = "", nil
		return nil
	}
	s.issue, s.other = f.Issue, nil
	if s.pull, err = s.readPull(ctx, f.PullRequest); err != nil {
		return err
	}
	if s.parent, err = s.readPull(ctx, f.Parent); err != nil {
		return err
	}
	if s.tip, err = s.fetch(ctx, branchRef(f.Branch)); err != nil {
		return err
	}
	update := r.LastUpdate()
	s.updateOvertaken = s.moved() && update != nil && update.Results == len(r.Results) && s.descends(s.tip, update.OldHead)
	s.included = s.closed() && r.Finished() && r.Head == f.Pushed && (s.pull.HeadCommit == r.Head || !s.descends(r.Head, s.pull.HeadCommit))
	return nil
}

// readPull is nil for the number 0.
func (h *Handler) readPull(ctx context.Context, number int) (*forge.Pull, error) {
	if number == 0 {
		return nil, nil
	}
	pull, err := h.Forge.Pull(ctx, number)
	return &pull, err
}

// decide reads what people have done since the run, and returns the next action. CI is read only if nothing else is left.
func (s *session) decide(ctx context.Context) (a *action, err error) {
	s.ci, s.repeated = nil, s.record != nil && !s.owner && s.repeats()
	if !s.tried[labelKey] {
		if s.label, err = s.readLabel(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.readCommands(ctx); err != nil {
		return nil, err
	}
	if a = next(&s.state); a != nil || !s.watchesCI() {
		return a, nil
	}
	if s.ci, err = s.readCI(ctx); err != nil {
		return nil, err
	}
	return next(&s.state), nil
}

// repeats reports whether the job's event is one that the run has already taken, as when a person runs a job again.
func (s *session) repeats() bool {
	return inbox.Labels(s.event, s.Label) && s.event.Issue.Updated.Sub(s.record.Forge.Since).Abs() <= inbox.StampSlack ||
		slices.Contains(s.record.Forge.Answered, inbox.Key(s.event))
}

func (s *session) readCommands(ctx context.Context) (err error) {
	switch {
	case s.record != nil:
		s.commands, err = s.inbox.Pending(ctx, s.issue, s.record.Forge.PullRequest, s.filter())
	case s.other != nil:
		s.commands, err = s.inbox.Conversation(ctx, 0, s.other.Number, s.filter())
	default:
		s.commands, err = s.inbox.Conversation(ctx, s.issue, 0, s.filter())
	}
	s.conflicts = false
	if err == nil && s.pull != nil && s.pull.Open && slices.ContainsFunc(s.commands, func(c inbox.Command) bool {
		asks, _ := words.AsksToMerge(c.Note, true)
		return asks
	}) {
		s.conflicts, err = s.conflictsWithBase(ctx)
	}
	return err
}

// readLabel is nil unless the label was added since the last run began.
func (s *session) readLabel(ctx context.Context) (*labelling, error) {
	if s.issue == 0 {
		return nil, nil
	}
	issue, err := s.Forge.Issue(ctx, s.issue)
	if err != nil || !issue.Open {
		return nil, err
	}
	event, err := s.inbox.Labelling(ctx, s.issue, s.Label, s.event)
	if err != nil || event == nil || !s.isNew(*event) {
		return nil, err
	}
	l := &labelling{LabelEvent: *event, issue: issue}
	if may, err := s.inbox.MayStart(ctx, l.Actor); !may {
		l.refused = true
		return l, err
	}
	filter := s.filter()
	filter.Since, filter.Remarks = l.At, false
	if l.early, err = s.inbox.Conversation(ctx, s.issue, 0, filter); err != nil {
		return nil, err
	}
	// A label waits if its job was dropped, had no model, or found a dependency.
	l.early = slices.DeleteFunc(l.early, func(c inbox.Command) bool { return c.Verb != words.Stop && c.Verb != words.Retry })
	l.issue, l.unread = s.inbox.AsLabelled(ctx, issue, *event, s.event)
	if l.unread != nil && !errors.Is(l.unread, inbox.ErrEdited) && !errors.Is(l.unread, forge.ErrEditsUnknown) {
		return nil, l.unread
	}
	return l, s.readDependencies(ctx, l)
}

func (s *session) isNew(label forge.LabelEvent) bool {
	if s.record == nil {
		return true
	}
	if f := s.record.Forge; label.ID != 0 && f.Label != 0 {
		return label.ID > f.Label
	}
	return label.At.After(s.record.Forge.Since.Add(inbox.StampSlack))
}

// readCI returns the first CI failure on the branch's tip that has had no answer, or nil.
func (s *session) readCI(ctx context.Context) (*ciFailure, error) {
	failed, err := s.inbox.FailedCI(ctx, s.tip, s.Workflow)
	if s.event.Kind != forge.CICompleted && (errors.Is(err, forge.ErrPermission) || errors.Is(err, forge.ErrNotFound)) {
		return nil, nil // a workflow that is not told of CI need not be allowed to read it
	}
	for _, run := range failed {
		ci := &ciFailure{key: inbox.CIKey(run), name: run.Name}
		if s.tried[ci.key] || slices.Contains(s.record.Forge.Answered, ci.key) {
			continue
		}
		base, err := s.baseCommit(ctx, s.baseName())
		if err == nil {
			ci.onBaseToo, err = s.inbox.FailsOn(ctx, run, base, s.record.Base)
		}
		if err == nil && !ci.onBaseToo {
			ci.tasks, err = s.inbox.Correction(ctx, run)
		}
		return ci, err
	}
	return nil, err
}
