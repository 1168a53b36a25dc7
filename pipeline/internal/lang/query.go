package lang

import (
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// query is what a request or an error message says about one file.
type query struct {
	names  map[string]bool
	lines  []int              // referenced lines, from 0
	weight map[string]float64 // of each word: the rarer in the file, the more
	hits   [][]string         // the query's words on each line
}

var (
	identifier = lazy.MustCompile(`[\pL_$][\pL\pN_$]*`)
	wordPart   = lazy.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+\pN*|\p{Lu}+\pN*`)
)

func newQuery(file, request string, lines []string) query {
	q := query{names: map[string]bool{}, weight: map[string]float64{}, hits: make([][]string, len(lines))}
	for _, name := range identifier.FindAllString(request, -1) {
		q.names[name] = true
	}
	reference := regexp.MustCompile(`(?:^|[^\w.-])` + regexp.QuoteMeta(strings.ToValidUTF8(path.Base(file), "")) + `(?::|\(|#L|"?,? line )(\d+)`)
	for _, match := range reference.FindAllStringSubmatch(request, -1) {
		if line, err := strconv.Atoi(match[1]); err == nil {
			q.lines = append(q.lines, line-1)
		}
	}
	wanted, count := set(strings.Join(words(request), " ")), map[string]int{}
	for i, line := range lines {
		for _, word := range words(line) {
			if wanted[word] {
				q.hits[i] = append(q.hits[i], word)
				count[word]++
			}
		}
	}
	for word, n := range count {
		q.weight[word] = math.Log(1 + float64(len(lines))/float64(n))
	}
	return q
}

var commonWords = set("the and for that this with from not are should when")

// words splits text and identifiers into lower-case words, without plural endings.
func words(s string) []string {
	var found []string
	for _, word := range wordPart.FindAllString(s, -1) {
		if word = strings.ToLower(word); len(word) > 2 && !commonWords[word] {
			found = append(found, strings.TrimSuffix(word, "s"))
		}
	}
	return found
}

// score ranks a referenced line above a name, and a name above shared words.
func (q query) score(p piece) float64 {
	score := 0.0
	for _, word := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(q.hits[min(p.from, len(q.hits)):min(p.to, len(q.hits))]...)))) {
		score += q.weight[word]
	}
	if slices.ContainsFunc(q.lines, func(line int) bool { return p.from <= line && line < p.to }) {
		score += 100
	}
	name := p.name[strings.LastIndexByte(p.name, '.')+1:]
	for _, word := range words(name) {
		score += 2 * q.weight[word]
	}
	score /= math.Log10(10 + float64(p.to-p.from))
	if q.names[name] {
		score += 30
	}
	return score
}
