package known

import (
	"iter"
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

// candidates yields, in order, where the lines start that hold a clue.
func (m matcher) candidates(output string) iter.Seq[int] {
	return func(yield func(int) bool) {
		next := slices.Repeat([]int{-1}, len(m.clues)) // where each clue is next found
		for from := 0; from < len(output); {
			for i, clue := range m.clues {
				if next[i] >= from {
					continue
				}
				if at := strings.Index(output[from:], clue); at >= 0 {
					next[i] = from + at
				} else {
					next[i] = len(output)
				}
			}
			at := slices.Min(next)
			start := from + strings.LastIndexByte(output[from:at], '\n') + 1
			if at == len(output) || !yield(start) {
				return
			}
			from = start + len(lineAt(output, start)) + 1
		}
	}
}

func lineAt(output string, start int) string {
	line, _, _ := strings.Cut(output[start:], "\n")
	return line
}
