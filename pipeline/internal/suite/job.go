package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
	"github.com/pullwright/pullwright/pipeline/internal/suite/results"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

const maxReport = 128 << 20

// job is a check while it runs.
type job struct {
	*Suite
	check
	repo      *workspace.Repo
	scope     Scope
	step      Step
	reports   string   // an empty folder of its own, so that no report can be stale
	path, env []string // added to the sandbox's PATH and variables
	truncated bool
}

// missingTool is an error for a test step, and a reason to skip any other step or a run of TestsOnly.
type missingTool struct{ name, fix string }

func (m missingTool) Error() string { return m.name + " is not installed: " + m.fix }

func (s *Suite) perform(ctx context.Context, repo *workspace.Repo, scope Scope, c check) (Step, []Test, error) {
	j := &job{Suite: s, check: c, repo: repo, scope: scope, step: Step{Kind: c.kind, Project: c.dir, Command: c.command, Name: c.stepName()}}
	if c.dir != "." && len(repo.Under(c.dir)) == 0 {
		j.step.Skipped = "the repository has no folder " + c.dir
		return j.step, nil, nil
	}
	var err error
	if j.reports, err = os.MkdirTemp(s.box.Shared(), "report-"); err != nil {
		return Step{}, nil, fmt.Errorf("make a folder for test reports: %w", err)
	}
	defer os.RemoveAll(j.reports)
	j.env = []string{"CI=true"} // no colour variable: tests of colour read them, and readable strips it

	start := time.Now()
	report, err := c.run(ctx, j)
	var missing missingTool
	if errors.As(err, &missing) && (c.kind != test || scope.TestsOnly) {
		return Step{Kind: c.kind, Project: c.dir, Command: c.command, Name: j.step.Name, Skipped: missing.name + " is not installed"}, nil, nil
	}
	if err != nil {
		return Step{}, nil, stepError{c, err}
	}
	step := j.step
	step.Seconds, step.Output = time.Since(start).Seconds(), cmp.Or(report.Text, step.Output)
	if c.kind != test && step.failed() {
		step.Findings = findings(j.place(), step.Output)
	}
	step.Output = j.fromRoot(text.Shorten(step.Output, maxStepOutput))
	if c.kind != test || step.Skipped != "" {
		return step, nil, nil
	}
	for i := range report.Cases {
		report.Cases[i].Output = j.fromRoot(text.Clean(report.Cases[i].Output))
	}
	return step, testsOf(step, report), nil
}

func (s *Suite) cache() string { return cmp.Or(s.cfg.Cache, s.cfg.Scratch) }

func (j *job) place() results.Place { return results.Place{Repo: j.repo, Dir: j.dir} }

// abs is the place in the scratch checkout of a path of the repository.
func (s *Suite) abs(parts ...string) string {
	return filepath.Join(append([]string{s.cfg.Scratch}, parts...)...)
}

// installed looks for a program as the command will.
func (j *job) installed(name string) bool {
	for _, dir := range j.path {
		if _, ok := proc.Find(filepath.Join(dir, name)); ok {
			return true
		}
	}
	return installed(name)
}

// exec runs a program, and makes its ending and output the step's. Both streams share one pipe,
// because some runners say on one what the lines on the other belong to.
func (j *job) exec(ctx context.Context, args ...string) error {
	if !j.installed(args[0]) {
		return missingTool{args[0], "put it on PATH, or set `test` in .pullwright.yml to another command"}
	}
	if hasShell() {
		args = append([]string{"sh", "-c", `exec "$@" 2>&1`, "sh"}, args...)
	}
	env := j.env
	if len(j.path) > 0 {
		env = append(slices.Clone(env), "PATH="+pathList(append(slices.Clone(j.path), os.Getenv("PATH"))))
	}
	res, err := j.box.Run(ctx, sandbox.Command{Args: args, Dir: j.abs(j.dir), Env: env, ReadOnly: j.loan.ReadOnly, Timeout: j.scope.Timeout})
	j.step.ExitCode, j.step.TimedOut, j.truncated = res.ExitCode, res.TimedOut, res.Truncated
	j.step.Output = j.readable(strings.ReplaceAll(res.Stdout+res.Stderr, j.reports, "$REPORTS"))
	return err
}

// report reads a file that the command wrote into the reports folder.
func (j *job) report(name string) (string, bool) { return j.readInside(j.reports, name) }

// reportsLike lists the files in the reports folder that match a pattern, sorted by name.
func (j *job) reportsLike(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(j.reports), pattern) // the patterns are constants
	return names
}

// readInside reads a plain file that sandboxed code wrote. That code may have left a link to one of
// the user's files there, or a pipe.
func (j *job) readInside(dir, name string) (string, bool) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", false
	}
	defer root.Close()
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := root.Open(name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxReport))
	return j.readable(strings.ReplaceAll(string(data), j.reports, "$REPORTS")), err == nil
}

func hasShell() bool {
	_, found := proc.Find("sh")
	return found || runtime.GOOS != "windows"
}

func shell(script string) []string {
	if hasShell() {
		return []string{"sh", "-c", script}
	}
	return []string{"cmd", "/C", script}
}

func quote(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangPOSIX)
	if err != nil {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return quoted
}

// quoteAll is the words as further arguments of a shell command.
func quoteAll(words []string) (arguments string) {
	for _, word := range words {
		arguments += " " + quote(word)
	}
	return arguments
}

func pathList(dirs []string) string { return strings.Join(dirs, string(os.PathListSeparator)) }

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
