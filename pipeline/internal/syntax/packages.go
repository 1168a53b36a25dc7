package syntax

import (
	"maps"
	"slices"
)

// GoPackageName is the name that a Go package probably has, going by its path.
func GoPackageName(importPath string) string { return assumedName(importPath) }

// GoStandard returns the standard package that `name.symbol` means, or "". One that exports the symbol comes first.
func GoStandard(name, symbol string) string {
	named := slices.DeleteFunc(slices.Sorted(maps.Keys(stdlib())), func(path string) bool { return assumedName(path) != name })
	if len(named) == 0 {
		return ""
	}
	return named[max(slices.IndexFunc(named, func(path string) bool { return slices.Contains(stdlib()[path], symbol) }), 0)]
}
