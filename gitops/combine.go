package gitops

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/text"
)

// Carry returns onto with the change between two other snapshots, as a cherry-pick would make it.
// If there are conflicts, it returns their paths and no snapshot.
func (r *Repo) Carry(ctx context.Context, from, to, onto *Snapshot) (result *Snapshot, conflicts []string, err error) {
	switch {
	case from.id == onto.id:
		return to, nil, nil
	case from.id == to.id || to.id == onto.id:
		return onto, nil, nil
	}
	// Git before 2.40 cannot be told the merge base, so it gets a history that has no other.
	root, err := r.commit(from, nil, "from", time.Unix(0, 0))
	if err != nil {
		return nil, nil, err
	}
	var sides [2]string
	for i, tree := range []*Snapshot{onto, to} {
		if sides[i], err = r.commit(tree, []string{root}, "side", time.Unix(0, 0)); err != nil {
			return nil, nil, err
		}
	}
	return r.Combine(ctx, sides[0], sides[1])
}

// Combine merges two commits as `git merge` would, following renames, and returns as Carry does. No ref moves.
// Git sees only the objects: no setting, hook or merge driver has a say, so every clone gets the same result.
func (r *Repo) Combine(ctx context.Context, ours, theirs string) (result *Snapshot, conflicts []string, err error) {
	for _, commit := range []string{ours, theirs} {
		if _, err := r.readCommit(commit); err != nil {
			return nil, nil, err
		}
	}
	program, found := proc.Find("git")
	if !found {
		return nil, nil, errors.New("merging needs the git program; install Git 2.38 or later")
	}
	dir, err := os.MkdirTemp("", "pullwright-merge-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir)
	env, err := r.bareView(dir)
	if err != nil {
		return nil, nil, err
	}
	out, err := proc.Run(ctx, proc.Cmd{Args: []string{program, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs}, Dir: dir, Env: env})
	if err != nil {
		return nil, nil, err
	}
	fields := strings.Split(strings.TrimRight(out.Stdout, "\x00"), "\x00")
	switch {
	case out.ExitCode > 1 || !plumbing.IsHash(fields[0]):
		return nil, nil, fmt.Errorf("git cannot merge %.12s and %.12s (%s); that takes Git 2.38 or later, and their history and files in this clone",
			ours, theirs, text.Line(out.Stderr, 300))
	case out.ExitCode == 1 && len(fields) == 1: // a conflict that belongs to no one file
		return nil, []string{"a renamed folder"}, nil
	case out.ExitCode == 1:
		return nil, slices.Compact(fields[1:]), nil
	}
	result = &Snapshot{repo: r, id: plumbing.NewHash(fields[0])}
	return result, nil, r.requireTree(result.id)
}

// bareView makes dir a repository that shares only this one's objects, and returns the environment for git to use it.
func (r *Repo) bareView(dir string) ([]string, error) {
	files := map[string][]byte{"HEAD": []byte("ref: refs/heads/main\n"), "config": []byte("[core]\nbare = true\n"), "empty": nil}
	if shallow, err := os.ReadFile(filepath.Join(r.commonDir, "shallow")); err == nil {
		files["shallow"] = shallow
	}
	err := os.Mkdir(filepath.Join(dir, "refs"), 0o700)
	for name, data := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	return append(env, "GIT_DIR="+dir, "GIT_OBJECT_DIRECTORY="+filepath.Join(r.commonDir, "objects"), "XDG_CONFIG_HOME="+dir,
		"GIT_CONFIG_GLOBAL="+filepath.Join(dir, "empty"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1"), err
}
