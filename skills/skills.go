// Package skills loads the instructions that a run gives its model: the built-in library, and the user's own.
package skills

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed planning implementation verification
var builtIn embed.FS

// ProjectDir is where a repository keeps its own skills.
const ProjectDir = ".pullwright/skills"

// maxDepth keeps a folder that was named by mistake from being walked for long.
const maxDepth = 6

// Skill is one SKILL.md.
type Skill struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	Stage       string   `json:"stage"`
	Description string   `json:"description"`
	Tags        []string `json:"tags"`
	// Languages limits the skill to tasks that write a file in one of them. Empty means any.
	Languages []string `json:"languages,omitempty"`
	Mode      string   `json:"mode"`
	// Source is "built-in", or the file's path.
	Source string `json:"source"`
	// Body is the instructions.
	Body string `json:"-"`
}

// Library is a set of skills with distinct ids.
type Library struct {
	byID map[string]Skill
}

// Load reads the built-in skills, then those of a repository's ProjectDir, which may be nil, then every
// SKILL.md under dirs. A later skill replaces an earlier one with its id. A malformed skill is skipped
// with a warning; a folder that is missing is an error.
func Load(project fs.FS, dirs ...string) (library *Library, warnings []string, err error) {
	library = &Library{byID: map[string]Skill{}}
	warnings = library.add(builtIn, func(string) string { return "built-in" })
	if project != nil {
		warnings = append(warnings, library.add(project, func(name string) string { return path.Join(ProjectDir, name) })...)
	}
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, nil, fmt.Errorf("the skills folder %s does not exist: name a folder that holds SKILL.md files", dir)
		}
		warnings = append(warnings, library.add(os.DirFS(dir), func(name string) string { return filepath.Join(dir, name) })...)
	}
	return library, warnings, nil
}

func (l *Library) add(files fs.FS, source func(name string) string) (warnings []string) {
	names := find(files, ".", maxDepth)
	if len(names) == 0 {
		return []string{fmt.Sprintf("%s holds no SKILL.md", source("."))}
	}
	seen := map[string]string{}
	for _, name := range names {
		skill, err := read(files, name)
		if first, twice := seen[skill.ID]; twice && err == nil {
			err = fmt.Errorf("%s already has the id %s; give one of them another", first, skill.ID)
		}
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("skipped the skill %s: %v", source(name), err))
			continue
		}
		skill.Source = source(name)
		seen[skill.ID], l.byID[skill.ID] = skill.Source, skill
	}
	return warnings
}

// find lists the skill files under dir. Unlike fs.WalkDir it follows links, which is how skills are often installed.
func find(files fs.FS, dir string, depth int) (names []string) {
	entries, _ := fs.ReadDir(files, dir) // a plain file, or a folder that cannot be read, holds no skill
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case strings.EqualFold(entry.Name(), "SKILL.md"):
			names = append(names, name)
		case depth > 0 && !entry.Type().IsRegular() && entry.Name() != ".git" && entry.Name() != "node_modules":
			names = append(names, find(files, name, depth-1)...)
		}
	}
	return names
}

// Get finds a skill by id.
func (l *Library) Get(id string) (Skill, bool) {
	skill, ok := l.byID[id]
	return skill, ok
}

// All lists the skills by id.
func (l *Library) All() []Skill {
	return slices.SortedFunc(maps.Values(l.byID), func(a, b Skill) int { return strings.Compare(a.ID, b.ID) })
}
