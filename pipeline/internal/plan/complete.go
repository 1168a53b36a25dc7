package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/defs"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
	"github.com/pullwright/pullwright/skills"
)

// complete adds to a valid plan what code can decide.
func (p *planner) complete(plan *audit.Plan) {
	for i := range plan.Tasks {
		task := &plan.Tasks[i]
		task.Skills = slices.DeleteFunc(task.Skills, func(id string) bool {
			skill, _ := p.run.Skills.Get(id)
			return !fits(skill, task.Files)
		})
	}
	plan.MustPass = p.mustPass(plan.MustPass)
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
// that speaks of failing tests, where neither picks any, means all of them.
func (p *planner) mustPass(adopted []string) []string {
	failing := p.run.Record.Baseline.Failing
	wanted := append(wording.NamedTests(p.run.Words(), failing), adopted...)
	must := slices.DeleteFunc(slices.Clone(failing), func(id string) bool { return !slices.Contains(wanted, id) })
	if len(must) == 0 && wording.AboutFailingTests(p.run.Words()) {
		return failing
	}
	return must
}

// fits reports whether a skill is for the language, or the extension, of one of the files.
func fits(skill skills.Skill, files []string) bool {
	if len(skill.Languages) == 0 || len(files) == 0 {
		return true
	}
	return slices.ContainsFunc(files, func(file string) bool {
		return slices.ContainsFunc(skill.Languages, func(language string) bool {
			language = strings.ToLower(language)
			known := slices.Contains([]string{defs.Go, "python", "javascript", "typescript"}, language)
			return language == defs.Language(file) || "."+language == path.Ext(file) || !known && defs.Language(file) == ""
		})
	})
}
