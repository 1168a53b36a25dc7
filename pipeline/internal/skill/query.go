package skill

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// query finds a request's words in other texts.
type query struct {
	terms map[string]int
	// known spares stemming a word twice, which is most of the cost among a thousand skills.
	known map[string][]int
}

func newQuery(request string) *query {
	q := &query{terms: map[string]int{}, known: map[string][]int{}}
	for i, stem := range slices.Compact(slices.Sorted(slices.Values(stems(strings.ReplaceAll(request, "_", " "))))) {
		q.terms[stem] = i
	}
	return q
}

// stems takes off two endings, so that "migrations" meets "migration", and "queries" "query".
func stems(s string) (all []string) {
	for once := range wording.Stems(s) {
		for twice := range wording.Stems(once) {
			twice = strings.TrimRight(twice, "s")
			if len(twice) > 3 && strings.HasSuffix(twice, "y") {
				twice = twice[:len(twice)-1] + "i"
			}
			all = append(all, twice)
		}
	}
	return all
}

// match raises the weight of each of the query's terms that s has to at least weight, and counts the words of s.
func (q *query) match(s string, weight float64, weights map[int]float64) (words int) {
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) }) {
		terms, ok := q.known[word]
		if !ok {
			for _, stem := range stems(word) {
				if term, asked := q.terms[stem]; asked {
					terms = append(terms, term)
				}
			}
			q.known[word] = terms
		}
		for _, term := range terms {
			weights[term] = max(weights[term], weight)
		}
		words++
	}
	return words
}

// document is a title and a text. A word counts for more in the title.
type document struct{ title, text string }

const titleWeight = 2.5

// scores rates documents as BM25 does, but counts a word once: rare words count most, and long texts less.
func (q *query) scores(documents []document) []float64 {
	found, lengths := make([]map[int]float64, len(documents)), make([]float64, len(documents))
	holders, total := make([]float64, len(q.terms)), 1.0
	for i, d := range documents {
		found[i] = map[int]float64{}
		lengths[i] = float64(q.match(d.title, titleWeight, found[i]) + q.match(d.text, 1, found[i]))
		total += lengths[i]
		for term := range found[i] {
			holders[term]++
		}
	}
	n, scores := float64(len(documents)), make([]float64, len(documents))
	for i := range documents {
		for _, term := range slices.Sorted(maps.Keys(found[i])) { // a sum of floats depends on its order
			scores[i] += found[i][term] * math.Log(1+n/holders[term])
		}
		scores[i] /= 0.6 + 0.4*lengths[i]*n/total
	}
	return scores
}
