// Package repofs holds the vocabulary for the files of one commit and for changes to them.
// It lets the edit engine, the file ranking and the checks read a repository without knowing Git.
package repofs

import (
	"errors"
	"slices"
	"strings"
)

// MaxFileBytes is the most that is read of one file, or committed as one. GitHub starts to warn about a file at this size.
const MaxFileBytes = 50 << 20

// ErrTooLarge is the error of reading a larger file. Whatever goes through many files should pass over it.
var ErrTooLarge = errors.New("it has over 50 MiB, which is the most that Pullwright reads of one file")

// Mode is a Git file mode.
type Mode uint32

// The modes that a tree entry can have.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Submodule  Mode = 0o160000
)

// Entry is one file of a tree. Path is slash-separated and relative to the root; Hash is the blob's id.
type Entry struct {
	Path string
	Mode Mode
	Hash string
}

// Tree is an immutable set of files. Its methods are safe for concurrent use.
type Tree interface {
	// Files lists every entry but folders, sorted by path. Callers must not change the slice.
	Files() ([]Entry, error)
	// Stat finds one file. A folder is not a file.
	Stat(path string) (Entry, bool)
	// Read returns a file's bytes, or a link's target. A missing file gives fs.ErrNotExist, and a very large one ErrTooLarge.
	Read(path string) ([]byte, error)
}

// HasFolder reports whether a tree's entries, sorted by path, hold a file under a folder.
func HasFolder(entries []Entry, name string) bool {
	i, _ := slices.BinarySearchFunc(entries, name+"/", func(e Entry, prefix string) int { return strings.Compare(e.Path, prefix) })
	return i < len(entries) && strings.HasPrefix(entries[i].Path, name+"/")
}

// Change writes or deletes one file. A rename is a deletion and a write.
type Change struct {
	Path   string
	Data   []byte
	Mode   Mode
	Delete bool
}
