package skills

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

// frontMatter keeps loosely typed fields as nodes: other tools give them other shapes.
type frontMatter struct {
	SchemaVersion int       `yaml:"schema_version"`
	ID            string    `yaml:"id"`
	Name          string    `yaml:"name"`
	Version       string    `yaml:"version"`
	Stage         string    `yaml:"stage"`
	Description   string    `yaml:"description"`
	Tags          yaml.Node `yaml:"tags"`
	Compatibility yaml.Node `yaml:"compatibility"`
	Contracts     yaml.Node `yaml:"contracts"`
	Execution     yaml.Node `yaml:"execution"`
	top           yaml.Node
}

var (
	// movableKeys are read in any section, or at the top.
	movableKeys = []string{"required_system_tools", "min_agent_runtime", "deterministic_validator"}
	// ourKeys are the top-level keys that mean something here.
	ourKeys = append([]string{"schema_version", "id", "name", "version", "stage", "description", "tags", "compatibility", "contracts", "execution"}, movableKeys...)
)

func parseFrontMatter(front string) (*frontMatter, error) {
	f, err := decode(quoteDescription(front))
	if err == nil {
		return f, nil
	}
	if f, again := decode(salvage(front)); again == nil {
		return f, nil
	}
	return nil, fmt.Errorf("its front matter is not valid: %s", text.Line(err.Error(), 200))
}

func decode(front string) (*frontMatter, error) {
	var document yaml.Node
	f := &frontMatter{}
	if err := yaml.Unmarshal([]byte(front), &document); err != nil || len(document.Content) == 0 {
		return f, err
	}
	f.top = *document.Content[0]
	return f, document.Decode(f)
}

// open reports whether the file is in the Agent Skills format, which has none of Pullwright's own fields.
func (f *frontMatter) open() bool {
	return f.ID == "" && f.Stage == "" && f.Contracts.IsZero() && f.Execution.IsZero()
}

// anywhere finds a field in whichever section the author put it, so that a misplaced requirement is not lost.
func (f *frontMatter) anywhere(key string) *yaml.Node {
	for _, section := range []*yaml.Node{&f.Compatibility, &f.Execution, &f.Contracts, &f.top} {
		if node := field(section, key); !node.IsZero() {
			return node
		}
	}
	return &yaml.Node{}
}

// field returns the value of the first of the keys that a mapping has, or a zero node.
func field(mapping *yaml.Node, keys ...string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if value := mapping.Content[i+1]; slices.Contains(keys, mapping.Content[i].Value) && value.Tag != "!!null" {
			if value.Alias != nil {
				return value.Alias
			}
			return value
		}
	}
	return &yaml.Node{}
}

// plainDescription is a description on one line, with no quotes and no continuation.
var plainDescription = lazy.MustCompile(`(?m)^description:[ \t]+([^"'|>\s].*)\n(\S|\n*\z)`)

// quoteDescription reads a one-line description as people mean it. As YAML, "Use when: x" is an
// error and "fix issue #12" silently loses its end.
func quoteDescription(front string) string {
	at := plainDescription.FindStringSubmatchIndex(front)
	if at == nil {
		return front
	}
	return front[:at[2]] + strconv.Quote(front[at[2]:at[3]]) + front[at[3]:]
}

var topLevelKey = lazy.MustCompile(`(?m)^([\w-]+):`)

// salvage rewrites a front matter that is not YAML, but that other tools read line by line. It drops their
// fields, such as `argument-hint: [file] [line]`, and quotes a description that does not parse.
func salvage(front string) string {
	starts := topLevelKey.FindAllStringSubmatchIndex(front, -1)
	if len(starts) == 0 {
		return front
	}
	var kept strings.Builder
	for i, at := range starts {
		key, block := front[at[2]:at[3]], front[at[0]:]
		if i+1 < len(starts) {
			block = front[at[0]:starts[i+1][0]]
		}
		if key == "description" {
			if _, err := decode(block); err != nil {
				block = "description: " + strconv.Quote(strings.Join(strings.Fields(block[len("description:"):]), " ")) + "\n"
			}
		}
		if slices.Contains(ourKeys, key) {
			kept.WriteString(block)
		}
	}
	return quoteDescription(kept.String())
}

// list reads a sequence, or a string with commas.
func list(node *yaml.Node) (items []string) {
	for _, item := range append([]*yaml.Node{node}, node.Content...) {
		for value := range strings.SplitSeq(item.Value, ",") {
			if value = text.Line(value, 64); value != "" {
				items = append(items, value)
			}
		}
	}
	return items
}
