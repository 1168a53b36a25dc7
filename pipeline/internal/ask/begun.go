package ask

import (
	"regexp"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/edit"
)

var (
	fenceLine = regexp.MustCompile("(?m)^(?:```+|~~~+)[ \t]*(\\S*).*$")
	otherForm = regexp.MustCompile(`(?m)^(<{5,} ?SEARCH|--- \S.*\n\+\+\+ |(DELETE|RENAME) \S+( -> \S+)?$)`)
)

// ClosingFence is the stop for a reply that is one block of code.
const ClosingFence = "\n```\n"

// whole returns the reply as the record keeps it: with its beginning, and with the fence that a stop took.
// One line is kept as it came.
func (q Question) whole(reply string) string {
	if q.OneLine {
		return reply
	}
	begun := seam(q.Begun, reply)
	file, _, _ := strings.Cut(begun, "\n")
	if len(q.Stop) > 0 && strings.HasSuffix(strings.Trim(reply, "*`: \n"), file) { // it started again, and a bare fence stopped it
		return reply
	}
	reply = joinBegun(begun, reply)
	if len(q.Stop) > 0 && len(fenceLine.FindAllString(reply, -1))%2 == 1 {
		reply = strings.TrimRight(reply, "\n") + ClosingFence
	}
	return reply
}

// seam fits the end of a beginning to the reply. A beginning ends at a line's end, or one space short of the next line's
// indentation. Servers that trim it get the line break and the whole indentation from the model.
func seam(begun, reply string) string {
	bare := strings.TrimRight(begun, " \n")
	switch {
	case begun == "" || strings.HasSuffix(begun, "\n"):
		return begun
	case strings.HasPrefix(reply, "\n"):
		return bare
	case begun == bare || strings.HasPrefix(reply, "  "):
		return bare + "\n"
	case strings.HasPrefix(reply, " "):
		return begun
	}
	return begun + " "
}

// joinBegun returns the whole reply. We begin a reply with a path and an opening fence, but not every
// model's template continues it: some start again, and then their text stands alone.
func joinBegun(begun, reply string) string {
	if begun == "" {
		return reply
	}
	visible := edit.StripReasoning(reply)
	fences := fenceLine.FindAllStringSubmatchIndex(visible, -1)
	if len(fences) == 0 {
		if otherForm.MatchString(visible) {
			return reply
		}
		return begun + afterReasoning(reply, visible)
	}
	closesOurs := fences[0][2] == fences[0][3] && len(fences)%2 == 1
	if closesOurs {
		return begun + afterReasoning(reply, visible)
	}
	return reply
}

// afterReasoning keeps a continuation's first indentation, unless reasoning came before it.
func afterReasoning(reply, visible string) string {
	if strings.HasPrefix(strings.TrimSpace(reply), "<think") {
		return visible
	}
	return reply
}
