package commands

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/pullwright/pullwright/bot/internal/config"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/skills"
)

// runConfig returns the config files of a commit, and then those of the work tree that differ: a file is protected as
// soon as the user has written that down.
func runConfig(repo *gitops.Repo, commit string) ([]config.File, error) {
	tree, err := repo.Snapshot(commit)
	if err != nil {
		return nil, err
	}
	committed, err := readConfig(tree.Read)
	if err != nil {
		return nil, err
	}
	current, err := currentConfig(repo)
	for _, file := range current {
		if !slices.ContainsFunc(committed, func(c config.File) bool { return bytes.Equal(c.Data, file.Data) }) {
			committed = append(committed, config.File{Name: file.Name + " in your work tree", Data: file.Data, Uncommitted: true})
		}
	}
	return committed, err
}

// currentConfig returns the config files as they are in the work tree, committed or not. repo may be nil.
func currentConfig(repo *gitops.Repo) ([]config.File, error) {
	if repo == nil || repo.Root() == "" {
		return nil, nil
	}
	return readConfig(func(name string) ([]byte, error) {
		return repofs.ReadSmall(os.DirFS(repo.Root()), name, repofs.MaxFileBytes)
	})
}

func readConfig(read func(name string) ([]byte, error)) (files []config.File, err error) {
	for _, name := range settings.RepoFiles {
		if data, err := read(name); err == nil {
			files = append(files, config.File{Name: name, Data: data})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return files, nil
}

// committedSkills loads the skills of a run, which takes the repository's from a commit.
func committedSkills(repo *gitops.Repo, commit string, s settings.Settings) (library *skills.Library, warnings []string, err error) {
	tree, err := repo.Snapshot(commit)
	if err != nil {
		return nil, nil, err
	}
	sources := skillSources(s)
	if sources.Repository, err = repofs.FS(tree); err != nil {
		return nil, nil, err
	}
	return sources.Load()
}

// currentSkills loads the skills with the repository's as they are in the work tree, committed or not. repo may be nil.
func currentSkills(repo *gitops.Repo, s settings.Settings) (library *skills.Library, warnings []string, err error) {
	sources := skillSources(s)
	switch {
	case repo == nil:
	case repo.Root() != "":
		sources.Repository = repofs.Folder(repo.Root())
	default:
		head, _, err := repo.Resolve("")
		if err != nil {
			return nil, nil, err
		}
		return committedSkills(repo, head, s)
	}
	return sources.Load()
}

func skillSources(s settings.Settings) skills.Sources {
	sources := skills.Sources{Dirs: s.Skills}
	if home, err := os.UserHomeDir(); err == nil && s.HomeSkills {
		sources.Home = home
	}
	return sources
}
