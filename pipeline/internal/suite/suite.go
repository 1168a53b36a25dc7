// Package suite runs a repository's own builds, linters and tests in the sandbox, and compares
// the results, test by test, with those of the base commit. docs/checks.md is its manual.
package suite

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
	"github.com/pullwright/pullwright/pipeline/internal/suite/borrow"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

// off disables a command in the config.
const off = "off"

// Override replaces the detected commands of the project in one folder. They run in that folder.
type Override struct{ Path, Test, Lint string }

// Config says where to run, and which commands replace the detected ones.
type Config struct {
	Scratch   string // the checkout that is tested
	Origin    string // the user's work tree; may be ""
	Cache     string // the sandbox's writable cache
	Test      string // a shell command that replaces the detected tests
	Lint      string // a shell command that replaces the detected linters, or "off"
	Setup     string // a shell command that installs dependencies, or "off" for no download at all
	Overrides []Override
	// Granted are the paths that the user lets the checks read. Those in Origin are put into the checkout.
	Granted []string
	// Declares reports whether the base's manifests name the library that provides a module. It may be nil.
	Declares func(language, module string) bool
}

// Scope says which tests to run: those that the changed files can affect, or all.
type Scope struct {
	Changed []string
	All     bool
	// Only, unless empty, names the test files to run, in place of those that Changed affects.
	Only []string
	// TestsOnly leaves out the linters, and the builds that no test needs.
	TestsOnly bool
	// Timeout, unless zero, replaces the sandbox's limit for each command.
	Timeout time.Duration
}

// Suite checks one scratch checkout. It is not safe for concurrent use.
type Suite struct {
	box     *sandbox.Box
	cfg     Config
	base    repofs.Tree
	loan    borrow.Loan
	aliases []alias
	tried   map[Download]bool
}

// New makes a Suite. Call Prepare before Run.
func New(box *sandbox.Box, cfg Config) *Suite {
	return &Suite{box: box, cfg: cfg, aliases: aliases(cfg), tried: map[Download]bool{}}
}

// Commands lists the test commands that a whole run would use. It runs nothing.
func Commands(tree repofs.Tree, cfg Config) []string {
	repo, err := detect(tree, cfg)
	if err != nil {
		return nil
	}
	var commands []string
	for _, c := range (planner{repo: repo, cfg: cfg, quick: true}).tests(repo.Projects) {
		if c.dir != "." {
			c.command = "cd " + quote(c.dir) + " && " + c.command
		}
		commands = append(commands, c.command)
	}
	return commands
}

// Unlinted keeps the files that no linter of the repository covers, unless the user has turned linting off.
func Unlinted(tree repofs.Tree, cfg Config, files []string) []string {
	if len(files) == 0 || cfg.Lint != "" {
		return nil
	}
	repo, err := detect(tree, cfg)
	if err != nil {
		return nil
	}
	pl := planner{repo: repo, cfg: cfg}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		owner := repo.Owner(workspace.KindOf(file), file)
		return owner != nil && (pl.override(owner.Dir).Lint != "" || len(pl.linters([]*workspace.Project{owner})) > 0)
	})
}

func detect(tree repofs.Tree, cfg Config) (*workspace.Repo, error) {
	folders := otherRoots(tree)
	for _, o := range cfg.Overrides {
		if !filepath.IsLocal(o.folder()) {
			return nil, fmt.Errorf("projects: path %q is outside the repository; give a folder relative to its root", o.Path)
		}
		folders = append(folders, o.folder())
	}
	return workspace.Detect(tree, folders)
}

func (o Override) folder() string { return path.Clean(filepath.ToSlash(o.Path)) }

// Prepare gives the scratch checkout its dependencies: from the setup command, else from the
// user's work tree. Call it once, while the scratch holds the base commit, because setup has the network.
func (s *Suite) Prepare(ctx context.Context, base repofs.Tree) error {
	s.base = base
	repo, err := detect(base, s.cfg)
	if err != nil {
		return err
	}
	if err := errors.Join(s.makeBuildFolders(repo), borrow.Granted(repo, s.cfg.Origin, s.cfg.Scratch, s.cfg.Granted)); err != nil {
		return fmt.Errorf("prepare the checkout: %w", err)
	}
	if s.cfg.Setup != "" && s.cfg.Setup != off {
		return s.setup(ctx, repo)
	}
	if s.loan, err = borrow.Dependencies(repo, s.cfg.Origin, s.cfg.Scratch); err != nil {
		return fmt.Errorf("borrow the installed dependencies: %w; set `setup` in .pullwright.yml to install them instead", err)
	}
	return s.findEditables(ctx, repo)
}

func (s *Suite) setup(ctx context.Context, repo *workspace.Repo) error {
	res, err := s.box.Run(ctx, sandbox.Command{Args: shell(s.cfg.Setup), Dir: s.cfg.Scratch, Network: true})
	if err != nil {
		return fmt.Errorf("run the setup command: %w", err)
	}
	if res.ExitCode != 0 || res.TimedOut {
		return fmt.Errorf("the setup command `%s` %s; mend `setup` in .pullwright.yml and try it with `pullwright doctor --checks`:\n%s",
			s.cfg.Setup, ending(res.ExitCode, res.TimedOut), text.Shorten(s.readable(res.Stdout+res.Stderr), 2000))
	}
	return s.dropBytecode(repo)
}

// Run checks the scratch checkout, which must hold tree. Whatever the code does wrong is in the
// Result; an error is a fault of the environment.
func (s *Suite) Run(ctx context.Context, tree repofs.Tree, scope Scope) (Result, error) {
	repo, err := s.ready(tree)
	if err != nil {
		return Result{}, err
	}
	projects := repo.Projects
	if len(scope.Only) > 0 {
		projects = holding(repo, repo.Affected(scope.Only), scope.Only)
	} else if !scope.All {
		projects = repo.Affected(scope.Changed)
	}
	pl := planner{repo: repo, cfg: s.cfg}
	result := Result{All: scope.All, everyProject: len(projects) == len(repo.Projects) && len(scope.Only) == 0}
	before := pl.nodeBuilds(projects)
	if !scope.TestsOnly {
		before = slices.Concat(pl.builds(projects), pl.linters(projects))
	}
	err = s.performAll(ctx, repo, scope, append(before, pl.tests(projects)...), &result)
	return result, err
}

// ready finds the projects of the tree that the scratch checkout holds, and links them to each other.
func (s *Suite) ready(tree repofs.Tree) (*workspace.Repo, error) {
	repo, err := detect(tree, s.cfg)
	if err != nil {
		return nil, err
	}
	if err := borrow.LinkWorkspaces(repo, s.cfg.Scratch); err != nil {
		return nil, fmt.Errorf("link the workspace's packages: %w", err)
	}
	return repo, nil
}

func (s *Suite) performAll(ctx context.Context, repo *workspace.Repo, scope Scope, checks []check, result *Result) error {
	for _, c := range checks {
		step, tests, err := s.perform(ctx, repo, scope, c)
		if err != nil {
			return err
		}
		result.Steps, result.Tests = append(result.Steps, step), append(result.Tests, tests...)
	}
	return nil
}
