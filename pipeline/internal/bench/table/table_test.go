package table

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/pipeline/internal/bench/meter"
	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

func quick(solved bool, tokens int) result.Result {
	return result.Result{
		Agent: "quick", Kind: result.Pullwright, AgentVersion: "v1", Solved: solved, SolvedFirst: solved, Claimed: solved,
		Usage: meter.Usage{Calls: 1, Read: 500, Uncached: tokens - 1, Written: 1}, Seconds: 30,
	}
}

// row has a draw of 10 tokens for each letter of draws, of which P passes.
func row(suite string, id int, draws string, results ...result.Result) result.Row {
	d := result.Draws{AgentVersion: "prompts"}
	for _, c := range draws {
		d.Draws = append(d.Draws, result.Draw{Visible: c == 'P', Hidden: c == 'P', Usage: meter.Usage{Calls: 1, Written: 10}})
	}
	return result.Row{Task: task.Info{Suite: suite, ID: strconv.Itoa(id), Part: task.HeldOut}, Results: results, Draws: []result.Draws{d}}
}

func written(rows ...result.Row) string {
	var out strings.Builder
	Write(&out, result.Setup{Model: "m"}, rows, "quick")
	return out.String()
}

func has(t *testing.T, table string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(table, part) {
			t.Errorf("no %q in\n%s", part, table)
		}
	}
}

func TestThePoolCarriesSavingsOver(t *testing.T) {
	rows := []result.Row{row("python-write", 1, "P", quick(false, 40)), row("python-write", 2, "---P", quick(true, 20))}
	has(t, written(rows...), "| redrawn | 1 of 2 ", "| redrawn-pooled | 2 of 2 ",
		"| quick | redrawn | 2 | 1 : 1 | 60 : 30 | 1 | 1 |", "| quick | redrawn-pooled | 2 | 1 : 2 | 60 : 25 | 0 | 1 |",
		"| failed (20) | solved (40) |", "- redrawn-pooled spent 50 tokens, against quick's 60.\n")
	if wants := Wants(rows, "quick", ""); len(wants) > 0 {
		t.Errorf("wants %v", wants)
	}
}

func TestTooFewDrawsForThePool(t *testing.T) {
	rows := []result.Row{row("python-write", 1, "P", quick(false, 40)), row("python-write", 2, "--", quick(true, 20))}
	has(t, written(rows...), "| redrawn | 1 of 2 ", "| redrawn-pooled (INCOMPLETE) | 1 of 2 ", "| quick | redrawn-pooled (INCOMPLETE) |",
		"On 1 task the saved draws run out before the pool does. Run the command for python-write again, with --agents redrawn")
	if wants := Wants(rows, "quick", ""); !slices.Equal(wants, []Want{{rows[1].Task, 3}}) {
		t.Errorf("wants %v", wants)
	}
	if wants := Wants(rows, "quick", "anew"); len(wants) > 0 {
		t.Errorf("another variant wants %v", wants)
	}
}

func TestEachSectionHasItsOwnPool(t *testing.T) {
	sections := strings.Split(written(row("python-fix", 1, "P", quick(true, 50)), row("python-write", 2, "--P", quick(true, 10))), "\n## ")
	if len(sections) != 4 {
		t.Fatalf("sections: %q", sections)
	}
	has(t, sections[2], "python-write, held-out", "| redrawn-pooled | 0 of 1 ")
	has(t, sections[3], "All functions, held-out", "| redrawn | 1 of 2 ", "| redrawn-pooled | 2 of 2 ")
}
