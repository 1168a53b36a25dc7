package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
)

const (
	// gapTokens is about what the note for left-out lines costs, and labelTokens a block's path and fences.
	gapTokens   = 14
	labelTokens = 50
)

// selection is a choice of a file's lines, and its cost in tokens.
type selection struct {
	*file
	shown  []bool
	tokens int
}

func (f *file) none() *selection {
	return &selection{file: f, shown: make([]bool, len(f.lines)), tokens: labelTokens + gapTokens}
}

// add shows all the spans if the selection then costs at most limit, and otherwise none.
func (s *selection) add(limit int, spans ...span) bool {
	var added []int
	tokens := s.tokens
	for _, one := range spans {
		for i := max(one.from, 0); i < min(one.to, len(s.lines)) && tokens <= limit+gapTokens; i++ {
			if !s.shown[i] {
				tokens += text.Tokens(s.lines[i]+"\n") + (s.hidden(i-1)+s.hidden(i+1)-1)*gapTokens
				s.shown[i], added = true, append(added, i)
			}
		}
	}
	if len(added) > 0 && tokens > limit {
		for _, i := range added {
			s.shown[i] = false
		}
		return false
	}
	s.tokens = tokens
	return true
}

func (s *selection) addWhole(limit int, p piece) bool {
	return s.add(limit, append(slices.Clip(p.heads), p.span)...)
}

func (s *selection) addSignature(limit int, p piece) {
	s.add(limit, append(slices.Clip(p.heads), p.signature)...)
}

// hidden is 1 for a line of the file that is left out.
func (s *selection) hidden(i int) int {
	if i >= 0 && i < len(s.lines) && !s.shown[i] {
		return 1
	}
	return 0
}

// render writes the chosen lines, and a note for each gap. Where a reply copies the note, the
// edit engine puts the lines back or refuses it, so it cannot end up in a file.
func (s *selection) render() (code string, whole bool) {
	if !slices.Contains(s.shown, true) {
		return "", len(s.lines) == 0
	}
	var b strings.Builder
	whole = true
	for i := 0; i < len(s.lines); {
		end := i + 1
		for end < len(s.lines) && s.shown[end] == s.shown[i] {
			end++
		}
		if lines := s.text(span{i, end}); s.shown[i] || len(strings.TrimSpace(lines)) < len("... lines 1-1 omitted") {
			b.WriteString(lines)
		} else {
			fmt.Fprintf(&b, "... lines %d-%d omitted\n", i+1, end)
			whole = false
		}
		i = end
	}
	return b.String(), whole
}
