package edit

import (
	"cmp"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// This file keeps the documentation that a model leaves out when it sends a definition anew.

// documented is a file's new text, with the old doc comment and docstring of each definition that now has none.
func documented(old, now *code) string {
	unit, before, after := cmp.Or(now.unit, old.unit), old.byName(), now.byName()
	var splices []splice
	for _, it := range now.flat {
		if len(before[it.fullKey()]) == 1 && len(after[it.fullKey()]) == 1 {
			was := before[it.fullKey()][0]
			if was.sameCode(it) && it.hasComment() == was.hasComment() {
				continue
			}
			splices = append(splices, lostComment(was, it, unit)...)
			splices = append(splices, lostDocstring(was, it, unit)...)
		}
	}
	text, _ := applySplices(now.Text, splices) // each has a place of its own
	return text
}

func (it *item) fullKey() string { return it.Name + " " + it.Variant + it.Params }

// byName groups the items that have a name by their keys.
func (c *code) byName() map[string][]*item {
	named := map[string][]*item{}
	for _, it := range c.flat {
		if it.Name != "" && !it.isPreamble() {
			named[it.fullKey()] = append(named[it.fullKey()], it)
		}
	}
	return named
}

// lostComment puts back the comment above a definition, unless that has only moved.
func lostComment(old, it *item, unit string) []splice {
	if !old.hasComment() || it.hasComment() || it.Start > 0 && it.in.Text[it.Start-1] != '\n' {
		return nil
	}
	comment := strings.TrimRight(old.reindented(old.Start, old.Code, it.indent(), unit), " \t\n")
	if words := squeeze(comment); strings.Count(squeeze(it.in.Text), words) >= strings.Count(squeeze(old.in.Text), words) {
		return nil
	}
	return []splice{{it.Start, it.Start, it.indent() + comment + "\n"}}
}

var reminder = lazy.MustCompile(`(?i)^[ru]?["']+\s*(?:todo|fixme|not (?:yet )?implemented)\b`)

// lostDocstring puts back a docstring, unless it only said that the body was still to be written.
func lostDocstring(old, it *item, unit string) []splice {
	from, to := old.Doc[0], old.Doc[1]
	if to == 0 || it.Doc[1] > 0 || it.Body == 0 || old.Stub && !it.Stub && reminder.MatchString(old.in.Text[from:to]) {
		return nil
	}
	body := it.in.Mask[it.Body:it.End]
	first := len(body) - len(strings.TrimLeft(body, " \t\n\x01"))
	if first == len(body) {
		return nil
	}
	doc := old.reindented(from, to, it.indent(), unit) + "\n"
	if strings.HasPrefix(old.in.Text[to:old.End], "\n\n") {
		doc += "\n"
	}
	gap := body[:first]
	if !strings.Contains(gap, "\n") { // the body leaves the line of its head
		indent := it.indent() + cmp.Or(unit, "    ")
		return []splice{{it.Body, it.Body + first, "\n" + indent + doc + indent}}
	}
	at, indent := it.Body+strings.IndexByte(gap, '\n')+1, gap[strings.LastIndexByte(gap, '\n')+1:]
	if strings.HasPrefix(it.in.Text[at:], "\n") {
		doc = strings.TrimRight(doc, "\n") + "\n"
	}
	return []splice{{at, at, indent + doc}}
}
