package workspace

import (
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

func TestAffected(t *testing.T) {
	repo, err := Detect(memtree.Of(map[string]string{
		"api/go.mod":                         "module api\nrequire core v0.0.0\n",
		"core/go.mod":                        "module core\n",
		"ml/base/setup.py":                   "setup(name='ML_Base')",
		"ml/train/pyproject.toml":            "[project]\nname = 'train'\ndependencies = ['ml.base>=2']",
		"rs/a/Cargo.toml":                    "[package]\nname = 'a'",
		"rs/b/Cargo.toml":                    "[package]\nname = 'b'\n[target.'cfg(unix)'.dev-dependencies]\na.workspace = true",
		"web/package.json":                   `{"workspaces": ["*"]}`,
		"web/ui/package.json":                `{"name": "ui"}`,
		"web/kit/package.json":               `{"name": "kit", "peerDependencies": {"ui": "*"}}`,
		"web/site/package.json":              `{"name": "site", "devDependencies": {"kit": "*"}}`,
		"web/ui/node_modules/x/package.json": `{}`,
	}), nil)
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		"core/a.go":          "api core",
		"api/a.go":           "api",
		"ml/base/a.py":       "ml/base ml/train",
		"rs/a/src/lib.rs":    "rs/a rs/b",
		"web/ui/a.ts":        "web web/kit web/site web/ui",
		"web/site/logo.svg":  "web web/site",
		"web/pnpm-lock.yaml": "web web/kit web/site web/ui",
		"README.md":          "",
		"schema/user.proto":  "api core ml/base ml/train rs/a rs/b web web/kit web/site web/ui",
	} {
		var dirs []string
		for _, p := range repo.Affected([]string{file}) {
			dirs = append(dirs, p.Dir)
		}
		if got := strings.Join(dirs, " "); got != want {
			t.Errorf("%s affects %q, want %q", file, got, want)
		}
	}
}
