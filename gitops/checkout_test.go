package gitops

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs"
)

func scratchOf(t *testing.T, r *Repo, tree *Snapshot) *Scratch {
	t.Helper()
	s := must(r.Scratch(tempDir(t)))
	t.Cleanup(func() { ok(t, s.Remove()) })
	ok(t, s.Sync(tree))
	return s
}

func TestScratchGitShowsOnlyAncestors(t *testing.T) {
	dir := newRepo(t, files{"a": "1"})
	runGit(t, dir, "tag", "-am", "one", "v1")
	commitFiles(t, dir, files{"a": "2", "d/b": "2"})
	base := runGit(t, dir, "rev-parse", "HEAD")
	commitFiles(t, dir, files{"later": "a secret"})
	later, secret := runGit(t, dir, "rev-parse", "HEAD"), runGit(t, dir, "rev-parse", "HEAD:later")
	runGit(t, dir, "tag", "v2")
	runGit(t, dir, "remote", "add", "origin", "https://me:word@example.invalid/x")
	r := open(t, dir)
	tree := must(r.Snapshot(base))
	s := scratchOf(t, r, tree)
	asBase := func() {
		t.Helper()
		equal(t, runGit(t, s.Dir(), "rev-parse", "HEAD"), base)
		equal(t, runGit(t, s.Dir(), "describe", "--dirty"), runGit(t, dir, "describe", base))
		equal(t, runGit(t, s.Dir(), "status", "--porcelain"), "")
		equal(t, runGit(t, s.Dir(), "tag")+runGit(t, s.Dir(), "remote"), "v1")
		equal(t, runGit(t, s.Dir(), "show", "v1:a"), "1")
		all := runGit(t, s.Dir(), "cat-file", "--batch-all-objects", "--batch-check")
		equal(t, strings.Contains(all, later) || strings.Contains(all, secret) || strings.Count(all, "commit") != 2, false)
		fsck(t, s.Dir())
	}
	asBase()

	ok(t, s.Sync(must(tree.With(writes(files{"a": "3", "new": "x"})))))
	equal(t, runGit(t, s.Dir(), "rev-parse", "HEAD^"), base)
	equal(t, runGit(t, s.Dir(), "status", "--porcelain")+runGit(t, s.Dir(), "diff", "--name-only", "HEAD^"), "a\nnew")
	commitFiles(t, s.Dir(), files{"by-a-test": ""})
	runGit(t, s.Dir(), "tag", "v9")
	runGit(t, s.Dir(), "remote", "add", "x", "y")
	ok(t, s.Keep())
	ok(t, s.Sync(tree))
	asBase()
}

func TestScratchGitOfLongAndShallowHistories(t *testing.T) {
	var stream strings.Builder
	for i := range 2 * recentCommits {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter T <t@example.com> %d +0000\ndata 0\nM 644 inline a\ndata 3\n%03d\n", i+1, i)
	}
	dir := newRepo(t)
	pipeGit(t, dir, stream.String(), "fast-import", "--quiet")
	runGit(t, dir, "tag", "-am", "old", "v0", "main~150")
	for _, dir := range []string{dir, clone(t, "file://"+dir, "--depth=3")} {
		r := open(t, dir)
		_, tree := head(t, r)
		s := scratchOf(t, r, tree)
		for _, command := range []string{"describe --always", "rev-list --count HEAD", "show HEAD~2:a"} {
			equal(t, runGit(t, s.Dir(), strings.Fields(command)...), runGit(t, dir, strings.Fields(command)...))
		}
	}
}

func TestScratchFollowsAttributesAndRunsNoFilter(t *testing.T) {
	dir := newRepo(t, files{
		".gitattributes": "*.bat eol=crlf\n*.c ident\nsecret filter=crypt\n", "d/.gitattributes": "*.txt text eol=crlf\n",
		"a.bat": "1\n2\n", "a.c": "$Id$\n", "d/a.txt": "1\n", "a.txt": "1\n", "secret": "stored\n",
	})
	want := onDisk(t, clone(t, dir))
	runGit(t, dir, "config", "filter.crypt.smudge", "echo ran")
	r := open(t, dir)
	_, tree := head(t, r)
	s := scratchOf(t, r, tree)
	equalFiles(t, onDisk(t, s.Dir()), want)
	equal(t, want["a.bat"], "1\r\n2\r\n")
	equal(t, runGit(t, s.Dir(), "status", "--porcelain"), "")

	put(t, s.Dir(), files{"a.bat": "1\r\n3\r\n", "d/a.txt": "1\r\n"}) // as a formatter would
	changes, others, err := s.Changes(tree, func(string) bool { return true })
	ok(t, err)
	equal(t, fmt.Sprintf("%d %d %q", len(changes), len(others), changes[0].Data), `1 0 "1\n3\n"`)

	ok(t, s.Sync(must(tree.With(writes(files{".gitattributes": "*.txt eol=crlf\n"})))))
	equal(t, onDisk(t, s.Dir())["a.bat"]+onDisk(t, s.Dir())["a.txt"], "1\n2\n1\r\n")

	equal(t, must(tree.Filter("secret"))+must(tree.Filter("d/secret"))+must(tree.Filter("a.c")), "cryptcrypt")
	put(t, dir, files{"d/secret": "plain"})
	wantError(t, errOf(r.WorkTree(t.Context())), "d/secret", `"crypt"`)
}

func TestScratchHasTheUsersLFSFiles(t *testing.T) {
	pointer := func(content string) (text, path string) {
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", sum, len(content)), ".git/lfs/objects/" + sum[:2] + "/" + sum[2:4] + "/" + sum
	}
	fetched, stored := pointer("large")
	unfetched, _ := pointer("other")
	dir := newRepo(t, files{".gitattributes": "*.bin filter=lfs -text\n", "a.bin": fetched, "b.bin": unfetched, "c.txt": fetched})
	put(t, dir, files{stored: "large"})
	r := open(t, dir)
	_, tree := head(t, r)
	s := scratchOf(t, r, tree)
	got := onDisk(t, s.Dir())
	equal(t, got["a.bin"]+got["b.bin"]+got["c.txt"], "large"+unfetched+fetched)
	equal(t, fmt.Sprint(s.Absent()), "[b.bin]")
	equal(t, runGit(t, s.Dir(), "status", "--porcelain"), "")
	equal(t, must(tree.Filter("a.bin")), "")
}

func TestScratchHasTheUsersSubmodules(t *testing.T) {
	add := func(dir, from, path string) {
		runGit(t, dir, "-c", "protocol.file.allow=always", "submodule", "-q", "add", from, path)
		runGit(t, dir, "-c", "protocol.file.allow=always", "submodule", "-q", "update", "--init", "--recursive")
		commitFiles(t, dir, nil)
	}
	lib, dir := newRepo(t, files{"lib.py": "pinned"}), newRepo(t, files{"app.py": "x"})
	add(lib, newRepo(t, files{"deep.py": "deep"}), "inner")
	add(dir, lib, "vendor/lib")
	commitFiles(t, filepath.Join(dir, "vendor/lib"), files{"lib.py": "moved on"})
	linked := filepath.Join(tempDir(t), "wt")
	runGit(t, dir, "worktree", "add", "-q", "--detach", linked)
	for _, dir := range []string{dir, linked} {
		r := open(t, dir)
		_, tree := head(t, r)
		s := scratchOf(t, r, tree)
		put(t, s.Dir(), files{"vendor/lib/lib.py": "by a test", "vendor/lib/junk": ""})
		changes, others, err := s.Changes(tree, func(string) bool { return true })
		equal(t, fmt.Sprint(changes, others, err), "[] [] <nil>")
		ok(t, s.Sync(tree))
		got := onDisk(t, s.Dir())
		equal(t, got["vendor/lib/lib.py"]+got["vendor/lib/inner/deep.py"], "pinneddeep")
		equal(t, runGit(t, s.Dir(), "status", "--porcelain")+fmt.Sprint(s.Absent()), "[]")
	}
	r := open(t, clone(t, dir))
	_, tree := head(t, r)
	equal(t, fmt.Sprint(scratchOf(t, r, tree).Absent()), "[vendor/lib]")
}

func TestLargeFilesAreCopiedAndNeverRead(t *testing.T) {
	dir := newRepo(t, files{"small": "1"})
	large := strings.Repeat("0123456789abcde\n", repofs.MaxFileBytes/16) + "!"
	commitFiles(t, dir, files{"large": large})
	for range 2 { // loose, then packed
		r := open(t, dir)
		base, tree := head(t, r)
		equal(t, errors.Is(errOf(tree.Read("large")), repofs.ErrTooLarge), true)
		equal(t, must(tree.Size("large")), int64(len(large)))
		equal(t, onDisk(t, scratchOf(t, r, tree).Dir())["large"] == large, true)
		before := must(r.Snapshot(must(r.Logged(base)).Parents[0]))
		equal(t, strings.Contains(must(before.Diff(tree))[0].Patch, "Binary files"), true)
		runGit(t, dir, "repack", "-adq", "--window=0")
	}
}

func TestPruningLosesNoTreeUnderTest(t *testing.T) {
	dir := newRepo(t, files{"a": "1"})
	r := open(t, dir)
	base, tree := head(t, r)
	tree = must(tree.With(writes(files{"d/new": "not yet committed"})))
	runGit(t, dir, "gc", "-q", "--prune=now")
	equal(t, onDisk(t, scratchOf(t, r, tree).Dir())["d/new"], "not yet committed")
	commit := must(r.Commit(tree, base, "m", noon))
	runGit(t, dir, "gc", "-q", "--prune=now")
	ok(t, r.MoveBranch("x", "", commit))
	ok(t, r.Close())
	equal(t, runGit(t, dir, "show", "x:d/new"), "not yet committed")
	equal(t, len(must(os.ReadDir(r.workParent()))), 0)
	fsck(t, dir)
}

func TestRecover(t *testing.T) {
	dir := newRepo(t, files{"a": "1"})
	const work, lock = ".git/pullwright/tmp/pwabcdefgh", ".git/" + runPrefix + "r1.lock"
	left := files{
		work + ".pullwright-lock": "", work + "/" + stagedList: dir + "/.pullwright-ABCDEFGHIJ\x00" + dir + "/a\x00", ".pullwright-ABCDEFGHIJ": "", lock: "",
	}
	put(t, dir, left)
	put(t, dir, files{".git/refs/heads/mine.lock": "", ".pullwright-NOTLISTED1": ""})
	touch(t, filepath.Join(dir, lock))
	r := open(t, dir)
	done := r.announceUpdate()
	r.Recover()
	must(os.Stat(filepath.Join(dir, lock))) // a live process may hold it
	done()
	r.Recover()
	for path := range left {
		equal(t, isAbsent(errOf(os.Stat(filepath.Join(dir, path)))), true)
	}
	equalFiles(t, onDisk(t, dir), files{"a": "1", ".pullwright-NOTLISTED1": ""})
	must(os.Stat(dir + "/.git/refs/heads/mine.lock"))
}

func TestAnotherUsersRepositoryIsRefused(t *testing.T) {
	dir := newRepo(t, files{"a": "1"})
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	wantError(t, errOf(Open(dir)), "dubious ownership", "safe.directory")
	home := tempDir(t)
	t.Setenv("HOME", home)
	put(t, home, files{".gitconfig": "[safe]\ndirectory = " + dir + "\n"})
	changeApp(t, open(t, dir), false)
}

func TestReftable(t *testing.T) {
	dir := tempDir(t)
	if _, err := tryGit(t, dir, "", "init", "-q", "-b", "main", "--ref-format=reftable"); err != nil {
		t.Skip("that takes Git 2.45")
	}
	commitFiles(t, dir, files{"app.py": "old\n"})
	r := open(t, dir)
	changeApp(t, r, false)
	equal(t, r.BranchInUse("main"), true)
	equal(t, fmt.Sprint(must(r.RunIDs())), "[r1]")
}
