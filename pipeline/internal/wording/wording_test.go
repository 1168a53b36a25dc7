package wording

import (
	"slices"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

func TestVague(t *testing.T) {
	for request, want := range map[string]bool{
		"make it better": true, "Fix the bug!": true, "it doesn't work": true, "fix login": true, "???": true,
		"add fizzbuzz": false, "a tic tac toe game": false, "修正登录页面的错误": false, "sort the users by name": false,
	} {
		if got := Vague(request, false); got != want {
			t.Errorf("Vague(%q) = %v", request, got)
		}
	}
	if Vague("fix login", true) {
		t.Error("a word that the repository knows is something to go on")
	}
}

func TestFilesToChange(t *testing.T) {
	tree := memtree.Of(map[string]string{"app.py": "", "pkg/util.go": "", "test_app.py": "", "data.csv": "", "a/x.py": "", "b/x.py": ""})
	known := []string{"pkg/util.go", "a/x.py", "b/x.py"}
	for request, want := range map[string][]string{
		"Fix the crash in app.py.":                        {"app.py"},
		"Add Sum to `util.go` and create cmd/sum.go":      {"pkg/util.go", "cmd/sum.go"},
		"Fix app.py so that test_app.py passes":           {"app.py"},
		"Write load.py, which reads data.csv, in Node.js": {"load.py"},
		"Add a helper like the one in app.py":             nil,
		"Add a flag. Do not change app.py.":               nil,
		"Add a flag.\n\nOut of scope:\n- change app.py":   nil,
		"Fix this:\n```\nFile app.py, line 3\n```":        nil,
		"Change x.py, e.g. with os.path.join":             nil,
	} {
		if got := FilesToChange(request, tree, known); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", request, got, want)
		}
	}
}

func TestNamedTests(t *testing.T) {
	ids := []string{"pkg:TestSum", "pkg:TestSumAll", "tests/test_a.py::test_one", "test_b.BTest.test_two"}
	for request, want := range map[string][]string{
		"TestSum fails.":                      ids[:1],
		"Make tests/test_a.py pass":           ids[2:3],
		"test_two does not pass":              ids[3:],
		"Add tests, and test the new feature": {},
	} {
		if got := NamedTests(request, ids); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", request, got, want)
		}
	}
}
