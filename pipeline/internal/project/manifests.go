package project

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	maxManifests     = 16
	maxManifestBytes = 256 << 10
)

// needs is what one manifest depends on: to run, and otherwise (tests, tools, extras).
type needs struct{ main, other []string }

// dependencies reads the manifests nearest the root. What the code needs to run comes first.
func dependencies(tree repofs.Tree, files, languages []string) ([]string, error) {
	var manifests []string
	for _, file := range files {
		if parserFor(file) != nil && isOfProduct(file, languages) {
			manifests = append(manifests, file)
		}
	}
	slices.SortStableFunc(manifests, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	var all needs
	for _, file := range manifests[:min(len(manifests), maxManifests)] {
		data, err := tree.Read(file)
		if err != nil {
			return nil, err
		}
		if len(data) > maxManifestBytes {
			continue
		}
		if content, ok := text.Decode(data); ok {
			found := parserFor(file)(content)
			all.main, all.other = append(all.main, found.main...), append(all.other, found.other...)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(all.main, all.other...), func(name string) bool {
		unwanted := seen[name] || !packageName.MatchString(name)
		seen[name] = true
		return unwanted
	}), nil
}

// isOfProduct passes over manifests of examples, and of tools in a language that the repository
// hardly uses, such as a documentation site's. One at the root always counts.
func isOfProduct(manifest string, languages []string) bool {
	dir, name := path.Split(manifest)
	served := cmp.Or(languagesByManifest[name], "Python")
	return dir == "" || !hasFolder(dir, sideFolders) &&
		(len(languages) == 0 || slices.ContainsFunc(strings.Fields(served), func(l string) bool { return slices.Contains(languages, l) }))
}

// packageName keeps prose and unexpanded variables out of the prompt.
var packageName = lazy.MustCompile(`^[@\w][\w./~-]{0,99}$`)

func parserFor(file string) func(content string) needs {
	dir, name := path.Split(file)
	switch name {
	case "go.mod":
		return goMod
	case "pyproject.toml":
		return pyproject
	case "setup.cfg":
		return setupCfg
	case "setup.py":
		return setupPy
	case "requirements.txt":
		return func(content string) needs { return needs{main: pythonNames(strings.Split(content, "\n"))} }
	case "package.json":
		return packageJSON
	case "Cargo.toml":
		return cargoToml
	case "pom.xml":
		return pomXML
	case "build.gradle", "build.gradle.kts":
		return gradle
	}
	if strings.HasSuffix(name, ".txt") && (strings.Contains(name, "requirements") || dir == "requirements/") {
		return func(content string) needs { return needs{other: pythonNames(strings.Split(content, "\n"))} }
	}
	return nil
}

func goMod(content string) (n needs) {
	file, err := modfile.ParseLax("go.mod", []byte(content), nil)
	if err != nil {
		return n
	}
	for _, require := range file.Require {
		if !require.Indirect {
			n.main = append(n.main, require.Mod.Path)
		}
	}
	return n
}

// requirement matches the name in a line such as "Flask[async]>=3", but not options, paths or URLs.
var requirement = lazy.MustCompile(`^\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~;@#])`)

func pythonNames(requirements []string) []string {
	var names []string
	for _, line := range requirements {
		if match := requirement.FindStringSubmatch(line); match != nil && match[1] != "python" {
			names = append(names, strings.ReplaceAll(strings.ToLower(match[1]), "_", "-"))
		}
	}
	return names
}

func pyproject(content string) needs {
	var doc any
	_ = toml.Unmarshal([]byte(content), &doc) // a malformed file has no dependencies
	return needs{
		main: pythonNames(namesAt(doc, "project.dependencies", "tool.poetry.dependencies")),
		other: pythonNames(namesAt(doc, "project.optional-dependencies.*", "dependency-groups.*",
			"tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies", "tool.uv.dev-dependencies")),
	}
}

var (
	cfgRequires = lazy.MustCompile(`(?m)^install_requires\s*[=:](.*(?:\n(?:[ \t#].*)?$)*)`)
	cfgExtras   = lazy.MustCompile(`(?m)^\[options\.extras_require\]((?:\n(?:[^\[\n].*)?$)*)`)
	cfgKey      = lazy.MustCompile(`(?m)^\S+?\s*=`)
	pyRequires  = lazy.MustCompile(`(?i)install_requires\s*=\s*\[((?:"[^"\n]*"|'[^'\n]*'|#.*|[^\]])*)\]`)
	pyString    = lazy.MustCompile(`#.*|"([^"\n]*)"|'([^'\n]*)'`)
)

func setupCfg(content string) (n needs) {
	if match := cfgRequires.FindStringSubmatch(content); match != nil {
		n.main = pythonNames(strings.Split(match[1], "\n"))
	}
	if match := cfgExtras.FindStringSubmatch(content); match != nil {
		n.other = pythonNames(strings.Split(cfgKey.ReplaceAllString(match[1], ""), "\n"))
	}
	return n
}

// setupPy finds only a list that is written out; the file is never run.
func setupPy(content string) needs {
	var requirements []string
	if list := pyRequires.FindStringSubmatch(content); list != nil {
		for _, item := range pyString.FindAllStringSubmatch(list[1], -1) {
			requirements = append(requirements, item[1]+item[2])
		}
	}
	return needs{main: pythonNames(requirements)}
}

func packageJSON(content string) needs {
	var doc any
	_ = json.Unmarshal([]byte(content), &doc) // a malformed file has no dependencies
	return needs{namesAt(doc, "dependencies", "peerDependencies"), namesAt(doc, "devDependencies")}
}

func cargoToml(content string) needs {
	var doc any
	_ = toml.Unmarshal([]byte(content), &doc) // a malformed file has no dependencies
	return needs{namesAt(doc, "dependencies", "workspace.dependencies"), namesAt(doc, "target.*.dependencies", "dev-dependencies")}
}

func pomXML(content string) (n needs) {
	var pom struct {
		Dependencies []struct {
			Name  string `xml:"artifactId"`
			Scope string `xml:"scope"`
		} `xml:"dependencies>dependency"`
	}
	decoder := xml.NewDecoder(strings.NewReader(content))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if decoder.Decode(&pom) != nil {
		return n
	}
	for _, dependency := range pom.Dependencies {
		if name := strings.TrimSpace(dependency.Name); dependency.Scope == "test" {
			n.other = append(n.other, name)
		} else {
			n.main = append(n.main, name)
		}
	}
	return n
}

var gradleDependency = lazy.MustCompile(`(?m)^\s*(\w*(?:[aA]pi|[iI]mplementation|Only))[ (]+["'][\w.-]+:([\w.-]+)`)

// gradle finds only coordinates that are written out; the file is never run.
func gradle(content string) (n needs) {
	for _, match := range gradleDependency.FindAllStringSubmatch(content, -1) {
		if strings.Contains(strings.ToLower(match[1]), "test") {
			n.other = append(n.other, match[2])
		} else {
			n.main = append(n.main, match[2])
		}
	}
	return n
}

// namesAt collects the strings of the lists, and the keys of the tables, at dotted paths in a
// decoded document. A "*" stands for every key.
func namesAt(doc any, paths ...string) []string {
	var names []string
	for _, dotted := range paths {
		table, _ := doc.(map[string]any)
		keys := slices.Sorted(maps.Keys(table))
		switch first, rest, _ := strings.Cut(dotted, "."); first {
		case "":
			names = append(names, keys...)
			list, _ := doc.([]any)
			for _, item := range list {
				if name, ok := item.(string); ok {
					names = append(names, name)
				}
			}
		case "*":
			for _, key := range keys {
				names = append(names, namesAt(table[key], rest)...)
			}
		default:
			names = append(names, namesAt(table[first], rest)...)
		}
	}
	return names
}
