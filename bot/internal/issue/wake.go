package issue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
)

// An issue D that waits for N leaves the ref refs/pullwright/waits/N/D, by which the jobs of N find it and wake it.
const waitRefs = "refs/pullwright/waits/"

// wait asks to be woken, and says why nothing starts. The next look catches what happened before the refs were there.
func (s *session) wait(ctx context.Context, a *action) error {
	for _, need := range s.label.needs {
		if err := s.waitFor(ctx, need.number); err != nil {
			return err
		}
	}
	if s.record == nil {
		if err := s.show(ctx, post.NotStarted("It depends on other work: see below."), false); err != nil {
			return err
		}
	}
	return s.say(ctx, record.Reply{Key: a.key, On: s.issue, Text: a.text})
}

// waitFor has this issue looked at whenever something happens to another number. What the ref points at does not matter.
func (s *session) waitFor(ctx context.Context, number int) error {
	ref := fmt.Sprintf("%s%d/%d", waitRefs, number, s.issue)
	if refs, err := s.Remote.Refs(ctx, ref); err != nil || refs[ref] != "" {
		return err
	}
	commit, err := s.baseCommit(ctx, s.Repository.DefaultBranch)
	if err == nil {
		err = s.Remote.Push(ctx, ref, "", commit)
	}
	if errors.Is(err, gitops.ErrMoved) {
		return nil
	}
	return err
}

// waiter is an issue that waits for this one. Its ref is spent if nothing more can happen here.
type waiter struct {
	issue       int
	ref, commit string
	spent       bool
}

// waiters lists the issues that wait for this one or its pull request, if there is anything new for them.
func (s *session) waiters(ctx context.Context) (found []waiter, err error) {
	spent := map[int]bool{}
	if s.other != nil && s.other.Merged {
		for _, number := range words.Closes(s.other.Title + "\n" + s.other.Body) {
			spent[number] = false // the forge may not have closed it yet
		}
	}
	if pull := cmp.Or(s.pull, s.other); pull != nil && (s.pull != nil || !pull.Open) {
		spent[pull.Number], spent[s.issue] = pull.Merged, pull.Merged && pull.Base == s.Repository.DefaultBranch
	}
	if closed := s.event.Issue; closed.Number != 0 && !closed.IsPull && !closed.Open {
		spent[closed.Number] = s.pull == nil || spent[closed.Number]
	}
	if len(spent) == 0 {
		return nil, nil
	}
	refs, err := s.Remote.Refs(ctx, waitRefs)
	for ref, commit := range refs {
		first, second, _ := strings.Cut(strings.TrimPrefix(ref, waitRefs), "/")
		awaited, _ := strconv.Atoi(first) // 0 is no number
		waiting, _ := strconv.Atoi(second)
		if done, concerned := spent[awaited]; concerned && awaited > 0 && waiting > 0 {
			found = append(found, waiter{waiting, ref, commit, done})
		}
	}
	slices.SortFunc(found, func(a, b waiter) int { return a.issue - b.issue })
	return found, err
}

func wakeEvent(number int) forge.Event {
	return forge.Event{Kind: forge.CommentCreated, Name: "dependency", Number: number}
}

// wake has the waiting issues looked at, and returns the last outcome. visited keeps a job from going round in a circle.
func (s *session) wake(ctx context.Context, visited map[int]bool) (last Outcome, err error) {
	waiters, err := s.waiters(ctx)
	news := fmt.Sprint(s.version, s.event.Number, s.event.Issue.Closed.Unix(), cmp.Or(s.pull, s.other, &forge.Pull{}).Closed.Unix())
	if s.pull != nil {
		news = fmt.Sprint(s.pull.Number, " ", s.pull.Closed.Unix())
	}
	for _, w := range waiters {
		var outcome Outcome
		var failure error
		switch {
		case s.Enqueue != nil:
			failure = s.Enqueue(ctx, fmt.Sprint("wake ", w.issue, " ", news), wakeEvent(w.issue))
		case !visited[w.issue] && ctx.Err() == nil:
			outcome, failure = s.handle(ctx, wakeEvent(w.issue), false, visited)
		}
		if failure == nil && w.spent && ctx.Err() == nil {
			failure = s.Remote.Delete(ctx, w.ref, w.commit)
		}
		last, err = cmp.Or(outcome, last), errors.Join(err, failure)
	}
	return last, err
}
