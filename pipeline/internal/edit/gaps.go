package edit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// gapNote is how package view marks the lines that an excerpt leaves out. Models copy it with the code around it.
var gapNote = lazy.MustCompile(`^\s*\.{3} lines (\d{1,7})-(\d{1,7}) omitted\s*$`)

// withGapsFilled puts the file's own lines in place of each note of a gap. The numbers may be out of date, so the note must
// stand between the same two lines as the gap does. Any other note stays, and is refused as elided code.
func (f *file) withGapsFilled(block string) string {
	given := lines(block)
	if !slices.ContainsFunc(given, gapNote.MatchString) {
		return block
	}
	have := lines(f.text)
	var filled []string
	for i, line := range given {
		from, to := gapOf(line)
		if 0 <= from && from < to && to <= len(have) && !strings.Contains(f.text, line) &&
			lastOf(trimEnd(given[:i])) == lastOf(trimEnd(have[:from])) &&
			firstOf(trimBlankLines(given[i+1:])) == firstOf(trimBlankLines(have[to:])) {
			filled = append(filled, have[from:to]...)
		} else {
			filled = append(filled, line)
		}
	}
	return join(filled)
}

// gapOf returns the lines that a note stands for, counted from 0 and without the end. For any other line the range is empty.
func gapOf(line string) (from, to int) {
	m := gapNote.FindStringSubmatch(line)
	if m == nil {
		return 0, 0
	}
	from, _ = strconv.Atoi(m[1]) // at most seven digits
	to, _ = strconv.Atoi(m[2])
	return from - 1, to
}
