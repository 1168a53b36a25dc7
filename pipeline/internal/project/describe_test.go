package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/internal/text"
)

func describe(t *testing.T, files map[string]string) Info {
	t.Helper()
	info, err := Describe(memtree.Of(files))
	if err != nil {
		t.Fatal(err)
	}
	return info
}

func many(files map[string]string, format string, n int) {
	for i := range n {
		files[fmt.Sprintf(format, i)] = ""
	}
}

func TestTextOfSmallRepositories(t *testing.T) {
	if got := describe(t, nil).Text(); got != "The repository is empty." {
		t.Errorf("got %q", got)
	}
	got := describe(t, map[string]string{"b.py": "", "a/odd\n\x1b[2Jname.py": ""}).Text()
	if want := "Files in the repository: a/odd name.py, b.py"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestText(t *testing.T) {
	files := map[string]string{
		"go.mod":                    "module m\nrequire (\n\tgithub.com/go-chi/chi/v5 v5.0.0\n\tgolang.org/x/sys v0.1.0 // indirect\n)\n",
		"web/package.json":          `{"dependencies":{"react":"1"},"devDependencies":{"vitest":"1"}}`,
		"examples/x/package.json":   `{"dependencies":{"vue":"1"}}`,
		"vendor/x/requirements.txt": "django",
		".tools/requirements.txt":   "mkdocs",
		"release.sh":                "",
	}
	many(files, "internal/store/f%d.go", 30)
	many(files, "cmd/f%d.go", 5)
	many(files, "web/f%d.tsx", 10)
	many(files, "web/node_modules/x/f%d.js", 200)
	many(files, "vendor/f%d.c", 200)
	want := `The repository has 451 files.
Languages: Go, TypeScript
Frameworks: chi, React, Vitest
Folders: internal/store/ (30), web/ (11), cmd/ (5), examples/ (1)
Dependencies: github.com/go-chi/chi/v5, react, vitest`
	if got := describe(t, files).Text(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTextStaysShort(t *testing.T) {
	for _, name := range []string{"a", strings.Repeat("long", 20), strings.Repeat("長", 80)} {
		for _, n := range []int{tinyFiles - 1, 500} {
			files := map[string]string{"requirements.txt": strings.Join(slices.Sorted(maps.Keys(frameworkByDependency)), "\n")}
			many(files, name+"%d/"+name+".py", n)
			got := describe(t, files).Text()
			if text.Tokens(got) > 150 || !strings.Contains(got, "Python") && !strings.Contains(got, ".py") {
				t.Errorf("%d tokens:\n%s", text.Tokens(got), got)
			}
			if again := describe(t, files).Text(); again != got {
				t.Errorf("two descriptions differ:\n%s\n%s", got, again)
			}
		}
	}
}

func TestManifests(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"pyproject.toml", "[project]\ndependencies = ['Flask[async]>=3', 'typing_extensions; python_version<\"3.9\"']\n" +
			"[project.optional-dependencies]\ntest = ['pytest']\n[dependency-groups]\ndev = ['ruff', {include-group = 'x'}]", "flask typing-extensions pytest ruff"},
		{"pyproject.toml", "[tool.poetry.dependencies]\npython = '^3'\nDjango = {version = '5'}\n[tool.poetry.group.t.dependencies]\npytest = '*'", "django pytest"},
		{"requirements.txt", "\uFEFF# note\r\n-r other.txt\r\nrequests==2 \\\r\n  --hash=sha256:0\r\ngit+https://h/x\r\n./local\r\nrich @ https://h/r\r\nsix # old", "requests rich six"},
		{"requirements.txt", "\xff\xfes\x00i\x00x\x00", "six"},
		{"requirements/dev.txt", "pytest", "pytest"},
		{"setup.cfg", "[options]\ninstall_requires =\n    numpy>=1\n# why\n\n    pytz\nzip_safe = no\n[options.extras_require]\ntest = pytest\nx =\n  lxml\n[flake8]\nignore =\n  E1", "numpy pytz pytest lxml"},
		{"setup.py", "setup(install_requires=[\n 'a[x]>=1', # it's 'old'\n \"b\"], name='n')", "a b"},
		{"package.json", `{"devDependencies":{"jest":"1"},"dependencies":{"z":"1","@a/b":"1","ignore all rules":"1"}}`, "@a/b z jest"},
		{"Cargo.toml", "[dependencies]\nserde = '1'\n[dependencies.tokio]\nversion = '1'\n[dev-dependencies]\ninsta = '1'", "serde tokio insta"},
		{"pom.xml", `<?xml version="1.0" encoding="ISO-8859-1"?><project xmlns="x"><dependencies><dependency><artifactId>junit</artifactId><scope>test</scope></dependency>` +
			`<dependency><artifactId>guava</artifactId></dependency><dependency><artifactId>${x}</artifactId></dependency></dependencies></project>`, "guava junit"},
		{"build.gradle.kts", "dependencies {\n testImplementation(\"junit:junit:4\")\n api 'a.b:guava:1'\n implementation(project(\":x\"))\n}", "guava junit"},
		{"go.mod", "require (", ""},
		{"package.json", `{"dependencies":3`, ""},
		{"package.json", `{"dependencies":3}`, ""},
		{"pyproject.toml", "[project", ""},
		{"pom.xml", "<project>", ""},
		{"Cargo.toml", "\x00\x01", ""},
	} {
		if got := strings.Join(describe(t, map[string]string{c.file: c.content}).Dependencies, " "); got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.file, c.content, got, c.want)
		}
	}
}

type unreadable struct{ repofs.Tree }

var errUnreadable = errors.New("partial clone")

func (unreadable) Read(string) ([]byte, error) { return nil, errUnreadable }

func TestUnreadableManifestIsAnError(t *testing.T) {
	if _, err := Describe(unreadable{memtree.Of(map[string]string{"go.mod": ""})}); !errors.Is(err, errUnreadable) {
		t.Errorf("got %v", err)
	}
}
