package gitops

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestBranchNamesAgreeWithGit(t *testing.T) {
	dir := newRepo(t)
	r := open(t, dir)
	names := strings.Split("feat/#12-größe(x)|修正|a/-b|a/@|a@b|a./b|a.lockx|a/HEAD|{a}|a]|-a|HEAD||a..b|a b|a~|a^|a:|a?|a*|a[|a\\b|.a|a/.b|a.|a/|/a|a//b|a.lock|a.lock/b|a@{b|a\x7f|a\n|../x", "|")
	for _, name := range names {
		_, gitErr := tryGit(t, dir, "", "check-ref-format", "--branch", name)
		if err := r.CheckBranch(name); (err == nil) != (gitErr == nil) {
			t.Errorf("%q: got %v, but git says %v", name, err, gitErr)
		}
	}
	wantError(t, r.CheckBranch(strings.Repeat("x", 251)), "too long")
}

func TestBranchClashes(t *testing.T) {
	dir, linked := newRepo(t, files{"a": "1"}), filepath.Join(tempDir(t), "wt")
	runGit(t, dir, "branch", "bot")
	runGit(t, dir, "branch", "deep/er/x")
	runGit(t, dir, "worktree", "add", "-q", "--detach", linked)
	runGit(t, linked, "checkout", "-q", "--orphan", "unborn")
	r := open(t, dir)
	base, tree := head(t, r)
	commit := must(r.Commit(tree, base, "m", noon))
	for range 2 { // loose, then packed
		for name, want := range map[string]string{
			"bot": "exists already", "bot/x": `beside "bot"`, "deep": `beside "deep/er/x"`, "unborn": linked, "unborn/x": `beside "unborn"`,
		} {
			wantError(t, r.CheckBranch(name), want)
			wantError(t, r.MoveBranch(name, "", commit), want)
		}
		equal(t, errors.Is(r.CheckBranch("bot"), fs.ErrExist), true)
		ok(t, r.CheckBranch("deep/er/y"))
		runGit(t, dir, "pack-refs", "--all")
	}
	ok(t, os.MkdirAll(filepath.Join(dir, ".git/refs/heads/was/a/folder"), 0o755))
	ok(t, r.MoveBranch("was", "", commit))
	equal(t, runGit(t, dir, "for-each-ref", "--format=%(refname:short)"), "bot\ndeep/er/x\nmain\nwas")
	fsck(t, dir)
}

func TestMoveBranch(t *testing.T) {
	dir, linked := newRepo(t, files{"a": "1"}), filepath.Join(tempDir(t), "wt")
	r := open(t, dir)
	base, tree := head(t, r)
	one := newBranch(t, r, "p/x", files{"a": "2"})
	two := must(r.Commit(tree, one, "m", noon))
	runGit(t, dir, "pack-refs", "--all")

	wantError(t, r.MoveBranch("p/x", base, two), "moved", "git branch -f")
	wantError(t, r.MoveBranch("gone", one, two), "deleted")
	wantError(t, r.MoveBranch("p/x", one, tree.Hash()), "not a commit")
	wantError(t, r.MoveBranch("p/x", one, ""), "not a commit id")
	wantError(t, r.MoveBranch("main", base, two), "checked out in "+dir+";")
	ok(t, r.MoveBranch("main", "", base))

	runGit(t, dir, "worktree", "add", "-q", linked, "p/x")
	wantError(t, r.MoveBranch("p/x", one, two), "checked out in "+linked)
	runGit(t, linked, "-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD~1")
	wantError(t, r.MoveBranch("p/x", one, two), "rebased")
	runGit(t, dir, "worktree", "remove", "--force", linked)

	equal(t, runGit(t, dir, "rev-parse", "p/x"), one)
	put(t, dir, files{".git/refs/heads/p/x.lock": ""}) // as a kill leaves it
	touch(t, filepath.Join(dir, ".git/refs/heads/p/x.lock"))
	ok(t, r.MoveBranch("p/x", one, two))
	ok(t, r.MoveBranch("p/x", one, two))
	equal(t, runGit(t, dir, "rev-parse", "p/x"), two)
	fsck(t, dir)
}

func TestOnlyOneRacerMovesABranch(t *testing.T) {
	dir := newRepo(t, files{"a": "1"})
	r := open(t, dir)
	_, tree := head(t, r)
	newBranch(t, r, "x", nil)
	for round := range 20 {
		from, _, err := r.Resolve("x")
		ok(t, err)
		var racers sync.WaitGroup
		var winners atomic.Int32
		for i := range 6 {
			to := must(r.Commit(tree, from, fmt.Sprint(round, i), noon))
			racers.Go(func() {
				if r.MoveBranch("x", from, to) == nil {
					winners.Add(1)
				}
			})
		}
		racers.Wait()
		equal(t, winners.Load(), 1)
	}
	equal(t, runGit(t, dir, "rev-list", "--count", "x"), "22")
	equal(t, len(must(filepath.Glob(dir+"/.git/refs/heads/*.lock"))), 0)
}

func TestRuns(t *testing.T) {
	dir := newRepo(t, files{"a": "1"})
	r := open(t, dir)
	equal(t, len(must(r.RunIDs())), 0)
	base, tree := head(t, r)
	code := must(r.Commit(must(tree.With(writes(files{"a": "2"}))), base, "On no branch", noon))
	first := must(r.SaveRun("b2", "", map[string][]byte{"run.json": []byte("1"), "gone": nil}, nil, "Start"))
	second := must(r.SaveRun("b2", first, map[string][]byte{"run.json": []byte("2"), "replies/1": []byte("hi")}, []string{code, "", code}, "Step"))
	runGit(t, dir, "gc", "-q", "--prune=now")
	must(r.SaveRun("a1", "", nil, nil, "Start"))
	put(t, dir, files{".git/" + runPrefix + "c3.lock": ""})

	for _, stale := range []string{"", first} {
		_, err := r.SaveRun("b2", stale, nil, nil, "Late")
		wantError(t, err, "another process")
		equal(t, errors.Is(err, fs.ErrExist), true)
	}
	commit, record, err := r.LoadRun("b2")
	ok(t, err)
	equal(t, commit, second)
	equalFiles(t, contentsOf(record), files{"run.json": "2", "replies/1": "hi"})
	equal(t, runGit(t, dir, "show", "-s", "--format=%P", second), first+" "+code)
	equal(t, runGit(t, dir, "show", code+":a"), "2")
	equal(t, strings.Join(must(r.RunIDs()), " "), "a1 b2")

	for _, id := range []string{"", "../../heads/main", "a/b", "x.lock"} {
		wantError(t, errOf(r.SaveRun(id, "", nil, nil, "m")), "not a valid run id")
		_, _, err := r.LoadRun(id)
		equal(t, errors.Is(err, fs.ErrNotExist), true)
	}
	wantError(t, errOf(r.SaveRun("d4", "", map[string][]byte{"../x": nil}, nil, "m")), "plain path")
	wantError(t, errOf(r.SaveRun("d4", "", nil, []string{strings.Repeat("1", 40)}, "m")), "not in this repository")
	fsck(t, dir)
}
