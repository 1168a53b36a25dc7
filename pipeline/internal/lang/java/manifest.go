package java

import (
	"encoding/xml"
	"io"
	"path"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

func manifest(file string) func(string) source.Manifest {
	switch path.Base(file) {
	case "pom.xml":
		return readPOM
	case "build.gradle", "build.gradle.kts":
		return readGradle
	}
	return nil
}

type artifact struct {
	Group   string `xml:"groupId"`
	Name    string `xml:"artifactId"`
	Version string `xml:"version"`
	Scope   string `xml:"scope"`
}

func (a artifact) coordinate() string {
	return strings.TrimSpace(a.Group) + ":" + strings.TrimSpace(a.Name)
}

func readPOM(content string) (m source.Manifest) {
	var project struct {
		artifact
		Dependencies []artifact `xml:"dependencies>dependency"`
	}
	decoder := xml.NewDecoder(strings.NewReader(content))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if decoder.Decode(&project) != nil {
		return m
	}
	m.Names = []string{project.coordinate()}
	for _, d := range project.Dependencies {
		if strings.Contains(d.Version, "${") {
			d.Version = ""
		}
		m.Dependencies = append(m.Dependencies, source.Dependency{Name: d.coordinate(), Version: d.Version, Extra: d.Scope == "test"})
	}
	return m
}

var gradleDependency = lazy.MustCompile(`(\w*)[ (]*["']([\w.-]+:[\w.-]+)(?::([^"']+))?["']`)

// readGradle finds only coordinates that are written out; the file is never run.
func readGradle(content string) (m source.Manifest) {
	for _, match := range gradleDependency.FindAllStringSubmatch(content, -1) {
		extra := strings.Contains(strings.ToLower(match[1]), "test") || match[1] == "classpath"
		m.Dependencies = append(m.Dependencies, source.Dependency{Name: match[2], Version: match[3], Extra: extra})
	}
	return m
}
