package suite

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/suite/results"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

func (pl planner) cargoTests(p *workspace.Project) []check {
	if p.Name == "" && len(pl.repo.Nested(p)) > 0 { // a workspace: its members are tested one by one
		return nil
	}
	args := []string{"cargo", "test", "--offline", "--no-fail-fast"}
	if p.Name != "" && len(pl.repo.Nested(p)) > 0 {
		args = append(args, "--package="+p.Name)
	}
	return []check{{kind: test, dir: p.Dir, command: "cargo test", project: p, run: func(ctx context.Context, j *job) (results.Report, error) {
		unlock, err := j.useCargo(ctx)
		if err != nil {
			return results.Report{}, err
		}
		defer unlock()
		err = j.exec(ctx, append(args, j.onlyCargo()...)...)
		report := results.Cargo(j.place(), j.step.Output)
		report.Known, report.Cut = true, j.truncated
		return report, err
	}}}
}

// useCompilers keeps a shell command from using what Cargo, Gradle or Maven built from other code.
func (j *job) useCompilers(ctx context.Context) (unlock func(), err error) {
	if j.holds(workspace.Maven) {
		if err := j.cleanMaven(); err != nil {
			return nil, err
		}
	}
	if gradleCall.MatchString(j.command) {
		if _, err := j.gradleReports(true); err != nil {
			return nil, err
		}
	}
	if j.holds(workspace.Rust) && strings.Contains(j.command, "cargo") && !strings.Contains(j.command, "target/") {
		return j.useCargo(ctx)
	}
	return func() {}, nil
}

// useCargo builds in the cache, so that dependencies are compiled once. Cargo tells stale from fresh
// by file times, and another run may have built there since this checkout was written. So the
// folder is locked, and the sources are made newer than anything in it.
func (j *job) useCargo(ctx context.Context) (unlock func(), err error) {
	cache, err := os.OpenRoot(j.cache())
	if err != nil {
		return nil, err
	}
	defer cache.Close()
	if info, err := cache.Lstat("cargo.lock"); err == nil && !info.Mode().IsRegular() {
		_ = cache.RemoveAll("cargo.lock") // sandboxed code can write here, and flock follows links
	}
	lock := flock.New(filepath.Join(j.cache(), "cargo.lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock Cargo's build folder: %w", err)
	}
	unlock = func() { _ = lock.Unlock() }
	if err := j.touch(); err != nil {
		unlock()
		return nil, err
	}
	j.env = append(j.env, "CARGO_TARGET_DIR="+filepath.Join(j.cache(), "cargo-target"), "RUST_BACKTRACE=0")
	return unlock, nil
}

func (j *job) touch() error {
	root, err := os.OpenRoot(j.cfg.Scratch)
	if err != nil {
		return err
	}
	defer root.Close()
	now := time.Now()
	for _, e := range j.repo.Under(".") {
		if path.Ext(e.Path) == ".rs" && e.Mode != repofs.Symlink {
			_ = root.Chtimes(e.Path, now, now) // Cargo reports a file that an earlier step removed
		}
	}
	return nil
}

const mavenDependency = "a Maven plugin or dependency"

func mavenTests(p *workspace.Project) []check {
	return []check{{kind: test, dir: p.Dir, command: "mvn test", project: p, run: func(ctx context.Context, j *job) (results.Report, error) {
		if err := j.cleanMaven(); err != nil {
			return results.Report{}, err
		}
		// Without failure.ignore, one failing test hides those of every module that depends on its own.
		args := []string{"mvn", "--batch-mode", "--offline", "--fail-at-end", "-Dmaven.test.failure.ignore=true", "-DtrimStackTrace=false", "test"}
		err := j.exec(ctx, append(args, j.onlyMaven()...)...)
		if strings.Contains(j.step.Output, "in offline mode") && j.step.failed() && !j.buildFilesChanged("pom.xml") {
			return results.Report{}, missingTool{mavenDependency, "run `mvn test` once in the repository, or set `setup` in .pullwright.yml"}
		}
		return j.surefireReports(), err
	}}}
}

func (j *job) poms() []repofs.Entry {
	var poms []repofs.Entry
	for _, e := range j.repo.Under(j.dir) {
		if path.Base(e.Path) == "pom.xml" {
			poms = append(poms, e)
		}
	}
	return poms
}

// buildFilesChanged reports whether the change touches a file of one of these names, and so may be why a dependency is missing.
func (j *job) buildFilesChanged(names ...string) bool {
	return j.base != nil && slices.ContainsFunc(j.repo.Under(j.dir), func(e repofs.Entry) bool {
		if !slices.Contains(names, path.Base(e.Path)) {
			return false
		}
		before, _ := j.base.Stat(e.Path)
		return before.Hash != e.Hash
	})
}

// cleanMaven removes the classes and reports that setup or an earlier step left.
func (j *job) cleanMaven() error {
	root, err := os.OpenRoot(j.cfg.Scratch)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, pom := range j.poms() {
		for _, name := range []string{"classes", "test-classes", "maven-status", "surefire-reports"} {
			if err := root.RemoveAll(path.Join(path.Dir(pom.Path), "target", name)); err != nil {
				return fmt.Errorf("remove Maven's old output: %w", err)
			}
		}
	}
	return nil
}

func (j *job) surefireReports() results.Report {
	output := j.step.Output
	report := results.Report{
		Known: true,
		Cut:   strings.Contains(output, "forked VM terminated") || strings.Contains(output, "COMPILATION ERROR"),
	}
	for _, pom := range j.poms() {
		module := path.Dir(pom.Path)
		dir := path.Join(module, "target", "surefire-reports")
		files, _ := fs.ReadDir(os.DirFS(j.cfg.Scratch), dir) // a module without tests has none
		for _, file := range files {
			if strings.HasPrefix(file.Name(), "TEST-") && path.Ext(file.Name()) == ".xml" {
				xml, _ := j.readInside(j.cfg.Scratch, path.Join(dir, file.Name()))
				report.Add(results.JUnit(results.Place{Repo: j.repo, Dir: module}, xml, ".java"))
			}
		}
	}
	return report
}
