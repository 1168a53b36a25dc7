// Package skill puts skills to work: it chooses the ones for the planner, fits them into a prompt, and speaks with their programs.
package skill

import (
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/skills"
)

// Fits reports whether a skill for some languages, or extensions, is for one of the files.
// A language that is not known here fits any file whose language is not known either.
func Fits(languages, files []string) bool {
	if len(languages) == 0 || len(files) == 0 {
		return true
	}
	return slices.ContainsFunc(files, func(file string) bool {
		ext := strings.ToLower(path.Ext(file))
		return slices.ContainsFunc(languages, func(language string) bool {
			wanted, own := lang.Tagged(language), lang.Of(file)
			if strings.HasPrefix(language, ".") || wanted.Name == "" {
				return "."+strings.ToLower(strings.TrimPrefix(language, ".")) == ext || language[:min(len(language), 1)] != "." && !own.HasDefinitions()
			}
			return wanted == own
		})
	})
}

// HasCode reports whether a skill does more than instruct the model.
func HasCode(s skills.Skill) bool {
	return s.Entrypoint != "" || s.Validator != "" || len(s.Contracts) > 0
}

// Verifies reports whether a skill's programs only judge. Such a skill checks every task that it fits, planned or not.
func Verifies(s skills.Skill) bool {
	return s.Stage == "verification" && s.Mode != skills.LLMWithPostprocess && s.Entrypoint+s.Validator != ""
}
