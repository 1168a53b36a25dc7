package project

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"

	"github.com/pullwright/pullwright/internal/lazy"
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
	switch p.Kind {
	case Go:
		r.readGo(p)
	case Python:
		r.readPython(p)
	case Node:
		data := []byte(r.Text(p.Dir, "package.json"))
		p.Node = &Package{Invalid: !json.Valid(data)}
		_ = json.Unmarshal(data, p.Node) // a field of another type leaves the rest usable
		p.Name, p.names = p.Node.Name, slices.Sorted(maps.Keys(p.Node.Requires()))
	case Rust:
		r.readCargo(p)
	}
}

func (r *Repo) readGo(p *Project) {
	data := []byte(r.Text(p.Dir, "go.mod"))
	p.Name = modfile.ModulePath(data)
	if mod, err := modfile.Parse("go.mod", data, nil); err == nil {
		for _, require := range mod.Require {
			p.names = append(p.names, require.Mod.Path)
		}
		for _, replace := range mod.Replace {
			p.dirs = append(p.dirs, path.Join(p.Dir, replace.New.Path))
		}
	}
	p.dirs = append(p.dirs, r.GoWorkspace(p)...) // its modules import each other without a require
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

var (
	setupName    = lazy.MustCompile(`\bname\s*=\s*["']?([\w.-]+)`)
	pythonWord   = lazy.MustCompile(`[A-Za-z][\w.-]*`)
	relativePath = lazy.MustCompile(`\.\./[\w./-]+`)
	separators   = strings.NewReplacer("_", "-", ".", "-")
)

// PythonSettings joins the files in which a Python project names its dependencies and tools.
func (r *Repo) PythonSettings(dir string) string {
	var all strings.Builder
	for _, name := range []string{"pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile",
		"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"} {
		all.WriteString(r.Text(dir, name) + "\n")
	}
	return all.String()
}

// readPython takes every word of the settings for a dependency. Python has many ways to declare
// one, and a word too many only costs a test run.
func (r *Repo) readPython(p *Project) {
	var manifest struct {
		Project struct{ Name string }
		Tool    struct{ Poetry struct{ Name string } }
	}
	_ = toml.Unmarshal([]byte(r.Text(p.Dir, "pyproject.toml")), &manifest)
	name := manifest.Project.Name
	if name == "" {
		name = manifest.Tool.Poetry.Name
	}
	if m := setupName.FindStringSubmatch(r.Text(p.Dir, "setup.cfg") + r.Text(p.Dir, "setup.py")); name == "" && m != nil {
		name = m[1]
	}
	p.Name = separators.Replace(strings.ToLower(name))
	if !slices.ContainsFunc(r.Projects, func(q *Project) bool { return q != p && q.Kind == Python }) {
		return
	}
	settings := r.PythonSettings(p.Dir)
	for _, word := range pythonWord.FindAllString(settings, -1) {
		p.names = append(p.names, separators.Replace(strings.ToLower(word)))
	}
	for _, rel := range relativePath.FindAllString(settings, -1) {
		p.dirs = append(p.dirs, path.Join(p.Dir, rel))
	}
}

func (r *Repo) readCargo(p *Project) {
	var manifest map[string]any
	_ = toml.Unmarshal([]byte(r.Text(p.Dir, "Cargo.toml")), &manifest)
	if table, ok := manifest["package"].(map[string]any); ok {
		p.Name, _ = table["name"].(string)
	}
	var walk func(table map[string]any, dependencies bool)
	walk = func(table map[string]any, dependencies bool) {
		for key, value := range table {
			if dependencies {
				p.names = append(p.names, key)
			}
			if dir, ok := value.(string); ok && key == "path" {
				p.dirs = append(p.dirs, path.Join(p.Dir, dir))
			}
			if inner, ok := value.(map[string]any); ok {
				walk(inner, strings.HasSuffix(key, "dependencies"))
			}
		}
	}
	walk(manifest, false)
}

var makeTarget = lazy.MustCompile(`(?m)^([\w./-]+ +)*test( +[\w./-]+)* *:([^=]|$)`)

// HasMakeTest reports whether `make test` means something in dir.
func (r *Repo) HasMakeTest(dir string) bool {
	return slices.ContainsFunc([]string{"GNUmakefile", "Makefile", "makefile"}, func(name string) bool {
		return makeTarget.MatchString(r.Text(dir, name))
	})
}
