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
