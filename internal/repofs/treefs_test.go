package repofs_test

import (
	"errors"
	"io/fs"
	"slices"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

func TestFSFollowsLinksInsideTheTree(t *testing.T) {
	tree := memtree.Of(map[string]string{".a/x/file": "text", ".a/y": "", ".a.txt": "", "module": ""})
	tree.Modes["module"] = repofs.Submodule
	for link, target := range map[string]string{"b/dir": "../.a/x/", "b/chain": "dir/../x/file", "up": "../.a/y", "absolute": "/.a/y", "loop": "loop"} {
		tree.Data[link], tree.Modes[link] = target, repofs.Symlink
	}
	files, _ := repofs.FS(tree)
	for _, name := range []string{".a/x/file", "b/dir/file", "b/chain"} {
		if data, err := fs.ReadFile(files, name); string(data) != "text" {
			t.Errorf("%s: %q, %v", name, data, err)
		}
	}
	for _, name := range []string{"up", "absolute", "loop", "module", ".a/y/z", "../b"} {
		if _, err := files.Open(name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if got, err := fs.Glob(files, "*/*"); !slices.Equal(got, []string{".a/x", ".a/y", "b/chain", "b/dir"}) {
		t.Error(got, err)
	}
}
