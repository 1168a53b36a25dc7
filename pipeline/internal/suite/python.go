package suite

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
	"github.com/pullwright/pullwright/pipeline/internal/suite/borrow"
	"github.com/pullwright/pullwright/pipeline/internal/suite/results"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

//go:embed reporters/run_unittest.py
var unittestRunner string

//go:embed reporters/pullwright_pytest.py
var pytestPlugin []byte

// pluginMetadata makes any pytest that has our PYTHONPATH load the plugin. A -p in PYTEST_ADDOPTS would instead
// stop each pytest that has another.
var pluginMetadata = map[string]string{
	"METADATA":         "Metadata-Version: 2.1\nName: pullwright\nVersion: 0\n",
	"entry_points.txt": "[pytest11]\npullwright_pytest = pullwright_pytest\n",
}

const installPython = "install it in the project's virtual environment (.venv), or set `setup` in .pullwright.yml"

var (
	needsPytest = lazy.MustCompile(`(?m)^(import pytest|from pytest|(async )?def test|class Test\w*(\(\))?:)`)
	noPytest    = lazy.MustCompile(`(?m)^\S+: No module named pytest$`)
)

func (pl planner) pythonTests(p *workspace.Project) []check {
	files := slices.DeleteFunc(slices.Clone(p.Files), func(f string) bool { return !workspace.IsPythonTest(f) })
	settings := pl.repo.PythonSettings(p.Dir) + pl.repo.Text(p.Dir, "pytest.ini")
	c := check{kind: test, dir: p.Dir, name: "python tests", project: p}
	switch {
	case len(files) == 0 && !strings.Contains(settings, "python_files") && !strings.Contains(settings, "--doctest"):
		return nil
	case djangoScript(pl.repo, p.Dir) != "":
		c.command, c.run = "python "+djangoScript(pl.repo, p.Dir), runDjangoScript
	case pl.usesPytest(p, settings, files):
		c.command, c.run = "python -m pytest", runPytest
	case pl.repo.Has(p.Dir, "manage.py"):
		c.command, c.run = "python manage.py test", runDjango
	default:
		c.command = "python -m unittest"
		c.run = func(ctx context.Context, j *job) (results.Report, error) { return runUnittest(ctx, j, files) }
	}
	if pl.repo.FindUp(p.Dir, "uv.lock") != "" {
		c.command = "uv run " + c.command
	}
	return []check{c}
}

// usesPytest is true unless unittest would find every test: it passes over plain test functions in silence.
func (pl planner) usesPytest(p *workspace.Project, settings string, files []string) bool {
	if strings.Contains(settings, "pytest") || pl.repo.FindUp(p.Dir, "pytest.ini", "conftest.py") != "" ||
		slices.ContainsFunc(p.Files, func(f string) bool { return path.Base(f) == "conftest.py" }) {
		return true
	}
	if pl.quick {
		files = files[:min(len(files), 10)]
	}
	return slices.ContainsFunc(files, func(f string) bool { return needsPytest.MatchString(pl.repo.Text(".", f)) })
}

// venv finds the virtual environment in the scratch checkout for a folder, or "".
func (s *Suite) venv(dir string) string {
	for _, d := range workspace.Up(dir) {
		for _, name := range borrow.VenvNames {
			if exists(s.abs(d, name, "pyvenv.cfg")) {
				return s.abs(d, name)
			}
		}
	}
	return ""
}

// usePython puts the scratch checkout's code ahead of any installed copy of it, and returns the
// virtual environment, if there is one.
func (j *job) usePython(projects ...*workspace.Project) string {
	venv := j.venv(j.dir)
	var roots []string
	for _, p := range slices.Backward(workspace.Closure(projects...)) {
		if len(j.repo.Under(path.Join(p.Dir, "src"))) > 0 && !j.repo.Has(p.Dir, "src/__init__.py") {
			roots = append(roots, j.abs(p.Dir, "src"))
		}
		if !j.repo.Has(p.Dir, "__init__.py") {
			roots = append(roots, j.abs(p.Dir))
		}
		if venv == "" {
			venv = j.venv(p.Dir)
		}
	}
	j.env = append(j.env, "PYTHONPATH="+pathList(slices.Concat(roots, j.loan.PythonPath, []string{j.reports})),
		"PYTHONDONTWRITEBYTECODE=1", "PYTHONHASHSEED=0", "PYTHONUNBUFFERED=1")
	if venv != "" {
		j.path = append(j.path, filepath.Join(venv, "bin"), filepath.Join(venv, "Scripts"))
		j.env = append(j.env, "VIRTUAL_ENV="+venv, "UV_PROJECT_ENVIRONMENT="+venv, "UV_NO_SYNC=1", "UV_OFFLINE=1")
	}
	return venv
}

func (j *job) python(ctx context.Context, args ...string) error {
	venv := j.usePython(j.project)
	if j.installed("uv") && venv != "" && strings.HasPrefix(j.command, "uv run ") {
		return j.exec(ctx, append([]string{"uv", "run", "--quiet", "python"}, args...)...)
	}
	j.step.Command = strings.TrimPrefix(j.command, "uv run ")
	interpreter := "python"
	if j.installed("python3") && venv == "" {
		interpreter = "python3"
	}
	return j.exec(ctx, append([]string{interpreter}, args...)...)
}

// watchPytest makes any pytest write a report, and go on past a file that fails to load.
func (j *job) watchPytest() error {
	j.env = append(j.env, "PYTEST_ADDOPTS=--continue-on-collection-errors --maxfail=0 --tb=short "+
		quote("--junitxml="+filepath.Join(j.reports, "pytest.xml")))
	metadata := filepath.Join(j.reports, "pullwright-0.dist-info")
	err := errors.Join(os.Mkdir(metadata, 0o700), os.WriteFile(filepath.Join(j.reports, "pullwright_pytest.py"), pytestPlugin, 0o600))
	for name, content := range pluginMetadata {
		err = errors.Join(err, os.WriteFile(filepath.Join(metadata, name), []byte(content), 0o600))
	}
	if len(j.scope.Only) > 0 {
		err = errors.Join(err, os.WriteFile(filepath.Join(j.reports, "only.txt"), []byte(strings.Join(j.onlyPaths(), "\n")), 0o600))
	}
	return err
}

// pytestReport joins the reports of every pytest that ran, and reports whether one did.
func (j *job) pytestReport() (report results.Report, ok bool) {
	for _, name := range j.reportsLike("pytest*.xml") {
		xml, _ := j.report(name)
		report.Add(results.JUnit(j.place(), xml, ".py"))
		if ok = true; name == "pytest.xml" { // without the plugin, each pytest overwrites the report of the one before
			report.Add(results.PytestFailures(j.place(), j.step.Output, report))
		}
	}
	if !ok {
		report = results.Report{Known: true, Cut: true}
	}
	switch {
	case j.step.ExitCode == 5 && ok && !report.Failed(): // nothing was collected
		j.step.NoTests = true
	case strings.Contains(j.step.Output, "!!! _pytest.outcomes.Exit"), strings.Contains(j.step.Output, "!!! KeyboardInterrupt"),
		strings.Contains(j.step.Output, "caught unexpected SystemExit"):
		report.Cut = true
	}
	return report, ok
}

func runPytest(ctx context.Context, j *job) (results.Report, error) {
	if err := j.watchPytest(); err != nil {
		return results.Report{}, err
	}
	args := []string{"-m", "pytest", "-q", "-ppullwright_pytest"}
	for _, nested := range j.repo.Nested(j.project) {
		args = append(args, "--ignore="+j.abs(nested.Dir))
	}
	if err := j.python(ctx, args...); err != nil {
		return results.Report{}, err
	}
	report, written := j.pytestReport()
	if !written && noPytest.MatchString(j.step.Output) {
		return report, missingTool{"pytest", installPython}
	}
	return report, nil
}

func runDjango(ctx context.Context, j *job) (results.Report, error) {
	err := j.python(ctx, append([]string{"manage.py", "test", "--noinput", "-v", "2"}, j.onlyUnittest()...)...)
	report := results.Unittest(j.place(), j.step.Output)
	report.Cut = !report.Known || j.truncated
	return report, err
}

// djangoScript finds Django's own runner, of which projects that extend Django keep copies.
func djangoScript(repo *workspace.Repo, dir string) string {
	for _, name := range []string{"tests/runtests.py", "runtests.py"} {
		if text := repo.Text(dir, name); strings.Contains(text, "django") && !slices.ContainsFunc([]string{"--noinput", "--parallel", "--verbosity"},
			func(flag string) bool { return !strings.Contains(text, flag) }) {
			return name
		}
	}
	return ""
}

// runDjangoScript uses one process, as several would need tblib to report a failure. It names the modules to run, because
// the script sets up every app for any other filter.
func runDjangoScript(ctx context.Context, j *job) (results.Report, error) {
	script := djangoScript(j.repo, j.dir)
	args, folder := []string{script, "--noinput", "--parallel=1", "--verbosity=2"}, path.Join(j.dir, path.Dir(script))
	var modules []string
	for _, file := range j.only(workspace.Python) {
		if workspace.Within(file, folder) && workspace.IsPythonTest(file) {
			modules = append(modules, strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(file, folder+"/"), ".py"), "/", "."))
		}
	}
	if len(j.scope.Only) > 0 && len(modules) == 0 {
		j.step.NoTests = true
		return results.Report{Known: true}, nil
	}
	err := j.python(ctx, append(args, modules...)...)
	report := results.Unittest(results.Place{Repo: j.repo, Dir: folder}, j.step.Output)
	report.Cut = !report.Known || j.truncated
	return report, err
}

// runUnittest uses a runner of its own, because `unittest discover` misses folders that are no packages.
func runUnittest(ctx context.Context, j *job, files []string) (results.Report, error) {
	var list []string
	for _, file := range files {
		if len(j.scope.Only) == 0 || slices.Contains(j.scope.Only, file) {
			list = append(list, j.project.Rel(file))
		}
	}
	for name, content := range map[string]string{"run_unittest.py": unittestRunner, "files": strings.Join(list, "\n")} {
		if err := os.WriteFile(filepath.Join(j.reports, name), []byte(content), 0o600); err != nil {
			return results.Report{}, err
		}
	}
	err := j.python(ctx, filepath.Join(j.reports, "run_unittest.py"))
	lines, _ := j.report("unittest.jsonl")
	return results.Lines(j.place(), lines, "::"), err
}

func (pl planner) pythonLinters(p *workspace.Project) []check {
	if len(p.Files) == 0 {
		return nil
	}
	configured := func(section string, files ...string) bool {
		return pl.repo.FindUp(p.Dir, files...) != "" || slices.ContainsFunc(workspace.Up(p.Dir), func(dir string) bool {
			settings := pl.repo.PythonSettings(dir)
			return strings.Contains(settings, "[tool."+section) || strings.Contains(settings, "["+section+"]")
		})
	}
	var checks []check
	add := func(command string, args ...string) {
		checks = append(checks, check{kind: lint, dir: p.Dir, command: command, project: p,
			run: func(ctx context.Context, j *job) (results.Report, error) {
				j.usePython(p)
				j.env = append(j.env, "RUFF_OUTPUT_FORMAT=concise")
				return results.Report{}, j.exec(ctx, args...)
			}})
	}
	if configured("ruff", "ruff.toml", ".ruff.toml") {
		add("ruff check", "ruff", "check", "--no-fix", "--no-cache", ".")
	}
	if configured("flake8", ".flake8") {
		add("flake8", append([]string{"flake8", "--"}, topLevel(p)...)...)
	}
	if configured("mypy", "mypy.ini", ".mypy.ini") {
		args := []string{"mypy", "--no-pretty", "--cache-dir=" + os.DevNull}
		if !mypyTargets.MatchString(pl.repo.PythonSettings(p.Dir) + pl.repo.Text(p.Dir, "mypy.ini") + pl.repo.Text(p.Dir, ".mypy.ini")) {
			args = append(args, ".")
		}
		add("mypy", args...)
	}
	return checks
}

var mypyTargets = lazy.MustCompile(`(?m)^\[(tool\.)?mypy\]\s*\n([^\[\n].*\n|\n)*(files|packages|modules)\s*=`)

// topLevel lists the files and folders that hold a project's sources, which a virtual environment is not among.
func topLevel(p *workspace.Project) []string {
	var names []string
	for _, file := range p.Files {
		name, _, _ := strings.Cut(p.Rel(file), "/")
		names = append(names, name)
	}
	return slices.Compact(names)
}

// findEditables looks for editable installs of the user's work tree outside any virtual environment.
func (s *Suite) findEditables(ctx context.Context, repo *workspace.Repo) error {
	bare := slices.ContainsFunc(repo.Projects, func(p *workspace.Project) bool {
		return p.Kind == workspace.Python && repo.Has(p.Dir, "pyproject.toml", "setup.py") && s.venv(p.Dir) == ""
	})
	if _, ok := proc.Find("python3"); !ok || !bare || s.cfg.Origin == "" {
		return nil
	}
	const script = `import site; print("\n".join(site.getsitepackages()))`
	res, err := s.box.Run(ctx, sandbox.Command{Args: []string{"python3", "-I", "-c", script}})
	if err != nil {
		return fmt.Errorf("ask python3 for its packages: %w", err)
	}
	s.loan.PythonPath = borrow.Editables(strings.Split(strings.TrimSpace(res.Stdout), "\n"), s.cfg.Origin, s.cfg.Scratch)
	return nil
}

// dropBytecode removes what setup compiled. Python trusts a .pyc whose source has the same size and second.
func (s *Suite) dropBytecode(repo *workspace.Repo) error {
	root, err := os.OpenRoot(s.cfg.Scratch)
	if err != nil {
		return err
	}
	defer root.Close()
	done := map[string]bool{}
	for _, e := range repo.Under(".") {
		if dir := path.Join(path.Dir(e.Path), "__pycache__"); path.Ext(e.Path) == ".py" && !done[dir] && len(repo.Under(dir)) == 0 {
			done[dir] = true
			if err := root.RemoveAll(dir); err != nil {
				return fmt.Errorf("remove compiled Python files: %w", err)
			}
		}
	}
	return nil
}
