package bot

import (
	"errors"
	"io/fs"
	"strings"
	"testing/fstest"

	"github.com/pullwright/pullwright/bot/internal/config"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/repofs"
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

// committedSkills returns the skills folder of a commit, or nil.
func committedSkills(repo *gitops.Repo, commit string) (fs.FS, error) {
	tree, err := repo.Snapshot(commit)
	if err != nil {
		return nil, err
	}
	entries, err := tree.Files()
	if err != nil {
		return nil, err
	}
	files := fstest.MapFS{}
	for _, entry := range entries {
		name, inside := strings.CutPrefix(entry.Path, skills.ProjectDir+"/")
		if inside && entry.Mode != repofs.Symlink && strings.HasSuffix(strings.ToLower(name), "skill.md") {
			files[name] = &fstest.MapFile{}
			if files[name].Data, err = tree.Read(entry.Path); err != nil {
				return nil, err
			}
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	return files, nil
}
