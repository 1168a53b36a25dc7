package borrow

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

func (l *lender) nodeModules(dir string) error {
	name := path.Join(dir, "node_modules")
	source, ok := l.installed(name)
	if !ok {
		return nil
	}
	l.ReadOnly = append(l.ReadOnly, source)
	return l.mirrorModules(source, name)
}

// mirrorModules makes a real folder of links, so that tools can write their caches into it.
func (l *lender) mirrorModules(source, name string) error {
	entries, err := os.ReadDir(source)
	for _, e := range entries {
		from, to := filepath.Join(source, e.Name()), path.Join(name, e.Name())
		switch {
		case slices.Contains([]string{".cache", ".tmp", ".vite", ".vite-temp", ".vitest"}, e.Name()):
		case e.Type()&fs.ModeSymlink != 0:
			err = errors.Join(err, l.mirrorLink(from, to))
		case e.IsDir() && (e.Name() == ".bin" || strings.HasPrefix(e.Name(), "@")):
			err = errors.Join(err, l.mirrorModules(from, to))
		case e.IsDir():
			err = errors.Join(err, l.link(from, to))
		default: // pnpm's launchers and state files hold absolute paths
			err = errors.Join(err, l.repoint(from, to, true, l.move))
		}
	}
	return err
}

// mirrorLink keeps a link that stays inside the repository, where it now leads to the scratch
// checkout's own files: that is how workspaces link their packages.
func (l *lender) mirrorLink(source, name string) error {
	target, err := os.Readlink(source)
	if err != nil {
		return err
	}
	if moved := l.move(target); moved != target || !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(path.Dir(name), target)) {
		return l.link(moved, name)
	}
	return l.link(source, name) // npm link; the user must grant the folder that it leads to
}

// LinkWorkspaces makes each Node package import its siblings from the scratch checkout, where they
// are not installed yet, or are installed as copies.
func LinkWorkspaces(repo *workspace.Repo, scratch string) error {
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return err
	}
	defer root.Close()
	l := &lender{repo: repo, scratch: root}
	for _, p := range repo.Projects {
		for _, q := range p.Needs {
			if p.Kind != workspace.Node || !filepath.IsLocal(q.Name) || !l.wantsSibling(p, q) {
				continue
			}
			name := path.Join(p.Dir, "node_modules", q.Name)
			if repo.Has(p.Dir, "node_modules") || len(repo.Under(name)) > 0 {
				continue
			}
			target, _ := filepath.Rel(path.Dir(name), q.Dir)
			if err := errors.Join(root.RemoveAll(name), l.link(target, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// wantsSibling is false where p asks for a published version of q, and has that installed.
func (l *lender) wantsSibling(p, q *workspace.Project) bool {
	if protocol, _, _ := strings.Cut(p.Node.Requires()[q.Name], ":"); slices.Contains([]string{"workspace", "file", "link", "portal"}, protocol) {
		return true
	}
	inWorkspace := slices.ContainsFunc(l.repo.Projects, func(r *workspace.Project) bool {
		return r.Kind == workspace.Node && r.Node.Workspaces != nil && workspace.Within(p.Dir, r.Dir) && workspace.Within(q.Dir, r.Dir)
	})
	return inWorkspace && !slices.ContainsFunc(workspace.Up(p.Dir), func(dir string) bool {
		_, err := l.scratch.Lstat(path.Join(dir, "node_modules", q.Name))
		return err == nil
	})
}
