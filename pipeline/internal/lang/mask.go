package lang

import "bytes"

// The bytes that Mask puts in place of comments and of literals.
const (
	InComment = '\x01'
	InString  = '"'
)

// Mask copies src with every byte of a comment replaced by InComment, and every byte of a string,
// template or regular expression by InString, line ends inside them too. What is left is structure.
func Mask(path string, src []byte) []byte {
	m := masker{src: src, mask: bytes.Clone(src), language: Language(path)}
	start := 0
	if bytes.HasPrefix(src, []byte("\uFEFF")) {
		start = copy(m.mask, "   ")
	}
	switch {
	case m.language == "":
	case m.language == Python:
		m.python()
	case bytes.HasPrefix(src[start:], []byte("#!")):
		m.braces(m.fill(start, m.lineEnd(start), InComment), 0)
	default:
		m.braces(start, 0)
	}
	return m.mask
}

type masker struct {
	src, mask []byte
	language  string
}

func (m *masker) fill(from, to int, with byte) int {
	for i := from; i < to; i++ {
		m.mask[i] = with
	}
	return to
}

func (m *masker) lineEnd(i int) int {
	if n := bytes.IndexAny(m.src[i:], "\r\n"); n >= 0 {
		return i + n
	}
	return len(m.src)
}

// quoted finds the end of the literal that quote opens at i.
func (m *masker) quoted(i int, quote []byte) (end int, closed bool) {
	for j := i + len(quote); j < len(m.src); j++ {
		switch c := m.src[j]; {
		case c == '\\':
			if j++; bytes.HasPrefix(m.src[j:], []byte("\r\n")) {
				j++
			}
		case c == '\n' && len(quote) == 1:
			return j, false
		case c == quote[0] && bytes.HasPrefix(m.src[j:], quote):
			return j + len(quote), true
		}
	}
	return len(m.src), false
}

// unclosed stands for a quote that nothing closes. The text after it is read as code.
const unclosed = '\''

func (m *masker) literal(i, width int) int {
	if end, closed := m.quoted(i, m.src[i:i+width]); closed {
		return m.fill(i, end, InString)
	}
	return m.fill(i, i+width, unclosed)
}

func (m *masker) python() {
	for i := 0; i < len(m.src); {
		switch c := m.src[i]; {
		case c == '#':
			i = m.fill(i, m.lineEnd(i), InComment)
		case c != '"' && c != '\'':
			i++
		case bytes.HasPrefix(m.src[i:], []byte{c, c, c}):
			i = m.literal(i, 3)
		default:
			i = m.literal(i, 1)
		}
	}
}

// braces masks Go or JavaScript. Inside a template (nesting > 0) it stops after the "}" of "${".
func (m *masker) braces(i, nesting int) int {
	for depth := 0; i < len(m.src); {
		switch m.src[i] {
		case '/':
			i = m.slash(i)
		case '"', '\'':
			if word := wordBefore(m.mask, i); m.language != Go && word != "" && !beforeValue[word] {
				i = m.fill(i, i+1, unclosed) // an apostrophe in JSX text
			} else {
				i = m.literal(i, 1)
			}
		case '`':
			i = m.template(i, nesting)
		case '{':
			depth++
			i++
		case '}':
			i++
			if depth--; depth < 0 && nesting > 0 {
				return i
			}
		default:
			i++
		}
	}
	return i
}

func (m *masker) template(start, nesting int) int {
	for i := start + 1; i < len(m.src); i++ {
		switch {
		case m.src[i] == '`':
			return m.fill(start, i+1, InString)
		case m.language == Go:
		case m.src[i] == '\\':
			i++
		case nesting < maxDepth && bytes.HasPrefix(m.src[i:], []byte("${")):
			i = m.braces(i+2, nesting+1) - 1
		}
	}
	return m.fill(start, len(m.src), InString)
}

// slash masks the comment or regular expression that starts at i, if one does.
func (m *masker) slash(i int) int {
	rest := m.src[i+1:]
	switch {
	case bytes.HasPrefix(rest, []byte("/")):
		return m.fill(i, m.lineEnd(i), InComment)
	case bytes.HasPrefix(rest, []byte("*")):
		if n := bytes.Index(rest[1:], []byte("*/")); n >= 0 {
			return m.fill(i, i+n+4, InComment)
		}
		return m.fill(i, len(m.src), InComment)
	case m.language == Go || !m.expectsValue(i):
		return i + 1
	}
	inClass := false
	for j := i + 1; j < len(m.src) && m.src[j] != '\n'; j++ {
		switch c := m.src[j]; {
		case c == '\\':
			j++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return m.fill(i, j+1, InString)
		}
	}
	return i + 1
}

// expectsValue tells a regular expression from a division or a JSX closing tag.
func (m *masker) expectsValue(i int) bool {
	i = len(trimRight(m.mask[:i]))
	if i == 0 || bytes.HasSuffix(m.mask[:i], []byte("=>")) {
		return true
	}
	if bytes.HasSuffix(m.mask[:i], []byte("++")) || bytes.HasSuffix(m.mask[:i], []byte("--")) {
		return false
	}
	return bytes.IndexByte([]byte("(,=:[!&|?{;+-*%~^"), m.mask[i-1]) >= 0 || beforeValue[wordBefore(m.mask, i)]
}

var beforeValue = set("return typeof case in of void delete throw else yield await from import default instanceof do as")

func set(words string) map[string]bool {
	found := map[string]bool{}
	for word := range bytes.FieldsSeq([]byte(words)) {
		found[string(word)] = true
	}
	return found
}

func isWord(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func isBlank(c byte) bool {
	return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f' || c == InComment
}

func wordBefore(b []byte, end int) string {
	start := end
	for start > 0 && isWord(b[start-1]) {
		start--
	}
	return string(b[start:end])
}

// cutWord splits the word that b starts with from the code after it.
func cutWord(b []byte) (word string, rest []byte) {
	end := 0
	for end < len(b) && isWord(b[end]) {
		end++
	}
	return string(b[:end]), trimLeft(b[end:])
}

func trimLeft(b []byte) []byte {
	for len(b) > 0 && isBlank(b[0]) {
		b = b[1:]
	}
	return b
}

func trimRight(b []byte) []byte {
	for len(b) > 0 && isBlank(b[len(b)-1]) {
		b = b[:len(b)-1]
	}
	return b
}

func trim(b []byte) []byte { return trimRight(trimLeft(b)) }

func startsWith(b []byte, c byte) bool { return len(b) > 0 && b[0] == c }

// nesting is what a byte of a mask adds to the depth of brackets.
func nesting(c byte) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

func balanced(mask []byte) bool {
	depth := 0
	for _, c := range mask {
		if depth += nesting(c); depth < 0 {
			return false
		}
	}
	return depth == 0
}

// indexOutside finds c outside all brackets, or gives -1.
func indexOutside(mask []byte, c byte) int {
	depth := 0
	for i, b := range mask {
		if b == c && depth == 0 {
			return i
		}
		depth += nesting(b)
	}
	return -1
}
