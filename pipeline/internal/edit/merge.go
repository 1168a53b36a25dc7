package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// merger collects the splices that put a block's definitions into a file.
type merger struct {
	Target
	old, reply *code
	splices    []splice
	taken      map[int]item // the block's item for each of the file's, by offset
}

// splice replaces the text between two offsets.
type splice struct {
	from, to int
	text     string
}

func applySplices(s string, splices []splice) (string, bool) {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var b strings.Builder
	at := 0
	for _, sp := range splices {
		if sp.from < at {
			return s, false
		}
		b.WriteString(s[at:sp.from] + sp.text)
		at = sp.to
	}
	return b.String() + s[at:], true
}

// merge replaces the file's definitions by those of the same name, and adds the others. It deletes nothing.
func (w *workspace) merge(old, reply *code) (string, error) {
	m := &merger{Target: w.Target, old: old, reply: reply, taken: map[int]item{}}
	top, err := m.adoptOrphans(reply.items)
	if err != nil {
		return "", err
	}
	if err := m.level(nil, old.items, top); err != nil {
		return "", err
	}
	merged, ok := applySplices(old.text, m.splices)
	if !ok {
		return "", errors.New("the block changes the same code twice: send each definition once")
	}
	merged = addImports(parseCode(old.path, merged), reply.imports())
	if len(reply.items) > 0 && reply.items[0].Kind == lang.Package && !slices.ContainsFunc(old.items, func(it item) bool { return it.Kind == lang.Package }) {
		merged = reply.items[0].source() + "\n\n" + merged
	}
	return merged, nil
}

// level merges the items of a file or, given its parent, of a class or group.
func (m *merger) level(parent *item, have, given []item) error {
	given = slices.DeleteFunc(slices.Clone(given), func(it item) bool {
		return it.Kind == lang.Import || it.Kind == lang.Package || it.isFiller()
	})
	partners := make([]*item, len(given))
	for i := range given {
		var err error
		if partners[i], err = m.partner(have, given, i); err != nil {
			return err
		}
	}
	var added []item
	for i, it := range given {
		var err error
		switch repeat := slices.IndexFunc(added, func(a item) bool {
			return a.key() == it.key() && !repeatable(it) && it.isDefinition() && it.key() != ""
		}); {
		case partners[i] != nil:
			err = m.replace(*partners[i], it)
		case it.Stub && len(m.Only) > 0, repeat >= 0 && added[repeat].sameCode(it):
		case repeat >= 0:
			err = twoVersions(it)
		default:
			added = append(added, it)
			err = m.add(parent, have, given, partners, i)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isFiller reports a statement that only stands where a body must have one.
func (it item) isFiller() bool {
	word := strings.TrimRight(it.masked(), " \t\x01")
	return word == "pass" || word == "..." || word == ";"
}

// partner finds the item of the file that given[i] is a new version of.
func (m *merger) partner(have, given []item, i int) (*item, error) {
	it := given[i]
	if it.Kind == lang.Group {
		return groupPartner(have, it), nil
	}
	namesake := func(other item) bool {
		if it.key() == "" {
			return other.sameCode(it)
		}
		return other.localKey() == it.localKey()
	}
	found := filter(ungrouped(have), namesake)
	if len(found) == 0 {
		return m.restated(have, given, it), nil
	}
	if at := slices.IndexFunc(found, it.sameCode); at >= 0 {
		return &found[at], nil
	}
	count := func(items []item) int {
		return len(filter(items, namesake))
	}
	if count(given) == len(found) || len(found) == 1 && !it.isVariable() && !repeatable(it) {
		return &found[min(count(given[:i]), len(found)-1)], nil
	}
	if repeatable(it) && (it.Name != "init" || count(given) > len(found)) {
		alike := slices.DeleteFunc(found, func(other item) bool { return other.Signature != it.Signature || it.Name == "init" })
		if len(alike) == 1 {
			return &alike[0], nil
		}
		return nil, nil
	}
	return nil, fmt.Errorf("%s is defined more than once, so it cannot be replaced by name: use search/replace", it.key())
}

// localKey is the key without the class, which a method sent by itself does not have.
func (it item) localKey() string {
	if it.in.language == lang.Go || it.Name == "" || strings.Contains(it.Signature, ".prototype.") {
		return it.key()
	}
	return it.shortName() + " " + it.Variant
}

func ungrouped(items []item) []item {
	var flat []item
	for _, it := range items {
		if it.Kind == lang.Group {
			flat = append(flat, it.members()...)
		} else {
			flat = append(flat, it)
		}
	}
	return flat
}

// groupPartner is the first declaration that shares a name with a Go group.
func groupPartner(have []item, group item) *item {
	for i, it := range have {
		for _, member := range ungrouped([]item{it}) {
			if member.Name != "_" && slices.ContainsFunc(group.Members, func(n lang.Node) bool { return n.Name == member.Name }) {
				return &have[i]
			}
		}
	}
	return nil
}

var statementHead = lazy.MustCompile(`^[\w$.]+(?:\[[^\]]*\])?\s*(?:\(|=)|^[^\n]*[:{]\n`)

// restated finds the one statement that starts like a changed one, in a block that repeats
// enough of the file to be meant as all of it.
func (m *merger) restated(have, given []item, it item) *item {
	head := statementHead.FindString(it.source())
	if !it.isLoose() || head == "" || strings.HasSuffix(head, "(") && !repeatsDefinition(m.old, m.reply) {
		return nil
	}
	alike := func(items, others []item) []item {
		return slices.DeleteFunc(slices.Clone(items), func(o item) bool {
			return !o.isLoose() || !strings.HasPrefix(o.source(), head) || slices.ContainsFunc(others, o.sameCode)
		})
	}
	if found := alike(have, given); len(found) == 1 && len(alike(given, have)) == 1 {
		return &found[0]
	}
	return nil
}

// replace puts the block's version of an item in place of the file's.
func (m *merger) replace(old, it item) error {
	if earlier, ok := m.taken[old.Code]; ok && old.Kind != lang.Class && old.Kind != lang.Group && !it.sameCode(old) {
		if !earlier.sameCode(it) {
			return twoVersions(it)
		}
		return nil
	}
	if it.Stub && it.Kind != lang.Class && m.lenient() && (len(m.Only) > 0 || !old.Stub) {
		return nil
	}
	if it.Kind == lang.Group {
		return m.replaceGroup(old, it)
	}
	if it.Kind == lang.Class && old.Kind == lang.Class && m.keepsPartOf(old, it) {
		m.replaceHeader(old, it)
		return m.level(&old, old.members(), it.members())
	}
	if it.Kind == lang.Docstring && it.in.language == lang.Python && len(m.Only) > 0 {
		return nil
	}
	if err := checkNested(old, it); err != nil {
		return err
	}
	if !it.sameCode(old) {
		m.taken[old.Code] = it
	}
	m.put(old, it, old.End, it.End)
	return nil
}

// put replaces old by it, each up to an offset. The comment, decorators and export of old stay if it has none.
func (m *merger) put(old, it item, oldEnd, end int) {
	indent := old.indent()
	part := func(from, to int) string { return it.reindented(from, to, indent, m.old.unit) }
	from, code := old.Code, part(it.Code, end)
	if it.Head == it.Code && takesSelf(old) == takesSelf(it) {
		from = old.Head
	}
	if it.Head == it.Code {
		code = lostExport(old, it) + code
	}
	code = keepExports(old, it, regroup(old, it, code))
	if code != m.old.text[from:oldEnd] {
		m.splices = append(m.splices, splice{from, oldEnd, code})
	}
	if it.hasComment() && (old.Start < old.Code || old.Code == 0 || m.old.text[old.Code-1] == '\n') {
		comment := strings.TrimRight(part(it.Start, it.Code), " \t\n")
		if squeeze(comment) != squeeze(m.old.text[old.Start:old.Code]) && !strings.Contains(m.old.text[:old.Start], comment+"\n") {
			m.splices = append(m.splices, splice{old.Start, old.Code, indent + comment + "\n" + indent})
		}
	}
}

// keepsPartOf reports whether a class must be merged member by member.
func (m *merger) keepsPartOf(old, it item) bool {
	if old.Body == 0 || it.Body == 0 || len(old.Members) == 0 {
		return false
	}
	given := it.members()
	return m.lenient() || it.isBareClass() && !old.isBareClass() || slices.ContainsFunc(old.members(), func(member item) bool {
		i := slices.IndexFunc(given, func(g item) bool {
			return g.localKey() == member.localKey() && (member.key() != "" || g.sameCode(member))
		})
		return i < 0 && !member.isFiller() || i >= 0 && (member.Kind == lang.Class || member.hasComment() || member.Head > member.Code)
	})
}

// replaceHeader takes a class's new first line, unless that is only the bare name around some methods.
func (m *merger) replaceHeader(old, it item) {
	if !it.isBareClass() {
		m.put(old, it, old.Body, it.Body)
	}
}

// isBareClass reports a class with neither bases nor decorators.
func (it item) isBareClass() bool {
	return it.Kind == lang.Class && strings.HasSuffix(it.Signature, "class "+it.shortName()) && it.Head == it.Code
}

// replaceGroup merges a Go group into the declarations that hold its names.
func (m *merger) replaceGroup(old, group item) error {
	if old.Kind != lang.Group {
		members := group.members()
		if !slices.ContainsFunc(members, func(it item) bool { return it.Name != old.Name && m.old.has(it.Name) }) {
			m.put(old, group, old.End, group.End)
			return nil
		}
		return m.level(nil, m.old.items, members)
	}
	elsewhere := slices.DeleteFunc(ungrouped(m.old.items), func(it item) bool { return it.Name == "" || it.Code >= old.Code && it.End <= old.End })
	return m.level(&old, append(elsewhere, old.members()...), group.members())
}

// grouped reports a Go declaration that stands inside a group, without its keyword.
func (it item) grouped() bool {
	return it.in.language == lang.Go && (it.isVariable() || it.Kind == lang.Type) && !strings.HasPrefix(it.source(), it.Kind+" ")
}

// regroup adds or drops the keyword of a Go declaration that moves out of or into a group.
func regroup(old, it item, code string) string {
	switch {
	case old.grouped() && !it.grouped():
		return strings.TrimPrefix(code, it.Kind+" ")
	case it.grouped() && !old.grouped():
		return it.Kind + " " + code
	}
	return code
}

var exportPrefix = lazy.MustCompile(`^export (?:default )?`)

// lostExport is the "export" that old has and its new version forgot.
func lostExport(old, it item) string {
	if old.Name == "" || strings.Contains(it.in.mask, "export") {
		return ""
	}
	return exportPrefix.FindString(old.in.text[old.Head:old.End])
}

// keepExports adds to a new list of exports the names of the old one.
func keepExports(old, it item, code string) string {
	if old.key() != exportList || !flatList.MatchString(old.masked()) || !flatList.MatchString(it.masked()) {
		return code
	}
	names := func(it item) []string { return splitList(flatList.FindStringSubmatch(it.masked())[1]) }
	return extendList(old.source(), old.masked(), slices.DeleteFunc(names(it), func(name string) bool { return slices.Contains(names(old), name) }))
}

var (
	flatList   = lazy.MustCompile(`^[^{]*\{([\w$\s,]*)\};?$`)
	nestedName = lazy.MustCompile(`(?m)^\s+(?:(?:describe|it|test)\(\s*['"` + "`" + `](.+?)['"` + "`" + `]\s*,|(?:async )?([\w$]+)(?: ?\([^()]*\) \{$|: (?:async )?(?:function\b|\([^()]*\) =>)))`)
	controls   = set("if for while switch catch function with")
)

// checkNested refuses to replace an object or a test suite by one that lacks some of its functions.
func checkNested(old, it item) error {
	if old.in.language == lang.Go || old.in.language == lang.Python || old.Kind != lang.Statement && !old.isVariable() {
		return nil
	}
	for _, m := range nestedName.FindAllStringSubmatch(old.source(), -1) {
		if name := m[1] + m[2]; !controls[name] && !uses(it.source(), name) {
			return fmt.Errorf("the new %s lacks %q: send all of it, or use search/replace", text.Line(old.key(), 60), text.Line(name, 60))
		}
	}
	return nil
}
