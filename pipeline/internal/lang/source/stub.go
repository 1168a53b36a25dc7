package source

import (
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	emptyBody   = lazy.MustCompile(`^(?:[rRuUbB]?"+|pass\b|\.\.\.|TODO\b|[\s;\x01])*`)
	throws      = lazy.MustCompile(`^(?:raise|throw|panic|todo|unimplemented)\b[^\n;]*;?$|^return [^\n;]*(?:errors\.New|Errorf)\("+\)$`)
	zeroResult  = lazy.MustCompile(`^return(?:[ ,]+(?:nil|None|null|NULL|nullptr|undefined|default|False|false|0|0\.0|-1|""|\[\]|\{\}))*;?$`)
	notWritten  = lazy.MustCompile(`(?i)not[ _]?(?:yet )?implemented|unimplemented|implement me|["'(]todo\b|^todo!`)
	placeholder = lazy.MustCompile(`(?i)(?:#|//|\*)\s*(?:todo\b|fixme\b|placeholder|stub\b|implement\b|.*(?:code|implementation|logic) (?:goes )?here)`)
	stubWords   = Set("pass TODO raise throw panic return todo unimplemented")
)

// Unwritten reports whether the function body between two offsets is empty, or says that it is still to be written.
func (f *File) Unwritten(from, to int) bool {
	code := Trim(f.Mask[from:to])
	if word, _ := CutWord(code); len(word) > 1 && !stubWords[word] {
		return false
	}
	code = strings.TrimLeft(code, string(InString)) // long docstrings are slow to match
	code = code[len(emptyBody.FindString(code)):]
	switch {
	case code == "":
		return true
	case throws.MatchString(code):
		end := from + len(TrimRight(f.Mask[from:to]))
		return notWritten.MatchString(f.Text[end-len(code) : end])
	}
	return zeroResult.MatchString(code) && f.HasPlaceholder(from, to)
}

// HasPlaceholder reports a comment such as "TODO" between two offsets.
func (f *File) HasPlaceholder(from, to int) bool { return placeholder.MatchString(f.Text[from:to]) }
