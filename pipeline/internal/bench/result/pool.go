package result

import "math"

// Want is a draw that a pool would pay for, and that is not saved.
type Want struct {
	Task  int // an index of the tasks
	Draws int // how many that task would then have
}

// Pooled spends one budget on all tasks, round by round: each task whose visible tests do not pass yet gets one
// more draw, in order, as long as any of the budget is left. Each task's first draw always counts.
// A task whose saved draws run out is passed over, and named in wants. The results are exact if there are none.
func Pooled(tasks []Draws, budget int) (results []Result, wants []Want) {
	results = make([]Result, len(tasks))
	over := make([]bool, len(tasks))
	for round, drew := 0, true; drew; round++ {
		drew = false
		for i, d := range tasks {
			switch {
			case over[i] || round > 0 && budget <= 0:
			case round == len(d.Draws):
				over[i], wants = true, append(wants, Want{Task: i, Draws: round + 1})
			default:
				drew, budget = true, budget-d.Draws[round].Usage.Spent()
				d.Draws = d.Draws[:round+1]
				results[i], over[i] = d.Within(Redrawn, math.MaxInt)
				results[i].Agent = PooledName(d.Variant)
			}
		}
	}
	return results, wants
}

// PooledName is the name of redrawn where tasks share a budget.
func PooledName(variant string) string { return Named(Named(Redrawn, variant), "pooled") }
