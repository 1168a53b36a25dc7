package table

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/bench/meter"
	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

// entry is one task, with each agent's result.
type entry struct {
	task    task.Info
	results map[string]result.Result
	draws   map[string]result.Draws // by variant
	short   []string                // the redrawn agents that have a budget here, and too few draws for it
}

// resolve works out the results of bare and redrawn from the draws.
func resolve(row result.Row, budgetFrom string) entry {
	e := entry{task: row.Task, results: map[string]result.Result{}, draws: map[string]result.Draws{}}
	for _, r := range row.Results {
		e.results[r.Agent] = r
	}
	budget, known := e.results[budgetFrom]
	for _, draws := range row.Draws {
		if r, complete := draws.Within(result.Bare, 0); complete {
			e.results[r.Agent], e.draws[draws.Variant] = r, draws
		}
		if r, complete := draws.Within(result.Redrawn, budget.Usage.Spent()); known && complete {
			e.results[r.Agent] = r
		} else if known {
			e.short = append(e.short, r.Agent)
		}
	}
	return e
}

// group is the tasks of one section.
type group struct {
	title    string
	entries  []entry
	pools    []pool
	combined bool // of several suites
}

// groups has one for each suite and part, and one more for each part that several suites share.
func groups(rows []result.Row, budgetFrom string) (all []group) {
	var entries []entry
	for _, row := range rows {
		if e := resolve(row, budgetFrom); len(e.results) > 0 {
			entries = append(entries, e)
		}
	}
	add := func(title string, e entry, combined bool) {
		i := slices.IndexFunc(all, func(g group) bool { return g.title == title })
		if i < 0 {
			i, all = len(all), append(all, group{title: title, combined: combined})
		}
		e.results = maps.Clone(e.results) // each group has a pool of its own
		all[i].entries = append(all[i].entries, e)
	}
	for _, e := range entries {
		add(strings.TrimSuffix(e.task.Suite+", "+e.task.Part, ", "+task.All), e, false)
	}
	for _, e := range entries {
		if slices.ContainsFunc(entries, func(other entry) bool { return other.task.Part == e.task.Part && other.task.Suite != e.task.Suite }) {
			add("All functions, "+e.task.Part, e, true)
		}
	}
	for i := range all {
		all[i].share(budgetFrom)
	}
	return all
}

var agentOrder = []string{"quick", "standard", "thorough", result.Aider, result.Bare, result.Redrawn}

func (g group) agents() []string {
	names := map[string]int{}
	for _, e := range g.entries {
		for name := range e.results {
			stem, _, _ := strings.Cut(name, "-")
			names[name] = slices.Index(agentOrder, stem)
		}
	}
	return slices.SortedFunc(maps.Keys(names), func(a, b string) int { return cmp.Or(names[a]-names[b], cmp.Compare(a, b)) })
}

// sum is one agent's results, added up.
type sum struct {
	tasks, solved, first, wrong, timedOut, jobs int
	usage, stage1                               meter.Usage
	seconds                                     float64
	kind                                        string
	versions                                    []string
}

// sum covers the tasks that both the agent and the other ran.
func (g group) sum(agent, other string) (s sum) {
	count := map[bool]int{true: 1}
	for _, e := range g.entries {
		r, ran := e.results[agent]
		if _, both := e.results[other]; !ran || !both {
			continue
		}
		s.tasks++
		s.solved += count[r.Solved]
		s.first += count[r.SolvedFirst]
		s.wrong += count[r.Claimed && !r.Solved]
		s.timedOut += count[r.TimedOut]
		s.usage.Add(r.Usage)
		s.stage1.Add(r.Stage1)
		s.seconds += r.Seconds
		s.kind, s.jobs = r.Kind, max(s.jobs, r.Jobs)
		if !slices.Contains(s.versions, r.AgentVersion) {
			s.versions = append(s.versions, r.AgentVersion)
		}
	}
	return s
}

// wins counts the tasks that both ran, and that only the agent solved.
func (g group) wins(agent, other string) (n int) {
	for _, e := range g.entries {
		if theirs, ran := e.results[other]; ran && !theirs.Solved && e.results[agent].Solved {
			n++
		}
	}
	return n
}
