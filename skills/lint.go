package skills

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/mod/semver"
	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/lazy"
)

// Finding is one fault of a skill's file. Severity is "problem" or "warning".
type Finding struct {
	Source   string `json:"source"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	// told starts the warning that loading gives. It is empty for a fault that changes nothing in a run.
	told string
}

const (
	problem = "problem"
	warning = "warning"
)

var (
	stages   = []string{"planning", "implementation", "verification", "general"}
	dottedID = lazy.MustCompile(`^[a-z][a-z0-9_-]*(\.[a-z0-9][a-z0-9_-]*)+$`)
	openName = lazy.MustCompile(`^[\p{Ll}\p{Lo}\pN]+(-[\p{Ll}\p{Lo}\pN]+)*$`)
)

// tell adds a finding that a run also warns of.
func (r *reader) tell(severity, format string, args ...any) {
	r.findings = append(r.findings, Finding{r.skill.Source, severity, fmt.Sprintf(format, args...), "the skill"})
}

func (r *reader) note(severity, format string, args ...any) {
	r.findings = append(r.findings, Finding{r.skill.Source, severity, fmt.Sprintf(format, args...), ""})
}

// lint holds a usable skill to the conventions of its format.
func (r *reader) lint() {
	s, f := r.skill, r.front
	if f.open() {
		r.length(warning, "name", f.Name, 1, 64)
		r.length(warning, "description", s.Description, 1, 1024)
		if f.Name != "" && (!openName.MatchString(f.Name) || f.Name != r.folder()) {
			r.note(warning, "its name is %q; the Agent Skills format wants its folder's name, in lower case with hyphens", s.Name)
		}
		return
	}
	if !dottedID.MatchString(s.ID) {
		r.note(problem, "its id is %q; write lower-case words joined by dots, such as implementation.migrations", s.ID)
	}
	if release, _, _ := strings.Cut("v"+s.Version, "+"); !semver.IsValid("v"+s.Version) || semver.Canonical(release) != release {
		r.note(problem, "its version is %q; write a semantic version, such as 1.0.0", s.Version)
	}
	if !slices.Contains(stages, s.Stage) {
		r.note(problem, "its stage is %q; use one of %s", s.Stage, strings.Join(stages, ", "))
	}
	r.length(problem, "name", s.Name, 3, 60)
	r.length(problem, "description", s.Description, 20, 300)
	r.strayKeys("execution", &f.Execution, "mode", "entrypoint")
	r.strayKeys("compatibility", &f.Compatibility, "languages")
	r.strayKeys("contracts", &f.Contracts, "input", "inputs", "input_schema", "output", "outputs", "output_schema")
}

func (r *reader) length(severity, key, value string, least, most int) {
	if n := utf8.RuneCountInString(value); n < least || n > most {
		r.note(severity, "its %s has %d characters; write from %d to %d", key, n, least, most)
	}
}

// strayKeys catches a misspelt field, which would leave a check or a requirement out without a word.
func (r *reader) strayKeys(name string, section *yaml.Node, known ...string) {
	for i := 0; section.Kind == yaml.MappingNode && i < len(section.Content); i += 2 {
		if key := section.Content[i].Value; !slices.Contains(known, key) && !slices.Contains(movableKeys, key) {
			r.note(warning, "%s has the unknown field %.40q, which is ignored", name, key)
		}
	}
}
