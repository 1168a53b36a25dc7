package proof

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// This file tells what a change did to the text of each existing test.

// fate is what became of one of the base's tests.
type fate struct {
	old, new *test // new is nil if the test was deleted
	// lost and gained are the lines that differ. A list that only grew has lost nothing.
	lost, gained []line
	bypassed     bool // a new line can keep its checks from running or failing
}

func (f *fate) edited() bool   { return len(f.lost)+len(f.gained) > 0 }
func (f *fate) weakened() bool { return len(f.lost) > 0 || f.bypassed }

// moved reports whether the test's results now have another ID.
func (f *fate) moved() bool { return f.new != nil && f.new.label() != f.old.label() }

// body is a test's code with no trace of its name.
func (t *test) body() []token {
	code := slices.Clone(t.code)
	if i := slices.IndexFunc(code, func(tok token) bool { return tok.text == t.name || tok.text == `"`+t.name+`"` }); i >= 0 {
		code[i].text = "_"
	}
	return code
}

// follow finds each old test of the edited files again: by its name, else by its body, else as a new test much like it.
func (c *Change) follow() {
	var gone []*fate
	kept := map[*test]bool{}
	for _, e := range c.tests {
		named := map[string][]*test{}
		for _, t := range e.new.tests {
			named[t.fullName()] = append(named[t.fullName()], t)
		}
		left := map[string]int{}
		for _, t := range e.old.tests {
			left[t.fullName()]++
		}
		for _, t := range e.old.tests {
			f, same := &fate{old: t}, named[t.fullName()]
			if n := len(same) - left[t.fullName()]; n >= 0 { // counted from the last, which in Python replaces the others
				f.new, kept[same[n]] = same[n], true
			} else {
				gone = append(gone, f)
			}
			left[t.fullName()]--
			c.fates, c.fateOf[t] = append(c.fates, f), f
		}
	}
	byBody := map[string]*test{}
	var added []*test
	for _, e := range c.tests {
		for _, t := range e.new.tests {
			if byBody[meaning(t.body())] = t; !kept[t] {
				added = append(added, t)
			}
		}
	}
	for _, f := range gone {
		f.new = byBody[meaning(f.old.body())]
		kept[f.new] = true
	}
	for _, f := range gone[:min(len(gone), mostCompared)] {
		if f.new == nil {
			f.new = c.likest(f.old, slices.DeleteFunc(slices.Clone(added[:min(len(added), mostCompared)]), func(t *test) bool { return kept[t] }))
			kept[f.new] = true
		}
	}
	for _, f := range c.fates {
		if f.compare(); f.new != nil {
			c.originOf[f.new] = f
		}
	}
}

// mostCompared bounds the work of comparing each with each.
const mostCompared = 100

// likest returns the candidate that calls all that old called, as far as that still exists, and has most of its words.
func (c *Change) likest(old *test, candidates []*test) (best *test) {
	words := func(t *test) (all, calls set) {
		all, calls = set{}, set{}
		code := t.body()
		for i, tok := range code {
			if all.add(tok.text); tok.isName() && i+1 < len(code) && code[i+1].is("(") && !assertion.MatchString(tok.text+" (") && !strings.HasPrefix(tok.text, "to") {
				calls.add(tok.text)
			}
		}
		return all, calls
	}
	was, called := words(old)
	least := 0.6
	for _, t := range candidates {
		is, _ := words(t)
		shared, fits := 0, true
		for word := range was {
			if is.has(word) {
				shared++
			} else if called.has(word) && (!c.names.removed.has(word) || !c.names.added.namedIn(joined(t.code))) {
				fits = false
			}
		}
		if likeness := float64(shared) / float64(len(was)); fits && likeness > least {
			best, least = t, likeness
		}
	}
	return best
}

func (f *fate) compare() {
	old := f.old.lines(f.old.body())
	if f.new == nil {
		f.lost = old
		return
	}
	if meaning(f.old.body()) == meaning(f.new.body()) {
		return
	}
	edited := f.new.lines(f.new.body())
	f.lost, f.gained = difference(old, edited)
	f.bypassed = bypasses(old, edited)
}

// difference leaves out of lost the lines that only gained items of a list, and those that word a Go test's failure.
func difference(old, edited []line) (lost, gained []line) {
	lost, gained = minus(old, edited), minus(edited, old)
	some := gained[:min(len(gained), mostCompared)]
	return slices.DeleteFunc(lost, func(l line) bool {
		fails := onlyFails(l)
		return slices.ContainsFunc(some, func(g line) bool { return grew(l.key, g.key) || fails && onlyFails(g) })
	}), gained
}

func onlyFails(l line) bool {
	span := goFailure.FindStringIndex(l.key)
	return span != nil && span[0] == 0
}

// grew reports whether edited is old with more items in a list or an object, or with more rows in a table.
func grew(old, edited string) bool {
	if strings.Count(edited, ",") <= strings.Count(old, ",") {
		return false
	}
	was, is := strings.Fields(old), strings.Fields(edited)
	same := 0
	for same < min(len(was), len(is)) && was[same] == is[same] {
		same++
	}
	rest := was[same:]
	if len(is) <= len(was) || !slices.Equal(rest, is[len(is)-len(rest):]) {
		return false
	}
	more := is[same : len(is)-len(rest)]
	if len(rest) > 0 && rest[0] == ")" { // a further argument changes a call
		return len(more) > 1 && more[0] == "," && more[1] == "("
	}
	return more[0] == "," || more[len(more)-1] == "," || slices.Contains(more, ",") && strings.Count(old, ", (")+strings.Count(old, "[ (") > 0
}

// bypasses reports whether a line that is new in edited, and that comes before an old one, can turn checks off.
func bypasses(old, edited []line) bool {
	count := map[string]int{}
	for _, l := range old {
		count[l.key]++
	}
	found, catches := false, slices.ContainsFunc(minus(edited, old), func(l line) bool { return catch.MatchString(l.key) })
	for _, l := range edited {
		if count[l.key]--; count[l.key] >= 0 && found {
			return true
		} else if count[l.key] < 0 && (escape.MatchString(l.key) || catches && hasWord(l.key, "try")) {
			found = true
		}
	}
	return false
}

// setup is what an edit did outside the tests: to helpers, tables, fixtures, data or settings.
type setup struct {
	edit
	lost, gained []line
	imports      [2][]line // lost and gained
}

func (s setup) changed() bool { return len(s.lost)+len(s.gained) > 0 }

func setupOf(e edit) setup {
	s := setup{edit: e}
	var rest, imports [2][]line
	for i, version := range []*source{e.old, e.new} {
		if version.tokens == nil && version.text != "" {
			sum := sha256.Sum256([]byte(version.text))
			rest[i] = []line{{string(sum[:]), fmt.Sprintf("(%d bytes of data, SHA-256 %.6x)", len(version.text), sum)}}
			continue
		}
		if lang.Language(version.path) == "" || dataFolder.MatchString(version.path) {
			for text := range strings.Lines(version.text) {
				if key := strings.TrimRight(text, ", \t\n"); key != "" {
					rest[i] = append(rest[i], line{key, strings.TrimSuffix(text, "\n")})
				}
			}
			continue
		}
		var spans [][2]int
		for _, t := range version.tests {
			spans = append(spans, [2]int{t.start, t.end})
		}
		for _, n := range version.nodes {
			if n.Kind == lang.Import || n.Kind == lang.Package {
				spans, imports[i] = append(spans, [2]int{n.Start, n.End}), append(imports[i], version.lines(version.between(n.Start, n.End))...)
			}
		}
		rest[i] = version.lines(outside(version.tokens, spans))
	}
	s.lost, s.gained = difference(rest[0], rest[1])
	s.imports = [2][]line{minus(imports[0], imports[1]), minus(imports[1], imports[0])}
	if path.Ext(e.path()) == ".rs" && !onTestSide(e.path()) { // its tests were found in the whole file, so their offsets are not of this part
		s.lost, s.gained = nil, nil
	}
	return s
}
