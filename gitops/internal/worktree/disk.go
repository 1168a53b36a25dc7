package worktree

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	stagedPrefix = ".pullwright-"
	stagedChars  = 10
)

// ErrStuck is part of the error of a Write that failed and could not be taken back.
var ErrStuck = errors.New("nor put every file back")

// IsStaged reports whether a path has the kind of name under which Write creates a file.
func IsStaged(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, stagedPrefix) && len(name) == len(stagedPrefix)+stagedChars
}

// look reads a path without following a link. The obstacle is a folder at the path, or else a file, a link or
// another repository where the path needs a folder.
func (t *Tree) look(name string) (file File, obstacle string, err error) {
	for i := range len(name) {
		if name[i] != '/' {
			continue
		}
		info, err := t.Root.Lstat(name[:i])
		if err != nil {
			return File{}, "", unlessAbsent(err)
		}
		if !info.IsDir() || t.exists(name[:i]+"/.git") {
			return File{}, name[:i], nil
		}
	}
	info, err := t.Root.Lstat(name)
	switch {
	case err != nil:
		return File{}, "", unlessAbsent(err)
	case info.IsDir():
		return File{}, name, nil
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := t.Root.Readlink(name)
		return File{Kind: Link, Data: target}, "", err
	case !info.Mode().IsRegular():
		return File{Kind: special}, "", nil
	}
	data, err := t.Root.ReadFile(name)
	return File{Kind: Regular, Data: string(data), Executable: info.Mode()&0o100 != 0, perm: info.Mode().Perm()}, "", err
}

func (t *Tree) exists(name string) bool {
	_, err := t.Root.Lstat(name)
	return err == nil
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Write carries out a plan that has no conflict. If a step fails, it takes back those before it.
//
// Every new version is on the disk before the first file is touched, and takes its place by a rename. So a kill
// leaves each file whole, either old or new.
func (t *Tree) Write(plan []*Step) error {
	var deletions, writes []*Step
	defer func() {
		for _, s := range writes {
			_ = t.Root.Remove(s.staged) // it is gone if the step was taken
		}
	}()
	for _, s := range plan {
		switch s.Action {
		case "":
		case "deleted":
			deletions = append(deletions, s)
		default:
			var err error
			if s.staged, err = t.stage(s.Path, s.result); err != nil {
				return fmt.Errorf("cannot write %q, so no file was changed: %w", s.Path, err)
			}
			writes = append(writes, s)
		}
	}
	steps := slices.Concat(deletions, writes)
	for i, s := range steps {
		if err := t.replace(s.Path, s.ours, s.staged); err != nil {
			if stuck := t.undo(steps[:i]); stuck != nil {
				writes = nil // a staged file may hold the only copy of an edit
				return fmt.Errorf("cannot write %q (%w), %w: %w", s.Path, err, ErrStuck, stuck)
			}
			return fmt.Errorf("cannot write %q, so no file was changed: %w", s.Path, err)
		}
	}
	for _, s := range deletions {
		t.prune(path.Dir(s.Path))
	}
	return nil
}

// stage writes a file under a new name, in the deepest folder on the way to name that is there.
func (t *Tree) stage(name string, f File) (string, error) {
	dir := "."
	for i := range len(name) {
		if name[i] == '/' {
			if info, err := t.Root.Lstat(name[:i]); err != nil || !info.IsDir() {
				break
			}
			dir = name[:i]
		}
	}
	staged := path.Join(dir, stagedPrefix+rand.Text()[:stagedChars])
	if t.Staging != nil {
		if err := t.Staging(staged); err != nil {
			return "", err
		}
	}
	if f.Kind == Link {
		return staged, t.Root.Symlink(f.Data, staged)
	}
	perm := f.perm
	if perm == 0 {
		perm = File{Kind: Regular, perm: 0o666}.withExecutable(f.Executable).perm
	}
	file, err := t.Root.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return "", err
	}
	if _, err = file.WriteString(f.Data); err == nil && f.perm != 0 {
		_ = file.Chmod(f.perm) // this undoes the umask; some disks have no modes
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, t.Root.Remove(staged))
	}
	return staged, nil
}

// replace puts a staged file at name, or deletes name if staged is "", provided that it still is as expected.
func (t *Tree) replace(name string, expected File, staged string) error {
	now, obstacle, err := t.look(name)
	switch {
	case err != nil:
		return err
	case !now.sameContent(expected) || obstacle != "" && obstacle != name:
		return errors.New("another program changed it just now; try again")
	case staged == "":
		return t.Root.Remove(name)
	case obstacle == name:
		err = t.removeFolders(name)
	default:
		err = t.Root.MkdirAll(path.Dir(name), 0o777)
	}
	if err != nil {
		return err
	}
	return t.Root.Rename(staged, name)
}

// removeFolders removes a folder that holds only folders.
func (t *Tree) removeFolders(dir string) error {
	entries, err := fs.ReadDir(t.Root.FS(), dir)
	for _, entry := range entries {
		if err == nil && entry.IsDir() {
			err = t.removeFolders(path.Join(dir, entry.Name()))
		}
	}
	if err != nil {
		return err
	}
	return t.Root.Remove(dir)
}

func (t *Tree) undo(done []*Step) (stuck error) {
	for _, s := range slices.Backward(done) {
		var staged string
		var err error
		if s.ours.Kind != Absent {
			staged, err = t.stage(s.Path, s.ours)
		}
		if err == nil {
			err = t.replace(s.Path, s.result, staged)
		}
		if err != nil {
			stuck = errors.Join(stuck, fmt.Errorf("%q (see the .pullwright-* files near it): %w", s.Path, err))
		} else if staged == "" {
			t.prune(path.Dir(s.Path))
		}
	}
	return stuck
}

// prune removes a folder and its parents while they are empty, but not the one that the user's shell is in.
func (t *Tree) prune(dir string) {
	here, _ := os.Stat(".") // nil is the same as no file
	for ; dir != "."; dir = path.Dir(dir) {
		info, err := t.Root.Lstat(dir)
		if err != nil || !info.IsDir() || os.SameFile(info, here) || t.Root.Remove(dir) != nil {
			return
		}
	}
}
