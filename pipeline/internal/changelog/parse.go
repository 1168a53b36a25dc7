package changelog

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// document is a changelog in Markdown, reStructuredText or plain text, as far as it takes to add to it.
type document struct {
	lines    []string
	releases []heading
	// groups are the headings inside releases, such as "### Fixed" and "Bug fixes:".
	groups  []heading
	entries []item
}

// heading takes up the lines from line to before end: two if it is underlined.
type heading struct {
	line, end int
	title     string
}

// item is a list's item at the top level, from its first line to before to.
type item struct {
	from, to int
	marker   string
}

var (
	bullet     = lazy.MustCompile(`^ {0,2}[-*+] +`)
	underline  = lazy.MustCompile(`^(={3,}|-{3,}|\*{3,}|~{3,}|\+{3,}|\^{3,}|#{3,})\s*$`)
	version    = lazy.MustCompile(`\d+\.[\dx]+|\d{4}-\d\d-\d\d`)
	bareTitle  = lazy.MustCompile(`(?i)^((version |release |v)?\d+\.\d\S*( [-(/].{0,30})?|unreleased):?$`)
	unreleased = lazy.MustCompile(`(?i)\bun-?released\b|\bnot (yet )?released\b|\bin development\b|\bupcoming\b|\bTBD\b|^\W*(next|master|main|head|dev|development)\b( release| version)?\W*$|\d[.-]dev|x{2,}-x{2}`)
	year       = lazy.MustCompile(`\b(19|20)\d\d\b`)
	groupLabel = lazy.MustCompile(`^(\*\*[\pL /]{3,30}:?\*\*:?|\pL[\pL /-]{2,30}:)$`)
)

func parse(content string) (d document) {
	d.lines = strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	fenced := false
	for i := 0; i < len(d.lines); i++ {
		line := strings.TrimRight(d.lines[i], " \t")
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		h := heading{i, i + 1, strings.TrimLeft(line, "# ")}
		if i+1 < len(d.lines) && underline.MatchString(d.lines[i+1]) && line != "" {
			h.end++
		}
		marked := h.end > i+1 || strings.HasPrefix(line, "#") && !underline.MatchString(line)
		switch marker := bullet.FindString(line); {
		case fenced:
		case marker != "":
			d.entries = append(d.entries, item{i, d.itemEnd(i, marker), marker})
			i = d.entries[len(d.entries)-1].to - 1
		case marked && (version.MatchString(line) || unreleased.MatchString(h.title)), bareTitle.MatchString(line) && !d.justOpened(i):
			d.releases, i = append(d.releases, h), h.end-1
		case len(d.releases) > 0 && (marked || groupLabel.MatchString(line)):
			d.groups, i = append(d.groups, h), h.end-1
		}
	}
	return d
}

// justOpened reports whether a line is the first under a release's heading, where "Unreleased" stands for its date.
func (d document) justOpened(line int) bool {
	return len(d.releases) > 0 && d.skipBlank(d.releases[len(d.releases)-1].end) == line && !version.MatchString(d.lines[line])
}

func (d document) skipBlank(line int) int {
	for line < len(d.lines) && strings.TrimSpace(d.lines[line]) == "" {
		line++
	}
	return line
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// itemEnd passes the lines that are indented more than an item's marker.
func (d document) itemEnd(from int, marker string) int {
	end := from + 1
	for next := d.skipBlank(end); next < len(d.lines) && indentOf(d.lines[next]) > indentOf(marker); next = d.skipBlank(end) {
		end = next + 1
	}
	return end
}

// dateLines is a release's heading and the line below it, where either says when it came out.
func (d document) dateLines(h heading) []string {
	if below := d.skipBlank(h.end); below < len(d.lines) && len(d.lines[below]) < 40 && !bullet.MatchString(d.lines[below]) &&
		!slices.ContainsFunc(d.releases, func(other heading) bool { return other.line == below }) {
		return []string{h.title, d.lines[below]}
	}
	return []string{h.title}
}

// open returns the lines of the release that has not come out: it says so, or it is the first and alone has no date.
func (d document) open() (from, to int, found bool) {
	at := slices.IndexFunc(d.releases[:min(len(d.releases), 2)], func(h heading) bool { return slices.ContainsFunc(d.dateLines(h), unreleased.MatchString) })
	dated := func(i int) bool { return slices.ContainsFunc(d.dateLines(d.releases[i]), year.MatchString) }
	if last := len(d.releases) - 1; at < 0 && last > 0 && !dated(0) && dated(1) {
		at = 0
	} else if at < 0 && last > 0 && unreleased.MatchString(d.releases[last].title) { // the oldest comes first
		at = last
	}
	switch {
	case at < 0:
		return 0, 0, false
	case at+1 < len(d.releases):
		return d.releases[at].end, d.releases[at+1].line, true
	}
	return d.releases[at].end, len(d.lines), true
}

func (d document) entriesIn(from, to int) []item {
	return slices.DeleteFunc(slices.Clone(d.entries), func(e item) bool { return e.from < from || e.from >= to })
}

// waiting reports whether some entries wait for a release.
func (d document) waiting() bool {
	from, to, found := d.open()
	return found && len(d.entriesIn(from, to)) > 0
}
