package suite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/suite/results"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

// This file has Gradle, CMake and RSpec. Each runs as a shell command, so a user's own command for one gets the same results.

// cmakeBuild is the build folder. It is made before the checks begin, so it lasts, and a check builds only what changed.
const cmakeBuild = ".pullwright-build"

var (
	gradleFiles = []string{"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"}
	gradleCall  = lazy.MustCompile(`(^|[\s/;&(])gradlew?(\s|$)`)
	ctestOn     = lazy.MustCompile(`(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)`)
	// testOption finds the option with which many projects leave their tests out by default.
	testOption = lazy.MustCompile(`(?im)^\s*option\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_(?:UNIT_?)?TEST(?:S|ING)?)\s`)
)

// otherRoots lists the folders that one of these tools builds, and that are in no project of another kind. Inside one,
// such a folder is a part, as android/ is of a React Native app.
func otherRoots(tree repofs.Tree) (dirs []string) {
	entries, _ := tree.Files() // Detect reports the error
	has := func(dir string, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { _, ok := tree.Stat(path.Join(dir, name)); return ok })
	}
	markers := append([]string{"CMakeLists.txt", "Gemfile", ".rspec"}, gradleFiles...)
	manifests := append([]string{"go.mod", "package.json", "Cargo.toml", "pom.xml", "pyproject.toml", "setup.py"}, markers...)
	for _, e := range entries {
		dir := path.Dir(e.Path)
		if slices.Contains(markers, path.Base(e.Path)) && !testsInputs.MatchString(e.Path) && !slices.Contains(dirs, dir) &&
			!slices.ContainsFunc(workspace.Up(dir)[1:], func(above string) bool { return has(above, manifests...) }) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// otherTests are those of these tools in a project's folder. CMake is only for a folder that has no other tests.
func (pl planner) otherTests(p *workspace.Project, own []check) (checks []check) {
	if pl.repo.Has(p.Dir, gradleFiles...) && !pl.repo.Has(p.Dir, "pom.xml") {
		checks = append(checks, check{kind: test, dir: p.Dir, command: "gradle test", run: runGradle})
	}
	if pl.usesRSpec(p.Dir) {
		checks = append(checks, check{kind: test, dir: p.Dir, command: "rspec", run: runRSpec})
	}
	if len(own)+len(checks) == 0 && ctestOn.MatchString(pl.repo.Text(p.Dir, "CMakeLists.txt")) {
		checks = append(checks, check{kind: test, dir: p.Dir, command: "ctest", run: runCTest})
	}
	return checks
}

func (pl planner) usesRSpec(dir string) bool {
	return pl.repo.Has(dir, "Gemfile", ".rspec") &&
		slices.ContainsFunc(pl.repo.Under(path.Join(dir, "spec")), func(e repofs.Entry) bool { return strings.HasSuffix(e.Path, "_spec.rb") })
}

// runScript runs a shell command in place of the check's, which stays the one that people see.
func runScript(ctx context.Context, j *job, script string) (results.Report, error) {
	j.command = script
	return runShell(ctx, j)
}

// gradleSettings keep one failing test, or a module with none of the chosen tests, from hiding the others.
const gradleSettings = `allprojects { tasks.withType(Test).configureEach { ignoreFailures = true; filter.failOnNoMatchingTests = false } }`

func runGradle(ctx context.Context, j *job) (results.Report, error) {
	settings := filepath.Join(j.reports, "settings.gradle")
	if err := os.WriteFile(settings, []byte(gradleSettings), 0o600); err != nil {
		return results.Report{}, err
	}
	args := []string{"--offline", "--continue", "--init-script", settings, "test"}
	for _, file := range j.only(workspace.Maven) {
		args = append(args, "--tests", strings.TrimSuffix(path.Base(file), path.Ext(file)))
	}
	report, err := runScript(ctx, j, j.gradle(j.dir, args...))
	if err == nil && j.step.failed() && gradleOffline.MatchString(j.step.Output) && !j.buildFilesChanged(append(gradleFiles, "libs.versions.toml")...) {
		err = missingTool{gradleDependency, "run `./gradlew test` once in the repository, or set `setup` in .pullwright.yml"}
	}
	return report, err
}

const gradleDependency = "Gradle, or a plugin or dependency of it,"

var gradleOffline = lazy.MustCompile(`for offline mode|was not found in any of the following sources|org\.gradle\.wrapper\.(Install|Download)`)

// gradle is a command that runs the project's wrapper, or the installed Gradle where the wrapper's cannot be had.
func (s *Suite) gradle(dir string, args ...string) string {
	arguments := quoteAll(append([]string{"--no-daemon", "--no-build-cache", "--console=plain"}, args...))
	if !exists(s.abs(dir, "gradle", "wrapper", "gradle-wrapper.jar")) {
		return "gradle" + arguments
	} else if installed("gradle") {
		return "if sh ./gradlew --version >/dev/null 2>&1; then sh ./gradlew" + arguments + "; else gradle" + arguments + "; fi"
	}
	return "sh ./gradlew" + arguments
}

// gradleReports reads, or with remove set deletes, the reports of every module.
func (j *job) gradleReports(remove bool) (report results.Report, err error) {
	root, err := os.OpenRoot(j.cfg.Scratch)
	if err != nil {
		return report, err
	}
	defer root.Close()
	modules := map[string]bool{j.dir: true}
	for _, e := range j.repo.Under(j.dir) {
		if module, _, ok := strings.Cut(e.Path, "/src/"); ok {
			modules[module] = true
		}
	}
	for _, module := range slices.Sorted(maps.Keys(modules)) {
		folder := path.Join(module, "build", "test-results")
		if remove {
			err = errors.Join(err, root.RemoveAll(folder))
			continue
		}
		inside, _ := fs.Sub(root.FS(), folder)      // the path is valid
		names, _ := fs.Glob(inside, "*/TEST-*.xml") // a module without tests has none
		for _, name := range names {
			xml, _ := j.readInside(j.cfg.Scratch, path.Join(folder, name))
			report.Add(results.JUnit(results.Place{Repo: j.repo, Dir: module}, xml, ".java"))
		}
	}
	if !remove && strings.Contains(j.step.Output, "BUILD SUCCESSFUL") {
		report.Known = true
	}
	report.Cut = report.Cut || report.Known && strings.Contains(j.step.Output, "Compilation failed")
	return report, err
}

func runCTest(ctx context.Context, j *job) (results.Report, error) {
	options := ""
	for _, m := range testOption.FindAllStringSubmatch(j.repo.Text(j.dir, "CMakeLists.txt"), -1) {
		options += " -D" + m[1] + "=ON"
	}
	// Of a build that works, the output would only push the tests' out of a record.
	log := quote(filepath.Join(j.reports, "build.log"))
	if !j.installed("cmake") {
		return results.Report{}, missingTool{"cmake", "put it on PATH, or set `test` in .pullwright.yml to another command"}
	}
	return runScript(ctx, j, fmt.Sprintf("{ cmake -S . -B %[1]s%[2]s && cmake --build %[1]s --parallel %[3]d ; } >%[4]s 2>&1 || { grep -v '^\\[ *[0-9]*%%\\]\\|^-- ' %[4]s; exit 1; }\n"+
		"cd %[1]s && ctest --output-on-failure", cmakeBuild, options, runtime.NumCPU(), log))
}

// makeBuildFolders is for Prepare.
func (s *Suite) makeBuildFolders(repo *workspace.Repo) error {
	for _, c := range (planner{repo: repo, cfg: s.cfg, quick: true}).tests(repo.Projects) {
		if c.command == "ctest" {
			if err := os.MkdirAll(s.abs(c.dir, cmakeBuild), 0o755); err != nil {
				return err
			}
		}
	}
	return nil
}

var gemsMissing = lazy.MustCompile("Bundler::(GemNotFound|GitError|PathError)|Run `bundle install`|Could not find gem |command not found: rspec")

func runRSpec(ctx context.Context, j *job) (results.Report, error) {
	script := "rspec"
	if j.repo.Has(j.dir, "Gemfile") && j.installed("bundle") {
		script = "bundle exec rspec"
	}
	var files []string
	for _, file := range j.scope.Only {
		if strings.HasSuffix(file, "_spec.rb") && workspace.Within(file, j.dir) {
			files = append(files, j.abs(file))
		}
	}
	j.step.Command = script
	report, err := runScript(ctx, j, script+quoteAll(files))
	if err == nil && j.step.failed() && gemsMissing.MatchString(j.step.Output) && !j.buildFilesChanged("Gemfile", "Gemfile.lock") {
		err = missingTool{"a gem that the Gemfile names", "run `bundle install` in the repository, or set `setup` in .pullwright.yml"}
	}
	return report, err
}

// watchRSpec makes any RSpec write a report.
func (j *job) watchRSpec() {
	j.env = append(j.env, "SPEC_OPTS=--no-fail-fast --format progress --format json --out "+quote(filepath.Join(j.reports, "rspec.json")))
}
