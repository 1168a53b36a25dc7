// Package borrow lends the user's installed dependencies to a scratch checkout.
//
// Installed packages are linked, not copied. Whatever in them points back at the user's work tree
// is pointed at the scratch checkout, or tests would run the old code.
package borrow

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

// Loan is what commands need in order to use the borrowed dependencies.
type Loan struct {
	ReadOnly   []string // the user's folders that the links lead to
	PythonPath []string // folders of the scratch checkout that stand in for editable installs
}

type lender struct {
	Loan
	repo    *workspace.Repo
	scratch *os.Root // the repository's own links cannot lead a write outside it
	mover
}

// Dependencies mirrors every node_modules and virtual environment of origin in scratch.
// Origin may be "", which leaves only the active virtual environment.
func Dependencies(repo *workspace.Repo, origin, scratch string) (Loan, error) {
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return Loan{}, err
	}
	defer root.Close()
	l := &lender{repo: repo, scratch: root, mover: newMover(origin, scratch)}
	dirs := []string{"."}
	for _, p := range repo.Projects {
		dirs = append(dirs, workspace.Up(p.Dir)...)
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		err = errors.Join(err, l.nodeModules(dir), l.venvs(dir), l.gems(dir))
	}
	if err == nil {
		err = l.activeVenv()
	}
	return l.Loan, err
}

// installed returns the real place of a folder in the user's work tree. It refuses what the
// repository tracks: the scratch has that already, and a tracked link could lead anywhere.
func (l *lender) installed(name string) (string, bool) {
	if l.origin == "" || l.repo.Has(".", name) || len(l.repo.Under(name)) > 0 {
		return "", false
	}
	resolved, err := filepath.EvalSymlinks(filepath.Join(l.origin, name))
	return resolved, err == nil
}

func (l *lender) link(target, name string) error {
	if err := l.scratch.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if err := l.scratch.Symlink(target, name); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// maxScript is the size of the largest launcher or path file that is rewritten.
const maxScript = 1 << 20

// repoint copies a text file whose content rewrite changes, and links any other.
func (l *lender) repoint(source, name string, always bool, rewrite func(string) string) error {
	info, err := os.Stat(source)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxScript {
		return l.link(source, name)
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	changed := rewrite(string(data))
	if strings.ContainsRune(changed, 0) || changed == string(data) && !always {
		return l.link(source, name)
	}
	if err := l.scratch.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return l.scratch.WriteFile(name, []byte(changed), info.Mode().Perm())
}

// mover rewrites the paths below one folder as paths below another.
type mover struct {
	origin, to string
	pattern    *regexp.Regexp
}

func newMover(origin, to string) mover {
	if origin == "" {
		return mover{}
	}
	origin = filepath.Clean(origin)
	names := regexp.QuoteMeta(origin)
	if resolved, err := filepath.EvalSymlinks(origin); err == nil {
		names += "|" + regexp.QuoteMeta(resolved)
	}
	return mover{origin, to, regexp.MustCompile(`(?m)(^|[^\w./-]|file://)(?:` + names + `)([/\\'":;\r]|$)`)}
}

func (m mover) move(s string) string {
	if m.pattern == nil {
		return s
	}
	return m.pattern.ReplaceAllString(s, "${1}"+strings.ReplaceAll(m.to, "$", "$$")+"${2}")
}
