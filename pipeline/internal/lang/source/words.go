package source

import "strings"

// Set holds the words of a text.
func Set(words string) map[string]bool {
	found := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		found[word] = true
	}
	return found
}

// IsWord reports a byte of a name or a number.
func IsWord(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// IsBlank reports a byte of a mask that is white space or a comment.
func IsBlank(c byte) bool {
	return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f' || c == InComment
}

// WordBefore is the word that ends at an offset.
func WordBefore[Text string | []byte](text Text, end int) string {
	start := end
	for start > 0 && IsWord(text[start-1]) {
		start--
	}
	return string(text[start:end])
}

// CutWord splits the word that masked code starts with from the code after it.
func CutWord(code string) (word, rest string) {
	end := 0
	for end < len(code) && IsWord(code[end]) {
		end++
	}
	return code[:end], TrimLeft(code[end:])
}

// LastWord is the word that masked code ends with.
func LastWord(code string) string { return WordBefore(code, len(code)) }

// TrimLeft drops the white space and comments that masked code starts with.
func TrimLeft(code string) string {
	for code != "" && IsBlank(code[0]) {
		code = code[1:]
	}
	return code
}

// TrimRight drops those that it ends with.
func TrimRight[Text string | []byte](code Text) Text {
	for len(code) > 0 && IsBlank(code[len(code)-1]) {
		code = code[:len(code)-1]
	}
	return code
}

// Trim drops both.
func Trim(code string) string { return TrimRight(TrimLeft(code)) }

// SplitList gives the entries of a masked list with commas, each on one line and without comments.
func SplitList(masked string) []string {
	var entries []string
	for entry := range strings.SplitSeq(strings.ReplaceAll(masked, string(InComment), " "), ",") {
		if words := strings.Fields(entry); len(words) > 0 {
			entries = append(entries, strings.Join(words, " "))
		}
	}
	return entries
}

// Nesting is what a byte of a mask adds to the depth of brackets.
func Nesting(c byte) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// Unpaired is the offset of a bracket in a mask that has no partner, or -1.
func Unpaired(mask string) int {
	var open []int
	for i := range len(mask) {
		switch Nesting(mask[i]) {
		case 1:
			open = append(open, i)
		case -1:
			if len(open) == 0 || mask[i]-mask[open[len(open)-1]] > 2 { // partners are that close in ASCII
				return i
			}
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return open[len(open)-1]
	}
	return -1
}

// IndexOutside finds c outside all brackets, or gives -1.
func IndexOutside(mask string, c byte) int {
	depth := 0
	for i := range len(mask) {
		if mask[i] == c && depth == 0 {
			return i
		}
		depth += Nesting(mask[i])
	}
	return -1
}
