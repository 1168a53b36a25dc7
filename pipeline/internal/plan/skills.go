package plan

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/skill"
	"github.com/pullwright/pullwright/skills"
)

// mostPlanningSkills is how many of the user's planning skills one plan gets.
const mostPlanningSkills = 5

// planningSkills returns the user's skills for the planner that fit the request, the most relevant first.
func (p *planner) planningSkills() (chosen []skills.Skill) {
	files := slices.Concat(p.spelled, p.located)
	fitting := slices.DeleteFunc(p.run.Skills.All(), func(s skills.Skill) bool { return !skill.Plans(s) || !skill.Fits(s.Languages, files) })
	for _, offer := range skill.Rank(fitting, p.request, files, nil) {
		s, _ := p.run.Skills.Get(offer.ID)
		switch missing := s.MissingTools(); {
		case len(missing) > 0:
			p.run.Notice("The skill %s was not given to the planner: install %s to use it.", s.ID, strings.Join(missing, ", "))
		case len(chosen) == mostPlanningSkills:
			p.run.Notice("The skill %s was not given to the planner, which takes the %d that best match the request.", s.ID, mostPlanningSkills)
		default:
			chosen = append(chosen, s)
		}
	}
	return chosen
}

// guidance is what the planner's prompt gets of those skills.
func (p *planner) guidance(room int) string {
	words, cut := skill.Instructions(p.guides, p.request, min(p.run.Settings.Limits.SkillTokens, room/4))
	for _, id := range cut {
		p.run.Notice("The skill %s is longer than its share of limits.skill_tokens, so prompts got the parts that best match the task.", id)
	}
	return words
}
