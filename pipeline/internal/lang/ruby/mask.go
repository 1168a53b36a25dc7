package ruby

import (
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

var lexicon = source.Lexicon{LineComment: "#", Special: special, SpecialAt: "\n=<%/?$", Quotes: []source.Quote{
	{Open: `"`, Close: `"`, Lines: true, Hole: "#{"}, {Open: "'", Close: "'", Lines: true}, {Open: "`", Close: "`", Hole: "#{"},
}}

var (
	heredocStart = lazy.MustCompile("^<<(?:[~-]?['\"`]([^'\"`\n]+)['\"`]|[~-](\\w+)|([A-Z_]+)\\b)")
	beforeValue  = source.Set("if elsif unless while until when in and or not return then else do yield")
)

func special(m *source.Masker, i int) int {
	rest := m.Text[i:]
	switch rest[0] {
	case '\n':
		return lineStart(m, i)
	case '=':
		if (i == 0 || m.Text[i-1] == '\n') && strings.HasPrefix(rest, "=begin") {
			return m.Fill(i, m.LineEnd(m.Until(i, i, "\n=end")), source.InComment)
		}
	case '<':
		if start := heredocStart.FindStringSubmatch(rest[:min(len(rest), 100)]); start != nil {
			m.Pending = append(m.Pending, start[1]+start[2]+start[3])
			return m.Fill(i, i+len(start[0]), source.InString)
		}
	case '$': // $' and $" are variables
		if len(rest) > 1 && strings.IndexByte("'\"`/", rest[1]) >= 0 {
			return m.Fill(i, i+2, '$')
		}
	default:
		return value(m, i)
	}
	return i
}

// lineStart reads what the next line starts: the bodies of this line's heredocs, or the data after __END__.
func lineStart(m *source.Masker, i int) int {
	if strings.HasPrefix(m.Text[i:], "\n__END__") {
		return m.Fill(i+len("\n__END__"), len(m.Text), source.InString)
	}
	end := i
	for ; len(m.Pending) > 0; m.Pending = m.Pending[1:] {
		for line := range strings.Lines(m.Text[min(end+1, len(m.Text)):]) {
			if end += 1 + len(strings.TrimSuffix(line, "\n")); strings.TrimSpace(line) == m.Pending[0] {
				break
			}
		}
	}
	return m.Fill(i, end, source.InString)
}

// value reads the literals that start like operators: /pattern/, ?c and %w[words].
func value(m *source.Masker, i int) int {
	rest := m.Text[i+1:]
	if rest == "" || !expectsValue(m, i) {
		return i
	}
	switch m.Text[i] {
	case '/':
		return m.Pattern(i)
	case '?':
		if !source.IsWord(rest[0]) && !source.IsBlank(rest[0]) && rest[0] != '\\' {
			return m.Fill(i, i+2, source.InString)
		}
		return i
	}
	open := i + 1
	if strings.IndexByte("qQwWiIrxs", rest[0]) >= 0 && len(rest) > 1 {
		open++
	}
	if c := m.Text[open]; source.IsWord(c) || source.IsBlank(c) || c == '=' {
		return i
	}
	return m.Fill(i, delimitedEnd(m.Text, open), source.InString)
}

func delimitedEnd(text string, open int) int {
	opener, closer := text[open], text[open]
	if at := strings.IndexByte("([{<", opener); at >= 0 {
		closer = ")]}>"[at]
	}
	for i, depth := open+1, 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case closer:
			if depth--; depth == 0 {
				return i + 1
			}
		case opener:
			depth++
		}
	}
	return len(text)
}

// expectsValue reports a place after an operator or a keyword, or where a call's first argument would be.
func expectsValue(m *source.Masker, i int) bool {
	end := i
	for end > 0 && (m.Mask[end-1] == ' ' || m.Mask[end-1] == '\t') {
		end--
	}
	if end == 0 {
		return true
	}
	if last := m.Mask[end-1]; !source.IsWord(last) {
		return strings.IndexByte("\n(,=[!&|{;+-*~<>", last) >= 0 || (last == '?' || last == ':') && end < i
	}
	word := source.WordBefore(m.Mask, end)
	return beforeValue[word] || word != "def" && end < i && !source.IsBlank(m.Text[i+1]) && m.Text[i+1] != '='
}
