package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/view"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
	"github.com/pullwright/pullwright/skills"
)

// This file is the conversation with the planner.

const (
	taskSkills = 3
	taskFiles  = 24
	// mostLookTurns is how many replies may look instead of planning. A small model gets one.
	mostLookTurns = 2
	// replyBytes is the most that is kept of a reply in a conversation whose context is nearly full.
	replyBytes = 300
)

type planReply struct {
	Looks []view.Look `json:"look_ups"`
	Tasks []struct {
		ID           string    `json:"task_id"`
		Title        string    `json:"title"`
		Why          ask.Lines `json:"why"`
		Description  string    `json:"description"`
		Skills       ask.Lines `json:"recommended_skills"`
		Dependencies ask.Lines `json:"dependencies"`
		Files        ask.Lines `json:"files"`
	} `json:"tasks"`
	Notes     ask.Lines       `json:"audit_notes"`
	MustPass  ask.Lines       `json:"must_pass"`
	Design    json.RawMessage `json:"design"`
	Changelog json.RawMessage `json:"changelog"`
}

// propose gets a plan, after any look-ups. A later call tells the same conversation of the last plan's faults.
func (p *planner) propose(ctx context.Context, key string, rejected [][]string) (*record.Plan, error) {
	p.talk.Key, p.talk.What, p.talk.Role = key, "planning", settings.RolePlanner
	looksLeft := 0
	if len(rejected) > 0 {
		if err := p.tell(ctx, func(int) string {
			return ask.Section("Your job", "Send the plan again, with these faults mended:", ask.List(rejected[len(rejected)-1]))
		}); err != nil {
			return nil, err
		}
	} else if err := p.open(ctx); err != nil {
		return nil, err
	} else {
		looksLeft = p.lookTurns()
	}
	for turn := 2; ; turn, looksLeft = turn+1, looksLeft-1 {
		p.talk.Schema = p.schema(looksLeft > 0)
		reply, said, err := ask.DataReply[planReply](ctx, p.asker, p.talk, nil)
		if err != nil {
			return nil, err
		}
		p.talk.Turns = append(slices.Clip(p.talk.Turns), model.Turn{Reply: said})
		looks := slices.DeleteFunc(reply.Looks, func(l view.Look) bool { return !slices.Contains(view.Actions, l.Action) })
		// A plan that comes with look-ups stands, unless one of them would show something new. Then each gets its answer.
		worthATurn := slices.ContainsFunc(looks, func(l view.Look) bool { return len(reply.Tasks) == 0 || p.reader.IsNews(l, p.share()) })
		if !worthATurn || looksLeft == 0 {
			return p.planOf(reply), nil
		}
		p.talk.Key = fmt.Sprintf("%s/turn%d", key, turn)
		if err := p.tell(ctx, func(room int) string { return p.answer(looks, looksLeft-1, room) }); err != nil {
			return nil, err
		}
	}
}

// lookTurns is how often the planner may look. With every file in sight, there is nothing to look at.
func (p *planner) lookTurns() int {
	switch {
	case p.reader.SawAll():
		return 0
	case p.small:
		return 1
	}
	return mostLookTurns
}

// tell answers the planner's last reply. Where the context is nearly full, earlier turns go.
func (p *planner) tell(ctx context.Context, message func(room int) string) error {
	room, _, err := p.asker.Room(ctx, p.talk)
	if last := p.talk.Turns[len(p.talk.Turns)-1]; err == nil && room < replyBytes {
		p.talk.Turns = []model.Turn{{Reply: text.Shorten(last.Reply, replyBytes)}}
		room, _, err = p.asker.Room(ctx, p.talk)
	}
	p.talk.Turns[len(p.talk.Turns)-1].Answer = text.Shorten(message(room), max(3*room-replyBytes, replyBytes))
	return err
}

func (p *planner) answer(looks []view.Look, left, room int) string {
	job := "Send the plan, or look once more."
	if left == 0 {
		job = "That was the last look-up. Send the plan now."
	}
	answers, found := p.reader.Answer(looks, p.share(), min(room*2/3, 2*p.share()))
	for i, summary := range found {
		look := record.Look{By: string(settings.RolePlanner), Request: p.run.Scrub(looks[i].String()), Found: summary}
		p.looks = append(p.looks, look)
		p.run.Emit(event.Looked{Look: look})
	}
	return ask.Section("Answers", answers) + ask.Section("Your job", job)
}

func (p *planner) planOf(reply planReply) *record.Plan {
	plan := &record.Plan{Notes: reply.Notes, MustPass: reply.MustPass, Design: readDesign(reply.Design), Entry: readEntry(reply.Changelog)}
	for _, t := range reply.Tasks {
		task := record.Task{
			ID: text.Line(t.ID, 20), Description: strings.TrimSpace(text.Clean(t.Description)),
			Title: cmp.Or(text.Line(edit.StripReasoning(t.Title), 72), p.run.Record.Request.Title),
			Why:   wording.Account(strings.Join(t.Why, " "), "", 2), Skills: t.Skills, Dependencies: t.Dependencies,
		}
		task.Skills = slices.DeleteFunc(task.Skills, func(id string) bool {
			return slices.ContainsFunc(p.guides, func(s skills.Skill) bool { return s.ID == id })
		})
		for _, file := range t.Files {
			task.Files = appendNew(task.Files, p.resolve(file))
		}
		plan.Tasks = append(plan.Tasks, task)
	}
	return plan
}

// resolve maps a path with too few folders to the one located file that it can mean.
func (p *planner) resolve(file string) string {
	file = strings.TrimPrefix(strings.Trim(file, "`"), "./")
	if p.exists(file) || slices.Contains(p.spelled, file) || path.IsAbs(file) {
		return file
	}
	if meant := slices.DeleteFunc(slices.Clone(p.located), func(known string) bool { return !sameFile(known, file) }); len(meant) == 1 {
		return meant[0]
	}
	return file
}

func sameFile(full, name string) bool { return full == name || strings.HasSuffix(full, "/"+name) }

// mostTasks keeps a small model from splitting a small request into steps. A revision is always one task.
func (p *planner) mostTasks() int {
	if p.revision || p.small && len(p.located) > 0 && len(p.spelled) <= 1 && len(wording.Words(p.request)) <= smallRequest {
		return 1
	}
	return p.run.Settings.Limits.Tasks
}

// schema offers only the ids, skills and tests that exist. A path may be any, and code checks it.
func (p *planner) schema(mayLook bool) json.RawMessage {
	most := p.mostTasks()
	var ids, offered []string
	for i := range most {
		ids = append(ids, fmt.Sprintf("t%d", i+1))
	}
	for _, skill := range p.offered() {
		offered = append(offered, skill.ID)
	}
	recommended := ask.Array(ask.String(), 0, 0)
	if len(offered) > 0 {
		recommended = ask.Array(ask.Enum(offered...), 0, taskSkills)
	}
	task := ask.Object(
		ask.Field{Name: "task_id", Schema: ask.Enum(ids...)},
		ask.Field{Name: "title", Schema: ask.String()},
		ask.Field{Name: "why", Schema: ask.String()},
		ask.Field{Name: "files", Schema: ask.Array(ask.String(), 1, taskFiles)},
		ask.Field{Name: "description", Schema: ask.String()},
		ask.Field{Name: "recommended_skills", Schema: recommended},
		ask.Field{Name: "dependencies", Schema: ask.Array(ask.Enum(ids...), 0, most-1)},
	)
	fields := []ask.Field{{Name: "tasks", Schema: ask.Array(task, 1, most)}, {Name: "audit_notes", Schema: ask.Array(ask.String(), 0, 3)}}
	if mayLook {
		look := ask.Object(ask.Field{Name: "action", Schema: ask.Enum(view.Actions...)}, ask.Field{Name: "target", Schema: ask.String()})
		fields[0].Schema = ask.Array(task, 0, most)
		fields = slices.Insert(fields, 0, ask.Field{Name: "look_ups", Schema: ask.Array(look, 0, view.MostLooks)})
	}
	if p.isNewProject() {
		fields = slices.Insert(fields, len(fields)-2, ask.Field{Name: "design", Schema: designSchema})
	}
	if p.wantsEntry() {
		fields = append(fields, ask.Field{Name: "changelog", Schema: entrySchema})
	}
	if failing := p.failing(); len(failing) > 0 {
		fields = append(fields, ask.Field{Name: "must_pass", Schema: ask.Array(ask.Enum(failing...), 0, len(failing))})
	}
	return ask.Object(fields...)
}
