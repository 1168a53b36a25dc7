package gitops

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pullwright/pullwright/internal/repofs"
)

// eachRepo runs a benchmark on the repository in PULLWRIGHT_BENCH_REPO, or on generated ones of
// two sizes. It works in a clone that shares the objects, so the original is only read.
func eachRepo(b *testing.B, bench func(b *testing.B, dir string)) {
	if path := os.Getenv("PULLWRIGHT_BENCH_REPO"); path != "" {
		bench(b, clone(b, path, "--bare", "--shared"))
		return
	}
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var stream strings.Builder
			stream.WriteString("commit refs/heads/main\ncommitter T <t@example.com> 0 +0000\ndata 0\n")
			for i := range count {
				content := strings.Repeat(fmt.Sprintf("value_%d = %d\n", i, i), 50)
				fmt.Fprintf(&stream, "M 644 inline src/p%d/q%d/m%d.py\ndata %d\n%s", i/500, i/10, i, len(content), content)
			}
			dir := newRepo(b)
			pipeGit(b, dir, stream.String(), "fast-import", "--quiet")
			bench(b, dir)
		})
	}
}

func regularFiles(tree *Snapshot) []string {
	var paths []string
	for _, entry := range must(tree.Files()) {
		if entry.Mode == repofs.Regular {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// BenchmarkCommit changes three files and moves a branch. It opens the repository each time, so
// that no cache helps.
func BenchmarkCommit(b *testing.B) {
	eachRepo(b, func(b *testing.B, dir string) {
		first := open(b, dir)
		_, tree := head(b, first)
		paths, random := regularFiles(tree), rand.New(rand.NewPCG(1, 2))
		tip := newBranch(b, first, "bench", nil)
		for b.Loop() {
			changes := files{}
			for range 3 {
				changes[paths[random.IntN(len(paths))]] = strings.Repeat(fmt.Sprintln(random.Uint64()), 200)
			}
			r := must(Open(dir))
			next := must(r.Commit(must(must(r.Snapshot(tip)).With(writes(changes))), tip, "Change", noon))
			ok(b, r.MoveBranch("bench", tip, next))
			ok(b, r.Close())
			tip = next
		}
		b.ReportMetric(float64(len(paths)), "files")
	})
}

// BenchmarkSaveRun saves 30 files of about 4 KB, two of which change.
func BenchmarkSaveRun(b *testing.B) {
	eachRepo(b, func(b *testing.B, dir string) {
		r, random := open(b, dir), rand.New(rand.NewPCG(1, 2))
		code, _ := head(b, r)
		content := func() []byte { return []byte(strings.Repeat(fmt.Sprintln(random.Uint64()), 200)) }
		record, previous := map[string][]byte{}, ""
		for i := range 29 {
			record[fmt.Sprint("replies/", i)] = content()
		}
		for b.Loop() {
			record["run.json"], record["replies/0"] = content(), content()
			previous = must(r.SaveRun("bench", previous, record, []string{code}, "Step"))
		}
	})
}

// BenchmarkReadAll opens the repository and reads every file, on all cores.
func BenchmarkReadAll(b *testing.B) {
	eachRepo(b, func(b *testing.B, dir string) {
		for b.Loop() {
			r := must(Open(dir))
			_, tree := head(b, r)
			var readers errgroup.Group
			readers.SetLimit(runtime.GOMAXPROCS(0))
			for _, path := range regularFiles(tree) {
				readers.Go(func() error { return errOf(tree.Read(path)) })
			}
			ok(b, readers.Wait())
			ok(b, r.Close())
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapSys>>20), "heap-MB")
	})
}

// BenchmarkSync changes one file of a full scratch folder.
func BenchmarkSync(b *testing.B) {
	eachRepo(b, func(b *testing.B, dir string) {
		r := open(b, dir)
		_, tree := head(b, r)
		scratch, path := must(r.Scratch(b.TempDir())), regularFiles(tree)[0]
		start := time.Now()
		ok(b, scratch.Sync(tree))
		first := time.Since(start)
		for b.Loop() {
			tree = must(tree.With(writes(files{path: tree.Hash()})))
			ok(b, scratch.Sync(tree))
		}
		b.ReportMetric(first.Seconds(), "s-first-sync")
	})
}
