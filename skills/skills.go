// Package skills loads the instructions and programs that a run gives its tasks: the built-in library, and the user's own.
package skills

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/skills/internal/contract"
)

// The values of Skill.Mode.
const (
	LLMOnly            = "llm_only"
	DeterministicOnly  = "deterministic_only"
	LLMWithPostprocess = "llm_with_postprocess"
)

// BuiltIn is the Source of the skills that come with Pullwright.
const BuiltIn = "built-in"

// Skill is one SKILL.md and its folder.
type Skill struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	Stage       string   `json:"stage"`
	Description string   `json:"description"`
	Tags        []string `json:"tags"`
	// Languages limits the skill to tasks that write a file in one of them. Empty means any.
	Languages []string `json:"languages,omitempty"`
	// Tools are the programs that must be on PATH.
	Tools []string `json:"required_system_tools,omitempty"`
	Mode  string   `json:"mode"`
	// Entrypoint and Validator are programs that exist in Files: a path, or "path.py:function". Either may be empty.
	Entrypoint string `json:"entrypoint,omitempty"`
	Validator  string `json:"deterministic_validator,omitempty"`
	// Contracts lists those that are enforced: "input", "output".
	Contracts []string `json:"contracts,omitempty"`
	// Source is BuiltIn, or the file's path.
	Source string `json:"source"`
	// Body is the instructions.
	Body string `json:"-"`
	// Files is the skill's folder. No link leads out of it.
	Files fs.FS `json:"-"`

	contracts map[string]*contract.Contract
}

// Breach says how a JSON document breaks the skill's "input" or "output" contract. It is nil if there is no such contract.
func (s Skill) Breach(which string, document []byte) error {
	if c := s.contracts[which]; c != nil {
		return c.Check(document)
	}
	return nil
}

// MissingTools lists the Tools that are not on PATH.
func (s Skill) MissingTools() []string {
	return slices.DeleteFunc(slices.Clone(s.Tools), func(tool string) bool {
		_, found := proc.Find(tool)
		return found
	})
}

// Library is a set of skills with distinct ids.
type Library struct {
	byID     map[string]Skill
	findings []Finding
}

// Get finds a skill by id.
func (l *Library) Get(id string) (Skill, bool) {
	skill, ok := l.byID[id]
	return skill, ok
}

// All lists the skills by id.
func (l *Library) All() []Skill {
	all := make([]Skill, 0, len(l.byID))
	for _, id := range slices.Sorted(maps.Keys(l.byID)) {
		all = append(all, l.byID[id])
	}
	return all
}

// Findings lists what is wrong with the files that were read, also with those that were skipped or replaced.
func (l *Library) Findings() []Finding {
	findings := slices.Clone(l.findings)
	for _, skill := range l.All() {
		if missing := skill.MissingTools(); len(missing) > 0 {
			findings = append(findings, Finding{Source: skill.Source, Severity: warning,
				Message: "it needs " + strings.Join(missing, ", ") + " on PATH, and is not used until then"})
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return strings.Compare(a.Source, b.Source) })
	return findings
}
