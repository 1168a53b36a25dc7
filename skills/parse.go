package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/text"
)

// formatVersion is the newest SKILL.md format that this build reads. A file without schema_version is version 1.
const formatVersion = 1

var modes = []string{"llm_only", "deterministic_only", "llm_with_postprocess"}

// frontMatter keeps loosely typed fields as nodes: other tools give `compatibility` and `tags` other shapes.
type frontMatter struct {
	SchemaVersion int       `yaml:"schema_version"`
	ID            string    `yaml:"id"`
	Name          string    `yaml:"name"`
	Version       string    `yaml:"version"`
	Stage         string    `yaml:"stage"`
	Description   string    `yaml:"description"`
	Tags          yaml.Node `yaml:"tags"`
	Compatibility yaml.Node `yaml:"compatibility"`
	Execution     struct {
		Mode string `yaml:"mode"`
	} `yaml:"execution"`
}

func read(files fs.FS, name string) (Skill, error) {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return Skill{}, err
	}
	decoded, ok := text.Decode(data)
	if !ok {
		return Skill{}, errors.New("it is not text; save it as UTF-8")
	}
	front, body, ok := text.FrontMatter(decoded)
	if !ok {
		return Skill{}, errors.New("it has no front matter; start it with a name and a description between --- lines")
	}
	var f frontMatter
	if err := yaml.Unmarshal([]byte(quoteDescription(front)), &f); err != nil {
		return Skill{}, fmt.Errorf("its front matter is not valid: %s", text.Line(err.Error(), 200))
	}
	skill := Skill{
		ID:          text.Line(cmp.Or(f.ID, f.Name), 128),
		Name:        text.Line(cmp.Or(f.Name, f.ID), 128),
		Version:     cmp.Or(f.Version, "1.0.0"),
		Stage:       cmp.Or(f.Stage, "general"),
		Description: text.Line(f.Description, 2000),
		Tags:        list(f.Tags),
		Mode:        cmp.Or(f.Execution.Mode, modes[0]),
		Body:        strings.TrimSpace(body),
	}
	var compatibility struct {
		Languages yaml.Node `yaml:"languages"`
	}
	if f.Compatibility.Decode(&compatibility) == nil {
		skill.Languages = append(skill.Languages, list(compatibility.Languages)...)
	}
	switch {
	case f.SchemaVersion > formatVersion:
		return Skill{}, fmt.Errorf("it has schema_version %d; update Pullwright", f.SchemaVersion)
	case skill.ID == "":
		return Skill{}, errors.New("it has neither an id nor a name; add one")
	case skill.Description == "":
		return Skill{}, errors.New("it has no description; add one")
	case !slices.Contains(modes, skill.Mode):
		return Skill{}, fmt.Errorf("execution.mode is %q; use one of %s", skill.Mode, strings.Join(modes, ", "))
	}
	return skill, nil
}

// plainDescription is a description on one line, with no quotes and no continuation.
var plainDescription = regexp.MustCompile(`(?m)^description:[ \t]+([^"'|>\s].*)\n(\S|\n*\z)`)

// quoteDescription reads a one-line description as people mean it. As YAML, "Use when: x" is an
// error and "fix issue #12" silently loses its end.
func quoteDescription(front string) string {
	at := plainDescription.FindStringSubmatchIndex(front)
	if at == nil {
		return front
	}
	return front[:at[2]] + strconv.Quote(front[at[2]:at[3]]) + front[at[3]:]
}

// list reads a sequence, or a string with commas.
func list(node yaml.Node) []string {
	items := []string{}
	for _, item := range append([]*yaml.Node{&node}, node.Content...) {
		for value := range strings.SplitSeq(item.Value, ",") {
			if value = text.Line(value, 64); value != "" {
				items = append(items, value)
			}
		}
	}
	return items
}
