package agent

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

// An attempt's folder holds these two.
func repositoryIn(dir string) string { return filepath.Join(dir, "repo") }
func homeIn(dir string) string       { return filepath.Join(dir, "home") }

// inherited are the variables that an agent gets from the user, each with the folder under the real home that it
// defaults to. They lead to the toolchains, which the scratch home would hide.
var inherited = map[string]string{
	"PATH": "", "LANG": "", "LC_ALL": "", "TMPDIR": "", "GOROOT": "", "CONDA_PREFIX": "", "PYENV_VERSION": "",
	"PYENV_ROOT": ".pyenv", "GOENV_ROOT": ".goenv", "ASDF_DATA_DIR": ".asdf", "MISE_DATA_DIR": ".local/share/mise",
	"PYTHONUSERBASE": ".local",
}

// environment carries none of the user's settings, and nothing from another task.
func environment(dir string) []string {
	env := []string{"HOME=" + homeIn(dir), "GIT_CONFIG_NOSYSTEM=1"}
	home, _ := os.UserHomeDir() // without one there are no defaults
	for name, folder := range inherited {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		} else if _, err := os.Stat(filepath.Join(home, folder)); err == nil && folder != "" {
			env = append(env, name+"="+filepath.Join(home, folder))
		}
	}
	return env
}

// createRepository gives every agent the same first commit.
func createRepository(ctx context.Context, dir string, files task.Files) error {
	if err := files.WriteTo(repositoryIn(dir)); err != nil {
		return err
	}
	if err := (task.Files{".gitconfig": "[user]\nname = Benchmark\nemail = benchmark@example.com\n"}).WriteTo(homeIn(dir)); err != nil {
		return err
	}
	env := append(environment(dir), "GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z")
	for _, command := range []string{"git init -q -b main --template=", "git add -A", "git commit -q -m Start"} {
		ran, err := proc.Run(ctx, proc.Cmd{Args: strings.Fields(command), Dir: repositoryIn(dir), Env: env})
		if err != nil {
			return err
		}
		if ran.ExitCode != 0 {
			return fmt.Errorf("%s: %s", command, text.Line(ran.Stderr, 300))
		}
	}
	return nil
}

// sourcesAt reads a commit without running Git, as the agent had the repository's config in its reach.
func sourcesAt(dir, commit string) (task.Files, error) {
	repo, err := gitops.Open(repositoryIn(dir))
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	snapshot, err := repo.Snapshot(commit)
	if err != nil {
		return nil, err
	}
	entries, err := snapshot.Files()
	if err != nil {
		return nil, err
	}
	files := task.Files{}
	for _, entry := range entries {
		if !task.IsSource(entry.Path) {
			continue
		}
		content, err := snapshot.Read(entry.Path)
		if err != nil {
			return nil, err
		}
		files[entry.Path] = string(content)
	}
	return files, nil
}

// installed finds a program and asks for its version.
func installed(ctx context.Context, name, flag, versionArgument string) (path, version string, err error) {
	path, found := proc.Find(name)
	if !found {
		return "", "", fmt.Errorf("cannot find the program %s: install it, or give its path with %s", name, flag)
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", "", err
	}
	ran, err := proc.Run(ctx, proc.Cmd{Args: []string{path, versionArgument}})
	if err == nil && ran.ExitCode != 0 {
		err = fmt.Errorf("`%s %s` failed: %s", name, versionArgument, text.Line(ran.Stderr, 300))
	}
	return path, text.Line(ran.Stdout, 120), err
}
