package suite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

// Inspect runs a program that asks about the installed dependencies, in the surroundings that the tests have.
// near is a project's folder or a source file. The scratch checkout must hold tree. The program "python" is the
// project's interpreter. It reports false if the program is missing or fails.
func (s *Suite) Inspect(ctx context.Context, tree repofs.Tree, near string, args ...string) (output string, ok bool, err error) {
	j, err := s.inspector(tree, near)
	if err != nil {
		return "", false, err
	}
	defer os.RemoveAll(j.reports)
	if args[0] == "python" && s.venv(j.dir) == "" && j.installed("python3") {
		args = append([]string{"python3"}, args[1:]...)
	}
	err = j.exec(ctx, args...)
	if _, missing := errors.AsType[missingTool](err); missing {
		return "", false, nil
	}
	return j.step.Output, err == nil && !j.step.failed(), err
}

// Installed reports whether the tests of a project's folder would find a program.
func (s *Suite) Installed(tree repofs.Tree, dir, program string) (bool, error) {
	j, err := s.inspector(tree, dir)
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(j.reports)
	return j.installed(program), nil
}

// HasNodePackage reports whether a package is installed for a project's folder, or for any project below it.
func (s *Suite) HasNodePackage(tree repofs.Tree, dir, name string) (bool, error) {
	repo, err := detect(tree, s.cfg)
	if err != nil {
		return false, err
	}
	dirs := workspace.Up(dir)
	for _, p := range repo.Projects {
		if workspace.Within(p.Dir, dir) {
			dirs = append(dirs, p.Dir)
		}
	}
	return slices.ContainsFunc(dirs, func(d string) bool { return exists(s.abs(d, "node_modules", name)) }), nil
}

func (s *Suite) inspector(tree repofs.Tree, near string) (*job, error) {
	repo, err := detect(tree, s.cfg)
	if err != nil {
		return nil, err
	}
	j := &job{Suite: s, check: check{dir: "."}, repo: repo}
	if owner := repo.Owner(workspace.KindOf(near), near); owner != nil {
		j.dir = owner.Dir
		if owner.Kind == workspace.Go && repo.GoWorkspace(owner) == nil {
			j.env = append(j.env, "GOWORK=off")
		}
	} else if len(repo.Under(near)) > 0 {
		j.dir = near
	}
	if j.reports, err = os.MkdirTemp(s.box.Shared(), "report-"); err != nil {
		return nil, fmt.Errorf("make a folder for test reports: %w", err)
	}
	j.usePython(slices.DeleteFunc(slices.Clone(repo.Projects), func(p *workspace.Project) bool {
		return p.Kind != workspace.Python || !workspace.Within(p.Dir, j.dir) && !workspace.Within(j.dir, p.Dir)
	})...)
	j.useNode()
	return j, nil
}
