package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/skill"
	"github.com/pullwright/pullwright/skills"
)

var roleSkills = []string{skill.Refiner, skill.Critic, skill.Planner, "verification.code_reviewer"}

// generalSkills suit a request whatever its words.
var generalSkills = []string{"implementation.file_writer", "implementation.bug_fixer"}

// topFiles is how many located files say which languages a request is about.
const topFiles = 3

// shortlist returns the skills on offer in this pass. They depend on this machine and on other runs,
// so they are chosen once and then taken from the record.
func (p *planner) shortlist() ([]record.Offer, error) {
	rec, most := p.run.Record, p.run.Settings.Limits.Skills
	list := record.Shortlist{Pass: len(rec.Planning)}
	if i := slices.IndexFunc(rec.Shortlists, func(l record.Shortlist) bool { return l.Pass == list.Pass }); i >= 0 {
		return rec.Shortlists[i].Skills, nil
	}
	candidates := slices.DeleteFunc(p.run.Skills.All(), func(s skills.Skill) bool { return slices.Contains(roleSkills, s.ID) || skill.Plans(s) })
	ranked, err := p.rank(candidates, most)
	if err != nil {
		return nil, err
	}
	for _, offer := range ranked {
		if len(list.Skills) == most {
			break
		}
		s, _ := p.run.Skills.Get(offer.ID)
		if missing := s.MissingTools(); len(missing) > 0 {
			p.run.Notice("The skill %s was not offered to the planner: install %s to use it.", s.ID, strings.Join(missing, ", "))
		} else {
			list.Skills = append(list.Skills, offer)
		}
	}
	list.Of = len(candidates)
	rec.Shortlists = append(rec.Shortlists, list)
	return list.Skills, nil
}

// rank leaves a few skills as they are, and so reads no other run's record.
func (p *planner) rank(candidates []skills.Skill, most int) (offers []record.Offer, err error) {
	if len(candidates) <= most {
		for _, s := range candidates {
			offers = append(offers, skill.Offer(s))
		}
		return offers, nil
	}
	past, err := skill.Past(p.run.Repo)
	if err != nil {
		return nil, err
	}
	request := p.run.Words() + "\n" + p.run.Record.Stage1().Refinement.CoreObjective
	return skill.Rank(candidates, request, slices.Concat(p.spelled, p.located[:min(len(p.located), topFiles)]), past), nil
}

func (p *planner) offer(id string) (record.Offer, bool) {
	if i := slices.IndexFunc(p.offers, func(o record.Offer) bool { return o.ID == id }); i >= 0 {
		return p.offers[i], true
	}
	return record.Offer{}, false
}

// offered are the shortlisted skills that this machine has, for a new call. Built-in ones that have nothing to do with
// the request and its files are left out: they cost tokens, and a small planner takes them.
func (p *planner) offered() (found []skills.Skill) {
	for _, offer := range p.offers {
		if s, ok := p.run.Skills.Get(offer.ID); ok {
			found = append(found, s)
		}
	}
	files, only := slices.Concat(p.spelled, p.located), p.onlyFile()
	if only != "" {
		files = []string{only}
	}
	if len(files) == 0 {
		return found
	}
	labelled := slices.Clone(found)
	for i := range labelled {
		labelled[i].Description = "" // a description shares some word with almost any request
	}
	ranked := skill.Rank(labelled, p.request, files, nil)
	return slices.DeleteFunc(found, func(s skills.Skill) bool {
		if len(s.Languages) > 0 {
			return !skill.Fits(s.Languages, files) && (s.Source == skills.BuiltIn || only != "")
		}
		matches := slices.ContainsFunc(ranked, func(o record.Offer) bool { return o.ID == s.ID && o.Score > 0 })
		return s.Source == skills.BuiltIn && !matches && !slices.Contains(generalSkills, s.ID) && (s.ID != testSkill || only != "")
	})
}

// describe is a skill's line for the planner. It repeats no stage or tag that the id or the description gives.
func describe(s skills.Skill) string {
	description := text.Line(s.Description, 300)
	said := strings.ToLower(s.ID + " " + description)
	labels := slices.DeleteFunc(append([]string{s.Stage}, s.Tags...), func(label string) bool { return strings.Contains(said, strings.ToLower(label)) })
	if len(labels) == 0 {
		return s.ID + ": " + description
	}
	return fmt.Sprintf("%s (%s): %s", s.ID, strings.Join(labels, ", "), description)
}
