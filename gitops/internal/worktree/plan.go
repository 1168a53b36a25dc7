package worktree

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Change takes one path to a new version. From holds the versions that the person's file may have grown from,
// the likeliest first.
type Change struct {
	Path string
	From []File
	To   File
	// Normalized says that Git takes CRLF and LF for the same here. It is read only for a deletion.
	Normalized bool
}

// Tree is a work tree.
type Tree struct {
	Root *os.Root
	// TrustModes is false where the disk keeps no executable bit.
	TrustModes bool
	// Staging, if set, is told of each file that Write is about to create under a name of its own.
	Staging func(name string) error
	// Merge is a three-way merge of text.
	Merge func(base, ours, theirs string) (merged string, clean bool, err error)
}

// Step is what becomes of one path. It has an Action, or a Conflict, or neither if the path is as it should be.
type Step struct {
	Path, Action, Conflict string

	base, ours, theirs, result File
	lineEnds                   string
	normalized                 bool
	obstacle                   string // what keeps a file from being created at Path
	staged                     string
}

// Plan works out every step, and writes nothing.
func (t *Tree) Plan(changes []Change) ([]*Step, error) {
	var steps []*Step
	for _, change := range changes {
		s, err := t.start(change)
		if err == nil {
			err = t.decide(s)
		}
		if err != nil {
			return nil, fmt.Errorf("%q: %w", change.Path, err)
		}
		steps = append(steps, s)
	}
	for _, s := range steps {
		if err := t.followRename(s, steps); err != nil {
			return nil, fmt.Errorf("%q: %w", s.Path, err)
		}
	}
	t.findAliases(steps)
	return steps, t.findObstacles(steps)
}

// start reads the person's file, and takes as the base the version and the line ends that are nearest to it.
func (t *Tree) start(change Change) (*Step, error) {
	ours, obstacle, err := t.look(change.Path)
	s, nearest := &Step{Path: change.Path, ours: ours, obstacle: obstacle}, math.MaxInt
	for _, from := range change.From {
		for _, end := range []string{"", "\n", "\r\n"} {
			base := from.withLineEnds(end)
			far := 2 * distance(base, ours)
			if t.modeEdited(base, ours) {
				far++
			}
			if base.Kind == Absent && ours.Kind != Absent { // any file is a likelier origin than none
				far = math.MaxInt - 1
			}
			if far < nearest {
				nearest, s.base, s.lineEnds = far, base, end
			}
		}
	}
	s.theirs = change.To.withLineEnds(s.lineEnds)
	s.normalized = change.Normalized
	return s, err
}

func (t *Tree) modeEdited(base, ours File) bool {
	return t.TrustModes && base.Executable != ours.Executable
}

// decide is the three-way merge of one path.
func (t *Tree) decide(s *Step) error {
	base, ours, theirs := s.base, s.ours, s.theirs
	s.result = ours
	action := "modified"
	switch {
	case base == theirs:
		return nil
	case ours.sameContent(theirs), base.sameContent(theirs) && ours.Kind == Regular:
	case theirs.Kind == Absent && (!ours.sameContent(base) || t.modeEdited(base, ours) || s.lineEnds != "" && !s.normalized):
		s.Conflict = "you changed it, and the run deletes it"
	case theirs.Kind == Absent:
		s.result, action = theirs, "deleted"
	case ours.sameContent(base) && ours.Kind != theirs.Kind:
		if s.result = theirs; ours.Kind == Absent {
			action = "added"
		}
	case ours.sameContent(base):
		s.result.Data = theirs.Data
	case base.Kind == Absent:
		s.Conflict = "the run adds it, and you have another file of that name"
	case ours.Kind == Absent:
		s.Conflict = "the run changes it, and it is not among your files"
	case !base.isText() || !ours.isText() || !theirs.isText():
		s.Conflict = "you and the run both changed it, and it is not text"
	default:
		merged, clean, err := t.Merge(base.Data, ours.Data, theirs.Data)
		if err != nil {
			return err
		}
		if s.result.Data, action = merged, "merged"; !clean {
			s.Conflict = "you and the run changed the same or adjacent lines"
		}
	}
	if base.Executable != theirs.Executable {
		s.result = s.result.withExecutable(theirs.Executable)
	}
	if s.Conflict == "" && s.result != ours {
		s.Action = action
	}
	return nil
}

// followRename carries the edits of a file that is to be deleted into the new file that is most like it.
func (t *Tree) followRename(old *Step, steps []*Step) error {
	if old.Conflict == "" || old.theirs.Kind != Absent || old.ours.Kind != Regular {
		return nil
	}
	var target *Step
	merge, nearest := Step{base: old.base, ours: old.ours}, math.MaxInt
	for _, s := range steps {
		if s.Action != "added" {
			continue
		}
		theirs := s.theirs.withLineEnds(old.lineEnds)
		if far := distance(old.base, theirs); far < nearest && alike(old.base, theirs) {
			target, merge.theirs, nearest = s, theirs, far
		}
	}
	if target == nil {
		return nil
	}
	if err := t.decide(&merge); err != nil {
		return err
	}
	if merge.Conflict != "" {
		old.Conflict = fmt.Sprintf("the run renames it to %s, and %s", target.Path, merge.Conflict)
		return nil
	}
	old.Conflict, old.Action, old.result = "", "deleted", File{}
	target.Action, target.result = "merged", merge.result
	return nil
}

// findAliases refuses two names that this disk takes for one file. Deleting one would delete the other.
func (t *Tree) findAliases(steps []*Step) {
	seen := map[string]*Step{}
	for _, s := range steps {
		key := foldName(s.Path)
		other := seen[key]
		if seen[key] = s; other == nil || other.Action == "" && s.Action == "" {
			continue
		}
		a, errA := t.Root.Lstat(s.Path)
		b, errB := t.Root.Lstat(other.Path)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			s.Action, s.Conflict = "", "this disk takes it for "+other.Path
		}
	}
}

func foldName(path string) string { return strings.ToLower(norm.NFC.String(path)) }

// findObstacles refuses a new file whose place is taken by something that no step deletes.
func (t *Tree) findObstacles(steps []*Step) error {
	deleted := map[string]bool{}
	for _, s := range steps {
		deleted[s.Path] = s.Action == "deleted"
	}
	for _, s := range steps {
		if s.Action == "" || s.obstacle == "" || deleted[s.obstacle] {
			continue
		}
		inTheWay := s.obstacle
		if s.obstacle == s.Path { // a folder, which may be left empty
			inTheWay = ""
			err := fs.WalkDir(t.Root.FS(), s.Path, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() && !deleted[path] {
					inTheWay, err = path, fs.SkipAll
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		if inTheWay != "" {
			s.Action, s.Conflict = "", "the run adds it, and your "+inTheWay+" is in the way"
		}
	}
	return nil
}
