package refine

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/skill"
)

var listFields = []string{"scope_in", "scope_out", "identified_constraints", "key_assumptions"}

var refinementSchema = ask.Object(
	ask.Field{Name: "core_objective", Schema: ask.String()},
	ask.Field{Name: listFields[0], Schema: ask.Array(ask.String(), 1, 8)},
	ask.Field{Name: listFields[1], Schema: ask.Array(ask.String(), 1, 4)},
	ask.Field{Name: listFields[2], Schema: ask.Array(ask.String(), 1, 6)},
	ask.Field{Name: listFields[3], Schema: ask.Array(ask.String(), 0, 4)},
	ask.Field{Name: "required_libraries", Schema: ask.Array(ask.String(), 0, 8)},
	ask.Field{Name: "prohibited_libraries", Schema: ask.Array(ask.String(), 0, 8)},
)

type refinementReply struct {
	CoreObjective string    `json:"core_objective"`
	ScopeIn       ask.Lines `json:"scope_in"`
	ScopeOut      ask.Lines `json:"scope_out"`
	Constraints   ask.Lines `json:"identified_constraints"`
	Assumptions   ask.Lines `json:"key_assumptions"`
	Required      ask.Lines `json:"required_libraries"`
	Prohibited    ask.Lines `json:"prohibited_libraries"`
}

// draft asks for a candidate, showing the best one so far and all that has been said against them.
func (l *loop) draft(ctx context.Context, escalate bool) (record.Refinement, string, error) {
	var located []string
	for _, file := range l.run.Record.Context.Located {
		located = append(located, file.Path)
	}
	prompt := ask.Section("Files that may matter", ask.List(located[:min(len(located), 5)]))
	if rounds := l.pass.Rounds; len(rounds) > 0 {
		prompt += ask.Section("Best statement so far", ask.Statement(best(rounds).Candidate))
		prompt += ask.Section("Mend these faults", text.Shorten(ask.List(critiques(rounds, l.limits)), 2400))
	}
	instructions := l.run.Instructions(skill.Refiner)
	q := ask.Question{
		Key: l.key(settings.RoleRefiner), What: "refining the request", Role: settings.RoleRefiner, Escalate: escalate,
		Prompt: prompt + ask.Section("Your job", instructions), Schema: refinementSchema, Skills: l.asker.Skill(skill.Refiner),
	}
	reply, err := ask.Data[refinementReply](ctx, l.asker, q, nil)
	if !isPlaceholder(reply.CoreObjective) && echoes(reply.CoreObjective, instructions) {
		reply.CoreObjective = asAsked + l.run.Record.Request.Title
	}
	return record.Refinement{
		CoreObjective: text.Line(reply.CoreObjective, 600),
		ScopeIn:       reply.ScopeIn, ScopeOut: reply.ScopeOut, Constraints: reply.Constraints, Assumptions: reply.Assumptions,
		Required: reply.Required, Prohibited: reply.Prohibited,
	}, l.asker.Model(q), err
}

type critiqueReply struct {
	Rubric map[string]struct {
		Finding string  `json:"finding"`
		Score   float64 `json:"score"`
	} `json:"rubric_breakdown"`
	Feedback ask.Lines `json:"actionable_feedback"`
	Score    float64   `json:"score"`
}

func checkScores(reply *critiqueReply) error {
	scores := []float64{reply.Score}
	for _, dimension := range reply.Rubric {
		scores = append(scores, dimension.Score)
	}
	if len(reply.Rubric) < len(record.Dimensions) {
		return fmt.Errorf("rubric_breakdown needs all %d dimensions", len(record.Dimensions))
	}
	for _, score := range scores {
		if score < 1 || score > 10 {
			return errors.New("every score must be from 1 to 10")
		}
	}
	return nil
}

func (l *loop) criticise(ctx context.Context, candidate record.Refinement) (*record.Critique, error) {
	score := ask.Field{Name: "score", Schema: ask.Integer(1, 10)}
	var rubric []ask.Field
	for _, name := range record.Dimensions {
		rubric = append(rubric, ask.Field{Name: name, Schema: ask.Object(ask.Field{Name: "finding", Schema: ask.String()}, score)})
	}
	q := ask.Question{
		Key: l.key(settings.RoleCritic), What: "judging the refinement", Role: settings.RoleCritic, Skills: l.asker.Skill(skill.Critic),
		Prompt: ask.Section("Statement", ask.Statement(candidate)) + ask.Section("Your job", l.run.Instructions(skill.Critic)),
		Schema: ask.Object(
			ask.Field{Name: "rubric_breakdown", Schema: ask.Object(rubric...)},
			ask.Field{Name: "actionable_feedback", Schema: ask.Array(ask.String(), 0, 4)},
			score,
		),
	}
	reply, err := ask.Data(ctx, l.asker, q, checkScores)
	if err != nil {
		return nil, err
	}
	critique := &record.Critique{Model: l.asker.Model(q), Rubric: map[string]record.Dimension{}, Feedback: reply.Feedback, Score: int(math.Floor(reply.Score))}
	for name, dimension := range reply.Rubric {
		critique.Rubric[name] = record.Dimension{Finding: text.Line(dimension.Finding, 600), Score: int(math.Floor(dimension.Score))}
	}
	return critique, nil
}
