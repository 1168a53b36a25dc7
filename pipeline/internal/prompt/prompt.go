// Package prompt words the messages that ask for code. It is pure: parts and a budget go in, and text comes out.
// What changes least comes first, and a conversation only grows, so a server reads each part once.
package prompt

import (
	"strings"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
)

// Fill writes a part in at most so many tokens.
type Fill func(room int) string

// Part is one section of a message. It has a Text, which is always there, or a Fill, which gets the room that is left.
type Part struct {
	Heading string
	Text    string
	Fill    Fill
}

// Lay joins parts. The fills share, in order, what the texts leave of room. A part with no content has no heading.
func Lay(room int, parts ...Part) string {
	sections := make([]string, len(parts))
	for i, part := range parts {
		sections[i] = ask.Section(part.Heading, part.Text)
		room -= text.Tokens(sections[i])
	}
	for i, part := range parts {
		if left := room - text.Tokens(part.Heading) - 4; part.Fill != nil && left > 0 {
			sections[i] = ask.Section(part.Heading, part.Fill(left))
			room -= text.Tokens(sections[i])
		}
	}
	return strings.Join(sections, "")
}

// InTurn joins fills, each with the room that those before it left.
func InTurn(room int, fills ...Fill) (all string) {
	for _, fill := range fills {
		if left := room - text.Tokens(all); left > 0 {
			all += fill(left)
		}
	}
	return all
}

// FileShare is the tokens for a task's main file. A small model reads slowly, and loses its way in a long prompt.
func FileShare(fileTokens int, small bool) int {
	if small {
		return fileTokens / 2
	}
	return fileTokens
}

// The headings that the planner's prompt and the coder's share, so that the server's cache holds from one to the other.
const (
	StatementHeading = "Statement"
	CodeHeading      = "Code"
	CallersHeading   = "Where it is used"
)

func lines(all ...string) string {
	var kept []string
	for _, line := range all {
		if line = strings.Trim(line, "\n"); line != "" {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}

// when returns s if the condition holds, and else "".
func when(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
}
