package proof

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// names is what the code side of a change does to the names that a test can use.
type names struct {
	called  set // functions and classes that are added or changed
	values  set // variables and constants that are added or changed
	members set // new parameters and fields
	added   set // all that the base lacks, with modules and what was only renamed
	modules set // the changed files' own names
	removed set // definitions, parameters and modules that the head lacks
}

// definition is one version of a definition. The code of a class leaves out its members.
type definition struct {
	lang.Node
	word string // the last part of its name
	code []token
}

func definitions(s *source) (all []definition) {
	eachDefinition(s.nodes, func(n lang.Node) {
		d := definition{n, n.Name[strings.LastIndexByte(n.Name, '.')+1:], s.between(n.Start, n.End)}
		if !isFunction(n) {
			var members [][2]int
			eachDefinition(n.Members, func(m lang.Node) { members = append(members, [2]int{m.Start, m.End}) })
			d.code = outside(d.code, members)
		}
		all = append(all, d)
	})
	return all
}

// meaningWith is the definition's meaning once some names are replaced.
func (d definition) meaningWith(replaced map[string]string) string {
	code := slices.Clone(d.code)
	for i, t := range code {
		if other, ok := replaced[t.text]; ok {
			code[i].text = other
		}
	}
	return meaning(code)
}

// inputs are the words of a function's signature, or of a type's body.
func (d definition) inputs() []string {
	if isFunction(d.Node) {
		return wordPattern.FindAllString(d.Signature, -1)
	}
	if d.Kind == lang.Var || d.Kind == lang.Const {
		return nil
	}
	return wordPattern.FindAllString(joined(d.code), -1)
}

func (c *Change) compareNames() names {
	n := names{set{}, set{}, set{}, set{}, set{}, set{}}
	var before, after []definition
	for _, e := range c.code {
		before, after = append(before, definitions(e.old)...), append(after, definitions(e.new)...)
		if n.modules.add(stem(e.path())); !c.base.has(e.path()) {
			n.added.add(moduleNames(e.path())...)
		} else if !c.head.has(e.path()) {
			n.removed.add(stem(e.path()))
		}
	}
	had, has := byName(before), byName(after)
	renamed := renames(before, after, had, has)
	known := set{}
	for _, d := range before {
		known.add(d.word + "\x00" + meaning(d.code))
		if len(has[d.Name]) == 0 && !slices.ContainsFunc(after, func(o definition) bool { return o.word == d.word && len(had[o.Name]) == 0 }) {
			n.removed.add(d.word)
		} else {
			n.removed.add(inputsOnlyOf(d, has[d.Name])...)
		}
	}
	for _, d := range after {
		if len(had[d.Name]) == 0 {
			n.added.add(d.word)
		}
		if !known.has(cmp.Or(renamed[d.word], d.word) + "\x00" + d.meaningWith(renamed)) {
			n.note(d, had[d.Name])
		}
	}
	for _, e := range c.code {
		n.noteUnnamed(e)
	}
	return n
}

func byName(all []definition) map[string][]definition {
	found := map[string][]definition{}
	for _, d := range all {
		found[d.Name] = append(found[d.Name], d)
	}
	return found
}

// renames maps each new name to the one whose definition it took over unchanged.
func renames(before, after []definition, had, has map[string][]definition) map[string]string {
	gone, renamed := map[string]string{}, map[string]string{}
	for _, d := range before {
		if len(has[d.Name]) == 0 {
			gone[d.meaningWith(map[string]string{d.word: "_"})] = d.word
		}
	}
	for _, d := range after {
		if old, ok := gone[d.meaningWith(map[string]string{d.word: "_"})]; ok && len(had[d.Name]) == 0 {
			renamed[d.word] = old
		}
	}
	return renamed
}

// inputsOnlyOf lists the parameters or fields that d has and its other versions lack. It has none without such versions.
func inputsOnlyOf(d definition, others []definition) []string {
	if len(others) == 0 {
		return nil
	}
	shared := set{}
	for _, other := range others {
		shared.add(other.inputs()...)
	}
	return slices.DeleteFunc(d.inputs(), shared.has)
}

// note records a definition that is added or changed.
func (n names) note(d definition, earlier []definition) {
	fresh := inputsOnlyOf(d, earlier)
	n.members.add(fresh...)
	n.added.add(fresh...)
	owner, _, isMember := strings.Cut(d.Name, ".")
	switch {
	case isMember && (strings.HasPrefix(d.word, "__") || slices.Contains([]string{"constructor", "initialize"}, d.word)):
		n.called.add(owner) // no test calls these by their names
	case isFunction(d.Node):
		n.called.add(d.word)
		if isMember { // it may be a property
			n.members.add(d.word)
		}
	case d.Kind == lang.Field:
		n.members.add(d.word)
	case d.Kind == lang.Var || d.Kind == lang.Const || len(earlier) == 0:
		n.values.add(d.word)
	}
}

// noteUnnamed covers code in which lang sees no definition: a name that is new to the file, and stands where one is defined.
func (n names) noteUnnamed(e edit) {
	var spans [][2]int
	for _, node := range e.new.nodes {
		if node.Name != "" || node.Kind == lang.Import {
			spans = append(spans, [2]int{node.Start, node.End})
		}
	}
	old := set{}
	old.add(wordPattern.FindAllString(e.old.text, -1)...)
	rest := outside(e.new.tokens, spans)
	for i, t := range rest[:max(len(rest)-1, 0)] {
		if rest[i+1].is("(", ":", "=") && t.isName() && !old.has(t.text) {
			n.called.add(t.text)
			n.added.add(t.text)
		}
	}
}

func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}

// moduleNames are the names that an import of a file may have.
func moduleNames(file string) []string {
	return append(strings.Split(path.Dir(file), "/"), stem(file))
}

// uses reports whether the token at i of a statement calls or reads something that was added or changed.
func (n names) uses(statement []token, i int) bool {
	var before, after token
	if i > 0 {
		before = statement[i-1]
	}
	if i+1 < len(statement) {
		after = statement[i+1]
	}
	name := statement[i].text
	return n.called.has(name) && after.is("(", "{", "<", "[") || n.values.has(name) ||
		n.members.has(name) && (before.is(".") && !n.called.has(name) || before.is("(", ",", "{", "") && after.is(":") || before.is("(", ",") && after.is("="))
}
