package issue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/convention"
)

const maxNames = 50

func branchRef(name string) string { return "refs/heads/" + name }

func (m *session) baseCommit(ctx context.Context, name string) (string, error) {
	commit, err := m.fetch(ctx, branchRef(name))
	if err == nil && commit == "" {
		err = fmt.Errorf("the remote has no branch %q to be the pull request's base: push it, or name another with --base", name)
	}
	return commit, err
}

// ours reports whether the last run's branch holds only what Pullwright pushed, which the run's ref keeps.
func (m *session) ours() bool {
	r := m.record
	return m.tip == "" || len(r.Adopted) == 0 && (m.tip == r.Forge.Pushed || slices.Contains(r.Commits(), m.tip))
}

// shared reports whether people have pushed to the open pull request.
func (m *session) shared() bool { return m.pull != nil && m.pull.Open && !m.ours() }

// chooseBranch keeps the last run's branch, with its open pull request, unless that would lose anyone's commits.
// Otherwise it takes the name that was asked for, or the first free one.
func (m *session) chooseBranch(ctx context.Context, f *audit.Forge, title, template string) error {
	if m.record != nil && (f.Branch == "" || f.Branch == m.record.Forge.Branch) {
		if m.shared() {
			return fmt.Errorf("this request has a run, %w", errShared)
		}
		if m.ours() {
			if f.Branch, f.Pushed = m.record.Forge.Branch, m.tip; m.pull != nil && m.pull.Open {
				f.PullRequest = m.pull.Number
			}
			return nil
		}
	}
	if m.pull != nil && m.pull.Open && m.record != nil && f.Branch != "" && f.Branch != m.record.Forge.Branch {
		return fmt.Errorf("this request has the open pull request #%d, from the branch %s: leave out --branch to build it again there, or close it first",
			m.pull.Number, m.record.Forge.Branch)
	}
	asked, stem := f.Branch, f.Branch
	if asked == "" {
		change := convention.Change{Title: title, Type: cmp.Or(convention.TypeOf(title, nil), convention.Feature), Issue: m.issue}
		stem = convention.Branch(template, change, strings.TrimPrefix(m.anchor, specAnchors))
	}
	for n := 1; n <= maxNames; n++ {
		f.Branch = numbered(stem, n)
		if taken, err := m.fetch(ctx, branchRef(f.Branch)); err != nil || taken == "" {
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
func (d *Handler) localBranch(stem string) (name string, err error) {
	for n := 1; n <= maxNames; n++ {
		name = numbered(stem, n)
		if err = d.Repo.CheckBranch(name); !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return name, err
}
