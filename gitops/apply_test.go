package gitops

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs"
)

// commitOf commits exactly these files, beside the checkout. A name that ends in ".sh" is executable.
func commitOf(r *Repo, parent string, contents files) string {
	changes := writes(contents)
	for i, change := range changes {
		if strings.HasSuffix(change.Path, ".sh") {
			changes[i].Mode = repofs.Executable
		}
	}
	return must(r.Commit(must(must(r.Snapshot("")).With(changes)), parent, "Change", noon))
}

// rewrite makes the work tree hold exactly these files.
func rewrite(t testing.TB, dir string, contents files) {
	for _, entry := range must(os.ReadDir(dir)) {
		if entry.Name() != ".git" {
			ok(t, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	put(t, dir, contents)
}

func TestApply(t *testing.T) {
	const five, first, last, both = "1\n2\n3\n4\n5\n", "one\n2\n3\n4\n5\n", "1\n2\n3\n4\nfive\n", "one\n2\n3\n4\nfive\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, c := range map[string]struct {
		config                           string
		base, earlier, head, yours, want files
		conflict                         string
	}{
		"edits merge":          {base: files{"a": five}, head: files{"a": first}, yours: files{"a": last}, want: files{"a": both}},
		"no final newline":     {base: files{"a": five}, head: files{"a": first}, yours: files{"a": five + "6"}, want: files{"a": first + "6"}},
		"one conflict is all":  {base: files{"a": five}, head: files{"a": first, "b": "new"}, yours: files{"a": "uno\n2\n3\n4\n5\n"}, conflict: "a: you and the run changed"},
		"autocrlf":             {config: "core.autocrlf=true", base: files{"a": five}, head: files{"a": first, "b": "new\n"}, yours: files{"a": crlf(last)}, want: files{"a": crlf(both), "b": "new\r\n"}},
		"LF under autocrlf":    {config: "core.autocrlf=true", base: files{"a": five}, head: files{"a": first}, yours: files{"a": last}, want: files{"a": both}},
		"mixed line ends stay": {config: "core.autocrlf=input", base: files{"a": five}, head: files{"a": first}, yours: files{"a": crlf(five) + "6\n"}, want: files{"a": crlf(first) + "6\n"}},
		"CRLF is no edit":      {config: "core.autocrlf=input", base: files{"a": five}, head: files{}, yours: files{"a": crlf(five)}, want: files{}},
		"CRLF is an edit":      {base: files{"a": five}, head: files{}, yours: files{"a": crlf(five)}, conflict: "a: you changed it, and the run deletes it"},
		"a filter": {
			config: "filter.up.smudge=tr a-z A-Z", base: files{".gitattributes": "a filter=up", "a": five}, head: files{".gitattributes": "a filter=up", "a": first},
			yours: files{".gitattributes": "a filter=up", "a": last}, want: files{".gitattributes": "a filter=up", "a": "ONE\n2\n3\n4\nfive\n"},
		},
		"an untracked file":      {head: files{"a": five}, yours: files{"a": ""}, conflict: "a: the run adds it, and you have another"},
		"the same new file":      {head: files{"a": five}, yours: files{"a": five}, want: files{"a": five}},
		"you deleted it":         {base: files{"a": five}, head: files{"a": first}, conflict: "a: the run changes it, and it is not among"},
		"binary":                 {base: files{"a": "\x00" + five}, head: files{"a": "\x00" + first}, yours: files{"a": "\x00" + five}, want: files{"a": "\x00" + first}},
		"binary on both sides":   {base: files{"a": "\x00" + five}, head: files{"a": "\x00" + first}, yours: files{"a": "\x00" + last}, conflict: "a: you and the run both changed it"},
		"edits follow a rename":  {base: files{"a": five}, head: files{"d/b": first, "c": "other\n"}, yours: files{"a": last}, want: files{"d/b": both, "c": "other\n"}},
		"a rename's conflict":    {base: files{"a": five}, head: files{"b": first}, yours: files{"a": "uno\n2\n3\n4\n5\n"}, conflict: "a: the run renames it to b"},
		"links":                  {base: files{"a": "-> x", "b": "file"}, head: files{"a": "-> y", "b": "-> z"}, yours: files{"a": "-> x", "b": "file"}, want: files{"a": "-> y", "b": "-> z"}},
		"links as files":         {config: "core.symlinks=false", base: files{"a": "-> x"}, head: files{"a": "-> y"}, yours: files{"a": "x"}, want: files{"a": "y"}},
		"a link for the file":    {base: files{"a": five}, head: files{"a": first}, yours: files{"a": "-> b", "b": five}, conflict: "a: you and the run both"},
		"a link for the folder":  {head: files{"d/a": five}, yours: files{"d": "-> e", "e/b": five}, conflict: "d/a: the run adds it, and your d is in the way"},
		"another repository":     {head: files{"d/a": five}, yours: files{"d/.git": "gitdir: x"}, conflict: "d/a: the run adds it, and your d is in the way"},
		"file and folder swap":   {base: files{"a": five, "d/e/b": "b"}, head: files{"a/a": first, "d": "d"}, yours: files{"a": last, "d/e/b": "b"}, want: files{"a/a": both, "d": "d"}},
		"your file in a folder":  {base: files{"d/b": "b"}, head: files{"d": "d"}, yours: files{"d/b": "b", "d/mine": ""}, conflict: "d: the run adds it, and your d/mine is in the way"},
		"a revision replaces":    {base: files{"a": five}, earlier: files{"a": first, "b": "b"}, head: files{"a": "I\n2\n3\n4\n5\n"}, yours: files{"a": both, "b": "b"}, want: files{"a": "I\n2\n3\n4\nfive\n"}},
		"a revision takes back":  {base: files{"a": five}, earlier: files{"a": first}, head: files{"a": five}, yours: files{"a": both}, want: files{"a": last}},
		"an earlier one, undone": {base: files{"a": five}, earlier: files{"a": first, "b": "b"}, head: files{"a": both, "b": "b"}, yours: files{"a": five}, want: files{"a": both, "b": "b"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := newRepo(t)
			if key, value, set := strings.Cut(c.config, "="); set {
				runGit(t, dir, "config", key, value)
			}
			put(t, dir, c.yours)
			r := open(t, dir)
			base := commitOf(r, "", c.base)
			var earlier []string
			if c.earlier != nil {
				earlier = append(earlier, commitOf(r, base, c.earlier))
			}
			_, conflicts, err := r.Apply(t.Context(), base, commitOf(r, base, c.head), earlier...)
			ok(t, err)
			if c.conflict == "" {
				equal(t, len(conflicts), 0)
				equalFiles(t, onDisk(t, dir), c.want)
				return
			}
			if len(conflicts) != 1 || !strings.HasPrefix(conflicts[0].Path+": "+conflicts[0].Reason, c.conflict) {
				t.Errorf("got the conflicts %q, want %q", conflicts, c.conflict)
			}
			equalFiles(t, onDisk(t, dir), c.yours)
		})
	}
}

func TestApplyKeepsModes(t *testing.T) {
	dir := newRepo(t, files{"private": "1\n", "tool": "1\n", "yours": "1\n", "gone/deep/a": "a\n"})
	ok(t, os.Chmod(filepath.Join(dir, "private"), 0o400))
	ok(t, os.Chmod(filepath.Join(dir, "tool"), 0o660))
	ok(t, os.Chmod(filepath.Join(dir, "yours"), 0o755))
	r := open(t, dir)
	base, tree := head(t, r)
	tree = must(tree.With(append(writes(files{"private": "2\n", "yours": "2\n"}), repofs.Change{Path: "gone/deep/a", Delete: true},
		repofs.Change{Path: "tool", Data: []byte("1\n"), Mode: repofs.Executable}, repofs.Change{Path: "new", Mode: repofs.Executable})))
	applied, _, err := r.Apply(t.Context(), base, must(r.Commit(tree, base, "Change", noon)))
	ok(t, err)
	equal(t, fmt.Sprint(applied), "[{gone/deep/a deleted} {new added} {private modified} {tool modified} {yours modified}]")
	for name, want := range map[string]os.FileMode{"private": 0o400, "tool": 0o770, "yours": 0o755} {
		equal(t, must(os.Stat(filepath.Join(dir, name))).Mode(), want)
	}
	equal(t, must(os.Stat(filepath.Join(dir, "new"))).Mode()&0o100, 0o100)
	equal(t, isDir(filepath.Join(dir, "gone")), false)
}

// A fetched record can name any tree.
func TestApplyRefusesPathsAndSubmodules(t *testing.T) {
	dir := newRepo(t, files{"a": "a\n"})
	r := open(t, dir)
	base, _ := head(t, r)
	commitWith := func(entry string) string {
		return runGit(t, dir, "commit-tree", "-m", "Change", pipeGit(t, dir, entry+"\n", "mktree"))
	}
	for _, name := range []string{".git", ".GIT", ".."} {
		_, _, err := r.Apply(t.Context(), base, commitWith("040000 tree "+runGit(t, dir, "rev-parse", "HEAD^{tree}")+"\t"+name))
		wantError(t, err, "unsafe path")
	}
	_, conflicts, err := r.Apply(t.Context(), base, commitWith("160000 commit "+base+"\tlib"))
	ok(t, err)
	equal(t, fmt.Sprint(conflicts), "[{lib it is a submodule, which only `git merge` can move}]")
	equal(t, fmt.Sprint(slices.Sorted(maps.Keys(onDisk(t, dir)))), "[a]")
	_, _, err = open(t, clone(t, dir, "--bare")).Apply(t.Context(), base, base)
	wantError(t, err, "bare")
}

func TestWorkTreeSnapshot(t *testing.T) {
	dir := newRepo(t, files{".gitignore": "*.log\n", "forced.log": "old\n", "changed": "old\n", "deleted": "old\n"})
	runGit(t, dir, "config", "core.autocrlf", "input")
	runGit(t, dir, "config", "core.safecrlf", "true")
	put(t, dir, files{"staged": "staged\n"})
	runGit(t, dir, "add", "staged")
	rewrite(t, dir, files{".gitignore": "*.log\n", "forced.log": "new\n", "secret.log": "x", "changed": "new\r\n", "staged": "later\n", "d/link": "-> x"})
	index := string(must(os.ReadFile(filepath.Join(dir, ".git", "index"))))
	r := open(t, dir)
	want := files{".gitignore": "*.log\n", "forced.log": "new\n", "changed": "new\n", "staged": "later\n", "d/link": "-> x"}
	equal(t, must(r.WorkTree(t.Context())).Hash(), snapshotOf(r, want).Hash())
	equal(t, string(must(os.ReadFile(filepath.Join(dir, ".git", "index")))), index)

	linked := filepath.Join(tempDir(t), "linked")
	runGit(t, dir, "worktree", "add", "-q", linked)
	equal(t, must(open(t, linked).WorkTree(t.Context())).Hash(), runGit(t, dir, "rev-parse", "HEAD^{tree}"))
}

func TestDeleteOnlyWhatWasSeen(t *testing.T) {
	origin := newRepo(t, files{"a": "1"})
	r := open(t, clone(t, origin))
	base, _ := head(t, r)
	tip := newBranch(t, r, "work", files{"a": "2"})
	remote := must(r.Remote(t.Context(), origin, ""))
	ok(t, remote.Push(t.Context(), "refs/heads/work", "", tip))
	for _, stale := range []string{base, "", strings.Repeat("0", 40)} {
		if r.DeleteBranch(t.Context(), "work", stale) == nil || remote.Delete(t.Context(), "refs/heads/work", stale) == nil {
			t.Errorf("a branch at %s was deleted as if at %q", tip, stale)
		}
	}
	wantError(t, r.DeleteBranch(t.Context(), "main", base), "checked out")
	ok(t, r.DeleteBranch(t.Context(), "work", tip))
	for range 2 {
		ok(t, remote.Delete(t.Context(), "refs/heads/work", tip))
	}
	equal(t, runGit(t, r.Root(), "branch", "--list", "work")+runGit(t, origin, "branch", "--list", "work"), "")
}
