package gitops

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/pullwright/pullwright/internal/repofs"
)

// Changes returns what programs did to the plain files of the folder since Sync made it equal synced: the changes
// to paths that are wanted, and the names of the others. What is ignored or kept is left out, and so are links and
// submodules. Line ends and encodings are converted back, as `git add` would.
func (s *Scratch) Changes(synced *Snapshot, wanted func(path string) bool) (changes []repofs.Change, others []string, err error) {
	err = s.inRoot("read", func(root *os.Root) error {
		plain, gone, err := s.survey(root, synced)
		for _, path := range gone {
			if wanted(path) {
				changes = append(changes, repofs.Change{Path: path, Delete: true})
			} else {
				others = append(others, path)
			}
		}
		plain = slices.DeleteFunc(plain, func(path string) bool {
			unread := !s.tracked[path] && !wanted(path) || s.fromLFS[path] && s.touched(root, path)
			if unread {
				others = append(others, path)
			}
			return unread || !s.touched(root, path)
		})
		edited, editErr := s.edits(root, synced, plain)
		for _, change := range edited {
			if wanted(change.Path) {
				changes = append(changes, change)
			} else {
				others = append(others, change.Path)
			}
		}
		slices.Sort(others)
		return cmp.Or(err, editErr)
	})
	return changes, others, err
}

// touched is false for a file that is as Sync wrote it.
func (s *Scratch) touched(root *os.Root, path string) bool {
	info, err := root.Lstat(path)
	return err != nil || !s.tracked[path] || s.files[path].stamp != stampOf(info)
}

// survey lists the plain files that could be committed, and the tracked files that are no longer there.
func (s *Scratch) survey(root *os.Root, synced *Snapshot) (plain, gone []string, err error) {
	if _, err := synced.Files(); err != nil { // with the listing, Stat is quick
		return nil, nil, err
	}
	unseen := maps.Clone(s.tracked)
	maps.DeleteFunc(unseen, func(path string, _ bool) bool { _, own := synced.Stat(path); return !own })
	err = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		known := s.tracked[path] || s.folders[path]
		skip := s.kept[path] || !known && (strings.EqualFold(entry.Name(), ".git") || synced.Ignored(path))
		if entry.IsDir() && (skip || s.checkouts[path+"/"] != nil) {
			return fs.SkipDir
		}
		if !entry.IsDir() {
			delete(unseen, path)
		}
		if entry.Type().IsRegular() && !skip {
			plain = append(plain, path)
		}
		return nil
	})
	return plain, slices.Sorted(maps.Keys(unseen)), err
}

// edits reads plain files, and leaves out those that are as synced has them.
func (s *Scratch) edits(root *os.Root, synced *Snapshot, paths []string) (changes []repofs.Change, err error) {
	contents := map[string][]byte{}
	for _, path := range paths {
		info, err := root.Lstat(path)
		if err != nil {
			return nil, err
		}
		if info.Size() > repofs.MaxFileBytes {
			return nil, fmt.Errorf("%q has over %d MiB, which is too much to commit; have Git ignore it", path, repofs.MaxFileBytes>>20)
		}
		change := repofs.Change{Path: path, Mode: repofs.Regular}
		if contents[path], err = root.ReadFile(path); err != nil {
			return nil, err
		}
		if old, _ := synced.Stat(path); info.Mode()&0o100 != 0 || runtime.GOOS == "windows" && old.Mode == repofs.Executable {
			change.Mode = repofs.Executable
		}
		changes = append(changes, change)
	}
	stored, err := synced.asStored(contents)
	maps.Copy(contents, stored)
	for i := range changes {
		changes[i].Data = contents[changes[i].Path]
	}
	return slices.DeleteFunc(changes, func(change repofs.Change) bool {
		old, _ := synced.Stat(change.Path)
		return old.Mode == change.Mode && old.Hash == plumbing.ComputeHash(plumbing.BlobObject, change.Data).String()
	}), err
}
