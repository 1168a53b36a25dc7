package pullwright_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// allowed lists what each top folder may import besides itself and internal.
var allowed = map[string][]string{
	"cmd": {"bot"}, "bot": {"pipeline", "gitops", "skills"}, "pipeline": {"gitops", "skills"},
}

func TestImportsGoOneWay(t *testing.T) {
	const module = `"github.com/pullwright/pullwright/`
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testdata") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		from, _, _ := strings.Cut(filepath.ToSlash(path), "/")
		for _, spec := range file.Imports {
			name, ours := strings.CutPrefix(strings.TrimSuffix(spec.Path.Value, `"`), module)
			to, _, _ := strings.Cut(name, "/")
			storesInGit := filepath.ToSlash(filepath.Dir(path)) == "internal/record" && to == "gitops"
			if ours && to != from && to != "internal" && !storesInGit && !slices.Contains(allowed[from], to) {
				t.Errorf("%s imports %s", path, name)
			}
			if ours && strings.HasPrefix(name, "internal/testing/") && !strings.HasPrefix(filepath.ToSlash(path), "internal/testing/") {
				t.Errorf("%s imports %s, which is for tests", path, name)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
