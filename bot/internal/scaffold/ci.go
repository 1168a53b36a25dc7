package scaffold

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/internal/repofs"
)

// findCI lists the workflows that can run on one of Pullwright's branches or pull requests.
func (w *Workflow) findCI(tree repofs.Tree, entries []repofs.Entry) {
	for _, entry := range entries {
		file := entry.Path
		if ext := path.Ext(file); path.Dir(file) != path.Dir(WorkflowPath) || file == WorkflowPath || ext != ".yml" && ext != ".yaml" {
			continue
		}
		var workflow struct {
			Name string
			On   any
		}
		data, err := tree.Read(file)
		if err == nil {
			err = yaml.Unmarshal(data, &workflow)
		}
		name := cmp.Or(workflow.Name, file) // as GitHub names one that has no name
		switch {
		case err != nil || !literal(name):
			w.Skipped = append(w.Skipped, fmt.Sprintf("The name of the workflow %q could not be read. If it is CI, add it under workflow_run.", file))
		case isCI(workflow.On) && name != "Pullwright" && !slices.Contains(w.CI, name):
			w.CI = append(w.CI, name)
		}
	}
}

func isCI(on any) bool {
	switch on := on.(type) {
	case string:
		return on == "push" || on == "pull_request"
	case []any:
		return slices.ContainsFunc(on, isCI)
	case map[string]any:
		_, pullRequest := on["pull_request"]
		push, onPush := on["push"]
		filters, _ := push.(map[string]any)
		tagsOnly := (filters["tags"] != nil || filters["tags-ignore"] != nil) && filters["branches"] == nil && filters["branches-ignore"] == nil
		return pullRequest || onPush && !tagsOnly
	}
	return false
}

var patternCharacter = regexp.MustCompile(`[*?+\[\]!\\]`)

// pattern escapes a workflow's name. GitHub reads it as a glob, and refuses the whole file over one such as "C++".
func pattern(name string) string { return patternCharacter.ReplaceAllString(name, `\$0`) }
