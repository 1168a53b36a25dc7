// Package memtree is an in-memory repofs.Tree for tests.
package memtree

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/pullwright/pullwright/internal/repofs"
)

// Tree maps paths to contents. A path that Modes lacks is a regular file.
type Tree struct {
	Data  map[string]string
	Modes map[string]repofs.Mode
}

// Of makes a tree of regular files.
func Of(files map[string]string) Tree {
	return Tree{Data: files, Modes: map[string]repofs.Mode{}}
}

// Files lists the entries by path.
func (t Tree) Files() ([]repofs.Entry, error) {
	var entries []repofs.Entry
	for _, path := range slices.Sorted(maps.Keys(t.Data)) {
		entry, _ := t.Stat(path)
		entries = append(entries, entry)
	}
	return entries, nil
}

// Stat finds one file.
func (t Tree) Stat(path string) (repofs.Entry, bool) {
	data, ok := t.Data[path]
	if !ok {
		return repofs.Entry{}, false
	}
	mode, ok := t.Modes[path]
	if !ok {
		mode = repofs.Regular
	}
	return repofs.Entry{Path: path, Mode: mode, Hash: fmt.Sprintf("%x", sha256.Sum256([]byte(data)))[:40]}, true
}

// Read returns one file's bytes.
func (t Tree) Read(path string) ([]byte, error) {
	data, ok := t.Data[path]
	if !ok {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	return []byte(data), nil
}
