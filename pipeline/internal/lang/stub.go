package lang

import "github.com/pullwright/pullwright/internal/lazy"

var (
	emptyBody   = lazy.MustCompile(`^(?:[rRuUbB]?"+|pass\b|\.\.\.|TODO\b|[\s;\x01])*`)
	throws      = lazy.MustCompile(`^(?:raise|throw|panic)\b[^\n;]*;?$|^return [^\n;]*(?:errors\.New|Errorf)\("+\)$`)
	zeroResult  = lazy.MustCompile(`^return(?:[ ,]+(?:nil|None|null|undefined|False|false|0|0\.0|-1|""|\[\]|\{\}))*;?$`)
	notWritten  = lazy.MustCompile(`(?i)not[ _]?(?:yet )?implemented|unimplemented|implement me|["'(]todo\b`)
	placeholder = lazy.MustCompile(`(?i)(?:#|//|\*)\s*(?:todo\b|fixme\b|placeholder|stub\b|implement\b|.*(?:code|implementation|logic) (?:goes )?here)`)
)

// stub reports whether the function body between two offsets is still to be written.
func (s source) stub(from, to int) bool {
	code := trim(s.mask[from:to])
	if word, _ := cutWord(code); len(word) > 1 && !stubWords[word] {
		return false
	}
	for startsWith(code, InString) { // long docstrings are slow to match
		code = code[1:]
	}
	code = code[len(emptyBody.Find(code)):]
	switch {
	case len(code) == 0:
		return true
	case throws.Match(code):
		end := from + len(trimRight(s.mask[from:to]))
		return notWritten.Match(s.src[end-len(code) : end])
	}
	return zeroResult.Match(code) && placeholder.Match(s.src[from:to])
}

var stubWords = set("pass TODO raise throw panic return")

// StubBody is the text of a body that is left to write later, or "" for a language without definitions.
func StubBody(file string) string {
	switch Language(file) {
	case "":
		return ""
	case Go:
		return `panic("not implemented")`
	case Python:
		return "raise NotImplementedError"
	}
	return `throw new Error("not implemented");`
}
