package gitops

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// written is what Sync last put at a path.
type written struct {
	id    plumbing.Hash
	mode  filemode.FileMode
	stamp stamp
}

// stamp changes whenever a file does, so that Sync need not read files to know that.
type stamp struct {
	mode              fs.FileMode
	size              int64
	modified, changed int64 // in nanoseconds; a program can set the first, but not the second
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{info.Mode(), info.Size(), info.ModTime().UnixNano(), changeTime(info)}
}

func (s *Scratch) syncFolder(r *Repo, dir *os.Root, prefix string, tree plumbing.Hash) error {
	entries, err := r.readTree(tree)
	if err != nil {
		return err
	}
	present, err := list(dir)
	if err != nil {
		return err
	}
	wanted := make(map[string]bool, len(entries))
	for _, entry := range entries {
		if err := checkName(entry.Name); err != nil {
			return fmt.Errorf("the commit holds the unsafe path %q; remove it from the repository", prefix+entry.Name)
		}
		wanted[entry.Name] = true
	}
	for name, info := range present { // first, since the disk may take "A" and "a" for one name
		if !wanted[name] {
			if err := s.removeUnwanted(r, dir, prefix+name, info); err != nil {
				return err
			}
		}
	}
	for _, entry := range entries {
		path := prefix + entry.Name
		switch entry.Mode {
		case filemode.Dir:
			err = s.syncSubfolder(r, dir, entry.Name, path, entry.Hash)
		case filemode.Submodule:
			err = s.syncSubfolder(r, dir, entry.Name, path, emptyTree)
		default:
			err = s.syncFile(r, dir, path, entry, present[entry.Name])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Scratch) syncSubfolder(r *Repo, parent *os.Root, name, path string, tree plumbing.Hash) error {
	s.folders[path] = true
	return inFolder(parent, name, func(dir *os.Root) error {
		if s.kept[path] { // a kept folder gains tracked files: from now on its entries are kept instead
			delete(s.kept, path)
			if err := s.keepFolder(dir, path+"/"); err != nil {
				return err
			}
		}
		return s.syncFolder(r, dir, path+"/", tree)
	})
}

func (s *Scratch) removeUnwanted(r *Repo, dir *os.Root, path string, info fs.FileInfo) error {
	if s.kept[path] {
		return nil
	}
	if s.folders[path] && info.IsDir() { // it stays for as long as it holds something kept
		if err := s.syncSubfolder(r, dir, info.Name(), path, emptyTree); err != nil {
			return err
		}
		if dir.Remove(info.Name()) == nil {
			delete(s.folders, path)
		}
		return nil
	}
	if old, known := s.files[path]; known { // the path may be written again
		s.files[path] = written{stamp: stamp{modified: max(old.stamp.modified, info.ModTime().UnixNano())}}
	}
	return removeAll(dir, info.Name())
}

// syncFile makes one file or link right. What is there now is described by info, or nil.
func (s *Scratch) syncFile(r *Repo, dir *os.Root, path string, entry object.TreeEntry, info fs.FileInfo) error {
	s.tracked[path] = true
	old := s.files[path]
	if info != nil && old == (written{entry.Hash, entry.Mode, stampOf(info)}) {
		return nil
	}
	blob, err := r.read(plumbing.BlobObject, entry.Hash)
	if err != nil {
		return fmt.Errorf("%q: %w", path, err)
	}
	previous := old.stamp.modified
	if info != nil {
		previous = max(previous, info.ModTime().UnixNano())
		// Writing in place would reach through a link, hard or symbolic.
		if err := removeAll(dir, entry.Name); err != nil {
			return err
		}
	}
	delete(s.kept, path)
	delete(s.folders, path)
	modified := time.Unix(0, max(time.Now().UnixNano(), previous+int64(time.Second)))
	if err = create(dir, entry, blob.Data, modified); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%q differs from another name only by case, which this disk ignores; rename one, or use another disk", path)
	} else if err != nil {
		return err
	}
	if info, err = dir.Lstat(entry.Name); err != nil {
		return err
	}
	s.files[path] = written{entry.Hash, entry.Mode, stampOf(info)}
	return nil
}

func create(dir *os.Root, entry object.TreeEntry, data []byte, modified time.Time) error {
	permissions := fs.FileMode(0o644)
	switch entry.Mode {
	case filemode.Executable:
		permissions = 0o755
	case filemode.Symlink:
		// Where Windows forbids links, Git writes the target as a plain file.
		if err := dir.Symlink(string(data), entry.Name); err == nil || runtime.GOOS != "windows" {
			return err
		}
	}
	file, err := dir.OpenFile(entry.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return dir.Chtimes(entry.Name, time.Time{}, modified)
}
