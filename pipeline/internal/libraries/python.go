package libraries

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// distribution is the name to install. People write "yaml" and mean PyYAML.
func distribution(r Rule) string {
	for _, name := range slices.Sorted(maps.Keys(pythonModules)) {
		if slices.Contains(pythonModules[name], r.Bare()) {
			return strings.ReplaceAll(name, "_", "-")
		}
	}
	return r.Bare()
}

func pythonSpec(r Rule) string { return strings.TrimSuffix(distribution(r)+">="+r.minimum(), ">=") }

// pythonTool is "uv", "poetry" or "pip", with the path of its lock file.
func (j *job) pythonTool() (tool, lock string) {
	project := read(j.tree, path.Join(j.project, "pyproject.toml"))
	if folder, ok := j.nearest("uv.lock"); ok && project != "" {
		return "uv", path.Join(folder, "uv.lock")
	}
	if j.has("poetry.lock") || strings.Contains(project, "[tool.poetry") {
		return "poetry", path.Join(j.project, "poetry.lock")
	}
	return "pip", ""
}

func addPython(ctx context.Context, j *job) error {
	tool, _ := j.pythonTool()
	if err := j.addable(tool); err != nil {
		return err
	}
	venv, err := j.venv(ctx)
	if err != nil {
		return err
	}
	switch tool {
	case "uv":
		err = j.run(ctx, append([]string{"uv", "add", "--no-sync"}, j.specs(pythonSpec)...)...)
	case "poetry":
		j.env = append(j.env, "POETRY_VIRTUALENVS_CREATE=false", "POETRY_KEYRING_ENABLED=false")
		err = j.run(ctx, append([]string{"poetry", "add", "--lock", "--no-interaction"}, j.specs(pythonSpec)...)...)
	}
	if err == nil {
		err = j.overlay(ctx, venv)
	}
	if err != nil || tool != "pip" {
		return err
	}
	return j.declare(venv)
}

// addable turns down the projects whose dependencies would be left in disorder.
func (j *job) addable(tool string) error {
	const byHand = "; add the library yourself and commit that"
	requirements := read(j.tree, path.Join(j.project, "requirements.txt"))
	switch {
	case tool == "poetry" && strings.Contains(read(j.tree, path.Join(j.project, "pyproject.toml")), "tool.poetry.source"):
		return errors.New("the project has Poetry sources of its own" + byHand)
	case tool != "pip":
	case j.has("Pipfile"), j.has("pdm.lock"), j.has("requirements.in"), strings.Contains(requirements, "--hash="):
		return errors.New("the project locks its dependencies with a tool other than uv or Poetry" + byHand)
	case (j.has("setup.py") || j.has("setup.cfg")) && !j.has("requirements.txt") && !j.listsInPyproject():
		return errors.New("the project declares its dependencies for setuptools" + byHand)
	}
	return nil
}

// venv returns the environment that the checks will use. A new one also sees the interpreter's own
// packages, because the checks saw those until now.
func (j *job) venv(ctx context.Context) (string, error) {
	for _, folder := range j.folders() {
		for _, name := range []string{".venv", "venv", "env"} {
			venv := path.Join(folder, name)
			if _, err := j.readFile(path.Join(venv, "pyvenv.cfg")); err == nil {
				j.grantInterpreter(venv)
				return venv, nil
			}
		}
	}
	venv := path.Join(j.project, ".venv")
	return venv, j.run(ctx, "python3", "-I", "-m", "venv", "--system-site-packages", "--without-pip", j.abs(venv))
}

// grantInterpreter lets the sandbox read the Python of a borrowed environment. A link that the
// repository tracks could lead anywhere, so it grants nothing.
func (j *job) grantInterpreter(venv string) {
	for _, tracked := range []string{venv, venv + "/bin", venv + "/bin/python"} {
		if exists(j.tree, tracked) {
			return
		}
	}
	if target, err := os.Readlink(j.abs(venv + "/bin/python")); err == nil && path.IsAbs(target) {
		j.readOnly = append(j.readOnly, target)
		lib := path.Join(target, "../../lib")
		if found, _ := fs.Glob(os.DirFS(lib), "python3*"); found != nil {
			j.readOnly = append(j.readOnly, lib)
		}
	}
}

func (j *job) glob(pattern string) []string {
	found, _ := fs.Glob(os.DirFS(j.root), pattern)
	return found
}

func (j *job) interpreter(venv string) string {
	if found := j.glob(venv + "/Scripts/python.exe"); found != nil {
		return j.abs(found[0])
	}
	return j.abs(venv + "/bin/python")
}

// overlayOf is where the added libraries go. They get a folder of their own, ahead of the
// environment's packages, because borrowed packages are read-only and cannot be upgraded in place.
func overlayOf(venv string) string { return venv + "/pullwright/packages" }

const overlayHook = `import os, sys; sys.path.insert(len(sys.path) - 1, os.path.join(sys.prefix, "pullwright", "packages"))` + "\n"

func (j *job) overlay(ctx context.Context, venv string) error {
	sites := append(j.glob(venv+"/lib/*/site-packages"), j.glob(venv+"/Lib/site-packages")...)
	if len(sites) == 0 {
		return fmt.Errorf("%s has no site-packages folder; make that environment again", venv)
	}
	constraints := venv + "/pullwright/constraints.txt"
	if err := errors.Join(j.writeFile(constraints, j.constraints()), j.writeFile(sites[0]+"/00-pullwright.pth", overlayHook)); err != nil {
		return err
	}
	command := []string{"uv", "pip", "install", "--python", j.interpreter(venv)}
	if tool, _ := j.pythonTool(); tool != "uv" {
		python, err := j.pythonWithPip(ctx, venv)
		if err != nil {
			return err
		}
		command = []string{python, "-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check", "--prefer-binary", "--upgrade"}
	}
	return j.run(ctx, slices.Concat(command, []string{"--target", j.abs(overlayOf(venv)), "--constraint", j.abs(constraints)}, j.specs(pythonSpec))...)
}

// pythonWithPip makes a second environment if the first has no pip that the sandbox can read.
func (j *job) pythonWithPip(ctx context.Context, venv string) (string, error) {
	if err := j.runQuietly(ctx, j.interpreter(venv), "-I", "-c", "import pip.__main__"); err == nil {
		return j.interpreter(venv), nil
	}
	spare := venv + "/pullwright/pip"
	err := j.runQuietly(ctx, j.interpreter(venv), "-I", "-m", "venv", j.abs(spare))
	return j.interpreter(spare), err
}

var (
	lockedPackage = lazy.MustCompile(`\[\[package\]\]\r?\nname = "([\w.-]+)"\r?\nversion = "([\w.+!]+)"`)
	indexOption   = lazy.MustCompile(`(?m)^(-i|-f|--index-url|--extra-index-url|--find-links|--no-index)\b.*`)
	specifier     = lazy.MustCompile(`^[<>=!~][\w.*,<>=!~+ ]+$`)
)

// constraints holds the install to the project's own versions and package index.
func (j *job) constraints() string {
	var lines []string
	versions := map[string][]string{}
	if _, lock := j.pythonTool(); lock != "" {
		data, _ := j.readFile(lock) // without a lock, nothing is pinned
		for _, m := range lockedPackage.FindAllStringSubmatch(string(data), -1) {
			versions[m[1]] = append(versions[m[1]], "=="+m[2])
		}
	} else {
		lines = indexOption.FindAllString(read(j.tree, path.Join(j.project, "requirements.txt")), -1)
		for _, file := range []string{"requirements.txt", "pyproject.toml"} {
			for _, d := range parseManifest(file, read(j.tree, path.Join(j.project, file))).dependencies {
				if specifier.MatchString(d.version) && !slices.ContainsFunc(j.rules, func(r Rule) bool { return r.names(d) }) {
					versions[d.name] = append(versions[d.name], d.version)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		if len(versions[name]) == 1 { // several are for different platforms
			lines = append(lines, name+versions[name][0])
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// installedVersion reads a version from the name of the library's metadata folder.
func (j *job) installedVersion(venv string, r Rule) string {
	for _, folder := range j.glob(overlayOf(venv) + "/*.dist-info") {
		name, version, _ := strings.Cut(strings.TrimSuffix(path.Base(folder), ".dist-info"), "-")
		if canonical(Python, name) == canonical(Python, distribution(r)) {
			return version
		}
	}
	return cmp.Or(r.minimum(), "0")
}
