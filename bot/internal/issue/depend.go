package issue

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/record"
)

// This file finds out what an issue depends on, and how that stands.

// mostFollowed bounds how many issues one search for a cycle, or one chain of pull requests, may read.
const mostFollowed = 50

// dependency is an issue or a pull request whose work is not on the default branch.
type dependency struct {
	number int
	// pull is its open pull request, if that is Pullwright's.
	pull *forge.Pull
	// abandoned says that it was closed without a merge, or does not exist.
	abandoned bool
}

// dependencies is what a labelled issue needs before it can be built.
type dependencies struct {
	needs []dependency
	// cycle leads from the issue back to it, if a chain of dependencies does.
	cycle []int
	// noticeKey starts the keys of the notices for this label and text, and told has those that are posted.
	noticeKey string
	told      map[string]time.Time
}

// obstacle returns the notice that says why the issue cannot start yet, with its key, or nothing.
func (l *labelling) obstacle() (key, notice string) {
	var numbers, abandoned []int
	for _, d := range l.needs {
		if numbers = append(numbers, d.number); d.abandoned {
			abandoned = append(abandoned, d.number)
		}
	}
	switch {
	case len(l.needs) == 0 || l.stackOn() != nil:
		return "", ""
	case len(abandoned) > 0:
		key, notice = fmt.Sprint(l.noticeKey, "closed-", abandoned[0]), post.Abandoned(abandoned)
	case len(l.cycle) > 0:
		key, notice = l.noticeKey+"cycle", post.Cycle(l.cycle)
	default:
		return l.noticeKey + "open", post.Waiting(numbers)
	}
	if asked, found := l.told[key]; found && slices.ContainsFunc(l.early, func(c inbox.Command) bool { return c.Verb == words.Retry && !c.At.Before(asked) }) {
		return "", "" // a person has said to go on
	}
	return key, notice
}

// stackOn returns the pull request whose branch holds all that the issue needs, or nil.
func (d *dependencies) stackOn() *forge.Pull {
	if slices.ContainsFunc(d.needs, func(need dependency) bool { return need.pull == nil }) {
		return nil
	}
	tops := slices.DeleteFunc(slices.Clone(d.needs), func(below dependency) bool {
		return slices.ContainsFunc(d.needs, func(above dependency) bool { return above.pull.Base == below.pull.Head })
	})
	if len(tops) == 0 || slices.ContainsFunc(tops, func(top dependency) bool { return top.pull.Number != tops[0].pull.Number }) {
		return nil
	}
	return tops[0].pull
}

// readDependencies fills in what a labelled issue needs. A notice names the text that it was posted for, and so vouches
// for that text on a forge which tells of no edits.
func (s *session) readDependencies(ctx context.Context, l *labelling) (err error) {
	sum := sha256.Sum256([]byte(l.issue.Title + "\n" + l.issue.Body))
	l.noticeKey, l.told = fmt.Sprintf("wait-%d-%x-", cmp.Or(l.ID, l.At.Unix()), sum[:16]), map[string]time.Time{}
	numbers, err := s.dependsOn(ctx, l.issue)
	if err != nil || len(numbers) == 0 && l.unread == nil {
		return err
	}
	comments, err := s.Forge.Comments(ctx, s.issue)
	if err != nil {
		return err
	}
	for _, c := range comments {
		if key := post.Key(c.Body); strings.HasPrefix(key, l.noticeKey) && s.wrote(c, key) {
			l.told[key], l.unread = c.Created, nil
		}
	}
	for _, number := range numbers {
		if need, err := s.readDependency(ctx, number); err != nil {
			return err
		} else if need != nil {
			l.needs = append(l.needs, *need)
		}
	}
	if len(l.needs) > 0 && l.stackOn() == nil {
		l.cycle, err = s.findCycle(ctx, []int{s.issue}, numbers, map[int]bool{})
	}
	return err
}

func (h *Handler) dependsOn(ctx context.Context, issue forge.Issue) ([]int, error) {
	marked, err := h.Forge.Dependencies(ctx, issue.Number)
	numbers := slices.Compact(slices.Sorted(slices.Values(append(marked, words.DependsOn(issue.Body)...))))
	return numbers[:min(len(numbers), mostFollowed)], err
}

// readDependency is nil if the work of an issue or a pull request has been merged.
func (s *session) readDependency(ctx context.Context, number int) (*dependency, error) {
	issue, err := s.Forge.Issue(ctx, number)
	if errors.Is(err, forge.ErrNotFound) {
		return &dependency{number: number, abandoned: true}, nil
	} else if err != nil || number == s.issue {
		return &dependency{number: number}, err
	}
	pull, err := s.pullOf(ctx, issue)
	for steps := 0; err == nil && pull != nil && pull.Merged && pull.Base != s.Repository.DefaultBranch && steps < mostFollowed; steps++ {
		pull, err = s.pullBelow(ctx, *pull) // its work is now part of that one
		if pull == nil {
			return nil, err
		}
	}
	switch {
	case err != nil || pull != nil && pull.Merged:
		return nil, err
	case pull == nil || !pull.Open:
		return &dependency{number: number, abandoned: pull != nil || !issue.Open}, nil
	}
	rec, err := s.peekRecord(ctx, anchorOf(*pull))
	if rec == nil || rec.Forge.PullRequest != pull.Number {
		pull = nil
	}
	return &dependency{number: number, pull: pull}, err
}

// pullOf returns the pull request that an issue is, that Pullwright opened for it, or whose merge closed it. It may be nil.
func (h *Handler) pullOf(ctx context.Context, issue forge.Issue) (pull *forge.Pull, err error) {
	if issue.IsPull {
		return h.readPull(ctx, issue.Number)
	}
	rec, err := h.peekRecord(ctx, issueAnchor(issue.Number))
	if rec != nil {
		pull, err = h.readPull(ctx, rec.Forge.PullRequest)
	}
	if err != nil || issue.Open || pull != nil && pull.Merged {
		return pull, err
	}
	changed, err := h.Forge.Updated(ctx, cmp.Or(issue.Closed, issue.Created).Add(-time.Hour))
	for _, other := range changed {
		if other.IsPull && !other.Open && slices.Contains(words.Closes(other.Title+"\n"+other.Body), issue.Number) {
			if closer, err := h.readPull(ctx, other.Number); err != nil || closer.Merged {
				return closer, err
			}
		}
	}
	return pull, err
}

// pullBelow returns the pull request of the branch that another leads into, or nil.
func (h *Handler) pullBelow(ctx context.Context, pull forge.Pull) (*forge.Pull, error) {
	if pull.Base == h.Repository.DefaultBranch {
		return nil, nil
	}
	below, err := h.Forge.FindPull(ctx, pull.Base)
	if errors.Is(err, forge.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &below, nil
}

// peekRecord reads another anchor's latest run, and leaves this clone's runs alone. It is nil if there is none that can be read.
func (h *Handler) peekRecord(ctx context.Context, anchor string) (*record.Record, error) {
	if anchor == "" {
		return nil, nil
	}
	version, err := h.fetch(ctx, anchorRef(anchor))
	if version == "" {
		return nil, err
	}
	if rec, unreadable := record.LoadAt(h.Repo, version); unreadable == nil && rec.Forge != nil {
		return rec, nil
	}
	return nil, nil
}

// findCycle extends a chain of open issues, by one of the numbers and onwards, until it is back at its start.
func (h *Handler) findCycle(ctx context.Context, chain, numbers []int, seen map[int]bool) ([]int, error) {
	for _, number := range numbers {
		longer := append(slices.Clip(chain), number)
		if number == chain[0] {
			return longer, nil
		} else if seen[number] || len(seen) == mostFollowed {
			continue
		}
		seen[number] = true
		issue, err := h.Forge.Issue(ctx, number)
		if errors.Is(err, forge.ErrNotFound) || err == nil && (!issue.Open || issue.IsPull) {
			continue
		} else if err != nil {
			return nil, err
		}
		further, err := h.dependsOn(ctx, issue)
		if err != nil {
			return nil, err
		}
		if cycle, err := h.findCycle(ctx, longer, further, seen); cycle != nil || err != nil {
			return cycle, err
		}
	}
	return nil, nil
}
