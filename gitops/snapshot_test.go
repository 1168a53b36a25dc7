package gitops

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs"
)

// contentsOf is the inverse of snapshotOf.
func contentsOf(s *Snapshot) files {
	contents := files{}
	for _, entry := range must(s.Files()) {
		contents[entry.Path] = string(must(s.Read(entry.Path)))
		if entry.Mode == repofs.Symlink {
			contents[entry.Path] = "-> " + contents[entry.Path]
		}
	}
	return contents
}

// variedRepo has every kind of entry.
func variedRepo(t *testing.T) *Repo {
	dir := newRepo(t, files{"a.txt": "1", "a/b": "2", "a-b": "", "run.sh": "3", "link": "-> a", "café": "4", `odd\name`: "5"})
	runGit(t, dir, "update-index", "--chmod=+x", "run.sh")
	runGit(t, dir, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",module")
	runGit(t, dir, "commit", "-qm", "More")
	return open(t, dir)
}

func TestReading(t *testing.T) {
	r := variedRepo(t)
	_, tree := head(t, r)
	equal(t, tree.Hash(), runGit(t, r.Root(), "rev-parse", "HEAD^{tree}"))
	for range 2 { // before and after listing
		equal(t, string(must(tree.Read("a/b"))), "2")
		equal(t, string(must(tree.Read("link"))), "a")
		equal(t, errors.Is(errOf(tree.Read("module")), fs.ErrInvalid), true)
		for _, path := range []string{"", ".", "a", "a/", "/a/b", "a/../a.txt", "link/b", "a.txt/x", "module/x", "nope"} {
			_, found := tree.Stat(path)
			if found || !errors.Is(errOf(tree.Read(path)), fs.ErrNotExist) {
				t.Errorf("%q is taken for a file", path)
			}
		}
		var listing string
		for _, entry := range must(tree.Files()) {
			listing += fmt.Sprintf("%o %s\t%s\x00", entry.Mode, entry.Hash, entry.Path)
		}
		equal(t, listing, strings.NewReplacer(" blob", "", " commit", "").Replace(runGit(t, r.Root(), "ls-tree", "-rz", "HEAD")))
	}
	ok(t, r.Close())
	wantError(t, errOf(tree.Read("a/b")), "closed")
}

func TestOnlyTheFoldersOnThePathAreRead(t *testing.T) {
	dir := newRepo(t, files{"a/x": "1", "b/y": "2"})
	lost := runGit(t, dir, "rev-parse", "HEAD:b")
	ok(t, os.Remove(filepath.Join(dir, ".git/objects", lost[:2], lost[2:])))
	_, tree := head(t, open(t, dir))
	equal(t, string(must(tree.Read("a/x"))), "1")
	equal(t, len(must(tree.Diff(must(tree.With(writes(files{"a/x": "3"})))))), 1)
	wantError(t, errOf(tree.Files()), lost)
}

func TestConcurrentReadsOfEveryPackKind(t *testing.T) {
	want, text := files{}, ""
	for i := range 60 {
		text += strings.Repeat(fmt.Sprintln("line", i), 80) // each file is a delta of the next
		want[fmt.Sprintf("d%d/f%d", i%7, i)] = text
	}
	dir := newRepo(t, want)
	prefix := filepath.Join(".git", "objects", "pack", "any-name")
	list := runGit(t, dir, "rev-list", "--objects", "HEAD") + "\n"
	for _, option := range []string{"--delta-base-offset", "--no-delta-base-offset", "--index-version=2,100"} {
		r := open(t, dir) // the objects move while it is open
		old := must(filepath.Glob(filepath.Join(dir, prefix+"*")))
		pipeGit(t, dir, list, "pack-objects", "-q", "--no-reuse-delta", option, prefix+option)
		runGit(t, dir, "prune-packed")
		for _, file := range old {
			ok(t, os.Remove(file))
		}
		for _, r := range []*Repo{r, open(t, dir)} {
			_, tree := head(t, r)
			var readers sync.WaitGroup
			for range 8 {
				readers.Go(func() {
					for path, content := range want {
						data, err := tree.Read(path)
						if err != nil || string(data) != content {
							t.Errorf("%s: %s is misread: %v", option, path, err)
						}
						clear(data) // the caller owns the bytes
					}
				})
			}
			readers.Wait()
		}
	}
}

func TestWithRefuses(t *testing.T) {
	r := variedRepo(t)
	_, tree := head(t, r)
	stored := runGit(t, r.Root(), "count-objects")
	refuse := func(want string, change repofs.Change) {
		t.Helper()
		wantError(t, errOf(tree.With(append(writes(files{"0/fine": "fine"}), change))), want)
	}
	for want, paths := range map[string][]string{
		"plain path":      {"", ".", "..", "../x", "a/../x", "/x", "a//x", "./x", "x/", "x\x00"},
		"off limits":      {".git", ".git/config", "a/.GIT/x", ".git./x", ".git /x", "GIT~1/x", ".g\u200cit/x", ".git::$INDEX_ALLOCATION/x", `a\.git\x`},
		"forward slashes": {`a\x`, "C:/x"},
		"unprintable":     {"x\n", "\xff", "x\u202e"},
		"longer than":     {strings.Repeat("x", 256), strings.Repeat("x/", 3000) + "x"},
		"is a folder":     {"a"},
		"is a file":       {"a.txt/x", "0/fine/x"},
		"is a link":       {"link", "link/x"},
		"is a submodule":  {"module", "module/x"},
		"must be a file":  {".gitmodules/x"},
		"only by case":    {"A.txt", "A/x", "a/B", "0/FINE", "cafe\u0301", "CAFÉ"},
	} {
		for _, path := range paths {
			refuse(want, repofs.Change{Path: path})
		}
	}
	refuse("does not exist", repofs.Change{Path: "a/nope", Delete: true})
	refuse("is a folder", repofs.Change{Path: "a", Delete: true})
	refuse("is a submodule", repofs.Change{Path: "module", Delete: true})
	refuse("mode", repofs.Change{Path: "x", Mode: repofs.Submodule})
	refuse("link", repofs.Change{Path: "x", Mode: repofs.Symlink})
	refuse("link", repofs.Change{Path: ".gitmodules", Mode: repofs.Symlink, Data: []byte("x")})
	equal(t, runGit(t, r.Root(), "count-objects"), stored)
}

func TestWith(t *testing.T) {
	r := variedRepo(t)
	base, tree := head(t, r)
	changed := must(tree.With([]repofs.Change{
		{Path: "a", Data: []byte("was a folder")}, {Path: "a/b", Delete: true},
		{Path: "A.txt", Data: []byte("1")}, {Path: "a.txt", Delete: true},
		{Path: "a-b/c", Mode: repofs.Executable}, {Path: "a-b", Delete: true},
		{Path: "brief"}, {Path: "brief", Delete: true},
		{Path: "run.sh", Delete: true}, {Path: "run.sh", Data: []byte("still executable")},
		{Path: `odd\name`, Data: []byte("6")},
	}))
	ok(t, r.MoveBranch("x", "", must(r.Commit(changed, base, "m", noon))))
	var listing []string
	for _, entry := range must(changed.Files()) {
		listing = append(listing, fmt.Sprintf("%o %s", entry.Mode, entry.Path))
	}
	equal(t, strings.Join(listing, ", "), `100644 A.txt, 100644 a, 100755 a-b/c, 100644 café, 120000 link, 160000 module, 100644 odd\name, 100755 run.sh`)
	equal(t, string(must(tree.Read("a/b"))), "2")
	fsck(t, r.Root())
}

// randomFiles draws from few names and lines, so that two draws overlap and clash.
func randomFiles(random *rand.Rand) files {
	names, lines := []string{"a", "a.b", "a0", "é x", `q"`}, []string{"a\n", "b\n", "c\r\n", "\n", "-- x\n", "\xff\n", "é\n", "end"}
	contents := files{}
draw:
	for range random.IntN(10) {
		path := names[random.IntN(len(names))]
		for range random.IntN(3) {
			path += "/" + names[random.IntN(2)]
		}
		for other := range contents {
			if strings.HasPrefix(other, path+"/") || strings.HasPrefix(path, other+"/") {
				continue draw
			}
		}
		contents[path] = ""
		for range random.IntN(30) {
			contents[path] += lines[random.IntN(len(lines))]
		}
		if random.IntN(8) == 0 {
			contents[path] = "-> " + names[random.IntN(len(names))]
		}
	}
	return contents
}

// TestRandomHistories checks With, Diff and Sync at once: git applies each patch to its index,
// and must arrive at the same tree.
func TestRandomHistories(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := open(t, newRepo(t))
	scratch, tree := must(r.Scratch(tempDir(t))), snapshotOf(r, nil)
	for range 100 {
		want := randomFiles(random)
		var changes []repofs.Change
		for _, entry := range must(tree.Files()) {
			changes = append(changes, repofs.Change{Path: entry.Path, Delete: true})
		}
		for _, change := range writes(want) {
			if change.Mode == 0 {
				change.Mode = []repofs.Mode{repofs.Regular, repofs.Executable}[len(change.Data)%2]
			}
			changes = append(changes, change)
		}
		next := must(tree.With(changes))
		equalFiles(t, contentsOf(next), want)
		patch := ""
		for _, diff := range must(tree.Diff(next)) {
			patch += diff.Patch
		}
		if patch != "" {
			pipeGit(t, r.Root(), patch, "apply", "--cached", "--whitespace=nowarn")
		}
		equal(t, runGit(t, r.Root(), "write-tree"), next.Hash())
		ok(t, scratch.Sync(next))
		equalFiles(t, onDisk(t, scratch.Dir()), want)
		if tree = next; t.Failed() {
			t.Fatalf("after this patch:\n%s", patch)
		}
	}
	fsck(t, r.Root())
}

func TestDiff(t *testing.T) {
	r := open(t, newRepo(t))
	lines := "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n"
	from := snapshotOf(r, files{"d/edit": lines, "gone": "x\ny", "image": "\x001", "same": "s"})
	to := snapshotOf(r, files{"d/edit": "0\n" + strings.Replace(lines, "11", "eleven", 1), "new": "x\n", "image": "\x002", "same": "s"})
	var summary, patch string
	for _, d := range must(from.Diff(to)) {
		summary += fmt.Sprintf("%s %s +%d -%d; ", d.Path, d.Status, d.Added, d.Removed)
		patch += d.Patch
	}
	equal(t, summary, "d/edit modified +2 -1; gone deleted +0 -2; image modified +0 -0; new added +1 -0; ")
	equal(t, patch, runGit(t, r.Root(), "diff", "--no-renames", from.Hash(), to.Hash())+"\n")
	equal(t, len(must(to.Diff(to))), 0)
}

func TestIgnoredAgreesWithGit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	patterns := strings.Split(`a|b|/a|a/|/b/|*.c|a/b|a/*|a/**|**/b|a/**/x.c|**|*|*/|**/|a/**/|?|[!a]|[a-b]/x.c|[[:digit:]]|{a,b}|\#|#|a  |a\ |x**c|*/b|[`, "|")
	names := []string{"a", "b", "x.c", "1", "{a,b}", "#", "a "}
	var paths []string
	for _, prefix := range []string{"", "a/", "b/", "a/b/", "a/a/b/"} {
		for _, name := range names {
			paths = append(paths, prefix+name)
		}
	}
	// Each case has a folder of its own, so that one call of git judges them all. Its inner
	// .gitignore is in a folder that no path names, since git would see that folder on the disk.
	rules, asked := files{}, []string{}
	for i := range 200 {
		for _, dir := range []string{fmt.Sprintf("%d/", i), fmt.Sprintf("%d/in/", i)} {
			for range 1 + random.IntN(3) {
				rules[dir+".gitignore"] += []string{"", "", "!"}[random.IntN(3)] + patterns[random.IntN(len(patterns))] + "\n"
			}
			for _, path := range paths {
				asked = append(asked, dir+path)
			}
		}
	}
	dir := newRepo(t)
	put(t, dir, rules)
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(pipeGit(t, dir, strings.Join(asked, "\x00"), "check-ignore", "-z", "--stdin"), "\x00") {
		ignored[path] = true
	}
	tree := snapshotOf(open(t, dir), rules)
	for _, path := range asked {
		if top, _, _ := strings.Cut(path, "/"); tree.Ignored(path) != ignored[path] {
			t.Fatalf("%q: git says %v, with %q and in/ %q", path, ignored[path], rules[top+"/.gitignore"], rules[top+"/in/.gitignore"])
		}
	}
}
