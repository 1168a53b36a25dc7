// Package scaffold writes the files that put Pullwright to work in a repository on GitHub.
package scaffold

import (
	"bytes"
	_ "embed" // for the templates
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"text/template"

	"gopkg.in/yaml.v3"

	"github.com/pullwright/pullwright/bot/internal/config"
	"github.com/pullwright/pullwright/internal/repofs"
)

// WorkflowPath is where the workflow goes.
const WorkflowPath = ".github/workflows/pullwright.yml"

const formPath = ".github/ISSUE_TEMPLATE/pullwright.yml"

var (
	//go:embed templates/workflow.yml
	workflowText string
	//go:embed templates/config.yml
	configText []byte
	//go:embed templates/form.yml
	formText []byte
)

// Workflow is all that varies in the workflow's text.
type Workflow struct {
	Action     string
	Submodules bool // a local Action lies in one
	RunsOn     []string
	App        bool

	// These come from Inspect.
	CI         []string // the names of the repository's CI workflows
	Toolchains []string
	Steps      []step
	Skipped    []string // a sentence for each thing that the workflow leaves out
}

// File is a file to write, by its path in the repository.
type File struct {
	Path string
	Data []byte
}

// Inspect fills in what the repository's files decide.
func (w *Workflow) Inspect(tree repofs.Tree) error {
	entries, err := tree.Files()
	if err != nil {
		return err
	}
	w.findCI(tree, entries)
	w.findToolchains(newSources(tree, entries, w.Action))
	return nil
}

// Files renders the workflow, the config and the issue form.
func (w *Workflow) Files() ([]File, error) {
	// The usual braces belong to GitHub's expressions.
	t, err := template.New("").Delims("<%", "%>").Funcs(template.FuncMap{"scalar": scalar, "flow": flow, "pattern": pattern}).Parse(workflowText)
	if err != nil {
		return nil, err
	}
	var workflow bytes.Buffer
	if err := t.Execute(&workflow, w); err != nil {
		return nil, err
	}
	return []File{{WorkflowPath, workflow.Bytes()}, {config.RepoFile, configText}, {formPath, formText}}, nil
}

var plain = regexp.MustCompile(`^[\w.][\w./@-]*$`)

// scalar is s as a YAML string on one line. A JSON string is one.
func scalar(s string) string {
	if out, err := yaml.Marshal(s); err == nil && plain.MatchString(s) && string(out) == s+"\n" {
		return s
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // any string can be encoded
	return strings.TrimSpace(out.String())
}

func flow(items []string) string {
	if len(items) == 1 {
		return scalar(items[0])
	}
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = scalar(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Write creates a file under root, and reports false if it left one that was there.
// With force it replaces that file. It writes neither through a link at the path nor outside root.
func Write(root *os.Root, f File, force bool) (written bool, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot write %s (%w): its folder must be a writable one inside the repository", f.Path, err)
		}
	}()
	if err := root.MkdirAll(path.Dir(f.Path), 0o755); err != nil {
		return false, err
	}
	if force {
		if err := root.Remove(f.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	file, err := root.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = file.Write(f.Data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = root.Remove(f.Path) // or the next try would keep half a file
	}
	return err == nil, err
}
