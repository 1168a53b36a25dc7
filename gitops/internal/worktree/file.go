// Package worktree merges changes into a person's files: all of them, or none.
//
// Their bytes pass through no filter. The other side comes as Git would check it out, and is converted to match.
package worktree

import (
	"io/fs"
	"strings"
)

// Kind is what stands at a path.
type Kind int

// The kinds. A folder counts as Absent, as Git tracks none.
const (
	Absent Kind = iota
	Regular
	Link
	special // a pipe, a socket or a device
)

// File is one version of a path. A link's Data is its target.
type File struct {
	Kind       Kind
	Data       string
	Executable bool

	perm fs.FileMode // on disk; zero leaves it to the umask
}

func (f File) sameContent(other File) bool { return f.Kind == other.Kind && f.Data == other.Data }

func (f File) isText() bool { return f.Kind == Regular && !strings.Contains(f.Data, "\x00") }

func (f File) withExecutable(on bool) File {
	if f.Kind != Regular || f.Executable == on {
		return f
	}
	if f.Executable = on; on {
		f.perm |= f.perm & 0o444 >> 2
	} else {
		f.perm &^= 0o111
	}
	return f
}

// withLineEnds returns a text file with every line ending in end. The end "" changes nothing.
func (f File) withLineEnds(end string) File {
	if end != "" && f.isText() {
		f.Data = strings.NewReplacer("\r\n", end, "\n", end).Replace(f.Data)
	}
	return f
}

// distance is zero for equal content, and otherwise one more than the lines that only one side has.
func distance(a, b File) int {
	if a.sameContent(b) {
		return 0
	}
	surplus := map[string]int{}
	for line := range strings.Lines(a.Data) {
		surplus[line]++
	}
	for line := range strings.Lines(b.Data) {
		surplus[line]--
	}
	total := 1
	for _, n := range surplus {
		total += max(n, -n)
	}
	return total
}

// alike is Git's test for a rename: the files share at least half of their lines.
func alike(a, b File) bool {
	return a.Kind == Regular && b.Kind == Regular && a.Data != "" && 2*distance(a, b) <= distance(a, File{})+distance(b, File{})
}
