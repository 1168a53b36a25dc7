package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/skill"
)

const testSkill = "implementation.test_writer"

// complete adds to a valid plan what code can decide.
func (p *planner) complete(plan *record.Plan) {
	for i, task := range plan.Tasks {
		plan.Tasks[i].Skills = p.fitting(task)
	}
	plan.MustPass = p.mustPass(plan)
	plan.Design, plan.Entry = p.design(plan), p.entry(plan)
	for _, s := range p.guides {
		plan.Skills = append(plan.Skills, s.ID)
	}
	if earlier := p.run.Record.Tasks(); len(earlier) > 0 { // the first plan had the test
		renumber(plan.Tasks, earlier)
	} else if test, ok := p.testFirst(plan); ok {
		plan.Tasks = slices.Insert(plan.Tasks, 0, test)
	}
	if task, ok := p.librariesTask(); ok {
		plan.Tasks = slices.Insert(plan.Tasks, 0, task)
	}
}

// renumber gives a later plan's tasks ids that follow those of the earlier ones.
func renumber(tasks []record.Task, earlier []record.Task) {
	ids, last := map[string]string{}, 0
	for _, task := range earlier {
		number, _ := strconv.Atoi(strings.TrimPrefix(task.ID, "t")) // 0 for a task that code added
		last = max(last, number)
	}
	for i, task := range tasks { // a task comes after those that it depends on
		ids[task.ID] = fmt.Sprintf("t%d", last+i+1)
		tasks[i].ID = ids[task.ID]
		for k, id := range task.Dependencies {
			task.Dependencies[k] = ids[id]
		}
	}
}

// fitting drops the skills that a small planner gave a task twice, or for files that it does not write.
func (p *planner) fitting(task record.Task) []string {
	kept := task.Skills[:0]
	for _, id := range task.Skills {
		offer, _ := p.offer(id)
		if skill.Fits(offer.Languages, task.Files) && !slices.Contains(kept, id) && (id != testSkill || slices.ContainsFunc(task.Files, lang.IsTest)) {
			kept = append(kept, id)
		}
	}
	return kept
}
