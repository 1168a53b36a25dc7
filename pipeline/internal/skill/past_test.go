package skill

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/gitops"
)

// history makes a repository with n packed runs of one task each. Only the latest recentRuns had the skill "new", and every third passed.
func history(t testing.TB, n int) *gitops.Repo {
	var stream strings.Builder
	for i := range n {
		id, used, status := fmt.Sprintf("%08x", uint32(i)*2654435761), "old", "failed"
		if i >= n-recentRuns {
			used = "new"
		}
		if i%3 == 0 {
			status = "passed"
		}
		record := fmt.Sprintf(`{"schema_version": 1, "run_id": %q, "planning": [{"plan": {"tasks": [{"task_id": "t1", "recommended_skills": [%q]}]}}],`+
			`"results": [{"task_id": "t1", "status": %q}]}`, id, used, status)
		fmt.Fprintf(&stream, "commit refs/pullwright/runs/%s\ncommitter T <t@example.com> %d +0000\ndata 0\nM 644 inline run.json\ndata %d\n%s\n", id, 1e9+i, len(record), record)
	}
	dir := t.TempDir()
	for _, args := range []string{"init -q", "fast-import --quiet", "pack-refs --all"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir, git.Stdin = dir, strings.NewReader(stream.String())
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	repo, err := gitops.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	return repo
}

func TestPastCountsRecentRunsOnly(t *testing.T) {
	if past, err := Past(history(t, 90)); err != nil || len(past) != 1 || past["new"] != (Tally{Tasks: 30, Passed: 10}) {
		t.Errorf("got %v, %v", past, err)
	}
}

// BenchmarkPast counts past success among 10,000 runs.
func BenchmarkPast(b *testing.B) {
	repo := history(b, 10_000)
	for b.Loop() {
		if past, err := Past(repo); err != nil || past["new"].Tasks != recentRuns {
			b.Fatal(past, err)
		}
	}
}
