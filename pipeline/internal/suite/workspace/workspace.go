// Package workspace finds the projects of a repository, and which of them a change can affect.
// It reads a tree and runs nothing.
package workspace

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/skilldirs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// Kind is a project's toolchain.
type Kind string

// The kinds of project.
const (
	Go     Kind = "go"
	Python Kind = "python"
	Node   Kind = "node"
	Rust   Kind = "rust"
	Maven  Kind = "maven"
	Make   Kind = "make"
	Custom Kind = "custom" // a folder that only the config names
)

// Project is a folder that is tested as one.
type Project struct {
	Kind  Kind
	Dir   string     // "." for the root
	Name  string     // the name that others depend on: module path, package or crate name
	Needs []*Project // the projects of this repository that it depends on directly
	Files []string   // its source files, without those of nested projects of its kind
	Node  *Package   // for Node

	names []string // dependencies, by name
	dirs  []string // dependencies, by folder
}

// Repo is the projects of one tree.
type Repo struct {
	Projects []*Project // by folder, then kind
	Tree     repofs.Tree

	entries   []repofs.Entry
	manifests map[string][]string // folder → the files in it that declare dependencies
	byDir     map[string][]*Project
	index     map[string][]string // file name → paths; see Locate
}

// markers gives the kind of project that each file's name makes of its folder.
var markers = func() map[string]Kind {
	kinds := map[string]Kind{}
	for _, l := range lang.All() {
		for _, tool := range l.Tools {
			for _, name := range tool.Markers {
				kinds[name] = Kind(tool.Kind)
			}
		}
	}
	return kinds
}()

// KindOf tells which toolchain a source file belongs to, or "" for any other file.
func KindOf(file string) Kind {
	if tools := lang.Tagged(lang.Of(file).Family).Tools; len(tools) > 0 {
		return Kind(tools[0].Kind)
	}
	return ""
}

// Detect finds the projects of a tree. Each of folders becomes a project even without a manifest.
func Detect(tree repofs.Tree, folders []string) (*Repo, error) {
	entries, err := tree.Files()
	if err != nil {
		return nil, fmt.Errorf("list the files to check: %w", err)
	}
	r := &Repo{Tree: tree, entries: entries, byDir: map[string][]*Project{}, manifests: map[string][]string{}}
	for _, e := range entries {
		if kind, ok := markers[path.Base(e.Path)]; ok && r.isManifest(kind, e.Path) {
			r.add(kind, path.Dir(e.Path))
		}
		if l, _ := lang.ManifestOf(e.Path); l != nil {
			r.manifests[path.Dir(e.Path)] = append(r.manifests[path.Dir(e.Path)], e.Path)
		}
	}
	r.assignFiles()
	if len(r.byDir["."]) == 0 && r.HasMakeTest(".") {
		r.add(Make, ".")
	}
	for _, dir := range folders {
		if len(r.byDir[dir]) == 0 {
			r.add(Custom, dir)
		}
	}
	slices.SortFunc(r.Projects, func(a, b *Project) int {
		return cmp.Or(cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.Kind, b.Kind))
	})
	r.link()
	return r, nil
}

func (r *Repo) isManifest(kind Kind, file string) bool {
	dir := path.Dir(file)
	switch {
	case foreign(dir):
		return false
	case kind == Maven: // a module is built by the outermost pom
		return dir == "." || r.FindUp(path.Dir(dir), "pom.xml") == ""
	case path.Base(file) == "setup.py": // inside a package, it is a module like any other
		return !r.Has(dir, "__init__.py")
	}
	return true
}

// foreign reports whether a folder holds other people's code or a test's input.
func foreign(dir string) bool {
	for part := range strings.SplitSeq(dir, "/") {
		switch part {
		case "node_modules", "vendor", "third_party", "testdata", "fixtures", "__fixtures__", "site-packages", ".venv", ".tox":
			return true
		}
	}
	return strings.Contains(dir, "{{") || skilldirs.Holds(dir)
}

func (r *Repo) add(kind Kind, dir string) *Project {
	if p := r.at(kind, dir); p != nil {
		return p
	}
	p := &Project{Kind: kind, Dir: dir}
	r.Projects, r.byDir[dir] = append(r.Projects, p), append(r.byDir[dir], p)
	return p
}

func (r *Repo) at(kind Kind, dir string) *Project {
	for _, p := range r.byDir[dir] {
		if p.Kind == kind {
			return p
		}
	}
	return nil
}

// assignFiles gives each source file to its project. Python needs no manifest, so loose Python
// files make a project at the root: always if one is a test, else only where nothing else is there.
func (r *Repo) assignFiles() {
	var loose []string
	var owner *Project
	lastDir, lastKind := "", Kind("")
	for _, e := range r.entries {
		kind := KindOf(e.Path)
		if kind == "" {
			continue
		}
		if dir, _ := path.Split(e.Path); dir != lastDir || kind != lastKind {
			lastDir, lastKind, owner = dir, kind, r.Owner(kind, e.Path)
		}
		if owner != nil {
			owner.Files = append(owner.Files, e.Path)
		} else if kind == Python && !foreign(lastDir) {
			loose = append(loose, e.Path)
		}
	}
	if slices.ContainsFunc(loose, IsPythonTest) || len(loose) > 0 && len(r.byDir["."]) == 0 {
		r.add(Python, ".").Files = loose
	}
}

// IsPythonTest goes by the file names that pytest, unittest and Django look for.
func IsPythonTest(file string) bool {
	name, ok := strings.CutSuffix(path.Base(file), ".py")
	named := strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test") || name == "tests"
	return ok && named && !foreign(path.Dir(file))
}

// Owner is the nearest project of a kind above a file, or nil.
func (r *Repo) Owner(kind Kind, file string) *Project {
	for _, dir := range Up(path.Dir(file)) {
		if p := r.at(kind, dir); p != nil {
			return p
		}
	}
	return nil
}

// Up lists a folder and its parents, ending with the root.
func Up(dir string) []string {
	dirs := []string{dir}
	for parent := path.Dir(dir); parent != dir; parent = path.Dir(dir) {
		dir = parent
		dirs = append(dirs, dir)
	}
	return dirs
}

// Within reports whether name is dir or lies below it.
func Within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// Rel is the path of a file of the project from the project's folder.
func (p *Project) Rel(file string) string {
	if file == p.Dir {
		return "."
	}
	return strings.TrimPrefix(file, p.Dir+"/")
}

// Has reports whether dir holds one of the named files.
func (r *Repo) Has(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, ok := r.Tree.Stat(path.Join(dir, name))
		return ok
	})
}

// Under lists the files below a folder.
func (r *Repo) Under(dir string) []repofs.Entry {
	if dir == "." {
		return r.entries
	}
	from := func(name string) int {
		return sort.Search(len(r.entries), func(i int) bool { return r.entries[i].Path >= name })
	}
	return r.entries[from(dir+"/"):from(dir+"0")] // '0' follows '/'
}

// FindUp returns the nearest of the named files in dir or above it, or "".
func (r *Repo) FindUp(dir string, names ...string) string {
	for _, d := range Up(dir) {
		for _, name := range names {
			if r.Has(d, name) {
				return path.Join(d, name)
			}
		}
	}
	return ""
}

// Text returns a file's content, or "" if there is none.
func (r *Repo) Text(dir, name string) string {
	data, _ := r.Tree.Read(path.Join(dir, name))
	content, _ := text.Decode(data)
	return content
}

// Locate finds the file that a runner means by name, when the runner worked in dir or in a folder
// that is not known. It returns "" if no file fits, or several.
func (r *Repo) Locate(dir, name string) string {
	for _, d := range Up(dir) {
		if r.Has(d, name) {
			return path.Join(d, name)
		}
	}
	if r.index == nil {
		r.index = map[string][]string{}
		for _, e := range r.entries {
			r.index[path.Base(e.Path)] = append(r.index[path.Base(e.Path)], e.Path)
		}
	}
	found := ""
	for _, file := range r.index[path.Base(name)] {
		if strings.HasSuffix(file, "/"+name) && Within(file, dir) {
			if found != "" {
				return ""
			}
			found = file
		}
	}
	return found
}
