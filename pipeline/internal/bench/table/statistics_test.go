package table

import (
	"math"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

func TestWilson(t *testing.T) {
	for _, c := range []struct {
		k, n      int
		low, high float64
	}{{0, 0, 0, 1}, {0, 10, 0, 0.2775}, {10, 10, 0.7225, 1}, {5, 10, 0.2366, 0.7634}, {81, 263, 0.2553, 0.3662}} {
		if low, high := wilson(c.k, c.n); !(math.Abs(low-c.low) < 1e-4 && math.Abs(high-c.high) < 1e-4) {
			t.Errorf("%d of %d: %.4f to %.4f, want %v to %v", c.k, c.n, low, high, c.low, c.high)
		}
	}
}

func TestSignTestIsTwoSided(t *testing.T) {
	for _, c := range []struct {
		wins, losses int
		p            float64
	}{{0, 0, 1}, {3, 3, 1}, {5, 0, 2.0 / 32}, {0, 5, 2.0 / 32}, {8, 2, 2.0 * (1 + 10 + 45) / 1024}, {1000, 1000, 1}} {
		if p := signTest(c.wins, c.losses); !(math.Abs(p-c.p) < 1e-9) {
			t.Errorf("%d to %d: p = %v, want %v", c.wins, c.losses, p, c.p)
		}
	}
}

func TestStandingAgainstTheBar(t *testing.T) {
	for _, c := range []struct {
		sum        sum
		mode, want string
	}{
		{sum{tasks: 20, solved: 20, first: 4}, task.Write, "With 20% at the first attempt, the model is below the bar of 80%."},
		{sum{tasks: 20, solved: 20, first: 16}, task.Fix, "With 80% at the first attempt, the model meets the bar of 80%, but on too few tasks to be sure."},
		{sum{tasks: 10, solved: 10}, task.Project, "With 100% after corrections, the model meets the bar of 60%."},
	} {
		if got := c.sum.standing(c.mode); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestPairsCountOnlyTasksInCommon(t *testing.T) {
	wrong, aider := quick(false, 50), quick(false, 70)
	wrong.Claimed, wrong.AgentVersion = true, "v2"
	aider.Agent, aider.Kind, aider.TimedOut = result.Aider, result.Aider, true
	table := written(row("go-fix", 1, "", quick(true, 10), aider), row("go-fix", 2, "", quick(true, 30)), row("go-fix", 3, "", wrong))
	has(t, table, "| quick | 2 of 3 (21–94%) | 2 of 3 (21–94%) | 1 | 0 | 3 | 1500 | 87 | 3 | 45 | 0 | 1m30s |",
		"| aider | 0 of 1 (0–79%) | 0 of 1 (0–79%) | 0 | 1 |", "| quick | aider | 1 | 1 : 0 | 10 : no solve | 1 | 0 |",
		"| 3 | wrongly passed (50) |  |", "quick: v1; v2. These results MIX VERSIONS.")
	if strings.Contains(table, "| bare |") {
		t.Errorf("bare has a row without a draw:\n%s", table)
	}
}
