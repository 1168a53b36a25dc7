// Package table sets out saved results as Markdown.
package table

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

// The bars for a capable model: single functions at the first attempt, and larger tasks after corrections.
const functionBar, projectBar = 0.8, 0.6

// Write prints a section for each suite. redrawn gets the tokens that the agent budgetFrom spent.
func Write(w io.Writer, setup result.Setup, rows []result.Row, budgetFrom string) {
	p := page{w}
	fmt.Fprintf(w, "# Benchmark\n\nModel: %s. Ranges are 95%% Wilson intervals. Tokens a solve are those read outside the cache plus those written, "+
		"on all tasks. redrawn may spend what %s spent on the same task, and redrawn-pooled what it spent on all tasks of the section.\n",
		plain(setup.String()), budgetFrom)
	for _, g := range groups(rows, budgetFrom) {
		fmt.Fprintf(w, "\n## %s\n", plain(g.title))
		p.totals(g)
		p.pairs(g)
		if !g.combined {
			p.tasks(g)
		}
		p.notes(g, budgetFrom)
		p.pools(g, budgetFrom)
	}
}

type page struct{ io.Writer }

func (p page) totals(g group) {
	p.header("Agent", "Solved", "At the first attempt", "Wrongly passed", "Out of time", "Calls", "Read", "Outside the cache", "Written", "Tokens a solve", "Stage 1 tokens", "Time")
	for _, agent := range g.agents() {
		s := g.sum(agent, agent)
		var stage1 any = ""
		if s.kind == result.Pullwright {
			stage1 = s.stage1.Spent()
		}
		p.row(g.label(agent), share(s.solved, s.tasks), share(s.first, s.tasks), s.wrong, s.timedOut, s.usage.Calls, s.usage.Read, s.usage.Uncached,
			s.usage.Written, s.perSolve(), stage1, time.Duration(s.seconds*float64(time.Second)).Round(time.Second))
	}
}

// pairs sets each of Pullwright's efforts against every agent after it.
func (p page) pairs(g group) {
	agents, headed := g.agents(), false
	for i, agent := range agents {
		for _, other := range agents[i+1:] {
			ours, theirs := g.sum(agent, other), g.sum(other, agent)
			if ours.kind != result.Pullwright {
				continue
			}
			if !headed {
				p.header("Pullwright", "Against", "Tasks in common", "Solved", "Tokens a solve", "Wins", "Losses", "Share of wins", "Sign test")
				headed = true
			}
			wins, losses := g.wins(agent, other), g.wins(other, agent)
			p.row(agent, g.label(other), ours.tasks, fmt.Sprint(ours.solved, " : ", theirs.solved), ours.perSolve()+" : "+theirs.perSolve(),
				wins, losses, share(wins, wins+losses), fmt.Sprintf("p = %.2g", signTest(wins, losses)))
		}
	}
}

func (p page) tasks(g group) {
	agents := g.agents()
	p.header(append([]string{"Task (tokens)"}, agents...)...)
	for _, e := range g.entries {
		cells := []any{e.task.ID}
		for _, agent := range agents {
			cell := ""
			if r, ran := e.results[agent]; ran {
				cell = fmt.Sprintf("%s (%d)", r.Verdict(), r.Usage.Spent())
			}
			cells = append(cells, cell)
		}
		p.row(cells...)
	}
}

func (p page) notes(g group, budgetFrom string) {
	fmt.Fprintln(p)
	for _, agent := range g.agents() {
		s := g.sum(agent, agent)
		note := agent + ": " + strings.Join(s.versions, "; ") + "."
		if len(s.versions) > 1 {
			note += " These results MIX VERSIONS."
		}
		if s.kind == result.Pullwright {
			note += " " + s.standing(g.entries[0].task.Mode)
		}
		if s.usage.Estimated > 0 {
			note += fmt.Sprintf(" Tokens are estimated for %d of %s.", s.usage.Estimated, text.Count(s.usage.Calls, "call"))
		}
		if s.jobs > 1 {
			note += fmt.Sprintf(" Up to %d tasks shared the server's time.", s.jobs)
		}
		fmt.Fprintln(p, "-", plain(note))
	}
	var short []string
	for _, e := range g.entries {
		short = append(short, e.short...)
	}
	slices.Sort(short)
	for _, agent := range slices.Compact(slices.Clone(short)) {
		n := len(slices.DeleteFunc(slices.Clone(short), func(name string) bool { return name != agent }))
		fmt.Fprintf(p, "- %s is INCOMPLETE, and looks better than it is: it leaves out %s where no draw has passed and %s's tokens allow more. Run it again.\n",
			plain(agent), text.Count(n, "task"), budgetFrom)
	}
}

// pools says how much of each pool is spent, and how to get the draws that it lacks.
func (p page) pools(g group, budgetFrom string) {
	for _, pool := range g.pools {
		agent := result.PooledName(pool.variant)
		note := fmt.Sprintf("%s spent %d tokens, against %s's %d.", g.label(agent), g.sum(agent, agent).usage.Spent(), budgetFrom, pool.tokens)
		var suites []string
		for _, want := range pool.wants {
			suites = append(suites, want.Task.Suite)
		}
		if slices.Sort(suites); len(suites) > 0 {
			note += fmt.Sprintf(" On %s the saved draws run out before the pool does. Run the command for %s again, with --agents redrawn --budget-from %s.",
				text.Count(len(suites), "task"), strings.Join(slices.Compact(suites), " and "), budgetFrom)
		}
		fmt.Fprintln(p, "-", plain(note))
	}
}

func (s sum) standing(mode string) string {
	count, bar, when := s.first, functionBar, "at the first attempt"
	if mode == task.Project {
		count, bar, when = s.solved, projectBar, "after corrections"
	}
	reached, side := float64(count)/float64(s.tasks), "is below"
	if reached >= bar {
		side = "meets"
	}
	standing := fmt.Sprintf("With %.0f%% %s, the model %s the bar of %.0f%%", 100*reached, when, side, 100*bar)
	if low, high := wilson(count, s.tasks); low < bar && bar < high {
		return standing + ", but on too few tasks to be sure."
	}
	return standing + "."
}

func (s sum) perSolve() string {
	if s.solved == 0 {
		return "no solve"
	}
	return fmt.Sprintf("%.0f", float64(s.usage.Spent())/float64(s.solved))
}

func share(k, n int) string {
	if n == 0 {
		return ""
	}
	low, high := wilson(k, n)
	return fmt.Sprintf("%d of %d (%.0f–%.0f%%)", k, n, 100*low, 100*high)
}

func (p page) header(names ...string) {
	cells := make([]any, len(names))
	for i, name := range names {
		cells[i] = name
	}
	fmt.Fprintln(p)
	p.row(cells...)
	fmt.Fprintln(p, "|"+strings.Repeat("---|", len(names)))
}

func (p page) row(cells ...any) {
	for _, cell := range cells {
		fmt.Fprintf(p, "| %s ", plain(fmt.Sprint(cell)))
	}
	fmt.Fprintln(p, "|")
}

var markup = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "[", `\[`, "`", "\\`", "*", `\*`)

// plain keeps names and versions from being read as Markdown.
func plain(s string) string { return markup.Replace(text.Line(s, 1000)) }
