package gitea

import (
	"regexp"
	"strings"
)

// Gitea's rules are somewhere between these two: it allows wide spaces beside the dashes, and overlooks the
// character after each.
var (
	plainRule = regexp.MustCompile(`^ *-{3,} *$`)
	looseRule = regexp.MustCompile(`^(?: |[\x{85}\x{A0}\x{1680}-\x{3000}].?)*-{3,}(?: |[\x{85}\x{A0}\x{1680}-\x{3000}].?)*$`)
)

// withoutFrontMatter drops a block between two rules at the start of a text. Unlike GitHub, Gitea takes it for
// YAML, and folds it away or does not show it at all, so whoever labels the issue has not read it.
func withoutFrontMatter(body string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(body), "\n")
	if !looseRule.MatchString(lines[0]) {
		return body
	}
	end := 0
	for i := 1; i < len(lines) && (end == 0 || !plainRule.MatchString(lines[end])); i++ {
		if looseRule.MatchString(lines[i]) {
			end = i
		}
	}
	if end == 0 {
		return body
	}
	return strings.Join(lines[end+1:], "\n")
}
