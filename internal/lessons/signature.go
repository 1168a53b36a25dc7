package lessons

import (
	"regexp"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
)

var (
	// exception matches a line that names its own cause, wherever it occurs. finding is a message about a place.
	exception = regexp.MustCompile(`\b(?:\w*(?:Error|Exception)(?: \[\w+\])?|panic|error(?:\[\w+\]| TS\d+)?): .+`)
	finding   = regexp.MustCompile(`(?m)^\s*\S+:\d+:? (.+)`)
	place     = regexp.MustCompile(`\(?[\w./-]+\.\w+(?:[:,] ?(?:line )?\d+)+\)?:?`)
	number    = regexp.MustCompile(`\b(?:0x[0-9a-f]+|\d+(?:\.\d+)?(?:m?s)?)\b`)
)

// Signature is what stays the same when an error returns: its cause, without places and numbers.
// A failed assertion names no cause, so there the test's name counts too.
func Signature(failure string) string {
	title, _, _ := strings.Cut(failure, "\n")
	cause, found := exception.FindString(failure), finding.FindStringSubmatch(failure)
	switch {
	case strings.HasPrefix(cause, "Assertion"):
		cause = title + " " + cause
	case cause != "":
	case found != nil && strings.HasPrefix(title, "`"): // a command failed, and no test
		cause = found[1]
	default:
		cause = failure
	}
	return text.Line(strings.Join(strings.Fields(number.ReplaceAllString(place.ReplaceAllString(cause, ""), "N")), " "), 200)
}
