package suite

import "github.com/pullwright/pullwright/internal/lazy"

var missingName = lazy.MustCompile(`(?:undefined: (?:\w+\.)?|has no field or method |unknown field |cannot import name '|No module named '(?:\w+\.)*|` +
	`has no attribute '|name '|unexpected keyword argument '|Cannot find module '(?:[^']*/)?|export named '|` +
	"cannot find \\w+ `|unresolved import `(?:\\w+::)*|no method named `|symbol: +\\w+ )(\\w+)|(\\w+)\\)? is not (?:defined|a function|a constructor)")

// MissingNames lists the names that the output of a compiler or a test says are not defined.
func MissingNames(output string) (names []string) {
	for _, m := range missingName.FindAllStringSubmatch(output, -1) {
		names = append(names, m[1]+m[2])
	}
	return names
}
