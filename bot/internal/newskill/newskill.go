// Package newskill writes the files that a new skill starts from.
package newskill

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"
	"text/template"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/skills"
)

//go:embed templates
var templates embed.FS

// Files renders a skill, by file name. The loader judges it, so that a new skill passes `skills check`.
func Files(id, mode string) (map[string][]byte, error) {
	if modes := []string{skills.LLMOnly, skills.DeterministicOnly, skills.LLMWithPostprocess}; !slices.Contains(modes, mode) {
		return nil, fmt.Errorf("the mode is %.40q: use one of %s", mode, strings.Join(modes, ", "))
	}
	stage, _, _ := strings.Cut(id, ".")
	if !slices.Contains([]string{"planning", "implementation", "verification"}, stage) {
		stage = "general"
	}
	name := strings.NewReplacer(".", " ", "_", " ", "-", " ").Replace(id)
	values := map[string]any{
		"ID": id, "Name": text.Line(name, 60), "Stage": stage, "Mode": mode,
		"Handler": mode != skills.LLMOnly, "Verifies": stage == "verification" && mode == skills.DeterministicOnly,
	}
	names := []string{"SKILL.md"}
	if mode != skills.LLMOnly {
		names = append(names, "handler.py", "output.schema.json")
	}
	files, folder := map[string][]byte{}, fstest.MapFS{}
	for _, name := range names {
		var out bytes.Buffer
		if err := template.Must(template.ParseFS(templates, "templates/"+name+".tmpl")).Execute(&out, values); err != nil {
			return nil, err
		}
		files[name], folder[name] = out.Bytes(), &fstest.MapFile{Data: out.Bytes()}
	}
	library, _, err := skills.Load(folder)
	if err != nil {
		return nil, err
	}
	if _, loaded := library.Get(id); !loaded || len(library.Findings()) > 0 {
		return nil, fmt.Errorf("%.60q cannot be a skill's id: write lower-case words joined by dots, such as implementation.migrations", id)
	}
	return files, nil
}

// Write puts the files in a new folder, all or none, and returns their paths in order.
func Write(dir string, files map[string][]byte) (paths []string, err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o755); errors.Is(err, os.ErrExist) {
		return nil, fmt.Errorf("%s already exists: move it away, or choose another id", dir)
	} else if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		paths = append(paths, filepath.Join(dir, name))
		if err := os.WriteFile(filepath.Join(dir, name), files[name], 0o644); err != nil {
			return nil, errors.Join(err, os.RemoveAll(dir))
		}
	}
	return paths, nil
}
