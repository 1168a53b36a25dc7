package borrow

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

// otherVenv finds the environment of a folder that has none under a usual name: one under any other name, or the one
// that Poetry, Pipenv or uv keeps elsewhere. It returns "" if there is none.
func (l *lender) otherVenv(dir string) string {
	// These tools run outside the sandbox, and would start the interpreter of an environment that the repository tracks.
	if l.origin == "" || l.repo.Has(dir, VenvNames[0]) || len(l.repo.Under(path.Join(dir, VenvNames[0]))) > 0 {
		return ""
	}
	var places []string
	switch folder := filepath.Join(l.origin, dir); {
	case l.repo.Has(dir, "poetry.lock") || strings.Contains(l.repo.Text(dir, "pyproject.toml"), "[tool.poetry"):
		places = append(places, ask(folder, "poetry", "env", "info", "--path", "--no-plugins", "--no-interaction"))
	case l.repo.Has(dir, "Pipfile"):
		places = append(places, ask(folder, "pipenv", "--venv"))
	case l.repo.Has(dir, "uv.lock"):
		places = append(places, os.Getenv("UV_PROJECT_ENVIRONMENT"))
	}
	if os.Getenv("VIRTUAL_ENV") == "" {
		for _, config := range glob(filepath.Join(l.origin, dir), "*/pyvenv.cfg") {
			if source, ok := l.installed(path.Join(dir, filepath.Base(filepath.Dir(config)))); ok {
				places = append(places, source)
			}
		}
	}
	for _, place := range places {
		if filepath.IsAbs(place) && isVenv(place) {
			return place
		}
	}
	return ""
}

// ask returns the line that a package manager prints, or "" if it is not installed or fails.
func ask(dir string, args ...string) string {
	result, err := proc.Run(context.Background(), proc.Cmd{Args: args, Dir: dir, Env: append(os.Environ(), "PIPENV_DONT_LOAD_ENV=1"), Timeout: 30 * time.Second})
	if err != nil || result.ExitCode != 0 {
		return ""
	}
	return strings.TrimSpace(result.Stdout)
}

// gems lends what Bundler has installed into the project.
func (l *lender) gems(dir string) error {
	source, ok := l.installed(path.Join(dir, "vendor/bundle"))
	if !ok || !l.repo.Has(dir, "Gemfile") {
		return nil
	}
	l.ReadOnly = append(l.ReadOnly, source)
	// The user's own settings may hold the passwords of gem servers.
	config := path.Join(dir, ".bundle", "config")
	if err := l.link(source, path.Join(dir, "vendor/bundle")); err != nil || l.repo.Has(".", config) {
		return err
	}
	if err := l.scratch.MkdirAll(path.Dir(config), 0o755); err != nil {
		return err
	}
	return l.scratch.WriteFile(config, []byte("---\nBUNDLE_PATH: \"vendor/bundle\"\n"), 0o644)
}

// Granted puts into scratch each granted file or folder of the user's work tree that the repository does not track,
// such as an ignored .env, as a link to it.
func Granted(repo *workspace.Repo, origin, scratch string, grants []string) error {
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return err
	}
	defer root.Close()
	l := &lender{repo: repo, scratch: root, mover: newMover(origin, scratch)}
	for _, grant := range grants {
		folder, _ := filepath.EvalSymlinks(filepath.Dir(grant)) // as the work tree's path has no link
		name, err := filepath.Rel(origin, filepath.Join(folder, filepath.Base(grant)))
		if err != nil || !filepath.IsLocal(name) || name == "." || strings.HasPrefix(name+"/", ".git/") {
			continue
		}
		if source, ok := l.installed(filepath.ToSlash(name)); ok {
			if err := l.link(source, filepath.ToSlash(name)); err != nil {
				return err
			}
		}
	}
	return nil
}
