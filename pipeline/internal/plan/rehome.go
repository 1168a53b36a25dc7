package plan

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

var wantsNewFile = regexp.MustCompile(`(?i)\b(move|extract|split|port|(new|own|separate) (\w+ )?(file|module|package))\b`)

// rehome mends a plan that gives an existing definition a new file of its name, which would change nothing that runs.
// A small planner does that with a request that names a function and no file, and with others that it was shown.
// The first kind of task gets the file that has the definition. The second is dropped, if the first is there.
func (p *planner) rehome(plan *audit.Plan) {
	if wantsNewFile.MatchString(p.run.Words()) {
		return
	}
	var unasked []string
	moved, words := false, wording.Words(p.run.Words())
	for i := range plan.Tasks {
		task := &plan.Tasks[i]
		for _, file := range slices.Clone(task.Files) {
			switch home := p.homeOf(file); {
			case home == "":
			case slices.Contains(words, strings.ToLower(stem(file))):
				task.Files = append(slices.DeleteFunc(task.Files, func(f string) bool { return f == file || f == home }), home)
				task.Title, task.Description = strings.ReplaceAll(task.Title, file, home), strings.ReplaceAll(task.Description, file, home)
				plan.Notes = append(plan.Notes, fmt.Sprintf("Changed by code: %s edits %s, which has that definition, instead of creating %s.", task.ID, home, file))
				moved = true
			case len(task.Files) == 1:
				unasked = append(unasked, task.ID)
			}
		}
	}
	if moved && len(unasked) > 0 {
		plan.Tasks = without(plan.Tasks, unasked)
		plan.Notes = append(plan.Notes, "Dropped by code, for copying definitions that the request does not name: "+strings.Join(unasked, ", ")+".")
	}
}

func without(tasks []audit.Task, ids []string) []audit.Task {
	tasks = slices.DeleteFunc(tasks, func(task audit.Task) bool { return slices.Contains(ids, task.ID) })
	for i := range tasks {
		tasks[i].Dependencies = slices.DeleteFunc(tasks[i].Dependencies, func(id string) bool { return slices.Contains(ids, id) })
	}
	return tasks
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// homeOf returns the located file that defines what a new file is named after, unless the request names the new file.
func (p *planner) homeOf(file string) string {
	if _, exists := p.run.Base.Stat(file); exists || lang.IsTest(file) || strings.Contains(p.run.Words(), path.Base(file)) {
		return ""
	}
	for _, home := range p.located {
		// Another folder may be another program, with a definition of its own.
		if path.Ext(home) != path.Ext(file) || path.Dir(home) != path.Dir(file) && path.Dir(file) != "." || lang.IsTest(home) {
			continue
		}
		source, _ := p.run.Base.Read(home) // what cannot be read defines nothing
		if slices.ContainsFunc(lang.Scan(home, source), func(d lang.Def) bool { return strings.EqualFold(d.Name, stem(file)) }) && p.run.CheckPath(p.run.Base, home) == nil {
			return home
		}
	}
	return ""
}
