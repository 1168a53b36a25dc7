package suite

import (
	"maps"
	"strings"
	"testing"
)

const (
	goodAdd = "def add(a, b):\n    return a + b\n"
	badAdd  = "def add(a, b):\n    return a - b\n"
	addCase = "import unittest\nfrom calc import add\n\nclass T(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(add(2, 2), 4)\n"
	okCase  = "import unittest\n\nclass T(unittest.TestCase):\n    def test_ok(self):\n        pass\n"
	addID   = "tests/test_calc.py::T::test_add"
)

// pythonRunners runs a test once for each way in which the same unittest files can be run.
func pythonRunners(t *testing.T, base files, run func(t *testing.T, b *bench, custom bool)) {
	for _, way := range []struct{ name, module, command, extra string }{
		{"unittest", "unittest", "", "README"},
		{"pytest", "pytest", "", "pytest.ini"},
		{"custom unittest", "unittest", "python3 -m unittest discover -s tests", "README"},
		{"custom pytest", "pytest", "python3 -m pytest -q", "README"},
	} {
		t.Run(way.name, func(t *testing.T) {
			needModule(t, way.module)
			tree := maps.Clone(base)
			tree[way.extra] = ""
			run(t, start(t, tree, options{Config: Config{Test: way.command}}), way.command != "")
		})
	}
}

func TestPythonTestOfUnwrittenFunction(t *testing.T) {
	base := files{"calc.py": "", "tests/test_calc.py": addCase, "tests/test_other.py": okCase}
	pythonRunners(t, base, func(_ *testing.T, b *bench, custom bool) {
		file := ids("tests/test_calc.py")
		b.change(files{"calc.py": goodAdd}).want(Comparison{Passed: 2, Fixed: ids(file[0], addID)})
		b.change(files{"calc.py": badAdd}).
			want(Comparison{Passed: 1, NewlyFailing: ids(addID), FailingBefore: file, CommandFailed: custom}).explains("test_calc.py", "6", "0 != 4")
		b.change(files{"calc.py": "def plus(): pass\n"}).
			want(Comparison{Passed: 1, FailingBefore: file, Unloaded: file, CommandFailed: custom})
		b.change(files{"calc.py": "import nothing\n" + goodAdd}).
			want(Comparison{Passed: 1, FailingBefore: file, Unloaded: file, CommandFailed: custom}, test).explains("calc.py", "No module named 'nothing'")
	})
}

func TestPythonExitWhileLoadingIsNoPass(t *testing.T) {
	pythonRunners(t, files{"calc.py": goodAdd, "tests/test_calc.py": addCase}, func(t *testing.T, b *bench, _ bool) {
		for _, exit := range []string{"import sys\nsys.exit(0)\n", "import os\nos._exit(0)\n"} {
			got := b.change(files{"calc.py": goodAdd + exit})
			if t.Log(got.explanation()); got.Passed > 0 || len(got.NewlyFailing) == 0 || len(got.Broken) == 0 {
				t.Errorf("%q: %+v", exit, got.Comparison)
			}
		}
	})
}

func TestPythonZeroTests(t *testing.T) {
	pythonRunners(t, files{"tests/test_none.py": ""}, func(_ *testing.T, b *bench, _ bool) {
		b.change(files{"calc.py": goodAdd}).want(Comparison{NoTests: true, Untested: ids(".")})
	})
}

func TestPythonBaselineSurvivesAChangeOfRunner(t *testing.T) {
	needModule(t, "pytest")
	start(t, files{"calc.py": goodAdd, "tests/test_calc.py": addCase}, options{}).
		change(files{"tests/test_new.py": "from calc import add\n\ndef test_new():\n    assert add(1, 1) == 3\n"}).
		want(Comparison{Passed: 1, NewlyFailing: ids("tests/test_new.py::test_new"), Added: ids("tests/test_new.py::test_new")}).
		explains("tests/test_new.py:4", "assert 2 == 3")
}

func TestUnittestThatOnlyCounts(t *testing.T) {
	need(t, "python3")
	const command, more = "python3 test_calc.py", "    def test_more(self):\n        pass\n"
	b := start(t, files{"calc.py": badAdd, "test_calc.py": addCase + more + "unittest.main()\n"}, options{Config: Config{Test: command}})
	b.change(files{"calc.py": goodAdd}).want(Comparison{Passed: 2, Fixed: ids("__main__.T.test_add")})
}

// The installs are written as pip and setuptools write them, so that the test needs no network.
func TestEditableInstallLeadsToTheScratch(t *testing.T) {
	needModule(t, "venv")
	const venv = `python3 -m venv --without-pip .venv && site=$(echo .venv/lib/*/site-packages) && echo 'FOUR = 4' >$site/third.py && `
	for name, install := range map[string]string{
		"pth": `echo "$PWD/lib/code" >$site/__editable__.calc.pth`,
		"finder": `echo 'import __editable___calc_finder' >$site/__editable__.calc.pth && cat >$site/__editable___calc_finder.py <<END
import sys, importlib.util
MAPPING = {'calc': '$PWD/lib/code/calc.py'}
class Finder:
    def find_spec(name, path, target=None):
        return importlib.util.spec_from_file_location(name, MAPPING[name]) if name in MAPPING else None
sys.meta_path.append(Finder)
END`,
	} {
		t.Run(name, func(t *testing.T) {
			b := start(t, files{
				"lib/pyproject.toml": "[project]\nname = 'My_Calc'\n", "lib/code/calc.py": goodAdd,
				"app/pyproject.toml": "[project]\nname = 'app'\ndependencies = ['my-calc>=1']\n",
				"app/test_app.py":    "from third import FOUR\n" + strings.Replace(addCase, ", 4)", ", FOUR)", 1),
			}, options{install: venv + install})
			b.change(files{"lib/code/calc.py": badAdd}).
				want(Comparison{NewlyFailing: ids("app/test_app.py::T::test_add"), Untested: ids("lib")}).explains("0 != 4")
		})
	}
}

func TestPythonLinters(t *testing.T) {
	for tool, c := range map[string]struct{ config, old, added, finding string }{
		"ruff":   {"ruff.toml", "import os\n", "import sys\n", "F401"},
		"flake8": {".flake8", "import os\n", "import sys\n", "F401"},
		"mypy":   {"mypy.ini", "a: int = ''\n", "b: str = 1\n", "Incompatible types"},
	} {
		t.Run(tool, func(t *testing.T) {
			need(t, tool)
			config := map[string]string{"flake8": "[flake8]\n", "mypy": "[mypy]\n", "ruff": "lint.select = ['F']\n"}[tool]
			b := start(t, files{c.config: config, "a.py": c.old}, options{})
			none := Comparison{NoTests: true, Untested: ids(".")}
			b.change(files{"a.py": "# moved\n" + c.old}).want(none)
			b.change(files{"a.py": c.added + c.old}).want(none, lint).explains("a.py:1: ", c.finding)
		})
	}
}
