package edit

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// cover works out whether new code can replace old code without losing any of it: it has each of
// the definitions, and keeps or visibly rewrites all that is between them.
type cover struct {
	old, reply *code
	// trusted reports a block that repeats a definition unchanged, as only a whole file would. It may drop
	// comments and decorators, and change the parameters of a method that could have overloads.
	trusted bool
	excused [][2]int // the parts of the old text that the block has new versions of
}

func newCover(old, reply *code) *cover {
	return &cover{old: old, reply: reply, trusted: slices.ContainsFunc(reply.flat, func(it *item) bool { return it.Name != "" && old.repeats(it) })}
}

// identity is the key of an item, with what tells it from its namesakes.
func (c *cover) identity(it *item) string {
	switch {
	case it.Kind == lang.Import:
		return it.plain()
	case it.Repeatable && it.Variant == "":
		return it.key + it.head()
	case !c.trusted && c.old.overloads:
		return it.key + it.Params
	}
	return it.key
}

// identified lists the items that can be told apart, in place of the groups and statements that hold them.
func identified(items []*item) []*item {
	var found []*item
	for _, it := range items {
		if it.key != "" || it.Kind == lang.Import && it.parent != nil && it.parent.Kind != lang.Import {
			found = append(found, it)
		} else if it.Kind != lang.Import {
			found = append(found, identified(it.children)...)
		}
	}
	return found
}

// missing is the first definition among have that given lacks, or lacks a part of.
func (c *cover) missing(have, given []*item) *item {
	versions := map[string][]*item{}
	for _, it := range identified(given) {
		versions[c.identity(it)] = append(versions[c.identity(it)], it)
	}
	for _, old := range identified(have) {
		id := c.identity(old)
		if len(versions[id]) == 0 {
			if old.IsVariable() && !old.Local && uses(c.reply.Mask, old.Own) || old.Kind == lang.Docstring || old.Kind == lang.Label {
				continue // its lines may have moved
			}
			return old
		}
		it := versions[id][0]
		if versions[id] = versions[id][1:]; lostExport(old, it) != "" || cutShort(old, it) {
			return old
		}
		c.excuse(old, it)
		if old.IsFunction() {
			continue
		}
		if lost := c.missing(old.children, it.children); lost != nil {
			return lost
		}
	}
	return nil
}

// excuse notes the text of old that its new version may change freely.
func (c *cover) excuse(old, it *item) {
	from, to := old.Head, old.End
	if it.hasComment() && it.Code < it.Head == (old.Code < old.Head) && !isRemnant(it.comment(), old.comment()) || c.trusted && it.Start > 0 && it != c.reply.items[0] {
		from = old.Start
	}
	switch {
	case old.IsContainer() && isBareHeader(old, it) && !c.trusted:
		return
	case old.IsContainer():
		to = old.Body
	case old.Listing || old.Kind == lang.Label:
		return
	}
	c.excused = append(c.excused, [2]int{from, to})
}

// lost is the first line between two offsets of the old text that the new text has no version of, or "".
func (c *cover) lost(from, to int, now string) string {
	slices.SortFunc(c.excused, func(a, b [2]int) int { return a[0] - b[0] })
	for i := 1; i < len(c.excused); i++ {
		c.excused[i][1] = max(c.excused[i][1], c.excused[i-1][1])
	}
	excused := func(at int) bool {
		i := sort.Search(len(c.excused), func(i int) bool { return c.excused[i][0] > at })
		return i > 0 && at < c.excused[i-1][1]
	}
	return lostLine(textLines(c.old.Text, from, to, false, excused), textLines(now, 0, len(now), false, nil), c.old.Language)
}

// item says what a new version of a class, a value or a statement lacks, or gives "".
func (c *cover) item(old, it *item) string {
	if lost := c.missing(old.children, it.children); lost != nil {
		return lost.title()
	}
	if old.IsContainer() {
		c.excused = append(c.excused, [2]int{old.Head, old.Body})
	} else if !old.Listing && !old.isLoose() {
		return ""
	}
	return c.lost(old.Head, old.End, it.source())
}

// cutShort reports a block that ends in the middle of a definition.
func cutShort(old, it *item) bool {
	unclosed := func() bool { return source.Unpaired(it.masked()) >= 0 && source.Unpaired(old.masked()) < 0 }
	if it.IsContainer() && unclosed() {
		return true
	}
	if !blank(it.in.Text[it.End:]) || strings.Count(it.in.Text[it.Head:it.End], "\n") >= strings.Count(old.in.Text[old.Head:old.End], "\n") {
		return false
	}
	was, now := squeeze(old.in.Text[old.Head:old.End]), squeeze(it.in.Text[it.Head:it.End])
	return unclosed() || len(now) < len(was) && strings.HasPrefix(was, now) && !it.Stub
}

// isRemnant reports text that is only the last lines of an older text.
func isRemnant(now, was string) bool {
	return len(squeeze(now)) < len(squeeze(was)) && strings.HasSuffix(squeeze(was), squeeze(now))
}

// asWhole is the block as the new file, if it is one. What models leave out of a whole file is put
// back: the comments at its top, and imports. A block that is nearly the whole file is refused.
func (w *workspace) asWhole(old, reply *code) (whole string, ok bool, err error) {
	c := newCover(old, reply)
	if len(reply.items) == 0 || reply.items[0].indent() != "" || c.missing(old.items, reply.items) != nil {
		return "", false, nil
	}
	top := header(old, reply)
	c.excuseFrame()
	restated := slices.ContainsFunc(reply.items, func(it *item) bool { return it.isLoose() && !old.repeats(it) })
	given := reply.imports(nil)
	dropped := filter(old.imports(nil), func(i imported) bool {
		return !i.replacedIn(reply, given) && (!i.namedIn(old) || i.namedIn(reply) || !slices.ContainsFunc(given, old.hasImport) && !c.trusted)
	})
	line := c.lost(0, len(old.Text), top+reply.Text)
	if at := strings.Index(old.Text, line); line != "" && restated && reply.defines() == old.defines() &&
		slices.ContainsFunc(old.items, func(it *item) bool { return it.isLoose() && it.Code <= at && at < it.End }) {
		return "", false, errLost(line)
	}
	if line != "" || len(dropped) > 0 && !restated || len(old.items) == 1 && old.items[0].isPreamble() && !reply.repeats(old.items[0]) {
		return "", false, nil
	}
	return w.addImports(parseCode(old.Path, top+reply.Text), nil, dropped).Text, true, nil
}

// excuseFrame notes the lines that a whole file need not keep: imports, which are put back, the
// package's name, and the pieces of a broken file that are no code.
func (c *cover) excuseFrame() {
	broken := slices.ContainsFunc(c.old.items, (*item).isLoose) && !c.old.Sound() && c.reply.Sound()
	hasPackage := slices.ContainsFunc(c.reply.items, func(it *item) bool { return it.Kind == lang.Package })
	for _, it := range c.old.items {
		junk := broken && it.isLoose() && len(it.children) == 0 && !lang.Read(c.old.Path, it.source()+"\n").Sound()
		if junk || it.Kind == lang.Import || it.Kind == lang.Package && hasPackage {
			c.excused = append(c.excused, [2]int{it.Code, it.End})
		}
	}
}

// headerEnd is where the comments at the top of a file end.
func headerEnd(c *code) int {
	if len(c.items) == 0 {
		return len(c.Text)
	}
	return c.items[0].Start
}

// header is the file's shebang, licence and build tags, if the block has none of its own.
func header(old, reply *code) string {
	own, given := old.Text[:headerEnd(old)], reply.Text[:headerEnd(reply)]
	switch {
	case blank(own):
	case blank(given) && !strings.Contains(reply.Text, strings.TrimSpace(own)):
		return own
	case strings.HasPrefix(own, "#!") && !strings.HasPrefix(given, "#!"):
		return firstOf(lines(own)) + "\n"
	default: // the block may have kept only the last paragraph, such as Go's package comment
		if i := strings.LastIndex(strings.TrimRight(own, "\n"), "\n\n"); i > 0 && fileNotice.MatchString(own[:i]) && !fileNotice.MatchString(given) {
			return own[:i+2]
		}
	}
	return ""
}

var fileNotice = lazy.MustCompile(`(?i)^#!|copyright|licen[sc]e|go:build|coding[:=]`)

func errLacks(old *item, what string) error {
	return fmt.Errorf("the new %s lacks %q: send all of it, or use search/replace", text.Line(old.title(), 60), text.Line(what, 60))
}
