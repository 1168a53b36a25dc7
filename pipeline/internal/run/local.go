package run

import (
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/skills"
)

// localTexts lists what the record holds of this machine and not of the repository: the user's own notes, the names of
// their skills, and what was read from installed packages. The stored record has only a hash of each.
func (r *Run) localTexts() (texts []string) {
	if r.Replaying {
		return nil
	}
	if notes := r.Record.Settings.Notes; notes != "" && !r.areCommittedNotes(notes) {
		texts = append(texts, notes)
	}
	local := r.unusedLocalSkills()
	for _, list := range r.Record.Shortlists {
		for _, offer := range list.Skills {
			if slices.ContainsFunc(local, func(s skills.Skill) bool { return s.ID == offer.ID }) {
				texts = append(texts, offer.ID)
			}
		}
	}
	for _, lookup := range r.Record.Lookups {
		if lookup.Kind == record.LookupInstalled {
			texts = append(append(texts, lookup.Text, lookup.Query), lookup.Sources...)
		}
	}
	return texts
}

func (r *Run) areCommittedNotes(notes string) bool {
	return slices.ContainsFunc(r.committedConfigs(), func(config string) bool {
		var file struct{ Notes string }
		return yaml.Unmarshal([]byte(config), &file) == nil && strings.TrimSpace(file.Notes) == notes
	})
}

// unusedLocalSkills lists the skills from outside the repository that no task has.
func (r *Run) unusedLocalSkills() []skills.Skill {
	if r.Skills == nil {
		return nil
	}
	return slices.DeleteFunc(r.Skills.All(), func(s skills.Skill) bool { return !filepath.IsAbs(s.Source) || r.Record.UsesSkill(s.ID) })
}

// namesLocalSkill reports whether a notice is about such a skill.
func (r *Run) namesLocalSkill(notice string) bool {
	return slices.ContainsFunc(r.unusedLocalSkills(), func(s skills.Skill) bool { return strings.Contains(notice, "skill "+s.ID+" ") })
}
