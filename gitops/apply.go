package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/pullwright/pullwright/gitops/internal/worktree"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/tempdir"
)

// AppliedFile is a file that Apply wrote. Action is "added", "modified", "merged" (with edits) or "deleted".
type AppliedFile struct {
	Path   string `json:"path"`
	Action string `json:"action"`
}

// ApplyConflict is a file that kept Apply from writing any.
type ApplyConflict struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Apply merges the change from base to head into the work tree, and leaves HEAD and the index alone. It is the only
// function that writes there. If there is a conflict it writes nothing.
//
// Earlier are other heads of the same change that were applied before. A file that is nearer to one of those than
// to base is merged from there.
func (r *Repo) Apply(ctx context.Context, base, head string, earlier ...string) (files []AppliedFile, conflicts []ApplyConflict, err error) {
	if r.root == "" {
		return nil, nil, errors.New("this repository is bare, so it has no files to change; use a clone that has")
	}
	changes, conflicts, err := r.changesToApply(ctx, append([]string{base}, earlier...), head)
	if err != nil {
		return nil, nil, err
	}
	root, err := os.OpenRoot(r.root)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	tree := &worktree.Tree{Root: root, TrustModes: r.config().onUnlessOff("core.filemode"), Staging: r.noteStaged, Merge: func(base, ours, theirs string) (string, bool, error) {
		return r.mergeEdits(ctx, base, ours, theirs)
	}}
	steps, err := tree.Plan(changes)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot merge, so no file was changed: %w", err)
	}
	for _, s := range steps {
		if s.Conflict != "" {
			conflicts = append(conflicts, ApplyConflict{s.Path, s.Conflict})
		} else if s.Action != "" {
			files = append(files, AppliedFile{s.Path, s.Action})
		}
	}
	if len(conflicts) > 0 {
		return nil, conflicts, nil
	}
	if err := tree.Write(steps); err != nil {
		if errors.Is(err, worktree.ErrStuck) && r.work != nil { // a staged file may hold the only copy of an edit
			_ = os.Remove(filepath.Join(r.work.Path, stagedList))
		}
		return nil, nil, err
	}
	return files, nil, nil
}

// changesToApply reads every version of the files in which head differs from any of the commits.
func (r *Repo) changesToApply(ctx context.Context, commits []string, head string) (changes []worktree.Change, conflicts []ApplyConflict, err error) {
	to, err := r.Snapshot(head)
	if err != nil {
		return nil, nil, err
	}
	var versions []*Snapshot
	var paths []string
	for _, commit := range commits {
		from, err := r.Snapshot(commit)
		if err != nil {
			return nil, nil, err
		}
		diffs, err := from.Diff(to)
		if err != nil {
			return nil, nil, err
		}
		for _, diff := range diffs {
			paths = append(paths, diff.Path)
		}
		versions = append(versions, from)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if err := checkPath(path); err != nil {
			return nil, nil, fmt.Errorf("the change holds the unsafe path %.200q, so no file was changed", path)
		}
		var entries []repofs.Entry
		for _, version := range append(versions, to) {
			entry, _ := version.Stat(path)
			entries = append(entries, entry)
		}
		if !slices.ContainsFunc(entries, func(e repofs.Entry) bool { return e.Mode == repofs.Submodule }) {
			change, err := r.changeToApply(ctx, path, entries)
			if err != nil {
				return nil, nil, fmt.Errorf("cannot read %q, so no file was changed: %w", path, err)
			}
			changes = append(changes, change)
		} else if r.checkedOutEntry(path) != entries[len(entries)-1] {
			conflicts = append(conflicts, ApplyConflict{path, "it is a submodule, which only `git merge` can move"})
		}
	}
	return changes, conflicts, nil
}

// checkedOutEntry is zero also if HEAD cannot be read.
func (r *Repo) checkedOutEntry(path string) (entry repofs.Entry) {
	commit, _, _ := r.Resolve("")
	if tree, err := r.Snapshot(commit); err == nil {
		entry, _ = tree.Stat(path)
	}
	return entry
}

// changeToApply takes the last entry for the new version.
func (r *Repo) changeToApply(ctx context.Context, path string, entries []repofs.Entry) (worktree.Change, error) {
	files := make([]worktree.File, len(entries))
	for i, entry := range entries {
		var err error
		if first := slices.Index(entries, entry); first < i {
			files[i] = files[first]
		} else if files[i], err = r.asCheckedOut(ctx, entry); err != nil {
			return worktree.Change{}, err
		}
	}
	change := worktree.Change{Path: path, From: files[:len(files)-1], To: files[len(files)-1]}
	if change.To.Kind != worktree.Absent {
		return change, nil
	}
	id, err := r.localGit(ctx, localCall{stdin: "a\r\n"}, "hash-object", "--stdin", "--path="+path)
	change.Normalized = id == plumbing.ComputeHash(plumbing.BlobObject, []byte("a\n")).String()+"\n"
	return change, err
}

// asCheckedOut is a file as Git would write it here, after line-end conversion and filters.
func (r *Repo) asCheckedOut(ctx context.Context, entry repofs.Entry) (worktree.File, error) {
	if entry.Hash == "" {
		return worktree.File{}, nil
	}
	if entry.Mode != repofs.Symlink {
		data, err := r.localGit(ctx, localCall{}, "cat-file", "--filters", "--path="+entry.Path, entry.Hash)
		return worktree.File{Kind: worktree.Regular, Data: data, Executable: entry.Mode == repofs.Executable}, err
	}
	blob, err := r.read(plumbing.BlobObject, plumbing.NewHash(entry.Hash))
	file := worktree.File{Kind: worktree.Link, Data: string(blob.Data)}
	if !r.config().onUnlessOff("core.symlinks") {
		file.Kind = worktree.Regular
	}
	return file, err
}

func (r *Repo) mergeEdits(ctx context.Context, base, ours, theirs string) (merged string, clean bool, err error) {
	dir, err := tempdir.Make()
	if err != nil {
		return "", false, err
	}
	defer dir.Remove() //nolint:errcheck // the next command tries again
	args := []string{"merge-file", "--stdout", "--quiet"}
	for i, content := range []string{ours, base, theirs} {
		args = append(args, filepath.Join(dir.Path, fmt.Sprint(i)))
		err = cmp.Or(err, os.WriteFile(args[len(args)-1], []byte(content), 0o600))
	}
	if err != nil {
		return "", false, err
	}
	merged, err = r.localGit(ctx, localCall{}, args...)
	if failure, ok := errors.AsType[*localGitError](err); ok && failure.code > 0 && failure.code < 128 { // the count of conflicts
		return "", false, nil
	}
	return merged, err == nil, err
}
