package gitops

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func newScratch(t *testing.T) (s *Scratch, sync func(files), at func(string) string) {
	r := open(t, newRepo(t))
	s = must(r.Scratch(filepath.Join(tempDir(t), "new", "scratch")))
	sync = func(contents files) {
		t.Helper()
		ok(t, s.Sync(snapshotOf(r, contents)))
	}
	return s, sync, func(path string) string { return filepath.Join(s.Dir(), path) }
}

func TestScratchHoldsEveryKindOfEntry(t *testing.T) {
	r := variedRepo(t)
	_, tree := head(t, r)
	s := must(r.Scratch(tempDir(t)))
	ok(t, s.Sync(tree))
	equalFiles(t, onDisk(t, s.Dir()), onDisk(t, r.Root()))
	equal(t, must(os.Stat(s.Dir()+"/run.sh")).Mode()&0o100, 0o100)
	equal(t, isDir(s.Dir()+"/module"), true)
	wantError(t, errOf(r.Scratch(r.Root())), "in use")
	wantError(t, errOf(r.Scratch(s.Dir())), "in use")
}

func TestSyncUndoesWhatAProgramDid(t *testing.T) {
	s, sync, at := newScratch(t)
	want := files{"edited": "1", "sly": "1", "deleted": "1", "locked": "1", "now-dir": "1", "dir/a": "1", "shut/a": "1", "same": "1"}
	sync(want)
	same, sly := must(os.Stat(at("same"))), must(os.Stat(at("sly")))
	for _, path := range []string{"deleted", "now-dir", "dir"} {
		ok(t, os.RemoveAll(at(path)))
	}
	put(t, s.Dir(), files{"edited": "2", "now-dir/x": "", "dir": "", "junk/ro/x": "", "shut/junk": ""})
	if runtime.GOOS == "linux" || runtime.GOOS == "darwin" {
		time.Sleep(20 * time.Millisecond) // past the tick of the file system's clock
		put(t, s.Dir(), files{"sly": "2"})
		ok(t, os.Chtimes(at("sly"), sly.ModTime(), sly.ModTime()))
	}
	for path, mode := range map[string]fs.FileMode{"locked": 0, "junk/ro": 0o500, "shut": 0} {
		ok(t, os.Chmod(at(path), mode))
	}
	sync(want)
	equalFiles(t, onDisk(t, s.Dir()), want)
	equal(t, must(os.Stat(at("locked"))).Mode(), same.Mode())
	equal(t, must(os.Stat(at("same"))).ModTime(), same.ModTime())

	ok(t, os.RemoveAll(s.Dir()))
	sync(want)
	equalFiles(t, onDisk(t, s.Dir()), want)
	ok(t, os.Chmod(at("shut"), 0))
	ok(t, s.Remove())
	ok(t, s.Remove())
	equal(t, isDir(s.Dir()), false)
}

func TestKeep(t *testing.T) {
	s, sync, at := newScratch(t)
	sync(files{"web/app.js": "1", "lock": "1", "old/a": "1"})
	put(t, s.Dir(), files{"web/node_modules/m/i.js": "m", ".venv": "-> /nowhere", "build/cache": "c", "made": "by setup", "lock": "2"})
	ok(t, s.Keep())
	put(t, s.Dir(), files{"web/node_modules/.cache": "later", "web/junk": ""})
	sync(files{"lock": "1", "build/tracked": "1", "made": "tracked"})
	want := files{"web/node_modules/m/i.js": "m", "web/node_modules/.cache": "later", ".venv": "-> /nowhere", "build/cache": "c"}
	equal(t, onDisk(t, s.Dir())["lock"]+onDisk(t, s.Dir())["made"]+onDisk(t, s.Dir())["build/tracked"], "1tracked1")
	sync(nil)
	equalFiles(t, onDisk(t, s.Dir()), want)
	equal(t, isDir(at("old")), false)
}

func TestKeepSeesAFileThatSetupMadeAtAFormerlyTrackedPath(t *testing.T) {
	s, sync, at := newScratch(t)
	sync(files{"gen": "1"})
	ok(t, os.Remove(at("gen")))
	sync(nil)
	put(t, s.Dir(), files{"gen": "by setup"})
	ok(t, s.Keep())
	sync(nil)
	equalFiles(t, onDisk(t, s.Dir()), files{"gen": "by setup"})
}

func TestScratchNeverGoesThroughLinks(t *testing.T) {
	outside, precious := tempDir(t), files{"a": "precious", "b": "precious"}
	put(t, outside, precious)
	s, sync, at := newScratch(t)
	want := files{"dir/a": "1", "gone/a": "1", "file": "1", "hard": "1", "inner/a": "1", "real/a": "real"}
	sync(want)
	for _, path := range []string{"dir", "gone", "file", "hard", "inner"} {
		ok(t, os.RemoveAll(at(path)))
	}
	put(t, s.Dir(), files{"dir": "-> " + outside, "gone": "-> " + outside, "junk/x": "-> " + outside, "file": "-> " + outside + "/a", "inner": "-> real"})
	ok(t, os.Link(outside+"/b", at("hard")))
	delete(want, "gone/a")
	sync(want)
	equalFiles(t, onDisk(t, s.Dir()), want)

	put(t, s.Dir(), files{"kept": "-> " + outside})
	ok(t, s.Keep())
	sync(files{"kept/a": "1"})
	equalFiles(t, onDisk(t, s.Dir()), files{"kept/a": "1"})

	for _, step := range []func(){func() { sync(want) }, func() { ok(t, s.Remove()) }} {
		ok(t, os.RemoveAll(s.Dir()))
		ok(t, os.Symlink(outside, s.Dir()))
		step()
	}
	equalFiles(t, onDisk(t, outside), precious)
}

func TestScratchRefusesUnsafeTrees(t *testing.T) {
	dir := newRepo(t, files{"config": "x"})
	r := open(t, dir)
	for _, name := range []string{"..", ".git", ".GIT"} {
		tree := pipeGit(t, dir, "040000 tree "+runGit(t, dir, "rev-parse", "HEAD^{tree}")+"\t"+name+"\n", "mktree")
		parent := tempDir(t)
		wantError(t, must(r.Scratch(parent+"/s")).Sync(must(r.Snapshot(runGit(t, dir, "commit-tree", "-m", "m", tree)))), "unsafe path")
		equalFiles(t, onDisk(t, parent), files{})
	}
}

func TestRewrittenFilesAreASecondNewer(t *testing.T) {
	_, sync, at := newScratch(t)
	var last time.Time
	for i := range 6 {
		sync(files{"d/m.py": strings.Repeat("x", i%2) + "1"})
		now := must(os.Stat(at("d/m.py"))).ModTime()
		if now.Sub(last) < time.Second {
			t.Errorf("version %d is dated %v after the one before", i, now.Sub(last))
		}
		switch last = now; i {
		case 2: // it is deleted, and comes back
			sync(nil)
		case 4: // a program dates it ahead
			last = now.Add(time.Hour)
			ok(t, os.Chtimes(at("d/m.py"), last, last))
		}
	}
}
