package borrow

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// VenvNames are the folders in which a virtual environment is looked for, best first.
var VenvNames = []string{".venv", "venv", "env"}

func (l *lender) venvs(dir string) error {
	for _, name := range VenvNames {
		if source, ok := l.installed(path.Join(dir, name)); ok && isVenv(source) {
			return l.mirrorVenv(source, path.Join(dir, name))
		}
	}
	if source := l.otherVenv(dir); source != "" {
		return l.mirrorVenv(source, path.Join(dir, VenvNames[0]))
	}
	return nil
}

// activeVenv lends $VIRTUAL_ENV, unless the repository's root has an environment of its own.
func (l *lender) activeVenv() error {
	source := os.Getenv("VIRTUAL_ENV")
	taken := slices.ContainsFunc(VenvNames, func(name string) bool { return isVenv(filepath.Join(l.scratch.Name(), name)) })
	if _, err := l.scratch.Lstat(VenvNames[0]); err == nil || taken || !filepath.IsAbs(source) || !isVenv(source) {
		return nil //nolint:nilerr // the error says that the name is free
	}
	return l.mirrorVenv(source, VenvNames[0])
}

func isVenv(dir string) bool {
	_, config := os.Stat(filepath.Join(dir, "pyvenv.cfg"))
	_, interpreter := os.Stat(filepath.Join(dir, "bin", "python"))
	return config == nil && interpreter == nil
}

// mirrorVenv makes a virtual environment with the same interpreter and packages, whose launchers
// and editable installs lead to the scratch checkout.
func (l *lender) mirrorVenv(source, name string) error {
	interpreter, err := filepath.EvalSymlinks(filepath.Join(source, "bin", "python"))
	if err != nil {
		return err
	}
	l.ReadOnly = append(l.ReadOnly, source, interpreter)
	if lib := filepath.Join(filepath.Dir(filepath.Dir(interpreter)), "lib"); len(glob(lib, "python3*")) > 0 {
		l.ReadOnly = append(l.ReadOnly, lib)
	}
	own := newMover(source, filepath.Join(l.scratch.Name(), name))
	rewrite := func(s string) string { return l.move(own.move(s)) }
	if strings.HasPrefix(l.scratch.Name(), l.origin+string(filepath.Separator)) && l.origin != "" && l.move(source) != source {
		rewrite = l.move // the first result would be moved again
	}

	err = errors.Join(l.repoint(filepath.Join(source, "pyvenv.cfg"), path.Join(name, "pyvenv.cfg"), true, rewrite), l.link("lib", path.Join(name, "lib64")))
	for _, file := range glob(filepath.Join(source, "bin"), "*") {
		to := path.Join(name, "bin", filepath.Base(file))
		if resolved, _ := filepath.EvalSymlinks(file); resolved == interpreter {
			err = errors.Join(err, l.link(interpreter, to))
		} else {
			err = errors.Join(err, l.repoint(file, to, false, rewrite))
		}
	}
	for _, file := range glob(source, "lib/*/site-packages/*") {
		rel, _ := filepath.Rel(source, file)
		if to := path.Join(name, filepath.ToSlash(rel)); isPathFile(file) {
			err = errors.Join(err, l.repoint(file, to, true, rewrite))
		} else if filepath.Base(file) != "__pycache__" {
			err = errors.Join(err, l.mirrorPackage(file, to))
		}
	}
	return err
}

// mirrorPackage links a package, or the scratch checkout's own if `flit install --symlink` made it.
func (l *lender) mirrorPackage(source, name string) error {
	if target, err := os.Readlink(source); err == nil && l.move(target) != target {
		source = l.move(target)
	}
	return l.link(source, name)
}

// isPathFile knows the files through which setuptools, hatch, poetry, flit and pdm install editably.
func isPathFile(file string) bool {
	name := filepath.Base(file)
	return strings.HasSuffix(name, ".pth") || strings.HasSuffix(name, ".egg-link") ||
		strings.HasSuffix(name, ".py") && strings.HasPrefix(name, "_") && strings.Contains(name, "editable")
}

func glob(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // the folder's own name is no pattern
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

var finderMapping = lazy.MustCompile(`'\w+': '([^']+)'`)

// Editables lists the folders of scratch that take the place of origin's editable installs in the
// given site-packages folders.
func Editables(sites []string, origin, scratch string) []string {
	m := newMover(origin, scratch)
	var dirs []string
	for _, site := range sites {
		for _, file := range slices.DeleteFunc(glob(site, "*"), func(f string) bool { return !isPathFile(f) }) {
			data, _ := os.ReadFile(file) // Python cannot read it either
			for line := range strings.Lines(string(data)) {
				candidates := []string{strings.TrimSpace(line)}
				for _, mapped := range finderMapping.FindAllStringSubmatch(line, -1) {
					candidates = append(candidates, filepath.Dir(mapped[1]))
				}
				for _, dir := range candidates {
					if filepath.IsAbs(dir) && m.move(dir) != dir {
						dirs = append(dirs, m.move(dir))
					}
				}
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
