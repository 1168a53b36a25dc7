package gitops

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
)

// maxChangeBytes is where GitHub starts to warn about a file.
const maxChangeBytes = 50 << 20

// Changes returns what programs did to the plain files of the folder since Sync made it equal synced: the changes
// to paths that are wanted, and the names of the others. What is ignored or kept is left out, and so are links.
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
		for _, path := range plain {
			if !s.tracked[path] && !wanted(path) { // it need not be read
				others = append(others, path)
			} else if change, err := s.change(root, synced, path); err != nil {
				return err
			} else if change != nil && wanted(path) {
				changes = append(changes, *change)
			} else if change != nil {
				others = append(others, path)
			}
		}
		return err
	})
	return changes, others, err
}

// survey lists the plain files that could be committed, and the tracked files that are no longer there.
func (s *Scratch) survey(root *os.Root, synced *Snapshot) (plain, gone []string, err error) {
	unseen := maps.Clone(s.tracked)
	err = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		known := s.tracked[path] || s.folders[path]
		skip := s.kept[path] || !known && (strings.EqualFold(entry.Name(), ".git") || synced.Ignored(path))
		if entry.IsDir() && skip {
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

// change is nil for a plain file that is as synced has it.
func (s *Scratch) change(root *os.Root, synced *Snapshot, path string) (*repofs.Change, error) {
	info, err := root.Lstat(path)
	if err != nil || s.tracked[path] && s.files[path].stamp == stampOf(info) {
		return nil, err
	}
	if info.Size() > maxChangeBytes {
		return nil, fmt.Errorf("%q has over %d MiB, which is too much to commit; have Git ignore it", path, maxChangeBytes>>20)
	}
	change := &repofs.Change{Path: path, Mode: repofs.Regular}
	if change.Data, err = root.ReadFile(path); err != nil {
		return nil, err
	}
	old, existed := synced.Stat(path)
	if info.Mode()&0o100 != 0 || runtime.GOOS == "windows" && old.Mode == repofs.Executable {
		change.Mode = repofs.Executable
	}
	if existed && old.Mode == change.Mode {
		if data, err := synced.Read(path); err != nil || bytes.Equal(data, change.Data) {
			return nil, err
		}
	}
	return change, nil
}
