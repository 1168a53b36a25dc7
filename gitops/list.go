package gitops

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"golang.org/x/sync/errgroup"

	"github.com/pullwright/pullwright/internal/repofs"
)

const (
	// maxEntries stops a few nested trees that repeat each other from filling the memory.
	maxEntries = 5_000_000
	// sharedDepth is how far down a folder may get a goroutine; deeper ones are too small to gain.
	sharedDepth = 3
	maxReaders  = 8
)

// listedFolder is a tree that has been read, with its subfolders in the order of its entries.
type listedFolder struct {
	entries []object.TreeEntry
	folders []*listedFolder
}

// lister reads a tree's folders on several cores, since unpacking them is most of a listing's cost.
type lister struct {
	repo    *Repo
	readers errgroup.Group
	entries atomic.Int64
}

func (r *Repo) listFiles(tree plumbing.Hash) ([]repofs.Entry, error) {
	l, root := lister{repo: r}, &listedFolder{}
	l.readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	l.readers.Go(func() error { return l.read(root, tree, 0) })
	if err := l.readers.Wait(); err != nil {
		return nil, err
	}
	files := root.appendFiles(make([]repofs.Entry, 0, l.entries.Load()), nil)
	// Git's order is this order already, unless another tool wrote the tree.
	slices.SortFunc(files, func(a, b repofs.Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.Clip(files), nil
}

func (l *lister) read(folder *listedFolder, tree plumbing.Hash, depth int) (err error) {
	if folder.entries, err = l.repo.readTree(tree); err != nil {
		return err
	}
	if l.entries.Add(int64(len(folder.entries))) > maxEntries || depth > maxPathBytes {
		return fmt.Errorf("the commit has over %d files, or is nested too deeply, for Pullwright to list", maxEntries)
	}
	for _, entry := range folder.entries {
		if entry.Mode != filemode.Dir {
			continue
		}
		sub := &listedFolder{}
		folder.folders = append(folder.folders, sub)
		if depth < sharedDepth && l.readers.TryGo(func() error { return l.read(sub, entry.Hash, depth+1) }) {
			continue
		}
		if err := l.read(sub, entry.Hash, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (f *listedFolder) appendFiles(files []repofs.Entry, prefix []byte) []repofs.Entry {
	folders := f.folders
	for _, entry := range f.entries {
		if entry.Mode == filemode.Dir {
			files = folders[0].appendFiles(files, append(append(prefix, entry.Name...), '/'))
			folders = folders[1:]
		} else {
			files = append(files, fileEntry(string(prefix)+entry.Name, entry))
		}
	}
	return files
}
