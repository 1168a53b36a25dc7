package known

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// matcher is a regular expression for one line. Outputs are long and Go's engine is slow, so it runs only on
// the lines that hold one of its clues.
type matcher struct {
	*regexp.Regexp
	clues []string
}

func newMatcher(pattern string) (matcher, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return matcher{}, err
	}
	compiled, err := regexp.Compile(pattern)
	return matcher{compiled, clues(parsed)}, err
}

// clues returns texts of which every match holds at least one. The empty text stands for "any line".
func clues(re *syntax.Regexp) []string {
	best := []string{""}
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 {
			return []string{string(re.Rune)}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return clues(re.Sub[0])
	case syntax.OpAlternate:
		best = nil
		for _, sub := range re.Sub {
			best = append(best, clues(sub)...)
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if other := clues(sub); shortest(other) > shortest(best) {
				best = other
			}
		}
	}
	return best
}

func shortest(texts []string) int {
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

// candidates returns, in order, where the lines start that hold a clue.
func (m matcher) candidates(output string) (starts []int) {
	for _, clue := range m.clues {
		for from := 0; from < len(output); {
			at := strings.Index(output[from:], clue)
			if at < 0 {
				break
			}
			start := from + strings.LastIndexByte(output[from:from+at], '\n') + 1
			starts, from = append(starts, start), start+len(lineAt(output, start))+1
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

func lineAt(output string, start int) string {
	line, _, _ := strings.Cut(output[start:], "\n")
	return line
}
