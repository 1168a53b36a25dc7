package reference

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
)

func TestNamed(t *testing.T) {
	tree := memtree.Of(map[string]string{
		"go.mod":           "module example.com/m\n\nrequire gopkg.in/yaml.v3 v3.0.1\n",
		"a.go":             "package m\n\nimport (\n\tstr \"strings\"\n\t\"net/url\"\n\t\"example.com/m/own\"\n)\n",
		"requirements.txt": "PyYAML\n",
		"a.py":             "import json, unittest\nimport numpy as np\nimport own\nfrom . import near\nfrom pathlib import (Path,\n  PurePath as P)\n",
		"own.py":           "",
		"a.ts":             "import _, { chunk as split } from 'lodash';\nconst { join } = require('node:path');\nimport { near } from './near';\nsplit(1, 2, 3);\n",
	})
	for _, c := range []struct{ file, failure, task, want string }{
		{"a.go", "a.go:9: undefined: str.Reverse", "", "strings.Reverse"},
		{"a.go", `a.go:9: u.Domain undefined (type *"net/url".URL has no field or method Domain)`, "", "net/url.URL.Domain"},
		{"a.go", "a.go:9: undefined: own.Thing", "", ""},
		{"a.go", "", "Use yaml.Unmarshal and json.Valid on cfg.Path in main.go, e.g. as url.md says.", "gopkg.in/yaml.v3.Unmarshal encoding/json.Valid"},
		{"new.go", "", "Call strings.Cut.", "strings.Cut"},
		{"a.py", "    json.parse(s)\nAttributeError: module 'json' has no attribute 'parse'", "", "json.parse"},
		{"a.py", "AttributeError: 'str' object has no attribute 'reverse'", "", "builtins.str.reverse"},
		{"a.py", "AttributeError: 'Path' object has no attribute 'read'", "", "pathlib.Path.read"},
		{"a.py", "AttributeError: 'NoneType' object has no attribute 'read'", "", ""},
		{"a.py", "ImportError: cannot import name 'izip' from 'itertools'", "", "itertools.izip"},
		{"a.py", "    np.zeros(size=2)\nTypeError: zeros() missing 1 required positional argument", "Use `P`.", "numpy.zeros pathlib.PurePath"},
		{"a.py", "    json.loads(s)\nAssertionError: 1 != 2", "", ""},
		{"a.py", "", "In calendar.py use yaml.safe_load, own.f(), near.g(), unittest.mock, antigravity.fly, requests.get and Path.", "yaml.safe_load"},
		{"a.ts", "a.ts(4,1): error TS2554: Expected 1-2 arguments, but got 3.", "", "lodash.chunk"},
		{"a.ts", `a.ts:1: error TS2305: Module '"lodash"' has no exported member 'batch'.`, "", "lodash.batch"},
		{"a.ts", "TypeError: _.flat is not a function", "Use join() and near().", "lodash.flat node:path.join"},
		{"README.md", "", "Describe json.loads.", ""},
	} {
		var got []string
		for _, api := range Named(tree, []string{c.file}, c.failure, c.task) {
			got = append(got, api.String())
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%q, %q: got %q, want %q", c.failure, c.task, got, c.want)
		}
	}
}

func TestOneFilesImportDecidesWhatANameMeans(t *testing.T) {
	tree := memtree.Of(map[string]string{"go.mod": "module m\n", "a.go": "package m\n\nimport flag \"example.com/pflag\"\n", "b.go": "package m\n"})
	if got := Named(tree, []string{"b.go", "a.go"}, "", "Call flag.Parse."); len(got) != 1 || got[0].Module != "example.com/pflag" {
		t.Errorf("got %v", got)
	}
}

// TestRead runs the real tools on their standard libraries, and on the packages in testdata.
func TestRead(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/installed.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if files, err := txtar.FS(archive); err != nil || os.CopyFS(dir, files) != nil {
		t.Fatal("cannot unpack the packages")
	}
	run := func(ctx context.Context, _ string, args ...string) (string, bool, error) {
		cmd := exec.CommandContext(ctx, strings.Replace(args[0], "python", "python3", 1), args[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PYTHONPATH="+filepath.Join(dir, "site"), "GOPROXY=off")
		output, err := cmd.CombinedOutput()
		return string(output), err == nil, ctx.Err()
	}
	const golang, python, script = libraries.Go, libraries.Python, libraries.JavaScript
	for _, c := range []struct{ language, module, name, want string }{
		{golang, "strings", "Cut", `^go doc strings: func Cut\(s, sep string\) \(before, after string, found bool\)\n +Cut slices s`},
		{golang, "strings", "StartsWithPrefix", `strings has no StartsWithPrefix.*\n(.*\n){0,4}func HasPrefix\(`},
		{golang, "strings", "Builder.AppendString", `strings.Builder has no AppendString.*\n(.*\n)?func \(b \*Builder\) WriteString`},
		{golang, "example.org/absent", "F", `^: $`},
		{python, "acme", "Client.fetch", `^acme-kit 2.1: acme.Client.fetch\(self, path, \*, retries=0\)\nGets a page.$`},
		{python, "acme", "Client", `(?s)acme.Client\(host\)\nTalks to Acme.\nMembers:\nfetch\(`},
		{python, "acme", "Client.fetch_page", `acme.Client has no fetch_page.*\nfetch\(self`},
		{python, "acme", "TOKEN", `acme.TOKEN: str$`},
		{python, "acme", "Other.fetch", `^: $`},
		{python, "xml", "dom.minidom.parseString", `^xml in Python 3.*parseString\(string`},
		{python, "absent", "f", `^: $`},
		{script, "@acme/kit", "chunk", `^@acme/kit 1.2.0: export declare function chunk<T>\(\n +items: T\[\],\n +size\?: number\): T\[\]\[\];\nSplits a list.$`},
		{script, "@acme/kit", "Client.fetch", `: fetch\(path: string\): Promise<string>;\nGets a page.$`},
		{script, "@acme/kit", "chunks", `has no chunks.*\nchunk\(items, size\)`},
		{script, "@acme/kit", "Client.fetchPage", `Client has no fetchPage.*\nfetch\(path: string\)`},
		{script, "@acme/kit/legacy", "chunk", `: export declare function chunk\(size: number\): void;$`},
		{script, "@acme/kit", "cache", `: declare const cacheType: \(size: number\) => Cache;$`},
		{script, "@acme/kit", "passedOn", `passedOn\(a, b\)`},
		{script, "untyped", "pad", `^untyped 0.3.0: pad\(text, width\)$`},
		{script, "node:path", "joins", `node:path has no joins.*\njoin\(`},
		{script, "absent", "f", `^: $`},
	} {
		t.Run(c.module+"."+c.name, func(t *testing.T) {
			tool := map[string]string{golang: "go", python: "python3", script: "node"}[c.language]
			if _, err := exec.LookPath(tool); err != nil {
				t.Skip(tool + " is not installed")
			}
			api, reader := API{Language: c.language, Module: c.module, Name: c.name, InError: true}, &Reader{}
			entry, err := reader.Read(t.Context(), run, api)
			if got := entry.Source + ": " + entry.Text; err != nil || !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("got %q, %v", got, err)
			}
			// A task may name what it is about to add. The second read runs nothing.
			api.InError = false
			if again, _ := reader.Read(t.Context(), nil, api); (again.Text == "") != (entry.Exists != api.String()) {
				t.Errorf("for a task: %q", again.Text)
			}
		})
	}
}
