package bot

import (
	"errors"
	"io/fs"
	"os"

	"github.com/pullwright/pullwright/bot/internal/config"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/skills"
)

// committedConfig returns the config file of a commit, or nil.
func committedConfig(repo *gitops.Repo, commit string) ([]byte, error) {
	tree, err := repo.Snapshot(commit)
	if err != nil {
		return nil, err
	}
	data, err := tree.Read(config.RepoFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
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
