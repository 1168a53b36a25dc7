package commands

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/newskill"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/skills"
)

// Skills lists the skills that a run would have if the work tree were committed. Each warning is a notice.
func Skills(opts Options) ([]skills.Skill, error) {
	library, warnings, err := skillLibrary(opts)
	if err != nil {
		return nil, err
	}
	for _, warning := range warnings {
		opts.Emit(event.Notice{Text: warning})
	}
	return library.All(), nil
}

// CheckSkills finds the faults of the skills under paths or, with none, of all that Skills lists. It also counts those that load.
func CheckSkills(opts Options, paths []string) (findings []skills.Finding, loaded int, err error) {
	if len(paths) == 0 {
		library, _, err := skillLibrary(opts)
		if err != nil {
			return nil, 0, err
		}
		return library.Findings(), len(library.All()), nil
	}
	var dirs []string
	for _, name := range paths {
		if _, err := os.Stat(name); err == nil && strings.EqualFold(filepath.Base(name), "SKILL.md") {
			name = filepath.Dir(name)
		}
		if name, err = filepath.Abs(name); err != nil {
			return nil, 0, err
		}
		dirs = append(dirs, name)
	}
	library, _, err := skills.Load(nil, dirs...)
	if err != nil {
		return nil, 0, err
	}
	return library.Findings(), len(notBuiltIn(library)), nil
}

func notBuiltIn(library *skills.Library) []skills.Skill {
	return slices.DeleteFunc(library.All(), func(s skills.Skill) bool { return s.Source == skills.BuiltIn })
}

// skillLibrary also works outside a repository, unless one was named.
func skillLibrary(opts Options) (*skills.Library, []string, error) {
	repo, err := openRepo(opts.Repo)
	if err == nil {
		defer repo.Close()
	} else if opts.Repo != "." && opts.Repo != "" {
		return nil, nil, err
	}
	repoFiles, err := currentConfig(repo)
	if err != nil {
		return nil, nil, err
	}
	s, err := (&localState{}).settings(repoFiles, opts.Set)
	if err != nil {
		return nil, nil, err
	}
	return currentSkills(repo, s)
}

// workTree is the root of the repository's files, for the commands that write there.
func workTree(opts Options) (string, error) {
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return "", fmt.Errorf("%w; or name a folder of skills", err)
	}
	defer repo.Close()
	if repo.Root() == "" {
		return "", errors.New("this repository has no work tree: name a folder of skills")
	}
	return repo.Root(), nil
}

// NewSkill writes a working skill of a mode under dir or, if that is "", in the repository. It returns the files, SKILL.md first.
func NewSkill(opts Options, id, mode, dir string) ([]string, error) {
	files, err := newskill.Files(id, mode)
	if err != nil {
		return nil, usageError{err}
	}
	if dir == "" {
		root, err := workTree(opts)
		if err != nil {
			return nil, err
		}
		dir = filepath.Join(root, skills.ProjectDir)
	}
	if library, _, err := skills.Load(nil, dir); err == nil {
		if other, taken := library.Get(id); taken && other.Source != skills.BuiltIn {
			return nil, fmt.Errorf("%s already has the id %s: edit that file, or choose another id", other.Source, id)
		}
	}
	return newskill.Write(filepath.Join(dir, filepath.Join(strings.Split(id, ".")...)), files)
}

const registryVersion = 1

type registry struct {
	SchemaVersion int            `json:"schema_version"`
	Skills        []skills.Skill `json:"skills"`
}

// IndexSkills writes registry.json for the skills under dir. If that is "", it is for the built-in skills and the
// repository's, and goes beside those. It returns the file and the number of skills. Each warning is a notice.
func IndexSkills(opts Options, dir string) (file string, indexed int, err error) {
	sources := skills.Sources{Dirs: []string{dir}}
	if dir == "" {
		root, err := workTree(opts)
		if err != nil {
			return "", 0, err
		}
		sources, dir = skills.Sources{Repository: repofs.Folder(root)}, filepath.Join(root, skills.ProjectDir)
	}
	library, warnings, err := sources.Load()
	if err != nil {
		return "", 0, err
	}
	for _, warning := range warnings {
		opts.Emit(event.Notice{Text: warning})
	}
	all := library.All()
	if sources.Repository == nil {
		all = notBuiltIn(library)
		for i, s := range all { // the file is for sharing, so it names no path of this machine
			relative, _ := filepath.Rel(dir, s.Source) // Source was joined to dir
			all[i].Source = filepath.ToSlash(relative)
		}
	}
	file = filepath.Join(dir, "registry.json")
	return file, len(all), writeRegistry(file, all)
}

func writeRegistry(file string, all []skills.Skill) error {
	var old registry
	if data, err := os.ReadFile(file); err == nil && (json.Unmarshal(data, &old) != nil || old.SchemaVersion != registryVersion) {
		return fmt.Errorf("%s is not one that this Pullwright wrote: move or delete it first", file)
	}
	data, err := json.MarshalIndent(registry{registryVersion, all}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(file), ".registry-")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(append(data, '\n'))
	if err := errors.Join(err, temporary.Chmod(0o644), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), file)
}
