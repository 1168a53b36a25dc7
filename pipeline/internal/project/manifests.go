package project

import (
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

const (
	maxManifests     = 16
	maxManifestBytes = 256 << 10
)

// dependencies reads the manifests nearest the root. What the code needs to run comes first.
func dependencies(tree repofs.Tree, files, languages []string) ([]string, error) {
	var manifests []string
	for _, file := range files {
		if l, _ := lang.ManifestOf(file); l != nil && isOfProduct(file, l, languages) {
			manifests = append(manifests, file)
		}
	}
	slices.SortStableFunc(manifests, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	var main, other []string
	for _, file := range manifests[:min(len(manifests), maxManifests)] {
		data, err := tree.Read(file)
		if err != nil {
			return nil, err
		}
		if len(data) > maxManifestBytes {
			continue
		}
		content, _ := text.Decode(data)
		l, read := lang.ManifestOf(file)
		for _, d := range read(content).Dependencies {
			if name := shortName(l, d.Name); d.Extra {
				other = append(other, name)
			} else if !d.Indirect {
				main = append(main, name)
			}
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(main, other...), func(name string) bool {
		unwanted := seen[name] || !packageName.MatchString(name)
		seen[name] = true
		return unwanted
	}), nil
}

// isOfProduct passes over manifests of examples, and of tools in a language that the repository
// hardly uses, such as a documentation site's. One at the root always counts.
func isOfProduct(manifest string, of *source.Language, languages []string) bool {
	dir, _ := path.Split(manifest)
	serves := func(title string) bool { return lang.Tagged(title).Family == of.Family }
	return dir == "" || !hasFolder(dir, sideFolders) && (len(languages) == 0 || slices.ContainsFunc(languages, serves))
}

// shortName is a library's name as people say it: without Maven's group, and in PyPI's usual spelling.
func shortName(l *source.Language, name string) string {
	if l.Name == lang.Python {
		return strings.ReplaceAll(strings.ToLower(name), "_", "-")
	}
	return name[strings.LastIndexByte(name, ':')+1:]
}

// packageName keeps prose and unexpanded variables out of the prompt.
var packageName = lazy.MustCompile(`^[@\w][\w./~-]{0,99}$`)
