package record

import "slices"

// Shortlist is the skills that the planner was offered in one pass of planning, which counts from 1.
// Of is how many there were to choose from.
type Shortlist struct {
	Pass   int     `json:"pass"`
	Of     int     `json:"of"`
	Skills []Offer `json:"skills,omitempty"`
}

// Offer is one skill on a shortlist. Code is set if it has a program or a contract, so that a task cannot do without it.
// Where skills were ranked, Tasks is how many recent tasks had it, and Passed how many of those passed.
type Offer struct {
	ID        string   `json:"id"`
	Version   string   `json:"version"`
	Languages []string `json:"languages,omitempty"`
	Code      bool     `json:"code,omitempty"`
	Score     float64  `json:"score,omitempty"`
	Tasks     int      `json:"tasks,omitempty"`
	Passed    int      `json:"passed,omitempty"`
}

// FormHandler is among Attempt.Forms where a skill's handler changed files.
const FormHandler = "skill handler"

// CauseSkill is the Attempt.Cause where a skill itself is at fault, which no correction can mend.
const CauseSkill = "skill_fault"

// UsesSkill reports whether a task of the plan or of a revision has the skill.
func (r *Record) UsesSkill(id string) bool {
	return len(r.Planning) > 0 && slices.ContainsFunc(r.Tasks(), func(task Task) bool { return slices.Contains(task.Skills, id) })
}
