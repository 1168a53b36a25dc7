package gitops

import (
	"context"
	"strings"
)

// Uncommitted reports whether the work tree has staged, changed or untracked files. It asks the
// git program, because go-git knows neither line-end conversion nor filters. Without a work tree,
// the answer is false.
func (r *Repo) Uncommitted(ctx context.Context) (bool, error) {
	if r.root == "" {
		return false, nil
	}
	status, err := r.localGit(ctx, localCall{}, "status", "--porcelain", "--no-renames")
	if err != nil || status == "" {
		return false, err
	}
	for line := range strings.Lines(status) {
		if !strings.HasPrefix(line, " M") {
			return true, nil
		}
	}
	// Status calls a file modified when its size differs, even if only by line ends that Git converts.
	changes, err := r.localGit(ctx, localCall{}, "diff-files", "--patch", "--unified=0", "--no-ext-diff", "--no-textconv")
	return changes != "", err
}
