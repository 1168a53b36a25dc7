package locate

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// term is the 40-bit hash of a word and of the field in which it stands.
type term uint64

// field is a place in a file where a word can stand.
type field uint8

const (
	inText    field = iota // anywhere, as a stem or as a whole identifier
	inDefName              // among the words of a defined name
	defined                // a defined name, exactly
	inMessage              // three words in a row in a string literal
	fieldCount
)

const (
	termBits      = 40
	maxIdentifier = 80
)

// termOf is FNV-1a, written out because it runs millions of times on strings and must not allocate.
func termOf(f field, words ...string) term {
	const offset, prime = 14695981039346656037, 1099511628211
	h := (offset ^ uint64(f)) * prime
	for _, word := range words {
		for i := range len(word) {
			h = (h ^ uint64(word[i])) * prime
		}
	}
	return term((h ^ h>>termBits) & (1<<termBits - 1))
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

var identifierByte = func() (table [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		table[c] = isUpper(c) || isLower(c) || isDigit(c) || c == '_'
	}
	return table
}()

// identifierEnd returns where the identifier at s[i:] ends, or i if none starts there.
// Scripts written without spaces are cut into single characters.
func identifierEnd(s string, i int) int {
	start := i
	for i < len(s) {
		if identifierByte[s[i]] {
			i++
			continue
		}
		if s[i] < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
			if i == start {
				return i + size
			}
			break
		}
		if !unicode.IsLetter(r) && !unicode.IsMark(r) {
			break
		}
		i += size
	}
	return i
}

// identifiers yields each word or identifier of s with its offset. Numbers are left out.
func identifiers(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(s); {
			if s[i] < utf8.RuneSelf && !identifierByte[s[i]] {
				i++
				continue
			}
			end := identifierEnd(s, i)
			if end > i && end-i <= maxIdentifier && !isDigit(s[i]) && !yield(i, s[i:end]) {
				return
			}
			i = max(end, i+1)
		}
	}
}

// appendStems splits an identifier at underscores, digits and changes of case, and appends the stem of each part.
func appendStems(stems []string, id string) []string {
	lower, start := asciiLower(id), 0
	for i := 1; i <= len(id); i++ {
		if i < len(id) && !startsPart(id, i) {
			continue
		}
		if part := lower[start:i]; part != "_" {
			stems = append(stems, stem(strings.ToLower(part)))
		}
		start = i
	}
	return stems
}

// asciiLower keeps every byte at its offset, which strings.ToLower does not promise.
func asciiLower(s string) string {
	for i := range len(s) {
		if isUpper(s[i]) {
			b := []byte(s)
			for j, c := range b {
				if isUpper(c) {
					b[j] = c + 'a' - 'A'
				}
			}
			return string(b)
		}
	}
	return s
}

func startsPart(id string, i int) bool {
	before, c := id[i-1], id[i]
	switch {
	case before == '_' || c == '_', isDigit(before) != isDigit(c):
		return true
	case !isUpper(c):
		return false
	}
	// The S of HTTPServer starts a part, but not the L of URLs.
	return !isUpper(before) || i+2 < len(id) && isLower(id[i+1]) && isLower(id[i+2])
}

// stem cuts common English endings, so that "parser", "parses" and "parsing" meet.
// It only ever cuts, because joined stems must be cheap to compute for every identifier.
func stem(word string) string {
	if len(word) <= 3 {
		return word
	}
	if !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
		word = strings.TrimSuffix(word, "s")
	}
	for _, ending := range [...]string{"ation", "ating", "ated", "ator", "ate", "ion", "ing", "ied", "ie", "ed", "er", "or", "ly", "y", "e"} {
		if n := len(word) - len(ending); n >= 3 && word[len(word)-1] == ending[len(ending)-1] && word[n:] == ending {
			if n == 3 && ending != "ing" && ending != "ed" && ending != "e" {
				continue
			}
			word = word[:n]
			break
		}
	}
	if n := len(word); n > 3 && isLower(word[n-1]) && word[n-1] == word[n-2] {
		return word[:n-1]
	}
	return word
}

// phrases yields a term for every three words in a row that have only single spaces between them.
func phrases(s string) iter.Seq[term] {
	return func(yield func(term) bool) {
		var first, second string
		end := 0
		for at, word := range identifiers(s) {
			if at != end+1 || s[end] != ' ' {
				first, second = "", ""
			}
			if first != "" && !yield(termOf(inMessage, first, second, word)) {
				return
			}
			first, second, end = second, word, at+len(word)
		}
	}
}

// stopWords carry no meaning in a request. In a large repository their frequency would show that; in a small one it cannot.
var stopWords = set(`a about above actual actually after again all also am an and any are as at be because been before
	being below both but by can cannot could d did didn do does doesn doing don e each etc even expect expected few for
	from further g had has have having he hello here hi how however i if in instead into is isn issue it its itself just
	like ll m make may maybe me might more most much must my need no nor not now of off on once one only or other our
	out over own please probably problem rather re really reproduce s same see seem seems she should shouldn since so
	some something still such sure t than thank thanks that the their them then there these they think this those
	though through to too under until up us use used uses using ve very want was way we well were what when where
	whether which while who why will with without won would you your bug fix currently following behavior behaviour`)
