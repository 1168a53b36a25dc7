// Package secret finds secrets in text, also where a program has printed only a part of one.
package secret

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

const (
	// leastValue keeps values such as "1" or "true" from being masked wherever they occur.
	leastValue = 5
	// leastPiece is the shortest piece of a secret that is masked, and leastPlainPiece the same where the piece has no digit
	// or capital, and so may be an ordinary word.
	leastPiece      = 8
	leastPlainPiece = 12
	// leastEnd is the shortest start or end of a secret that is masked beside an ellipsis, and mostEnd the longest that is looked for.
	leastEnd = 3
	mostEnd  = 200
)

// Masker replaces secrets with labels. The zero value masks nothing. Mask may be called concurrently, but not with an Add.
type Masker struct {
	values []labelled        // masked as a whole word, and by their ends beside an ellipsis
	pieces map[string]string // every leastPiece bytes of a secret, and its label
}

type labelled struct{ value, label string }

var (
	// address matches a URL, or a login and a host as database drivers take them. People leave passwords unescaped.
	address = lazy.MustCompile(`^(?:[\w+.:-]+://(?:([^:/@]*)(?::(.*))?@)?|([^:/@\s]+):(\S*)@)([^/?#]*)([^?#]*)(?:\?([^#]*))?`)
	// field matches a setting or an option whose name says that its value is secret.
	field = lazy.MustCompile(`(?i)(?:(?:^|\s)--?[\w.-]*(?:key|token|secret|password|passwd|pwd|auth|credentials?)[= ]|` +
		`(?:key|token|secret|password|passwd|pwd)=|\b(?:bearer|authorization: *(?:basic|token)|[\w-]+-(?:key|token):) +)("[^"]*"|'[^']*'|[^\s;&"']+)`)
)

// ordinary words name a user, a host, a database or a part of a registry in many places, and tell nothing.
var ordinary = strings.Fields(`localhost 127.0.0.1 0.0.0.0 [::1] test root admin user password postgres postgresql mysql redis guest default
	simple pypi packages repository repositories artifactory registry releases snapshots public maven2 index crates.io-index`)

// Add masks a value and any long piece of it. Of a URL it masks the parts.
func (m *Masker) Add(value, label string) {
	if value = strings.TrimSpace(value); len(value) < leastValue {
		return
	}
	m.values = append(m.values, labelled{value, label})
	for _, match := range field.FindAllStringSubmatch(value, -1) {
		m.addPart(strings.Trim(match[1], `"'`), label, leastEnd)
	}
	if parts := address.FindStringSubmatch(value); parts != nil {
		m.AddURL(value, label)
		host, _, _ := strings.Cut(parts[5], ":")
		m.addWord(host, label, leastValue)
	} else if !strings.HasPrefix(value, "/") { // the pieces of a path are in every trace
		m.addPieces(value, label)
	}
}

// AddURL masks what may be secret in a URL: its user, its password, its path and its query.
func (m *Masker) AddURL(value, label string) {
	parts := address.FindStringSubmatch(value)
	if parts == nil {
		return
	}
	m.addPart(parts[1]+parts[3], label, leastValue)
	m.addPart(parts[2]+parts[4], label, leastEnd)
	for segment := range strings.SplitSeq(parts[6], "/") {
		m.addPart(segment, label, leastValue)
	}
	for pair := range strings.SplitSeq(parts[7], "&") {
		m.addPart(pair[strings.IndexByte(pair, '=')+1:], label, leastPiece)
	}
}

// addPart masks a part of a URL as it is written there, and decoded.
func (m *Masker) addPart(part, label string, least int) {
	decoded, _ := url.PathUnescape(part) // "" if it is not encoded
	for _, form := range []string{part, decoded, url.QueryEscape(decoded)} {
		if m.addWord(form, label, least) {
			m.addPieces(form, label)
		}
	}
}

func (m *Masker) addWord(word, label string, least int) (added bool) {
	if len(word) < least || slices.Contains(ordinary, word) || slices.Contains(m.values, labelled{word, label}) {
		return false
	}
	m.values = append(m.values, labelled{word, label})
	return true
}

func (m *Masker) addPieces(value, label string) {
	if m.pieces == nil {
		m.pieces = map[string]string{}
	}
	for i := 0; i+leastPiece <= len(value); i++ {
		piece := value[i : i+leastPiece]
		m.pieces[piece] = cmp.Or(m.pieces[piece], label)
	}
}

// span is a part of a text that gives way to a label.
type span struct {
	start, end int
	label      string
}

// Mask takes time in proportion to the length of s.
func (m *Masker) Mask(s string) string {
	if len(m.values) == 0 {
		return s
	}
	spans := slices.Concat(m.wholeIn(s), m.piecesIn(s), m.endsIn(s, "..."), m.endsIn(s, "…"))
	slices.SortStableFunc(spans, func(a, b span) int { return a.start - b.start })
	var masked strings.Builder
	at := 0
	for i, found := range spans {
		if i == 0 || found.start > at {
			masked.WriteString(s[at:found.start])
			masked.WriteString(found.label)
		}
		at = max(at, found.end)
	}
	return strings.ToValidUTF8(masked.String()+s[at:], "")
}

func (m *Masker) wholeIn(s string) (spans []span) {
	inWord := func(i int) bool {
		return i >= 0 && i < len(s) && (s[i] == '_' || s[i]|0x20 >= 'a' && s[i]|0x20 <= 'z' || s[i] >= '0' && s[i] <= '9')
	}
	for _, v := range m.values {
		for end := 0; ; {
			i := strings.Index(s[end:], v.value)
			if i < 0 {
				break
			}
			start := end + i
			if end = start + len(v.value); len(v.value) >= leastPiece || !isPlain(v.value) || !inWord(start-1) && !inWord(end) {
				spans = append(spans, span{start, end, v.label})
			}
		}
	}
	return spans
}

func isPlain(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= '0' && r <= '9' || r >= 'A' && r <= 'Z' })
}

func (m *Masker) piecesIn(s string) (spans []span) {
	for i := 0; i+leastPiece <= len(s); i++ {
		label, found := m.pieces[s[i:i+leastPiece]]
		if last := len(spans) - 1; found && last >= 0 && i < spans[last].end {
			spans[last].end = i + leastPiece
		} else if found {
			spans = append(spans, span{i, i + leastPiece, label})
		}
	}
	return slices.DeleteFunc(spans, func(p span) bool { return p.end-p.start < leastPlainPiece && isPlain(s[p.start:p.end]) })
}

// endsIn finds what is left of a secret that a test runner has shortened, as in 'sk-li...9xQ'.
func (m *Masker) endsIn(s, ellipsis string) (spans []span) {
	for after := 0; ; {
		i := strings.Index(s[after:], ellipsis)
		if i < 0 {
			return spans
		}
		before := after + i
		after = before + len(ellipsis)
		for _, v := range m.values {
			for n := leastEnd; n < min(len(v.value), mostEnd); n++ {
				if strings.HasSuffix(s[:before], v.value[:n]) {
					spans = append(spans, span{before - n, before, v.label})
				}
				if strings.HasPrefix(s[after:], v.value[len(v.value)-n:]) {
					spans = append(spans, span{after, after + n, v.label})
				}
			}
		}
	}
}
