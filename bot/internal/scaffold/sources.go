package scaffold

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
)

// sources are the repository's own files, without fixtures, samples and other people's code.
type sources struct {
	tree  repofs.Tree
	files []string
}

var foreignFolders = []string{"node_modules", "vendor", "third_party", "testdata", "fixtures", "__fixtures__", "examples", "docs"}

func newSources(tree repofs.Tree, entries []repofs.Entry, action string) sources {
	s := sources{tree: tree}
	for _, entry := range entries {
		foreign := action != "./" && strings.HasPrefix("./"+entry.Path, action+"/")
		for folder := range strings.SplitSeq(path.Dir(entry.Path), "/") {
			foreign = foreign || slices.Contains(foreignFolders, folder) || folder != "." && strings.HasPrefix(folder, ".")
		}
		if !foreign && literal(entry.Path) {
			s.files = append(s.files, entry.Path)
		}
	}
	return s
}

// dirs lists the folders that hold a file of one of the names, shallowest first.
func (s sources) dirs(names ...string) (dirs []string) {
	for _, file := range s.files {
		if slices.Contains(names, path.Base(file)) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	depth := func(dir string) int { return strings.Count(path.Join(dir, "file"), "/") }
	slices.SortFunc(dirs, func(a, b string) int { return cmp.Or(depth(a)-depth(b), strings.Compare(a, b)) })
	return slices.Compact(dirs)
}

// roots is dirs without the members of workspaces: folders below another, unless they have one of the lock files.
func (s sources) roots(manifest string, locks ...string) (roots []string) {
	for _, dir := range s.dirs(manifest) {
		below := slices.ContainsFunc(roots, func(root string) bool { return root == "." || strings.HasPrefix(dir, root+"/") })
		if !below || s.first(dir, locks...) != "" {
			roots = append(roots, dir)
		}
	}
	return roots
}

// first is the first of the names that is a file in dir, or "".
func (s sources) first(dir string, names ...string) string {
	for _, name := range names {
		if _, ok := s.tree.Stat(path.Join(dir, name)); ok {
			return name
		}
	}
	return ""
}

// read gives nothing for a file that cannot be read. The step that installs from it says what is wrong.
func (s sources) read(dir, name string) []byte {
	data, _ := s.tree.Read(path.Join(dir, name))
	return data
}

func (s sources) hasExtension(extensions ...string) bool {
	return slices.ContainsFunc(s.files, func(file string) bool { return slices.Contains(extensions, path.Ext(file)) })
}
