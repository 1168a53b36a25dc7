package table

import (
	"maps"
	"slices"

	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

// Want is a draw that the table lacks.
type Want struct {
	Task  task.Info
	Draws int // how many the task would then have
}

// pool is what one agent spent on a group's tasks, in the hands of one variant of redrawn.
type pool struct {
	variant string
	tokens  int
	wants   []Want
}

// Wants lists the next draw of each task on which a section's pool has run out of saved draws, the most pressing
// first. Each new draw may make later ones needless.
func Wants(rows []result.Row, budgetFrom, variant string) (wants []Want) {
	for _, g := range groups(rows, budgetFrom) {
		for _, p := range g.pools {
			if p.variant == variant {
				wants = append(wants, p.wants...)
			}
		}
	}
	return wants
}

// share adds the pooled results of each variant, on the tasks that have both its draws and a budget.
func (g *group) share(budgetFrom string) {
	byVariant := map[string][]entry{}
	for _, e := range g.entries {
		if _, known := e.results[budgetFrom]; known {
			for variant := range e.draws {
				byVariant[variant] = append(byVariant[variant], e)
			}
		}
	}
	for _, variant := range slices.Sorted(maps.Keys(byVariant)) {
		p, entries := pool{variant: variant}, byVariant[variant]
		draws := make([]result.Draws, len(entries))
		for i, e := range entries {
			draws[i] = e.draws[variant]
			p.tokens += e.results[budgetFrom].Usage.Spent()
		}
		results, wants := result.Pooled(draws, p.tokens)
		for i, r := range results {
			entries[i].results[r.Agent] = r
		}
		for _, want := range wants {
			p.wants = append(p.wants, Want{entries[want.Task].task, want.Draws})
		}
		g.pools = append(g.pools, p)
	}
}

// label marks an agent whose figures would change with the draws that are missing.
func (g group) label(agent string) string {
	if slices.ContainsFunc(g.pools, func(p pool) bool { return len(p.wants) > 0 && result.PooledName(p.variant) == agent }) ||
		slices.ContainsFunc(g.entries, func(e entry) bool { return slices.Contains(e.short, agent) }) {
		return agent + " (INCOMPLETE)"
	}
	return agent
}
