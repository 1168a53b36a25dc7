package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// clearLead is how many times better a file must match than the plan's own for code to doubt the plan.
const clearLead = 2.5

// overlooked returns a fault if the plan edits source files that match the request far worse than one that it leaves
// alone. The ranking can be wrong too, so this is said once, and a planner that insists is believed.
func (p *planner) overlooked(tasks []audit.Task) []string {
	ranked := p.run.Record.Context.Located
	isSource := func(file string) bool {
		_, exists := p.run.Base.Stat(file)
		return exists && lang.Language(file) != "" && !lang.IsTest(file)
	}
	var planned []string
	for _, task := range tasks {
		planned = append(planned, slices.DeleteFunc(slices.Clone(task.Files), func(file string) bool { return !isSource(file) })...)
	}
	if len(p.asked) > 0 || len(planned) == 0 || len(ranked) == 0 || !isSource(ranked[0].Path) || p.run.CheckPath(p.run.Base, ranked[0].Path) != nil {
		return nil
	}
	if slices.ContainsFunc(ranked, func(l audit.Located) bool {
		return slices.Contains(planned, l.Path) && l.Score*clearLead > ranked[0].Score
	}) {
		return nil
	}
	return []string{ranked[0].Path + " matches the request far better than " + planned[0] + ": put it in the task's files instead, unless the change does not belong there"}
}

var (
	placeholderPath = regexp.MustCompile(`(?i)(^|/)(path/to|your[_-]\w+)/`)
	dataFile        = regexp.MustCompile(`(?i)\.(json|csv|db|sqlite3?|log)$`)
)

// invented reports whether a file is neither in the repository nor in the request.
func (p *planner) invented(file string) bool {
	_, exists := p.run.Base.Stat(file)
	return !exists && !strings.Contains(p.run.Words(), path.Base(file))
}

// onlyData returns a fault if the plan makes up data files and nothing else. A small planner lists what a program
// would read instead of the program. Such a plan can be right, so this only adds to other faults.
func (p *planner) onlyData(tasks []audit.Task) []string {
	for _, task := range tasks {
		if slices.ContainsFunc(task.Files, func(file string) bool { return !dataFile.MatchString(file) || !p.invented(file) }) {
			return nil
		}
	}
	return []string{"the plan has only data files: if the request is for a program, list the source files to write, such as main.py or main.go"}
}

// faint reports whether a located file matches far worse than the best one that is no test.
func (p *planner) faint(file string) bool {
	best := 0.0
	for _, l := range p.run.Record.Context.Located {
		if l.Path == file {
			return l.Score < best/4
		}
		if !lang.IsTest(l.Path) {
			best = max(best, l.Score)
		}
	}
	return false
}
