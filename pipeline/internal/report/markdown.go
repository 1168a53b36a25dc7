package report

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/text"
)

// page is a run of Markdown blocks. Text from users, models and tools goes through plain, prose, code or fence, and nothing else.
type page struct{ blocks []block }

// block is a paragraph, or a listing that can be cut to about size bytes.
type block func(size int) string

func (p *page) paragraph(format string, args ...any) {
	written := fmt.Sprintf(format, args...)
	p.blocks = append(p.blocks, func(int) string { return written })
}

// rows is a listing of whole lines. The first `always` of them stay.
func (p *page) rows(lines []string, always int) {
	p.blocks = append(p.blocks, func(size int) string {
		for i, line := range lines {
			if size -= len(line) + 1; size < 0 && i >= always {
				return strings.Join(lines[:i], "\n") + "\n\n" + text.Count(len(lines)-i, "more line") + " left out."
			}
		}
		return strings.Join(lines, "\n")
	})
}

func (p *page) bullets(items []string) {
	if len(items) > 0 {
		p.rows(each(items, func(item string) string { return "- " + item }), 1)
	}
}

// headed writes a list under a label, or nothing.
func (p *page) headed(label string, items []string) {
	if len(items) > 0 {
		p.paragraph("**%s**", label)
		p.bullets(items)
	}
}

// labelled is headed for untrusted items.
func (p *page) labelled(label string, items []string) { p.headed(label, each(items, prose)) }

func (p *page) table(header []string, rows [][]string) {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	lines := []string{line(header), "|" + strings.Repeat("---|", len(header))}
	for _, row := range rows {
		lines = append(lines, line(each(row, escapePipes)))
	}
	p.rows(lines, 3)
}

func (p *page) fence(language, content string) {
	if content = strings.Trim(text.Clean(content), "\n"); content != "" {
		p.blocks = append(p.blocks, func(size int) string {
			if len(content) > size && language == "mermaid" { // half a graph cannot be drawn
				return "The graph is left out."
			}
			return text.Fence(language, text.Shorten(content, size))
		})
	}
}

var blockStart = regexp.MustCompile(`^(\d*)([#+=.)-])`)

// Plain is plain, for other pages that a forge shows.
func Plain(s string) string { return plain(s) }

// plain is untrusted text on one line, with no mark-up, mention or closing keyword left in force.
// An underscore inside a word is no mark-up, and stays readable.
func plain(s string) string {
	return blockStart.ReplaceAllString(escape(text.Inert(text.Line(s, 1000))), `$1\$2`)
}

var span = regexp.MustCompile("`[^` ]([^`]{0,200}[^` ])?`")

// prose is plain that keeps code spans, in which a model's sentences write names.
func prose(s string) string {
	s = text.Inert(text.Line(s, 1300))
	var out strings.Builder
	done := 0
	for _, at := range span.FindAllStringIndex(s, -1) {
		// A backtick or a backslash next to a span, or in a table inside it, would move its ends.
		if around := s[max(at[0]-1, 0):min(at[1]+1, len(s))]; strings.Count(around, "`") == 2 && !strings.Contains(around, `\`) {
			out.WriteString(escape(s[done:at[0]]) + s[at[0]:at[1]])
			done = at[1]
		}
	}
	return blockStart.ReplaceAllString(out.String()+escape(s[done:]), `$1\$2`)
}

func escape(s string) string {
	var out strings.Builder
	for i := range len(s) {
		inWord := i > 0 && i < len(s)-1 && isAlphanumeric(s[i-1]) && isAlphanumeric(s[i+1])
		if strings.IndexByte("\\`*[]<>~$&", s[i]) >= 0 || s[i] == '_' && !inWord {
			out.WriteByte('\\')
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

func isAlphanumeric(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// code is untrusted text as a code span.
func code(s string) string {
	s, ticks := text.Line(s, 300), "`"
	if s == "" {
		return ""
	}
	for strings.Contains(s, ticks) {
		ticks += "`"
	}
	if ticks != "`" {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// escapePipes also covers code spans: in a table, a bare pipe ends the cell even there.
func escapePipes(cell string) string { return strings.ReplaceAll(cell, "|", `\|`) }

// codes lists the first few items as code spans.
func codes(items []string) string { return firstCodes(items, 8) }

func firstCodes(items []string, most int) string {
	list := strings.Join(each(items[:min(len(items), most)], code), ", ")
	if len(items) > most {
		list += fmt.Sprintf(" and %d more", len(items)-most)
	}
	return list
}

func each(items []string, f func(string) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func duration(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

// clock is a moment of the run. Records from before times were kept have none.
func clock(at time.Time) string {
	if at.IsZero() {
		return "–"
	}
	return at.UTC().Format("15:04:05 UTC")
}
