package suite

import (
	"context"
	"slices"

	"github.com/pullwright/pullwright/pipeline/internal/suite/results"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

// check is a step that has not run yet.
type check struct {
	kind, dir string
	command   string // for people
	name      string // the default is the command, with its folder
	project   *workspace.Project
	units     []string // for a rerun: the only Go packages to test
	run       func(ctx context.Context, j *job) (results.Report, error)
}

func (c check) stepName() string {
	name := c.name
	if name == "" {
		name = c.command
	}
	if c.kind != test {
		name = c.kind + ": " + name
	}
	if c.dir != "." {
		name += " (in " + c.dir + ")"
	}
	return name
}

// planner chooses the checks of a repository's projects.
type planner struct {
	repo  *workspace.Repo
	cfg   Config
	quick bool // sample the test files instead of reading them all
}

func (pl planner) override(dir string) Override {
	for _, o := range pl.cfg.Overrides {
		if o.folder() == dir {
			return o
		}
	}
	return Override{}
}

func (pl planner) tests(projects []*workspace.Project) []check {
	checks := shellChecks(test, ".", pl.cfg.Test)
	for _, p := range projects {
		if command := pl.override(p.Dir).Test; command != "" {
			checks = append(checks, shellChecks(test, p.Dir, command)...)
		} else if pl.cfg.Test == "" {
			checks = append(checks, pl.detectedTests(p)...)
		}
	}
	return distinct(checks)
}

func (pl planner) detectedTests(p *workspace.Project) []check {
	var checks []check
	switch p.Kind {
	case workspace.Go:
		checks = goTests(p)
	case workspace.Python:
		checks = pl.pythonTests(p)
	case workspace.Node:
		checks = pl.nodeTests(p)
	case workspace.Rust:
		checks = pl.cargoTests(p)
	case workspace.Maven:
		checks = mavenTests(p)
	}
	if len(checks) == 0 && pl.repo.HasMakeTest(p.Dir) {
		return shellChecks(test, p.Dir, "make test")
	}
	return append(checks, pl.otherTests(p, checks)...)
}

func (pl planner) linters(projects []*workspace.Project) []check {
	checks := shellChecks(lint, ".", pl.cfg.Lint)
	for _, p := range projects {
		switch command := pl.override(p.Dir).Lint; {
		case command != "":
			checks = append(checks, shellChecks(lint, p.Dir, command)...)
		case pl.cfg.Lint != "":
		case p.Kind == workspace.Go:
			checks = append(checks, goVet(p))
		case p.Kind == workspace.Python:
			checks = append(checks, pl.pythonLinters(p)...)
		case p.Kind == workspace.Node:
			checks = append(checks, pl.nodeLinters(p)...)
		}
	}
	return distinct(checks)
}

// builds are the steps that tests do not already imply.
func (pl planner) builds(projects []*workspace.Project) []check {
	checks := pl.nodeBuilds(projects)
	for _, p := range projects {
		if p.Kind == workspace.Go && (pl.cfg.Test != "" || pl.override(p.Dir).Test != "") {
			checks = append(checks, goBuild(p))
		}
	}
	return checks
}

// distinct drops repeats, which arise where one folder holds projects of several kinds.
func distinct(checks []check) []check {
	seen := map[string]bool{}
	return slices.DeleteFunc(checks, func(c check) bool {
		repeat := seen[c.stepName()]
		seen[c.stepName()] = true
		return repeat
	})
}
