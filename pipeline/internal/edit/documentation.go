package edit

import (
	"cmp"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// This file keeps the documentation that a model leaves out when it sends a definition anew.

// documented is a file's new text, with the old doc comment and docstring of each definition that now has none.
func documented(old *code, text string) string {
	now := parseCode(old.path, text)
	unit, before, after := cmp.Or(now.unit, old.unit), old.byName(), now.byName()
	var splices []splice
	for _, it := range now.all() {
		if len(before[it.key()]) == 1 && len(after[it.key()]) == 1 {
			was := before[it.key()][0]
			splices = append(splices, lostComment(was, it, unit)...)
			splices = append(splices, lostDocstring(was, it, unit)...)
		}
	}
	text, _ = applySplices(text, splices) // each has a place of its own
	return text
}

// byName groups the items that have a name by their keys.
func (c *code) byName() map[string][]item {
	named := map[string][]item{}
	for _, it := range c.flat {
		if it.Name != "" && !it.isPreamble() {
			named[it.key()] = append(named[it.key()], it)
		}
	}
	return named
}

// lostComment puts back the comment above a definition, unless that has only moved.
func lostComment(old, it item, unit string) []splice {
	if !old.hasComment() || it.hasComment() || it.Start > 0 && it.in.text[it.Start-1] != '\n' {
		return nil
	}
	comment := strings.TrimRight(old.reindented(old.Start, old.Code, it.indent(), unit), " \t\n")
	if words := squeeze(comment); strings.Count(squeeze(it.in.text), words) >= strings.Count(squeeze(old.in.text), words) {
		return nil
	}
	return []splice{{it.Start, it.Start, it.indent() + comment + "\n"}}
}

var (
	docstringFirst = lazy.MustCompile(`^[\s\x01]*([rRuU]?"+)[ \t\x01]*(?:[\n;]|$)`)
	reminder       = lazy.MustCompile(`(?i)^[ru]?["']+\s*(?:todo|fixme|not (?:yet )?implemented)\b`)
)

// docstring returns the offsets of the string that starts the body of a Python function or class.
func (it item) docstring() (from, to int, found bool) {
	if it.in.language != lang.Python || it.Body == 0 {
		return 0, 0, false
	}
	m := docstringFirst.FindStringSubmatchIndex(it.in.mask[it.Body:it.End])
	if m == nil {
		return 0, 0, false
	}
	return it.Body + m[2], it.Body + m[3], true
}

// lostDocstring puts back a docstring, unless it only said that the body was still to be written.
func lostDocstring(old, it item, unit string) []splice {
	from, to, had := old.docstring()
	if _, _, has := it.docstring(); !had || has || it.Body == 0 || old.Stub && !it.Stub && reminder.MatchString(old.in.text[from:to]) {
		return nil
	}
	body := it.in.mask[it.Body:it.End]
	first := len(body) - len(strings.TrimLeft(body, " \t\n\x01"))
	if first == len(body) {
		return nil
	}
	doc := old.reindented(from, to, it.indent(), unit) + "\n"
	if strings.HasPrefix(old.in.text[to:old.End], "\n\n") {
		doc += "\n"
	}
	gap := body[:first]
	if !strings.Contains(gap, "\n") { // the body leaves the line of its head
		indent := it.indent() + cmp.Or(unit, "    ")
		return []splice{{it.Body, it.Body + first, "\n" + indent + doc + indent}}
	}
	at, indent := it.Body+strings.IndexByte(gap, '\n')+1, gap[strings.LastIndexByte(gap, '\n')+1:]
	if strings.HasPrefix(it.in.text[at:], "\n") {
		doc = strings.TrimRight(doc, "\n") + "\n"
	}
	return []splice{{at, at, indent + doc}}
}
