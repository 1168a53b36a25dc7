package suite

import (
	"context"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/suite/results"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

// maxRestarts bounds how often a package's tests are taken up again after one ended the program.
const maxRestarts = 8

func goCheck(kind, command string, p *workspace.Project, run func(context.Context, *job, []string) (results.Report, error)) check {
	return check{kind: kind, dir: p.Dir, command: command, project: p, run: func(ctx context.Context, j *job) (results.Report, error) {
		if j.repo.GoWorkspace(p) == nil {
			j.env = append(j.env, "GOWORK=off")
		}
		packages, err := j.goPackages(ctx)
		if err != nil || len(packages) == 0 {
			j.step.Skipped, j.step.Output = "no package is affected", ""
			return results.Report{}, err
		}
		report, err := run(ctx, j, packages)
		if strings.Contains(j.step.Output, `"./..." matched no packages`) {
			j.step.NoTests = true
		}
		return report, err
	}}
}

func goTests(p *workspace.Project) []check {
	return []check{goCheck(test, "go test ./...", p, runGoTests)}
}

// goBuild compiles what a custom test command may leave out.
func goBuild(p *workspace.Project) check {
	return goCheck(build, "go build ./...", p, func(ctx context.Context, j *job, packages []string) (results.Report, error) {
		return results.Report{}, j.exec(ctx, append([]string{"go", "build", "-buildvcs=false", "-gcflags=-e", "-o", os.DevNull}, packages...)...)
	})
}

var (
	vetFinding      = lazy.MustCompile(`(?m)^\S+\.go:\d+:\d+: .*`)
	vetCompileError = lazy.MustCompile(`undefined: |undefined \(type|no required module|is not in std|missing go.sum`)
)

// goVet leaves compile errors to the build and the tests: vet shows only the first of a package,
// so mending one would seem to bring a new one.
func goVet(p *workspace.Project) check {
	return goCheck(lint, "go vet ./...", p, func(ctx context.Context, j *job, packages []string) (results.Report, error) {
		err := j.exec(ctx, append([]string{"go", "vet"}, packages...)...)
		found := slices.DeleteFunc(vetFinding.FindAllString(j.step.Output, -1), vetCompileError.MatchString)
		if j.step.failed() && !j.step.TimedOut && len(found) == 0 {
			j.step.ExitCode, j.step.Skipped = 0, "the code does not compile"
		}
		return results.Report{Text: strings.Join(found, "\n")}, err
	})
}

func runGoTests(ctx context.Context, j *job, packages []string) (results.Report, error) {
	report, err := j.goTest(ctx, packages...)
	step := j.step
	for _, c := range slices.Clone(report.Cases) {
		if c.Whole && c.Status == Failed && err == nil && !step.TimedOut {
			err = j.resumeGoTests(ctx, c.Unit, &report)
			step.TimedOut = j.step.TimedOut
		}
	}
	j.step = step
	return report, err
}

// goTest sends the events to a file, because they outgrow the sandbox's limit on output in any large module.
func (j *job) goTest(ctx context.Context, args ...string) (results.Report, error) {
	args = append([]string{"go", "test", "-json", "-count=1", "-vet=off", "-gcflags=-e", "-run=" + j.onlyGoTests()}, args...)
	if hasShell() {
		args = append([]string{"sh", "-c", `ulimit -f 4194304 2>/dev/null; exec "$@" >"$0/go.json" 2>&1`, j.reports}, args...)
	}
	if err := j.exec(ctx, args...); err != nil {
		return results.Report{}, err
	}
	if events, ok := j.report("go.json"); ok {
		j.step.Output = events
	}
	report := results.Go(j.place(), j.step.Output)
	report.Known, report.Cut = true, j.truncated || len(j.step.Output) >= maxReport
	return report, nil
}

// resumeGoTests runs the tests of a package that a panic or an exit kept from running.
func (j *job) resumeGoTests(ctx context.Context, pkg string, report *results.Report) error {
	stopped := func(c results.Case) bool { return c.Whole && c.Unit == pkg }
	last := *report
	for range maxRestarts {
		blamed := slices.ContainsFunc(last.Cases, func(c results.Case) bool { return c.Unit == pkg && !c.Whole && c.Status == Failed })
		if !blamed || !slices.ContainsFunc(last.Cases, stopped) || j.step.TimedOut || strings.Contains(last.Text, "panic: test timed out") {
			break
		}
		var done []string
		for _, c := range report.Cases {
			if name := strings.TrimPrefix(c.ID, pkg+"."); c.Unit == pkg && !c.Whole && !strings.Contains(name, "/") {
				done = append(done, regexp.QuoteMeta(name))
			}
		}
		var err error
		if last, err = j.goTest(ctx, "-skip=^("+strings.Join(done, "|")+")$", pkg); err != nil {
			return err
		}
		report.Cases = slices.DeleteFunc(slices.Clone(report.Cases), stopped)
		report.Add(last)
	}
	return nil
}

// goPackages lists the packages in scope: those with a changed file, and those whose code or tests import one.
func (j *job) goPackages(ctx context.Context) ([]string, error) {
	if !j.installed("go") {
		return nil, missingTool{"go", "install it from go.dev/dl, or set `test` in .pullwright.yml to another command"}
	}
	if len(j.units) > 0 {
		return j.units, nil
	}
	if len(j.scope.Only) > 0 {
		j.step.Only = j.onlyGoPackages()
		j.step.Command = strings.TrimSuffix(j.command, "./...") + j.goFolders()
		return j.step.Only, nil
	}
	all := []string{"./..."}
	changed, ok := j.changedGoPackages()
	if j.scope.All || !ok {
		return all, nil
	}
	const format = `{{.ImportPath}} {{join .Imports " "}};{{join .TestImports " "}} {{join .XTestImports " "}};{{.DepOnly}}`
	err := j.exec(ctx, "go", "list", "-e", "-deps", "-f", `{{if not .Standard}}`+format+`{{end}}`, "./...")
	if err != nil || j.step.failed() || j.truncated {
		return all, err
	}
	var listed [][]string
	for line := range strings.Lines(j.step.Output) { // each package comes after those that it imports
		if parts := strings.Split(strings.TrimSpace(line), ";"); len(parts) == 3 && parts[0] != "" {
			names := strings.Fields(parts[0])
			changed[names[0]] = slices.ContainsFunc(names, func(name string) bool { return changed[name] })
			listed = append(listed, parts)
		}
	}
	known := map[string]bool{}
	for _, parts := range listed {
		known[strings.Fields(parts[0])[0]] = true
	}
	// Only tests import a package that is not listed, so what it imports is unknown.
	affected := func(name string) bool { return changed[name] || !known[name] && results.GoDir(j.repo, name) != "" }
	for _, parts := range listed {
		if name := strings.Fields(parts[0])[0]; parts[2] == "false" && (changed[name] || slices.ContainsFunc(strings.Fields(parts[1]), affected)) {
			j.step.Only = append(j.step.Only, name)
		}
	}
	if len(j.step.Only) > 200 { // too long for a command line
		j.step.Only = nil
		return all, nil
	}
	if len(j.step.Only) > 0 {
		j.step.Command = strings.TrimSuffix(j.command, "./...") + j.goFolders()
	}
	return j.step.Only, nil
}

func (j *job) goFolders() string {
	var dirs []string
	for _, name := range j.step.Only {
		dirs = append(dirs, "."+strings.TrimPrefix(name, j.project.Name))
	}
	slices.Sort(dirs)
	return strings.Join(dirs, " ")
}

// changedGoPackages reports false if the change may affect any package: tests can read any file.
func (j *job) changedGoPackages() (map[string]bool, bool) {
	changed := map[string]bool{}
	for _, file := range j.scope.Changed {
		owner := j.repo.Owner(workspace.Go, file)
		if owner == nil || path.Ext(file) != ".go" || strings.Contains("/"+file, "/testdata/") || strings.Contains("/"+file, "/vendor/") {
			return nil, false
		}
		if !j.repo.Has(".", file) {
			return nil, false // its package may be gone, and go list would not name it
		}
		changed[path.Join(owner.Name, owner.Rel(path.Dir(file)))] = true
	}
	return changed, true
}
