package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
)

const (
	// notable is the least evidence that is worth a reason when there is another.
	notable    = 0.3
	maxReasons = 4
	maxListed  = 3
)

// reasons says why f was ranked. Every file with a score has at least one.
func reasons(f *file, q *query) []string {
	var strong, weak []string
	add := func(value float64, reason string) {
		if value >= notable {
			strong = append(strong, text.Line(reason, 120))
		} else if value > 0 {
			weak = append(weak, text.Line(reason, 120))
		}
	}
	if f.named {
		add(1, "named in the request")
	} else {
		add(f.evidence[byPathMention], "has a file name from the request")
	}
	if f.evidence[byTrace] > 0 {
		add(1, "in the stack trace")
	}
	add(f.evidence[byModuleMention], "its module is in the request")
	add(f.evidence[byDefinition], "defines "+bestWords(f, q, defined))
	add(f.evidence[byMessage], "holds text that the request quotes")
	add(max(f.evidence[byText], f.evidence[byDefNames]), "mentions "+bestWords(f, q, inText))
	add(max(f.evidence[byFileName], f.evidence[byFolder]), "its path shares words with the request")
	if f.testedBy != nil {
		add(f.evidence[byTest], "tested by "+f.testedBy.Path)
	}
	if f.importedBy != nil {
		add(f.evidence[byImporter], "imported by "+f.importedBy.Path)
	}
	if len(strong) == 0 {
		return weak[:min(len(weak), 1)]
	}
	return strong[:min(len(strong), maxReasons)]
}

// bestWords lists the words of the request that count most among those that f holds in a field.
func bestWords(f *file, q *query, in field) string {
	var found []queryTerm
	for _, h := range f.hits {
		if t := q.terms[h.index]; t.field == in {
			found = append(found, t)
		}
	}
	slices.SortStableFunc(found, func(a, b queryTerm) int { return cmp.Compare(b.weight(), a.weight()) })
	var words []string
	for _, t := range found {
		if len(words) < maxListed && !slices.Contains(words, t.word) {
			words = append(words, t.word)
		}
	}
	return strings.Join(words, ", ")
}
