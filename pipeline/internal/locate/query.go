package locate

import (
	"math"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	// maxRequest and maxTerms bound the work for a request with a long log pasted in.
	maxRequest = 64 << 10
	maxTerms   = 8000
	filterBits = 1 << 18

	// A word of prose weighs 1.
	titleBonus    = 2.5
	codeWeight    = 0.5
	headingWeight = 0.3
)

// query is a request, taken apart.
type query struct {
	terms []queryTerm
	index map[term]uint16
	// filter turns down most terms of a digest faster than index could.
	filter   [filterBits / 64]uint64
	mentions []mention
	// about marks the roles that the request asks to change, besides source.
	about [roleCount]bool
}

type queryTerm struct {
	field field
	// word is the term as the request spells it.
	word string
	// count is the number of occurrences, each weighed by where it stands.
	count   float64
	inTitle bool
	// code says that the word is written as code at least once, and so is no chance match for a name.
	code bool
}

// weight grows slowly with repetition, so that a long log does not drown the description.
func (t queryTerm) weight() float64 {
	w := min(t.count, 1) + math.Log(max(t.count, 1))/2
	if t.inTitle {
		w += titleBonus
	}
	return w
}

func (q *query) find(t term) (uint16, bool) {
	if bit := t % filterBits; q.filter[bit/64]&(1<<(bit%64)) == 0 {
		return 0, false
	}
	index, ok := q.index[t]
	return index, ok
}

func (q *query) add(t term, seen queryTerm) {
	index, ok := q.index[t]
	if !ok {
		if len(q.terms) < maxTerms {
			q.index[t] = uint16(len(q.terms))
			q.terms = append(q.terms, seen)
			q.filter[t%filterBits/64] |= 1 << (t % 64)
		}
		return
	}
	known := &q.terms[index]
	known.count += seen.count
	known.inTitle = known.inTitle || seen.inTitle
	known.code = known.code || seen.code
}

var (
	htmlComment = lazy.MustCompile(`(?s)<!--.*?-->`)
	// noise is what a line says about someone's machine or the web rather than about the code.
	noise = lazy.MustCompile(`https?://[^\s)]+|\S*(site|dist)-packages[/\\]|^[\s*-]*[\w.-]+\s*(:|==|\s)\s*(v?\d+\.\d+\S*|None)\s*$`)
)

func parseQuery(request string) *query {
	request = text.Clean(text.Shorten(request, maxRequest))
	request = strings.TrimSpace(htmlComment.ReplaceAllString(request, " "))
	q := &query{index: map[term]uint16{}, mentions: findMentions(request)}
	title, body, _ := strings.Cut(request, "\n")
	q.about = subjects(title)
	q.addLine(title, queryTerm{count: 1, inTitle: true})
	fenced := false
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "```"):
			fenced = !fenced
		case fenced || strings.HasPrefix(line, ">>>"):
			q.addLine(line, queryTerm{count: codeWeight})
		case strings.HasPrefix(line, "#"): // mostly the headings of an issue form
			q.addLine(line, queryTerm{count: headingWeight})
		default:
			q.addLine(line, queryTerm{count: 1})
		}
	}
	return q
}

func (q *query) addLine(line string, place queryTerm) {
	line = noise.ReplaceAllString(line, " ")
	var previous []string
	start, end := 0, 0
	for at, id := range identifiers(line) {
		stems := appendStems(nil, id)
		seen := place
		seen.word, seen.code = id, len(stems) > 1 || writtenAsCode(line, at, at+len(id))
		if !seen.code && stopWords[strings.ToLower(id)] {
			previous = nil
			continue
		}
		seen.field = defined
		q.add(termOf(defined, id), seen)
		for _, s := range stems {
			if len(s) > 1 {
				q.addWord(seen, s)
			}
		}
		if len(stems) > 1 {
			q.addWord(seen, stems...)
		}
		// "round robin" may be spelt roundRobin in the code.
		if previous != nil && at == end+1 {
			seen.word = line[start : at+len(id)]
			q.addWord(seen, append(previous, stems...)...)
		}
		previous, start, end = stems, at, at+len(id)
	}
	place.field = inMessage
	for t := range phrases(line) {
		q.add(t, place)
	}
}

func (q *query) addWord(seen queryTerm, stems ...string) {
	for _, seen.field = range []field{inText, inDefName} {
		q.add(termOf(seen.field, stems...), seen)
	}
}

func writtenAsCode(line string, start, end int) bool {
	before, after := line[:start], line[end:]
	return line[start] == '_' || strings.HasSuffix(before, "`") || strings.HasSuffix(before, ".") || strings.HasSuffix(before, "::") ||
		strings.HasPrefix(after, "(") || strings.HasPrefix(after, "`") ||
		len(after) > 1 && after[0] == '.' && identifierByte[after[1]]
}

// subjectPatterns tell a request to change tests from one to make them pass, and so on.
var subjectPatterns = map[role]*lazy.Regexp{
	roleTest: lazy.MustCompile(`(?i)^\W*tests?(\(.*\))?:|\b(add|write|extend|update|port|rewrite|remove|delete|missing|more|flaky)` +
		`\s+((an?|the|some|new|more|unit|integration|regression|missing|\w+-driven)\s+)*(tests?|test_\w+)\b|\b(is|are) flaky|\btest coverage`),
	roleDoc:     lazy.MustCompile(`(?i)^\W*document\b|\b(docs?:|docs|documentation|readme|changelog|tutorial|user guide|release notes)(\W|$)`),
	roleExample: lazy.MustCompile(`(?i)\b(examples?|demo|benchmarks?)\b`),
	roleOther:   lazy.MustCompile(`(?i)\b(ci|workflow|dockerfile|makefile|dependenc(y|ies)|bump|css|stylesheet|html|yaml|toml)\b`),
}

func subjects(title string) (about [roleCount]bool) {
	for r, pattern := range subjectPatterns {
		about[r] = pattern.MatchString(title)
	}
	return about
}
