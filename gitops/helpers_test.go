package gitops

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/repofs"
)

type files = map[string]string

var noon = time.Date(2025, 1, 2, 12, 0, 0, 0, time.UTC)

// TestMain hides the developer's Git settings from the tests.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") || name == "EMAIL" || name == "XDG_CONFIG_HOME" {
			os.Unsetenv(name)
		}
	}
	home := must(os.MkdirTemp("", "gitops-home"))
	defer os.RemoveAll(home)
	os.Setenv("HOME", home)
	os.Setenv("USERPROFILE", home)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errOf[T any](_ T, err error) error { return err }

func wantError(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one with %q", err, word)
		}
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func equalFiles(t testing.TB, got, want files) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// tryGit runs the real git, which is the judge in these tests.
func tryGit(t testing.TB, dir, stdin string, args ...string) (string, error) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	cmd := exec.Command("git", append([]string{"-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "gc.auto=0"}, args...)...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return strings.TrimSuffix(string(out), "\n"), err
}

func pipeGit(t testing.TB, dir, stdin string, args ...string) string {
	t.Helper()
	out, err := tryGit(t, dir, stdin, args...)
	if err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return out
}

func runGit(t testing.TB, dir string, args ...string) string {
	t.Helper()
	return pipeGit(t, dir, "", args...)
}

func fsck(t testing.TB, dir string) {
	t.Helper()
	for line := range strings.Lines(runGit(t, dir, "fsck", "--strict", "--no-dangling", "--no-progress")) {
		if !strings.HasPrefix(line, "notice:") {
			t.Errorf("git fsck: %s", line)
		}
	}
}

func tempDir(t testing.TB) string { return must(filepath.EvalSymlinks(t.TempDir())) }

// put writes files. A content that starts with "-> " makes a link.
func put(t testing.TB, dir string, contents files) {
	t.Helper()
	for name, content := range contents {
		path := filepath.Join(dir, name)
		ok(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			ok(t, os.Symlink(target, path))
		} else {
			ok(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

// onDisk is the inverse of put. It leaves out .git.
func onDisk(t testing.TB, dir string) files {
	t.Helper()
	found := files{}
	ok(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && path == ".git":
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			found[path] = "-> " + must(os.Readlink(filepath.Join(dir, path)))
		case !entry.IsDir():
			found[path] = string(must(os.ReadFile(filepath.Join(dir, path))))
		}
		return err
	}))
	return found
}

// newRepo makes a repository on main with a commit for each set of files.
func newRepo(t testing.TB, commits ...files) string {
	t.Helper()
	dir := tempDir(t)
	runGit(t, dir, "init", "-q", "-b", "main", "--template=")
	for _, contents := range commits {
		commitFiles(t, dir, contents)
	}
	return dir
}

func commitFiles(t testing.TB, dir string, contents files) {
	t.Helper()
	put(t, dir, contents)
	runGit(t, dir, "add", "-Af")
	runGit(t, dir, "commit", "-qm", "Work", "--allow-empty")
}

func clone(t testing.TB, from string, options ...string) string {
	t.Helper()
	dir := tempDir(t)
	runGit(t, dir, append(append([]string{"clone", "-q"}, options...), from, ".")...)
	return dir
}

func open(t testing.TB, dir string) *Repo {
	t.Helper()
	r, err := Open(dir)
	ok(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

func head(t testing.TB, r *Repo) (string, *Snapshot) {
	t.Helper()
	commit, _, err := r.Resolve("")
	ok(t, err)
	return commit, must(r.Snapshot(commit))
}

// writes is like put, for With.
func writes(contents files) []repofs.Change {
	var changes []repofs.Change
	for path, content := range contents {
		change := repofs.Change{Path: path, Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			change.Data, change.Mode = []byte(target), repofs.Symlink
		}
		changes = append(changes, change)
	}
	return changes
}

func snapshotOf(r *Repo, contents files) *Snapshot {
	return must(must(r.Snapshot("")).With(writes(contents)))
}

// newBranch does what a run does: it commits contents on top of HEAD to a new branch.
func newBranch(t testing.TB, r *Repo, name string, contents files) string {
	t.Helper()
	base, tree := head(t, r)
	commit := must(r.Commit(must(tree.With(writes(contents))), base, "Change", noon))
	ok(t, r.CheckBranch(name))
	ok(t, r.MoveBranch(name, "", commit))
	return commit
}
