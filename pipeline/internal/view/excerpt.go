package view

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// This file chooses what to show of a file that is too long to show whole.

const (
	// mostNamesakes is how many definitions of one file a name may stand for. With more, their class must be mentioned.
	mostNamesakes = 3
	// contextLines are shown on each side of a line whose function is too long to show.
	contextLines = 12
	// seenContextLines on each side are enough for such a line to count as seen.
	seenContextLines = 3
)

// choose selects a whole file if it fits in tokens. Otherwise it selects the imports, what q names, the pieces that
// match q best, and signatures. Only what q names and the best match may take it past tokens, up to most.
func (f *file) choose(q Query, tokens, most int) *selection {
	s, most := f.none(), min(most, 3*tokens)
	if s.add(min(tokens+labelTokens, most), span{0, len(f.lines)}) {
		return s
	}
	for i, p := range f.pieces {
		if p.imports || len(f.defs) == 0 && i < 2 { // the top of a document shows its style
			s.addWhole(max(tokens/5, min(tokens/2, 400)), p)
		}
	}
	ranked, least := f.rank(q), leastShare
	// A long class or table shares words with any text, and is seldom where a change goes.
	matching := slices.DeleteFunc(slices.Clone(ranked), func(p scored) bool {
		return p.score == 0 || !p.function && text.Tokens(f.text(p.span)) > max(tokens/4, 300)
	})
	if s.addNamed(q, tokens, most, "") {
		least *= 2
	} else if lang.IsTest(f.path) && s.addExample(ranked, min(tokens*3/2, most)) {
		least *= 2
	} else if len(matching) > 0 {
		s.addWhole(min(tokens*3/2, most), matching[0].piece)
	}
	for _, p := range matching {
		if p.score >= matching[0].score*least {
			s.addWhole(tokens-tokens/signatureShare, p.piece)
		}
	}
	limit := min(s.tokens+tokens/signatureShare, most)
	for _, p := range ranked {
		if p.name != "" {
			s.addSignature(limit, p.piece)
		}
	}
	return s
}

// addExample adds the best test that fits, to show how tests are written here.
func (s *selection) addExample(ranked []scored, limit int) bool {
	return slices.ContainsFunc(ranked, func(p scored) bool { return p.test && s.addWhole(limit, p.piece) })
}

const (
	// leastShare is how well a piece must match, as a share of the best one's score, to be shown whole.
	leastShare = 0.2
	// Signatures get one part in so many of a file's tokens.
	signatureShare = 12
)

// addNamed adds the definitions that q names or points into, but for those that seen holds, and reports whether it added
// a function or a line. A function may take up to most tokens, and a class up to half of tokens.
func (s *selection) addNamed(q Query, tokens, most int, seen string) (added bool) {
	for _, def := range s.namedBy(q) {
		limit := most
		if !def.function {
			limit = min(s.tokens+tokens/2, most)
		}
		switch {
		case strings.Contains(seen, s.text(def.span)):
		case s.addWhole(limit, def):
			added = added || def.function
		case !strings.Contains(seen, s.text(def.signature)):
			s.addSignature(most, def)
		}
	}
	for _, line := range q.linesOf(s.file) {
		def := s.around(line)
		near := piece{span: s.nearLine(line, contextLines), heads: append(slices.Clip(def.heads), def.signature)}
		switch {
		case def.function && strings.Contains(seen, s.text(def.span)):
		case def.function && s.addWhole(most, def):
			added = true
		case !strings.Contains(seen, s.text(s.nearLine(line, seenContextLines))):
			added = s.addWhole(most, near) || added
		}
	}
	return added
}

// namedBy returns the definitions that q names. Of many with one name, those count whose class q mentions too.
func (f *file) namedBy(q Query) (defs []piece) {
	for _, name := range q.Names {
		found := f.named(name)
		if len(found) == 0 {
			found = f.named(lastPart(name))
		}
		if len(found) == 0 { // a request may spell a name as it is to be, such as DisplayName for displayName
			found = slices.DeleteFunc(slices.Clone(f.defs), func(def piece) bool {
				return !notAWord.MatchString(lastPart(name)) || !strings.EqualFold(strings.Trim(lastPart(def.name), "_"), strings.Trim(lastPart(name), "_"))
			})
		}
		if len(found) > mostNamesakes {
			found = q.inMentionedClass(found)
		}
		if len(found) <= mostNamesakes {
			defs = append(defs, found...)
		}
	}
	return defs
}

// inMentionedClass keeps the definitions whose class q spells out or, if there are none, speaks of in plain words, as
// "date ranges" does of DateRange.
func (q Query) inMentionedClass(defs []piece) []piece {
	var spelled, spoken []piece
	for _, def := range defs {
		class := classOf(def.name)
		if q.identifiers[class] > 0 {
			spelled = append(spelled, def)
		} else if parts := words(class); len(parts) > 0 && !slices.ContainsFunc(parts, func(word string) bool { return q.words[word] == 0 }) {
			spoken = append(spoken, def)
		}
	}
	if len(spelled) > 0 {
		return spelled
	}
	return spoken
}

type scored struct {
	piece
	score float64
}

// rank orders the pieces by what they share with q. A term counts more the fewer pieces have it, and more in a name.
func (f *file) rank(q Query) []scored {
	terms, holders := make([]map[string]float64, len(f.pieces)), map[string]float64{}
	known := map[string][]string{}
	for i, p := range f.pieces {
		terms[i] = q.terms(f.text(p.span), known)
		for term, weight := range q.terms(p.name, known) {
			terms[i][term] = weight * classWeight
		}
		for term, weight := range q.terms(lastPart(p.name), known) {
			terms[i][term] = weight * nameWeight
		}
		for term := range terms[i] {
			holders[term]++
		}
	}
	ranked := make([]scored, len(f.pieces))
	for i, p := range f.pieces {
		ranked[i].piece = p
		var parts []float64
		for term, weight := range terms[i] {
			parts = append(parts, weight*math.Log(1+float64(len(f.pieces))/holders[term]))
		}
		slices.Sort(parts) // a sum in the map's order would differ from run to run
		for _, part := range parts {
			ranked[i].score += part
		}
		ranked[i].score /= math.Pow(float64(text.Tokens(f.text(p.span))+shortPiece), lengthPenalty)
	}
	slices.SortStableFunc(ranked, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	return ranked
}

// A term counts more in a definition's own name and in its class's. A long piece holds more terms by chance, so its score
// is divided by a small power of its tokens.
const (
	nameWeight    = 3.0
	classWeight   = 2.0
	shortPiece    = 100
	lengthPenalty = 0.3
)

// terms returns the words and the whole identifiers that code shares with q. known spares splitting an identifier twice.
func (q Query) terms(code string, known map[string][]string) map[string]float64 {
	shared := map[string]float64{}
	for name := range strings.FieldsFuncSeq(code, func(r rune) bool { return !inWord(r) }) {
		if weight := q.identifiers[name]; weight > 0 && len(name) > 2 && !commonWords[name] {
			shared["="+name] = weight
		}
		parts, split := known[name]
		if !split {
			parts = words(name)
			known[name] = parts
		}
		for _, word := range parts {
			if weight := q.words[word]; weight > 0 {
				shared[word] = weight
			}
		}
	}
	return shared
}
