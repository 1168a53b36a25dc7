package libraries

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

func addGo(ctx context.Context, j *job) error {
	if j.has("vendor/modules.txt") {
		return errors.New("the module vendors its dependencies; run go get and go mod vendor, and commit that")
	}
	if !j.has("go.mod") {
		if err := j.run(ctx, "go", "mod", "init", "app"); err != nil {
			return err
		}
	}
	if err := j.run(ctx, append([]string{"go", "get"}, j.specs(func(r Rule) string { return r.Bare() + "@upgrade" })...)...); err != nil {
		return err
	}
	if err := j.reachMinimums(ctx); err != nil {
		return err
	}
	return j.markDirect()
}

// reachMinimums asks for exact versions where the latest were too old: the sandbox's first proxy is
// the user's download cache, whose latest is only the latest that it holds.
func (j *job) reachMinimums(ctx context.Context) error {
	data, err := j.readFile(path.Join(j.project, "go.mod"))
	if err != nil {
		return err
	}
	for _, d := range parseManifest("go.mod", string(data)).dependencies {
		for _, rule := range j.rules {
			if rule.names(d) && below(d.version, rule.minimum()) {
				if err := j.run(ctx, "go", "get", rule.Bare()+"@"+semver.Canonical("v"+rule.minimum())); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// markDirect removes the "// indirect" that go get writes while nothing imports a module yet.
func (j *job) markDirect() error {
	file := path.Join(j.project, "go.mod")
	data, err := j.readFile(file)
	if err != nil {
		return err
	}
	mod, err := modfile.ParseLax(file, data, nil)
	if err != nil {
		return err
	}
	lines := strings.SplitAfter(string(data), "\n")
	for _, require := range mod.Require {
		if slices.ContainsFunc(j.rules, func(r Rule) bool { return r.names(dependency{language: Go, name: require.Mod.Path}) }) {
			i := require.Syntax.Start.Line - 1
			lines[i] = strings.Replace(lines[i], " // indirect\n", "\n", 1)
		}
	}
	return j.writeFile(file, strings.Join(lines, ""))
}

func addCargo(ctx context.Context, j *job) error {
	if !j.has("Cargo.toml") {
		if err := j.writeFile(path.Join(j.project, "Cargo.toml"), "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"); err != nil {
			return err
		}
	}
	return j.withTarget(func() error {
		specs := j.specs(func(r Rule) string { return strings.TrimSuffix(r.Bare()+"@"+r.minimum(), "@") })
		if err := j.run(ctx, append([]string{"cargo", "add"}, specs...)...); err != nil {
			return err
		}
		return j.run(ctx, "cargo", "fetch")
	})
}

// withTarget lends a crate that has no code yet an empty library, without which cargo does nothing.
func (j *job) withTarget(do func() error) error {
	if slices.ContainsFunc(ownFiles(j.tree), func(file string) bool { return languageOf(file) == Rust }) {
		return do()
	}
	file := path.Join(j.project, "src/lib.rs")
	if err := j.writeFile(file, ""); err != nil {
		return err
	}
	return errors.Join(do(), j.inRoot(func(root *os.Root) error { return root.Remove(file) }))
}
