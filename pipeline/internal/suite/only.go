package suite

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

// This file limits each runner to the files of Scope.Only. A runner that cannot be limited runs all its tests.

// maxArguments is the most names that go on one command line.
const maxArguments = 300

var (
	goTestName   = lazy.MustCompile(`(?m)^func ((?:Test|Example|Fuzz)\w*)\(`)
	rustTestName = lazy.MustCompile(`#\[(?:\w+::)*(?:test|rstest|test_case)\b[^{]*?\bfn (\w+)`)
	mochaSpec    = lazy.MustCompile(`(?m)^\s*(describe|it|suite|test)\(`)
)

// holding lists the projects whose folder holds one of the files.
func holding(repo *workspace.Repo, projects []*workspace.Project, files []string) []*workspace.Project {
	return slices.DeleteFunc(slices.Clone(projects), func(p *workspace.Project) bool {
		return !slices.ContainsFunc(files, func(file string) bool {
			kind := workspace.KindOf(file)
			return workspace.Within(file, p.Dir) && (kind == p.Kind || repo.Owner(kind, file) == nil || p.Kind == workspace.Make || p.Kind == workspace.Custom)
		})
	})
}

// only lists the scope's test files of one kind that the job's command can reach.
func (j *job) only(kind workspace.Kind) []string {
	return slices.DeleteFunc(slices.Clone(j.scope.Only), func(file string) bool {
		return workspace.KindOf(file) != kind || !workspace.Within(file, j.dir) || !j.repo.Has(".", file)
	})
}

// onlyPaths is Scope.Only as paths of this machine.
func (j *job) onlyPaths() (paths []string) {
	for _, file := range j.scope.Only {
		paths = append(paths, j.abs(file))
	}
	return paths
}

// namesIn lists the tests of the files. It gives none if a file's tests cannot be told, or there are too many.
func (j *job) namesIn(files []string, name *lazy.Regexp) (names []string) {
	for _, file := range files {
		found := name.FindAllStringSubmatch(j.repo.Text(".", file), -1)
		if len(found) == 0 {
			return nil
		}
		for _, m := range found {
			names = append(names, m[1])
		}
	}
	if len(names) > 3*maxArguments {
		return nil
	}
	return names
}

// onlyGoTests is a pattern for -run. The empty one matches every test.
func (j *job) onlyGoTests() string {
	if names := j.namesIn(j.only(workspace.Go), goTestName); len(names) > 0 {
		return "^(" + strings.Join(names, "|") + ")$"
	}
	return ""
}

func (j *job) onlyGoPackages() (packages []string) {
	for _, file := range j.only(workspace.Go) {
		if j.repo.Owner(workspace.Go, file) == j.project {
			packages = append(packages, path.Join(j.project.Name, j.project.Rel(path.Dir(file))))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(packages)))
}

// onlyUnittest is arguments for any command that takes unittest's -k, as Django's does.
func (j *job) onlyUnittest() (args []string) {
	for _, file := range j.only(workspace.Python) {
		args = append(args, "-k", "*"+strings.TrimSuffix(path.Base(file), ".py")+".*")
	}
	return args
}

func (j *job) onlyCargo() []string {
	if names := j.namesIn(j.only(workspace.Rust), rustTestName); len(names) > 0 {
		return append([]string{"--"}, names...)
	}
	return nil
}

func (j *job) onlyMaven() []string {
	var classes []string
	for _, file := range j.only(workspace.Maven) {
		classes = append(classes, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	}
	if len(classes) == 0 {
		return nil
	}
	return []string{"-Dtest=" + strings.Join(classes, ","), "-Dsurefire.failIfNoSpecifiedTests=false"}
}

// onlyNode is arguments for Jest, Vitest or Mocha.
func (j *job) onlyNode(runner string) (args []string) {
	files := j.only(workspace.Node)
	if len(files) == 0 || len(files) > maxArguments {
		return nil
	}
	owner := j.repo.Owner(workspace.Node, files[0])
	if owner == nil {
		return nil
	}
	if runner == "mocha" { // it adds the files on its command line to those of its config
		for _, file := range owner.Files {
			if len(args) < maxArguments && !slices.Contains(files, file) && mochaSpec.MatchString(j.repo.Text(".", file)) {
				args = append(args, "--ignore=**/"+owner.Rel(file))
			}
		}
		return args
	}
	for _, file := range files {
		if name := strings.TrimPrefix(file, owner.Dir+"/"); runner == "jest" {
			args = append(args, regexp.QuoteMeta(name)+"$")
		} else {
			args = append(args, name)
		}
	}
	return args
}
