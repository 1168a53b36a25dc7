package gitops

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/pullwright/pullwright/internal/repofs"
)

// With returns the snapshot after the changes, and stores its blobs and trees. Of several changes
// to one path the last counts, and deletions come first, so a folder can take a file's place.
// A change without a mode keeps the file's mode.
//
// A change that is refused gives an *fs.PathError, and nothing is stored. With does not consult
// ignore rules; see Ignored.
func (s *Snapshot) With(changes []repofs.Change) (*Snapshot, error) {
	if len(changes) == 0 {
		return s, nil
	}
	root := &draft{mode: filemode.Dir, id: s.id}
	if err := root.open(s.repo); err != nil {
		return nil, err
	}
	for _, change := range s.netChanges(changes) {
		if err := root.apply(s.repo, change); err != nil {
			return nil, &fs.PathError{Op: "cannot change", Path: fmt.Sprintf("%.200q", change.Path), Err: err}
		}
	}
	if err := root.store(s.repo); err != nil {
		return nil, err
	}
	return &Snapshot{repo: s.repo, id: root.id, commit: s.commit}, nil
}

// netChanges returns one change a path: the deletions, then the writes.
func (s *Snapshot) netChanges(changes []repofs.Change) []repofs.Change {
	last, written := map[string]repofs.Change{}, map[string]bool{}
	for _, change := range changes {
		last[change.Path] = change
		written[change.Path] = written[change.Path] || !change.Delete
	}
	var deletions, writes []repofs.Change
	for _, path := range slices.Sorted(maps.Keys(last)) {
		if change := last[path]; !change.Delete {
			writes = append(writes, change)
		} else if _, existed := s.Stat(path); existed || !written[path] {
			deletions = append(deletions, change)
		}
	}
	return append(deletions, writes...)
}

// draft is a file or folder of a tree that is being changed.
type draft struct {
	mode     filemode.FileMode
	id       plumbing.Hash
	changed  bool
	data     []byte            // of a changed file
	children map[string]*draft // of an opened folder
	folded   map[string]string // foldName → name, made for the first new child
}

func (d *draft) open(r *Repo) error {
	if d.changed {
		return nil
	}
	entries, err := r.readTree(d.id)
	d.changed, d.children = true, make(map[string]*draft, len(entries))
	for _, entry := range entries {
		d.children[entry.Name] = &draft{mode: entry.Mode, id: entry.Hash}
	}
	return err
}

func (d *draft) apply(r *Repo, change repofs.Change) error {
	if err := checkPath(change.Path); err != nil {
		return err
	}
	names := strings.Split(change.Path, "/")
	if change.Delete {
		return d.remove(r, names)
	}
	for i, name := range names[:len(names)-1] {
		if d.children[name] == nil {
			if isReadByGit(name) {
				return fmt.Errorf("%q must be a file; use another path", name)
			}
			if err := d.add(name, &draft{mode: filemode.Dir, id: emptyTree}); err != nil {
				return err
			}
		}
		if d = d.children[name]; d.mode != filemode.Dir {
			return fmt.Errorf("%q is a %s, not a folder; use another path", strings.Join(names[:i+1], "/"), kindOf(d.mode))
		}
		if err := d.open(r); err != nil {
			return err
		}
	}
	return d.put(names[len(names)-1], change)
}

// remove deletes a file, and the folders that this leaves empty.
func (d *draft) remove(r *Repo, names []string) error {
	child := d.children[names[0]]
	switch {
	case child == nil || len(names) > 1 && child.mode != filemode.Dir:
		return fs.ErrNotExist
	case len(names) > 1:
		if err := child.open(r); err != nil {
			return err
		}
		if err := child.remove(r, names[1:]); err != nil || len(child.children) > 0 {
			return err
		}
	case child.mode == filemode.Dir || child.mode == filemode.Submodule:
		return fmt.Errorf("it is a %s; only files can be deleted", kindOf(child.mode))
	}
	delete(d.children, names[0])
	return nil
}

func (d *draft) put(name string, change repofs.Change) error {
	file := &draft{mode: filemode.FileMode(change.Mode), changed: true, data: change.Data}
	old := d.children[name]
	if old != nil && (old.mode == filemode.Dir || old.mode == filemode.Submodule || old.mode == filemode.Symlink && change.Mode == 0) {
		return fmt.Errorf("it is a %s, not a file; use another path", kindOf(old.mode))
	}
	switch change.Mode {
	case 0:
		file.mode = filemode.Regular
		if old != nil {
			file.mode = old.mode
		}
	case repofs.Regular, repofs.Executable:
	case repofs.Symlink:
		if isReadByGit(name) || len(change.Data) == 0 || len(change.Data) >= maxPathBytes || slices.Contains(change.Data, 0) {
			return errors.New("this link cannot be checked out; write a regular file")
		}
	default:
		return fmt.Errorf("mode %o is not that of a file or a link", change.Mode)
	}
	if old == nil {
		return d.add(name, file)
	}
	d.children[name] = file
	return nil
}

func (d *draft) add(name string, child *draft) error {
	if err := checkNewName(name); err != nil {
		return err
	}
	if d.folded == nil {
		d.folded = make(map[string]string, len(d.children))
		for other := range d.children {
			key := foldName(other)
			d.folded[key] = max(d.folded[key], other)
		}
	}
	if other, clash := d.folded[foldName(name)]; clash {
		return fmt.Errorf("%q differs from %q only by case or Unicode form; use %q", name, other, other)
	}
	d.folded[foldName(name)], d.children[name] = name, child
	return nil
}

// store writes what changed, from the leaves up, and sets the ids.
func (d *draft) store(r *Repo) (err error) {
	if !d.changed {
		return nil
	}
	if d.mode != filemode.Dir {
		d.id, err = r.write(plumbing.BlobObject, d.data)
		return err
	}
	entries := make([]object.TreeEntry, 0, len(d.children))
	for name, child := range d.children {
		if err := child.store(r); err != nil {
			return err
		}
		entries = append(entries, object.TreeEntry{Name: name, Mode: child.mode, Hash: child.id})
	}
	sort.Sort(object.TreeEntrySorter(entries))
	d.id, err = r.encode(&object.Tree{Entries: entries})
	return err
}

func kindOf(mode filemode.FileMode) string {
	switch mode {
	case filemode.Dir:
		return "folder"
	case filemode.Symlink:
		return "link"
	case filemode.Submodule:
		return "submodule"
	}
	return "file"
}
