package edit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// This file finds which item of a file each item of a block is a new version of, and which
// container a new one belongs in.

// pair finds the partners of items that are given for a container or, with nil, for the whole file.
// Those with one namesake come first, as they tell where their neighbours belong.
func (m *merger) pair(parent *item, given []*item) error {
	peers, found := map[string][]*item{}, map[*item][]*item{}
	for _, it := range given {
		peers[it.lookup()] = append(peers[it.lookup()], it)
	}
	for _, it := range given {
		if found[it] = m.namesakes(parent, it, peers); len(found[it]) == 1 && !it.Repeatable && !overloaded(found[it], it) {
			m.partners[it] = found[it][0]
		}
	}
	for _, it := range given {
		var err error
		switch {
		case m.partners[it] != nil:
		case it.Kind == lang.Group:
			m.partners[it] = m.groupPartner(it)
		case len(found[it]) == 0:
			m.partners[it] = m.restated(m.old.under(parent), given, it)
		default:
			m.partners[it], err = m.choose(found[it], it, peers[it.lookup()], given)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holder is the definition or container that an item is part of, whatever groups and plain statements lie between.
func (it *item) holder() *item {
	for it = it.parent; it != nil && it.key == ""; {
		it = it.parent
	}
	return it
}

// namesakes lists the items of the file that one of the block could be a new version of.
func (m *merger) namesakes(parent, it *item, peers map[string][]*item) []*item {
	if parent != nil && parent.Kind == lang.Group {
		parent = nil
	}
	all := m.byKey[it.lookup()]
	direct := filter(all, func(old *item) bool { // a class or a namespace may be written in several parts
		holder := old.holder()
		return holder == parent || holder != nil && parent != nil && holder.key == parent.key && holder.Name == parent.Name
	})
	if parent != nil || it.parent != nil && !it.parent.Transparent {
		return direct
	}
	deeper := filter(all, func(old *item) bool { return old.holder() != nil && m.mayBeInside(old, it, peers) })
	switch {
	case len(direct) == 0, len(deeper) > 0 && it.Member && !direct[0].Member:
		return deeper
	case it.indent() != "":
		return append(direct, deeper...)
	}
	return direct
}

// mayBeInside reports whether an item that is sent by itself can be one that the file has inside another.
func (m *merger) mayBeInside(old, it *item, peers map[string][]*item) bool {
	indented := it.indent() != ""
	switch {
	case old.within(func(outer *item) bool { return !indented && outer.key != "" && len(peers[outer.key]) > 0 }):
		return false // the block has moved it out, or has both
	case it.key == "" || old.Kind == lang.Field && !it.Member:
		return indented || !old.Local && old.holder().Kind == lang.Namespace
	case it.Member:
		return old.Member || old.holder().Kind == lang.Class
	case old.Member:
		return indented || old.Signature == it.Signature || uses(it.masked(), "this")
	case old.Local && it.Name != "":
		return indented || it.Export == "" && !m.usedOutside(it, old)
	}
	return true
}

// usedOutside reports whether the block uses a function where its local namesake cannot be seen.
func (m *merger) usedOutside(it, local *item) bool {
	return slices.ContainsFunc(m.reply.items, func(other *item) bool {
		beside := slices.ContainsFunc(m.byKey[other.lookup()], func(old *item) bool { return old.holder() == local.holder() })
		return other != it && !beside && len(m.byKey[other.lookup()]) > 0 && uses(other.masked(), it.Own)
	})
}

// overloaded reports whether an item could stand beside its namesakes, as it differs from each.
func overloaded(found []*item, it *item) bool {
	return it.Params != "" && !slices.ContainsFunc(found, func(old *item) bool { return !old.Overloads || old.Params == it.Params })
}

// choose picks an item's partner among several namesakes. It gives nil for one that is new.
// Peers are the block's items with the same key.
func (m *merger) choose(found []*item, it *item, peers, given []*item) (*item, error) {
	alike := func(other *item) bool { return other.Params == it.Params }
	if overloaded(found, it) {
		return m.newOverload(found, it, peers)
	}
	if it.Repeatable {
		alike = func(other *item) bool { return other.head() == it.head() }
		if !slices.ContainsFunc(found, alike) {
			return newRepeat(found, it)
		}
	}
	found, peers = narrow(found, alike), filter(peers, alike)
	if len(peers) == 1 && it.hasComment() {
		found = narrow(found, func(old *item) bool { return old.sameCode(it) && squeeze(old.comment()) == squeeze(it.comment()) })
	}
	if len(found) == len(peers) {
		return found[slices.Index(peers, it)], nil
	}
	if at := slices.IndexFunc(found, it.sameCode); at >= 0 {
		return found[at], nil
	}
	if it.Repeatable && len(peers) > len(found) {
		return nil, nil
	}
	found = narrow(found, func(old *item) bool { return m.isWanted(old.Name) })
	found = narrow(found, func(old *item) bool { return old.holder() != nil && m.hasNeighbourIn(old.holder(), given) })
	if it.IsContainer() && !slices.ContainsFunc(found, func(old *item) bool { return old.Name != found[0].Name }) {
		return narrow(found, func(old *item) bool { return sharesMember(old, it) })[0], nil
	}
	if old := likeliest(found, it); old != nil && (len(found) > 1 || !it.IsVariable() || len(peers) == 1) {
		return old, nil
	}
	return nil, errSeveral(found, it)
}

func sharesMember(old, it *item) bool {
	return slices.ContainsFunc(old.children, func(a *item) bool {
		return a.key != "" && slices.ContainsFunc(it.children, func(b *item) bool { return a.key == b.key })
	})
}

// isWanted reports a definition that this step is to write, or a part of one.
func (m *merger) isWanted(name string) bool {
	return slices.ContainsFunc(m.Only, func(only string) bool {
		return only == name || strings.HasPrefix(name, only+".") || strings.HasPrefix(only, name+".")
	})
}

func (m *merger) hasNeighbourIn(container *item, given []*item) bool {
	return slices.ContainsFunc(given, func(other *item) bool { return m.partners[other] != nil && m.partners[other].holder() == container })
}

// likeliest is the only namesake, or else the only one with the same signature, decorators or comment, if
// its body is the closest too.
func likeliest(found []*item, it *item) *item {
	if len(found) == 1 {
		return found[0]
	}
	same := filter(found, func(old *item) bool { return old.head() == it.head() })
	if len(same) != 1 {
		same = filter(found, func(old *item) bool { return old.Head > old.Code && old.decorators() == it.decorators() })
	}
	if len(same) != 1 && it.hasComment() {
		same = filter(found, func(old *item) bool { return squeeze(old.comment()) == squeeze(it.comment()) })
	}
	if len(same) != 1 {
		return closestBranch(found, it)
	}
	best := likeness(same[0].bodyWords(), it.bodyWords())
	if it.Head == it.Code && slices.ContainsFunc(found, func(old *item) bool { return likeness(old.bodyWords(), it.bodyWords()) > best }) {
		return nil
	}
	return same[0]
}

func (it *item) bodyWords() []string { return wordsOf(it.in.Text[max(it.Body, it.Head):it.End]) }

// closestBranch chooses among versions of one definition, as under #if and #else, if the new one is
// plainly an edit of one of them. Methods of several classes are left alone: one may be meant to become like another.
func closestBranch(found []*item, it *item) *item {
	const enoughWords, alike, lead = 4, 0.6, 0.25
	words := it.bodyWords()
	score := func(old *item) float64 { return likeness(old.bodyWords(), words) }
	found = slices.SortedStableFunc(slices.Values(found), func(a, b *item) int { return cmp.Compare(score(b), score(a)) })
	if len(words) < enoughWords || score(found[0]) < alike || score(found[0])-score(found[1]) < lead || !found[0].IsFunction() ||
		slices.ContainsFunc(found, func(old *item) bool { return old.holder() != found[0].holder() }) {
		return nil
	}
	return found[0]
}

// likeness is the share of two lists of words that the other has too, from 0 to 1.
func likeness(a, b []string) float64 {
	return float64(sharedWords(a, b)+sharedWords(b, a)) / float64(max(len(a)+len(b), 1))
}

func errSeveral(found []*item, it *item) error {
	name := text.Line(it.title(), 60)
	if slices.ContainsFunc(found, func(old *item) bool { return old.holder() != found[0].holder() }) {
		return fmt.Errorf("cannot tell which class %s belongs to: send it inside what holds it, or use search/replace", name)
	}
	return fmt.Errorf("%s is defined more than once, so it cannot be replaced by name: use search/replace", name)
}

// newOverload decides on a function whose parameters are those of none of its namesakes. It is
// new if the block also has one of them, or calls one.
func (m *merger) newOverload(found []*item, it *item, peers []*item) (*item, error) {
	rest := filter(found, func(old *item) bool {
		return !slices.ContainsFunc(peers, func(peer *item) bool { return peer.Params == old.Params })
	})
	calls := func(it *item) bool {
		body := it.in.Mask[max(it.Body, it.Head+len(it.Signature)/2):it.End]
		return it.Body > 0 && (strings.Contains(body, "this(") || uses(body, it.shortName()+"("))
	}
	if len(rest) < len(found) || calls(it) && !slices.ContainsFunc(found, calls) || len(found) > 1 && calls(it) ||
		it.parent == nil && !it.Member && found[0].Member || it.Stub && m.lenient() {
		return nil, nil
	}
	return nil, fmt.Errorf("cannot tell whether %s replaces %s or is a new overload: to add it, send both; to change it, use search/replace",
		text.Line(it.Signature, 80), text.Line(rest[0].Signature, 80))
}

// newRepeat decides on a definition with a name such as "_", whose first lines are those of none of
// its namesakes. A decorator with arguments identifies it; else it is new.
func newRepeat(found []*item, it *item) (*item, error) {
	same := filter(found, func(old *item) bool { return old.decorators() == it.decorators() })
	switch {
	case len(same) == 1 && strings.Contains(it.decorators(), "("):
		return same[0], nil
	case len(same) == 0 && it.Head == it.Code:
		return nil, fmt.Errorf("%s has a decorator in the file: send it with that, or use search/replace", text.Line(it.Signature, 60))
	}
	return nil, nil
}

// groupPartner is the first declaration that shares a name with a group.
func (m *merger) groupPartner(group *item) *item {
	for _, member := range group.children {
		if found := m.byKey[member.key]; len(found) > 0 && !member.Repeatable {
			if found[0].parent != nil {
				return found[0].parent
			}
			return found[0]
		}
	}
	return nil
}

var statementHead = lazy.MustCompile(`^[\w$.]+(?:\[[^\]]*\])?\s*(?:\(|=)|^[^\n]*(?:[:{]| do)\n`)

// restated finds the one statement that starts like a changed one, in a block that repeats
// enough of the file to be meant as all of it.
func (m *merger) restated(have, given []*item, it *item) *item {
	head := statementHead.FindString(it.source())
	if opening, _, isBlock := strings.Cut(it.source(), "\n"); head == "" && isBlock && len(it.children) > 0 {
		head = opening + "\n" // a block such as Ruby's "items.each do"
	}
	if !it.isLoose() || head == "" || strings.HasSuffix(head, "(") && !m.trusted {
		return nil
	}
	alike := func(items []*item, others *code) []*item {
		return filter(items, func(o *item) bool { return o.isLoose() && strings.HasPrefix(o.source(), head) && !others.repeats(o) })
	}
	if found := alike(have, m.reply); len(found) == 1 && len(alike(given, m.old)) == 1 {
		return found[0]
	}
	return nil
}

// home is the container that one of the block's outermost items belongs in, or nil for the file itself.
func (m *merger) home(it *item, given []*item) (*item, error) {
	if old := m.partners[it]; old != nil {
		for old = old.parent; old != nil && (!old.IsContainer() || old.Kind == lang.Group); {
			old = old.parent
		}
		return old, nil
	}
	classes := filter(m.old.flat, func(old *item) bool { return old.Kind == lang.Class && old.IsContainer() })
	free := it.indent() == "" && slices.ContainsFunc(m.old.items, func(old *item) bool { return old.Member && old.IsFunction() })
	switch {
	case it.Member && len(classes) > 0 && !free, it.IsFunction() && it.indent() != "" && slices.ContainsFunc(classes, func(c *item) bool { return m.hasNeighbourIn(c, given) }):
		return m.classOf(it, classes, given)
	case it.Member && it.Kind != lang.Function && !free:
		return nil, errUnplaced(it)
	}
	for _, other := range given {
		if old := m.partners[other]; old != nil && old.parent != nil && (old.parent.Kind == lang.Namespace || old.parent.Test && it.Test) && !old.parent.Last {
			return old.parent, nil
		}
	}
	return m.wrapper(nil, it), nil
}

// wrapper descends into the one namespace, or suite of tests, that holds all that is like an item.
func (m *merger) wrapper(parent, it *item) *item {
	for {
		defined := filter(m.old.under(parent), (*item).isDefinition)
		if it.isTest() || strings.Contains(it.decorators(), "test") {
			defined = narrow(defined, func(old *item) bool { return old.Test || old.Last && old.Kind == lang.Namespace })
		}
		if len(defined) != 1 || !defined[0].IsContainer() || it.Kind == lang.Namespace || it.Listing {
			return parent
		}
		only := defined[0]
		isSuite := (only.Test || only.Last) && (it.isTest() || strings.Contains(it.decorators(), "test")) && !it.IsContainer()
		if !isSuite && (only.Kind != lang.Namespace || !only.Transparent && only.Name != "" && it.indent() == "") {
			return parent
		}
		parent = only
	}
}

// importsHome is where the file keeps its imports: at its top, or in the container that is all its code.
func (m *merger) importsHome() *item {
	isImport := func(it *item) bool { return it.Kind == lang.Import }
	if slices.ContainsFunc(m.old.items, isImport) {
		return nil
	}
	for _, it := range m.old.items {
		if it.Kind == lang.Namespace && (it.Listing || it.Transparent && slices.ContainsFunc(it.children, isImport)) {
			return it
		}
	}
	return nil
}

// classOf is the one class that a new method can be for.
func (m *merger) classOf(method *item, classes, given []*item) (*item, error) {
	stem := strings.TrimSuffix(path.Base(m.old.Path), path.Ext(m.old.Path))
	for _, fits := range []func(*item) bool{
		func(class *item) bool { return m.isWanted(class.Name) },
		func(class *item) bool { return m.hasNeighbourIn(class, given) },
		func(class *item) bool { return class.Own == method.Own }, // a constructor
		func(class *item) bool { return !class.Local && !class.Closed },
		func(class *item) bool { return slices.ContainsFunc(class.children, (*item).isMethod) },
		func(class *item) bool { return class.Own == stem },
	} {
		classes = narrow(classes, fits)
	}
	if slices.ContainsFunc(classes, func(class *item) bool {
		return class.Name != classes[0].Name || class.key != classes[0].key || class.Closed
	}) {
		return nil, fmt.Errorf("cannot tell which class %s belongs to: send it inside its class, or use search/replace", text.Line(method.title(), 60))
	}
	return classes[0], nil
}

func (it *item) isMethod() bool { return it.Kind == lang.Method }
