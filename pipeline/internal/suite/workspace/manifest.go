package workspace

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// Package is what the checks need of a package.json.
type Package struct {
	Name            string
	Main, Types     string
	PackageManager  string
	Scripts         map[string]string
	Exports         json.RawMessage
	Workspaces      json.RawMessage
	EslintConfig    json.RawMessage
	Dependencies    map[string]string
	DevDependencies map[string]string
	Peers           map[string]string `json:"peerDependencies"`
	Optional        map[string]string `json:"optionalDependencies"`
	Invalid         bool              `json:"-"` // the file is not JSON
}

// Requires maps every dependency to its version or location.
func (p *Package) Requires() map[string]string {
	all := map[string]string{}
	for _, group := range []map[string]string{p.Peers, p.Optional, p.DevDependencies, p.Dependencies} {
		maps.Copy(all, group)
	}
	return all
}

// read fills in a project's name and dependencies. A manifest that does not parse gives none:
// the project's own tool then says what is wrong with it.
func (r *Repo) read(p *Project) {
	for _, file := range r.manifests[p.Dir] {
		l, read := lang.ManifestOf(file)
		if !slices.ContainsFunc(l.Tools, func(t source.Tool) bool { return Kind(t.Kind) == p.Kind }) {
			continue
		}
		m := read(r.Text(".", file))
		if p.Name == "" && len(m.Names) > 0 {
			p.Name = p.spelled(m.Names[0])
		}
		for _, d := range m.Dependencies {
			p.names = append(p.names, p.spelled(d.Name))
		}
		for _, dir := range m.Folders {
			p.dirs = append(p.dirs, path.Join(p.Dir, dir))
		}
	}
	switch p.Kind {
	case Go:
		p.dirs = append(p.dirs, r.GoWorkspace(p)...) // its modules import each other without a require
	case Node:
		data := []byte(r.Text(p.Dir, "package.json"))
		p.Node = &Package{Invalid: !json.Valid(data)}
		_ = json.Unmarshal(data, p.Node) // a field of another type leaves the rest usable
	}
}

var separators = strings.NewReplacer("_", "-", ".", "-")

// spelled is a project's name as its registry compares it.
func (p *Project) spelled(name string) string {
	if p.Kind == Python {
		return separators.Replace(strings.ToLower(name))
	}
	return name
}

// GoWorkspace lists the folders of the modules in p's go.work, or none if p is not one of them.
func (r *Repo) GoWorkspace(p *Project) []string {
	file := r.FindUp(p.Dir, "go.work")
	if file == "" {
		return nil
	}
	work, err := modfile.ParseWork(file, []byte(r.Text(".", file)), nil)
	if err != nil {
		return []string{p.Dir}
	}
	var dirs []string
	for _, use := range work.Use {
		dirs = append(dirs, path.Join(path.Dir(file), use.Path))
	}
	if !slices.Contains(dirs, p.Dir) {
		return nil
	}
	return dirs
}

// PythonSettings joins the files in which a Python project names its dependencies and tools.
func (r *Repo) PythonSettings(dir string) string {
	var all strings.Builder
	for _, name := range []string{"pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile",
		"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"} {
		all.WriteString(r.Text(dir, name) + "\n")
	}
	return all.String()
}

var makeTarget = lazy.MustCompile(`(?m)^([\w./-]+ +)*test( +[\w./-]+)* *:([^=]|$)`)

// HasMakeTest reports whether `make test` means something in dir.
func (r *Repo) HasMakeTest(dir string) bool {
	return slices.ContainsFunc([]string{"GNUmakefile", "Makefile", "makefile"}, func(name string) bool {
		return makeTarget.MatchString(r.Text(dir, name))
	})
}
