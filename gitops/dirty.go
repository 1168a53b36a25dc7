package gitops

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/pullwright/pullwright/internal/tempdir"
)

// WorkTree stores the files as `git add --all` would, so without ignored ones, and leaves the index alone.
func (r *Repo) WorkTree(ctx context.Context) (*Snapshot, error) {
	if r.root == "" {
		return nil, errors.New("this repository is bare, so it has no uncommitted work; start from a commit")
	}
	if err := r.refuseFilteredWork(ctx); err != nil {
		return nil, err
	}
	dir, err := tempdir.Make()
	if err != nil {
		return nil, err
	}
	defer dir.Remove() //nolint:errcheck // the next command tries again
	call := localCall{index: filepath.Join(dir.Path, "index")}
	if err := copyIndex(filepath.Join(r.gitDir, "index"), call.index); err != nil {
		return nil, err
	}
	if _, err := r.localGit(ctx, call, "add", "--all"); err != nil {
		return nil, fmt.Errorf("cannot take a snapshot of your files (%w); mend that path, or have Git ignore it", err)
	}
	id, err := r.localGit(ctx, call, "write-tree")
	if err != nil {
		return nil, err
	}
	return &Snapshot{repo: r, id: plumbing.NewHash(strings.TrimSpace(id))}, nil
}

// refuseFilteredWork looks at the files that differ from HEAD before any is stored. Where a filter such as git-crypt's
// is not set up, Git stores the plain text; where it is, the run would see only what the filter made.
func (r *Repo) refuseFilteredWork(ctx context.Context) error {
	status, err := r.localGit(ctx, localCall{}, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	var paths strings.Builder
	for entry := range strings.SplitSeq(status, "\x00") {
		if len(entry) > 3 && entry[1] != 'D' && entry[:2] != "D " {
			paths.WriteString(entry[3:] + "\x00")
		}
	}
	if err != nil || paths.Len() == 0 {
		return err
	}
	out, err := r.localGit(ctx, localCall{stdin: paths.String()}, "check-attr", "-z", "--stdin", "filter")
	found := parseAttributes(out)
	for _, path := range slices.Sorted(maps.Keys(found)) {
		if filter := found[path].foreignFilter(); filter != "" {
			return fmt.Errorf("your uncommitted %s is under Git's filter %q, and a snapshot could store it in plain text: "+
				"commit or stash that file, or leave out --dirty", path, filter)
		}
	}
	return err
}

// copyIndex keeps the time, by which Git tells which entries are too recent to trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if isAbsent(err) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
