package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// merger collects the splices that put a block's definitions into a file.
type merger struct {
	Target
	old, reply *code
	trusted    bool // see cover
	byKey      map[string][]*item
	partners   map[*item]*item // the file's version of each of the block's items
	taken      map[*item]*item // the block's changed version of each of the file's items
	splices    []splice
	imports    []wantedImports
}

// wantedImports are those that a block gives for the file, or for one of its containers.
type wantedImports struct {
	parent *item
	all    []imported
}

// merge replaces the file's definitions by those of the same name, and adds the others. It deletes nothing.
func (w *workspace) merge(old, reply *code) (string, error) {
	m := &merger{
		Target: w.Target, old: old, reply: reply, trusted: newCover(old, reply).trusted,
		byKey: map[string][]*item{}, partners: map[*item]*item{}, taken: map[*item]*item{},
	}
	for _, it := range old.flat {
		m.byKey[it.lookup()] = append(m.byKey[it.lookup()], it)
	}
	if err := m.file(); err != nil {
		return "", err
	}
	text, ok := applySplices(old.Text, m.splices)
	if !ok {
		return "", errors.New("the block changes the same code twice: send each definition once")
	}
	if len(reply.items) > 0 && reply.items[0].Kind == lang.Package && !old.Sound() && !slices.ContainsFunc(old.items, func(it *item) bool { return it.Kind == lang.Package }) {
		text = reply.items[0].source() + "\n\n" + text
	}
	if len(m.imports) == 0 {
		return text, nil
	}
	merged := parseCode(old.Path, text)
	for _, wanted := range m.imports {
		merged = w.addImports(merged, wanted.parent, wanted.all)
	}
	return withoutSuperseded(old, reply, merged).Text, nil
}

// withoutSuperseded drops each name that has lost its last use, and that the block leaves out of its list from the same module.
func withoutSuperseded(old, reply, merged *code) *code {
	given := reply.imports(nil)
	for _, i := range old.imports(nil) {
		relisted := slices.ContainsFunc(given, func(g imported) bool { return g.Listed && g.Module == i.Module })
		if !i.Listed || !relisted || slices.ContainsFunc(given, i.same) || !i.namedIn(old) || uses(withoutImports(merged), i.Binding) {
			continue
		}
		if have := filter(merged.imports(nil), i.same); len(have) > 0 {
			merged = withoutImport(have[0])
		}
	}
	return merged
}

// withoutImports is the text of all other statements. It has their strings too, as those may export a name.
func withoutImports(c *code) string {
	var rest strings.Builder
	for _, it := range filter(c.items, func(it *item) bool { return it.Kind != lang.Import }) {
		rest.WriteString(it.source() + "\n")
	}
	return rest.String()
}

// lookup is the key of an item or, if it has none, its text.
func (it *item) lookup() string {
	if it.key != "" {
		return it.key
	}
	return "\x00" + it.plain()
}

// file merges the block's outermost items. Each may belong at any depth of the file.
func (m *merger) file() error {
	given := m.unwrapped(m.reply.items)
	m.wantImports(m.importsHome(), m.reply.imports(nil))
	if err := m.pair(nil, given); err != nil {
		return err
	}
	var homes []*item
	byHome := map[*item][]*item{}
	for _, it := range given {
		home, err := m.home(it, given)
		if err != nil {
			return err
		}
		if byHome[home] == nil {
			homes = append(homes, home)
		}
		byHome[home] = append(byHome[home], it)
	}
	for _, home := range homes {
		if err := m.level(home, byHome[home]); err != nil {
			return err
		}
	}
	return nil
}

// unwrapped lists the items to merge. A namespace that the file declares by a line of its own gives way to its members.
func (m *merger) unwrapped(items []*item) []*item {
	var given []*item
	for _, it := range items {
		switch {
		case it.Kind == lang.Import || it.Kind == lang.Package || it.isFiller():
		case it.Transparent && slices.ContainsFunc(m.old.items, func(o *item) bool { return o.Kind == lang.Package }):
			given = append(given, m.unwrapped(it.children)...)
		default:
			given = append(given, it)
		}
	}
	return given
}

func (m *merger) wantImports(parent *item, all []imported) {
	if len(all) > 0 {
		m.imports = append(m.imports, wantedImports{parent, all})
	}
}

// members merges the members of one of the block's containers into one of the file's.
func (m *merger) members(old, it *item) error {
	given := m.unwrapped(it.children)
	m.wantImports(old, m.reply.imports(it))
	if err := m.pair(old, given); err != nil {
		return err
	}
	return m.level(old, given)
}

// level merges items, whose partners are known, into the file or into one of its containers.
func (m *merger) level(parent *item, given []*item) error {
	added := map[string]*item{}
	p := &placer{merger: m, parent: parent, have: m.old.under(parent), given: given, at: map[*item]int{}}
	for i, it := range given {
		var err error
		switch old, earlier := m.partners[it], added[it.key+it.Params]; {
		case old != nil:
			err = m.replace(old, it)
		case it.Stub && len(m.Only) > 0, earlier != nil && earlier.sameCode(it):
		case earlier != nil && !it.Repeatable && !it.IsContainer():
			err = twoVersions(it)
		default:
			if it.isDefinition() && it.key != "" {
				added[it.key+it.Params] = it
			}
			err = p.add(i)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// replace puts the block's version of an item in place of the file's.
func (m *merger) replace(old, it *item) error {
	if earlier := m.taken[old]; earlier != nil && !old.IsContainer() && !it.sameCode(old) {
		if !earlier.sameCode(it) {
			return twoVersions(it)
		}
		return nil
	}
	switch {
	case it.Stub && it.Kind != lang.Class && m.lenient() && (len(m.Only) > 0 || !old.Stub), it.Kind == lang.Docstring && len(m.Only) > 0:
		return nil
	case it.Kind == lang.Group:
		return m.replaceGroup(old, it)
	case cutShort(old, it) && (!old.IsContainer() || source.Unpaired(it.masked()) >= 0):
		return fmt.Errorf("the block ends in the middle of %s: send all of it, or use search/replace to remove lines", text.Line(old.title(), 60))
	}
	lacks := ""
	if !old.IsFunction() && !it.sameCode(old) {
		lacks = (&cover{old: m.old, reply: m.reply, trusted: m.trusted}).item(old, it)
	}
	if old.IsContainer() && it.IsContainer() && len(old.children) > 0 && (lacks != "" || m.lenient() || isBareHeader(old, it)) {
		if !isBareHeader(old, it) {
			m.put(old, it, old.Body, it.Body)
		}
		return m.members(old, it)
	}
	if lacks != "" && !isFlatExports(old, it) {
		return errLacks(old, lacks)
	}
	if !it.sameCode(old) {
		m.taken[old] = it
	}
	m.put(old, it, old.End, it.End)
	return nil
}

// isBareHeader reports a container whose first line says less than the file's, as when it is only there to hold a method.
func isBareHeader(old, it *item) bool {
	words := wordsOf(it.Signature)
	ends := it.Own == "" || len(words) > 0 && strings.HasSuffix("."+it.Own, "."+words[len(words)-1])
	return ends && it.Head == it.Code && old.head() != it.head() && sharedWords(words, wordsOf(old.Signature)) == len(words)
}

// put replaces old by it, each up to an offset. The comment, decorators and export of old stay if it has none.
func (m *merger) put(old, it *item, oldEnd, end int) {
	indent, unit := old.indent(), m.old.unit
	if m.reply.unit != unit && m.reply.unit == blockUnit(m.old.Mask[old.Start:old.End]) {
		unit = m.reply.unit // the file indents this definition in a way of its own
	}
	part := func(from, to int) string { return it.reindented(from, to, indent, unit) }
	from, code := old.Code, part(it.Code, end)
	if isRemnant(it.decorators(), old.decorators()) && (!old.Static || !it.Member || it.Static) {
		from, code = old.Head, part(it.Head, end)
	}
	if it.Head == it.Code {
		code = lostExport(old, it) + code
	}
	code = keepExports(old, it, regroup(old, it, asMethod(old, it, code)))
	if code != m.old.Text[from:oldEnd] {
		m.splices = append(m.splices, splice{from, oldEnd, code})
	}
	if it.hasComment() && (old.Start < old.Code || old.Code == 0 || m.old.Text[old.Code-1] == '\n') {
		comment := strings.TrimRight(part(it.Start, it.Code), " \t\n")
		if !strings.HasSuffix(squeeze(old.comment()), squeeze(comment)) && !strings.Contains(m.old.Text[:old.Start], comment+"\n") {
			m.splices = append(m.splices, splice{old.Start, old.Code, indent + comment + "\n" + indent})
		}
	}
}

// asMethod drops the keyword of a function that is sent in place of a method, which has none.
func asMethod(old, it *item, code string) string {
	if old.Member && !it.Member && !uses(old.Signature, "function") {
		return strings.Replace(code, "function "+it.Own, it.Own, 1)
	}
	return code
}

// replaceGroup merges a group of declarations into those that hold its names.
func (m *merger) replaceGroup(old, group *item) error {
	if old.Kind == lang.Group {
		return m.members(old, group)
	}
	if !slices.ContainsFunc(group.children, func(it *item) bool { return it.Name != old.Name && m.old.has(it.Name) }) {
		m.put(old, group, old.End, group.End)
		return nil
	}
	if err := m.pair(nil, group.children); err != nil {
		return err
	}
	return m.level(nil, group.children)
}

// regroup adds or drops the keyword of a declaration that moves out of or into a group.
func regroup(old, it *item, code string) string {
	switch {
	case old.Keyword != "" && it.Keyword == "":
		return strings.TrimPrefix(code, old.Keyword+" ")
	case it.Keyword != "" && old.Keyword == "":
		return it.Keyword + " " + code
	}
	return code
}

// lostExport is the export that old has and its new version forgot.
func lostExport(old, it *item) string {
	if old.Name == "" || old.Export == "" || strings.Contains(it.in.Mask, strings.Fields(old.Export)[0]) {
		return ""
	}
	return old.Export
}

var flatList = lazy.MustCompile(`^[^{]*\{([\w$\s,\x01]*)\};?[ \x01]*$`)

func isFlatExports(old, it *item) bool {
	return old.key == source.ExportList && flatList.MatchString(old.masked()) && flatList.MatchString(it.masked())
}

// keepExports adds to the old list of exports the names of the new one.
func keepExports(old, it *item, code string) string {
	if !isFlatExports(old, it) {
		return code
	}
	names := func(it *item) []string { return source.SplitList(flatList.FindStringSubmatch(it.masked())[1]) }
	return extendList(old.source(), old.masked(), slices.DeleteFunc(names(it), func(name string) bool { return slices.Contains(names(old), name) }))
}

func twoVersions(it *item) error {
	return fmt.Errorf("the reply has two different versions of %s: send one", text.Line(it.title(), 60))
}
