package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// Summary is a whole evaluation.
type Summary struct {
	Version int       `json:"version"`
	Results []Result  `json:"tasks"`
	Skipped []Skipped `json:"skipped"`
	Found   []Found   `json:"found"`
	// Totals cover the tasks that every contender has tried.
	Totals []Total `json:"totals"`
	Advice string  `json:"advice"`
	Folder string  `json:"results"`
}

// Found is a task, with its hidden tests.
type Found struct {
	ID    string   `json:"id"`
	Title string   `json:"title"`
	Tests []string `json:"hidden_tests"`
}

// Skipped is a commit, or a line of a file, that makes no task.
type Skipped struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Reason string `json:"reason"`
}

// Result is one contender's attempt at one task.
type Result struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	Model     string `json:"model"`
	Contender string `json:"contender"`
	Solved    bool   `json:"solved"`
	// Lack says why it is not solved.
	Lack string `json:"reason,omitempty"`
	// Verdict is the agent's own word: a run's verdict, or its outcome if it has none.
	Verdict string `json:"verdict"`
	Usage
	Seconds float64 `json:"seconds"`
	// Folder has the report and the diff.
	Folder string `json:"folder,omitempty"`
}

func (r Result) wronglyPassed() bool {
	return !r.Solved && slices.Contains([]record.Verdict{record.VerdictPassed, record.VerdictUnproven, record.VerdictUntested}, record.Verdict(r.Verdict))
}

func (r Result) wronglyFailed() bool {
	return r.Solved && slices.Contains([]record.Verdict{record.VerdictFailed, record.VerdictIncomplete}, record.Verdict(r.Verdict))
}

// Sentence says how the attempt ended.
func (r Result) Sentence() string {
	ending := "solved"
	if !r.Solved {
		ending = "not solved (" + r.Lack + ")"
	}
	return fmt.Sprintf("%s, verdict %s, %s, %s", ending, r.Verdict, text.Count(r.Calls, "call"), text.Count(r.Tokens, "token"))
}

// Total is one contender's results, added up. Low and High bound its share of solved tasks, with 95% confidence.
type Total struct {
	Contender     string  `json:"contender"`
	Tasks         int     `json:"tasks"`
	Solved        int     `json:"solved"`
	Low           float64 `json:"low"`
	High          float64 `json:"high"`
	WronglyPassed int     `json:"wrongly_passed"`
	WronglyFailed int     `json:"wrongly_failed"`
	Usage
	Seconds float64 `json:"seconds"`
}

// Interval is Low and High in percent.
func (t Total) Interval() string { return fmt.Sprintf("%.0f–%.0f%%", 100*t.Low, 100*t.High) }

func (s *Summary) of(contender string) []Result {
	return slices.DeleteFunc(slices.Clone(s.Results), func(r Result) bool { return r.Contender != contender })
}

func (s *Summary) sumUp(contenders []Contender) {
	s.Totals = []Total{}
	common := 0
	if len(contenders) > 0 {
		common = len(s.Results) / len(contenders)
	}
	for _, c := range contenders {
		total := Total{Contender: c.Name, Tasks: common}
		for _, r := range s.of(c.Name)[:common] {
			total.add(r.Usage)
			total.Seconds += r.Seconds
			total.Solved += count(r.Solved)
			total.WronglyPassed += count(r.wronglyPassed())
			total.WronglyFailed += count(r.wronglyFailed())
		}
		total.Low, total.High = wilson(total.Solved, total.Tasks)
		s.Totals = append(s.Totals, total)
	}
	s.Advice = s.advice()
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// advice is one sentence, which claims no more than the sample shows.
func (s *Summary) advice() string {
	if len(s.Found) == 0 {
		return "There is no task to try, as that takes a change whose tests fail before it and pass after it: try more commits with --last."
	}
	if len(s.Totals) == 0 {
		return fmt.Sprintf("Leave out --list to have a model try %s.", text.Count(len(s.Found), "task"))
	}
	ranked := slices.SortedStableFunc(slices.Values(s.Totals), func(a, b Total) int { return cmp.Or(b.Solved-a.Solved, a.NewTokens-b.NewTokens) })
	best := ranked[0]
	tasks := text.Count(best.Tasks, "task")
	var rivals []string
	for _, other := range ranked[1:] {
		if !s.beats(best, other) {
			rivals = append(rivals, fmt.Sprintf("%s (%d)", other.Contender, other.Solved))
		}
	}
	switch {
	case best.Solved == 0 && best.High < 0.5 && len(ranked) > 1:
		return fmt.Sprintf("None of these solved any of %s, so try a stronger model.", tasks)
	case len(rivals) > 0:
		return fmt.Sprintf("A sample of %s cannot tell %s (%d solved) from %s, so try more tasks before you choose.", tasks, best.Contender, best.Solved, strings.Join(rivals, " or "))
	case len(ranked) > 1:
		return fmt.Sprintf("Use %s: it solved %d of %s, which is more than the others by more than chance.", best.Contender, best.Solved, tasks)
	case best.Low >= 0.5:
		return fmt.Sprintf("%s solved %d of %s, so expect it to solve most changes like these.", best.Contender, best.Solved, tasks)
	case best.High < 0.5:
		return fmt.Sprintf("%s solved %d of %s, so expect it to fail at most changes like these, and try a stronger model.", best.Contender, best.Solved, tasks)
	}
	return fmt.Sprintf("%s solved %d of %s, and a sample that small cannot tell whether it solves most changes like these, so try more tasks.", best.Contender, best.Solved, tasks)
}

// beats compares two contenders task by task.
func (s *Summary) beats(a, b Total) bool {
	wins, losses, others := 0, 0, s.of(b.Contender)
	for i, r := range s.of(a.Contender)[:a.Tasks] {
		wins, losses = wins+count(r.Solved && !others[i].Solved), losses+count(!r.Solved && others[i].Solved)
	}
	return wins > losses && signTest(wins, losses) < 0.05
}
