package python

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var requirementsFile = lazy.MustCompile(`(^|/)([\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.(txt|in)$`)

func manifest(file string) func(string) source.Manifest {
	name := path.Base(file)
	switch name {
	case "pyproject.toml", "Pipfile":
		return readTOML
	case "setup.py":
		return readSetupPy
	case "setup.cfg":
		return readSetupCfg
	}
	if !strings.Contains(file, "requirements") || !requirementsFile.MatchString(file) {
		return nil
	}
	return func(content string) (m source.Manifest) {
		addRequirements(&m, content, name != "requirements.txt")
		return m
	}
}

func readTOML(content string) (m source.Manifest) {
	var document any
	if toml.Unmarshal([]byte(content), &document) != nil {
		return m
	}
	m.Names = source.Strings(document, "project.name", "tool.poetry.name")
	for i, values := range [][]any{
		source.Values(document, "project.dependencies", "tool.poetry.dependencies", "packages"),
		source.Values(document, "project.optional-dependencies.*", "dependency-groups.*", "dev-packages", "tool.*.dev-dependencies",
			"tool.poetry.group.*.dependencies", "tool.hatch.envs.*.dependencies", "tool.hatch.envs.*.extra-dependencies"),
	} {
		for _, value := range values {
			addValue(&m, value, i > 0)
		}
	}
	m.Dependencies = slices.DeleteFunc(m.Dependencies, func(d source.Dependency) bool { return d.Name == "python" })
	m.Folders = append(m.Folders, source.Strings(document, "tool.uv.sources.*.path")...)
	return m
}

// addValue takes a list of requirements, a table of names and versions, or PDM's table of lists.
func addValue(m *source.Manifest, value any, extra bool) {
	lists := source.Values(value, "", "*")
	listed := false
	for _, list := range lists {
		items, _ := list.([]any)
		for _, item := range items {
			if line, ok := item.(string); ok {
				listed = true
				addRequirements(m, line, extra)
			}
		}
	}
	if !listed {
		m.AddTables([]any{value}, extra)
	}
}

var (
	setupName = lazy.MustCompile(`\bname\s*=\s*["']?([\w.-]+)`)
	setupList = lazy.MustCompile(`(?s)(\w*_requires?|\w*(?i:requirements|requires))["']?\s*[=:]\s*(\{.*?\}|\[(?:[^\[\]]|\[[^\]]*\])*\])`)
	quoted    = lazy.MustCompile(`#.*|(?:"([^"\n]+)"|'([^'\n]+)')(\s*:)?`)
	cfgList   = lazy.MustCompile(`(?m)^(?:(\w+_requires?)\s*[=:](.*(?:\n(?:[ \t#].*)?$)*)|\[options\.extras_require\]((?:\n(?:[^\[\n].*)?$)*))`)
	cfgKey    = lazy.MustCompile(`(?m)^\S+?\s*=`)
)

func named(content string) (m source.Manifest) {
	if name := setupName.FindStringSubmatch(content); name != nil {
		m.Names = name[1:]
	}
	return m
}

// readSetupPy finds only lists that are written out; the file is never run.
func readSetupPy(content string) source.Manifest {
	m := named(content)
	for _, list := range setupList.FindAllStringSubmatch(content, -1) {
		for _, item := range quoted.FindAllStringSubmatch(list[2], -1) {
			if item[3] == "" {
				addRequirements(&m, item[1]+item[2], !strings.EqualFold(list[1], "install_requires"))
			}
		}
	}
	return m
}

func readSetupCfg(content string) source.Manifest {
	m := named(content)
	for _, list := range cfgList.FindAllStringSubmatch(content, -1) {
		addRequirements(&m, list[2]+cfgKey.ReplaceAllString(list[3], ""), list[1] != "install_requires")
	}
	return m
}

var (
	requirement  = lazy.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*((?:[<>!~@(]|==)[^;#\\]*)?(?:$|[;#\\]|--)`)
	directURL    = lazy.MustCompile(`^(?:-e\s+)?([\w+]+://\S+)`)
	relativePath = lazy.MustCompile(`\.\./[\w./-]+`)
)

func addRequirements(m *source.Manifest, lines string, extra bool) {
	for line := range strings.Lines(lines) {
		line = strings.TrimSpace(line)
		if match := requirement.FindStringSubmatch(line); match != nil {
			m.Dependencies = append(m.Dependencies, source.Dependency{Name: match[1], Version: strings.TrimSpace(match[2]), Extra: extra})
		} else if match := directURL.FindStringSubmatch(line); match != nil {
			name := match[1]
			if _, egg, ok := strings.Cut(name, "#egg="); ok {
				name = egg
			}
			m.Dependencies = append(m.Dependencies, source.Dependency{Name: name, Extra: extra})
		}
		m.Folders = append(m.Folders, relativePath.FindAllString(line, -1)...)
	}
}
