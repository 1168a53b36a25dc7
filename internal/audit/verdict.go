package audit

import (
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
)

// Verdict is the run's result in a word or two, and the sentence that backs it.
// The terminal and the report both open with it.
func (r *Record) Verdict() (headline, detail string) {
	switch r.Outcome {
	case Passed:
		return r.passedVerdict()
	case Failed:
		return "Failed", r.Reason
	case NeedsInput:
		return "Needs input", r.Reason
	case Interrupted:
		return "Interrupted", r.Reason
	case Errored:
		return "Stopped by an error", r.Reason
	default:
		return "Not finished", "The run is still going, or its process was killed."
	}
}

func (r *Record) passedVerdict() (headline, detail string) {
	if r.PlanOnly {
		return "Planned", "Nothing was built."
	}
	if r.Tests != TestsPassed || r.Final == nil {
		detail = "No tests ran, so nothing shows that the change works."
		if r.Tests == TestsFailed {
			detail = "No test passes, here or on the base, so nothing shows that the change works."
		}
		return "Passed, untested", detail
	}
	final := r.Final
	headline, detail = "Passed", text.Count(final.Passed, "test")+" passed"
	if n := len(final.Fixed); n > 0 {
		detail += fmt.Sprintf(", %d of them failing before the change", n)
	}
	if n := len(final.FailingBefore); n > 0 {
		detail += fmt.Sprintf("; %d failed before and did so again", n)
	}
	detail += "."
	if len(final.Fixed)+len(final.Added) == 0 {
		headline = "Passed, unproven"
		detail += " The same tests pass without the change, so they do not show that it does what was asked."
	}
	if len(final.Untested) > 0 {
		detail += " Changed but untested: " + strings.Join(final.Untested, ", ") + "."
	}
	if r.Disputed() {
		detail += " A generated test failed against this code and was taken out."
	}
	return headline, detail
}

// Disputed reports whether code was kept although the generated test fails against it.
func (r *Record) Disputed() bool {
	for _, result := range r.CurrentResults() {
		if result.Status == StatusDisputed {
			return true
		}
	}
	return false
}
