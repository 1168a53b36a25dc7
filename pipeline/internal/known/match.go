package known

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
)

const (
	// mostLines is how many lines of one output a pattern reports; lineBytes is how much of a line it reads.
	mostLines = 8
	lineBytes = 2000
	mostHints = 3
)

// Match is one line of output that shows an issue.
type Match struct {
	*Issue
	Line string

	matched string
	groups  map[string]string
	output  string
	start   int
}

// Match finds the faults of the code in a check's output, gravest first.
func (l *Library) Match(output string) []Match { return l.find(output, false) }

// Suspects finds what looks like a fault of the environment. Any test can print such a line, so it is
// no more than a reason to seek the issue's Proof.
func (l *Library) Suspects(output string) []Match { return l.find(output, true) }

func (l *Library) find(output string, environment bool) (matches []Match) {
	for _, issue := range l.issues {
		if (issue.Severity == Environment) == environment {
			for _, m := range issue.matchers {
				matches = append(matches, issue.find(m, output)...)
			}
		}
	}
	return matches
}

func (i *Issue) find(m matcher, output string) (matches []Match) {
	for start := range m.candidates(output) {
		line := strings.TrimSuffix(lineAt(output, start), "\r")
		line = line[:min(len(line), lineBytes)]
		found := m.FindStringSubmatch(line)
		if found == nil {
			continue
		}
		groups := map[string]string{}
		for n, name := range m.SubexpNames() {
			if name != "" {
				groups[name] = cmp.Or(groups[name], found[n])
			}
		}
		matches = append(matches, Match{Issue: i, Line: line, matched: found[0], groups: groups, output: output, start: start})
		if len(matches) == mostLines {
			break
		}
	}
	return matches
}

// Name is what the error is about, if the pattern captures that.
func (m Match) Name() string { return m.groups["name"] }

// Phrase is the part of the line that a test would have to spell out in order to imitate the error.
func (m Match) Phrase() string { return cmp.Or(m.groups["phrase"], m.matched) }

// Same reports whether two matches are one fault, wherever it showed.
func (m Match) Same(other Match) bool { return m.Issue == other.Issue && m.Name() == other.Name() }

// Explain is the cause, then the hint or the advice, on one line.
func (m Match) Explain() string { return text.Line(m.expand(m.Cause+" "+m.Hint+m.Advice), 700) }

func (m Match) expand(template string) string {
	return placeholder.ReplaceAllStringFunc(template, func(use string) string { return m.groups[use[2:len(use)-1]] })
}

// IDs lists the issues of the matches, each once.
func IDs(matches []Match) (ids []string) {
	for _, m := range matches {
		ids = append(ids, m.ID)
	}
	return slices.Compact(ids)
}

// Hints explains the gravest few issues of the matches, each once.
func Hints(matches []Match) (hints []string) {
	for i, m := range matches {
		if len(hints) < mostHints && (i == 0 || matches[i-1].Issue != m.Issue) {
			hints = append(hints, m.Explain())
		}
	}
	return hints
}

var place = regexp.MustCompile(`([\w./@-]+\.[A-Za-z]+)(?:", line |:|\()(\d+)`)

// File is the file that the output blames, as the tool names it.
func (m Match) File() string {
	file, _ := m.place()
	return file
}

// place returns the file and line that the output blames. Compilers name them on the error's own line or,
// as rustc does, on the next; a traceback names them a little above.
func (m Match) place() (file string, line int) {
	found := place.FindStringSubmatch(m.Line)
	_, below, _ := strings.Cut(m.output[m.start:], "\n")
	if next := lineAt(below, 0); found == nil && strings.HasPrefix(strings.TrimSpace(next), "--> ") {
		found = place.FindStringSubmatch(next)
	}
	above := strings.Split(m.output[max(m.start-lineBytes, 0):m.start], "\n")
	for _, text := range slices.Backward(above[max(len(above)-4, 0):]) {
		if found == nil {
			found = place.FindStringSubmatch(text)
		}
	}
	if found == nil {
		return "", 0
	}
	line, _ = strconv.Atoi(found[2]) // one that is too large is no line of the file
	return strings.TrimPrefix(found[1], "./"), line
}
