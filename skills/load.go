package skills

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/skilldirs"
)

//go:embed planning implementation verification
var builtIn embed.FS

// ProjectDir is where a repository keeps the skills that are for Pullwright alone.
const ProjectDir = skilldirs.Own

// These keep a folder that was named by mistake, or a loop of links, from being walked for long.
const (
	maxDepth   = 6
	maxFolders = 20_000
)

// Sources says where skills are looked for. Each may be left out.
type Sources struct {
	// Home and Repository are searched in the usual folders only.
	Home       string
	Repository fs.FS
	// Dirs are searched whole.
	Dirs []string
}

// place is one folder of skills.
type place struct {
	files fs.FS
	// source names one of its files for the user, and folder opens one of its skills.
	source func(name string) string
	folder func(dir string) fs.FS
	// named is set if the user asked for the place. It should then hold a skill, and may replace any.
	named bool
}

// Load reads the built-in skills, then those of a repository's ProjectDir, which may be nil, then every
// SKILL.md under dirs. It returns as Sources.Load does.
func Load(project fs.FS, dirs ...string) (library *Library, warnings []string, err error) {
	if project == nil {
		return load(nil, dirs)
	}
	return load([]place{within(project, ProjectDir)}, dirs)
}

// Load reads the built-in skills, then those of Home, Repository and Dirs. A later skill replaces an earlier
// one with its id. A malformed skill is skipped with a warning; a missing one of Dirs is an error.
func (s Sources) Load() (library *Library, warnings []string, err error) {
	var places []place
	if s.Home != "" {
		for _, dir := range skilldirs.Home {
			places = append(places, onDisk(filepath.Join(s.Home, dir)))
		}
	}
	if s.Repository != nil {
		for _, dir := range skilldirs.Repository {
			places = append(places, within(sub(s.Repository, dir), dir))
		}
	}
	return load(places, s.Dirs)
}

func load(places []place, dirs []string) (library *Library, warnings []string, err error) {
	embedded := within(builtIn, "")
	embedded.source = func(string) string { return BuiltIn }
	places = slices.Insert(places, 0, embedded)
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err != nil {
			return nil, nil, fmt.Errorf("the skills folder %s does not exist: name a folder that holds SKILL.md files", dir)
		} else if !info.IsDir() {
			return nil, nil, fmt.Errorf("%s is a file: name a folder that holds SKILL.md files", dir)
		}
		p := onDisk(dir)
		p.named = true
		places = append(places, p)
	}
	library = &Library{byID: map[string]Skill{}}
	for _, p := range places {
		library.add(p)
	}
	for _, f := range library.findings {
		if f.told != "" {
			warnings = append(warnings, fmt.Sprintf("%s %s: %s", f.told, f.Source, f.Message))
		}
	}
	return library, warnings, nil
}

func onDisk(dir string) place {
	source := func(name string) string { return filepath.Join(dir, name) }
	return place{files: os.DirFS(dir), source: source, folder: func(name string) fs.FS { return repofs.Folder(source(name)) }}
}

func within(files fs.FS, prefix string) place {
	return place{
		files:  files,
		source: func(name string) string { return path.Join(prefix, name) },
		folder: func(dir string) fs.FS { return sub(files, dir) },
	}
}

func sub(files fs.FS, dir string) fs.FS {
	inner, _ := fs.Sub(files, dir) // dir is a constant, or was listed by files
	return inner
}

func (l *Library) add(p place) {
	budget := maxFolders
	names := find(p.files, ".", maxDepth, &budget)
	switch {
	case budget < 0:
		l.findings = append(l.findings, Finding{p.source("."), problem, fmt.Sprintf("it has more than %d folders; name a smaller one", maxFolders), "stopped reading"})
	case len(names) == 0 && p.named:
		l.findings = append(l.findings, Finding{p.source("."), problem, "it holds no SKILL.md", "found no skill in"})
	}
	seen := map[string]Skill{}
	for _, name := range names {
		r := &reader{skill: Skill{Source: p.source(name), Files: p.folder(path.Dir(name))}, library: l}
		err := r.read(p.files, name)
		if first, twice := seen[r.skill.ID]; twice && err == nil {
			if same(first, r.skill) {
				continue
			}
			err = fmt.Errorf("%s already has the id %s; give one of them another", first.Source, first.ID)
		}
		if err != nil {
			l.findings = append(l.findings, Finding{r.skill.Source, problem, err.Error(), "skipped the skill"})
			continue
		}
		switch earlier, ok := l.byID[r.skill.ID]; {
		case ok && same(earlier, r.skill): // its faults were told once
			r.findings = slices.DeleteFunc(r.findings, func(f Finding) bool {
				f.Source = earlier.Source
				return slices.Contains(l.findings, f)
			})
		case ok && !p.named && earlier.Source != BuiltIn:
			r.tell(warning, "it replaces %s, which has the same id", earlier.Source)
		}
		l.findings = append(l.findings, r.findings...)
		seen[r.skill.ID], l.byID[r.skill.ID] = r.skill, r.skill
	}
}

// same tells a link or a copy, by which one skill is installed for several tools, from a clash.
func same(a, b Skill) bool {
	a.Source, a.Files, a.contracts = b.Source, nil, nil
	b.Files, b.contracts = nil, nil
	return reflect.DeepEqual(a, b)
}

// find lists the skill files under dir. Unlike fs.WalkDir it follows links, which is how skills are often installed.
func find(files fs.FS, dir string, depth int, budget *int) (names []string) {
	if *budget--; *budget < 0 {
		return nil
	}
	entries, _ := fs.ReadDir(files, dir) // a folder that is missing or cannot be read holds no skill
	skipped := []string{".git", "node_modules"}
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), "SKILL.md") }); i >= 0 {
		names, skipped = []string{path.Join(dir, entries[i].Name())}, append(skipped, "examples", "templates")
	}
	for _, entry := range entries {
		if depth == 0 || entry.Type().IsRegular() || slices.Contains(skipped, entry.Name()) {
			continue
		}
		name := path.Join(dir, entry.Name())
		if info, err := fs.Stat(files, name); err == nil && info.IsDir() {
			names = append(names, find(files, name, depth-1, budget)...)
		}
	}
	return names
}
