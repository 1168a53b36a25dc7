package libraries

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
)

func TestAddRefusesBeforeRunning(t *testing.T) {
	refuses := func(tree files, rule Rule, want string) {
		t.Helper()
		_, commands, err := Add(t.Context(), nil, t.TempDir(), memtree.Of(tree), []Rule{rule})
		if err == nil || !strings.Contains(err.Error(), want) || commands != nil {
			t.Errorf("%+v: got %v after %q, want %q", rule, err, commands, want)
		}
	}
	for _, prefix := range []string{"pypi:", "npm:", "go:", "cargo:"} {
		for _, name := range []string{"", "-e", "--registry=x", "../a", "/a", ".", "a/b", "a b", "a@1", "a\n", "a.tar.gz", "a-1-py3-none-any.whl", "file:a", "https://example.invalid/a", "a.org/b/../c"} {
			refuses(nil, Rule{Name: prefix + name}, "not the name")
		}
	}
	refuses(nil, Rule{Name: "npm:a", MinVersion: "1 || file:b"}, "not a version")
	refuses(nil, Rule{Name: "requests"}, "put pypi:")
	refuses(files{"a.py": "", "b.js": ""}, Rule{Name: "requests"}, "put pypi:")
	refuses(files{"a/package.json": "{}", "b/package.json": "{}"}, Rule{Name: "zod"}, "a or to b")
	refuses(files{"pom.xml": ""}, Rule{Name: "a.b:c"}, "Java")
}

func TestWithRequirement(t *testing.T) {
	for _, c := range []struct{ file, src, want string }{
		{"requirements.txt", "", "a-b==2\n"},
		{"requirements.txt", "a-bc==1\r\nd", "a-bc==1\r\nd\r\na-b==2\r\n"},
		{"requirements.txt", "A_B[x] >=1, <2 ; os_name == 'nt'  # c\n", "A_B[x]==2 ; os_name == 'nt'  # c\n"},
		{"p.toml", "[project]\nname = 'x'\n\n[tool]\ndependencies = []\n", "[project]\nname = 'x'\ndependencies = [\"a-b>=2\"]\n\n[tool]\ndependencies = []\n"},
		{"p.toml", "[project]\ndependencies = []\n", "[project]\ndependencies = [\"a-b>=2\"]\n"},
		{"p.toml", "[project]\ndependencies = ['c']\n", "[project]\ndependencies = [\"a-b>=2\", 'c']\n"},
		{"p.toml", "[project]\ndependencies = [\n  'c',\n]\n", "[project]\ndependencies = [\n  \"a-b>=2\",\n  'c',\n]\n"},
		{"p.toml", "[project]\ndependencies = ['a-b~=1.0', 'c']\n", "[project]\ndependencies = ['a-b>=2', 'c']\n"},
	} {
		if got := withRequirement(c.file, c.src, "a-b", "2"); got != c.want {
			t.Errorf("%q: got %q, want %q", c.src, got, c.want)
		}
	}
}

func write(t *testing.T, dir string, all files) string {
	t.Helper()
	for name, content := range all {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func zipped(t *testing.T, all files) string {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, content := range all {
		file, err := w.Create(name)
		if err == nil {
			_, err = file.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func checkout(t *testing.T, all files, env ...string) (*sandbox.Box, string) {
	t.Helper()
	dir := write(t, t.TempDir(), all)
	box, err := sandbox.New(sandbox.Policy{Off: true, Scratch: dir, Cache: t.TempDir(), Env: env})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { box.Close() })
	return box, dir
}

func TestAddAndInstallWithPip(t *testing.T) {
	if result, err := proc.Run(t.Context(), proc.Cmd{Args: []string{"python3", "-c", "import ensurepip"}}); err != nil || result.ExitCode != 0 {
		t.Skip("python3 with venv is not installed")
	}
	tree := files{"requirements.txt": "--no-index\n--find-links wheels\nhelper==1.0\n"}
	for _, release := range []string{"greet-2.1", "helper-1.0", "helper-2.0"} {
		name, version, _ := strings.Cut(release, "-")
		tree["wheels/"+release+"-py3-none-any.whl"] = zipped(t, files{
			name + ".py":                    "version = '" + version + "'\n",
			release + ".dist-info/METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\nRequires-Dist: helper\n",
			release + ".dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			release + ".dist-info/RECORD":   "",
		})
	}
	importable := func(box *sandbox.Box, dir string) {
		t.Helper()
		python := (&job{root: dir}).interpreter(".venv")
		result, err := box.Run(t.Context(), sandbox.Command{Args: []string{python, "-c", "import greet, helper; print(greet.version, helper.version)"}})
		if err != nil || strings.TrimSpace(result.Stdout) != "2.1 1.0" {
			t.Fatalf("want greet 2.1 with the project's helper 1.0, got %+v, %v", result, err)
		}
	}
	required := []Rule{{Name: "greet", MinVersion: "2"}}
	box, dir := checkout(t, tree)
	changes, commands, err := Add(t.Context(), box, dir, memtree.Of(tree), required)
	if err != nil || len(changes) != 1 || string(changes[0].Data) != tree["requirements.txt"]+"greet==2.1\n" {
		t.Fatalf("got %v, %v", changes, err)
	}
	if strings.Contains(strings.Join(commands, " "), dir) {
		t.Errorf("the commands show the scratch folder: %q", commands)
	}
	importable(box, dir)
}

func TestAddWithGo(t *testing.T) {
	const module = "example.com/greet"
	proxy := write(t, t.TempDir(), files{
		module + "/@v/list":        "v1.2.0\n",
		module + "/@v/v1.2.0.info": `{"Version": "v1.2.0"}`,
		module + "/@v/v1.2.0.mod":  "module " + module + "\n",
		module + "/@v/v1.2.0.zip":  zipped(t, files{module + "@v1.2.0/greet.go": "package greet\n"}),
	})
	env := files{"GOPROXY": "file:///" + strings.TrimPrefix(filepath.ToSlash(proxy), "/"), "GOSUMDB": "off", "GOFLAGS": "-modcacherw", "GOMODCACHE": t.TempDir()}
	var names []string
	for name, value := range env {
		t.Setenv(name, value)
		names = append(names, name)
	}
	tree := files{"svc/go.mod": "module example.com/m\n\ngo 1.21\n"}
	box, dir := checkout(t, tree, names...)
	changes, _, err := Add(t.Context(), box, dir, memtree.Of(tree), []Rule{{Name: module, MinVersion: "1.1"}})
	if err != nil || len(changes) != 2 || !strings.HasSuffix(string(changes[0].Data), "require "+module+" v1.2.0\n") || changes[1].Path != "svc/go.sum" {
		t.Fatalf("got %v, %v", changes, err)
	}
	if _, _, err := Add(t.Context(), box, dir, memtree.Of(tree), []Rule{{Name: module, MinVersion: "1.3"}}); err == nil || !strings.Contains(err.Error(), "@v1.3.0 failed") {
		t.Errorf("a minimum that no release meets gave %v", err)
	}
}
