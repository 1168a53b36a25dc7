package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// wantsCompanion is a request for something that uses or describes a function, and so belongs in another file.
var wantsCompanion = regexp.MustCompile(`(?i)\b(add|write|create|build|cover|update)\b[^.]{0,40}\b(tests?|benchmarks?|examples?|docs|documentation|readme|script|command|program|tool|endpoint)\b`)

// Shortcut spares a quick run the calls of stage 1, if code can see that the request is one small task.
// A pass that a person's note began is never cut short.
func Shortcut(r *run.Run) {
	pass := r.Record.Stage1()
	begun := len(r.Record.Planning) > 1 || len(pass.Rounds) > 0 || pass.Refinement != nil || pass.Breaker.State != audit.Closed
	if r.Settings.Effort != settings.Quick || begun || wording.Vague(r.Words(), len(r.Record.Context.Located) > 0) {
		return
	}
	if newPlanner(r, nil).onlyFile() != "" {
		pass.Direct, pass.Refinement = true, &audit.Refinement{CoreObjective: r.Record.Request.Title}
	}
}

// onlyFile returns the one file that a short request is about, or "". The request names that file, or a function in it.
func (p *planner) onlyFile() string {
	words := len(wording.Words(p.run.Words()))
	switch {
	case wording.Spreads(p.run.Words()) || wantsNewFile.MatchString(p.run.Words()):
		return ""
	case len(p.asked) == 1 && words <= smallRequest:
		return p.asked[0]
	case len(p.asked) == 0 && words <= smallFault && !wantsCompanion.MatchString(p.run.Words()):
		return p.homeOfNamed()
	}
	return ""
}

// homeOfNamed returns the best-matching source file, if it alone among the good matches defines a function that the request names.
func (p *planner) homeOfNamed() string {
	sources := slices.DeleteFunc(slices.Clone(p.located), func(file string) bool {
		return lang.IsTest(file) || lang.Language(file) == "" || p.faint(file)
	})
	homes := slices.DeleteFunc(slices.Clone(sources), func(file string) bool { return len(p.namedIn(file)) == 0 })
	if len(homes) != 1 || homes[0] != sources[0] || p.run.CheckPath(p.run.Base, homes[0]) != nil {
		return ""
	}
	return homes[0]
}

// namedIn returns the functions of a file that the request names.
func (p *planner) namedIn(file string) []lang.Def {
	source, _ := p.run.Base.Read(file) // what cannot be read defines nothing
	return lang.Named(file, source, wording.Names(p.run.Words()))
}

// testsOfNamed returns the failing tests that are named after a function which the request names and the plan changes.
func (p *planner) testsOfNamed(tasks []audit.Task) (ids []string) {
	plain := strings.NewReplacer("_", "", "-", "")
	for _, id := range p.run.Record.Baseline.Failing {
		tests := func(def lang.Def) bool {
			return strings.Contains(plain.Replace(strings.ToLower(id)), "test"+plain.Replace(def.Word()))
		}
		if slices.ContainsFunc(tasks, func(task audit.Task) bool {
			return slices.ContainsFunc(task.Files, func(file string) bool { return slices.ContainsFunc(p.namedIn(file), tests) })
		}) {
			ids = append(ids, id)
		}
	}
	return ids
}
