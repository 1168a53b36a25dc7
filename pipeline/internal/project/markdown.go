package project

import (
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

var (
	frontMatter = lazy.MustCompile(`^---[ \t]*\n((?s:.*?\n)??)---[ \t]*(?:\n|$)`)
	fenceMark   = lazy.MustCompile("^\\s*(?:(`{3,})[^`]*$|(~{3,}))")
	// A comment that starts a line is a note to maintainers; one within a line may be an example.
	comment    = lazy.MustCompile(`(?ms)^<!--.*?-->`)
	blankLines = lazy.MustCompile(`\n{3,}`)
)

func splitFrontMatter(content string) (header, body string) {
	if match := frontMatter.FindStringSubmatch(content); match != nil {
		return match[1], content[len(match[0]):]
	}
	return "", content
}

// tidy drops what costs tokens without instructing, or could hide instructions from a reader.
func tidy(body string) string {
	body = comment.ReplaceAllString(text.Clean(body), "")
	return strings.TrimSpace(blankLines.ReplaceAllString(body, "\n\n"))
}

// fenceAfter is the code fence that is open after line, given the one open before it.
func fenceAfter(open, line string) string {
	match := fenceMark.FindStringSubmatch(line)
	switch {
	case match == nil:
		return open
	case open == "":
		return match[1] + match[2]
	case strings.HasPrefix(match[1]+match[2], open) && strings.TrimSpace(line) == match[1]+match[2]:
		return ""
	}
	return open
}

// closeFence ends a code block that is left open, which would swallow the rest of the prompt.
func closeFence(body string) string {
	fence := ""
	for line := range strings.Lines(body) {
		fence = fenceAfter(fence, line)
	}
	if fence != "" {
		return body + "\n" + fence
	}
	return body
}
