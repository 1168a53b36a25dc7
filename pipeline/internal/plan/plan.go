// Package plan is the second half of stage 1: the planner, and the code that checks and completes its graph.
package plan

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/skill"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// fallbackFiles is how many located files the one-task plan takes when the request names none.
const fallbackFiles = 3

type planner struct {
	run     *run.Run
	asker   *ask.Asker
	located []string
	// asked are the files that the request asks to change.
	asked  []string
	offers []audit.Offer
}

// Advance gives the latest pass a plan, unless it has one.
func Advance(ctx context.Context, r *run.Run, asker *ask.Asker) error {
	pass := r.Record.Stage1()
	if pass.Plan != nil {
		return nil
	}
	p := newPlanner(r, asker)
	var err error
	if p.offers, err = p.shortlist(); err != nil {
		return err
	}
	plan, err := p.negotiate(ctx)
	if err != nil {
		return err
	}
	p.complete(plan)
	pass.Plan = plan
	r.Emit(event.Planned{Plan: plan})
	return r.Save("Plan")
}

func newPlanner(r *run.Run, asker *ask.Asker) *planner {
	p := &planner{run: r, asker: asker}
	for _, file := range r.Record.Context.Located {
		p.located = append(p.located, file.Path)
	}
	p.asked = slices.DeleteFunc(wording.FilesToChange(r.Words(), r.Base, p.located), func(file string) bool {
		return r.CheckPath(r.Base, file) != nil
	})
	return p
}

// negotiate sends a plan's faults back by name, and falls back to one task if they stay.
func (p *planner) negotiate(ctx context.Context) (*audit.Plan, error) {
	if file := p.onlyFile(); p.run.Record.Stage1().Direct && file != "" {
		return &audit.Plan{Tasks: []audit.Task{p.oneTask([]string{file})}}, nil
	}
	var rejected [][]string
	var previous *audit.Plan
	for range p.run.Settings.Limits.PlanAttempts {
		plan, err := p.propose(ctx, previous, rejected)
		if errors.Is(err, ask.ErrUnusable) {
			rejected = append(rejected, []string{err.Error()})
			break
		}
		if err != nil {
			return nil, err
		}
		if previous != nil && len(plan.MustPass) == 0 { // it was asked to mend the tasks, and forgot the rest
			plan.MustPass = previous.MustPass
		}
		faults := p.faults(plan.Tasks)
		if len(faults) > 0 && len(plan.Tasks) > 0 {
			faults = append(faults, p.onlyData(plan.Tasks)...)
		} else if previous == nil && p.run.Settings.Limits.PlanAttempts > 1 {
			faults = append(faults, p.overlooked(plan.Tasks)...)
		}
		if len(faults) == 0 {
			plan.Tasks, _ = order(plan.Tasks)
			plan.Rejected = rejected
			return plan, nil
		}
		previous, rejected = plan, append(rejected, faults)
	}
	fallback := &audit.Plan{Tasks: []audit.Task{p.oneTask(p.asked)}, Rejected: rejected, Fallback: true}
	if previous != nil {
		fallback.MustPass = previous.MustPass
	}
	return fallback, nil
}

func (p *planner) faults(tasks []audit.Task) []string {
	if most := p.run.Settings.Limits.Tasks; len(tasks) == 0 || len(tasks) > most {
		return []string{fmt.Sprintf("the plan has %d tasks, and must have from 1 to %d", len(tasks), most)}
	}
	faults := graphFaults(tasks)
	var planned []string
	for _, task := range tasks {
		for _, id := range task.Skills {
			if _, ok := p.offer(id); !ok {
				faults = append(faults, fmt.Sprintf("%s recommends the unknown skill %s", task.ID, id))
			}
		}
		for _, file := range task.Files {
			if err := p.run.CheckPath(p.run.Base, file); err != nil {
				faults = append(faults, fmt.Sprintf("%s: %v", task.ID, err))
			} else if placeholderPath.MatchString(file) && p.invented(file) {
				faults = append(faults, fmt.Sprintf("%s: %s is a placeholder, not a path in this repository", task.ID, file))
			}
		}
		if len(task.Files) == 0 {
			faults = append(faults, task.ID+" names no file to write")
		}
		planned = append(planned, task.Files...)
	}
	for _, file := range p.asked {
		if !slices.ContainsFunc(planned, func(other string) bool { return sameFile(other, file) }) {
			faults = append(faults, fmt.Sprintf("the request asks to change %s, and no task has it in its files", file))
		}
	}
	return faults
}

// oneTask is the whole request, on the given files or else the located ones.
func (p *planner) oneTask(files []string) audit.Task {
	if len(files) == 0 {
		files = slices.DeleteFunc(slices.Clone(p.located), func(file string) bool {
			return lang.IsTest(file) || p.faint(file) || p.run.CheckPath(p.run.Base, file) != nil
		})
		files = files[:min(len(files), fallbackFiles)]
	}
	if file := p.firstFile(); len(files) == 0 && p.run.CheckPath(p.run.Base, file) == nil {
		files = []string{file}
	}
	task := audit.Task{ID: "t1", Title: p.run.Record.Request.Title, Description: "Do the whole request.", Files: files}
	for _, offer := range p.offers { // code runs only where a planner asked for it
		if len(offer.Languages) > 0 && len(files) > 0 && skill.Fits(offer.Languages, files) && !offer.Code && len(task.Skills) < taskSkills {
			task.Skills = append(task.Skills, offer.ID)
		}
	}
	return task
}

var (
	language   = regexp.MustCompile(`\b((?i:python|golang|javascript|typescript|rust|ruby|bash|shell)|Go|Node|Java)\b`)
	firstFiles = map[string]string{
		"golang": "main.go", "go": "main.go", "javascript": "index.js", "node": "index.js", "typescript": "index.ts",
		"rust": "src/main.rs", "java": "Main.java", "ruby": "main.rb", "bash": "main.sh", "shell": "main.sh",
	}
)

// firstFile names a file for a task that has none, as a reply's code would otherwise have nowhere to go.
// Its language is the request's, or else the repository's, or else Python.
func (p *planner) firstFile() string {
	if file := firstFiles[strings.ToLower(language.FindString(p.run.Words()+"\n"+p.run.Record.Context.Project))]; file != "" {
		return file
	}
	return "main.py"
}
