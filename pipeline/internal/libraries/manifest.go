package libraries

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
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

// manifestLanguage is "" for a file that is no manifest, or one of a language whose imports cannot be checked.
func manifestLanguage(file string) string {
	if l, _ := lang.ManifestOf(file); l != nil && l.Modules != nil {
		return l.Family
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

// parseManifest reads what it can. The syntax check reports a manifest that does not parse.
func parseManifest(file, src string) manifest {
	m := manifest{file: file, language: manifestLanguage(file)}
	if _, read := lang.ManifestOf(file); read != nil {
		found := read(src)
		m.own = found.Names
		for _, d := range found.Dependencies {
			m.dependencies = append(m.dependencies, dependency{m.language, file, d.Name, d.Version})
		}
	}
	return m
}
