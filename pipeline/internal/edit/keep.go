package edit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// This file holds the rule for text that has no definitions to go by: a block stands for all of it
// only if the block keeps, or visibly rewrites, each of its lines.

// textLine is a line that is not blank.
type textLine struct {
	text    string // without its indentation
	indent  int
	excused bool // something else shows that the reply means to change it
	opens   bool // it is the first line of a section
}

// textLines reads the text between two offsets. Excused, if it is set, is asked about the offset of each line's text.
func textLines(s string, from, to int, prose bool, excused func(at int) bool) []textLine {
	var all []textLine
	for line := range strings.Lines(s[from:to]) {
		l := textLine{text: strings.TrimSpace(line), indent: len(indentOf(line))}
		l.excused = excused != nil && excused(from+l.indent)
		if from += len(line); l.text == "" {
			continue
		}
		l.opens = tableName.MatchString(l.text) || prose && heading.MatchString(l.text)
		if last := len(all) - 1; last >= 0 && (!prose && l.indent > all[last].indent || prose && underline.MatchString(l.text)) {
			all[last].opens = true
		}
		all = append(all, l)
	}
	return all
}

var (
	tableName = lazy.MustCompile(`^\[\[?[^\[\],]+\]\]?$`)
	heading   = lazy.MustCompile(`^(?:#{1,6}|={1,6}) `)
	underline = lazy.MustCompile(`^(?:={3,}|-{3,}|~{3,})$`)
	// setting matches what a line gives a value, and called what it calls or declares.
	setting = lazy.MustCompile(`^(?:- )?(?:[a-z]+ )?["']?[\w.@/$-]+["']?\s*(?:[:?+<>~!]?=|:(?:\s|$|["\[{\d]))`)
	called  = lazy.MustCompile(`^[^=({]{1,100}[({]`)
)

// lostLine is the first of the old lines that the new ones neither keep nor visibly rewrite, or "".
func lostLine(old, now []textLine, l *source.Language) string {
	if len(old) <= 1 {
		return ""
	}
	changes := lcs.DiffLines(texts(old), texts(now))
	fresh, gone, first, last := goneLines(old, now, changes)
	for _, c := range changes {
		r := rewrite{
			prose: l.Use == source.Prose, anchored: last >= 0, alone: c.End-c.Start == 1 && c.End <= last,
			inPlace: first < c.Start && c.End <= last && c.ReplEnd-c.ReplStart >= c.End-c.Start,
			added:   slices.DeleteFunc(texts(now[c.ReplStart:c.ReplEnd]), func(line string) bool { return fresh[line] <= 0 }),
		}
		// The top of a file is a fixed place too, where a block that keeps nearly all the rest starts with as many lines.
		r.inPlace = r.inPlace || c.Start == 0 && c.ReplEnd == c.End && len(changes) == 1 && 4*c.End <= len(old) && l.Use != source.List && !l.HasDefinitions()
		r.joined = squeeze(strings.Join(r.added, ""))
		for i := c.Start; i < c.End; i++ {
			if gone[i] && !r.shows(old[i]) {
				return old[i].text
			}
		}
	}
	return ""
}

func texts(all []textLine) (s []string) {
	for _, l := range all {
		s = append(s, l.text)
	}
	return s
}

// goneLines finds the old lines that neither stay, move nor are excused. It also counts the new lines that
// are no moved ones, and gives the first and the last line with words that stays in place.
func goneLines(old, now []textLine, changes []lcs.Diff) (fresh map[string]int, gone []bool, first, last int) {
	fresh, gone, first, last = map[string]int{}, make([]bool, len(old)), len(old), -1
	for _, c := range changes {
		for _, l := range now[c.ReplStart:c.ReplEnd] {
			fresh[l.text]++
		}
		for i := c.Start; i < c.End; i++ {
			gone[i] = true
		}
	}
	for i, l := range old {
		if gone[i] {
			gone[i], fresh[l.text] = fresh[l.text] <= 0 && !l.excused, fresh[l.text]-1
		} else if len(wordsOf(l.text)) > 0 {
			first, last = min(first, i), i
		}
	}
	return fresh, gone, first, last
}

// rewrite is one run of new lines that stands where old ones stood.
type rewrite struct {
	added    []string // those that stand for no old line yet
	joined   string   // all of them, without spacing
	prose    bool
	anchored bool // the block keeps some line of the file
	alone    bool // one line goes, and the next stays
	inPlace  bool // it lies between lines that stay, and is no shorter than what it replaces
}

// shows reports whether the new lines are visibly a new version of an old one.
func (r *rewrite) shows(old textLine) bool {
	const reach, distinctive = 200, 12
	name, isSetting := r.nameOf(old.text)
	words := wordsOf(strings.ToLower(old.text))
	at := slices.IndexFunc(r.added[:min(len(r.added), reach)], func(line string) bool {
		if other, _ := r.nameOf(line); name != "" && (other == name || isSetting || old.opens) {
			return other == name
		}
		shared := sharedWords(words, wordsOf(strings.ToLower(line)))
		return len(words) > 0 && (shared == len(words) || !old.opens && (2*shared > len(words) || 2*shared == len(words) && r.anchored))
	})
	if at >= 0 {
		r.added[at], r.added = r.added[0], r.added[1:]
		return true
	}
	plain := squeeze(old.text)
	if i := strings.Index(r.joined[:min(len(r.joined), 100*reach)], plain); i >= 0 && (len(plain) >= distinctive || isSetting) { // wrapped anew
		r.joined = r.joined[i+len(plain):]
		return true
	}
	if old.opens {
		return r.alone && len(r.added) > 0
	}
	return len(words) == 0 && strings.Contains(r.joined, plain[:1]) || r.inPlace && !isSetting
}

// nameOf is what a line sets or calls.
func (r *rewrite) nameOf(line string) (name string, isSetting bool) {
	if r.prose {
		return "", false
	}
	if name = setting.FindString(line); name != "" {
		return strings.Join(wordsOf(name[:strings.IndexAny(name, ":=")]), " "), true
	}
	return squeeze(called.FindString(line)), false
}

func wordsOf(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
}

// sharedWords counts the words of a that b has too.
func sharedWords(a, b []string) int {
	have := make(map[string]bool, len(b))
	for _, word := range b {
		have[word] = true
	}
	return len(filter(a, func(word string) bool { return have[word] }))
}

func errLost(line string) error {
	return fmt.Errorf("the block lacks the line %q, so it is not the whole file: use search/replace to add, change or remove lines; "+
		"to start the file anew, write a line `DELETE path` before the block", text.Line(line, 80))
}
