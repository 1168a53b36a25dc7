// Package gitops reads commits and writes new ones, straight from and to Git's objects. Settings, revisions, refs and
// remotes are left to the git program. It never touches the user's HEAD or index, and only Apply their files.
//
// Object ids are hex strings, and "" stands for no commit.
package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/pullwright/pullwright/internal/home"

	"github.com/pullwright/pullwright/gitops/internal/objects"
	"github.com/pullwright/pullwright/internal/tempdir"
)

// Repo is an open repository. Its methods are safe for concurrent use.
type Repo struct {
	root      string
	gitDir    string // holds this work tree's HEAD
	commonDir string // holds objects and refs
	stateDir  string // see StateDir
	shadowed  *Repo  // for a shadow, the repository that it stands in for
	config    func() config
	objects   *objects.Store
	trees     treeCache

	workMu sync.Mutex
	work   *tempdir.Dir // see workDir
}

// Open opens the repository that holds path, which may be any folder inside it. Git finds it, so one that Git
// refuses, such as another user's, is refused here too.
func Open(path string) (*Repo, error) {
	start, err := realPath(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open a repository at %q; check the path: %w", path, err)
	}
	if !isDir(start) {
		start = filepath.Dir(start)
	}
	r, err := discover(start)
	if err != nil {
		return nil, err
	}
	r.config = sync.OnceValue(r.readConfig)
	if r.objects, err = objects.Open(filepath.Join(r.commonDir, "objects"), r.workDir); err != nil {
		return nil, err
	}
	return r, nil
}

func discover(start string) (*Repo, error) {
	// Outside a work tree only the last question fails, and the others have been answered by then.
	out, err := runLocal(context.Background(), gitIn(start, nil, "rev-parse",
		"--show-object-format", "--is-bare-repository", "--absolute-git-dir", "--git-common-dir", "--show-toplevel"), "rev-parse")
	answers := strings.Split(out, "\n")
	if len(answers) < 5 {
		return nil, whyNotOpened(start, err)
	}
	if answers[0] != "sha1" {
		return nil, fmt.Errorf("the repository at %s uses SHA-256 object ids, which Pullwright cannot read; "+
			"copy it with `git fast-export --all` and `git fast-import` into one made by `git init --object-format=sha1`", start)
	}
	r := &Repo{gitDir: filepath.Clean(answers[2]), commonDir: within(start, answers[3])}
	switch {
	case answers[4] != "":
		r.root = filepath.Clean(answers[4])
	case r.gitDir != r.commonDir:
		r.root = linkedRoot(r.gitDir)
	case answers[1] == "false" && filepath.Base(r.gitDir) == ".git":
		r.root = filepath.Dir(r.gitDir)
	}
	return r, nil
}

func whyNotOpened(start string, err error) error {
	failure, ok := errors.AsType[*localGitError](err)
	switch {
	case !ok:
		return cmp.Or(err, fmt.Errorf("git cannot tell which repository holds %s; install Git 2.29 or later", start))
	case strings.HasPrefix(failure.said, "not a git repository: "):
		return fmt.Errorf("the .git file for %s leads nowhere (%s); if the repository has moved, run `git worktree repair` in it", start, failure.said)
	case strings.HasPrefix(failure.said, "not a git repository"):
		return fmt.Errorf("%s is not in a Git repository; run `git init` there, or name another folder", start)
	}
	return fmt.Errorf("cannot open the repository at %s, as Git refuses it: %s", start, failure.said)
}

// Init creates a repository whose first branch will be main, and the folder if it is missing.
func Init(path string) (*Repo, error) {
	if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
		return nil, fmt.Errorf("%s is a Git repository already; choose a new folder", path)
	}
	err := os.MkdirAll(path, 0o777)
	if err == nil {
		_, err = runLocal(context.Background(), gitIn(path, nil, "init", "--quiet", "--template=", "--object-format=sha1", "--initial-branch=main"), "init")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot create a repository at %s: %w", path, err)
	}
	return Open(path)
}

// Close releases the repository's files. Its snapshots cannot be used afterwards.
func (r *Repo) Close() error {
	r.workMu.Lock()
	defer r.workMu.Unlock()
	return errors.Join(r.objects.Close(), r.work.Remove())
}

// Root is the top of the work tree, or "" for a bare repository.
func (r *Repo) Root() string { return r.root }

// GitDir is the Git directory that all work trees of the repository share.
func (r *Repo) GitDir() string { return r.original().commonDir }

// StateDir is the folder for Pullwright's plain files, which are never pushed: prompts, reports and caches.
func (r *Repo) StateDir() string { return cmp.Or(r.stateDir, filepath.Join(r.GitDir(), "pullwright")) }

// config maps "section.key" or "section.Subsection.key", with section and key in lowercase, to the last value that was set.
type config map[string]string

func (r *Repo) readConfig() config {
	out, _ := r.localGit(context.Background(), localCall{}, "config", "-z", "--list") // Git read the same files in Open
	c := config{}
	for entry := range strings.SplitSeq(out, "\x00") {
		key, value, valued := strings.Cut(entry, "\n")
		if c[key] = value; !valued {
			c[key] = "true"
		}
	}
	return c
}

// on reads a setting that is false unless set.
func (c config) on(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(c[key]))
}

// onUnlessOff reads a setting that is true unless set.
func (c config) onUnlessOff(key string) bool {
	_, set := c[key]
	return !set || c.on(key)
}

// userFile is the file that a setting names, or else the one of that name in the user's Git folder.
func (r *Repo) userFile(key, name string) string {
	path, set := r.config()[key]
	if !set {
		path = filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), "~/.config"), "git", name)
	}
	path, err := home.Expand(filepath.ToSlash(path))
	if err != nil {
		return "" // without a home folder there is no such file
	}
	return within(r.root, path)
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// linkedRoot is the work tree of a folder in .git/worktrees.
func linkedRoot(gitDir string) string {
	return filepath.Dir(within(gitDir, readLine(filepath.Join(gitDir, "gitdir"))))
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

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// writeFiles puts files, by their slash-separated paths, into a folder that no other program writes to.
func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	return nil
}
