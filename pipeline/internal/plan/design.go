package plan

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// This file is the design that a plan for a new program states before its tasks.

// designWords is the most words in each of a design's four parts, which keeps the whole under 300.
const designWords = 70

const designJob = "- design, before the tasks, under 50 words each: components (the parts and their jobs), files, data_flow, stack (language and libraries)."

var designSchema = ask.Object(
	ask.Field{Name: "components", Schema: ask.String()}, ask.Field{Name: "files", Schema: ask.String()},
	ask.Field{Name: "data_flow", Schema: ask.String()}, ask.Field{Name: "stack", Schema: ask.String()},
)

// isNewProject reports whether the repository has no code yet, and the request is not about a file that it has.
func (p *planner) isNewProject() bool {
	entries, _ := p.tree.Files() // the listing succeeded when the files were located
	return !p.revision && len(p.run.Record.Plans()) == 0 && !p.run.Record.Stage1().Direct &&
		!slices.ContainsFunc(entries, func(e repofs.Entry) bool { return lang.IsProgram(e.Path) }) &&
		(len(p.spelled) == 0 || slices.ContainsFunc(p.spelled, func(file string) bool { return !p.exists(file) }))
}

// readDesign takes what it can of a reply's design. A server that ignores the schema may send lists, or one text.
func readDesign(raw json.RawMessage) *record.Design {
	var parts map[string]json.RawMessage
	if json.Unmarshal(raw, &parts) != nil {
		parts = map[string]json.RawMessage{"components": raw}
	}
	part := func(name string) string {
		lines := make([]string, 1)
		if json.Unmarshal(parts[name], &lines[0]) != nil && json.Unmarshal(parts[name], &lines) != nil {
			return ""
		}
		return strings.Join(lines, "; ")
	}
	return &record.Design{Components: part("components"), Files: part("files"), DataFlow: part("data_flow"), Stack: part("stack")}
}

// design completes the planner's design from its tasks, and bounds it. A plan with no code has none.
func (p *planner) design(plan *record.Plan) *record.Design {
	var titles, languages []string
	for _, task := range plan.Tasks {
		titles = append(titles, task.Title)
	}
	files := filesOf(plan.Tasks)
	for _, file := range files {
		if lang.IsProgram(file) {
			languages = appendNew(languages, cmp.Or(lang.Of(file).Name, path.Ext(file)))
		}
	}
	if len(languages) == 0 || !p.isNewProject() {
		return nil
	}
	var stated record.Design
	if plan.Design != nil {
		stated = *plan.Design
	}
	part := func(said, otherwise string) string {
		words := strings.Fields(said)
		if len(words) == 0 {
			words = strings.Fields(otherwise)
		}
		if len(words) > designWords {
			words = append(words[:designWords-1], "…")
		}
		return text.Line(strings.Join(words, " "), 10*designWords)
	}
	return &record.Design{
		Components: part(stated.Components, strings.Join(titles, "; ")), Files: part(stated.Files, strings.Join(files, ", ")),
		DataFlow: part(stated.DataFlow, "not stated by the planner"), Stack: part(stated.Stack, strings.Join(languages, ", ")),
	}
}
