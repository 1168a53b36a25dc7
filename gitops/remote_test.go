package gitops

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/testing/fakegithub"
)

const topic = "refs/heads/pullwright/issue-1"

// onRunner is a fake with three commits on trunk, and what actions/checkout leaves of it.
func onRunner(t *testing.T) (*fakegithub.Server, *Repo, *Remote) {
	t.Helper()
	pauses := retryPauses
	retryPauses = []time.Duration{0, 0}
	t.Cleanup(func() { retryPauses = pauses })
	hub := fakegithub.New(t, fakegithub.Options{DefaultBranch: "trunk"})
	hub.Push("ann", "trunk", "Two", files{"a": "2"})
	hub.Push("ann", "trunk", "Three", files{"a": "3"})
	r, remote := checkedOut(t, hub)
	return hub, r, remote
}

func checkedOut(t *testing.T, hub *fakegithub.Server) (*Repo, *Remote) {
	dir := tempDir(t)
	hub.Checkout(dir)
	r := open(t, dir)
	return r, must(r.FindRemote(t.Context(), hub.CloneURL, fakegithub.Token))
}

func commitOn(r *Repo, parent string, contents files) string {
	return must(r.Commit(must(must(r.Snapshot(parent)).With(writes(contents))), parent, "Work", noon))
}

func wantKind(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got the error %v, want one that matches %q", err, kind)
	}
	wantError(t, err, words...)
}

func TestPushSwapsOnlyTheExpectedValue(t *testing.T) {
	hub, r, remote := onRunner(t)
	base, _ := head(t, r)
	before := runGit(t, r.Root(), "for-each-ref")
	first := commitOn(r, base, files{"b": "1"})
	second := commitOn(r, first, files{"b": "2"})

	wantKind(t, remote.Push(t.Context(), topic, base, first), ErrMoved, "at nothing")
	ok(t, remote.Push(t.Context(), topic, "", first))
	ok(t, remote.Push(t.Context(), topic, "", first))
	wantKind(t, remote.Push(t.Context(), topic, "", second), ErrMoved) // though it would fast-forward
	theirs := hub.Push("ann", "pullwright/issue-1", "Mine", files{"c": "1"}).Commit
	wantKind(t, remote.Push(t.Context(), topic, first, second), ErrMoved, theirs[:12])
	wantError(t, remote.Push(t.Context(), topic, theirs, ""), "not a commit id")
	wantError(t, remote.Push(t.Context(), "refs/heads/*", "", first), "not the full name")
	equal(t, hub.Git("rev-parse", topic), theirs)
	equal(t, runGit(t, r.Root(), "for-each-ref"), before)
}

func TestOneOfRacingPushesWins(t *testing.T) {
	hub, r, remote := onRunner(t)
	base, _ := head(t, r)
	// All have seen the ref missing before any may update it, so the server has to decide.
	var arrived, pushes sync.WaitGroup
	var seen atomic.Int32
	errs := make([]error, 3)
	arrived.Add(len(errs))
	hub.Observe(func(request fakegithub.Request) {
		if strings.HasSuffix(request.Path, "/git-receive-pack") && int(seen.Add(1)) <= len(errs) {
			arrived.Done()
			arrived.Wait()
		}
	})
	for i := range errs {
		pushes.Go(func() {
			errs[i] = remote.Push(t.Context(), RunRef("r"), "", commitOn(r, base, files{"b": fmt.Sprint(i)}))
		})
	}
	pushes.Wait()
	winner, _ := hub.File(RunRef("r"), "b")
	for i, err := range errs {
		if fmt.Sprint(i) == winner {
			ok(t, err)
		} else {
			wantKind(t, err, ErrMoved)
		}
	}
}

func TestPushOutlastsFaults(t *testing.T) {
	hub, r, remote := onRunner(t)
	tip, _ := head(t, r)
	from := ""
	for i, fault := range []fakegithub.Fault{{Status: 502}, {Status: 429}, {Status: 502, After: true}, {After: true}} {
		fault.Match = "POST .*git-receive-pack"
		hub.Inject(fault)
		tip = commitOn(r, tip, files{"b": fmt.Sprint(i)})
		ok(t, remote.Push(t.Context(), topic, from, tip))
		equal(t, hub.Git("rev-parse", topic), tip)
		from = tip
	}
	hub.RefusePush("Unable to determine if workflow can be created or updated due to timeout; `workflows` scope may be required.")
	tip = commitOn(r, tip, files{"b": "again"})
	ok(t, remote.Push(t.Context(), topic, from, tip))
	from = tip
	hub.Inject(fakegithub.Fault{Match: "git-receive-pack", Status: 503, Times: -1})
	wantKind(t, remote.Push(t.Context(), topic, from, commitOn(r, tip, files{"b": "last"})), errPassing, "503", "try again")
}

func TestRefusedPushesNameTheFix(t *testing.T) {
	hub, r, remote := onRunner(t)
	base, _ := head(t, r)
	work := commitOn(r, base, files{"b": "1"})
	hub.Configure(func(s *fakegithub.Settings) { s.Protected = []string{"trunk"} })
	wantKind(t, remote.Push(t.Context(), "refs/heads/trunk", base, work), ErrRejected, "GH006", "use another branch")
	wantKind(t, remote.Push(t.Context(), topic, "", commitOn(r, base, files{".github/workflows/ci.yml": "on: push"})), ErrRejected, "ci.yml", "App's token")
	hub.Push("ann", "pullwright", "In the way", files{"c": "1"})
	wantKind(t, remote.Push(t.Context(), topic, "", work), ErrRejected)
	hub.Configure(func(s *fakegithub.Settings) { s.Denied = []string{"contents: write"} })
	wantKind(t, remote.Push(t.Context(), topic, "", work), ErrDenied, "`contents: write`")
	hub.Configure(func(s *fakegithub.Settings) { s.TokenExpired = true })
	wantKind(t, remote.Push(t.Context(), topic, "", work), ErrDenied, "valid token")
	wantKind(t, errOf(must(r.Remote(t.Context(), hub.CloneURL, "")).Refs(t.Context())), ErrDenied, "valid token")

	empty := tempDir(t)
	runGit(t, empty, "init", "--bare")
	other := must(r.Remote(t.Context(), empty, ""))
	wantKind(t, other.Push(t.Context(), topic, "", work), ErrRejected, "--unshallow")
	wantKind(t, errOf(other.DefaultBranch(t.Context())), fs.ErrNotExist)
}

func TestRunMovesToAFreshShallowClone(t *testing.T) {
	hub, r, remote := onRunner(t)
	base, _ := head(t, r)
	work := commitOn(r, base, files{"b": "1"})
	record := must(r.SaveRun("r1", "", map[string][]byte{"run.json": []byte("{}")}, []string{work}, "Step"))
	ok(t, remote.Push(t.Context(), RunRef("r1"), "", record))
	ok(t, remote.Push(t.Context(), topic, "", work))
	hub.Push("ann", "trunk", "Four", files{"a": "4"})
	newest := hub.Push("ann", "trunk", "Five", files{"a": "5"}).Commit
	hub.Git("tag", "v1", base)

	r, remote = checkedOut(t, hub)
	users := func() string { return runGit(t, r.Root(), "for-each-ref", "refs/heads", "refs/remotes", "refs/tags") }
	before := users()
	equal(t, must(remote.DefaultBranch(t.Context())), "trunk")
	equalFiles(t, must(remote.Fetch(t.Context(), RunRef(""), topic, "refs/heads/absent")), files{RunRef("r1"): record, topic: work})
	ok(t, r.MoveRun("r1", "", record))
	wantKind(t, r.MoveRun("r1", "", work), fs.ErrExist)
	loaded, _, err := r.LoadRun("r1")
	ok(t, err)
	equal(t, loaded, record)
	equal(t, users(), before)
	equal(t, readLine(filepath.Join(r.GitDir(), "FETCH_HEAD")), "")
	fsck(t, r.Root())

	next := commitOn(r, work, files{"b": "2"})
	ok(t, remote.Push(t.Context(), topic, work, next))
	equal(t, must(r.IsAncestor(base, next)), true)
	equal(t, must(r.IsAncestor(next, work)), false)
	wantKind(t, errOf(r.IsAncestor(base, newest)), fs.ErrNotExist, "shallow")
	ok(t, remote.Deepen(t.Context()))
	equal(t, must(r.IsAncestor(base, newest)), true)
	equal(t, users(), before)
	fsck(t, r.Root())
}

func TestFetchFollowsTheRemote(t *testing.T) {
	hub, r, remote := onRunner(t)
	old := hub.Git("rev-parse", "trunk~2")
	ok(t, remote.FetchCommit(t.Context(), old))
	equal(t, runGit(t, r.Root(), "log", "--format=%s", old), "Start")
	wantKind(t, remote.FetchCommit(t.Context(), strings.Repeat("1", 40)), fs.ErrNotExist)

	const odd = "feat/#12-größe(x)"
	hub.Inject(fakegithub.Fault{Match: "git-upload-pack", Status: 500})
	for _, branch := range []string{odd, "feat", odd} { // each clashes with the one before
		commit := hub.Push("ann", branch, "Work", files{"c": branch}).Commit
		equalFiles(t, must(remote.Fetch(t.Context(), "refs/heads/"+branch)), files{"refs/heads/" + branch: commit})
		hub.DeleteBranch("ann", branch)
	}
	fork := hub.Issue(hub.OpenForkPull("eve", "topic", "Fork", files{"d": "1"}).Number).HeadCommit
	equalFiles(t, must(remote.Fetch(t.Context(), "refs/pull/1/head", "refs/heads/topic")), files{"refs/pull/1/head": fork})
	wantError(t, errOf(remote.Fetch(t.Context(), "refs/heads/a:refs/heads/b")), "not the full name")
	fsck(t, r.Root())
}

func TestIsAncestorAgreesWithGit(t *testing.T) {
	r := open(t, newRepo(t, files{"a": "1"}))
	first, tree := head(t, r)
	commits := []string{first}
	for i, parents := range [][]int{{0}, {0}, {1}, {2, 3}, {2}, {}, {5, 6}, {4}, {8, 1}} {
		var ids []string
		for _, parent := range parents {
			ids = append(ids, commits[parent])
		}
		commits = append(commits, must(r.commit(tree, ids, fmt.Sprint(i), noon.Add(-time.Duration(i)*time.Hour))))
	}
	for _, commit := range commits {
		history := runGit(t, r.Root(), "rev-list", commit)
		for _, ancestor := range commits {
			equal(t, must(r.IsAncestor(ancestor, commit)), strings.Contains(history, ancestor))
		}
	}
}

func TestTokenStaysSecret(t *testing.T) {
	hub, r, _ := onRunner(t)
	spill := tempDir(t)
	runGit(t, r.Root(), "config", "credential.helper", "store --file "+filepath.ToSlash(spill)+"/credentials")
	runGit(t, r.Root(), "config", "http."+hub.URL+"/.extraheader", "AUTHORIZATION: basic c3RhbGU6c3RhbGU=")
	runGit(t, r.Root(), "config", "core.hooksPath", spill)
	for _, hook := range []string{"pre-push", "reference-transaction"} {
		ok(t, os.WriteFile(filepath.Join(spill, hook), []byte("#!/bin/sh\nenv >'"+spill+"/env'\n"), 0o755))
	}
	t.Setenv("GIT_TRACE", filepath.Join(spill, "trace"))
	t.Setenv("GIT_DIR", spill)
	r = open(t, r.Root())
	remote := must(r.Remote(t.Context(), hub.CloneURL, fakegithub.Token))
	base, _ := head(t, r)
	ok(t, remote.Push(t.Context(), topic, "", base))
	equal(t, must(remote.Fetch(t.Context(), topic))[topic], base)
	equal(t, len(onDisk(t, spill)), 2)
	for path, content := range onDisk(t, r.GitDir()) {
		if strings.Contains(content, fakegithub.Token) {
			t.Errorf("%s holds the token", path)
		}
	}

	hub.Inject(fakegithub.Fault{Match: "info/refs", Status: 403, Header: files{"Content-Type": "text/plain"}, Body: "no " + fakegithub.Token})
	inURL := must(r.Remote(t.Context(), strings.Replace(hub.CloneURL, "//", "//x:"+fakegithub.Token+"@", 1), ""))
	wantKind(t, errOf(inURL.Refs(t.Context())), ErrDenied, "of "+hub.CloneURL, "no ***")
	equal(t, len(must(inURL.Refs(t.Context()))), 2)

	moved := httptest.NewServer(http.RedirectHandler(hub.CloneURL+"/info/refs?service=git-upload-pack", http.StatusFound))
	defer moved.Close()
	seen := len(hub.Requests())
	wantKind(t, errOf(must(r.Remote(t.Context(), moved.URL+"/octo/demo.git", fakegithub.Token)).Refs(t.Context())), ErrDenied)
	equal(t, len(hub.Requests()) > seen, true)
	for _, request := range hub.Requests()[seen:] {
		equal(t, request.Authorized, false)
	}
}
