package changelog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

// samples is how many of the latest entries show the style.
const samples = 12

var (
	// reference is how an entry names an issue. What names a pull request, or needs a link's definition, is not copied.
	reference = lazy.MustCompile(" \\(?(:issue:`\\d+`|\\{issue\\}`\\d+`|\\[#\\d+\\]\\(\\S+/issues/\\d+\\)|`#\\d+ <\\S+/issues/\\d+>`__?|(?:[Ii]ssue |GH)?#\\d+|GH-\\d+)\\)?")
	// credit is any reference to an issue, a pull request or a person.
	credit = lazy.MustCompile("(?i) *\\(?((:|\\{)(issue|pr|user)(:|\\})`[^`]*`|\\[#\\d+\\](\\(\\S+?\\))?|`#\\d+ <\\S+>`__?|\\b(issue|gh|pr) ?[#-]\\d+|#\\d+)\\)?")
	number = lazy.MustCompile(`\d+(\W*)$|#\d+`)
	digits = lazy.MustCompile(`\d+`)
	span   = lazy.MustCompile("([:}]?)`+([^`]+)`+")
	// labelled is an entry such as "deps: qs@6.5.2", which does not show how a sentence starts.
	labelled = lazy.MustCompile(`^[\w./-]+: `)
	prefix   = lazy.MustCompile(`^([-*+] +)?((feat|fix|perf)(\([\w/-]+\))?!?: +)?`)
)

// Bare is a model's entry without a marker, and without references, which it can only have made up.
func Bare(said string) string {
	return strings.TrimSpace(credit.ReplaceAllString(prefix.ReplaceAllString(strings.TrimSpace(said), ""), ""))
}

// style is what most of the latest entries have in common.
type style struct {
	marker string
	// width is 0 if entries are not wrapped.
	width         int
	lower, period bool
	// reference is an entry's own, and periodLast says that the full stop comes after it.
	reference  string
	periodLast bool
	rst        bool
}

// learn takes entries as they stand in a file, each with its marker if it has one.
func learn(entries []string, rst bool) style {
	s := style{marker: "- ", period: true, rst: rst}
	if len(entries) == 0 {
		return s
	}
	s.marker = bullet.FindString(entries[0])
	sentences, lower, periods, wrapped, longest := len(entries), 0, 0, false, 0
	for _, entry := range entries {
		lines := strings.Split(entry, "\n")
		wrapped = wrapped || len(lines) > 1 && strings.TrimSpace(lines[1]) != "" && !bullet.MatchString(strings.TrimSpace(lines[1]))
		longest = max(longest, len(lines[0]))
		flat := strings.Join(strings.Fields(strings.TrimPrefix(entry, bullet.FindString(entry))), " ")
		if first, _ := utf8.DecodeRuneInString(flat); labelled.MatchString(flat) {
			sentences--
		} else if unicode.IsLower(first) {
			lower++
		}
		if strings.HasSuffix(Bare(flat), ".") {
			periods++
		}
		if at := reference.FindStringIndex(flat); at != nil && s.reference == "" && strings.Count(flat[at[0]:at[1]], "(") == strings.Count(flat[at[0]:at[1]], ")") {
			s.reference, s.periodLast = flat[at[0]:at[1]], !strings.HasSuffix(flat[:at[0]], ".")
		}
	}
	if s.lower, s.period = 2*lower > sentences, 2*periods >= len(entries); wrapped {
		s.width = min(max(longest, 72), 79)
	}
	return s
}

// write returns an entry's lines. issue may be 0.
func (s style) write(said string, issue int) []string {
	said = strings.TrimRight(text.Line(said, 500), ". ")
	word, _, _ := strings.Cut(said, " ")
	if first, size := utf8.DecodeRuneInString(word); !strings.ContainsFunc(word[size:], func(r rune) bool { return !unicode.IsLower(r) }) { // no name
		if first = unicode.ToUpper(first); s.lower {
			first = unicode.ToLower(first)
		}
		said = string(first) + said[size:]
	}
	said = span.ReplaceAllStringFunc(said, func(found string) string {
		m := span.FindStringSubmatch(found)
		if s.rst && m[1] == "" {
			return "``" + m[2] + "``"
		}
		return m[1] + "`" + m[2] + "`"
	})
	ending := []string{map[bool]string{true: "."}[s.period], ""}
	if issue != 0 {
		ending[1] = number.ReplaceAllStringFunc(s.reference, func(found string) string { return digits.ReplaceAllString(found, fmt.Sprint(issue)) })
	}
	if s.periodLast {
		slices.Reverse(ending)
	}
	lines := strings.Split(wordwrap.WrapString(said+strings.Join(ending, ""), uint(cmp.Or(s.width, 1000)-len(s.marker))), "\n")
	for i := range lines {
		lead := strings.Repeat(" ", len(s.marker))
		if i == 0 {
			lead = s.marker
		}
		lines[i] = lead + lines[i]
	}
	return lines
}
