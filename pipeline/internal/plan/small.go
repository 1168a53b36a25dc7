package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/skill"
	"github.com/pullwright/pullwright/pipeline/internal/view"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
	"github.com/pullwright/pullwright/skills"
)

// This file finds the files that a request spells out, and tells a request that is one small task.

const (
	// smallRequest is the most words that a request for one file may have and be one task.
	// smallFault is the same for one that names only a function.
	smallRequest = 150
	smallFault   = 60
)

// productName is a word that looks like a file's name and is none.
var productName = regexp.MustCompile(`(?i)^(node|next|nuxt|vue|react|express|three|d3|chart|nest)\.js$`)

// spelledFiles returns the files whose paths the request writes out: existing ones but tests, and source files to come.
func (p *planner) spelledFiles() (files []string) {
	for _, spelled := range p.query.Paths {
		first, _, nested := strings.Cut(spelled, "/")
		elsewhere := first == "" || nested && strings.Index(first, ".") > 0 // an absolute path, or an address
		if file := p.reader.Existing(spelled, p.located...); file == spelled || slices.Contains(p.located, file) {
			if !lang.IsTest(file) {
				files = appendNew(files, file)
			}
		} else if p.protected(spelled) || !elsewhere && !productName.MatchString(spelled) && (lang.Language(spelled) != "" || slices.Contains([]string{".sh", ".sql", ".md"}, path.Ext(spelled))) {
			files = appendNew(files, spelled)
		}
	}
	return files
}

// Shortcut spares a quick run the calls of stage 1, if code can see that the request is one small task.
// A pass that a person's note began is never cut short.
func Shortcut(r *run.Run, index *view.Index) error {
	pass := r.Record.Stage1()
	begun := len(r.Record.Planning) > 1 || len(pass.Rounds) > 0 || pass.Refinement != nil || pass.Breaker.State != record.Closed
	if r.Settings.Effort != settings.Quick || begun {
		return nil
	}
	// The user's planning skills, and rules on libraries in prose, need the steps that would be spared.
	ownSkills := slices.ContainsFunc(r.Skills.All(), func(s skills.Skill) bool {
		return skill.Plans(s) || strings.HasPrefix(s.ID, "planning.") && skill.HasCode(s)
	})
	if vague, _ := r.Vague(); vague || ownSkills || wording.SpeaksOfLibraries(r.Words()) {
		return nil
	}
	p, err := newPlanner(r, nil, index, r.Words())
	if err == nil && p.onlyFile() != "" {
		pass.Direct, pass.Refinement = true, &record.Refinement{CoreObjective: r.Record.Request.Title}
	}
	return err
}

// onlyFile returns the one file that a short request is about, or "". The request spells that file out, or names as code
// a function that only the best-matching file defines.
func (p *planner) onlyFile() (file string) {
	switch words := len(wording.Words(p.request)); {
	case wording.Spreads(p.request):
	case len(p.spelled) == 1 && words <= smallRequest:
		file = p.spelled[0]
	case len(p.spelled) == 0 && words <= smallFault:
		sources := slices.DeleteFunc(slices.Clone(p.located), func(file string) bool { return !p.isSource(file) || p.faint(file) })
		if defs := p.reader.NamedIn(sources, p.query); len(defs) > 0 && defs[0].Function && defs[len(defs)-1].Path == sources[0] {
			file = sources[0]
		}
	}
	if file != "" && p.run.CheckPath(p.run.Base, file) != nil {
		return ""
	}
	return file
}
