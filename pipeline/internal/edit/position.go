package edit

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// This file chooses where a new item goes: as a maintainer would, beside those that are like it.

// position is the number of the file's items that come before the new given[i].
func (p *placer) position(i int) int {
	it := p.given[i]
	from, to := p.section(i)
	switch {
	case it.Kind == lang.Docstring:
		return 0
	case it.Last || it.Kind == lang.Label || from == to:
		return max(to, afterLast(p.have, func(*item) bool { return it.Last || it.Kind == lang.Label }))
	}
	have := p.have[from:to]
	at, ok := p.besideNeighbour(have, i, true)
	if !ok {
		at, ok = amongSiblings(have, it)
	}
	if !ok {
		at, ok = p.besideNeighbour(have, i, false)
	}
	if !ok {
		at = p.usualPosition(have, it)
	}
	at = min(at, max(p.firstUser(have, it), afterNeeded(have, it))) + from
	if before, together := p.amongNewTests(i); together {
		at = max(before, afterNeeded(have, it)+from)
	}
	for j, earlier := range p.given[:i] { // never before an earlier new item that it needs, or directly follows
		if before, added := p.at[earlier]; added && !earlier.Last && (j == i-1 && !ok || uses(it.masked(), earlier.Own) && !p.freeOrder(it)) {
			at = max(at, before)
		}
	}
	for at > 0 && at < len(p.have) && p.have[at-1].Conditional {
		at++
	}
	return at
}

// freeOrder reports an item that may stand above what it uses.
func (p *placer) freeOrder(it *item) bool { return it.IsFunction() && !p.old.Language.Ordered }

// section is the part of a class, between its labels, that has the access which given[i] is to have.
func (p *placer) section(i int) (from, to int) {
	isLabel := func(it *item) bool { return it.Kind == lang.Label }
	access := func(items []*item) string {
		if at := afterLast(items, isLabel); at > 0 {
			return items[at-1].Key
		}
		return ""
	}
	wanted := access(p.given[:i])
	if wanted == "" && i > 0 && !slices.ContainsFunc(p.given, isLabel) {
		if at := slices.Index(p.have, p.partners[p.given[i-1]]); at >= 0 {
			wanted = access(p.have[:at])
		}
	}
	from = 1 + slices.IndexFunc(p.have, func(it *item) bool { return isLabel(it) && (it.Key == wanted || wanted == "" && it.Key == "public") })
	if from == 0 && wanted != "" {
		return len(p.have), len(p.have)
	}
	if to = slices.IndexFunc(p.have[from:], isLabel); to < 0 {
		return from, len(p.have)
	}
	return from, from + to
}

// besideNeighbour places given[i] by the nearest items of the block that the file has too. If sure is set,
// only one that is sent unchanged counts, since that is there to show the place.
func (p *placer) besideNeighbour(have []*item, i int, sure bool) (at int, ok bool) {
	it := p.given[i]
	index := func(j int) int {
		old := p.partners[p.given[j]]
		if old == nil || sure && !old.sameCode(p.given[j]) || old.isLoose() && len(p.byKey[old.lookup()]) > 1 {
			return -1
		}
		return slices.IndexFunc(have, func(h *item) bool { return h.Code <= old.Code && old.End <= h.End })
	}
	needs := afterNeeded(have, it)
	for j := i - 1; j >= 0 && (!sure || j == i-1 || p.partners[p.given[j+1]] == nil); j-- {
		if at := index(j); at >= 0 && !have[at].Last && !have[at].isPreamble() && (it.Kind != lang.Statement || at >= needs-1) &&
			(sure || have[at].isDefinition() == it.isDefinition()) {
			return at + 1, true
		}
	}
	for j := i + 1; j < len(p.given) && it.isDefinition() && it.Kind != lang.Group && (!sure || j == i+1); j++ {
		if at := index(j); at >= 0 && have[at].isDefinition() && (it.Kind != lang.Class || at >= needs) {
			return at, true
		}
	}
	return 0, false
}

// owner is the type of a method that is written outside it.
func (it *item) owner() string { return it.Own[:max(strings.LastIndexByte(it.Own, '.'), 0)] }

var namePart = lazy.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+|\pN+`)

// amongNewTests returns the place of the new definition just before given[i], in a block of tests. Tests that were
// written together stay together, with their helpers.
func (p *placer) amongNewTests(i int) (at int, together bool) {
	if i == 0 || !slices.ContainsFunc(p.given, (*item).isTest) {
		return 0, false
	}
	stays := func(it *item) bool { return it.isTest() || it.Name != "" && !it.IsVariable() && !it.Last }
	at, added := p.at[p.given[i-1]]
	return at, added && stays(p.given[i-1]) && stays(p.given[i])
}

// kinship rates how alike two definitions are: by their code, their signatures and their names.
func kinship(a, b *item) float64 {
	if a.Kind != b.Kind || a.owner() != b.owner() || a.Variant != b.Variant || a.isTest() != b.isTest() {
		return 0
	}
	words := func(it *item) []string {
		return slices.DeleteFunc(wordsOf(it.masked()), func(word string) bool { return word == it.shortName() })
	}
	parts := func(it *item) []string { return namePart.FindAllString(it.shortName()+it.Key, 20) }
	shape := func(it *item) string { return strings.Replace(it.Signature, it.shortName(), "", 1) }
	score := likeness(words(a), words(b)) + likeness(parts(a), parts(b))/2
	if a.isTest() { // all tests of a file have much the same code, and their names say what they are about
		score += 2 * likeness(parts(a), parts(b))
	}
	if a.Own == b.Own && a.Own != "" { // overloads stay together
		score += 2
	}
	if shape(a) == shape(b) {
		score += 0.3
	}
	return score
}

// amongSiblings places a definition in the longest run of those that are most like it: in the order of
// their names, if that is the run's order, and else at its end.
func amongSiblings(have []*item, it *item) (at int, ok bool) {
	const related, asGood = 0.85, 0.85
	if !it.IsFunction() && !it.Test {
		return 0, false
	}
	scores := make([]float64, len(have))
	for i, old := range have {
		scores[i] = kinship(old, it)
	}
	floor := max(related, asGood*slices.Max(scores))
	from, to := 0, 0
	for start, i := 0, 0; i < len(have); i++ {
		if scores[i] < floor {
			start = i + 1
		} else if i+1-start >= to-from {
			from, to = start, i+1
		}
	}
	byName := func(a, b *item) int { return strings.Compare(strings.ToLower(a.Own), strings.ToLower(b.Own)) }
	if run := have[from:to]; len(run) > 1 && slices.IsSortedFunc(run, byName) {
		if i := afterLast(run, func(old *item) bool { return byName(old, it) <= 0 }); i > 0 || len(run) > 2 {
			return from + i, true
		}
	}
	return to, to > from
}

// usualPosition places an item that has neither neighbours nor siblings.
func (p *placer) usualPosition(have []*item, it *item) int {
	start, needs := afterLast(have[:definitionsStart(have)], (*item).isPreamble), afterNeeded(have, it)
	end := max(afterLast(have, func(h *item) bool { return !h.Last }), start)
	switch owner := it.owner(); {
	case it.Keyword != "" && p.parent != nil, it.Kind == lang.Statement && !it.Test:
		return end
	case it.IsVariable() || it.Kind == lang.Group:
		leading := afterLast(have[:definitionsStart(have)], func(h *item) bool { return h.IsVariable() || h.Kind == lang.Group })
		if leading == 0 && p.parent != nil {
			leading = afterLast(have, func(h *item) bool { return h.IsVariable() || h.Listing })
		}
		return max(start, leading, needs)
	case owner != "" || it.Kind == lang.Class:
		if at := afterLast(have, func(h *item) bool { return h.Own == it.Own || owner != "" && (h.Own == owner || h.owner() == owner) }); at > 0 {
			return at
		}
	}
	at := afterLast(have, func(h *item) bool { return h.isDefinition() && !h.Last })
	if at == 0 && (p.parent != nil || !p.old.Language.Runs) {
		return end
	}
	for at = max(at, start); at < len(have) && have[at].IsVariable() && (at < needs || !slices.ContainsFunc(have, (*item).isLoose)); {
		at++
	}
	return at
}

// definitionsStart is the index of the first function, class or type.
func definitionsStart(have []*item) int {
	if at := slices.IndexFunc(have, func(h *item) bool { return h.isDefinition() && h.Kind != lang.Group }); at >= 0 {
		return at
	}
	return len(have)
}

// firstUser is the index of the first item that must come after a new one, because it will use it.
func (p *placer) firstUser(have []*item, it *item) int {
	versions := map[*item]*item{}
	for _, other := range p.given {
		versions[p.partners[other]] = other
	}
	l := p.old.Language
	for i, old := range have {
		now := old
		if versions[old] != nil {
			now = versions[old]
		}
		if (l.Ordered && (p.parent == nil || p.parent.Kind != lang.Class) || l.Runs && !old.isDefinition() && !old.isPreamble()) &&
			it.Own != old.Own && uses(now.masked(), it.Own) {
			return i
		}
	}
	return len(have)
}

func afterLast(have []*item, test func(*item) bool) int {
	at := len(have)
	for at > 0 && !test(have[at-1]) {
		at--
	}
	return at
}

// afterNeeded is the position after every definition that must come before an item, because it uses it.
func afterNeeded(have []*item, it *item) int {
	if it.IsFunction() && !it.in.Language.Ordered {
		return 0
	}
	used := source.Set(strings.Join(wordsOf(it.masked()), " "))
	return afterLast(have, func(h *item) bool { return used[h.Own] && h.Own != it.Own })
}
