// Package objects reads and writes a repository's objects with go-git's codecs.
//
// It stands in for go-git's filesystem storage, which is not safe for concurrent use, reopens a
// pack for every large object, maps every object of the history before the first read, and misses
// alternates and packs that appear while it is open.
package objects

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
)

// Object is the content of one Git object.
type Object struct {
	Type plumbing.ObjectType
	Data []byte
}

// Encoded presents the object to go-git's decoders without hashing it again.
func (o Object) Encoded(id plumbing.Hash) plumbing.EncodedObject {
	known := &knownObject{id: id}
	known.SetType(o.Type)
	_, _ = known.Write(o.Data) // writing to memory cannot fail
	return known
}

type knownObject struct {
	plumbing.MemoryObject
	id plumbing.Hash
}

func (o *knownObject) Hash() plumbing.Hash { return o.id }

// Store is an objects folder with its alternates. It is safe for concurrent use.
type Store struct {
	dirs  []string // the repository's own folder comes first
	bases cache.Object

	mu     sync.RWMutex
	packs  []*pack
	closed atomic.Bool
}

const baseCacheSize = 32 * cache.MiByte

// Open opens the objects folder dir.
func Open(dir string) (*Store, error) {
	s := &Store{dirs: withAlternates(nil, dir), bases: cache.NewObjectLRU(baseCacheSize)}
	if err := s.scanPacks(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func withAlternates(dirs []string, dir string) []string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	if slices.Contains(dirs, dir) {
		return dirs
	}
	dirs = append(dirs, dir)
	list, _ := os.ReadFile(filepath.Join(dir, "info", "alternates")) // most repositories have none
	for line := range strings.Lines(string(list)) {
		other := strings.TrimRight(line, "\r\n")
		if other == "" || other[0] == '#' {
			continue
		}
		if !filepath.IsAbs(other) {
			other = filepath.Join(dir, other)
		}
		dirs = withAlternates(dirs, other)
	}
	return dirs
}

// Alternates lists the other folders that objects are borrowed from.
func (s *Store) Alternates() []string { return s.dirs[1:] }

// Close releases the packs.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for _, p := range s.packs {
		err = errors.Join(err, p.close())
	}
	s.packs = nil
	s.closed.Store(true)
	return err
}

// scanPacks opens the packs that are not open yet.
func (s *Store) scanPacks() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed.Load() {
		return fs.ErrClosed
	}
	for _, dir := range s.dirs {
		entries, _ := os.ReadDir(filepath.Join(dir, "pack")) // the folder is optional
		for _, entry := range entries {
			stem, isIndex := strings.CutSuffix(filepath.Join(dir, "pack", entry.Name()), ".idx")
			if !isIndex || entry.Name()[0] == '.' || slices.ContainsFunc(s.packs, func(p *pack) bool { return p.stem == stem }) {
				continue
			}
			p, err := openPack(stem)
			if errors.Is(err, fs.ErrNotExist) {
				continue // git gc is replacing it
			} else if err != nil {
				return err
			}
			// Readers may hold the old slice. The largest pack comes first, as the likeliest.
			s.packs = append(slices.Clip(s.packs), p)
			slices.SortFunc(s.packs, func(a, b *pack) int { return cmp.Compare(b.index.count(), a.index.count()) })
		}
	}
	return nil
}

func (s *Store) openPacks() []*pack {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.packs
}

// Read returns an object that the caller may change, or plumbing.ErrObjectNotFound.
func (s *Store) Read(id plumbing.Hash) (Object, error) {
	if s.closed.Load() {
		return Object{}, fs.ErrClosed
	}
	object, err := s.readOnce(id)
	if !errors.Is(err, plumbing.ErrObjectNotFound) {
		return object, err
	}
	if err := s.scanPacks(); err != nil { // git gc or git fetch may have run meanwhile
		return Object{}, err
	}
	return s.readOnce(id)
}

func (s *Store) readOnce(id plumbing.Hash) (Object, error) {
	for _, p := range s.openPacks() {
		if offset, err := p.index.find(id); err == nil {
			return p.read(offset, s.bases)
		} else if !errors.Is(err, plumbing.ErrObjectNotFound) {
			return Object{}, err
		}
	}
	for _, dir := range s.dirs {
		if object, err := readLoose(loosePath(dir, id)); !errors.Is(err, fs.ErrNotExist) {
			return object, err
		}
	}
	return Object{}, plumbing.ErrObjectNotFound
}

func loosePath(dir string, id plumbing.Hash) string {
	name := id.String()
	return filepath.Join(dir, name[:2], name[2:])
}

func readLoose(path string) (Object, error) {
	file, err := os.Open(path)
	if err != nil {
		return Object{}, err
	}
	defer file.Close()
	reader, err := objfile.NewReader(file)
	if err != nil {
		return Object{}, err
	}
	defer reader.Close()
	kind, size, err := reader.Header()
	if err != nil {
		return Object{}, err
	}
	data, err := io.ReadAll(reader)
	if err == nil && int64(len(data)) != size {
		err = fmt.Errorf("it holds %d bytes instead of %d", len(data), size)
	}
	return Object{kind, data}, err
}

// WithPrefix lists the objects whose id starts with prefix, which is two or more lowercase hex digits.
func (s *Store) WithPrefix(prefix string) ([]plumbing.Hash, error) {
	if err := s.scanPacks(); err != nil {
		return nil, err
	}
	var ids []plumbing.Hash
	for _, p := range s.openPacks() {
		joined, err := p.index.idsStartingWith(plumbing.NewHash(prefix[:2])[0])
		if err != nil {
			return nil, err
		}
		for name := range slices.Chunk(joined, idSize) {
			ids = append(ids, plumbing.Hash(name))
		}
	}
	for _, dir := range s.dirs {
		entries, _ := os.ReadDir(filepath.Join(dir, prefix[:2])) // the folder is optional
		for _, entry := range entries {
			ids = append(ids, plumbing.NewHash(prefix[:2]+entry.Name()))
		}
	}
	ids = slices.DeleteFunc(ids, func(id plumbing.Hash) bool { return !strings.HasPrefix(id.String(), prefix) })
	plumbing.HashesSort(ids)
	return slices.Compact(ids), nil
}

// Write stores an object unless it is there already. It appears whole or not at all.
func (s *Store) Write(o Object) (plumbing.Hash, error) {
	id := plumbing.ComputeHash(o.Type, o.Data)
	if s.freshen(id) {
		return id, nil
	}
	path := loosePath(s.dirs[0], id)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return id, err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "tmp_obj_")
	if err != nil {
		return id, err
	}
	err = errors.Join(compress(file, o), file.Chmod(0o444), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
		if s.freshen(id) { // on Windows, the slower of two writers fails
			return id, nil
		}
	}
	return id, err
}

func compress(w io.Writer, o Object) error {
	writer := objfile.NewWriter(w)
	if err := writer.WriteHeader(o.Type, int64(len(o.Data))); err != nil {
		return err
	}
	_, err := writer.Write(o.Data)
	return errors.Join(err, writer.Close())
}

// freshen reports whether the object is stored. Like Git, it renews the file's time, so that
// git gc does not prune an old, unreachable object that is about to be used again.
func (s *Store) freshen(id plumbing.Hash) bool {
	path := loosePath(s.dirs[0], id)
	if os.Chtimes(path, time.Time{}, time.Now()) == nil {
		return true
	}
	return slices.ContainsFunc(s.openPacks(), func(p *pack) bool {
		_, err := p.index.find(id)
		return err == nil && os.Chtimes(p.file.Name(), time.Time{}, time.Now()) == nil
	})
}
