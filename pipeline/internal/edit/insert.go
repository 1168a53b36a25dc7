package edit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// add inserts given[i], which the file lacks. Partners are the file's versions of the given items.
func (m *merger) add(parent *item, have, given []item, partners []*item, i int) error {
	it := given[i]
	if err := m.checkNew(parent, have, given, it); err != nil {
		return err
	}
	if parent != nil {
		have = parent.members()
	}
	if len(have) == 0 {
		return m.fill(parent, it)
	}
	at := 0
	for j := range i + 1 { // never before an earlier new item, which it may need
		if partners[j] == nil && given[j].key() != mainGuard && given[j].key() != exportList || j == i {
			at = max(at, position(have, given, partners, j))
		}
	}
	beside := have[max(at-1, 0)]
	indent := beside.indent()
	if parent != nil && beside.Line == parent.Line+strings.Count(m.old.text[parent.Start:parent.Head], "\n") {
		return fmt.Errorf("%s is on one line, so nothing can be added to it: send all of it", parent.Signature)
	}
	code := it.reindented(it.Start, it.End, indent, m.old.unit)
	if it.grouped() && parent == nil {
		code = it.Kind + " " + it.reindented(it.Code, it.End, indent, m.old.unit)
	}
	_, replaced := m.taken[beside.Code]
	switch {
	case parent != nil && len(have) == 1 && beside.isFiller() && !replaced:
		m.taken[beside.Code] = it
		m.splices = append(m.splices, splice{beside.Code, beside.End, code})
	case at == 0:
		m.splices = append(m.splices, splice{beside.Start, beside.Start, indent + code + m.gap(parent, it, beside)})
	default:
		if i > 0 && partners[i-1] == nil {
			beside.Kind = given[i-1].Kind
		}
		m.splices = append(m.splices, splice{beside.End, beside.End, m.gap(parent, beside, it) + indent + code})
	}
	return nil
}

// fill puts the first member into an empty class or group, or the first item into a file.
func (m *merger) fill(parent *item, it item) error {
	if parent == nil || parent.Body == 0 {
		return fmt.Errorf("cannot tell where %q goes: send the whole file", text.Line(it.Signature, 60))
	}
	indent := parent.indent() + m.step()
	code := "\n" + indent + it.reindented(it.Start, it.End, indent, m.old.unit)
	if m.old.text[parent.Body] != '\n' {
		code += "\n" + parent.indent()
	}
	m.splices = append(m.splices, splice{parent.Body, parent.Body, code})
	return nil
}

func (m *merger) step() string {
	for _, unit := range []string{m.old.unit, m.reply.unit} {
		if unit != "" {
			return unit
		}
	}
	return "    "
}

// checkNew refuses what may be a piece of some definition, or a new version of some statement.
func (m *merger) checkNew(parent *item, have, given []item, it item) error {
	if parent != nil {
		return nil
	}
	unclear := it.indent() != "" && (it.isLoose() || it.isVariable() && !it.grouped())
	if it.isLoose() {
		// With no definition beside it, or with a statement of the file unaccounted for, it may be either.
		unclear = unclear || m.old.language == lang.Go || innerStatement.MatchString(it.masked()) ||
			!slices.ContainsFunc(given, func(g item) bool { return g.key() != "" || slices.ContainsFunc(have, g.sameCode) }) && m.old.sound() ||
			slices.ContainsFunc(have, func(h item) bool { return h.isLoose() && !slices.ContainsFunc(given, h.sameCode) && resembles(h, it) })
	}
	if it.Name != "" && it.in.language != lang.Go && (it.indent() != "" || it.isVariable() && !m.reply.defines() && it.Name != strings.ToUpper(it.Name)) {
		nested := regexp.MustCompile(`(?m)^[ \t]+(?:async )?(?:(?:def|function|const|let|var) )?` + regexp.QuoteMeta(it.Name) + `(?:\(.*[:{]$| = )`)
		unclear = unclear || nested.MatchString(m.old.mask)
	}
	if unclear {
		return fmt.Errorf("cannot tell where %q goes: send the whole definition or file that holds it, or use search/replace", text.Line(firstOf(lines(it.source())), 60))
	}
	return nil
}

var (
	innerStatement = lazy.MustCompile(`^(?:return|yield|break|continue|elif|else|except|self\.|this\.|[)}\]+-])`)
	firstWord      = lazy.MustCompile(`^[\w$.]*`)
)

func resembles(a, b item) bool {
	return firstWord.FindString(a.source()) == firstWord.FindString(b.source()) || !b.in.defines()
}

// position is the number of the file's items that come before the new given[i].
func position(have, given []item, partners []*item, i int) int {
	it := given[i]
	index := func(partner *item) int {
		return slices.IndexFunc(have, func(h item) bool { return partner != nil && h.Code <= partner.Code && partner.End <= h.End })
	}
	preamble, needs := preambleLength(have), afterNeeded(have, it)
	switch {
	case it.Kind == lang.Docstring:
		return 0
	case closing(it):
		return len(have)
	}
	for j := i - 1; j >= 0; j-- {
		if at := index(partners[j]); at >= 0 && !closing(have[at]) && !have[at].isPreamble() && (it.Kind != lang.Statement || at >= needs-1) {
			return at + 1
		}
	}
	if it.isVariable() && !it.grouped() || it.Kind == lang.Group {
		for preamble < len(have) && (have[preamble].isVariable() || have[preamble].Kind == lang.Group) {
			preamble++
		}
		return max(preamble, needs)
	}
	for j := i + 1; j < len(given) && it.Kind != lang.Statement; j++ {
		if at := index(partners[j]); at >= 0 && (it.Kind != lang.Class || at >= needs) {
			return at
		}
	}
	return usualPosition(have, it)
}

// usualPosition places a function, class or statement that the block gives no neighbour.
func usualPosition(have []item, it item) int {
	preamble, needs := preambleLength(have), afterNeeded(have, it)
	if owner, _, ok := strings.Cut(it.Name, "."); ok && it.in.language == lang.Go {
		if at := afterLast(have, func(h item) bool { return h.Name == owner || strings.HasPrefix(h.Name, owner+".") }); at > 0 {
			return at
		}
	}
	if it.Kind == lang.Statement || it.in.language == lang.Go || it.Kind == lang.Method {
		return max(afterLast(have, func(h item) bool { return !closing(h) }), preamble)
	}
	// A definition must come before the top-level code that calls it.
	at := max(afterLast(have, item.isDefinition), preamble)
	if user := slices.IndexFunc(have, func(h item) bool { return !h.isDefinition() && uses(h.masked(), it.Name) }); user >= preamble && user < at {
		return user
	}
	for at < len(have) && have[at].isVariable() && !uses(have[at].masked(), it.Name) && (at < needs || !slices.ContainsFunc(have, item.isLoose)) {
		at++
	}
	return at
}

func afterLast(have []item, test func(item) bool) int {
	at := len(have)
	for at > 0 && !test(have[at-1]) {
		at--
	}
	return at
}

// afterNeeded is the position after every definition that it uses.
func afterNeeded(have []item, it item) int {
	return afterLast(have, func(h item) bool { return uses(it.masked(), h.Name) })
}

func preambleLength(have []item) int {
	n := 0
	for n < len(have) && have[n].isPreamble() {
		n++
	}
	return n
}

// closing reports a statement that belongs at the end of a file.
func closing(it item) bool {
	return it.key() == mainGuard || it.key() == exportList || it.Kind == lang.Statement && strings.HasPrefix(it.source(), "export default")
}

// gap is the line ends between two neighbours.
func (m *merger) gap(parent *item, a, b item) string {
	switch {
	case a.isVariable() && b.isVariable() || a.grouped() && b.grouped() || a.isLoose() && b.isLoose():
		return "\n"
	case parent != nil || m.old.language != lang.Python || !a.isDefinition() && !b.isDefinition():
		return "\n\n"
	}
	for i, it := range m.old.items {
		if i > 0 && it.isDefinition() && m.old.gapBefore(it) == "\n\n" {
			return "\n\n"
		}
	}
	return "\n\n\n"
}

func (c *code) gapBefore(it item) string {
	return strings.Repeat("\n", max(it.Start-len(strings.TrimRight(c.text[:it.Start], "\n")), 1))
}

func (c *code) gapAfter(it item) string {
	return strings.Repeat("\n", max(len(c.text)-it.End-len(strings.TrimLeft(c.text[it.End:], "\n")), 1))
}
