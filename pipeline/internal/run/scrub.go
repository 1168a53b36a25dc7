package run

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
)

// minPrivate keeps values such as "1" or "/" from being replaced wherever they occur.
const minPrivate = 5

// Hide makes Scrub replace a value: the record gets pushed, so it may hold no host, variable or home path.
func (r *Run) Hide(value, with string) {
	if r.private == nil {
		r.private = map[string]string{}
	}
	if len(value) >= minPrivate {
		r.private[value] = with
	}
}

// Scrub makes a program's output or an error fit for the record.
func (r *Run) Scrub(s string) string {
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, value := range slices.SortedFunc(maps.Keys(r.private), longestFirst) {
		s = strings.ReplaceAll(s, value, r.private[value])
	}
	return text.Clean(s)
}
