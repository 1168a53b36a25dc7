package gitops

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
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

// syncCheckout makes dir a checkout of files: first as they are stored, then converted, then with a .git.
func (s *Scratch) syncCheckout(dir *os.Root, prefix string, files *Snapshot) error {
	part := s.checkouts[prefix]
	if part == nil {
		part = &checkout{prefix: prefix}
		s.checkouts[prefix] = part
	}
	part.files, part.entries, part.fresh = files, part.entries[:0], map[string]object.TreeEntry{}
	err := s.syncFolder(part, dir, prefix, files.id)
	if err == nil && s.attributesChanged(part) {
		part.entries = part.entries[:0]
		err = s.syncFolder(part, dir, prefix, files.id)
	}
	if err == nil {
		err = s.convert(dir, part)
	}
	if err != nil {
		part.attributes = "unknown" // some files may not have been converted
		return err
	}
	return s.syncGit(dir, part)
}

// attributesChanged reports whether files from an earlier Sync were written by other attributes, and marks them as outdated.
func (s *Scratch) attributesChanged(part *checkout) (changed bool) {
	var versions strings.Builder
	for _, entry := range part.entries {
		if path.Base(entry.Name) == attributesFile {
			fmt.Fprintln(&versions, entry.Name, entry.Hash)
		}
	}
	if versions.String() == part.attributes {
		return false
	}
	part.attributes = versions.String()
	for _, entry := range part.entries {
		old, known := s.files[part.prefix+entry.Name]
		if _, isFresh := part.fresh[entry.Name]; known && !isFresh && entry.Mode != filemode.Symlink {
			s.files[part.prefix+entry.Name], changed = written{stamp: old.stamp}, true
		}
	}
	return changed
}

func (s *Scratch) syncFolder(part *checkout, dir *os.Root, prefix string, tree plumbing.Hash) error {
	entries, err := part.files.repo.readTree(tree)
	if err != nil {
		return err
	}
	present, err := list(dir)
	if err != nil {
		return err
	}
	wanted := make(map[string]bool, len(entries))
	wanted[dotGit] = prefix == part.prefix
	for _, entry := range entries {
		if err := checkName(entry.Name); err != nil {
			return fmt.Errorf("the commit holds the unsafe path %q; remove it from the repository", prefix+entry.Name)
		}
		wanted[entry.Name] = true
	}
	for name, info := range present { // first, since the disk may take "A" and "a" for one name
		if !wanted[name] {
			if err := s.removeUnwanted(part, dir, prefix+name, info); err != nil {
				return err
			}
		}
	}
	for _, entry := range entries {
		path := prefix + entry.Name
		switch entry.Mode {
		case filemode.Dir:
			err = s.syncSubfolder(part, dir, entry.Name, path, entry.Hash)
		case filemode.Submodule:
			err = s.syncSubmodule(part, dir, path, entry)
		default:
			err = s.syncFile(part, dir, path, entry, present[entry.Name])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// syncSubmodule leaves the folder empty, as Git does, if the user has not fetched the submodule's commit.
func (s *Scratch) syncSubmodule(part *checkout, parent *os.Root, path string, entry object.TreeEntry) error {
	inside, commit := strings.TrimPrefix(path, part.prefix), entry.Hash.String()
	part.entries = append(part.entries, object.TreeEntry{Name: inside, Mode: entry.Mode, Hash: entry.Hash})
	sub := s.checkouts[path+"/"]
	if sub != nil && sub.files.commit != commit {
		sub.close()
		delete(s.checkouts, path+"/")
		sub = nil
	}
	var files *Snapshot
	if sub != nil {
		files = sub.files
	} else if !s.absent[path] {
		if repo := part.files.openSubmodule(inside, commit); repo != nil {
			var err error
			if files, err = repo.Snapshot(commit); err != nil {
				return errors.Join(err, repo.Close())
			}
		}
	}
	if files == nil {
		s.absent[path] = true
		return s.syncSubfolder(part, parent, entry.Name, path, emptyTree)
	}
	s.folders[path] = true
	return inFolder(parent, entry.Name, func(dir *os.Root) error { return s.syncCheckout(dir, path+"/", files) })
}

func (s *Scratch) syncSubfolder(part *checkout, parent *os.Root, name, path string, tree plumbing.Hash) error {
	s.folders[path] = true
	return inFolder(parent, name, func(dir *os.Root) error {
		if s.kept[path] { // a kept folder gains tracked files: from now on its entries are kept instead
			delete(s.kept, path)
			if err := s.keepFolder(dir, path+"/"); err != nil {
				return err
			}
		}
		return s.syncFolder(part, dir, path+"/", tree)
	})
}

func (s *Scratch) removeUnwanted(part *checkout, dir *os.Root, path string, info fs.FileInfo) error {
	if s.kept[path] {
		return nil
	}
	if s.folders[path] && info.IsDir() { // it stays for as long as it holds something kept
		if err := s.syncSubfolder(part, dir, info.Name(), path, emptyTree); err != nil {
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
func (s *Scratch) syncFile(part *checkout, dir *os.Root, path string, entry object.TreeEntry, info fs.FileInfo) error {
	inside := strings.TrimPrefix(path, part.prefix)
	s.tracked[path], part.entries = true, append(part.entries, object.TreeEntry{Name: inside, Mode: entry.Mode, Hash: entry.Hash})
	old := s.files[path]
	if info != nil && old == (written{entry.Hash, entry.Mode, stampOf(info)}) {
		return nil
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
	delete(s.fromLFS, path)
	if entry.Mode != filemode.Symlink {
		part.fresh[inside] = entry
	}
	fill := func(w io.Writer) error { return part.files.repo.copyBlob(w, entry.Hash) }
	err := s.write(dir, entry.Name, path, entry, max(time.Now().UnixNano(), previous+int64(time.Second)), fill)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%q differs from another name only by case, which this disk ignores; rename one, or use another disk", path)
	} else if err != nil {
		return fmt.Errorf("%q: %w", path, err)
	}
	return nil
}

// write creates the file or link name in dir, dates it, and notes it under path.
func (s *Scratch) write(dir *os.Root, name, path string, entry object.TreeEntry, modified int64, fill func(io.Writer) error) error {
	if err := create(dir, name, entry.Mode, time.Unix(0, modified), fill); err != nil {
		return err
	}
	info, err := dir.Lstat(name)
	if err == nil {
		s.files[path] = written{entry.Hash, entry.Mode, stampOf(info)}
	}
	return err
}

func create(dir *os.Root, name string, mode filemode.FileMode, modified time.Time, fill func(io.Writer) error) error {
	permissions := fs.FileMode(0o644)
	switch mode {
	case filemode.Executable:
		permissions = 0o755
	case filemode.Symlink:
		var target strings.Builder
		if err := fill(&target); err != nil {
			return err
		}
		// Where Windows forbids links, Git writes the target as a plain file.
		if err := dir.Symlink(target.String(), name); err == nil || runtime.GOOS != "windows" {
			return err
		}
	}
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return err
	}
	if err = errors.Join(fill(file), file.Close()); err != nil {
		return err
	}
	return dir.Chtimes(name, time.Time{}, modified)
}
