package task

import (
	"context"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// FromHistory returns a task for each of the named commits and ranges, or else for each of the last commits of HEAD.
func FromHistory(ctx context.Context, repo *gitops.Repo, revisions []string, last int) (tasks []Task, err error) {
	var commits []string
	if len(revisions) == 0 {
		commits, err = repo.Log(ctx, "", "HEAD", last)
	}
	for _, revision := range revisions {
		from, to, isRange := strings.Cut(revision, "..")
		limit := last
		if !isRange {
			from, to, limit = "", revision, 1
		}
		more, err := repo.Log(ctx, from, to, limit)
		if err != nil {
			return nil, err
		}
		commits = append(commits, slices.DeleteFunc(more, func(commit string) bool { return slices.Contains(commits, commit) })...)
	}
	for _, commit := range commits {
		logged, err := repo.Logged(commit)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, fromCommit(repo, logged))
	}
	return tasks, err
}

func fromCommit(repo *gitops.Repo, commit gitops.Logged) Task {
	t := Task{ID: commit.ID, Request: requestIn(commit.Message), Repo: repo, Commit: commit.ID}
	switch {
	case len(commit.Parents) == 0:
		t.Skip = "it has no parent"
	case len(commit.Parents) > 1:
		t.Skip = "it is a merge"
	case t.Request == "":
		t.Skip = "its message asks for nothing"
	default:
		t.Base = commit.Parents[0]
		if _, err := repo.Logged(t.Base); err != nil {
			t.Skip = "this clone lacks its parent " + record.Short(t.Base) + ": get it with `git fetch --unshallow`"
		}
	}
	return t
}

var (
	fencedDiff = lazy.MustCompile("(?ms)^```(?:diff|patch)[ \t]*\n.*?(?:^```.*?$|\\z)")
	plainDiff  = lazy.MustCompile(`(?m)^(?:diff --git .*\n(?:[a-zA-Z].*\n)*)?(?:--- .*\n\+\+\+ .*\n)?@@ -\d.* @@.*\n(?:(?:[-+ \\].*|@@ -\d.*)?(?:\n|\z))*`)
	// A squashed commit has these in the middle of its message too.
	credit  = lazy.MustCompile(`(?im)^(?:[a-z-]+-(?:by|id|on|to): .*|\(cherry picked from commit \w+\)|-{5,}|` + "```\\w*\n\\s*```" + `)$`)
	trailer = lazy.MustCompile(`(?i)\n\n(?:(?:[a-z]+(?:-[a-z]+)+: .*|cc: .*|[a-z]+:? (?:[\w./-]*#\d+|https?://\S+)\.?)(?:\n|\z))+\z`)
	gap     = lazy.MustCompile(`\n\s*\n`)
)

// requestIn is a commit's message without its diffs, which would give the answer away, and without its trailers.
func requestIn(message string) string {
	message = plainDiff.ReplaceAllString(fencedDiff.ReplaceAllString(text.Clean(message), ""), "\n")
	message = strings.TrimSpace(gap.ReplaceAllString(credit.ReplaceAllString(message, ""), "\n\n"))
	return trailer.ReplaceAllString(message, "")
}
