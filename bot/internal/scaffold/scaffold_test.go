package scaffold

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/bot/internal/config"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/internal/settings"
)

const sha = "0123456789abcdef0123456789abcdef01234567"

type files = map[string]string

type parsedStep struct {
	Uses, Run string
	With      map[string]string
	Dir       string `yaml:"working-directory"`
}

type parsed struct {
	On struct {
		WorkflowRun *struct{ Workflows []string } `yaml:"workflow_run"`
	}
	Jobs struct {
		Pullwright struct {
			RunsOn      any `yaml:"runs-on"`
			Permissions map[string]string
			Steps       []parsedStep
		}
	}
}

// render writes the workflow for a repository, and reads it back.
func render(t *testing.T, w *Workflow, repo files) (got parsed) {
	t.Helper()
	if err := w.Inspect(memtree.Of(repo)); err != nil {
		t.Fatal(err)
	}
	out, err := w.Files()
	if err != nil {
		t.Fatal(err)
	}
	if err := yaml.Unmarshal(out[0].Data, &got); err != nil {
		t.Fatalf("%v in\n%s", err, out[0].Data)
	}
	return got
}

func usual() *Workflow {
	return &Workflow{Action: "./tools/pullwright", RunsOn: []string{"ubuntu-latest"}}
}

func TestConfigLoads(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "config.yml")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PULLWRIGHT_CONFIG", empty)
	if got, err := config.Load([]config.File{{Data: configText}}); err != nil || !reflect.DeepEqual(got, settings.Default()) {
		t.Errorf("as written, the config gives %+v, %v; want the defaults", got, err)
	}

	example := regexp.MustCompile(`(?m)^# `)
	all, err := config.Load([]config.File{{Data: example.ReplaceAll(configText, nil)}})
	if err != nil || all.Test != "make test" || len(all.Projects) != 1 || len(all.Libraries.Prohibited) != 1 || !all.Approve || all.Effort != settings.Thorough {
		t.Errorf("with every example, the config gives %+v, %v", all, err)
	}
	d := settings.Default()
	d.Limits.ContextTokens = model.DefaultWindow
	if all.Model != d.Model || all.Critic != d.Critic || all.Limits != d.Limits || all.Timeouts != d.Timeouts {
		t.Errorf("the examples' model and numbers are not the defaults: %+v", all)
	}
	for block := range strings.SplitSeq(string(configText), "\n\n") {
		if _, err := config.Load([]config.File{{Data: []byte(example.ReplaceAllString(block, ""))}}); err != nil {
			t.Errorf("%v in\n%s", err, block)
		}
	}
}

func TestToolchains(t *testing.T) {
	const pip = ".venv/bin/python -m pip install "
	for name, c := range map[string]struct {
		repo files
		want []string // each step's version input, or its folder and last command
	}{
		"nothing": {files{"README.md": ""}, nil},
		"other people's code": {files{
			"testdata/go.mod": "", "a/node_modules/b/package.json": "", "docs/requirements.txt": "", ".tools/Cargo.toml": "",
			"tools/pullwright/go.mod": "", "tools/pullwright/x.py": "", "${{ secrets.X }}/go.mod": "", "a\nb/go.mod": "",
		}, nil},
		"the newest Go": {
			files{"go.mod": "module a\ngo 1.9\n", "b: c/go.mod": "module b\ngo 1.22.3\n"},
			[]string{"go-version-file=b: c/go.mod", "$ go mod download", "b: c$ go mod download"},
		},
		"Go workspace": {files{"go.work": "", "a/go.mod": ""}, []string{"go-version-file=go.work", "a$ go mod download"}},
		"vendored Go":  {files{"go.mod": "", "vendor/modules.txt": ""}, []string{"go-version-file=go.mod"}},
		"bare Python":  {files{"a.py": ""}, []string{"python-version=3.x", "$ " + pip + "pytest"}},
		"pip": {
			files{".python-version": "", "requirements.txt": "", "pyproject.toml": "[project]\nname='a'\n[project.optional-dependencies]\ntest=[]\ngpu=[]\n[dependency-groups]\ndev=[]\n"},
			[]string{"python-version-file=.python-version", "$ " + pip + "pytest -r requirements.txt --group dev -e '.[test]'"},
		},
		"pyproject for tools only": {files{"pyproject.toml": "[tool.ruff]\n"}, []string{"python-version=3.x", "$ " + pip + "pytest"}},
		"setup.py":                 {files{"api/setup.py": ""}, []string{"python-version=3.x", "api$ " + pip + "pytest -e ."}},
		"uv workspace": {
			files{"pyproject.toml": "[project.optional-dependencies]\ndev=[]\n", "uv.lock": "", "a/pyproject.toml": ""},
			[]string{"python-version=3.x", "$ uv sync --frozen --all-packages --extra dev"},
		},
		"Poetry":           {files{"pyproject.toml": "", "poetry.lock": ""}, []string{"python-version=3.x", "$ POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"}},
		"no dependencies":  {files{"package.json": "{}"}, []string{"node-version=lts/*"}},
		"npm with no lock": {files{"package.json": `{"devDependencies":{"a":"1"}}`}, []string{"node-version=lts/*", "$ npm install --no-package-lock"}},
		"pnpm workspace, and a project of its own": {
			files{".nvmrc": "", "package.json": "{}", "pnpm-lock.yaml": "", "a/package.json": "broken", "b/package.json": "{}", "b/package-lock.json": ""},
			[]string{"node-version-file=.nvmrc", "$ pnpm install --frozen-lockfile", "b$ npm ci"},
		},
		"Yarn": {
			files{"a/package.json": "", "a/yarn.lock": "", "b/package.json": "", "b/yarn.lock": "", "b/.yarnrc.yml": ""},
			[]string{"node-version=lts/*", "a$ yarn install --frozen-lockfile", "b$ yarn install --immutable"},
		},
		"Cargo and Maven": {
			files{"Cargo.toml": "", "a/Cargo.toml": "", "1.0/pom.xml": "", "1.0/b/pom.xml": ""},
			[]string{"$ cargo fetch", "java-version=21", "1.0$ mvn --batch-mode --quiet --fail-never test"},
		},
	} {
		steps := render(t, usual(), c.repo).Jobs.Pullwright.Steps
		var got []string
		for _, step := range steps[1 : len(steps)-1] {
			for key, value := range step.With {
				if strings.Contains(key, "-version") {
					got = append(got, key+"="+value)
				}
			}
			if lines := strings.Split(strings.TrimSpace(step.Run), "\n"); step.Run != "" {
				got = append(got, step.Dir+"$ "+lines[len(lines)-1])
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestTooManyProjectsAreReported(t *testing.T) {
	repo, w := files{}, usual()
	for i := range maxSteps + 3 {
		repo[strings.Repeat("a", i+1)+"/Cargo.toml"] = ""
	}
	render(t, w, repo)
	if len(w.Steps) != maxSteps || len(w.Skipped) != 1 || !strings.Contains(w.Skipped[0], "3 got none") {
		t.Errorf("got %d steps and %q", len(w.Steps), w.Skipped)
	}
}

func TestCIWorkflows(t *testing.T) {
	const dir = ".github/workflows/"
	w := usual()
	got := render(t, w, files{
		dir + "a.yml":       "name: 'C++ [fast]: \"a\" #1'\non: [push, schedule]",
		dir + "b.yaml":      "on: pull_request",
		dir + "c.yml":       "name: 'null'\non:\n  push:\n    branches: ['**']\n    tags: [v1]",
		dir + "d.yml":       "name: 'null'\non:\n  pull_request:",
		dir + "release.yml": "name: Release\non:\n  push:\n    tags: [v1]",
		dir + "nightly.yml": "name: Nightly\non: schedule",
		dir + "broken.yml":  "name: [",
		dir + "sub/e.yml":   "on: push",
		dir + "notes.md":    "on: push",
		WorkflowPath:        "name: Renamed\non: pull_request",
	})
	want := []string{`C\+\+ \[fast\]: "a" #1`, dir + "b.yaml", "null"}
	if got.On.WorkflowRun == nil || !slices.Equal(got.On.WorkflowRun.Workflows, want) {
		t.Errorf("workflow_run is %+v, want %q", got.On.WorkflowRun, want)
	}
	if len(w.Skipped) != 1 || !strings.Contains(w.Skipped[0], "broken.yml") {
		t.Errorf("skipped %q, want broken.yml", w.Skipped)
	}
	if none := render(t, usual(), nil); none.On.WorkflowRun != nil {
		t.Error("GitHub refuses a workflow_run that names no workflow")
	}
}

func TestLeastPermissions(t *testing.T) {
	ci := files{".github/workflows/ci.yml": "on: push"}
	for _, c := range []struct {
		app  bool
		repo files
		want map[string]string
	}{
		{false, nil, map[string]string{"contents": "write", "issues": "write", "pull-requests": "write", "statuses": "write"}},
		{false, ci, map[string]string{"actions": "read", "contents": "write", "issues": "write", "pull-requests": "write", "statuses": "write"}},
		{true, ci, map[string]string{"contents": "read"}},
	} {
		w := usual()
		w.App = c.app
		job := render(t, w, c.repo).Jobs.Pullwright
		if !reflect.DeepEqual(job.Permissions, c.want) {
			t.Errorf("app %t: permissions are %v, want %v", c.app, job.Permissions, c.want)
		}
		if with := job.Steps[0].With; with["persist-credentials"] != "false" || with["ref"] != "${{ github.event.repository.default_branch }}" {
			t.Errorf("the checkout has %v", with)
		}
		if token := job.Steps[len(job.Steps)-1].With["token"]; (token != "") != c.app {
			t.Errorf("app %t: the token is %q", c.app, token)
		}
	}
}

func TestChoices(t *testing.T) {
	tree := fstest.MapFS{"action.yml": {}, "a/action.yml": {}, "sub/action.yml": {}, "sub/.git": {}}
	for action, want := range map[string]string{
		"o/r@" + sha: "o/r@" + sha, "o/.github/a.b@" + sha: "o/.github/a.b@" + sha, ".": "./", "./": "./", "./a/": "./a", "./sub": "./sub",
		"": "", "o/r": "", "o/r@v1": "", "o/r@" + sha[:7]: "", "r@" + sha: "", "o/..@" + sha: "", "o/r@" + sha + "\n": "", "./b": "", "./../a": "", "../a": "", "/a": "",
	} {
		w, err := New(tree, action, []string{"ubuntu-latest"})
		if want == "" && err == nil || want != "" && (err != nil || w.Action != want || w.Submodules != (action == "./sub")) {
			t.Errorf("--action %q gives %+v, %v; want %q", action, w, err, want)
		}
	}
	for _, labels := range [][]string{nil, {" "}, {"a\nb"}, {"${{ github.actor }}"}, {"self-hosted", "Windows"}} {
		if _, err := New(tree, ".", labels); err == nil {
			t.Errorf("--runs-on %q was accepted", labels)
		}
	}
	w, err := New(tree, ".", []string{"self-hosted", " 8", "a: [b]"})
	if err != nil {
		t.Fatal(err)
	}
	if got := render(t, w, nil).Jobs.Pullwright.RunsOn; !reflect.DeepEqual(got, []any{"self-hosted", "8", "a: [b]"}) {
		t.Errorf("runs-on is %#v", got)
	}
}
