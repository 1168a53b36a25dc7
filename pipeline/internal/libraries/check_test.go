package libraries

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

type files = map[string]string

var project = files{
	"go.mod":           "module example.com/m\n\nrequire gopkg.in/yaml.v3 v3.0.1\n",
	"requirements.txt": "PyYAML>=6.0  # config\nFlask-Login\ngoogle-cloud-storage==2.0\nhttpx==0.27\n",
	"package.json":     `{"name": "web", "dependencies": {"@scope/ui": "^1.0.0", "lodash": "4"}}`,
	"tsconfig.json":    `{"compilerOptions": {"paths": {"@lib/*": ["src/lib/*"]}}}`,
	"Cargo.toml":       "[package]\nname = \"my-crate\"\n[dependencies]\nserde-json = { version = \"1\" }\n",
	"src/app/old.py":   "import pickle\nimport numpy\n",
}

var rules = Rules{
	Required: []Rule{
		{Name: "httpx", MinVersion: "0.27", Usage: "httpx.get(url)", Prohibited: []string{"_client"}},
		{Name: "npm:lodash", Prohibited: []string{"lodash/fp"}},
	},
	Prohibited: []Rule{{Name: "pickle", Reason: "unsafe"}, {Name: "os.system"}, {Name: "beautifulsoup4"}, {Name: "os/exec"}, {Name: "child_process"}, {Name: "std::process"}, {Name: "org.slf4j"}},
}

func TestCheck(t *testing.T) {
	for _, c := range []struct{ file, src, want string }{
		{"a.py", "import os, yaml as y, flask_login, numpy.linalg, httpx, pytest\nfrom google.cloud import storage\nfrom app import old\nfrom . import pickle\n", ""},
		{"a.py", "'''\nimport pickle\n'''\n# import pickle\nx = 'import pickle'\nimportant = 1\n", ""},
		{"a.py", "import os\ndef f():\n    import json, pickle\n", "a.py:3: pickle is prohibited (unsafe)"},
		{"a.py", "from os import (\n  path,  # a\n  system,\n)\n", "a.py:1: os.system is prohibited"},
		{"a.py", "importlib.import_module('pickle')\n", "pickle is prohibited"},
		{"a.py", "from bs4 import BeautifulSoup\n", "beautifulsoup4 is prohibited"},
		{"a.py", "from httpx._client import Client\n", "_client is prohibited"},
		{"a.py", "from watchdog.events import A, B\n", "a.py:1: watchdog is not part of"},
		{"src/app/old.py", "import os\nimport pickle\n", ""},
		{"a.go", "package a\nimport (\"net/http\"; \"example.com/m/b\"; \"gopkg.in/yaml.v3\")\n", ""},
		{"a.go", "package a\n\nimport \"os/exec\"\n", "a.go:3: os/exec is prohibited"},
		{"a.go", "package a\nimport \"example.com/more\"\n", "example.com/more is not part of"},
		{"a.go", "no package clause", ""},
		{"a.ts", "import fs from 'node:fs'\nimport {a} from '@scope/ui/a'\nimport b from '@lib/b'\nimport c from '@/c'\nimport './d'\nconst e = Array.from('left')\n// require('x')\n", ""},
		{"a.ts", "import type {\n A,\n} from \"zod\"\n", "a.ts:3: zod is not part of"},
		{"a.js", "const cp = require('node:child_process')\n", "child_process is prohibited"},
		{"a.js", "export * from 'lodash/fp'\n", "lodash/fp is prohibited"},
		{"a.rs", "mod util;\nuse util::a;\nuse std::io;\nuse io::Read;\nuse serde_json::Value;\nuse my_crate::b;\nuse Color::*;\n", ""},
		{"a.rs", "use std::{fs, process::Command};\n", "std::process is prohibited"},
		{"a.rs", "use rand::Rng;\n", "rand is not part of"},
		{"A.java", "import java.util.List;\nimport org.slf4j.Logger;\n", "A.java:2: org.slf4j is prohibited"},
		{"requirements.txt", project["requirements.txt"] + "requests\n", "requirements.txt:5: requests is a new dependency"},
		{"requirements.txt", "httpx==0.9\n", "httpx must be version 0.27 or later"},
		{"requirements.txt", "pyyaml\n", "httpx is required"},
		{"pyproject.toml", "[project]\nname = 'x'\ndependencies = ['pyyaml', 'httpx>=1']\n", ""},
		{"pyproject.toml", "[dependency-groups]\ndev = ['ruff']\n", "pyproject.toml:2: ruff is a new"},
		{"setup.py", "setup(install_requires=['a[b]>=1'], extras_require={'dev': []})\n", "a is a new"},
		{"sub/package.json", `{"dependencies": {"web": "*"}, "devDependencies": {"left-pad": "1"}}`, "left-pad is a new"},
		{"go.mod", project["go.mod"] + "require example.org/x v1.0.0\n", "go.mod:4: example.org/x is a new"},
		{"Cargo.toml", project["Cargo.toml"] + "[target.'cfg(unix)'.dependencies]\nlibc = '1'\n", "libc is a new"},
		{"pom.xml", "<project><dependencies><dependency><groupId>a.b</groupId><artifactId>c</artifactId></dependency></dependencies></project>", "a.b:c is a new"},
	} {
		after := maps.Clone(project)
		after[c.file] = c.src
		got := Check(rules, memtree.Of(project), memtree.Of(after), []string{c.file, "deleted.go"}, func(language, name string) bool {
			return language == Python && name == "pytest"
		})
		if c.want == "" && got != nil || c.want != "" && (len(got) != 1 || !strings.Contains(got[0], c.want)) {
			t.Errorf("%s with %q: got %q, want %q", c.file, c.src, got, c.want)
		}
	}
}

func TestPrompt(t *testing.T) {
	got := Rules{Required: rules.Required[:1], Prohibited: rules.Prohibited[:1]}.Prompt()
	want := "Library rules:\n- Use httpx 0.27 or later, but never _client. Usage: httpx.get(url)\n- Never import pickle (unsafe)"
	if got != want || (Rules{}).Prompt() != "" {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnused(t *testing.T) {
	after := maps.Clone(project)
	after["a.py"] = "import os\n"
	if got := Unused(rules, memtree.Of(after), []string{"a.py"}); !slices.Equal(got, []string{"httpx"}) {
		t.Errorf("got %q, want only httpx, since no JavaScript changed", got)
	}
	after["b.py"] = "from httpx import get\n"
	if got := Unused(rules, memtree.Of(after), []string{"a.py"}); got != nil {
		t.Errorf("got %q, though b.py imports it", got)
	}
}

func TestMissing(t *testing.T) {
	for _, c := range []struct {
		name, minimum string
		want          bool
	}{
		{"pyyaml", "5.10", false}, {"yaml", "", false}, {"PyYAML", "6.0.1", true}, {"flask_login", "9", false},
		{"httpx", "0.100", true}, {"sqlite3", "", false}, {"net/http", "", false}, {"requests", "", true},
		{"gopkg.in/yaml.v3", "v3.0.0", false}, {"@scope/ui", "1.1", true}, {"pypi:lodash", "", true}, {"my_crate", "", false},
	} {
		got := Missing(Rules{Required: []Rule{{Name: c.name, MinVersion: c.minimum}}}, memtree.Of(project))
		if (got != nil) != c.want {
			t.Errorf("%s %s: got %v", c.name, c.minimum, got)
		}
	}
}
