package skill

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/skills"
)

// This file is the protocol of the programs that take part in stage 1. They work on a role's JSON, not on files.

// The skills that are the prompts of stage 1's roles.
const (
	Refiner = "planning.problem_refiner"
	Critic  = "planning.problem_critic"
	Planner = "planning.task_decomposer"
)

// Plans reports whether a skill is for the planner itself, besides its role's, and so for no task.
func Plans(s skills.Skill) bool {
	return (s.Stage == "planning" || strings.HasPrefix(s.ID, "planning.")) && !slices.Contains([]string{Refiner, Critic, Planner}, s.ID)
}

// Reply is the fields of a role's JSON.
type Reply map[string]json.RawMessage

// NewRoleInput is the input for a role's step. reply is nil before the model has been asked.
func NewRoleInput(step, request, role string, reply Reply) Input {
	in := Input{SchemaVersion: protocolVersion, Step: step, Request: request, Role: role, Reply: reply, Files: Files{}}
	in.Task.Files = []string{}
	return in
}

// DecodeRole reads how such a program ended, as Decode does. A handler's fields replace those of the reply.
func DecodeRole(s skills.Skill, program, step string, result proc.Result) (fields Reply, objections []string, err error) {
	if step != Validate && result.ExitCode == 0 && json.Unmarshal([]byte(result.Stdout), &fields) == nil {
		said, _ := json.Marshal(Reply{"errors": fields["errors"]}) // it was JSON already
		result.Stdout, s.Contracts = string(said), nil             // the contract holds for the whole reply
		maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool {
			return name == "errors" || name == "files" || bytes.Equal(value, []byte("null"))
		})
	}
	out, err := Decode(s, program, step, result)
	return fields, out.Errors, err
}
