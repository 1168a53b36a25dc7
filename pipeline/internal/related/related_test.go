package related

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

func TestChoose(t *testing.T) {
	base := map[string]string{
		"shop/price.py":          "def net(x):\n    return x\n\n\ndef gross(x):\n    return x\n",
		"tests/test_price.py":    "def test_nothing(): pass\n",
		"tests/test_imports.py":  "from shop import price\n",
		"tests/test_checkout.py": "import shop\nassert shop.gross(1)\n",
		"tests/test_other.py":    "import shop\nassert shop.net(1)\n",
		"tests/test_edited.py":   "",
	}
	head := maps.Clone(base)
	head["shop/price.py"] = strings.Replace(base["shop/price.py"], "gross(x):\n    return x", "gross(x):\n    return x * 2", 1)
	tree := memtree.Of(head)
	ranked := Rank(tree, suite.TestFiles(tree), Between(memtree.Of(base), tree, []string{"shop/price.py", "tests/test_edited.py"}))
	want := []string{"tests/test_edited.py", "tests/test_price.py", "tests/test_imports.py", "tests/test_checkout.py"}
	if got := Choose(ranked, MostFiles, MostBytes); !slices.Equal(got, want) {
		t.Errorf("got %v from %v", got, ranked)
	}
	if got := Choose(ranked, 1, MostBytes); !slices.Equal(got, want[:2]) {
		t.Errorf("with room for one: %v", got)
	}
}

// BenchmarkRealChanges counts the commits for whose code side Choose takes every test file that the commit changed and
// its parent has. PULLWRIGHT_BENCH_COMMITS names a file with a repository's path and a commit on each line.
func BenchmarkRealChanges(b *testing.B) {
	list, err := os.ReadFile(os.Getenv("PULLWRIGHT_BENCH_COMMITS"))
	if err != nil {
		b.Skip("set PULLWRIGHT_BENCH_COMMITS")
	}
	var commits, covered, chosen, all float64
	for line := range strings.Lines(string(list)) {
		dir, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		repo, err := gitops.Open(dir)
		if err != nil {
			b.Fatal(err)
		}
		base, head := snapshot(b, repo, commit+"^"), snapshot(b, repo, commit)
		diffs, _ := base.Diff(head)
		tests := suite.TestFiles(base)
		var code, touched []string
		for _, diff := range diffs {
			if slices.Contains(tests, diff.Path) {
				touched = append(touched, diff.Path)
			} else if !lang.IsTest(diff.Path) {
				code = append(code, diff.Path)
			}
		}
		if len(touched) > 0 && len(code) > 0 {
			choice := Choose(Rank(base, tests, Between(base, head, code)), MostFiles, MostBytes)
			commits, chosen, all = commits+1, chosen+float64(len(choice)), all+float64(len(tests))
			if missed := slices.DeleteFunc(touched, func(file string) bool { return slices.Contains(choice, file) }); len(missed) == 0 {
				covered++
			} else {
				b.Logf("%.8s misses %v", commit, missed)
			}
		}
		repo.Close()
	}
	b.ReportMetric(commits, "commits")
	b.ReportMetric(covered, "covered")
	b.ReportMetric(chosen/commits, "files-chosen")
	b.ReportMetric(all/commits, "files-in-all")
}

func snapshot(b *testing.B, repo *gitops.Repo, rev string) *gitops.Snapshot {
	commit, _, err := repo.Resolve(rev)
	if err != nil {
		b.Fatal(err)
	}
	files, err := repo.Snapshot(commit)
	if err != nil {
		b.Fatal(err)
	}
	return files
}
