package ask

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/skill"
	"github.com/pullwright/pullwright/skills"
)

// This file lets the programs and contracts of a question's skills write, change and judge its reply.

// Programs runs a skill's program for a role, in the sandbox.
type Programs func(ctx context.Context, s skills.Skill, program string, in skill.Input) (fields skill.Reply, objections []string, err error)

// rejection is a skill's reason not to take a reply. The model is told, and tries again.
type rejection struct{ id, reason string }

func (r *rejection) Error() string { return "the skill " + r.id + " rejects it: " + r.reason }

// Skill returns the skill with an id, for a question's Skills.
func (a *Asker) Skill(id string) []skills.Skill {
	s, _ := a.run.Skills.Get(id)
	return []skills.Skill{s}
}

// execute holds the request to the skills' input contracts, and returns the reply of the first handler that needs no
// model and gives one, or nil.
func (a *Asker) execute(ctx context.Context, q Question) (reply skill.Reply, id string, err error) {
	for _, s := range q.Skills {
		in := skill.NewRoleInput(skill.Execute, a.run.Words(), string(q.Role), nil)
		if missing := s.MissingTools(); len(missing) > 0 && skill.HasCode(s) {
			return nil, "", fmt.Errorf("the skill %s needs %s: install that, or put its folder on PATH", s.ID, strings.Join(missing, ", "))
		}
		if s.Entrypoint+s.Validator == "" {
			if _, err := in.Encode(s); err != nil {
				return nil, "", err
			}
		}
		if s.Mode != skills.DeterministicOnly || s.Entrypoint == "" {
			continue
		}
		fields, objections, err := a.Programs(ctx, s, s.Entrypoint, in)
		if len(objections) > 0 {
			err = &skill.Fault{ID: s.ID, Reason: "failed: " + text.Line(strings.Join(objections, "; "), 600)}
		}
		if err != nil || len(fields) > 0 {
			return fields, s.ID, err
		}
		a.run.Notice("The skill %s returned nothing for the %s, so the model was asked.", s.ID, q.Role)
	}
	return nil, "", nil
}

// vet passes a reply through each skill's handler, output contract and validator, and returns it as they leave it.
func (a *Asker) vet(ctx context.Context, q Question, reply skill.Reply) (document []byte, err error) {
	for _, s := range q.Skills {
		program := func(name, step string) error {
			fields, objections, err := a.Programs(ctx, s, name, skill.NewRoleInput(step, a.run.Words(), string(q.Role), reply))
			if maps.Copy(reply, fields); len(objections) > 0 {
				return &rejection{s.ID, text.Line(strings.Join(objections, "; "), 600)}
			}
			return err
		}
		if s.Mode == skills.LLMWithPostprocess && s.Entrypoint != "" {
			if err := program(s.Entrypoint, skill.Postprocess); err != nil {
				return nil, err
			}
		}
		if document, err = json.Marshal(reply); err != nil {
			return nil, err
		}
		if breach := s.Breach("output", document); breach != nil {
			return nil, &rejection{s.ID, "it breaks the output contract: " + text.Line(breach.Error(), 600)}
		}
		if s.Validator != "" {
			if err := program(s.Validator, skill.Validate); err != nil {
				return nil, err
			}
		}
	}
	return document, nil
}

// needsVetting reports whether a skill has a say in a reply. One that only asks to look things up is no answer yet.
func needsVetting(q Question, reply skill.Reply) bool {
	has := func(field string) bool {
		var items []json.RawMessage
		return json.Unmarshal(reply[field], &items) == nil && len(items) > 0
	}
	return slices.ContainsFunc(q.Skills, skill.HasCode) && (!has("look_ups") || has("tasks"))
}
