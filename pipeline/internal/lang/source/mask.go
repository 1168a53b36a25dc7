package source

import (
	"strings"
)

// The bytes that a mask has in place of comments, of literals, and of a quote that nothing closes.
const (
	InComment = '\x01'
	InString  = '"'
	Unclosed  = '\''
)

const byteOrderMark = "\uFEFF"

// Lexicon describes how a language writes comments and literals. One scanner reads all languages by it.
type Lexicon struct {
	LineComment string
	// BlockComments are those between "/*" and "*/", and with NestedComments they may hold more of them.
	BlockComments, NestedComments bool
	Quotes                        []Quote // the first that fits is taken
	// Special reads what no pair of marks describes. It is asked first, at each byte in SpecialAt, and returns
	// where to go on, or i for nothing.
	Special   func(m *Masker, i int) int
	SpecialAt string
}

// Quote is one kind of literal.
type Quote struct {
	Open, Close string
	Raw         bool   // a backslash escapes nothing
	Doubled     bool   // Close is escaped by writing it twice
	Lines       bool   // it may span lines
	Hole        string // starts code inside it, which "}" ends
}

// Masker is the state of one scan.
type Masker struct {
	Text string
	Mask []byte
	// Pending is for Special, to carry something from one call to a later one.
	Pending []string

	lexicon  *Lexicon
	starts   [256]bool
	depth    int
	hopeless map[string]int // for each Open, the offset before which nothing closes it
}

// Mask copies src with every byte of a comment replaced by InComment, and every byte of a string,
// template or regular expression by InString, line ends inside them too. What is left is structure.
func (l *Lexicon) Mask(src string) []byte {
	m := &Masker{Text: src, Mask: []byte(src), lexicon: l, hopeless: map[string]int{}}
	for _, c := range []byte(l.SpecialAt + l.LineComment[:1] + "/{}") {
		m.starts[c] = true
	}
	for _, q := range l.Quotes {
		m.starts[q.Open[0]] = true
	}
	start := 0
	if strings.HasPrefix(src, byteOrderMark) {
		start = m.Fill(0, len(byteOrderMark), ' ')
	}
	if rest := src[start:]; strings.HasPrefix(rest, "#!") && !strings.HasPrefix(rest, "#![") {
		start = m.Fill(start, m.LineEnd(start), InComment)
	}
	m.code(start)
	return m.Mask
}

// code masks from an offset on. Inside a literal, it stops after the "}" that ends the hole.
func (m *Masker) code(i int) int {
	for braces := 0; i < len(m.Text); {
		c := m.Text[i]
		if !m.starts[c] {
			i++
			continue
		}
		if next := m.skip(i); next > i {
			i = next
			continue
		}
		i++
		if c == '{' || c == '}' {
			if braces += Nesting(c); braces < 0 && m.depth > 0 {
				return i
			}
		}
	}
	return len(m.Text)
}

// skip masks the comment or literal that starts at i, if one does, and returns its end.
func (m *Masker) skip(i int) int {
	l, rest := m.lexicon, m.Text[i:]
	if strings.IndexByte(l.SpecialAt, rest[0]) >= 0 {
		if next := l.Special(m, i); next > i {
			return next
		}
	}
	switch {
	case strings.HasPrefix(rest, l.LineComment):
		return m.Fill(i, m.LineEnd(i), InComment)
	case l.BlockComments && strings.HasPrefix(rest, "/*"):
		return m.Fill(i, m.commentEnd(i), InComment)
	}
	for _, q := range l.Quotes {
		if strings.HasPrefix(rest, q.Open) {
			return m.Literal(i, q)
		}
	}
	return i
}

func (m *Masker) commentEnd(i int) int {
	for depth := 0; i+1 < len(m.Text); i++ {
		switch pair := m.Text[i : i+2]; {
		case pair == "/*" && (depth == 0 || m.lexicon.NestedComments):
			depth, i = depth+1, i+1
		case pair == "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(m.Text)
}

// Literal masks the literal that q opens at i, and returns its end. If nothing closes it, only
// its opening is masked, and the text after that is read as code.
func (m *Masker) Literal(i int, q Quote) int {
	j := i + len(q.Open)
	for j < len(m.Text) && i >= m.hopeless[q.Open] && (q.Lines || m.Text[j] != '\n') {
		switch c, rest := m.Text[j], m.Text[j:]; {
		case c == '\\' && !q.Raw && strings.HasPrefix(rest, "\\\r\n"):
			j += 3
		case c == '\\' && !q.Raw, q.Hole == "{" && strings.HasPrefix(rest, "{{"), q.Doubled && strings.HasPrefix(rest, q.Close+q.Close):
			j += 2
		case c == q.Close[0] && strings.HasPrefix(rest, q.Close):
			return m.Fill(i, j+len(q.Close), InString)
		case q.Hole != "" && m.depth < MaxDepth && strings.HasPrefix(rest, q.Hole):
			m.depth++
			j = m.code(j + len(q.Hole))
			m.depth--
		default:
			j++
		}
	}
	m.hopeless[q.Open] = max(m.hopeless[q.Open], j)
	return m.Fill(i, i+len(q.Open), Unclosed)
}

// Until masks a literal from an offset to the end of a closing mark that is looked for after another
// offset, or to the end of the text.
func (m *Masker) Until(from, after int, closing string) int {
	if n := strings.Index(m.Text[after:], closing); n >= 0 {
		return m.Fill(from, after+n+len(closing), InString)
	}
	return m.Fill(from, len(m.Text), InString)
}

// Pattern masks the regular expression that a slash at i starts, if one on the same line ends it.
func (m *Masker) Pattern(i int) int {
	inClass, j := false, i+1
	for ; j < len(m.Text) && m.Text[j] != '\n' && i >= m.hopeless["/"]; j++ {
		switch c := m.Text[j]; {
		case c == '\\':
			j++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return m.Fill(i, j+1, InString)
		}
	}
	m.hopeless["/"] = max(m.hopeless["/"], j)
	return i
}

// Fill masks the bytes between two offsets, and returns the second.
func (m *Masker) Fill(from, to int, with byte) int {
	for i := from; i < to; i++ {
		m.Mask[i] = with
	}
	return to
}

// LineEnd is the offset of the first line end at or after i.
func (m *Masker) LineEnd(i int) int {
	if n := strings.IndexAny(m.Text[i:], "\r\n"); n >= 0 {
		return i + n
	}
	return len(m.Text)
}
