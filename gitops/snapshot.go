package gitops

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/pullwright/pullwright/internal/repofs"
)

// Snapshot is the files of one commit, or of one to come. It never changes, reads only the
// folders that it is asked about, and is safe for concurrent use.
type Snapshot struct {
	repo    *Repo
	id      plumbing.Hash
	commit  string // the commit that has these files, or that they were changed from; it may be ""
	listing atomic.Pointer[[]repofs.Entry]
	ignores sync.Map // folder → []ignoreRule
}

var _ repofs.Tree = (*Snapshot)(nil)

// Snapshot returns the files of a commit. The commit "" has none.
func (r *Repo) Snapshot(commit string) (*Snapshot, error) {
	if commit == "" {
		return &Snapshot{repo: r, id: emptyTree}, nil
	}
	c, err := r.readCommit(commit)
	if err != nil {
		return nil, err
	}
	if _, err := r.readTree(c.TreeHash); err != nil {
		return nil, err
	}
	return &Snapshot{repo: r, id: c.TreeHash, commit: c.Hash.String()}, nil
}

// Hash is the id of the snapshot's tree. Snapshots with equal files have equal ids.
func (s *Snapshot) Hash() string { return s.id.String() }

// Files lists every entry but folders, sorted by path. Callers must not change the slice.
func (s *Snapshot) Files() ([]repofs.Entry, error) {
	if files := s.listing.Load(); files != nil {
		return *files, nil
	}
	files, err := s.repo.listFiles(s.id)
	if err != nil {
		return nil, err
	}
	s.listing.Store(&files)
	return files, nil
}

func fileEntry(path string, entry object.TreeEntry) repofs.Entry {
	return repofs.Entry{Path: path, Mode: repofs.Mode(entry.Mode), Hash: entry.Hash.String()}
}

// Stat finds one file. A folder is not a file.
func (s *Snapshot) Stat(path string) (repofs.Entry, bool) {
	entry, err := s.findFile(path)
	return entry, err == nil
}

// Read returns a file's bytes, or a link's target. A missing file gives fs.ErrNotExist, and a
// submodule fs.ErrInvalid.
func (s *Snapshot) Read(path string) ([]byte, error) {
	entry, err := s.findFile(path)
	if err == nil && entry.Mode == repofs.Submodule {
		err = fmt.Errorf("it is a submodule: %w", fs.ErrInvalid)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	blob, err := s.repo.read(plumbing.BlobObject, plumbing.NewHash(entry.Hash))
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return blob.Data, nil
}

// Size is the number of bytes that Read would return, however large. It reads only the start of the file.
func (s *Snapshot) Size(path string) (int64, error) {
	entry, err := s.findFile(path)
	if err != nil {
		return 0, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	id := plumbing.NewHash(entry.Hash)
	size, err := s.repo.objects.Size(id)
	if err != nil {
		return 0, &fs.PathError{Op: "read", Path: path, Err: s.repo.whyUnread(plumbing.BlobObject, id, err)}
	}
	return size, nil
}

func (s *Snapshot) findFile(path string) (repofs.Entry, error) {
	if files := s.listing.Load(); files != nil {
		i, found := slices.BinarySearchFunc(*files, path, func(e repofs.Entry, path string) int { return strings.Compare(e.Path, path) })
		if !found {
			return repofs.Entry{}, fs.ErrNotExist
		}
		return (*files)[i], nil
	}
	entry, err := s.find(path)
	if err != nil {
		return repofs.Entry{}, err
	}
	if entry.Mode == filemode.Dir {
		return repofs.Entry{}, fs.ErrNotExist
	}
	return fileEntry(path, entry), nil
}

// find walks down to a file or folder.
func (s *Snapshot) find(path string) (object.TreeEntry, error) {
	entry := object.TreeEntry{Mode: filemode.Dir, Hash: s.id}
	for name := range strings.SplitSeq(path, "/") {
		if entry.Mode != filemode.Dir {
			return entry, fs.ErrNotExist
		}
		entries, err := s.repo.readTree(entry.Hash)
		if err != nil {
			return entry, err
		}
		i := slices.IndexFunc(entries, func(e object.TreeEntry) bool { return e.Name == name })
		if i < 0 {
			return entry, fs.ErrNotExist
		}
		entry = entries[i]
	}
	return entry, nil
}
