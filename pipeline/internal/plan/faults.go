package plan

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// This file checks a plan. A fault must be mended. A doubt is said once, and a planner that insists is believed.

var placeholderPath = regexp.MustCompile(`(?i)(^|/)(path/to|your[_-]\w+)/`)

func filesOf(tasks []record.Task) (files []string) {
	for _, task := range tasks {
		files = appendNew(files, task.Files...)
	}
	return files
}

func (p *planner) faults(tasks []record.Task) []string {
	if most := p.run.Settings.Limits.Tasks; len(tasks) == 0 || len(tasks) > most {
		return []string{fmt.Sprintf("the plan has %d tasks, and must have from 1 to %d", len(tasks), most)}
	}
	faults := graphFaults(tasks)
	for _, task := range tasks {
		for _, id := range task.Skills {
			if _, ok := p.offer(id); !ok {
				faults = append(faults, fmt.Sprintf("%s recommends the unknown skill %s", task.ID, id))
			}
		}
		for _, file := range task.Files {
			if fault := p.pathFault(file); fault != "" {
				faults = append(faults, task.ID+": "+fault)
			}
		}
		if len(task.Files) == 0 {
			faults = append(faults, task.ID+" names no file to write")
		}
	}
	return faults
}

func (p *planner) pathFault(file string) string {
	switch err := p.run.CheckPath(p.run.Base, file); {
	case p.protected(file):
		return err.Error() + ". Plan without it if the request can be done so, and otherwise keep it"
	case err != nil:
		return err.Error()
	case p.exists(file) || strings.Contains(p.request, file):
		return ""
	case placeholderPath.MatchString(file) || strings.ContainsAny(file, "*?<>"):
		return file + " is a placeholder, not a path in this repository"
	case p.reader.IsFolder(file):
		return file + " is a folder: name the files in it"
	}
	return ""
}

// protected reports whether only a person may write a path.
func (p *planner) protected(file string) bool {
	return edit.CheckPath(file) == nil && !p.run.Base.Ignored(file) && p.run.CheckProtected(p.run.Base, file) != nil
}

// checkProtected stops a plan that needs a protected path: the request names that path too, or the planner has been told
// and keeps it. plan is nil once the planner has had its last try.
func (p *planner) checkProtected(plan, previous *record.Plan) error {
	var planned, before []string
	if previous != nil {
		before = filesOf(previous.Tasks)
	}
	if planned = before; plan != nil {
		planned = filesOf(plan.Tasks)
	}
	needed := slices.DeleteFunc(slices.Clone(planned), func(file string) bool {
		return !p.protected(file) || !slices.Contains(before, file) && !strings.Contains(p.request, path.Base(file))
	})
	// The request names only protected files, and no plan came, or one that changes nothing that exists.
	onlyProtected := len(p.spelled) > 0 && !slices.ContainsFunc(p.spelled, func(file string) bool { return !p.protected(file) })
	if onlyProtected && (plan == nil || previous != nil && !slices.ContainsFunc(planned, p.exists)) {
		needed = append(needed, p.spelled...)
	}
	if len(needed) == 0 {
		return nil
	}
	return &blocked{
		reason:   fmt.Sprintf("No code was asked for, as the plan needs a path that a run may not write: %v.", p.run.CheckProtected(p.run.Base, needed[0])),
		question: fmt.Sprintf("What should be done without changing %s?", needed[0]),
	}
}

// doubts are signs that a plan changes the wrong files.
func (p *planner) doubts(tasks []record.Task) (doubts []string) {
	const unless = ": put it in a task's files, unless it needs no change"
	planned := filesOf(tasks)
	left := slices.DeleteFunc(slices.Clone(p.spelled), func(file string) bool {
		return !p.small && !p.exists(file) && len(p.located) > 0 || slices.ContainsFunc(planned, func(other string) bool { return sameFile(other, file) })
	})
	if p.small || len(left) == len(p.spelled) && len(left) <= fallbackFiles { // a small planner forgets files
		for _, file := range left {
			doubts = append(doubts, "the request names "+file+unless)
		}
	}
	if len(p.spelled) > 0 {
		return doubts
	}
	changed := slices.DeleteFunc(slices.Clone(planned), func(file string) bool { return !p.isSource(file) })
	if defs := p.reader.NamedIn(slices.DeleteFunc(slices.Clone(p.located), lang.IsTest), p.query); len(changed) == 0 && len(defs) > 0 && slices.ContainsFunc(planned, p.isNewSource) {
		return []string{fmt.Sprintf("%s is defined in %s, and a copy in a new file changes nothing that runs%s", defs[0].Name, defs[0].Path, unless)}
	}
	return p.overlooked(changed)
}

func (p *planner) isSource(file string) bool {
	return p.exists(file) && lang.Language(file) != "" && !lang.IsTest(file)
}

func (p *planner) isNewSource(file string) bool {
	return !p.exists(file) && lang.Language(file) != "" && !lang.IsTest(file)
}

// clearLead is how many times better a file must match than the plan's own for code to doubt the plan.
const clearLead = 2.5

// overlooked doubts a small planner that edits source files which match the request far worse than one that it leaves alone.
func (p *planner) overlooked(planned []string) []string {
	ranked := p.run.Record.Context.Located
	if !p.small || len(planned) == 0 || len(ranked) == 0 || !p.isSource(ranked[0].Path) || p.run.CheckPath(p.run.Base, ranked[0].Path) != nil {
		return nil
	}
	if slices.ContainsFunc(ranked, func(l record.Located) bool {
		return slices.Contains(planned, l.Path) && l.Score*clearLead > ranked[0].Score
	}) {
		return nil
	}
	return []string{ranked[0].Path + " matches the request far better than " + planned[0] + ": put it in the task's files instead, unless the change does not belong there"}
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
