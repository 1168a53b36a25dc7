package skill

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// query finds a request's words in other texts.
type query struct {
	terms map[string]int
	// Stemming is most of the cost among a thousand skills. starts spares it for a word that begins like none
	// of the request's, and known for one that was seen before.
	starts map[uint32]bool
	known  map[string][]int
}

func newQuery(request string) *query {
	q := &query{terms: map[string]int{}, starts: map[uint32]bool{}, known: map[string][]int{}}
	request = strings.ReplaceAll(request, "_", " ")
	for _, word := range wording.Words(request) {
		q.starts[startOf(word)] = true
	}
	q.starts[0] = true
	for i, stem := range slices.Compact(slices.Sorted(slices.Values(stems(request)))) {
		q.terms[stem] = i
	}
	return q
}

// startOf is a word's first three letters, which its stem keeps. It is 0 for a word that is not all ASCII.
func startOf(word string) (start uint32) {
	for i := range len(word) {
		if word[i] >= utf8.RuneSelf {
			return 0
		} else if i < 3 {
			start = start<<8 | uint32(word[i]|0x20)
		}
	}
	return start
}

// stems takes off two endings, so that "migrations" meets "migration", and "queries" "query".
func stems(s string) (all []string) {
	for once := range wording.Stems(s) {
		for twice := range wording.Stems(once) {
			if bare := strings.TrimRight(twice, "s"); len(bare) >= 3 {
				twice = bare
			}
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
		if words++; !q.starts[startOf(word)] {
			continue
		}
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
