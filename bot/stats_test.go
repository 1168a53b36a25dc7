package bot

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/pullwright/pullwright/gitops"
)

// BenchmarkStats adds up 10,000 copies of the latest run of the repository in PULLWRIGHT_BENCH_RUNS:
// as they were written, and after git gc.
func BenchmarkStats(b *testing.B) {
	const runs = 10_000
	source, dir := os.Getenv("PULLWRIGHT_BENCH_RUNS"), b.TempDir()
	if source == "" {
		b.Skip("set PULLWRIGHT_BENCH_RUNS to a repository that has a run")
	}
	record, err := Find(Options{Repo: source}, "")
	if err != nil {
		b.Fatal(err)
	}
	data, err := exec.Command("git", "-C", source, "show", gitops.RunRef(record.RunID)+":run.json").Output()
	if err != nil {
		b.Fatal(err)
	}
	repo, err := gitops.Init(dir)
	if err != nil {
		b.Fatal(err)
	}
	defer repo.Close()
	for n := range runs {
		id := fmt.Sprintf("%08x", n)
		if _, err := repo.SaveRun(id, "", map[string][]byte{"run.json": bytes.ReplaceAll(data, []byte(record.RunID), []byte(id))}, nil, "End"); err != nil {
			b.Fatal(err)
		}
	}
	measure := func(b *testing.B) {
		for b.Loop() {
			if s, err := Stats(Options{Repo: dir}); err != nil || s.Total.Runs != runs {
				b.Fatal(s.Total, err)
			}
		}
		b.ReportMetric(float64(len(data)), "bytes/record")
	}
	b.Run("loose", measure)
	if out, err := exec.Command("git", "-C", dir, "gc", "--quiet").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	b.Run("packed", measure)
}
