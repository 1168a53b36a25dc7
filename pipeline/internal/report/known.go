package report

import "github.com/pullwright/pullwright/internal/record"

// knownIssues ends an attempt's line with the patterns that its errors matched.
func knownIssues(a *record.Attempt) (line string) {
	if len(a.Known) > 0 {
		line = " Known issues: " + codes(a.Known) + "."
	}
	if len(a.Mended) > 0 {
		line += " Fixed without the model: " + codes(a.Mended) + "."
	}
	return line
}
