package gitops

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// WorkTree stores the files as `git add --all` would, so without ignored ones, and leaves the index alone.
func (r *Repo) WorkTree(ctx context.Context) (*Snapshot, error) {
	if r.root == "" {
		return nil, errors.New("this repository is bare, so it has no uncommitted work; start from a commit")
	}
	dir, err := os.MkdirTemp("", "pullwright-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	call := localCall{index: filepath.Join(dir, "index")}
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
