// Package objects reads and writes a repository's objects with go-git's codecs.
//
// It stands in for go-git's filesystem storage, which is not safe for concurrent use, reopens a
// pack for every large object, maps every object of the history before the first read, and misses
// alternates and packs that appear while it is open.
package objects

import (
	"bytes"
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
	own   written

	mu     sync.RWMutex
	packs  []*pack
	closed atomic.Bool
}

const baseCacheSize = 32 * cache.MiByte

// Open opens the objects folder dir. The first Write calls work for a folder that is the store's alone, best on the same disk.
func Open(dir string, work func() (string, error)) (*Store, error) {
	s := &Store{dirs: withAlternates(nil, dir), bases: cache.NewObjectLRU(baseCacheSize), own: written{folder: work, ids: map[plumbing.Hash]string{}}}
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

// ErrTooLarge is the error for an object that would take too much memory.
var ErrTooLarge = errors.New("the object is too large")

// maxDeltaCopy is the largest object that Copy builds from deltas.
const maxDeltaCopy = 32 << 20

// Read returns an object that the caller may change, or plumbing.ErrObjectNotFound. One of over limit bytes gives ErrTooLarge.
func (s *Store) Read(id plumbing.Hash, limit int64) (object Object, err error) {
	err = s.visit(id, func(p *pack, offset int64) error {
		object, err = p.read(offset, s.bases, limit)
		return err
	}, func(kind plumbing.ObjectType, size int64, content io.Reader) error {
		if size > limit || size < 0 {
			return ErrTooLarge
		}
		data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		err := copyWhole(data, content, size)
		object = Object{kind, data.Bytes()}
		return err
	})
	return object, err
}

// Size is the length of an object's content.
func (s *Store) Size(id plumbing.Hash) (size int64, err error) {
	err = s.visit(id, func(p *pack, offset int64) error {
		size, err = p.size(offset)
		return err
	}, func(_ plumbing.ObjectType, stated int64, _ io.Reader) error {
		size = stated
		return nil
	})
	return size, err
}

// Copy writes an object's content to w piece by piece. A large one that is stored as a delta gives ErrTooLarge,
// and nothing is written.
func (s *Store) Copy(w io.Writer, id plumbing.Hash) error {
	return s.visit(id, func(p *pack, offset int64) error { return p.copy(w, offset, s.bases) },
		func(_ plumbing.ObjectType, size int64, content io.Reader) error { return copyWhole(w, content, size) })
}

func copyWhole(w io.Writer, content io.Reader, size int64) error {
	n, err := io.Copy(w, io.LimitReader(content, size+1))
	if err == nil && n != size {
		err = fmt.Errorf("it does not hold the %d bytes that it states", size)
	}
	return err
}

// looseReader gets the header and the content of an object that has a file of its own.
type looseReader func(kind plumbing.ObjectType, size int64, content io.Reader) error

// visit calls one of two functions, by where the object is.
func (s *Store) visit(id plumbing.Hash, packed func(p *pack, offset int64) error, loose looseReader) error {
	if s.closed.Load() {
		return fs.ErrClosed
	}
	for scanned := false; ; scanned = true {
		for _, p := range s.openPacks() {
			if offset, err := p.index.find(id); err == nil {
				return packed(p, offset)
			} else if !errors.Is(err, plumbing.ErrObjectNotFound) {
				return err
			}
		}
		paths := []string{s.own.path(id)}
		for _, dir := range s.dirs {
			paths = append(paths, loosePath(dir, id))
		}
		for _, path := range paths {
			if found, err := readLoose(path, loose); found {
				return err
			}
		}
		if scanned {
			return plumbing.ErrObjectNotFound
		}
		if err := s.scanPacks(); err != nil { // git gc or git fetch may have run meanwhile
			return err
		}
	}
}

func loosePath(dir string, id plumbing.Hash) string {
	name := id.String()
	return filepath.Join(dir, name[:2], name[2:])
}

func readLoose(path string, use looseReader) (found bool, err error) {
	if path == "" {
		return false, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist), err
	}
	defer file.Close()
	reader, err := objfile.NewReader(file)
	if err != nil {
		return true, err
	}
	defer reader.Close()
	kind, size, err := reader.Header()
	if err != nil {
		return true, err
	}
	return true, use(kind, size, reader)
}
