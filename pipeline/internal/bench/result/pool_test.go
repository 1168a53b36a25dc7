package result

import (
	"slices"
	"testing"

	"github.com/pullwright/pullwright/pipeline/internal/bench/meter"
)

// drawn makes a draw of 10 tokens for each letter. It passes the Visible tests, the Hidden ones, Both or
// neither (-), or runs out of Time.
func drawn(letters string) (d Draws) {
	for _, c := range letters {
		d.Draws = append(d.Draws, Draw{
			Visible: c == 'V' || c == 'B', Hidden: c == 'H' || c == 'B', TimedOut: c == 'T',
			Usage: meter.Usage{Calls: 1, Read: 100, Uncached: 4, Written: 6}, Seconds: 2,
		})
	}
	return d
}

func TestPooled(t *testing.T) {
	for _, c := range []struct {
		name          string
		tasks         []string
		budget        int
		calls, solved []int
		wants         []Want
	}{
		{"savings go to the hard task", []string{"B", "---B"}, 50, []int{1, 4}, []int{0, 1}, nil},
		{"the last round goes in order", []string{"-B", "-B", "-B"}, 50, []int{2, 2, 1}, []int{0, 1}, nil},
		{"one token begins a draw", []string{"-B", "-B", "-B"}, 51, []int{2, 2, 2}, []int{0, 1, 2}, nil},
		{"first draws always count", []string{"-B", "B"}, 0, []int{1, 1}, []int{1}, nil},
		{"a wrong pass or the time limit ends a task", []string{"VB", "-TB"}, 999, []int{1, 2}, nil, nil},
		{"draws run out", []string{"--", "-", "--B"}, 999, []int{2, 1, 3}, []int{2}, []Want{{1, 2}, {0, 3}}},
		{"draws and pool end together", []string{"--", "--"}, 40, []int{2, 2}, nil, nil},
	} {
		var tasks []Draws
		for _, letters := range c.tasks {
			tasks = append(tasks, drawn(letters))
		}
		results, wants := Pooled(tasks, c.budget)
		var calls, solved []int
		for i, r := range results {
			if calls = append(calls, r.Usage.Calls); r.Solved {
				solved = append(solved, i)
			}
		}
		if !slices.Equal(calls, c.calls) || !slices.Equal(solved, c.solved) || !slices.Equal(wants, c.wants) {
			t.Errorf("%s: calls %v, solved %v, wants %v; want %v, %v, %v", c.name, calls, solved, wants, c.calls, c.solved, c.wants)
		}
	}
}
