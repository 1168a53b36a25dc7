package edit

import (
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	thinkOpen  = lazy.MustCompile(`^\s*<(?:think|thinking|reasoning)>`)
	thinkClose = lazy.MustCompile(`</(?:think|thinking|reasoning)>`)
)

// StripReasoning removes a model's reasoning: what think tags enclose, and all before a closing tag
// whose opening was part of the prompt. Tags inside file content or quotes stay.
func StripReasoning(reply string) string {
	var kept strings.Builder
	var content contentTracker
	stripped := false
	for rest := reply; rest != ""; {
		line, _, _ := strings.Cut(rest, "\n")
		line = rest[:min(len(line)+1, len(rest))]
		if !content.step(line) {
			if open := thinkOpen.FindString(line); open != "" {
				rest, stripped = strings.TrimLeft(afterReasoning(rest[len(open):]), "\r\n"), true
				continue
			}
			if end := closingTag(line); end >= 0 && !stripped && !strings.Contains(line, "<think") {
				kept.Reset()
				rest, stripped = strings.TrimLeft(rest[end:], " \r\n"), true
				continue
			}
		}
		kept.WriteString(line)
		rest = rest[len(line):]
	}
	return kept.String()
}

// afterReasoning is what follows the closing tag: the first outside a code block or, since
// reasoning may leave a block open, the first of all.
func afterReasoning(s string) string {
	var content contentTracker
	at, first := 0, len(s)
	for line := range strings.Lines(s) {
		inside := content.step(line)
		if end := closingTag(line); end >= 0 {
			if !inside {
				return s[at+end:]
			}
			if blank(thinkClose.ReplaceAllString(line, "")) {
				return s[at+end:]
			}
			first = min(first, at+end)
		}
		at += len(line)
	}
	if tag := thinkClose.FindStringIndex(s); first == len(s) && tag != nil {
		return s[tag[1]:]
	}
	return s[first:]
}

// closingTag is the offset after the line's first closing tag that is not quoted, or -1.
func closingTag(line string) int {
	for _, tag := range thinkClose.FindAllStringIndex(line, 8) {
		before, after := line[:tag[0]], line[tag[1]:]
		quoted := strings.Count(before, `"`)%2 == 1 || strings.Count(before, "`")%2 == 1 || strings.HasPrefix(after, "'")
		if !quoted || blank(after) {
			return tag[1]
		}
	}
	return -1
}

// contentTracker follows whether lines are file content: in a fence, a search/replace block or a diff.
type contentTracker struct {
	fences    []fence
	replacing bool
	diff      bool
}

func (c *contentTracker) step(line string) (inside bool) {
	line = strings.TrimRight(line, "\r\n")
	f, isFence := parseFence(line)
	depth := len(c.fences)
	c.diff = strings.HasPrefix(line, "@@") || c.diff && (line == "" || strings.ContainsAny(line[:1], ` +-\`))
	switch {
	case searchMark.MatchString(line) || c.replacing:
		c.replacing = !replaceMark.MatchString(line)
		return true
	case !isFence || depth > 0 && !c.fences[depth-1].matches(f):
	case depth > 0 && f.info == "":
		c.fences = c.fences[:depth-1]
	default:
		c.fences = append(c.fences, f)
	}
	return len(c.fences) > 0 || c.diff
}
