package scaffold

import (
	"encoding/json"
	"fmt"
	"go/version"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"
)

const (
	setupGo     = "actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0"
	setupNode   = "actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0"
	setupPython = "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0"
	setupJava   = "actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0"

	maxSteps = 12 // for one toolchain
)

// step uses an action, or runs commands in Dir. No text of the repository's goes into a command.
type step struct {
	Uses string
	With map[string]string
	Name string
	Dir  string
	Run  []string
}

func run(name, dir string, commands ...string) step {
	if dir != "." {
		name += " in " + dir
	}
	return step{Name: name, Dir: dir, Run: commands}
}

// The set-up actions' caches stay off: they would be saved after generated code has run, for CI to restore.
func (w *Workflow) findToolchains(s sources) {
	for _, toolchain := range []struct {
		name  string
		steps []step
	}{{"Go", s.golang()}, {"Python", s.python()}, {"Node", s.node()}, {"Rust", s.rust()}, {"Maven", s.maven()}} {
		if len(toolchain.steps) == 0 {
			continue
		}
		w.Toolchains = append(w.Toolchains, toolchain.name)
		w.Steps = append(w.Steps, toolchain.steps[:min(len(toolchain.steps), maxSteps)]...)
		if more := len(toolchain.steps) - maxSteps; more > 0 {
			w.Skipped = append(w.Skipped, fmt.Sprintf("%s has too many projects for a step each, and %d got none. Add a step that installs them all.", toolchain.name, more))
		}
	}
}

// setUp takes the toolchain's version from the first of the files that dir or the repository's top has.
func (s sources) setUp(action, input, fallback, dir string, files ...string) step {
	for _, d := range []string{dir, "."} {
		if name := s.first(d, files...); name != "" {
			return step{Uses: action, With: map[string]string{input + "-file": path.Join(d, name)}}
		}
	}
	return step{Uses: action, With: map[string]string{input: fallback}}
}

func (s sources) golang() []step {
	dirs := s.dirs("go.mod")
	if len(dirs) == 0 {
		return nil
	}
	wants := func(dir string) string {
		if mod, err := modfile.ParseLax("go.mod", s.read(dir, "go.mod"), nil); err == nil && mod.Go != nil {
			return "go" + mod.Go.Version
		}
		return ""
	}
	newest := slices.MaxFunc(dirs, func(a, b string) int { return version.Compare(wants(a), wants(b)) })
	if s.first(".", "go.work") != "" {
		newest = "."
	}
	setUp := s.setUp(setupGo, "go-version", "stable", newest, "go.work", "go.mod")
	setUp.With["cache"] = "false"
	steps := []step{setUp}
	for _, dir := range dirs {
		if s.first(dir, "vendor/modules.txt") == "" {
			steps = append(steps, run("Download Go modules", dir, "go mod download"))
		}
	}
	return steps
}

func (s sources) python() []step {
	dirs := s.dirs("pyproject.toml", "setup.py", "requirements.txt")
	if len(dirs) == 0 && s.hasExtension(".py") {
		dirs = []string{"."}
	}
	if len(dirs) == 0 {
		return nil
	}
	steps := []step{s.setUp(setupPython, "python-version", "3.x", dirs[0], ".python-version")}
	var workspaces []string
	for _, dir := range dirs {
		var commands []string
		switch lock := s.first(dir, "uv.lock", "poetry.lock"); {
		case lock == "uv.lock":
			workspaces = append(workspaces, dir)
			commands = []string{"python -m pip install uv", "uv sync --frozen --all-packages" + strings.Join(append([]string{""}, s.pyproject(dir).testExtras()...), " --extra ")}
		case lock == "poetry.lock":
			commands = []string{"python -m pip install poetry", "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"}
		case slices.ContainsFunc(workspaces, func(root string) bool { return root == "." || strings.HasPrefix(dir, root+"/") }):
			continue
		default:
			commands = []string{"python -m venv .venv", ".venv/bin/python -m pip install --upgrade pip", ".venv/bin/python -m pip install " + s.pipArguments(dir)}
		}
		steps = append(steps, run("Install Python packages", dir, commands...))
	}
	return steps
}

type pyproject struct {
	Project struct {
		Name   string
		Extras map[string]any `toml:"optional-dependencies"`
	}
	BuildSystem map[string]any `toml:"build-system"`
	Groups      map[string]any `toml:"dependency-groups"`
}

func (s sources) pyproject(dir string) (p pyproject) {
	_ = toml.Unmarshal(s.read(dir, "pyproject.toml"), &p) // a broken one names nothing to install
	return p
}

func forTests(groups map[string]any) []string {
	return slices.DeleteFunc([]string{"dev", "test", "tests", "testing"}, func(name string) bool { return groups[name] == nil })
}

func (p pyproject) testExtras() []string { return forTests(p.Project.Extras) }

func (s sources) pipArguments(dir string) string {
	args := []string{"pytest"}
	for _, name := range []string{"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "requirements-test.txt", "dev-requirements.txt", "test-requirements.txt"} {
		if s.first(dir, name) != "" {
			args = append(args, "-r", name)
		}
	}
	p := s.pyproject(dir)
	for _, group := range forTests(p.Groups) {
		args = append(args, "--group", group)
	}
	if extras := p.testExtras(); len(extras) > 0 {
		args = append(args, "-e", "'.["+strings.Join(extras, ",")+"]'")
	} else if p.Project.Name != "" || p.BuildSystem != nil || s.first(dir, "setup.py") != "" {
		args = append(args, "-e", ".")
	}
	return strings.Join(args, " ")
}

var nodeLocks = []string{"pnpm-lock.yaml", "yarn.lock", "package-lock.json", "npm-shrinkwrap.json"}

func (s sources) node() []step {
	dirs := s.roots("package.json", nodeLocks...)
	if len(dirs) == 0 {
		return nil
	}
	setUp := s.setUp(setupNode, "node-version", "lts/*", dirs[0], ".nvmrc", ".node-version")
	setUp.With["package-manager-cache"] = "false"
	steps := []step{setUp}
	for _, dir := range dirs {
		if commands := s.nodeInstall(dir); commands != nil {
			steps = append(steps, run("Install Node packages", dir, commands...))
		}
	}
	return steps
}

func (s sources) nodeInstall(dir string) []string {
	// Node 25 and later come without Corepack.
	corepack := []string{"command -v corepack || npm install --global corepack", "corepack enable"}
	switch lock := s.first(dir, nodeLocks...); {
	case lock == "pnpm-lock.yaml":
		return append(corepack, "pnpm install --frozen-lockfile")
	case lock == "yarn.lock" && s.first(dir, ".yarnrc.yml") != "":
		return append(corepack, "yarn install --immutable")
	case lock == "yarn.lock":
		return append(corepack, "yarn install --frozen-lockfile")
	case lock != "":
		return []string{"npm ci"}
	}
	var manifest struct {
		Dependencies, DevDependencies map[string]any
		Workspaces                    any
	}
	err := json.Unmarshal(s.read(dir, "package.json"), &manifest)
	if err == nil && len(manifest.Dependencies)+len(manifest.DevDependencies) == 0 && manifest.Workspaces == nil {
		return nil
	}
	return []string{"npm install --no-package-lock"}
}

// rust has no set-up step: GitHub's runners have rustup, which reads rust-toolchain.toml.
func (s sources) rust() (steps []step) {
	for _, dir := range s.roots("Cargo.toml", "Cargo.lock") {
		steps = append(steps, run("Download crates", dir, "cargo fetch"))
	}
	return steps
}

func (s sources) maven() []step {
	dirs := s.roots("pom.xml")
	if len(dirs) == 0 {
		return nil
	}
	setUp := s.setUp(setupJava, "java-version", "21", dirs[0], ".java-version")
	setUp.With["distribution"] = "temurin"
	steps := []step{setUp}
	for _, dir := range dirs {
		// Maven fetches its test runner only when it runs tests. They may fail: that can be what the issue is about.
		steps = append(steps, run("Download Maven artifacts", dir, "mvn --batch-mode --quiet --fail-never test"))
	}
	return steps
}
