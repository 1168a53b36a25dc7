package libraries

import (
	"encoding/json"
	"encoding/xml"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
)

// dependency is a library that a manifest declares.
type dependency struct {
	language, file, name, version string
}

// manifest is what one file says about its project.
type manifest struct {
	file, language string
	own            []string // the names by which the project itself is imported
	dependencies   []dependency
}

func (m *manifest) add(name, version string) {
	m.dependencies = append(m.dependencies, dependency{m.language, m.file, name, version})
}

var requirementsFile = lazy.MustCompile(`(^|/)([\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.(txt|in)$`)

func manifestLanguage(file string) string {
	switch path.Base(file) {
	case "go.mod":
		return Go
	case "package.json":
		return JavaScript
	case "pyproject.toml", "Pipfile", "setup.py", "setup.cfg":
		return Python
	case "Cargo.toml":
		return Rust
	case "pom.xml", "build.gradle", "build.gradle.kts":
		return Java
	}
	if strings.Contains(file, "requirements") && requirementsFile.MatchString(file) {
		return Python
	}
	return ""
}

// manifestsOf reads every manifest of a tree, the shallowest first.
func manifestsOf(tree repofs.Tree) []manifest {
	var all []manifest
	for _, file := range ownFiles(tree) {
		if manifestLanguage(file) != "" {
			all = append(all, parseManifest(file, read(tree, file)))
		}
	}
	slices.SortStableFunc(all, func(a, b manifest) int { return strings.Count(a.file, "/") - strings.Count(b.file, "/") })
	return all
}

func dependenciesOf(manifests []manifest) []dependency {
	var all []dependency
	for _, m := range manifests {
		all = append(all, m.dependencies...)
	}
	return all
}

var (
	setupList        = lazy.MustCompile(`(?s)(?:_requires?|(?i:requirements|requires))["']?\s*[=:]\s*(\{.*?\}|\[(?:[^\[\]]|\[[^\]]*\])*\])`)
	quoted           = lazy.MustCompile(`["']([^"'\n]+)["'](\s*:)?`)
	setupCfgList     = lazy.MustCompile(`(?m)^(?:\w+_requires?\s*=(.*(?:\n[ \t]+.*)*)|\[options\.extras_require\]((?:\n[^\[\n].*)*))`)
	gradleDependency = lazy.MustCompile(`["']([\w.-]+:[\w.-]+)(?::([^"']+))?["']`)
)

// parseManifest reads what it can. The syntax check reports a manifest that does not parse.
func parseManifest(file, src string) manifest {
	m := manifest{file: file, language: manifestLanguage(file)}
	switch name := path.Base(file); name {
	case "go.mod":
		m.readGoMod(src)
	case "package.json":
		m.readPackageJSON(src)
	case "pyproject.toml", "Pipfile", "Cargo.toml":
		var document map[string]any
		if toml.Unmarshal([]byte(src), &document) == nil {
			m.readTOML(document, "")
		}
	case "pom.xml":
		m.readPOM(src)
	case "build.gradle", "build.gradle.kts":
		for _, match := range gradleDependency.FindAllStringSubmatch(src, -1) {
			m.add(match[1], match[2])
		}
	case "setup.py":
		for _, list := range setupList.FindAllStringSubmatch(src, -1) {
			for _, item := range quoted.FindAllStringSubmatch(list[1], -1) {
				if item[2] == "" {
					m.addRequirements(item[1])
				}
			}
		}
	case "setup.cfg":
		for _, list := range setupCfgList.FindAllStringSubmatch(src, -1) {
			m.addRequirements(list[1] + list[2])
		}
	default:
		m.addRequirements(src)
	}
	return m
}

func (m *manifest) readGoMod(src string) {
	mod, err := modfile.ParseLax(m.file, []byte(src), nil)
	if err != nil {
		return
	}
	if mod.Module != nil {
		m.own = append(m.own, mod.Module.Mod.Path)
	}
	for _, require := range mod.Require {
		m.add(require.Mod.Path, require.Mod.Version)
	}
}

func (m *manifest) readPackageJSON(src string) {
	var document map[string]any
	if json.Unmarshal([]byte(src), &document) != nil {
		return
	}
	if name, ok := document["name"].(string); ok {
		m.own = append(m.own, name)
	}
	for _, key := range []string{"dependencies", "devDependencies", "peerDependencies", "optionalDependencies"} {
		m.addAll(document[key])
	}
}

var (
	dependencyTable = lazy.MustCompile(`^(project\.dependencies|(project\.optional-dependencies|dependency-groups|tool\.pdm\.dev-dependencies)\..+|tool\.(uv|poetry|hatch)\..*dependencies|(dev-)?packages|((workspace|target\..+)\.)?((dev|build)-)?dependencies)$`)
	ownName         = lazy.MustCompile(`^(project|tool\.poetry|package|lib)\.name$`)
)

func (m *manifest) readTOML(table map[string]any, prefix string) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		inner, isTable := table[key].(map[string]any)
		name, isText := table[key].(string)
		switch {
		case dependencyTable.MatchString(prefix + key):
			m.addAll(table[key])
		case isText && ownName.MatchString(prefix+key):
			m.own = append(m.own, name)
		case isTable:
			m.readTOML(inner, prefix+key+".")
		}
	}
}

// addAll takes a list of Python requirements, or a table of names and versions.
func (m *manifest) addAll(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			line, _ := item.(string)
			m.addRequirements(line)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			version, _ := value[name].(string)
			if details, ok := value[name].(map[string]any); ok {
				version, _ = details["version"].(string)
			}
			if name != "python" {
				m.add(name, version)
			}
		}
	}
}

var (
	requirement = lazy.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*((?:[<>!~@(]|==)[^;#\\]*)?(?:$|[;#\\]|--)`)
	directURL   = lazy.MustCompile(`^(?:-e\s+)?([\w+]+://\S+)`)
)

func (m *manifest) addRequirements(lines string) {
	for line := range strings.Lines(lines) {
		line = strings.TrimSpace(line)
		if match := requirement.FindStringSubmatch(line); match != nil {
			m.add(match[1], strings.TrimSpace(match[2]))
		} else if match := directURL.FindStringSubmatch(line); match != nil {
			name := match[1]
			if _, egg, ok := strings.Cut(name, "#egg="); ok {
				name = egg
			}
			m.add(name, "")
		}
	}
}

func (m *manifest) readPOM(src string) {
	type artifact struct {
		Group   string `xml:"groupId"`
		Name    string `xml:"artifactId"`
		Version string `xml:"version"`
	}
	var project struct {
		artifact
		Dependencies []artifact `xml:"dependencies>dependency"`
	}
	if xml.Unmarshal([]byte(src), &project) != nil {
		return
	}
	m.own = append(m.own, project.Group+":"+project.Name)
	for _, d := range project.Dependencies {
		if strings.Contains(d.Version, "${") {
			d.Version = ""
		}
		m.add(d.Group+":"+d.Name, d.Version)
	}
}
