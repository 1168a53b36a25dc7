package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// placer inserts a block's new items into a file, or into one of its containers.
type placer struct {
	*merger
	parent      *item
	have, given []*item
	at          map[*item]int // for each item that is added, how many of have come before it
}

// add inserts given[i], which the file lacks.
func (p *placer) add(i int) error {
	it := p.given[i]
	if err := p.checkNew(it); err != nil {
		return err
	}
	if len(p.have) == 0 {
		return p.fill(it)
	}
	at := p.position(i)
	p.at[it] = at
	beside := p.have[max(at-1, 0)]
	if p.parent != nil && !strings.Contains(p.old.Text[p.parent.Body:beside.Code], "\n") {
		return fmt.Errorf("%s is on one line, so nothing can be added to it: send all of it", p.parent.Signature)
	}
	indent := p.indentFor(it)
	code := it.reindented(it.Start, it.End, indent, p.old.unit)
	if it.Keyword != "" && p.parent == nil {
		code = it.Keyword + " " + it.reindented(it.Code, it.End, indent, p.old.unit)
	}
	switch {
	case p.parent != nil && len(p.have) == 1 && beside.isFiller() && p.taken[beside] == nil:
		p.taken[beside] = it
		p.splices = append(p.splices, splice{beside.Code, beside.End, code})
	case at == 0:
		p.splices = append(p.splices, splice{beside.Start, beside.Start, indent + code + p.gap(it, beside)})
	default:
		before := beside
		if i > 0 && p.partners[p.given[i-1]] == nil && p.at[p.given[i-1]] == at {
			before = p.given[i-1]
		}
		if beside.Listing && p.parent != nil && !strings.HasSuffix(source.Trim(beside.masked()), ";") {
			return errUnplaced(it) // the list would need a semicolon
		}
		p.splices = append(p.splices, splice{beside.End, beside.End, p.gap(before, it) + indent + code})
	}
	return nil
}

// indentFor is the indentation of the items that are like a new one.
func (p *placer) indentFor(it *item) string {
	alike := narrow(p.have, func(old *item) bool {
		return (old.Kind == lang.Label) == (it.Kind == lang.Label) && old.masked()[0] != source.InDirective
	})
	return alike[0].indent()
}

// fill puts the first member into an empty container.
func (p *placer) fill(it *item) error {
	if p.parent == nil {
		return errUnplaced(it)
	}
	indent := p.parent.indent() + cmp.Or(p.old.unit, p.reply.unit, "    ")
	code := "\n" + indent + it.reindented(it.Start, it.End, indent, p.old.unit)
	if it == p.given[len(p.given)-1] && !strings.HasPrefix(p.old.Text[p.parent.Body:], "\n") {
		code += "\n" + p.parent.indent()
	}
	p.splices = append(p.splices, splice{p.parent.Body, p.parent.Body, code})
	return nil
}

var innerStatement = lazy.MustCompile(`^(?:(?:return|yield|break|continue|elif|elsif|else|except|end)\b|self\.|this\.|[)}\]+\x02-])`)

// checkNew refuses what may be a piece of some definition, or a new version of some statement.
func (p *placer) checkNew(it *item) error {
	unclear := it.isLoose() && (innerStatement.MatchString(it.masked()) || source.Unpaired(it.masked()) >= 0)
	switch {
	case it.parent != nil && !it.parent.Transparent:
	case it.isLoose():
		// With no definition beside it, or with a statement of the file unaccounted for, it may be either.
		unclear = unclear || it.indent() != "" || !p.old.Language.Runs ||
			!slices.ContainsFunc(p.given, func(g *item) bool { return g.key != "" || p.old.repeats(g) }) && p.old.Sound() ||
			slices.ContainsFunc(p.have, func(h *item) bool { return h.isLoose() && !p.reply.repeats(h) && resembles(h, it) }) ||
			slices.ContainsFunc(it.children, func(inner *item) bool { return len(p.byKey[inner.key]) > 0 })
	case it.IsVariable() && it.Keyword == "":
		unclear = it.indent() != "" && p.parent == nil || p.declaredInside(it)
	case it.IsFunction():
		unclear = it.indent() != "" && p.parent == nil && !p.old.Language.Indented && len(p.given) == 1 || p.definedElsewhere(it)
	}
	if unclear {
		return errUnplaced(it)
	}
	return nil
}

// declaredInside reports a variable that some definition of the file sets, which the block does not have.
func (p *placer) declaredInside(it *item) bool {
	head, _, assigns := strings.Cut(it.in.Mask[it.Head:it.End], "=")
	if !assigns || it.Member && p.parent != nil || it.Name == strings.ToUpper(it.Name) && p.reply.defines() {
		return false
	}
	usedHere := slices.ContainsFunc(p.given, func(other *item) bool { return other != it && uses(other.masked(), it.Own) })
	return !usedHere && slices.ContainsFunc(lines(p.old.Mask), func(line string) bool {
		return indentOf(line) != "" && strings.HasPrefix(source.TrimLeft(line), head+"=")
	})
}

// definedElsewhere reports a function that is likely a method of the file in another spelling.
func (p *placer) definedElsewhere(it *item) bool {
	parameters := func(it *item) string {
		_, list, _ := strings.Cut(it.Signature, it.shortName()+"(")
		return list
	}
	usedHere := slices.ContainsFunc(p.given, func(other *item) bool { return other != it && uses(other.masked(), it.shortName()) })
	return slices.ContainsFunc(p.old.flat, func(old *item) bool {
		qualified := old.Name == it.Name && old.Own != it.Own && old.Params == it.Params && old.Body > 0 && it.Body > 0
		return qualified || old.Member && !it.Member && old.Own == it.Own && it.Export == "" && !usedHere && parameters(old) == parameters(it)
	})
}

func errUnplaced(it *item) error {
	return fmt.Errorf("cannot tell where %q goes: send the whole definition or file that holds it, or use search/replace", text.Line(firstOf(lines(it.source())), 60))
}

var firstWord = lazy.MustCompile(`^[\w$.]*`)

func resembles(a, b *item) bool {
	return firstWord.FindString(a.source()) == firstWord.FindString(b.source()) || !b.in.defines()
}

// gap is the line ends between two neighbours: as between others of their kind, or else as is usual.
func (p *placer) gap(a, b *item) string {
	spaced := func(it *item) bool { return it.isDefinition() && (it.Body > 0 || it.EndLine > it.Line || it.Test) }
	for i := len(p.have) - 1; i > 0 && a.isDefinition() && b.isDefinition(); i-- {
		if x, y := p.have[i-1], p.have[i]; x.isDefinition() && y.isDefinition() && (spaced(x) || spaced(y)) == (spaced(a) || spaced(b)) {
			return p.old.gapBefore(y)
		}
	}
	switch {
	case a.IsVariable() && b.IsVariable() || a.Keyword != "" && b.Keyword != "" || a.isLoose() && b.isLoose():
		return "\n"
	case a.Kind == lang.Label && !p.old.Language.Runs:
		return "\n"
	case p.parent == nil && p.old.Language.Indented && (a.isDefinition() || b.isDefinition()):
		return "\n\n\n"
	}
	return "\n\n"
}

func (c *code) gapBefore(it *item) string {
	return strings.Repeat("\n", max(it.Start-len(strings.TrimRight(c.Text[:it.Start], "\n")), 1))
}
