package edit

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
)

// workspace holds the files that a reply has touched so far.
type workspace struct {
	Target
	entries []repofs.Entry
	files   map[string]*file
	forms   []string
}

// file is one file while it is edited. Its text is UTF-8 and every line ends in "\n".
type file struct {
	path       string
	exists     bool
	text       string
	mode       repofs.Mode // 0 for a new file
	original   encoded
	unreadable error
	partial    bool              // the model has not seen all of it
	versions   map[string]string // what earlier blocks gave for each definition
	parsed     []*code           // see code
	retired    []string          // the definitions that the reply deleted or renamed
	renamings  []renaming
}

// code scans a version of the file. The checks of one reply look at the same few again and again.
func (f *file) code(text string) *code {
	const kept = 3
	for _, c := range f.parsed {
		if c.Path == f.path && c.Text == text {
			return c
		}
	}
	f.parsed = append(f.parsed[max(len(f.parsed)+1-kept, 0):], parseCode(f.path, text))
	return f.parsed[len(f.parsed)-1]
}

func newWorkspace(t Target) (*workspace, error) {
	entries, err := t.Tree.Files()
	if err != nil {
		return nil, fmt.Errorf("list the repository's files: %w", err)
	}
	return &workspace{Target: t, entries: entries, files: map[string]*file{}}, nil
}

func (w *workspace) isFolder(name string) bool { return repofs.HasFolder(w.entries, name) }

// open finds the file whose content a path stands for.
func (w *workspace) open(name string) (*file, error) {
	target, err := w.follow(name, true)
	if err != nil {
		return nil, err
	}
	f, err := w.load(target)
	if err == nil && target != name && slices.Contains(w.known(), name) {
		f.partial = slices.Contains(w.Partial, name) || slices.Contains(w.Partial, target)
	}
	return f, err
}

func (w *workspace) load(name string) (*file, error) {
	if f, ok := w.files[name]; ok {
		return f, nil
	}
	f := &file{path: name, versions: map[string]string{}}
	if entry, ok := w.Tree.Stat(name); ok {
		data, err := w.Tree.Read(name)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
		f.exists, f.mode = true, entry.Mode
		f.original, f.unreadable = decode(data)
		f.text = f.original.text
		known := w.known()
		f.partial = slices.Contains(w.Partial, name) || len(known) > 0 && !slices.Contains(known, name)
	}
	w.files[name] = f
	return f, nil
}

// follow resolves the links among a path's folders and, if last is set, the file's own.
func (w *workspace) follow(name string, last bool) (string, error) {
	const maxLinks = 16
	parts := strings.Split(name, "/")
	for i, links := 0, 0; i < len(parts); i++ {
		prefix := path.Join(parts[:i+1]...)
		mode, target, err := w.entry(prefix)
		switch {
		case err != nil:
			return "", err
		case mode == repofs.Submodule:
			return "", fmt.Errorf("%s is a submodule: leave it as it is", prefix)
		case mode != repofs.Symlink || i == len(parts)-1 && !last:
			continue
		}
		next := path.Join(append([]string{path.Dir(prefix), target}, parts[i+1:]...)...)
		if links++; path.IsAbs(target) || drive.MatchString(target) || CheckPath(next) != nil || links > maxLinks {
			return "", fmt.Errorf("%s is a link that leads outside the repository's files: leave it as it is", prefix)
		}
		parts, i = strings.Split(next, "/"), -1
	}
	return path.Join(parts...), nil
}

// entry gives a path's mode and, for a link, its target. A deleted link still counts, so that no
// reply can put a file in its place.
func (w *workspace) entry(name string) (repofs.Mode, string, error) {
	if f, ok := w.files[name]; ok && f.mode == repofs.Symlink {
		return f.mode, string(f.original.data), nil
	}
	entry, _ := w.Tree.Stat(name)
	if entry.Mode != repofs.Symlink {
		return entry.Mode, "", nil
	}
	target, err := w.Tree.Read(name)
	return entry.Mode, string(target), err
}

// itself finds a file without following it, if it is a link.
func (w *workspace) itself(name string) (*file, error) {
	name, err := w.follow(name, false)
	if err != nil {
		return nil, err
	}
	return w.load(name)
}

func (w *workspace) remove(name string) error {
	f, err := w.itself(name)
	if err != nil {
		return err
	}
	if !f.exists {
		return fmt.Errorf("cannot delete %s: there is no such file", name)
	}
	f.exists, f.text = false, ""
	w.used(formDelete)
	return nil
}

func (w *workspace) rename(from, to string) error {
	source, err := w.itself(from)
	if err != nil {
		return err
	}
	target, err := w.itself(to)
	switch {
	case err != nil:
		return err
	case !source.exists:
		return fmt.Errorf("cannot rename %s: there is no such file", from)
	case source == target:
		return nil
	case target.exists || target.mode == repofs.Symlink:
		return fmt.Errorf("cannot rename %s: %s exists already", from, to)
	case source.mode == repofs.Symlink && path.Dir(source.path) != path.Dir(target.path):
		return fmt.Errorf("cannot move %s: it is a link, and would break", from)
	}
	to = target.path
	*target = *source
	target.path = to
	*source = file{path: source.path, versions: map[string]string{}}
	w.used(formRename)
	return nil
}

// changes lists the files that now differ from the tree.
func (w *workspace) changes() ([]repofs.Change, error) {
	var changes []repofs.Change
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		f := w.files[name]
		entry, existed := w.Tree.Stat(name)
		if !f.exists {
			if existed {
				changes = append(changes, repofs.Change{Path: name, Delete: true})
			}
			continue
		}
		data, err := f.original.encode(f.text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if !existed {
			if err := w.checkRoom(name); err != nil {
				return nil, err
			}
		} else if before, err := w.Tree.Read(name); err == nil && bytes.Equal(data, before) && f.mode == entry.Mode {
			continue
		}
		changes = append(changes, repofs.Change{Path: name, Data: data, Mode: f.finalMode()})
	}
	return changes, nil
}

func (f *file) finalMode() repofs.Mode {
	switch {
	case f.mode != 0:
		return f.mode
	case strings.HasPrefix(f.text, "#!") && !strings.HasPrefix(f.text, "#!["): // not Rust's #![attribute]
		return repofs.Executable
	}
	return repofs.Regular
}

// checkRoom refuses a new file that could not be checked out beside the others on every system.
func (w *workspace) checkRoom(name string) error {
	others := slices.Sorted(maps.Keys(w.files))
	for _, entry := range w.entries {
		others = append(others, entry.Path)
	}
	for _, other := range others {
		if f, touched := w.files[other]; other == name || touched && !f.exists {
			continue
		}
		switch {
		case strings.EqualFold(other, name):
			return fmt.Errorf("%s differs from %s only in case: use that path", name, other)
		case inside(other, name):
			return fmt.Errorf("%s is a folder: name a file", name)
		case inside(name, other):
			return fmt.Errorf("%s is a file, so it cannot hold %s: use another path", other, name)
		}
	}
	return nil
}

func inside(name, folder string) bool {
	return len(name) > len(folder) && name[len(folder)] == '/' && strings.EqualFold(name[:len(folder)], folder)
}
