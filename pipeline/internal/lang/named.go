package lang

import (
	"slices"
	"strings"
)

// Word is the definition's name as a request would have it: in lower case, and without its class or type.
func (d Def) Word() string {
	return strings.ToLower(d.Name[strings.LastIndexByte(d.Name, '.')+1:])
}

// Named returns the functions and methods of a file that are among the words, in the words' order.
func Named(path string, src []byte, words []string) []Def {
	named := slices.DeleteFunc(Scan(path, src), func(d Def) bool {
		return d.Kind != Function && d.Kind != Method || !slices.Contains(words, d.Word())
	})
	slices.SortStableFunc(named, func(a, b Def) int { return slices.Index(words, a.Word()) - slices.Index(words, b.Word()) })
	return named
}
