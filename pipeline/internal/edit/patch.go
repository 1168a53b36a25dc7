package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// hunk is one change of a diff. Its counts are ignored, and its position only breaks ties.
type hunk struct {
	line   int      // where the header says it starts, from 1; -1 if it does not say
	within []string // the text after the header, such as the enclosing function
	atEnd  bool     // it is at the end of the file
	lines  []string
}

func (h hunk) equal(other hunk) bool {
	return h.line == other.line && slices.Equal(h.lines, other.lines)
}

// side is the hunk's text without the lines of one sign: '+' gives the old text, '-' the new.
func (h hunk) side(without byte) []string {
	var side []string
	for _, line := range h.lines {
		if line[0] != without {
			side = append(side, line[1:])
		}
	}
	return side
}

// narrowed keeps at most n lines of context at each end, not counting blank ones, and no blank outer line.
func (h hunk) narrowed(n int) hunk {
	from := slices.IndexFunc(h.lines, isChange)
	to := len(h.lines)
	for !isChange(h.lines[to-1]) {
		to--
	}
	for i, left := from-1, n; i >= 0 && left > 0; i-- {
		if !blank(h.lines[i]) {
			from, left = i, left-1
		}
	}
	for i, left := to, n; i < len(h.lines) && left > 0; i++ {
		if !blank(h.lines[i]) {
			to, left = i+1, left-1
		}
	}
	if h.line > 0 {
		h.line += from
	}
	h.lines = h.lines[from:to]
	return h
}

// patch applies hunks one by one, each where its old lines are found.
func patch(f *file, hunks []hunk) (string, error) {
	text, drift := f.text, 0
	for i, h := range hunks {
		if !f.exists && !blank(join(h.side('+'))) {
			return "", errors.New("there is no such file to patch: check the path, or send the whole new file")
		}
		have := lines(text)
		fragment, err := anchor(have, h, drift)
		if err != nil {
			return "", fmt.Errorf("hunk %d %w", i+1, err)
		}
		var out bytes.Buffer
		if err := gitdiff.Apply(&out, strings.NewReader(text), &gitdiff.File{TextFragments: []*gitdiff.TextFragment{fragment}}); err != nil {
			return "", fmt.Errorf("hunk %d does not apply (%w): use search/replace", i+1, err)
		}
		text, drift = out.String(), drift+int(fragment.LinesAdded-fragment.LinesDeleted)
	}
	return f.tabbed(text), nil
}

// anchor finds a hunk's place. Drift is how many lines the earlier hunks have added.
func anchor(have []string, h hunk, drift int) (*gitdiff.TextFragment, error) {
	if blank(join(h.side('+'))) {
		return unanchored(have, h, drift)
	}
	var matches []match
	for _, context := range []int{len(h.lines), 2, 1} {
		if len(matches) == 0 {
			h = h.narrowed(context)
			matches = locate(have, h.side('+'))
		}
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("was not found (%s): copy the lines exactly from the file", firstMissing(have, h.side('+')))
	}
	chosen := 0
	if len(matches) > 1 {
		chosen = slices.IndexFunc(matches, func(m match) bool { return h.line > 0 && m.start() == h.line-1+drift })
		if from, ok := scopeStart(have, h.within); chosen < 0 && ok {
			chosen = slices.IndexFunc(matches, func(m match) bool { return m.start() >= from })
		} else if chosen < 0 && h.atEnd {
			chosen = len(matches) - 1
		}
	}
	if chosen < 0 {
		var starts []int
		for _, m := range matches {
			starts = append(starts, m.start())
		}
		return nil, fmt.Errorf("is not unique, %s match: add more lines of context", lineList(starts))
	}
	m := matches[chosen]
	return fragment(have, h, m, newShift(have, h.side('+'), m, h.side('-'))), nil
}

// scopeStart finds the line of the innermost scope that a hunk's headers name. The first must be unique.
func scopeStart(have, within []string) (at int, ok bool) {
	for _, scope := range filter(within, func(s string) bool { return s != "" }) {
		names := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), scope) && uses(line, scope) }
		next := slices.IndexFunc(have[at:], names)
		if next < 0 || !ok && len(filter(have, names)) > 1 {
			return 0, false
		}
		at, ok = at+next, true
	}
	return at, ok
}

// unanchored places a hunk that has no text to look for, by its line number alone.
func unanchored(have []string, h hunk, drift int) (*gitdiff.TextFragment, error) {
	if len(have) == 0 {
		return build(0, h.additions()), nil
	}
	if h.atEnd && len(h.side('+')) == 0 {
		h.line, drift = len(have), 0
	}
	at, old := h.line+drift, h.side('+')
	if len(old) > 0 {
		at--
	}
	if h.line < 0 || at < 0 || at+len(old) > len(have) || !blank(join(have[at:at+len(old)])) {
		return nil, errors.New("has no context: add the unchanged lines around it")
	}
	if len(old) == 0 { // go-gitdiff places a fragment by a line that exists
		if at == 0 {
			h.lines = append(slices.Clone(h.lines), " ")
		} else {
			h.lines, at = append([]string{" "}, h.lines...), at-1
		}
	}
	m := make(match, len(h.side('+')))
	for i := range m {
		m[i] = at + i
	}
	return fragment(have, h, m, nil), nil
}

func (h hunk) additions() []gitdiff.Line {
	var added []gitdiff.Line
	for _, line := range trimEnd(h.side('-')) {
		added = append(added, gitdiff.Line{Op: gitdiff.OpAdd, Line: line + "\n"})
	}
	return added
}

// fragment rewrites a hunk with the file's own lines, so that it applies exactly.
func fragment(have []string, h hunk, m match, s *shift) *gitdiff.TextFragment {
	var body []gitdiff.Line
	next, rest := m.start(), m
	for _, line := range h.lines {
		if line[0] == '+' {
			body = append(body, gitdiff.Line{Op: gitdiff.OpAdd, Line: s.line(line[1:]) + "\n"})
			continue
		}
		at := rest[0]
		for rest = rest[1:]; next <= at; next++ {
			op := gitdiff.OpContext
			if next == at && line[0] == '-' {
				op = gitdiff.OpDelete
			}
			body = append(body, gitdiff.Line{Op: op, Line: have[next] + "\n"})
		}
	}
	return build(m.start()+1, body)
}

// build counts a fragment's lines.
func build(position int, body []gitdiff.Line) *gitdiff.TextFragment {
	f := &gitdiff.TextFragment{OldPosition: int64(position), NewPosition: int64(max(position, 1)), Lines: body}
	for _, line := range body {
		switch {
		case line.Op == gitdiff.OpContext && f.LinesAdded+f.LinesDeleted == 0:
			f.LeadingContext++
		case line.Op == gitdiff.OpContext:
			f.TrailingContext++
		case line.Op == gitdiff.OpAdd:
			f.LinesAdded, f.TrailingContext = f.LinesAdded+1, 0
		default:
			f.LinesDeleted, f.TrailingContext = f.LinesDeleted+1, 0
		}
	}
	f.OldLines, f.NewLines = int64(len(body))-f.LinesAdded, int64(len(body))-f.LinesDeleted
	return f
}
