package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

const (
	// newPath admits relative paths only, and a name that looks like a file's.
	newPath = `^([.]?[A-Za-z0-9_][A-Za-z0-9_-]{0,40}/){0,8}([A-Za-z0-9_-]{0,50}([.][a-z][a-z0-9]{0,11}){1,3}|Makefile|Dockerfile|LICENSE)$`
	// smallRequest is the most words that a request for one file may have and be offered only one task.
	// smallFault is the same for a report of a fault that names no file.
	smallRequest  = 150
	smallFault    = 60
	outlineTokens = 450
	shownFailing  = 12
	taskSkills    = 3
)

type planReply struct {
	Tasks []struct {
		ID           string    `json:"task_id"`
		Title        string    `json:"title"`
		Description  string    `json:"description"`
		Skills       ask.Lines `json:"recommended_skills"`
		Dependencies ask.Lines `json:"dependencies"`
		Files        ask.Lines `json:"files"`
	} `json:"tasks"`
	Notes    ask.Lines `json:"audit_notes"`
	MustPass ask.Lines `json:"must_pass"`
}

func (p *planner) skillIDs() (ids []string) {
	for _, skill := range p.offered() {
		ids = append(ids, skill.ID)
	}
	return ids
}

func (p *planner) failing() []string {
	failing := p.run.Record.Baseline.Failing
	return failing[:min(len(failing), shownFailing)]
}

func (p *planner) propose(ctx context.Context, previous *audit.Plan, rejected [][]string) (*audit.Plan, error) {
	// The statement comes first, as the server has just read it for the critic.
	statement, job := ask.Section("Statement", ask.Statement(*p.run.Record.Stage1().Refinement)), p.job(previous, rejected)
	q := ask.Question{
		Key:  fmt.Sprintf("planner/pass%d/attempt%d", len(p.run.Record.Planning), len(rejected)+1),
		What: "planning", Role: settings.RolePlanner, Schema: p.schema(), Prompt: statement + job,
	}
	room, _, err := p.asker.Room(ctx, q)
	if err != nil {
		return nil, err
	}
	q.Prompt = statement + p.outlines(min(room-100, p.run.Settings.Limits.FileTokens/2)) + job
	reply, err := ask.Data[planReply](ctx, p.asker, q, nil)
	if err != nil {
		return nil, err
	}
	plan := &audit.Plan{Notes: reply.Notes, MustPass: reply.MustPass}
	for _, t := range reply.Tasks {
		task := audit.Task{
			ID: text.Line(t.ID, 20), Description: strings.TrimSpace(text.Clean(t.Description)),
			Title:  cmp.Or(text.Line(edit.StripReasoning(t.Title), 72), p.run.Record.Request.Title),
			Skills: t.Skills, Dependencies: t.Dependencies,
		}
		for _, file := range t.Files {
			task.Files = append(task.Files, p.resolve(file))
		}
		task.Files = slices.Compact(task.Files)
		plan.Tasks = append(plan.Tasks, task)
	}
	return plan, nil
}

// resolve maps a path with too few folders to the one located file that it can mean.
func (p *planner) resolve(file string) string {
	file = strings.TrimPrefix(file, "./")
	if _, exists := p.run.Base.Stat(file); exists || slices.Contains(p.asked, file) {
		return file
	}
	if meant := slices.DeleteFunc(slices.Clone(p.located), func(known string) bool { return !sameFile(known, file) }); len(meant) == 1 {
		return meant[0]
	}
	return file
}

func sameFile(full, name string) bool { return full == name || strings.HasSuffix(full, "/"+name) }

// outlines shows each located file whole if it is short, and otherwise its outline and best-matching parts.
// Tests, and files that no longer fit, are only named.
func (p *planner) outlines(tokens int) string {
	var parts []string
	for _, file := range p.located {
		part, faint := file, p.faint(file) && !slices.Contains(p.asked, file) // its name is enough
		if data, err := p.run.Base.Read(file); err == nil && !lang.IsTest(file) && !faint {
			excerpt, _ := lang.Excerpt(file, data, p.run.Words(), outlineTokens)
			if shown := file + "\n" + text.Fence("", excerpt); strings.TrimSpace(excerpt) != "" && text.Tokens(shown) < tokens {
				part = shown
			}
		}
		tokens -= text.Tokens(part)
		parts = append(parts, part)
	}
	return ask.Section("Files that may matter, best first", parts...)
}

func (p *planner) job(previous *audit.Plan, rejected [][]string) string {
	var offered []string
	for _, s := range p.offered() {
		offered = append(offered, describe(s))
	}
	instructions := p.run.Instructions("planning.task_decomposer")
	if len(p.failing()) > 0 {
		instructions += "\n- must_pass: the failing tests that this request must fix, or []."
	}
	detail := text.Shorten(p.run.Record.Baseline.Detail, 800)
	unexplained := slices.DeleteFunc(slices.Clone(p.failing()), func(id string) bool { return strings.Contains("\n"+detail, "\n"+id+" failed") })
	prompt := ask.Section("Tests", p.asker.TestCommands()) +
		ask.Section("Tests that fail now", ask.List(unexplained), detail) +
		ask.Section("Skills", ask.List(offered))
	if previous != nil {
		var tasks []string
		for _, t := range previous.Tasks {
			tasks = append(tasks, fmt.Sprintf("task_id: %s\n  title: %s\n  files: %v\n  dependencies: %v", t.ID, t.Title, t.Files, t.Dependencies))
		}
		prompt += ask.Section("Your last plan", ask.List(tasks)) + ask.Section("Mend these faults", ask.List(rejected[len(rejected)-1]))
	}
	return prompt + ask.Section("Your job", instructions)
}

// schema offers only what exists. Left free, a small model invents ids and splits one function into steps.
func (p *planner) schema() json.RawMessage {
	most := p.run.Settings.Limits.Tasks
	oneFault := len(p.asked) == 0 && len(p.located) > 0 && wording.ReportsFault(p.run.Words())
	oneFunction := len(p.asked) == 0 && p.onlyFile() != ""
	if words := len(wording.Words(p.run.Words())); len(p.asked) == 1 && words <= smallRequest || oneFault && words <= smallFault || oneFunction {
		most = 1
	}
	var ids []string
	for i := range most {
		ids = append(ids, fmt.Sprintf("t%d", i+1))
	}
	known := slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.located, p.asked))))
	file := ask.EnumOrPattern(known, newPath)
	if oneFunction { // a copy of it in a new file would change nothing that runs
		file = ask.Enum(known...)
	}
	recommended := ask.Array(ask.String(), 0, 0)
	if offered := p.skillIDs(); len(offered) > 0 {
		recommended = ask.Array(ask.Enum(offered...), 0, taskSkills)
	}
	task := ask.Object(
		ask.Field{Name: "task_id", Schema: ask.Enum(ids...)},
		ask.Field{Name: "title", Schema: ask.String()},
		ask.Field{Name: "files", Schema: ask.Array(file, 1, 8)},
		ask.Field{Name: "description", Schema: ask.String()},
		ask.Field{Name: "recommended_skills", Schema: recommended},
		ask.Field{Name: "dependencies", Schema: ask.Array(ask.Enum(ids...), 0, most-1)},
	)
	fields := []ask.Field{{Name: "tasks", Schema: ask.Array(task, 1, most)}, {Name: "audit_notes", Schema: ask.Array(ask.String(), 0, 3)}}
	if failing := p.failing(); len(failing) > 0 {
		fields = append(fields, ask.Field{Name: "must_pass", Schema: ask.Array(ask.Enum(failing...), 0, len(failing))})
	}
	return ask.Object(fields...)
}
