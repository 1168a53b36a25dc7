// Package text makes untrusted text fit to store, show and send.
package text

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	encunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads a file that a person saved: UTF-8, or UTF-16 with a byte order mark, with any line ends.
// It reports false for binary data, which gives "", and for other encodings, whose bad bytes become U+FFFD.
func Decode(data []byte) (string, bool) {
	decoded, _, err := transform.Bytes(encunicode.BOMOverride(transform.Nop), data)
	s := string(decoded)
	if err != nil || strings.ContainsRune(s, 0) {
		return "", false
	}
	s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	if !utf8.ValidString(s) {
		return strings.ToValidUTF8(s, "\uFFFD"), false
	}
	return s, true
}

var escapeSequence = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))`)

// Clean removes what could steer a terminal or reorder text on screen. It keeps newlines and tabs.
func Clean(s string) string {
	s = escapeSequence.ReplaceAllString(strings.ToValidUTF8(s, "\uFFFD"), "")
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, s)
}

// Line is s as one clean line of at most limit characters.
func Line(s string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(Clean(s)), " "))
	if len(runes) <= limit {
		return string(runes)
	}
	return strings.TrimSpace(string(runes[:max(limit-1, 0)])) + "…"
}

// Shorten keeps about limit bytes of s, from its head and its tail, and says how much it dropped.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	head, tail := s[:limit/2], s[len(s)-limit/2:]
	if i := strings.LastIndexByte(head, '\n'); i > len(head)/2 {
		head = head[:i]
	}
	if i := strings.IndexByte(tail, '\n'); i >= 0 && i < len(tail)/2 {
		tail = tail[i+1:]
	}
	dropped := len(s) - len(head) - len(tail)
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", strings.ToValidUTF8(head, ""), dropped, strings.ToValidUTF8(tail, ""))
}

// Fence wraps s in a Markdown code fence that nothing in s can close.
func Fence(language, s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimSuffix(s, "\n") + "\n" + fence
}

// Tokens estimates how many tokens a model needs for s. Ollama cannot count them for us, so the estimate errs high:
// three ASCII characters a token. A whole token goes to any other character, and to each digit and the character on
// either side of it, as many tokenizers never join a digit to anything. A capital after a small letter starts a new
// token, which matters in hashes.
func Tokens(s string) int {
	thirds, last := 0, rune(0)
	for _, r := range s {
		switch {
		case isDigit(r) && !isDigit(last):
			thirds += 5 // with the character before it
		case r >= utf8.RuneSelf || isDigit(r) || isDigit(last) || unicode.IsUpper(r) && unicode.IsLower(last):
			thirds += 3
		default:
			thirds++
		}
		last = r
	}
	return (thirds + 2) / 3
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// Count is "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var (
	mention = regexp.MustCompile(`(^|[^\pL\pN])@(\w)`)
	closing = regexp.MustCompile(`(?i)\b(clos|fi|resolv|reope)(e[sd]?|x|xe[sd]|n|ns|ned)(\W*(?:[\w.-]+/[\w.-]+)?[#!]\d|\W*GH-\d|\W+https?://\S+/(?:issues|pulls)/\d)`)
)

// Inert keeps a forge from acting on text. A zero-width space stops a mention from notifying anyone,
// and "fixes #1" from closing an issue. Gitea also acts on "reopens #1" and "closes !1".
func Inert(s string) string {
	return closing.ReplaceAllString(mention.ReplaceAllString(s, "$1@\u200b$2"), "$1\u200b$2$3")
}
