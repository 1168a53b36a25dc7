package commands

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/pullwright/pullwright/gitops"
)

// BenchmarkStats adds up 10,000 copies of the latest run of the repository in PULLWRIGHT_BENCH_RUNS:
// with their refs as files, and packed.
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
	var stream bytes.Buffer
	for n := range runs {
		id := fmt.Sprintf("%08x", n)
		fmt.Fprintf(&stream, "commit %s\ncommitter T <t@example.com> 0 +0000\ndata 0\nM 644 inline run.json\ndata %d\n%s\n",
			gitops.RunRef(id), len(data), bytes.ReplaceAll(data, []byte(record.RunID), []byte(id)))
	}
	git := func(input []byte, args ...string) {
		command := exec.Command("git", append([]string{"-C", dir}, args...)...)
		command.Stdin = bytes.NewReader(input)
		if out, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	git(nil, "init", "--quiet")
	git(stream.Bytes(), "fast-import", "--quiet")
	measure := func(b *testing.B) {
		for b.Loop() {
			if s, err := Stats(Options{Repo: dir}); err != nil || s.Total.Runs != runs {
				b.Fatal(s.Total, err)
			}
		}
		b.ReportMetric(float64(len(data)), "bytes/record")
	}
	b.Run("loose", measure)
	git(nil, "pack-refs", "--all")
	b.Run("packed", measure)
}
