package repofs

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"
)

// maxLinks ends a loop of links.
const maxLinks = 16

// FS shows a tree as a file system. It reads a file only when that is opened, and follows the links that stay inside the tree.
func FS(tree Tree) (fs.FS, error) {
	entries, err := tree.Files()
	return treeFS{tree, entries}, err
}

type treeFS struct {
	tree    Tree
	entries []Entry
}

func (t treeFS) Open(name string) (fs.File, error) {
	missing := &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	actual, ok := t.resolve(name)
	if !ok {
		return nil, missing
	}
	if entry, isFile := t.tree.Stat(actual); isFile && entry.Mode != Submodule {
		data, err := t.tree.Read(actual)
		if err != nil {
			return nil, err
		}
		return fstest.MapFS{path.Base(name): {Data: data, Mode: fs.FileMode(entry.Mode).Perm()}}.Open(path.Base(name))
	}
	children := t.children(actual)
	if len(children) == 0 && actual != "." {
		return nil, missing
	}
	return children.Open(".")
}

// children lists a folder: names and types, without contents.
func (t treeFS) children(dir string) fstest.MapFS {
	prefix, children := strings.TrimPrefix(dir+"/", "./"), fstest.MapFS{}
	first, _ := slices.BinarySearchFunc(t.entries, prefix, func(e Entry, prefix string) int { return strings.Compare(e.Path, prefix) })
	for _, entry := range t.entries[first:] {
		rest, inside := strings.CutPrefix(entry.Path, prefix)
		if !inside {
			break
		}
		switch name, _, deeper := strings.Cut(rest, "/"); {
		case deeper:
			children[name] = &fstest.MapFile{Mode: fs.ModeDir}
		case entry.Mode == Symlink:
			children[name] = &fstest.MapFile{Mode: fs.ModeSymlink}
		case entry.Mode != Submodule:
			children[name] = &fstest.MapFile{}
		}
	}
	return children
}

func (t treeFS) resolve(name string) (actual string, ok bool) {
	if !fs.ValidPath(name) {
		return "", false
	}
	actual = "."
	for rest, links := strings.Split(name, "/"), 0; len(rest) > 0; {
		next := path.Join(actual, rest[0])
		if rest = rest[1:]; !fs.ValidPath(next) {
			return "", false
		}
		if entry, found := t.tree.Stat(next); !found || entry.Mode != Symlink {
			actual = next
			continue
		}
		target, err := t.tree.Read(next)
		if links++; err != nil || links > maxLinks || path.IsAbs(string(target)) {
			return "", false
		}
		rest = append(strings.Split(string(target), "/"), rest...)
	}
	return actual, true
}
