package suite

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

// This file fetches the dependencies that the base declares and this machine lacks. It does so only after the base's
// checks have shown the lack, so a checkout that is ready never uses the network.

// Download is a command that fetches one project's dependencies, and the folder in which it runs.
type Download struct{ Dir, Command string }

// stepError is a fault of the environment that kept a step from running.
type stepError struct {
	check
	cause error
}

func (e stepError) Error() string { return fmt.Sprintf("run `%s`: %v", e.command, e.cause) }
func (e stepError) Unwrap() error { return e.cause }

var (
	goLacks     = lazy.MustCompile(`reading \S+/@v/\S+: no such file|module lookup disabled|toolchain not available`)
	cargoLacks  = lazy.MustCompile(`offline mode \(--offline\)|--offline was specified`)
	pythonLacks = lazy.MustCompile(`No module named '?(\w+)`)
	nodeLacks   = lazy.MustCompile(`Cannot find (?:module|package) ['"](?:[^'"]*node_modules/)?((?:@[\w.-]+/)?\w[\w.-]*)`)
	yarnLacks   = lazy.MustCompile(`running an install might help|doesn't seem to have been installed|Network access disabled by the environment`)
)

// Lacking lists the downloads that could mend a run on the base, which ended with this result or this error.
func (s *Suite) Lacking(result Result, failure error) (downloads []Download) {
	repo, err := detect(s.base, s.cfg)
	if err != nil || s.cfg.Setup != "" {
		return nil
	}
	var missing missingTool
	if stopped, ok := errors.AsType[stepError](failure); ok && errors.As(failure, &missing) {
		downloads = s.downloadsFor(repo, stopped.dir, "", missing.name)
	}
	outputs := map[string]*strings.Builder{}
	for _, step := range result.Steps {
		if outputs[step.Name] = (&strings.Builder{}); step.failed() || step.Skipped != "" {
			outputs[step.Name].WriteString(step.Output)
		}
	}
	for _, t := range result.Failing() {
		outputs[t.Step].WriteString("\n" + t.Output)
	}
	for _, step := range result.Steps {
		if output := outputs[step.Name].String(); output != "" {
			downloads = append(downloads, s.downloadsFor(repo, step.Project, output, "")...)
		}
	}
	return slices.DeleteFunc(downloads, func(d Download) bool {
		tried := s.tried[d] || d.Command == ""
		s.tried[d] = true
		return tried
	})
}

// downloadsFor goes by what a command in dir printed, or by the tool that it missed.
func (s *Suite) downloadsFor(repo *workspace.Repo, dir, output, tool string) (downloads []Download) {
	declares := func(language string, lacks *lazy.Regexp) bool {
		return s.cfg.Declares != nil && slices.ContainsFunc(lacks.FindAllStringSubmatch(output, 50), func(m []string) bool { return s.cfg.Declares(language, m[1]) })
	}
	for _, p := range repo.Projects {
		if p.Dir != dir && (s.cfg.Test == "" || dir != ".") { // the user's command may reach any project
			continue
		}
		switch {
		case p.Kind == workspace.Go && goLacks.MatchString(output):
			command := "go list -e -deps -test ./... >/dev/null && go list -deps -test ./... >/dev/null" // only what the packages need
			if repo.GoWorkspace(p) == nil {
				command = "export GOWORK=off; " + command
			}
			downloads = append(downloads, Download{p.Dir, command})
		case p.Kind == workspace.Rust && cargoLacks.MatchString(output):
			downloads = append(downloads, Download{p.Dir, "cargo fetch"})
		case p.Kind == workspace.Maven && tool == mavenDependency: // Surefire fetches its parts only when it has a class to run
			downloads = append(downloads, Download{p.Dir, "mvn --batch-mode --quiet --fail-never test '-Dtest=*Test*#noSuchTest' -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"})
		case p.Kind == workspace.Python && s.venv(p.Dir) == "" && (tool == "pytest" && strings.Contains(repo.PythonSettings(p.Dir), tool) || declares(lang.Python, pythonLacks)):
			downloads = append(downloads, pythonDownload(repo, p.Dir))
		case p.Kind == workspace.Node && (tool != "" && len(p.Node.Requires()) > 0 && strings.Contains(repo.Text(p.Dir, "package.json"), tool) ||
			declares(lang.JavaScript, nodeLacks) || yarnLacks.MatchString(output)):
			downloads = append(downloads, s.nodeDownload(repo, p.Dir))
		}
	}
	if tool == gradleDependency {
		downloads = append(downloads, Download{dir, s.gradle(dir, "--quiet", "--continue", "test", "--tests", "NoSuchTest") + " 2>&1 | tail -n 40"})
	}
	return downloads
}

func installed(program string) bool {
	_, found := proc.Find(program)
	return found
}

// pythonDownload makes .venv with the project's own tool, or else with pip.
func pythonDownload(repo *workspace.Repo, dir string) Download {
	for _, tool := range []struct{ lock, program, command string }{
		{"uv.lock", "uv", "uv sync --frozen --all-packages"},
		{"poetry.lock", "poetry", "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"},
		{"Pipfile.lock", "pipenv", "PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev"},
	} {
		if lock := repo.FindUp(dir, tool.lock); lock != "" && installed(tool.program) {
			return Download{path.Dir(lock), tool.command}
		}
	}
	var wanted []string
	for _, e := range repo.Under(dir) {
		if name := strings.TrimPrefix(e.Path, dir+"/"); requirements.MatchString(name) {
			wanted = append(wanted, "-r", name)
		}
	}
	settings := repo.PythonSettings(dir)
	if repo.Has(dir, "setup.py") || strings.Contains(settings, "[project]") || strings.Contains(settings, "[tool.poetry]") {
		wanted = append(wanted, "-e", ".[test,tests,testing]") // pip passes over an extra that the project lacks
	}
	if len(wanted) > 0 && strings.Contains(settings, "pytest") {
		wanted = append(wanted, "pytest")
	} else if len(wanted) == 0 {
		return Download{}
	}
	return Download{dir, "python3 -m venv .venv && .venv/bin/python -m pip install --quiet --retries 1" + quoteAll(wanted) + " || { rm -rf .venv; exit 1; }"}
}

var requirements = lazy.MustCompile(`^((dev|test)[-_])?requirements([-_/](dev|tests?))?\.txt$`)

// nodeDownload installs at the root of the workspace, unless the user's own node_modules are there.
func (s *Suite) nodeDownload(repo *workspace.Repo, dir string) Download {
	lock := repo.FindUp(dir, "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb")
	if lock != "" {
		dir = path.Dir(lock)
	}
	manager := packageManager(repo, dir)
	switch {
	case slices.ContainsFunc(s.loan.ReadOnly, func(lent string) bool { return strings.HasSuffix(lent, path.Join("/", dir, "node_modules")) }):
		return Download{}
	case lock == "" || manager == "npm" && !strings.HasSuffix(lock, ".json"):
		return Download{dir, manager + " install"}
	case manager == "npm":
		return Download{dir, "npm ci --no-audit --no-fund"}
	case manager == "yarn" && strings.Contains(repo.Text(dir, "yarn.lock"), "\n__metadata:"):
		return Download{dir, "yarn install --immutable"}
	}
	return Download{dir, manager + " install --frozen-lockfile"}
}

// Fetch runs a download, with the network. So the scratch checkout must hold the base, and no generated code may have
// run in it. A download that fails is no error: failure says how it ended, and the checks then show what is missing.
func (s *Suite) Fetch(ctx context.Context, d Download) (failure string, err error) {
	res, err := s.box.Run(ctx, sandbox.Command{Args: shell(d.Command), Dir: s.abs(d.Dir), Env: []string{"CI=true"}, ReadOnly: s.loan.ReadOnly, Network: true})
	if err != nil {
		return "", fmt.Errorf("fetch the dependencies: %w", err)
	}
	if res.ExitCode != 0 || res.TimedOut {
		return fmt.Sprintf("Fetching the dependencies of %s %s: %s", strings.Replace(d.Dir+"/", "./", "the project", 1),
			ending(res.ExitCode, res.TimedOut), text.Shorten(strings.TrimSpace(s.readable(res.Stdout+res.Stderr)), 600)), nil
	}
	repo, err := detect(s.base, s.cfg)
	if err != nil {
		return "", err
	}
	return "", s.dropBytecode(repo)
}
