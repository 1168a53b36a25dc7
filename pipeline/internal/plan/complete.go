package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
	"github.com/pullwright/pullwright/pipeline/internal/skill"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

const testSkill = "implementation.test_writer"

// complete adds to a valid plan what code can decide.
func (p *planner) complete(plan *audit.Plan) {
	p.rehome(plan)
	for i, task := range plan.Tasks {
		plan.Tasks[i].Skills = p.fitting(task)
	}
	plan.MustPass = p.mustPass(plan)
	if test, ok := p.testFirst(plan); ok {
		plan.Tasks = slices.Insert(plan.Tasks, 0, test)
	}
	var names []string
	for _, rule := range libraries.Missing(p.run.Libraries(), p.run.Base) {
		names = append(names, rule.Name)
	}
	if len(names) > 0 {
		plan.Tasks = slices.Insert(plan.Tasks, 0, audit.Task{
			ID: "libraries", Kind: audit.KindLibraries, Title: "Add " + strings.Join(names, ", "),
			Description: fmt.Sprintf("The library rules require %s, which the project lacks.", strings.Join(names, ", ")),
		})
	}
}

// mustPass returns the base's failing tests that the request names or the planner adopted. A request
// that speaks of failing tests, where neither picks any, means all of them. A small request otherwise takes the
// tests of the function that it names: while they fail, they would hide any harm that is done to it.
func (p *planner) mustPass(plan *audit.Plan) []string {
	failing := p.run.Record.Baseline.Failing
	wanted := append(wording.NamedTests(p.run.Words(), failing), plan.MustPass...)
	must := slices.DeleteFunc(slices.Clone(failing), func(id string) bool { return !slices.Contains(wanted, id) })
	if len(must) == 0 && wording.AboutFailingTests(p.run.Words()) {
		return failing
	}
	if len(must) == 0 && p.onlyFile() != "" {
		return p.testsOfNamed(plan.Tasks)
	}
	return must
}

// fitting drops the skills that a small planner gave a task twice, or for files that it does not write.
func (p *planner) fitting(task audit.Task) []string {
	kept := task.Skills[:0]
	for _, id := range task.Skills {
		offer, _ := p.offer(id)
		if skill.Fits(offer.Languages, task.Files) && !slices.Contains(kept, id) && (id != testSkill || slices.ContainsFunc(task.Files, lang.IsTest)) {
			kept = append(kept, id)
		}
	}
	return kept
}
