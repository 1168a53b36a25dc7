package libraries

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
)

const installTimeout = 10 * time.Minute

// Add declares, locks and installs the missing libraries with the project's package manager. Dir is
// a scratch checkout of tree, with any borrowed dependencies already in place. The commands have
// the network, so no model may have written to it.
// Add returns the changed manifests and locks, and the commands that it ran.
func Add(ctx context.Context, box *sandbox.Box, dir string, tree repofs.Tree, missing []Rule) (changes []repofs.Change, commands []string, err error) {
	jobs, err := plan(box, dir, tree, missing)
	if err != nil {
		return nil, nil, err
	}
	for _, j := range jobs {
		err := managers[j.language].add(ctx, j)
		commands = append(commands, j.commands...)
		if err == nil {
			changes, err = j.collect(changes)
		}
		if err != nil {
			return nil, commands, fmt.Errorf("add %s: %w", j.names(), err)
		}
	}
	return changes, commands, nil
}

type manager struct {
	name  *lazy.Regexp // never matches an option, a URL or a path
	files []string     // what it may change, in the project's folder and above
	add   func(context.Context, *job) error
}

var (
	managers = map[string]manager{
		Go: {lazy.MustCompile(`^[a-z0-9][a-z0-9-]*(\.[a-z0-9-]+)*\.[a-z]+(/\w[\w~-]*(\.[\w~-]+)*)+$`),
			[]string{"go.mod", "go.sum", "go.work.sum"}, addGo},
		JavaScript: {lazy.MustCompile(`^(@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*$`),
			[]string{"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"}, addNode},
		Python: {lazy.MustCompile(`^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?(\[[A-Za-z0-9][\w,-]*\])?$`),
			[]string{"pyproject.toml", "requirements.txt", "uv.lock", "poetry.lock"}, addPython},
		Rust: {lazy.MustCompile(`^[A-Za-z][\w-]*$`),
			[]string{"Cargo.toml", "Cargo.lock"}, addCargo},
	}
	archiveName  = lazy.MustCompile(`(?i)\.(whl|zip|egg|tar|t[gblx]z|gz|bz2|xz|lz|lzma|zst|git)(\[|$)`)
	plainVersion = lazy.MustCompile(`^(\d+(\.\d+){0,3}([-.]?(a|b|rc|alpha|beta|post|dev)\.?\d*)?)?$`)
)

// job is the libraries of one project.
type job struct {
	box      *sandbox.Box
	root     string // the scratch checkout
	tree     repofs.Tree
	language string
	project  string // its folder in the tree
	rules    []Rule
	env      []string
	readOnly []string
	commands []string
	offline  bool
}

// plan validates every rule before anything runs.
func plan(box *sandbox.Box, dir string, tree repofs.Tree, rules []Rule) ([]*job, error) {
	var jobs []*job
	manifests := manifestsOf(tree)
	for _, rule := range rules {
		language, project, err := locate(tree, manifests, rule)
		if err == nil {
			err = validate(language, rule)
		}
		if err != nil {
			return nil, fmt.Errorf("required library %q: %w", rule.Name, err)
		}
		i := slices.IndexFunc(jobs, func(j *job) bool { return j.language == language && j.project == project })
		if i < 0 {
			i, jobs = len(jobs), append(jobs, &job{box: box, root: dir, tree: tree, language: language, project: project})
		}
		jobs[i].rules = append(jobs[i].rules, rule)
	}
	return jobs, nil
}

func validate(language string, rule Rule) error {
	m, ok := managers[language]
	switch {
	case !ok:
		return errors.New("libraries for Java are not added automatically; declare it in the build file and commit that")
	case !m.name.MatchString(rule.Bare()) || archiveName.MatchString(rule.Bare()):
		return fmt.Errorf("not the name of a %s package; give the registry's name, or a Go module's path, with no version, URL or folder", language)
	case !plainVersion.MatchString(rule.minimum()):
		return fmt.Errorf("min_version %q is not a version such as 1.2.3", rule.MinVersion)
	}
	return nil
}

// locate picks the project that declares the library, or else the topmost one of its language.
func locate(tree repofs.Tree, manifests []manifest, rule Rule) (language, project string, err error) {
	declared := slices.DeleteFunc(dependenciesOf(manifests), func(d dependency) bool { return !rule.names(d) })
	if len(declared) > 0 {
		d := declared[max(slices.IndexFunc(declared, func(d dependency) bool { return below(d.version, rule.minimum()) }), 0)]
		return d.language, projectOf(d.file), nil
	}
	if language = rule.language(); language == "" {
		languages := languagesOf(tree, manifests)
		if len(languages) > 1 { // a Go module's name has a host, and this one has none
			languages = slices.DeleteFunc(languages, func(l string) bool { return l == Go })
		}
		if len(languages) != 1 {
			return "", "", errors.New("the repository does not show which registry it is from; put pypi:, npm:, go: or cargo: before the name")
		}
		language = languages[0]
	}
	for _, m := range manifests {
		switch folder := projectOf(m.file); {
		case m.language != language, folder == project, path.Base(folder) == "docs":
		case project == "":
			project = folder
		case project != "." && strings.Count(folder, "/") == strings.Count(project, "/"):
			return "", "", fmt.Errorf("it could belong to %s or to %s; declare it in the right one and commit that", project, folder)
		}
	}
	return language, path.Clean(project), nil
}

func projectOf(manifest string) string {
	if path.Base(path.Dir(manifest)) == "requirements" {
		return path.Dir(path.Dir(manifest))
	}
	return path.Dir(manifest)
}

func (j *job) names() string {
	return strings.Join(j.specs(Rule.Bare), ", ")
}

func (j *job) specs(spec func(Rule) string) []string {
	var specs []string
	for _, rule := range j.rules {
		specs = append(specs, spec(rule))
	}
	return specs
}

// folders is the project's folder and those above it.
func (j *job) folders() []string {
	folders := []string{j.project}
	for dir := j.project; dir != "."; {
		dir = path.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// nearest finds the folder, at or above the project, that has the file.
func (j *job) nearest(name string) (string, bool) {
	for _, folder := range j.folders() {
		if exists(j.tree, path.Join(folder, name)) {
			return folder, true
		}
	}
	return "", false
}

func (j *job) has(name string) bool { return exists(j.tree, path.Join(j.project, name)) }

func (j *job) abs(file string) string { return filepath.Join(j.root, filepath.FromSlash(file)) }

// run runs a command that changes the project, and keeps it for the report.
func (j *job) run(ctx context.Context, args ...string) error {
	j.commands = append(j.commands, j.shown(strings.Join(args, " ")))
	return j.runQuietly(ctx, args...)
}

func (j *job) shown(s string) string {
	return strings.ReplaceAll(s, j.root+string(filepath.Separator), "")
}

func (j *job) runQuietly(ctx context.Context, args ...string) error {
	result, err := j.box.Run(ctx, sandbox.Command{Args: args, Dir: j.abs(j.project), Env: j.env, ReadOnly: j.readOnly, Network: !j.offline, Timeout: installTimeout})
	command := j.shown(strings.Join(args, " "))
	switch {
	case errors.Is(err, sandbox.ErrNotFound):
		return fmt.Errorf("the project needs %s, which is not installed", j.shown(args[0]))
	case err != nil:
		return err
	case result.TimedOut:
		return fmt.Errorf("%s did not end within %s", command, installTimeout)
	case result.ExitCode != 0:
		return fmt.Errorf("%s failed:\n%s", command, text.Shorten(text.Clean(j.shown(strings.TrimSpace(result.Stdout+"\n"+result.Stderr))), 1500))
	}
	return nil
}

// inRoot keeps a link in the checkout from leading a read or a write out of it.
func (j *job) inRoot(do func(*os.Root) error) error {
	root, err := os.OpenRoot(j.root)
	if err != nil {
		return err
	}
	defer root.Close()
	return do(root)
}

func (j *job) readFile(file string) (data []byte, err error) {
	err = j.inRoot(func(root *os.Root) error {
		data, err = root.ReadFile(file)
		return err
	})
	return data, err
}

func (j *job) writeFile(file, content string) error {
	return j.inRoot(func(root *os.Root) error {
		if err := root.MkdirAll(path.Dir(file), 0o755); err != nil {
			return err
		}
		return root.WriteFile(file, []byte(content), 0o644)
	})
}

// collect appends the manifests and locks that differ from the tree, and makes sure that they now
// meet the rules.
func (j *job) collect(changes []repofs.Change) ([]repofs.Change, error) {
	var files []string
	for _, folder := range j.folders() {
		for _, name := range managers[j.language].files {
			files = append(files, path.Join(folder, name))
		}
	}
	var declared []dependency
	for _, file := range append(files, j.requirementFiles()...) {
		entry, existed := j.tree.Stat(file)
		data, err := j.readFile(file)
		if errors.Is(err, fs.ErrNotExist) || entry.Mode == repofs.Symlink {
			continue
		} else if err != nil {
			return nil, err
		}
		if manifestLanguage(file) != "" {
			declared = append(declared, parseManifest(file, string(data)).dependencies...)
		}
		if old, _ := j.tree.Read(file); existed && string(old) == string(data) {
			continue
		}
		changes = slices.DeleteFunc(changes, func(c repofs.Change) bool { return c.Path == file })
		changes = append(changes, repofs.Change{Path: file, Data: data, Mode: max(entry.Mode, repofs.Regular)})
	}
	for _, rule := range j.rules {
		if !slices.ContainsFunc(declared, func(d dependency) bool { return rule.names(d) && !below(d.version, rule.minimum()) }) {
			return nil, fmt.Errorf("the package manager did not declare %s; check its name and min_version", strings.TrimSpace(rule.Bare()+" "+rule.minimum()))
		}
	}
	return changes, nil
}
