// Package gitops reads commits and writes new ones, straight from and to Git's objects.
// It never touches the user's HEAD, index or files.
//
// Object ids are hex strings, and "" stands for no commit.
package gitops

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	git "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/pullwright/pullwright/gitops/internal/gitconfig"
	"github.com/pullwright/pullwright/gitops/internal/objects"
)

// Repo is an open repository. Its methods are safe for concurrent use.
type Repo struct {
	root      string
	gitDir    string // holds this work tree's HEAD
	commonDir string // holds objects and refs
	shadowed  string // for a shadow, the commonDir of the repository that it stands in for
	config    gitconfig.Config
	objects   *objects.Store
	trees     treeCache
}

// Open opens the repository that holds path, which may be any folder inside it.
func Open(path string) (*Repo, error) {
	start, err := realPath(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open a repository at %q; check the path: %w", path, err)
	}
	r, err := discover(start)
	if err != nil {
		return nil, err
	}
	if err := checkFormat(gitconfig.Local(r.commonDir)); err != nil {
		return nil, fmt.Errorf("the repository at %s %w", r.commonDir, err)
	}
	r.config = gitconfig.Load(gitconfig.Place{GitDir: r.gitDir, CommonDir: r.commonDir, Branch: headBranch(r.gitDir)})
	r.settleRoot()
	if r.objects, err = objects.Open(filepath.Join(r.commonDir, "objects")); err != nil {
		return nil, err
	}
	return r, nil
}

// Init creates a repository whose first branch will be main, and the folder if it is missing.
func Init(path string) (*Repo, error) {
	_, err := git.PlainInitWithOptions(path, &git.PlainInitOptions{InitOptions: git.InitOptions{DefaultBranch: plumbing.Main}})
	if errors.Is(err, git.ErrRepositoryAlreadyExists) {
		return nil, fmt.Errorf("%s is a Git repository already; choose a new folder", path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot create a repository at %s: %w", path, err)
	}
	return Open(path)
}

// Close releases the repository's files. Its snapshots cannot be used afterwards.
func (r *Repo) Close() error { return r.objects.Close() }

// Root is the top of the work tree, or "" for a bare repository.
func (r *Repo) Root() string { return r.root }

// GitDir is the Git directory that all work trees of the repository share.
func (r *Repo) GitDir() string { return cmp.Or(r.shadowed, r.commonDir) }

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// discover looks for a Git directory from start upwards.
func discover(start string) (*Repo, error) {
	for dir := start; ; dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		if target, ok := strings.CutPrefix(readLine(dotGit), "gitdir: "); ok {
			if r := repoAt(within(dir, target), dir); r != nil {
				return r, nil
			}
			return nil, fmt.Errorf("%s points to %s, which is not a Git directory; if the repository has moved, run `git worktree repair` in it", dotGit, target)
		}
		if r := repoAt(dotGit, dir); r != nil {
			return r, nil
		}
		if r := repoAt(dir, ""); r != nil {
			return r, nil
		}
		if dir == filepath.Dir(dir) {
			return nil, fmt.Errorf("%s is not in a Git repository; run `git init` there, or name another folder", start)
		}
	}
}

// repoAt returns nil unless gitDir is a Git directory.
func repoAt(gitDir, root string) *Repo {
	gitDir, err := realPath(gitDir)
	if err != nil || readLine(filepath.Join(gitDir, "HEAD")) == "" {
		return nil
	}
	commonDir := within(gitDir, readLine(filepath.Join(gitDir, "commondir")))
	for _, name := range []string{"objects", "refs"} {
		if info, err := os.Stat(filepath.Join(commonDir, name)); err != nil || !info.IsDir() {
			return nil
		}
	}
	return &Repo{root: root, gitDir: gitDir, commonDir: commonDir}
}

// settleRoot corrects the work tree that discovery guessed, now that the settings are known.
func (r *Repo) settleRoot() {
	switch {
	case r.gitDir != r.commonDir:
		if r.root == "" {
			r.root = linkedRoot(r.gitDir)
		}
	case r.config.Bool("core.bare"):
		r.root = ""
	case r.config["core.worktree"] != "":
		r.root = within(r.gitDir, r.config["core.worktree"])
	case r.root == "" && filepath.Base(r.gitDir) == ".git":
		r.root = filepath.Dir(r.gitDir)
	}
}

// linkedRoot is the work tree of a folder in .git/worktrees.
func linkedRoot(gitDir string) string {
	return filepath.Dir(within(gitDir, readLine(filepath.Join(gitDir, "gitdir"))))
}

// checkFormat refuses a repository that would be misread, or damaged by a write.
func checkFormat(local gitconfig.Config) error {
	version := local["core.repositoryformatversion"]
	if version != "" && version != "0" && version != "1" {
		return fmt.Errorf("has format version %q, which Pullwright does not know; use a fresh clone", version)
	}
	for key, value := range local {
		switch name, isExtension := strings.CutPrefix(key, "extensions."); {
		case !isExtension:
		case name == "objectformat":
			if value != "sha1" {
				return errors.New("uses SHA-256 object ids, which Pullwright cannot read; copy it with `git fast-export --all` and `git fast-import` into one made by `git init --object-format=sha1`")
			}
		case name == "refstorage":
			if value != "files" {
				return errors.New("keeps its refs in a reftable, which Pullwright cannot read; convert it with `git refs migrate --ref-format=files`")
			}
		case version == "1" && !harmlessExtensions[name]:
			return fmt.Errorf("needs the Git extension %q, which Pullwright does not know; use a fresh clone without it", name)
		}
	}
	return nil
}

var harmlessExtensions = map[string]bool{
	"noop": true, "noop-v1": true, "partialclone": true, "preciousobjects": true, "relativeworktrees": true, "worktreeconfig": true,
}

// readLine returns the first line of one of Git's small files, or "" if there is no such file.
func readLine(path string) string {
	data, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSuffix(line, "\r")
}

// within resolves a path that may be relative to dir.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
