// Package stats adds up runs: all together, and by model, skill and error pattern.
package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
)

// Stats is the whole table. Each list has the rows with the most runs first.
type Stats struct {
	Total    *Row   `json:"total"`
	Models   []*Row `json:"models"`
	Skills   []*Row `json:"skills"`
	Patterns []*Row `json:"error_patterns"`
}

// Row counts the runs that a model, skill or pattern had a part in. Tasks, tokens and seconds are only its own.
type Row struct {
	Name         string         `json:"name"`
	Runs         int            `json:"runs"`
	Outcomes     map[string]int `json:"outcomes"`
	Verdicts     map[string]int `json:"verdicts"`
	BreakerTrips int            `json:"breaker_trips"`
	Tasks        int            `json:"tasks"`
	FirstPass    int            `json:"first_pass"`
	// FirstPassRate is nil where no task has ended.
	FirstPassRate *float64      `json:"first_pass_rate"`
	Corrections   int           `json:"corrections"`
	Tokens        record.Tokens `json:"tokens"`
	Seconds       float64       `json:"seconds"`

	last *record.Digest
}

// These stand among the outcomes: Planned for a plan that passed and was not built, and Unfinished for a run that no
// process on this machine is advancing, such as a killed one.
const (
	Planned    = "planned"
	Unfinished = "unfinished"
)

// Run is a run's digest. Live is set while a process on this machine advances it.
type Run struct {
	*record.Digest
	Live bool
}

type rows map[string]*Row

// of returns a name's row, with the run counted in it once.
func (rs rows) of(name string, run Run) *Row {
	row := rs[name]
	if row == nil {
		row = &Row{Name: name, Outcomes: map[string]int{}, Verdicts: map[string]int{}}
		rs[name] = row
	}
	if row.last == run.Digest {
		return row
	}
	row.last, row.Runs = run.Digest, row.Runs+1
	switch {
	case run.PlanOnly && run.Outcome == record.Passed:
		row.Outcomes[Planned]++
	case run.Outcome == record.Running && !run.Live:
		row.Outcomes[Unfinished]++
	default:
		row.Outcomes[string(run.Outcome)]++
	}
	if run.Verdict != "" {
		row.Verdicts[string(run.Verdict)]++
	}
	for _, pass := range run.Planning {
		if pass.Breaker.TripReason != "" {
			row.BreakerTrips++
		}
	}
	return row
}

func (rs rows) sorted() []*Row {
	list := slices.AppendSeq([]*Row{}, maps.Values(rs))
	slices.SortFunc(list, func(a, b *Row) int { return cmp.Or(b.Runs-a.Runs, strings.Compare(a.Name, b.Name)) })
	for _, row := range list {
		if row.Seconds = math.Round(row.Seconds*1000) / 1000; row.Tasks > 0 {
			row.FirstPassRate = new(float64(row.FirstPass) / float64(row.Tasks))
		}
	}
	return list
}

func (r *Row) addTokens(call record.DigestCall) {
	r.Tokens.Read += call.Tokens.Read
	r.Tokens.Written += call.Tokens.Written
}

// addTask counts a task that has ended. It passed first if it needed neither a correction nor a second reply.
func (r *Row) addTask(result record.DigestResult) {
	r.Tasks++
	if len(result.Attempts) == 1 && (result.Status == record.StatusPassed || result.Status == record.StatusUnchanged) {
		r.FirstPass++
	}
}

// addCorrection counts an attempt if it is a correction that was committed.
func (r *Row) addCorrection(attempt record.DigestAttempt) {
	if attempt.Step == record.StepCorrection && attempt.Commit != "" {
		r.Corrections++
	}
}

// addWork is addTask, with the task's corrections, time and tokens.
func (r *Row) addWork(run Run, result record.DigestResult) {
	r.addTask(result)
	for _, attempt := range result.Attempts {
		r.Seconds += attempt.Seconds
		r.addCorrection(attempt)
	}
	for _, call := range run.Calls {
		if strings.HasPrefix(call.Key, "coder/"+result.TaskID+"/") {
			r.addTokens(call)
		}
	}
}

// Of adds the runs up.
func Of(runs []Run) Stats {
	all, models, skills, patterns := rows{"all": {Name: "all", Outcomes: map[string]int{}, Verdicts: map[string]int{}}}, rows{}, rows{}, rows{}
	for _, run := range runs {
		total := all.of("all", run)
		total.Seconds += run.Seconds
		for _, call := range run.Calls {
			total.addTokens(call)
			model := models.of(call.Model, run)
			model.addTokens(call)
			model.Seconds += call.Seconds
		}
		for _, result := range run.Results {
			// Tasks that code did alone say nothing about a model.
			if result.Status == record.StatusRunning || len(result.Attempts) == 0 || result.Attempts[0].Model == "" {
				continue
			}
			total.addTask(result)
			models.of(result.Attempts[0].Model, run).addTask(result)
			for _, attempt := range result.Attempts {
				if total.addCorrection(attempt); attempt.Model != "" {
					models.of(attempt.Model, run).addCorrection(attempt)
				}
			}
			for _, skill := range skillsOf(run, result.TaskID) {
				skills.of(skill, run).addWork(run, result)
			}
			for _, pattern := range patternsOf(result) {
				patterns.of(pattern, run).addWork(run, result)
			}
		}
	}
	return Stats{all.sorted()[0], models.sorted(), skills.sorted(), patterns.sorted()}
}

func skillsOf(run Run, taskID string) []string {
	plans := slices.Clone(run.Revisions)
	if n := len(run.Planning); n > 0 {
		plans = append(plans, run.Planning[n-1].Plan)
	}
	for _, plan := range plans {
		for _, task := range plan.Tasks {
			if task.ID == taskID && len(task.Skills) > 0 {
				return slices.Compact(slices.Sorted(slices.Values(task.Skills)))
			}
		}
	}
	return []string{"implementation.file_writer"} // what a task with no skill gets
}

func patternsOf(result record.DigestResult) (ids []string) {
	for _, attempt := range result.Attempts {
		ids = append(ids, attempt.Known...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
