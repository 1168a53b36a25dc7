// Package python describes Python.
package python

import (
	"path"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var lexicon = source.Lexicon{LineComment: "#", Quotes: []source.Quote{
	{Open: `"""`, Close: `"""`, Lines: true}, {Open: "'''", Close: "'''", Lines: true}, {Open: `"`, Close: `"`}, {Open: "'", Close: "'"},
}}

var _ = source.Register(&source.Language{
	Name: "python", Title: "Python", Extensions: []string{".py", ".pyi", ".pyw"}, Tags: []string{"python3", "py3"},
	Interpreters: []string{"python"}, Use: source.Program,
	TestFor:  testFor,
	TestName: lazy.MustCompile(`_test\.py$|^test_.*\.py$|^(tests?|conftest)\.py$`),
	Mask:     lexicon.Mask, Split: split, Sound: plausible, StubBody: "raise NotImplementedError", Runs: true, Indented: true,
	CodeStart: lazy.MustCompile(`^\s*(?:(?:async )?def \w+\s*[(\[]|class \w+.*:|import [\w.]+(?:$|,| as )|from [\w.]+ import |@\w[\w.]*(?:\(.*)?$|[A-Za-z_][\w.]* = \S)`),
	Imports:   imports, ImportGroup: importGroup, SpacedImports: true, IsModule: isModule, Modules: modules, Standard: standard,
	Check: check, Manifest: manifest,
	Tools: []source.Tool{{
		Program: "python3", VersionFlag: "--version", For: "Python projects", Home: "https://www.python.org",
		Kind: "python", Markers: []string{"pyproject.toml", "setup.py", "pytest.ini"},
	}},
})

func testFor(dir, stem, ext string, near func() string) string {
	if ext != ".py" {
		return ""
	}
	if strings.HasPrefix(stem, "__") && dir != "." {
		stem = path.Base(dir)
	}
	return path.Join(near(), "test_"+strings.Trim(stem, "_")+ext)
}
