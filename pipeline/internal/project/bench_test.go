package project

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/repofs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// benchRepo is the repository in PULLWRIGHT_BENCH_REPO, or a generated one of 10,000 files.
func benchRepo(b *testing.B) string {
	if path := os.Getenv("PULLWRIGHT_BENCH_REPO"); path != "" {
		return path
	}
	changes := []repofs.Change{
		{Path: "AGENTS.md", Data: []byte("Keep functions short.\n")},
		{Path: "requirements.txt", Data: []byte("flask\n")},
	}
	for i := range 10_000 {
		changes = append(changes, repofs.Change{Path: fmt.Sprintf("src/p%d/q%d/m%d.py", i/500, i/10, i)})
	}
	repo := must(gitops.Init(b.TempDir()))
	defer repo.Close()
	commit := must(repo.Commit(must(must(repo.Snapshot("")).With(changes)), "", "Start", time.Now()))
	if err := os.WriteFile(repo.GitDir()+"/HEAD", []byte(commit+"\n"), 0o644); err != nil {
		b.Fatal(err)
	}
	return repo.Root()
}

// BenchmarkContext starts from nothing each time: it opens the repository and lists its files too.
func BenchmarkContext(b *testing.B) {
	path := benchRepo(b)
	var info Info
	for b.Loop() {
		repo := must(gitops.Open(path))
		commit, _, err := repo.Resolve("")
		tree := must(repo.Snapshot(must(commit, err)))
		info = must(Describe(tree))
		Rules(tree, []string{must(tree.Files())[info.Files/2].Path}, 500)
		repo.Close()
	}
	b.ReportMetric(float64(info.Files), "files")
	b.Log(info.Text())
}
