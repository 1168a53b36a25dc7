package libraries

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
)

// lockCommands bring a lock file into line with its manifests, keep the versions that it has, and run no install script.
// A lock file without one is left to the repository's `fix` commands.
var lockCommands = map[string]string{
	"package-lock.json":   "npm install --package-lock-only --ignore-scripts --no-audit --no-fund",
	"npm-shrinkwrap.json": "npm install --package-lock-only --ignore-scripts --no-audit --no-fund",
	"pnpm-lock.yaml":      "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts --ignore-pnpmfile",
	"yarn.lock":           "yarn install --ignore-scripts --non-interactive",
	"uv.lock":             "uv lock",
	"poetry.lock":         "poetry lock --no-interaction",
	"Cargo.lock":          "cargo update --workspace",
}

// IsChecksums reports whether a file is Go's sorted list of checksums, which stays right with more lines than it needs.
func IsChecksums(file string) bool {
	return path.Base(file) == "go.sum" || path.Base(file) == "go.work.sum"
}

// IsLock reports whether a package manager writes a file, and whether it can be made again without a `fix` command.
func IsLock(file string) (is, can bool) {
	name := path.Base(file)
	can = lockCommands[name] != "" || IsChecksums(name)
	return can || slices.Contains([]string{".lock", ".lockb", ".lockfile"}, path.Ext(name)) || name == "packages.lock.json" || name == "Package.resolved", can
}

// FeedsLock reports whether a file's name is that of a manifest which one of those commands reads.
func FeedsLock(name string) bool {
	return slices.Contains([]string{"package.json", "pnpm-workspace.yaml", "pyproject.toml", "Cargo.toml"}, name)
}

// Relock runs a lock file's command in dir, a scratch checkout of tree, and returns the file and the command.
func Relock(ctx context.Context, box *sandbox.Box, dir string, tree repofs.Tree, lock string, network bool) (repofs.Change, string, error) {
	command := lockCommands[path.Base(lock)]
	if path.Base(lock) == "yarn.lock" && strings.Contains(read(tree, lock), "__metadata:") {
		command = "yarn install --mode=update-lockfile"
	}
	j := &job{box: box, root: dir, tree: tree, project: path.Dir(lock), offline: !network}
	if err := j.runQuietly(ctx, strings.Fields(command)...); err != nil {
		return repofs.Change{}, command, err
	}
	data, err := j.readFile(lock)
	return repofs.Change{Path: lock, Data: data}, command, err
}
