// Package skill puts skills to work: it chooses the ones for the planner, fits them into a prompt, and speaks with their programs.
package skill

import (
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/skills"
)

// extensions are those of the languages that defs does not know, and whose name is not their only extension.
var extensions = map[string][]string{
	"markdown": {".md", ".mdx"}, "rst": {".rst"}, "adoc": {".adoc"}, "rust": {".rs"}, "ruby": {".rb"}, "kotlin": {".kt", ".kts"},
	"csharp": {".cs"}, "shell": {".sh", ".bash"}, "yaml": {".yaml", ".yml"}, "json": {".json"}, "sql": {".sql"}, "java": {".java"},
	lang.Go: nil, "python": nil, "javascript": nil, "typescript": nil,
}

// Fits reports whether a skill for some languages, or extensions, is for one of the files.
// A language that is not known here fits any file whose language is not known either.
func Fits(languages, files []string) bool {
	if len(languages) == 0 || len(files) == 0 {
		return true
	}
	return slices.ContainsFunc(files, func(file string) bool {
		ext := strings.ToLower(path.Ext(file))
		return slices.ContainsFunc(languages, func(language string) bool {
			language = strings.ToLower(language)
			own, known := extensions[language]
			known = known || strings.HasPrefix(language, ".")
			return language == lang.Language(file) || "."+strings.TrimPrefix(language, ".") == ext || slices.Contains(own, ext) || !known && lang.Language(file) == ""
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
