package view

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	// mostMatches is how many matching files end a search.
	mostMatches = 200
	// shownLineBytes is the most that is shown of a matching line.
	shownLineBytes = 160
	// mostDefiners is how many files are divided to find where a name is defined.
	mostDefiners = 8
)

// match is a file's matching lines.
type match struct {
	path string
	hits []hit
}

// hit is a line, counted from 0, and the offset in it of what was sought.
type hit struct {
	line, at int
	text     string
}

// search finds a text. With wholeWord it must stand alone; otherwise one with no capital matches in any case.
func (r *Reader) search(sought string, wholeWord bool) (matches []match, more bool) {
	anyCase := !wholeWord && sought == strings.ToLower(sought)
	for batch := range slices.Chunk(r.index.candidates(r.Tree, sought), 64) {
		if len(matches) >= mostMatches {
			return matches, true
		}
		for _, m := range inParallel(batch, func(e repofs.Entry) match {
			content, _ := readText(r.Tree, e) // what is not text has no lines
			return match{e.Path, hitsIn(content, sought, wholeWord, anyCase)}
		}) {
			if len(m.hits) > 0 {
				matches = append(matches, m)
			}
		}
	}
	return matches, false
}

func hitsIn(content, sought string, wholeWord, anyCase bool) (hits []hit) {
	number := 0
	for line := range strings.Lines(content) {
		searched := line
		if anyCase {
			searched = strings.ToLower(line)
		}
		if at := indexOf(searched, sought, wholeWord); at >= 0 {
			hits = append(hits, hit{number, min(at, len(line)), strings.Clone(line)})
		}
		number++
	}
	return hits
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func indexOf(line, sought string, wholeWord bool) int {
	for from := 0; ; {
		at := strings.Index(line[from:], sought)
		if at < 0 {
			return -1
		}
		at += from
		before, _ := utf8.DecodeLastRuneInString(line[:at])
		after, _ := utf8.DecodeRuneInString(line[at+len(sought):])
		if !wholeWord || !inWord(before) && !inWord(after) {
			return at
		}
		from = at + len(sought)
	}
}

// shown is the line, or its part around the match.
func (h hit) shown() string {
	line := h.text
	if len(line) > shownLineBytes {
		from := max(h.at-shownLineBytes/2, 0)
		line = strings.ToValidUTF8(line[from:min(from+shownLineBytes, len(line))], "")
	}
	return strings.TrimRightFunc(line, unicode.IsSpace) // a search and replace needs its indentation
}

// plainUse is what comes before a name that is used, in most languages. It only spares the work of dividing files.
var plainUse = lazy.MustCompile(`(^\s*(from|import|use|using|#include)\b.*|[.,=(\[{+!|-]|\b(return|new|await|in|if|not|and|or|assert|raise|throw))\s*$`)

// definers returns the files among matches that define a name, with the definitions.
func (r *Reader) definers(name string, matches []match) (files []*file, defs [][]piece) {
	divided := 0
	for _, m := range matches {
		if kindOf(m.path) == otherFile || !slices.ContainsFunc(m.hits, func(h hit) bool { return !plainUse.MatchString(h.text[:h.at]) }) {
			continue
		}
		if divided++; divided > mostDefiners {
			break
		}
		if f := r.open(m.path); f != nil && len(f.named(name)) > 0 {
			files, defs = append(files, f), append(defs, f.named(name))
		}
	}
	return files, defs
}

// listMatches writes matching lines, each with the definition around it, while there is room. Then it names the other files.
func (r *Reader) listMatches(matches []match, more bool, tokens int) string {
	const mostFiles, leastLines, allLines = 24, 2, 48
	var b strings.Builder
	perFile, left := max(allLines/max(len(matches), 1), leastLines), tokens
	for _, m := range matches[:min(len(matches), 60)] {
		left -= text.Tokens(m.path + " (9), ")
	}
	listed := 0
	for left = max(left, tokens/2); listed < min(len(matches), mostFiles); listed++ {
		lines := r.listHits(matches[listed], perFile)
		if left -= text.Tokens(lines) - text.Tokens(matches[listed].path); left < 0 {
			break
		}
		b.WriteString(lines)
	}
	r.Wrote(b.String())
	var rest []string
	for _, m := range matches[listed:] {
		rest = append(rest, fmt.Sprintf("%s (%d)", m.path, len(m.hits)))
	}
	if len(rest) > 0 {
		b.WriteString("Also in " + fitList(rest, ", ", tokens-text.Tokens(b.String())) + "\n")
	}
	if more {
		b.WriteString("The search stopped there: many more files match.\n")
	}
	return b.String()
}

func (r *Reader) listHits(m match, most int) string {
	var b strings.Builder
	var f *file
	if kindOf(m.path) != otherFile {
		f = r.open(m.path)
	}
	for _, h := range m.hits[:min(len(m.hits), most)] {
		fmt.Fprintf(&b, "%s:%d", m.path, h.line+1)
		if f != nil && f.around(h.line).name != "" {
			b.WriteString(" in " + f.around(h.line).name)
		}
		b.WriteString(":" + h.shown() + "\n")
	}
	if len(m.hits) > most {
		fmt.Fprintf(&b, "%s: %d more\n", m.path, len(m.hits)-most)
	}
	return b.String()
}

// fitList joins as many items as fit in tokens, and counts the others.
func fitList(items []string, separator string, tokens int) string {
	for i, item := range items {
		if tokens -= text.Tokens(item + separator); tokens < gapTokens && i > 0 {
			return strings.Join(items[:i], separator) + separator + fmt.Sprintf("and %d more", len(items)-i)
		}
	}
	return strings.Join(items, separator)
}
