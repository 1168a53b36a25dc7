package locate

import (
	"strings"
)

// The patterns here read one line at a time and know no language, because a digest may not depend
// on a file's name. A wrong guess only adds a little noise to the ranking.

type keyword uint8

const (
	notKeyword keyword = iota
	modifier
	declares  // the next word is a name that other files can use
	variable  // the same, but only at the left margin
	statement // the line defines nothing
)

var keywords = func() map[string]keyword {
	table := map[string]keyword{}
	for kind, words := range map[keyword]string{
		modifier: `export default pub public private protected internal static final abstract async unsafe extern inline
			virtual override open sealed data declare partial suspend local typedef`,
		declares: `def defp defmodule cdef class func function fn fun sub type struct enum union interface trait protocol
			object record module macro_rules`,
		variable: `const let var val`,
		statement: `if else elif for foreach while switch match case catch except return throw raise new await yield go
			defer do try with assert import from not and or in print`,
	} {
		for word := range strings.FieldsSeq(words) {
			table[word] = kind
		}
	}
	return table
}()

func skipBlanks(s string) string {
	for s != "" && (s[0] == ' ' || s[0] == '\t') {
		s = s[1:]
	}
	return s
}

func cutWord(s string) (word, rest string) {
	end := identifierEnd(s, 0)
	return s[:end], s[end:]
}

// definedName returns the function, type or top-level variable that a line defines, or "".
func definedName(line string) string {
	s := skipBlanks(line)
	atMargin, modified := len(s) == len(line), false
	if rest, ok := strings.CutPrefix(s, "#define "); ok {
		name, _ := cutWord(rest)
		return name
	}
	for {
		word, rest := cutWord(s)
		switch kind := keywords[word]; {
		case word == "", kind == statement:
			return ""
		case word == "pub" && strings.HasPrefix(rest, "("):
			_, s, _ = strings.Cut(rest, ") ")
		case kind == modifier && strings.HasPrefix(rest, " "):
			s, modified = skipBlanks(rest), true
		case kind == declares, kind == variable && (atMargin || modified):
			return declaredName(word, rest)
		case atMargin && strings.HasPrefix(skipBlanks(rest), "= "):
			return word
		default:
			return methodName(s, modified || atMargin)
		}
	}
}

// declaredName reads the name after a keyword, and turns down prose such as "class of problems".
func declaredName(keyword, s string) string {
	s = strings.TrimLeft(s, "!*")
	if !strings.HasPrefix(s, " ") {
		return ""
	}
	if s = skipBlanks(s); keyword == "func" && strings.HasPrefix(s, "(") {
		_, s, _ = strings.Cut(s, ") ") // a receiver
	}
	name, rest := cutWord(strings.TrimPrefix(s, "self."))
	if kind := keywords[name]; (kind == declares || kind == variable) && strings.HasPrefix(rest, " ") {
		name, rest = cutWord(skipBlanks(rest)) // "enum class", "const fn"
	}
	rest = strings.TrimSpace(rest)
	if name == "" || rest == "" || isUpper(name[0]) || strings.IndexByte("(:<[{=;?!", rest[0]) >= 0 || strings.HasSuffix(rest, "{") {
		return name
	}
	return ""
}

// methodName reads a definition with no keyword, as in C, Java and JavaScript classes: "int size(List l) {".
// Where likely is set, the brace may stand on a later line.
func methodName(s string, likely bool) string {
	s = strings.TrimSpace(s)
	if s == "" {
		return ""
	}
	last := s[len(s)-1]
	braced := last == '{'
	if !braced && (!likely || last != ')' && last != ',' && last != '(') {
		return ""
	}
	head, params, ok := strings.Cut(s, "(")
	if !ok || strings.ContainsAny(head, `=."'`) || strings.ContainsAny(params, `"'`) || strings.Count(params, "(") > strings.Count(params, ")")-1 && braced {
		return ""
	}
	start := len(head)
	for start > 0 && identifierByte[head[start-1]] {
		start--
	}
	if start == 0 && !braced {
		return "" // a call
	}
	return head[start:]
}

// importScanner finds the module that each line imports.
type importScanner struct{ inGoBlock bool }

func (sc *importScanner) module(line string) string {
	s := skipBlanks(line)
	if sc.inGoBlock {
		sc.inGoBlock = !strings.HasPrefix(s, ")")
		return firstLiteral(s)
	}
	word, rest, _ := strings.Cut(s[:min(len(s), 200)], " ")
	switch word {
	case "import", "from", "use", "using", "#include", "require", "require_relative":
		if word == "import" && strings.HasPrefix(rest, "(") {
			sc.inGoBlock = !strings.Contains(rest, ")")
			return firstLiteral(rest)
		}
		if literal := firstLiteral(rest); literal != "" {
			return trimSourceExt(literal)
		}
		name, after, _ := strings.Cut(strings.TrimSpace(rest), " ")
		if word == "from" && !strings.HasPrefix(after, "import ") || word == "use" && !strings.Contains(name, "::") {
			return ""
		}
		if word == "use" { // what follows the last "::" is an item of the module
			return name[:strings.LastIndex(name, "::")]
		}
		return strings.TrimSuffix(name, ";")
	case "export", "}", "const", "let", "var":
		if strings.Contains(rest, "from ") || strings.Contains(rest, "require(") {
			return trimSourceExt(firstLiteral(rest))
		}
	}
	return ""
}

func trimSourceExt(p string) string {
	if _, ext := splitName(p); isSource(p) {
		return p[:len(p)-len(ext)-1]
	}
	return p
}

// moduleKey identifies a module by its last two names, whatever separates them. That is as much
// as an import and a path have in common in every language.
func moduleKey(module string) term {
	parent, name := "", ""
	for part := range strings.FieldsFuncSeq(module, func(r rune) bool { return r == '/' || r == '.' || r == ':' }) {
		if part != "crate" && part != "super" && part != "@" {
			parent, name = name, part
		}
	}
	return termOf(inText, parent, "/", name)
}

// firstLiteral returns the text between the first quotation mark of a line and its partner.
func firstLiteral(line string) string {
	start := strings.IndexByte(line, '"')
	if single := strings.IndexByte(line, '\''); single >= 0 && (start < 0 || single < start) {
		start = single
	}
	if start < 0 {
		return ""
	}
	literal, _, closed := strings.Cut(line[start+1:], line[start:start+1])
	if !closed {
		return ""
	}
	return literal
}
