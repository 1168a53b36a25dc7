package gitops

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func appendConfig(t *testing.T, dir, text string) {
	put(t, dir, files{".git/config": string(must(os.ReadFile(filepath.Join(dir, ".git/config")))) + text})
}

func TestOpenUnusualRepositories(t *testing.T) {
	origin := newRepo(t, files{"sub/a": "1"})
	runGit(t, origin, "gc", "-q")
	for name, prepare := range map[string]func(t *testing.T) string{
		"shared twice": func(t *testing.T) string { return clone(t, clone(t, origin, "--shared"), "--shared") },
		"separate": func(t *testing.T) string {
			return clone(t, origin, "--separate-git-dir", filepath.Join(tempDir(t), "git"))
		},
		"sparse": func(t *testing.T) string {
			dir := clone(t, origin)
			runGit(t, dir, "sparse-checkout", "set", "--sparse-index", "other")
			return dir
		},
		"odd config": func(t *testing.T) string {
			dir := clone(t, origin)
			appendConfig(t, dir, "[remote \"origin\"]\nfetch = ^refs/heads/x\n[branch \"p\"]\nmerge = refs/pull/9/head\n[branch.old]\nremote = .\n")
			return dir
		},
		"submodule": func(t *testing.T) string {
			dir := newRepo(t)
			runGit(t, dir, "-c", "protocol.file.allow=always", "submodule", "-q", "add", origin, "lib")
			return filepath.Join(dir, "lib")
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := prepare(t)
			r := open(t, dir)
			equal(t, r.Root(), dir)
			_, tree := head(t, r)
			equal(t, string(must(tree.Read("sub/a"))), "1")
			changeApp(t, r, false)
		})
	}
}

func TestOpenFromInside(t *testing.T) {
	dir, links := newRepo(t, files{"a/b/c": "1"}), tempDir(t)
	put(t, links, files{"link": "-> " + filepath.Join(dir, "a")})
	for _, path := range []string{dir + "/a/b", dir + "/a/b/c", dir + "/.git/refs", links + "/link"} {
		equal(t, open(t, path).Root(), dir)
	}
}

func TestBare(t *testing.T) {
	dir := clone(t, newRepo(t, files{"a": "1"}), "--bare")
	r := open(t, filepath.Join(dir, "refs"))
	equal(t, r.Root(), "")
	equal(t, r.GitDir(), dir)
	equal(t, must(r.Uncommitted(t.Context())), false)
	base, _ := head(t, r)
	ok(t, r.MoveBranch("main", base, newBranch(t, r, "x", files{"a": "2"}))) // nothing is checked out here
	equal(t, runGit(t, dir, "show", "main:a"), "2")
	fsck(t, dir)
}

func TestOpenErrors(t *testing.T) {
	dir := tempDir(t)
	wantError(t, errOf(Open(dir)), "not in a Git repository", "git init")
	wantError(t, errOf(Open(filepath.Join(dir, "missing"))), "missing", "check the path")
	put(t, dir, files{"moved/.git": "gitdir: ../gone\n"})
	wantError(t, errOf(Open(filepath.Join(dir, "moved"))), "git worktree repair")
	runGit(t, dir, "init", "-q", "--object-format=sha256")
	wantError(t, errOf(Open(dir)), "SHA-256", "--object-format=sha1")
	dir = newRepo(t)
	appendConfig(t, dir, "[core]\nrepositoryFormatVersion = 1\n[Extensions] future = 1")
	wantError(t, errOf(Open(dir)), "Git refuses it", "future")
}

func TestPartialClone(t *testing.T) {
	origin := newRepo(t, files{"a": "1"})
	runGit(t, origin, "config", "uploadpack.allowFilter", "true")
	dir := clone(t, "file://"+origin, "--filter=blob:none", "--no-checkout")
	r := open(t, dir)
	base, tree := head(t, r)
	wantError(t, r.CheckComplete(base), "1 are not here", "partial clone")
	_, err := tree.Read("a")
	wantError(t, err, "partial clone", "git fetch --refetch --no-filter")
	equal(t, errors.Is(err, fs.ErrNotExist), false)
	runGit(t, dir, "fetch", "-q", "--refetch", "--no-filter")
	ok(t, r.CheckComplete(base))
	equal(t, string(must(tree.Read("a"))), "1")
}

func TestLostObjects(t *testing.T) {
	origin := newRepo(t, files{"a": "1"})
	shared := clone(t, origin, "--shared")
	_, tree := head(t, open(t, origin))
	entry, _ := tree.Stat("a")
	blob := filepath.Join(".git/objects", entry.Hash[:2], entry.Hash[2:])
	ok(t, os.Remove(filepath.Join(origin, blob)))
	put(t, origin, files{blob: "damaged"})
	wantError(t, errOf(tree.Read("a")), "git fsck")
	ok(t, os.RemoveAll(filepath.Join(origin, ".git")))
	_, _, err := open(t, shared).Resolve("")
	wantError(t, err, "borrows objects", "clone again")
}

func TestResolveAgreesWithGit(t *testing.T) {
	dir := newRepo(t, files{"a": "1"}, files{"a": "2"})
	runGit(t, dir, "tag", "-am", "v1", "v1", "HEAD~1")
	runGit(t, dir, "checkout", "-qb", "feat/#12-größe(x)", "HEAD~1")
	commitFiles(t, dir, files{"b": "1"})
	runGit(t, dir, "merge", "-q", "--no-edit", "main")
	runGit(t, dir, "branch", "config", "main")
	id := runGit(t, dir, "rev-parse", "HEAD")
	runGit(t, dir, "branch", id[:7], "main")
	for range 2 { // loose, then packed
		r := open(t, dir)
		for rev, wantName := range map[string]string{
			"HEAD": "feat/#12-größe(x)", "@": "feat/#12-größe(x)", "main": "main", "refs/heads/main": "main", "config": "config", id[:7]: id[:7],
			"v1": "", "v1^{}": "", "HEAD^2": "", "HEAD^": "", "HEAD~2": "", "HEAD^2~^0": "", "ORIG_HEAD": "", "HEAD@{1}": "", id: "", id[:9]: "",
		} {
			commit, name, err := r.Resolve(rev)
			ok(t, err)
			equal(t, commit+" "+name, runGit(t, dir, "-c", "core.warnAmbiguousRefs=false", "rev-parse", rev+"^{commit}")+" "+wantName)
		}
		for _, rev := range []string{"nope", "feat", "main/x", "HEAD^3", "HEAD~9", "HEAD^@", "-h", "main..config", "HEAD:a", "../config", "a..b", "~", runGit(t, dir, "rev-parse", "HEAD:a")} {
			if commit, _, err := r.Resolve(rev); err == nil {
				t.Errorf("%q resolved to %q", rev, commit)
			}
		}
		runGit(t, dir, "gc", "-q")
	}
	runGit(t, dir, "checkout", "-q", "--detach")
	commit, name, err := open(t, dir).Resolve("")
	ok(t, err)
	equal(t, commit+name, id)
}

func TestCommitIdentity(t *testing.T) {
	home, dir := tempDir(t), newRepo(t)
	t.Setenv("HOME", home)
	identity := func() string {
		r := open(t, dir)
		return runGit(t, dir, "show", "-s", "--format=%an <%ae>, %cn <%ce>", must(r.Commit(snapshotOf(r, nil), "", "m", noon)))
	}
	equal(t, identity(), "Pullwright <pullwright@localhost>, Pullwright <pullwright@localhost>")
	put(t, home, files{
		".gitconfig": "[user]\nname = Early\nemail = home@x\n[include]\npath = more\n" +
			"[includeIf \"gitdir:" + dir + "/\"]\npath = ~/work\n[includeIf \"gitdir:elsewhere/\"]\npath = wrong\n[includeIf \"onbranch:other\"]\npath = wrong\n",
		"more": "[User]\n\tName = \"Zoë Ü\" ; comment\n", "work": "[user]\nemail = work@x\n", "wrong": "[user]\nname = Wrong\n",
	})
	equal(t, identity(), "Zoë Ü <work@x>, Zoë Ü <work@x>")
	runGit(t, dir, "config", "committer.email", "local@x")
	t.Setenv("GIT_AUTHOR_NAME", "Env <b>\nx")
	equal(t, identity(), "Env bx <work@x>, Zoë Ü <local@x>")
	fsck(t, dir)
}

func TestCommit(t *testing.T) {
	r, other := open(t, newRepo(t)), open(t, newRepo(t))
	first := must(r.Commit(snapshotOf(r, files{"a": "1"}), "", "Odd\x00 \xff", noon))
	equal(t, must(other.Commit(snapshotOf(other, files{"a": "1"}), "", "Odd\x00 \xff", noon.In(time.FixedZone("", 3600)))), first)
	ok(t, r.MoveBranch("x", "", must(r.Commit(snapshotOf(r, nil), first, "", time.Time{}))))
	fsck(t, r.Root())
	tree := snapshotOf(other, files{"a": "2"})
	wantError(t, errOf(r.Commit(tree, "", "m", noon)), "not in this repository")
	wantError(t, errOf(other.Commit(tree, tree.Hash(), "m", noon)), "not a commit")
	wantError(t, errOf(other.Commit(tree, "main", "m", noon)), "not a commit id")
}
