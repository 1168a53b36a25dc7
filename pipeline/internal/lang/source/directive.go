package source

import (
	"bytes"
	"strings"
)

// InDirective is the byte that a mask has in place of the "#" of a preprocessor's line.
const InDirective = '\x02'

// MaskDirectives marks the preprocessor's lines in a mask, joins those that go on, and hides their
// brackets. Where the first branch of an #if leaves brackets open, it hides those of the other branches too.
func MaskDirectives(mask []byte) []byte {
	type condition struct {
		depth  int
		hiding bool
	}
	var open []condition
	depth, hidden, continued := 0, 0, false
	for line := range bytes.Lines(mask) {
		code := bytes.TrimLeft(line, " \t\x01")
		directive := continued || bytes.HasPrefix(code, []byte("#"))
		for i, c := range line {
			if Nesting(c) != 0 && (directive || hidden > 0) {
				line[i] = '~'
			}
			depth += Nesting(line[i])
		}
		if directive && !continued {
			code[0] = InDirective
			last := len(open) - 1
			switch word := DirectiveWord(string(code)); {
			case strings.HasPrefix(word, "if"):
				open = append(open, condition{depth: depth})
			case last < 0:
			case strings.HasPrefix(word, "el") && depth != open[last].depth && !open[last].hiding:
				open[last].hiding, hidden = true, hidden+1
			case word == "endif":
				if open[last].hiding {
					hidden--
				}
				open = open[:last]
			}
		}
		if continued = directive && bytes.HasSuffix(bytes.TrimRight(line, "\r\n"), []byte(`\`)); continued {
			copy(line[len(bytes.TrimRight(line, "\r\n")):], "  ")
		}
	}
	return mask
}

// DirectiveWord is the name of the directive that masked code starts with, or "".
func DirectiveWord(code string) string {
	if code == "" || code[0] != InDirective {
		return ""
	}
	word, _ := CutWord(TrimLeft(code[1:]))
	return word
}

// MarkConditional finds the nodes from each #if to the last one before its #endif. An #if of
// another kind than Statement, as that of an include guard, does not count.
func (f *File) MarkConditional(nodes []Node) {
	depth := 0
	for i := range nodes {
		n := &nodes[i]
		for line := range strings.Lines(f.Mask[n.Code:n.End]) {
			if word := DirectiveWord(TrimLeft(line)); strings.HasPrefix(word, "if") && n.Kind != Docstring {
				depth++
			} else if word == "endif" {
				depth = max(depth-1, 0)
			}
		}
		if n.Conditional = depth > 0; n.IsContainer() {
			f.MarkConditional(n.Members)
		}
	}
}
