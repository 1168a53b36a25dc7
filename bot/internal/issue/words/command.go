package words

import (
	"regexp"
	"strings"
)

// The verbs that may follow /pullwright.
const (
	Approve = "approve"
	Retry   = "retry"
	Stop    = "stop"
	Fix     = "fix"
	Update  = "update"
	Rebuild = "rebuild"
)

// Verbs lists them.
var Verbs = []string{Approve, Retry, Stop, Fix, Update, Rebuild}

var command = regexp.MustCompile(`(?is)^/pullwright(?:\s+(\pL*)[:,.!]?(.*))?$`)

// Command reads a comment that starts with /pullwright. The verb is in lower case, and may be unknown or "".
// A command further down does not count: there it is usually quoted or explained.
func Command(comment string) (verb, note string, ok bool) {
	parts := command.FindStringSubmatch(Visible(comment))
	if parts == nil {
		return "", "", false
	}
	return strings.ToLower(parts[1]), strings.TrimSpace(parts[2]), true
}
