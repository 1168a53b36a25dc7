package report

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/text"
)

// page builds Markdown. Text from users, models and tools goes through plain, code or fence, and nothing else.
type page struct {
	strings.Builder
	brevity brevity
}

func (p *page) paragraph(format string, args ...any) { fmt.Fprintf(p, format+"\n\n", args...) }

func (p *page) bullets(items []string) {
	if len(items) > 0 {
		p.paragraph("- %s", strings.Join(items, "\n- "))
	}
}

// labelled writes a list of untrusted items under a label, or nothing.
func (p *page) labelled(label string, items []string) {
	if len(items) > 0 {
		p.paragraph("**%s**", label)
		p.bullets(each(items, plain))
	}
}

func (p *page) table(header []string, rows [][]string) {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	lines := []string{line(header), "|" + strings.Repeat("---|", len(header))}
	for _, row := range rows {
		lines = append(lines, line(each(row, escapePipes)))
	}
	p.paragraph("%s", strings.Join(lines, "\n"))
}

func (p *page) fence(language, content string) {
	if content = strings.Trim(text.Clean(content), "\n"); content != "" {
		p.paragraph("%s", text.Fence(language, content))
	}
}

// fold hides a long part behind a summary, which must be our own words.
// It is left out from the given brevity on.
func (p *page) fold(dropAt brevity, summary string, write func()) {
	if p.brevity >= dropAt {
		return
	}
	p.paragraph("<details><summary>%s</summary>", summary)
	write()
	p.paragraph("</details>")
}

var blockStart = regexp.MustCompile(`^(\d*)([#+=.)-])`)

// Plain is plain, for other pages that a forge shows.
func Plain(s string) string { return plain(s) }

// plain is untrusted text on one line, with no mark-up, mention or closing keyword left in force.
// An underscore inside a word is no mark-up, and stays readable.
func plain(s string) string {
	s = text.Inert(text.Line(s, 1000))
	var out strings.Builder
	for i := range len(s) {
		inWord := i > 0 && i < len(s)-1 && isAlphanumeric(s[i-1]) && isAlphanumeric(s[i+1])
		if strings.IndexByte("\\`*[]<>~$&", s[i]) >= 0 || s[i] == '_' && !inWord {
			out.WriteByte('\\')
		}
		out.WriteByte(s[i])
	}
	return blockStart.ReplaceAllString(out.String(), `$1\$2`)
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
func codes(items []string) string {
	const most = 8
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
