package project

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pullwright/pullwright/internal/lazy"
)

// addScoped takes in the files under .github/instructions whose applyTo matches one of files.
func (c *collector) addScoped(files []string) {
	entries, _ := c.tree.Files() // a tree that cannot be listed still has its other rules
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Path, ".github/instructions/") || !strings.HasSuffix(entry.Path, ".instructions.md") {
			continue
		}
		_, content := c.read(entry.Path)
		header, _ := splitFrontMatter(content)
		if slices.ContainsFunc(applyTo(header), func(glob string) bool { return matchesAny(glob, files) }) {
			c.add(entry.Path, ".", 0)
		}
	}
}

var (
	applyToField = lazy.MustCompile(`(?m)^applyTo:(.*(?:\n[ \t-].*)*)`)
	applyToNoise = lazy.MustCompile(`(?m)^\s*- |\s#.*`)
	applyToGlob  = lazy.MustCompile(`(?:\{[^{}]*\}|[^,'"\n])+`)
)

// applyTo reads the globs from a list or a comma-separated string. It does not parse the header
// as YAML, where the common unquoted form, **/*.go, is an error.
func applyTo(header string) []string {
	field := applyToField.FindStringSubmatch(header)
	if field == nil {
		return nil
	}
	value := strings.TrimSpace(applyToNoise.ReplaceAllString(field[1], ""))
	if strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") {
		value = value[1 : len(value)-1]
	}
	return applyToGlob.FindAllString(value, -1)
}

// matchesAny lets a glob without a slash match in any folder.
func matchesAny(glob string, files []string) bool {
	if glob = strings.TrimSpace(glob); !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	return slices.ContainsFunc(files, func(file string) bool {
		ok, _ := doublestar.Match(glob, path.Clean(file)) // a bad glob matches nothing
		return ok
	})
}
