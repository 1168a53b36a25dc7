package gitops

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// userState is everything that a run must leave as it was.
func userState(t *testing.T, r *Repo) files {
	state := onDisk(t, r.Root())
	for _, name := range []string{"HEAD", "index", "config"} {
		data, _ := os.ReadFile(filepath.Join(r.gitDir, name))
		state[".git/"+name] = string(data)
	}
	return state
}

// changeApp takes a repository through a run that edits app.py, and checks the result with git.
func changeApp(t *testing.T, r *Repo, wantUncommitted bool) {
	t.Helper()
	before := userState(t, r)
	equal(t, must(r.Uncommitted(t.Context())), wantUncommitted)
	commit := newBranch(t, r, "pullwright/x", files{"app.py": "new\n"})
	must(r.SaveRun("r1", "", map[string][]byte{"run.json": []byte("{}")}, []string{commit}, "Step"))
	equalFiles(t, userState(t, r), before)
	equal(t, runGit(t, r.Root(), "show", "--format=", "--name-only", "pullwright/x"), "app.py")
	equal(t, runGit(t, r.Root(), "show", "pullwright/x:app.py"), "new")
	fsck(t, r.Root())
}

func touch(t *testing.T, path string) {
	ok(t, os.Chtimes(path, noon, noon.Add(time.Hour)))
}

func TestDirtyTree(t *testing.T) {
	dir := newRepo(t, files{"app.py": "old\n", "old.txt": "x", "same.txt": "x"})
	put(t, dir, files{"mine.txt": "mine"})
	runGit(t, dir, "add", "mine.txt")
	ok(t, os.Remove(filepath.Join(dir, "old.txt")))
	touch(t, filepath.Join(dir, "same.txt")) // a plain git status would now rewrite the index
	changeApp(t, open(t, dir), true)
}

func TestEmptyRepo(t *testing.T) {
	made := must(Init(filepath.Join(tempDir(t), "new", "repo")))
	defer made.Close()
	for _, r := range []*Repo{made, open(t, newRepo(t))} {
		for _, rev := range []string{"", "HEAD", "main"} {
			commit, name, err := r.Resolve(rev)
			ok(t, err)
			equal(t, commit+name, "main")
		}
		changeApp(t, r, false)
		equal(t, runGit(t, r.Root(), "rev-list", "--count", "pullwright/x"), "1")
	}
	wantError(t, errOf(Init(made.Root())), "already")
}

func TestWorktree(t *testing.T) {
	dir, linked := newRepo(t, files{"app.py": "old\n"}), filepath.Join(tempDir(t), "wt")
	runGit(t, dir, "worktree", "add", "-q", linked, "-b", "side")
	commitFiles(t, linked, files{"sub/side.txt": "x"})
	r := open(t, filepath.Join(linked, "sub"))
	equal(t, r.Root(), linked)
	equal(t, r.GitDir(), filepath.Join(dir, ".git"))
	changeApp(t, r, false)
	equal(t, runGit(t, dir, "rev-parse", "pullwright/x^"), runGit(t, dir, "rev-parse", "side"))
}

func TestShallowClone(t *testing.T) {
	origin := clone(t, newRepo(t, files{"a": "1"}, files{"app.py": "old\n"}), "--bare")
	dir := clone(t, "file://"+origin, "--depth=1")
	r := open(t, dir)
	changeApp(t, r, false)
	runGit(t, dir, "push", "-q", "origin", "pullwright/x", runPrefix+"r1")
	equal(t, runGit(t, origin, "rev-list", "--count", "pullwright/x"), "3")
	fsck(t, origin)
	_, _, err := r.Resolve("HEAD~1")
	wantError(t, err, "shallow", "git fetch --unshallow")
}

func TestBaseNotMain(t *testing.T) {
	origin := newRepo(t, files{"app.py": "old\n"})
	runGit(t, origin, "branch", "-m", "trunk")
	runGit(t, origin, "branch", "release/1")
	commitFiles(t, origin, files{"later": "x"})
	r := open(t, clone(t, origin))
	for rev, want := range map[string]string{"": "trunk", "origin/HEAD": "trunk", "release/1": "release/1"} {
		commit, name, err := r.Resolve(rev)
		ok(t, err)
		equal(t, name, want)
		equal(t, commit, runGit(t, origin, "rev-parse", want))
	}
	_, _, err := r.Resolve("main")
	wantError(t, err, `"main"`, "git branch --all")
	changeApp(t, r, false)
}

func TestIgnoredFiles(t *testing.T) {
	home := tempDir(t)
	t.Setenv("HOME", home)
	put(t, home, files{".config/git/ignore": "*.swp\n", "mine": "*.bak\n"})
	dir := newRepo(t, files{".gitignore": "dist/\n!keep.log\n", "dist/tracked.js": "x"})
	put(t, dir, files{".git/info/exclude": "*.log\n"})
	check := func(cases map[string]bool) {
		_, tree := head(t, open(t, dir))
		for path, want := range cases {
			if tree.Ignored(path) != want {
				t.Errorf("Ignored(%q) is not %v", path, want)
			}
		}
	}
	check(map[string]bool{"dist/app.js": true, "dist/tracked.js": false, "a.log": true, "keep.log": false, "a.swp": true, "a.bak": false})
	put(t, home, files{".gitconfig": "[core]\n\texcludesFile = ~/mine\n\tignoreCase\n"})
	runGit(t, dir, "config", "core.ignorecase", "true")
	check(map[string]bool{"a.swp": false, "a.bak": true, "DIST/a": true})
}

func TestJunkIsNotCommitted(t *testing.T) {
	r := open(t, newRepo(t, files{"app.py": "old\n"}))
	base, tree := head(t, r)
	tree = must(tree.With(writes(files{"app.py": "new\n"})))
	scratch := must(r.Scratch(tempDir(t)))
	ok(t, scratch.Sync(tree))
	put(t, scratch.Dir(), files{"__pycache__/m.pyc": "junk"})
	equal(t, runGit(t, r.Root(), "ls-tree", "-r", "--name-only", must(r.Commit(tree, base, "Change", noon))), "app.py")
	ok(t, scratch.Sync(tree))
	equalFiles(t, onDisk(t, scratch.Dir()), files{"app.py": "new\n"})
}

func TestFalseDirtyState(t *testing.T) {
	dir := newRepo(t)
	runGit(t, dir, "config", "core.autocrlf", "input")
	commitFiles(t, dir, files{"a.txt": "a\r\n", "b.txt": "b\n"})
	touch(t, filepath.Join(dir, "a.txt"))
	put(t, dir, files{"b.txt": "b\r\n"})
	changeApp(t, open(t, dir), false)
}

func TestUncommitted(t *testing.T) {
	for name, c := range map[string]struct {
		change files
		want   bool
	}{
		"edited": {files{"a": "22"}, true}, "untracked": {files{"new/b": ""}, true}, "ignored": {files{"x.log": ""}, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t, newRepo(t, files{"a": "1", ".gitignore": "*.log"}))
			put(t, r.Root(), c.change)
			t.Setenv("GIT_INDEX_FILE", filepath.Join(tempDir(t), "of-a-hook"))
			equal(t, must(r.Uncommitted(t.Context())), c.want)
		})
	}
}
