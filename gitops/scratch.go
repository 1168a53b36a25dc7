package gitops

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/object"
)

// Scratch is a folder for builds and tests to run in. It holds what a checkout of a snapshot would: files as Git's
// attributes have them written, the submodules and LFS files that the user has fetched, and a .git of its own, which
// shows only the commit's ancestors and their tags. No filter or hook runs.
//
// What runs there is untrusted, so Scratch never writes or deletes through a link.
type Scratch struct {
	dir string

	mu      sync.Mutex
	files   map[string]written // by path; deleted files stay, for their times
	tracked map[string]bool    // the files of the last snapshot
	folders map[string]bool    // the folders that Sync looks into
	kept    map[string]bool    // the entries of those folders that it leaves alone
	fromLFS map[string]bool    // the files that were copied from LFS's store
	absent  map[string]bool    // the submodules and LFS files that the user has not fetched

	checkouts map[string]*checkout // by prefix
}

// checkout is the part of the folder that one repository fills: all of it, or a submodule's.
type checkout struct {
	prefix  string // "" or with a final slash
	files   *Snapshot
	history *history
	// attributes tells the versions of the .gitattributes files by which the files were written.
	attributes string
	// entries lists the checkout's files, and fresh has the regular ones that the last Sync wrote. Paths are without the prefix.
	entries []object.TreeEntry
	fresh   map[string]object.TreeEntry
}

// Scratch makes an empty scratch folder. As Sync deletes what it does not know, dir must be
// missing or empty.
func (r *Repo) Scratch(dir string) (*Scratch, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the scratch folder: %w", err)
	}
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if len(entries) > 0 || dir == r.root {
		return nil, errorLike(fs.ErrExist, "the scratch folder %s is in use; delete it, or choose another", dir)
	}
	return &Scratch{
		dir: dir, files: map[string]written{}, folders: map[string]bool{}, kept: map[string]bool{},
		fromLFS: map[string]bool{}, absent: map[string]bool{}, checkouts: map[string]*checkout{},
	}, nil
}

// Dir is the folder's absolute path, with links resolved.
func (s *Scratch) Dir() string { return s.dir }

// Sync makes the folder equal a snapshot, apart from what Keep marked. It writes only the files
// that differ, whether the snapshot or a program changed them, and removes everything else.
//
// A rewritten file is dated at least a second after its previous version, since Python and other
// tools take a file of the same size and second for the same file.
func (s *Scratch) Sync(to *Snapshot) error {
	return s.inRoot("update", func(root *os.Root) error {
		before := s.tracked
		s.tracked = make(map[string]bool, len(before))
		err := s.syncCheckout(root, "", to)
		if err != nil { // files of both snapshots may be there
			maps.Copy(s.tracked, before)
		}
		return err
	})
}

// Absent lists the submodules and LFS files that Sync has had to leave empty or as pointers, as the user has not fetched them.
func (s *Scratch) Absent() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.absent))
}

// Keep marks the untracked files and folders that are there now, such as installed dependencies.
// Sync will neither remove them nor look inside, unless a snapshot needs their place.
func (s *Scratch) Keep() error {
	return s.inRoot("read", func(root *os.Root) error {
		clear(s.kept)
		return s.keepFolder(root, "")
	})
}

// Remove deletes the folder, read-only parts included.
func (s *Scratch) Remove() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, part := range s.checkouts {
		part.close()
	}
	clear(s.checkouts)
	parent, err := os.OpenRoot(filepath.Dir(s.dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer parent.Close()
	clear(s.kept)
	return removeAll(parent, filepath.Base(s.dir))
}

// close releases what the checkout holds outside the scratch folder. The next command removes what it cannot.
func (c *checkout) close() {
	_ = c.history.remove()
	if c.prefix != "" {
		_ = c.files.repo.Close()
	}
}

// inRoot opens the folder anew each time, since a program may have deleted or replaced it.
func (s *Scratch) inRoot(verb string, do func(*os.Root) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	parent, err := os.OpenRoot(filepath.Dir(s.dir))
	if err == nil {
		defer parent.Close()
		err = inFolder(parent, filepath.Base(s.dir), do)
	}
	if err != nil {
		return fmt.Errorf("cannot %s the scratch folder %s: %w", verb, s.dir, err)
	}
	return nil
}

func (s *Scratch) keepFolder(dir *os.Root, prefix string) error {
	present, err := list(dir)
	if err != nil {
		return err
	}
	for name, info := range present {
		switch path := prefix + name; {
		case s.folders[path] && info.IsDir():
			err = inFolder(dir, name, func(sub *os.Root) error { return s.keepFolder(sub, path+"/") })
		case !s.tracked[path] && (name != dotGit || s.checkouts[prefix] == nil):
			s.kept[path] = true
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inFolder runs do in a real, writable folder, which it first puts in place of anything else.
func inFolder(parent *os.Root, name string, do func(*os.Root) error) error {
	info, err := parent.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = parent.Mkdir(name, 0o755)
	case err != nil:
	case !info.IsDir():
		if err = parent.Remove(name); err == nil {
			err = parent.Mkdir(name, 0o755)
		}
	case info.Mode().Perm()&0o700 != 0o700:
		err = parent.Chmod(name, info.Mode().Perm()|0o700)
	}
	if err != nil {
		return err
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return do(dir)
}

// list describes a folder's entries without following links.
func list(dir *os.Root) (map[string]fs.FileInfo, error) {
	file, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(-1)
	if err != nil {
		return nil, err
	}
	present := make(map[string]fs.FileInfo, len(names))
	for _, name := range names {
		if info, err := dir.Lstat(name); err == nil {
			present[name] = info
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return present, nil
}

// removeAll also removes folders that were made read-only, as Go's module cache is.
func removeAll(parent *os.Root, name string) error {
	if parent.RemoveAll(name) == nil {
		return nil
	}
	err := inFolder(parent, name, func(dir *os.Root) error {
		present, err := list(dir)
		for child := range present {
			err = errors.Join(err, removeAll(dir, child))
		}
		return err
	})
	if err != nil {
		return err
	}
	return parent.Remove(name)
}
