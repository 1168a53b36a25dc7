package worktree

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

func regular(data string) File { return File{Kind: Regular, Data: data} }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func treeWith(t *testing.T, names ...string) *Tree {
	root, err := os.OpenRoot(t.TempDir())
	check(t, err)
	t.Cleanup(func() { root.Close() })
	for _, name := range names {
		check(t, root.WriteFile(name, []byte("old"), 0o600))
	}
	return &Tree{Root: root}
}

func TestASaveAtTheLastMomentUndoesEverything(t *testing.T) {
	tree := treeWith(t, "a", "b", "z")
	steps, err := tree.Plan([]Change{
		{Path: "a", From: []File{regular("old")}},
		{Path: "a/deep/new", From: []File{{}}, To: regular("new")},
		{Path: "b", From: []File{regular("old")}, To: regular("new")},
		{Path: "z", From: []File{regular("old")}, To: regular("new")},
	})
	check(t, err)
	check(t, tree.Root.WriteFile("z", []byte("saved"), 0o600))
	if err := tree.Write(steps); err == nil || !strings.Contains(err.Error(), "no file was changed") {
		t.Errorf("got the error %v", err)
	}
	names, err := fs.Glob(tree.Root.FS(), "*")
	check(t, err)
	var got []string
	for _, name := range names {
		data, err := tree.Root.ReadFile(name)
		check(t, err)
		got = append(got, name+"="+string(data))
	}
	if strings.Join(got, " ") != "a=old b=old z=saved" {
		t.Errorf("the files are %q", got)
	}
}

// Where a disk minds case, a hard link gives one file both names.
func TestARenameOfCaseDoesNotDeleteTheFile(t *testing.T) {
	tree := treeWith(t, "a")
	if !tree.exists("A") {
		check(t, tree.Root.Link("a", "A"))
	}
	steps, err := tree.Plan([]Change{{Path: "A", From: []File{{}}, To: regular("old")}, {Path: "a", From: []File{regular("old")}}})
	check(t, err)
	if got := steps[1].Conflict; got != "this disk takes it for A" {
		t.Errorf("got the conflict %q", got)
	}
}
