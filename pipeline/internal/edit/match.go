package edit

import (
	"cmp"
	"slices"
	"strings"
)

// match gives, for each expected line, its index in the file; -1 for a blank line that the file lacks.
type match []int

func (m match) start() int { return m[slices.IndexFunc(m, func(i int) bool { return i >= 0 })] }
func (m match) end() int   { return slices.Max(m) + 1 }

// locate finds the expected lines in a file: exactly or, failing that, ignoring trailing space,
// then indentation, then blank lines too. It returns all matches of the strictest kind that has any.
func locate(have, expected []string) []match {
	if blank(join(expected)) {
		return nil
	}
	same := func(s string) string { return s }
	trimRight := func(s string) string { return strings.TrimRight(s, " \t\r") }
	for level, normal := range []func(string) string{same, trimRight, strings.TrimSpace, strings.TrimSpace} {
		haveText, haveAt := normalise(have, normal, level == 3)
		wantText, wantAt := normalise(expected, normal, level == 3)
		var found []match
		for i := 0; i+len(wantText) <= len(haveText); i++ {
			if !slices.Equal(haveText[i:i+len(wantText)], wantText) {
				continue
			}
			m := match(slices.Repeat([]int{-1}, len(expected)))
			for j, at := range wantAt {
				m[at] = haveAt[i+j]
			}
			found = append(found, m)
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func normalise(lines []string, normal func(string) string, skipBlank bool) (texts []string, indexes []int) {
	for i, line := range lines {
		if line = normal(line); line != "" || !skipBlank {
			texts, indexes = append(texts, line), append(indexes, i)
		}
	}
	return texts, indexes
}

// shift carries the indentation of a model's lines over to that of the file. The nil shift changes nothing.
type shift struct {
	known    map[string]string
	from, to string // the units
}

// newShift learns from a match how the model's indentation differs from the file's.
func newShift(have, expected []string, m match, added []string) *shift {
	s := &shift{known: map[string]string{}, to: indentUnit(have)}
	differs := false
	for i, at := range m {
		if at < 0 || blank(expected[i]) {
			continue
		}
		from, to := indentOf(expected[i]), indentOf(have[at])
		differs = differs || from != to
		if _, seen := s.known[from]; !seen {
			s.known[from] = to
		}
	}
	// The replacement may have the file's indentation although the search text lost it.
	first := indentOf(firstOf(trimBlankLines(added)))
	if _, inSearch := s.known[first]; !differs || !inSearch && first == indentOf(have[m.start()]) {
		return nil
	}
	s.from = cmp.Or(indentUnit(expected), indentUnit(added), s.to)
	if s.to == "\t" && s.from == "\t" && strings.HasPrefix(first, " ") {
		s.from = "    "
	}
	return s
}

func (s *shift) all(lines []string) []string {
	shifted := make([]string, len(lines))
	for i, line := range lines {
		shifted[i] = s.line(line)
	}
	return shifted
}

func (s *shift) line(line string) string {
	if s == nil || blank(line) {
		return line
	}
	indent := indentOf(line)
	code := line[len(indent):]
	for n := len(indent); n >= 0; n-- {
		if to, ok := s.known[indent[:n]]; ok {
			return to + convertIndent(indent[n:], s.from, s.to) + code
		}
	}
	// Further left than any matched line: go as many steps left of the nearest.
	nearest := ""
	for from := range s.known {
		if nearest == "" || len(from) < len(nearest) || len(from) == len(nearest) && from < nearest {
			nearest = from
		}
	}
	if steps, ok := strings.CutPrefix(nearest, indent); ok {
		return strings.TrimSuffix(s.known[nearest], convertIndent(steps, s.from, s.to)) + code
	}
	return line
}
