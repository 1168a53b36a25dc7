package suite

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/suite/results"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

var (
	notFound = lazy.MustCompile(`(?m)sh: (?:(?:line )?\d+: )?([\w.+-]+): (?:command )?not found$`)
	// Commands that always end with a report, unless they only print help.
	reporting    = lazy.MustCompile(`(^|&& *)(\w+=\S* )*((uv|poetry) run )?(\S*python[\d.]* -m (unittest|pytest)|([\w./-]*/)?pytest)( [^&;|>]*)?$`)
	silenced     = lazy.MustCompile(`junit|--help|--version|PYTEST_ADDOPTS| -h\b`)
	unittestCall = lazy.MustCompile(`-m unittest( discover)?\b`)
	mavenCall    = lazy.MustCompile(`\bmvnw?\b`)
)

// shellChecks is the check for a shell command, or none if the command is empty or "off".
func shellChecks(kind, dir, command string) []check {
	if command = strings.TrimSpace(command); command == "" || command == off {
		return nil
	}
	return []check{{kind: kind, dir: dir, command: command, run: runShell}}
}

func runShell(ctx context.Context, j *job) (results.Report, error) {
	var python []*workspace.Project
	for _, p := range slices.Backward(j.repo.Projects) {
		if p.Kind == workspace.Python && (workspace.Within(p.Dir, j.dir) || workspace.Within(j.dir, p.Dir)) {
			python = append(python, p)
		}
	}
	j.usePython(python...)
	j.useNode()
	unlock, err := j.useCompilers(ctx)
	if err != nil {
		return results.Report{}, err
	}
	defer unlock()
	if j.kind != test {
		return results.Report{}, j.shell(ctx, j.command)
	}

	j.watchRSpec()
	script, err := j.watchNode(j.command)
	if err = errors.Join(err, j.watchPytest()); err != nil {
		return results.Report{}, err
	}
	script = unittestCall.ReplaceAllStringFunc(script, func(call string) string { return call + " -v" + quoteAll(j.onlyUnittest()) })
	if files := j.only(workspace.Node); script == "bun test" && len(files) <= maxArguments {
		for _, file := range files {
			script += " " + quote(j.abs(file))
		}
	}
	if hasShell() && j.holds(workspace.Go) { // only go test knows these flags
		flags := "-test.v"
		if len(j.scope.Only) > 0 {
			flags += " -test.count=1 -test.run=" + j.onlyGoTests()
		}
		script = `export GOFLAGS="${GOFLAGS:+$GOFLAGS }"` + quote(flags) + "; " + script
	}
	if err := j.shell(ctx, script); err != nil {
		return results.Report{}, err
	}
	report := j.recognise()
	if noPytest.MatchString(j.step.Output) && !report.Known && j.step.failed() {
		return report, missingTool{"pytest", installPython}
	}
	if !report.Known && !j.step.failed() && reporting.MatchString(j.command) && !silenced.MatchString(j.command) {
		report.Cut = true
	}
	return report, nil
}

// holds reports whether a command in the job's folder can reach a project of a kind.
func (j *job) holds(kind workspace.Kind) bool {
	return slices.ContainsFunc(j.repo.Projects, func(p *workspace.Project) bool {
		return p.Kind == kind && (workspace.Within(p.Dir, j.dir) || workspace.Within(j.dir, p.Dir))
	})
}

// shell runs a script. A program that it cannot find is the environment's fault, unless the change
// rewrote the file that names the program.
func (j *job) shell(ctx context.Context, script string) error {
	if err := j.exec(ctx, shell(script)...); err != nil {
		return err
	}
	m := notFound.FindStringSubmatch(j.step.Output)
	if m == nil || j.step.ExitCode != 127 {
		return nil
	}
	if slices.Contains(strings.Fields(j.command), m[1]) {
		return missingTool{m[1], "put it on PATH, or change the command"}
	}
	if manifest := path.Join(j.dir, "package.json"); j.base != nil && scriptCall.MatchString(j.command) {
		before, _ := j.base.Stat(manifest)
		if now, _ := j.repo.Tree.Stat(manifest); now.Hash == before.Hash {
			return missingTool{m[1], "run `" + packageManager(j.repo, j.dir) + " install` in the repository, or set `setup` in .pullwright.yml"}
		}
	}
	return nil
}

// recognise gathers the results of every runner that the command turns out to have used.
func (j *job) recognise() results.Report {
	var report results.Report
	at, output := j.place(), j.step.Output
	if j.holds(workspace.Go) {
		at.Verbose = hasShell() && strings.HasPrefix(j.command, "go test")
		if report = results.Go(at, output); !report.Known {
			report.Text = ""
		}
	}
	report.Add(results.Cargo(at, output))
	report.Add(results.CTest(output))
	report.Add(results.Bun(at, output))
	if text, ok := j.report("rspec.json"); ok {
		report.Add(results.RSpec(at, text))
	}
	if gradleCall.MatchString(j.command) {
		gradle, _ := j.gradleReports(false) // without them, the command is judged by its exit code
		report.Add(gradle)
	}
	node := j.nodeReports()
	if !node.Known {
		report.Add(results.TAP(at, output))
	}
	pytest, written := j.pytestReport()
	if !written {
		unittest := results.Unittest(at, output)
		if unittest.Known && len(unittest.Cases)+unittest.Unnamed == 0 && j.step.ExitCode == 5 { // since Python 3.12
			j.step.NoTests = true
		}
		report.Add(unittest)
	}
	report.Cut = report.Cut || report.Known && j.truncated
	if written {
		report.Add(pytest)
	}
	report.Add(node)
	if mavenCall.MatchString(j.command) && j.holds(workspace.Maven) {
		report.Add(j.surefireReports())
	}
	if script, _ := j.expandScript(j.command); script != j.command && placeholder.MatchString(script) {
		report.Known, j.step.NoTests = true, true
	}
	return report
}
