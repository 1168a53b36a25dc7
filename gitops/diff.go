package gitops

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	udiff "github.com/aymanbagabas/go-udiff"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	linediff "github.com/go-git/go-git/v5/utils/diff"

	"github.com/pullwright/pullwright/internal/repofs"
)

// FileDiff is how one file differs between two snapshots. A rename is a deletion and an addition.
type FileDiff struct {
	Path           string
	Status         string // "added", "modified" or "deleted"
	Added, Removed int    // lines; zero for a binary file
	Patch          string // a unified diff with Git's headers
}

// Diff lists the files that differ from s to another snapshot of the repository, sorted by path.
// It reads only the folders that differ.
func (s *Snapshot) Diff(to *Snapshot) ([]FileDiff, error) {
	var diffs []FileDiff
	err := s.repo.diffTrees("", s.id, to.id, func(path string, before, after object.TreeEntry) error {
		diffs = append(diffs, FileDiff{Path: path})
		return s.repo.diffFile(&diffs[len(diffs)-1], before, after)
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(diffs, func(a, b FileDiff) int { return strings.Compare(a.Path, b.Path) })
	return diffs, nil
}

// Differing is the paths of Diff. It reads no file.
func (s *Snapshot) Differing(to *Snapshot) (paths []string, err error) {
	err = s.repo.diffTrees("", s.id, to.id, func(path string, _, _ object.TreeEntry) error {
		paths = append(paths, path)
		return nil
	})
	slices.Sort(paths)
	return paths, err
}

func (r *Repo) diffTrees(prefix string, from, to plumbing.Hash, visit func(path string, before, after object.TreeEntry) error) error {
	type key struct {
		name  string
		isDir bool
	}
	pairs := map[key][2]object.TreeEntry{}
	for side, tree := range []plumbing.Hash{from, to} {
		entries, err := r.readTree(cmp.Or(tree, emptyTree))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			k := key{entry.Name, entry.Mode == filemode.Dir}
			pair := pairs[k]
			pair[side] = entry
			pairs[k] = pair
		}
	}
	for k, pair := range pairs {
		var err error
		switch {
		case pair[0] == pair[1]:
		case k.isDir:
			err = r.diffTrees(prefix+k.name+"/", pair[0].Hash, pair[1].Hash, visit)
		default:
			err = visit(prefix+k.name, pair[0], pair[1])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// diffFile fills in d. The entry of a side that lacks the file is zero.
func (r *Repo) diffFile(d *FileDiff, from, to object.TreeEntry) error {
	oldName, newName := quotePath("a/"+d.Path), quotePath("b/"+d.Path)
	header := fmt.Sprintf("diff --git %s %s\n", oldName, newName)
	switch {
	case from.Mode == filemode.Empty:
		d.Status, oldName = "added", "/dev/null"
		d.Patch += header + fmt.Sprintf("new file mode %o\n", to.Mode)
	case to.Mode == filemode.Empty:
		d.Status, newName = "deleted", "/dev/null"
		d.Patch += header + fmt.Sprintf("deleted file mode %o\n", from.Mode)
	case kindOf(from.Mode) != kindOf(to.Mode): // Git has no single patch for this
		err := cmp.Or(r.diffFile(d, from, object.TreeEntry{}), r.diffFile(d, object.TreeEntry{}, to))
		d.Status = "modified"
		return err
	case from.Mode != to.Mode:
		d.Status, d.Patch = "modified", header+fmt.Sprintf("old mode %o\nnew mode %o\n", from.Mode, to.Mode)
	default:
		d.Status, d.Patch = "modified", header
	}
	if from.Hash == to.Hash {
		return nil
	}
	before, errBefore := r.diffText(from)
	after, errAfter := r.diffText(to)
	large := errors.Is(errBefore, repofs.ErrTooLarge) || errors.Is(errAfter, repofs.ErrTooLarge)
	if err := cmp.Or(errBefore, errAfter); err != nil && !large {
		return fmt.Errorf("cannot compare %q: %w", d.Path, err)
	}
	d.Patch += fmt.Sprintf("index %.7s..%.7s", from.Hash, to.Hash)
	if from.Mode == to.Mode {
		d.Patch += fmt.Sprintf(" %o", to.Mode)
	}
	d.Patch += "\n"
	if large || isBinary(before) || isBinary(after) {
		d.Patch += fmt.Sprintf("Binary files %s and %s differ\n", oldName, newName)
		return nil
	}
	return d.addHunks(oldName, newName, before, after)
}

func (r *Repo) diffText(entry object.TreeEntry) (string, error) {
	switch entry.Mode {
	case filemode.Empty:
		return "", nil
	case filemode.Submodule:
		return "Subproject commit " + entry.Hash.String() + "\n", nil
	}
	blob, err := r.read(plumbing.BlobObject, entry.Hash)
	return string(blob.Data), err
}

// isBinary is Git's test.
func isBinary(content string) bool {
	return strings.Contains(content[:min(len(content), 8000)], "\x00")
}

// diffPatience bounds the search for the shortest diff. After it, the diff is longer but still right.
const diffPatience = 5 * time.Second

func (d *FileDiff) addHunks(oldName, newName, before, after string) error {
	var edits []udiff.Edit
	at := 0
	for _, part := range linediff.DoWithTimeout(before, after, diffPatience) {
		if part.Type == 0 { // unchanged
			at += len(part.Text)
			continue
		}
		if len(edits) == 0 || edits[len(edits)-1].End != at {
			edits = append(edits, udiff.Edit{Start: at, End: at})
		}
		if edit := &edits[len(edits)-1]; part.Type > 0 {
			edit.New += part.Text
		} else {
			at += len(part.Text)
			edit.End = at
		}
	}
	unified, err := udiff.ToUnifiedDiff(label(oldName), label(newName), before, edits, udiff.DefaultContextLines)
	if err != nil {
		return fmt.Errorf("cannot compare %q: %w", d.Path, err)
	}
	for _, hunk := range unified.Hunks {
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Insert:
				d.Added++
			case udiff.Delete:
				d.Removed++
			}
		}
	}
	d.Patch += unified.String()
	return nil
}

// label ends a name that has spaces with a tab, so that patch(1) knows where it stops.
func label(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

// quotePath quotes a name as Git does with core.quotePath off.
func quotePath(path string) string {
	var quoted []byte
	for _, b := range []byte(path) {
		switch {
		case b == '"' || b == '\\':
			quoted = append(quoted, '\\', b)
		case b < ' ' || b == 0x7f:
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		default:
			quoted = append(quoted, b)
		}
	}
	if len(quoted) == len(path) {
		return path
	}
	return `"` + string(quoted) + `"`
}
