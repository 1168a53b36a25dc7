package source

import (
	"maps"
	"slices"
	"strings"
)

// Values collects what a decoded document holds at dotted paths, in which "*" stands for every key.
func Values(document any, paths ...string) []any {
	var found []any
	table, _ := document.(map[string]any)
	for _, dotted := range paths {
		switch first, rest, _ := strings.Cut(dotted, "."); {
		case document == nil:
		case first == "":
			found = append(found, document)
		case first == "*":
			for _, key := range slices.Sorted(maps.Keys(table)) {
				found = append(found, Values(table[key], rest)...)
			}
		default:
			found = append(found, Values(table[first], rest)...)
		}
	}
	return found
}

// Strings is those of the Values that are strings.
func Strings(document any, paths ...string) []string {
	var found []string
	for _, value := range Values(document, paths...) {
		if s, ok := value.(string); ok {
			found = append(found, s)
		}
	}
	return found
}

// AddTables takes dependencies from tables that give each name a version, or a table with a version or a path.
func (m *Manifest) AddTables(tables []any, extra bool) {
	for _, value := range tables {
		table, _ := value.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(table)) {
			version := strings.Join(Strings(table[name], "", "version"), "")
			m.Dependencies = append(m.Dependencies, Dependency{Name: name, Version: version, Extra: extra})
			m.Folders = append(m.Folders, Strings(table[name], "path")...)
		}
	}
}
