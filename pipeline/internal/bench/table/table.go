// Package table sets out saved results as Markdown.
package table

import (
	"fmt"
	"io"

	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
)

// Write prints the results.
func Write(w io.Writer, setup result.Setup, rows []result.Row, budgetFrom string) {
	fmt.Fprintln(w, setup, "\n\n| Suite | Agent | Tasks | Solved | First | Read | Outside cache | Written | Seconds | Wrongly passed |\n|-|-|-|-|-|-|-|-|-|-|")
	sums, order := map[string]*[8]int{}, []string{}
	one := map[bool]int{true: 1}
	for _, row := range rows {
		all := row.Results
		for _, d := range row.Draws {
			if r, ok := d.Within(result.Bare, 0); ok {
				all = append(all, r)
			}
			for _, b := range row.Results {
				if r, ok := d.Within(result.Redrawn, b.Usage.Spent()); ok && b.Agent == budgetFrom {
					all = append(all, r)
				}
			}
		}
		for _, r := range all {
			key := row.Task.Suite + " " + row.Task.Part + " | " + r.Agent
			if sums[key] == nil {
				sums[key], order = &[8]int{}, append(order, key)
			}
			for i, n := range []int{1, one[r.Solved], one[r.SolvedFirst], r.Usage.Read, r.Usage.Uncached, r.Usage.Written, int(r.Seconds), one[r.Claimed && !r.Solved]} {
				sums[key][i] += n
			}
		}
	}
	for _, key := range order {
		fmt.Fprint(w, "| ", key)
		for _, n := range sums[key] {
			fmt.Fprint(w, " | ", n)
		}
		fmt.Fprintln(w, " |")
	}
}
