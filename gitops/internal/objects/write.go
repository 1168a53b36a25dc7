package objects

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
)

// written keeps a second link to each object that the store has written. No ref holds a tree while it is being checked,
// so `git gc --prune=now` may delete its objects, and they are then put back from here.
type written struct {
	folder func() (string, error)

	mu  sync.RWMutex
	ids map[plumbing.Hash]string // the path of each
}

// path is "" for an object that the store has not written.
func (w *written) path(id plumbing.Hash) string {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.ids[id]
}

// Write stores an object. It appears whole or not at all.
func (s *Store) Write(o Object) (plumbing.Hash, error) {
	id := plumbing.ComputeHash(o.Type, o.Data)
	if s.own.path(id) != "" {
		return id, nil
	}
	return id, s.add(id, func(w io.Writer) error {
		writer := objfile.NewWriter(w)
		if err := writer.WriteHeader(o.Type, int64(len(o.Data))); err != nil {
			return err
		}
		_, err := writer.Write(o.Data)
		return errors.Join(err, writer.Close())
	})
}

// Adopt writes the loose objects of another objects folder.
func (s *Store) Adopt(dir string) error {
	paths, err := fs.Glob(os.DirFS(dir), "??/*")
	for _, path := range paths {
		if name := path[:2] + path[3:]; plumbing.IsHash(name) && err == nil {
			err = s.add(plumbing.NewHash(name), CopyOf(filepath.Join(dir, path)))
		}
	}
	return err
}

// CopyOf returns a function that writes the content of the file at path.
func CopyOf(path string) func(io.Writer) error {
	return func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	}
}

func (s *Store) add(id plumbing.Hash, fill func(io.Writer) error) error {
	folder, err := s.own.folder()
	if err != nil {
		return err
	}
	path, err := createIn(folder, fill)
	if err != nil {
		return err
	}
	s.own.mu.Lock()
	s.own.ids[id] = path
	s.own.mu.Unlock()
	return s.publish(id, path)
}

func createIn(folder string, fill func(io.Writer) error) (string, error) {
	file, err := os.CreateTemp(folder, "tmp_obj_")
	if err != nil {
		return "", err
	}
	if err := errors.Join(fill(file), file.Chmod(0o444), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// Restore puts back the objects that the store has written and Git has pruned. Call it before Git needs them.
func (s *Store) Restore() error {
	s.own.mu.RLock()
	defer s.own.mu.RUnlock()
	for id, path := range s.own.ids {
		if err := s.publish(id, path); err != nil {
			return err
		}
	}
	return nil
}

// publish gives the repository the object in the file at own, unless it has it.
func (s *Store) publish(id plumbing.Hash, own string) error {
	if s.freshen(id) {
		return nil
	}
	path := loosePath(s.dirs[0], id)
	var err error
	for range 3 { // git gc removes a folder that it finds empty
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil && os.Link(own, path) != nil { // not every disk has links
			var copied string
			if copied, err = createIn(filepath.Dir(path), CopyOf(own)); err == nil && os.Rename(copied, path) != nil {
				_ = os.Remove(copied) // on Windows, the slower of two writers fails
			}
		}
		if s.freshen(id) {
			return nil
		}
	}
	return errors.Join(err, errors.New("cannot store the object "+id.String()))
}

// freshen reports whether the object is stored. Like Git, it renews the file's time, so that
// git gc does not prune an old, unreachable object that is about to be used again.
func (s *Store) freshen(id plumbing.Hash) bool {
	err := os.Chtimes(loosePath(s.dirs[0], id), time.Time{}, time.Now())
	if err == nil || errors.Is(err, fs.ErrPermission) { // another user of a shared repository wrote it
		return true
	}
	return slices.ContainsFunc(s.openPacks(), func(p *pack) bool {
		_, err := p.index.find(id)
		return err == nil && os.Chtimes(p.file.Name(), time.Time{}, time.Now()) == nil
	})
}
