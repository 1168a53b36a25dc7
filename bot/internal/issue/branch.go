package issue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/record"
)

const maxNames = 50

func branchRef(name string) string { return "refs/heads/" + name }

func (s *session) baseCommit(ctx context.Context, name string) (string, error) {
	commit, err := s.fetch(ctx, branchRef(name))
	if err == nil && commit == "" {
		err = fmt.Errorf("the remote has no branch %q to be the pull request's base: push it, or name another with --base", name)
	}
	return commit, err
}

// baseName is the branch that the run is to follow: once the pull request below has merged, that one's base.
func (st *state) baseName() string {
	if st.parentEnded() && st.parent.Merged {
		return st.parent.Base
	}
	return st.record.BaseName
}

// settingsCommit is where a run's settings and skills come from. That is base, unless base is itself a pull request.
func (s *session) settingsCommit(ctx context.Context, f *record.Forge, base string) (string, error) {
	switch {
	case f.Parent != 0:
		return s.baseCommit(ctx, s.Repository.DefaultBranch)
	case base != "":
		return base, nil
	}
	return s.baseCommit(ctx, s.record.BaseName)
}

// chooseBranch keeps the last run's branch, with its open pull request, unless that would lose anyone's commits.
// Otherwise it takes the name that was asked for, or the first free one.
func (s *session) chooseBranch(ctx context.Context, f *record.Forge, title, template string) error {
	if s.record != nil && (f.Branch == "" || f.Branch == s.record.Forge.Branch) {
		if s.shared() {
			return fmt.Errorf("this request has a run, %w", errShared)
		}
		if s.ours() {
			if f.Branch, f.Pushed = s.record.Forge.Branch, s.tip; s.pull != nil && s.pull.Open {
				f.PullRequest = s.pull.Number
			}
			return nil
		}
	}
	if s.pull != nil && s.pull.Open && s.record != nil && f.Branch != "" && f.Branch != s.record.Forge.Branch {
		return fmt.Errorf("this request has the open pull request #%d, from the branch %s: leave out --branch to build it again there, or close it first",
			s.pull.Number, s.record.Forge.Branch)
	}
	asked, stem := f.Branch, f.Branch
	if asked == "" {
		change := convention.Change{Title: title, Type: cmp.Or(convention.TypeOf(title, nil), convention.Feature), Issue: s.issue}
		stem = convention.Branch(template, change, strings.TrimPrefix(s.anchor, specAnchors))
	}
	for n := 1; n <= maxNames; n++ {
		f.Branch = numbered(stem, n)
		if taken, err := s.fetch(ctx, branchRef(f.Branch)); err != nil || taken == "" {
			return err
		}
		if asked != "" {
			break
		}
	}
	return fmt.Errorf("the remote has a branch %q that is not this run's: choose another name with --branch, or delete it", stem)
}

func numbered(stem string, n int) string {
	if n == 1 {
		return stem
	}
	return fmt.Sprintf("%s-%d", stem, n)
}

// localBranch is the name to build under in this clone, which may still have an earlier run's branch.
func (h *Handler) localBranch(stem string) (name string, err error) {
	for n := 1; n <= maxNames; n++ {
		name = numbered(stem, n)
		if err = h.Repo.CheckBranch(name); !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return name, err
}
