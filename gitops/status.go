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

// IgnoredFiles lists what the work tree has and Git ignores. A folder that is ignored as a whole is one entry, with a final slash.
func (r *Repo) IgnoredFiles(ctx context.Context) ([]string, error) {
	if r.root == "" {
		return nil, nil
	}
	out, err := r.original().localGit(ctx, localCall{}, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}
