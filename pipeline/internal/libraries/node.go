package libraries

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

func addNode(ctx context.Context, j *job) error {
	if !j.has("package.json") {
		if err := j.writeFile(path.Join(j.project, "package.json"), "{\n  \"name\": \"app\",\n  \"private\": true\n}\n"); err != nil {
			return err
		}
	}
	return j.runNode(ctx, j.specs(func(r Rule) string {
		if r.minimum() == "" {
			return r.Bare() + "@latest"
		}
		return r.Bare() + "@>=" + r.minimum()
	}))
}

// nodeCommand is the lock file's tool, with its flags against install scripts, and the lock's folder.
func (j *job) nodeCommand() (command []string, top string) {
	for _, folder := range j.folders() {
		has := func(name string) bool { return exists(j.tree, path.Join(folder, name)) }
		switch {
		case has("pnpm-lock.yaml"), has("pnpm-workspace.yaml"):
			command = []string{"pnpm", "add", "--ignore-scripts", "--ignore-pnpmfile"}
			if j.has("pnpm-workspace.yaml") {
				command = append(command, "--workspace-root")
			}
			return command, folder
		case strings.Contains(read(j.tree, path.Join(folder, "yarn.lock")), "__metadata:"):
			return []string{"yarn", "add", "--mode=skip-build"}, folder
		case has("yarn.lock"):
			return []string{"yarn", "add", "--ignore-scripts", "--non-interactive", "--ignore-workspace-root-check"}, folder
		case has("package-lock.json"):
			top = folder
		}
		if top != "" {
			break
		}
	}
	if top == "" {
		top = j.project
	}
	return []string{"npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"}, top
}

// runNode replaces borrowed modules, which are links to the user's read-only folder, with a real
// install. Packages that need a build are then borrowed again, since no script has run.
func (j *job) runNode(ctx context.Context, specs []string) error {
	command, top := j.nodeCommand()
	return j.inRoot(func(root *os.Root) error {
		borrowed := map[string]string{}
		folders := j.folders()
		for _, folder := range folders[:slices.Index(folders, top)+1] {
			if err := giveBack(root, path.Join(folder, "node_modules"), borrowed); err != nil {
				return err
			}
		}
		err := j.run(ctx, append(command, specs...)...)
		for name, target := range borrowed {
			fresh, _ := root.ReadFile(path.Join(name, "package.json")) // either may be gone
			lent, _ := os.ReadFile(filepath.Join(target, "package.json"))
			_, noGyp := root.Stat(path.Join(name, "binding.gyp"))
			var is, was struct {
				Version string
				Scripts struct{ Install, Postinstall string }
			}
			if json.Unmarshal(fresh, &is) == nil && json.Unmarshal(lent, &was) == nil && is.Version == was.Version &&
				(noGyp == nil || is.Scripts.Install+is.Scripts.Postinstall != "") {
				err = errors.Join(err, root.RemoveAll(name), root.Symlink(target, name))
			}
		}
		return err
	})
}

// giveBack removes a folder of modules if it is borrowed, and notes where its links led.
func giveBack(root *os.Root, modules string, borrowed map[string]string) error {
	if _, err := root.Readlink(modules); err == nil {
		return root.Remove(modules)
	}
	plain, _ := fs.Glob(root.FS(), modules+"/*")
	scoped, _ := fs.Glob(root.FS(), modules+"/@*/*")
	_, err := root.Readlink(path.Join(modules, ".pnpm"))
	isBorrowed := err == nil
	for _, name := range append(plain, scoped...) {
		if target, err := root.Readlink(name); err == nil && filepath.IsAbs(target) {
			borrowed[name], isBorrowed = target, true
		}
	}
	if !isBorrowed {
		return nil
	}
	return root.RemoveAll(modules)
}
