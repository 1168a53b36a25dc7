package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
)

// Verdict is what a finished run has shown. A run that has not finished, or that only planned, has none.
type Verdict string

// The verdicts, best first. The first three have the outcome Passed, and the others Failed.
const (
	VerdictPassed     Verdict = "passed"
	VerdictUnproven   Verdict = "unproven"
	VerdictUntested   Verdict = "untested"
	VerdictIncomplete Verdict = "incomplete"
	VerdictFailed     Verdict = "failed"
)

var verdictWords = map[Verdict]string{
	VerdictPassed: "Passed", VerdictUnproven: "Passed, unproven", VerdictUntested: "Passed, untested",
	VerdictIncomplete: "Incomplete", VerdictFailed: "Failed",
}

// Proof is what came of running the base's and the head's tests on the base's and the head's code.
type Proof struct {
	// Tests fail on the base's code and pass, twice, on the head's. Without any, Lack is a sentence that says why.
	Tests        []string      `json:"tests,omitempty"`
	Lack         string        `json:"lack,omitempty"`
	Expectations []Expectation `json:"changed_expectations,omitempty"`
	Suspects     []Suspect     `json:"suspects,omitempty"`
}

// Expectation is a test, or a file that tests rely on, that no longer demands what it did on the base.
// Old and New are the lines that differ.
type Expectation struct {
	Test string `json:"test"`
	File string `json:"file"`
	Kind string `json:"kind"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
}

// The values of Expectation.Kind.
const (
	ExpectationChanged  = "changed"  // the old form fails on the head's code
	ExpectationLoosened = "loosened" // a check is gone, or was rewritten so that the old code passes it too
	ExpectationRemoved  = "removed"  // the test went with a definition that it used
)

// Suspect is added code that seems to be written for a test, and not for users.
type Suspect struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Quote   string `json:"quote"`
	Problem string `json:"problem"`
}

// Decide sets the verdict from the rest of the record.
func (r *Record) Decide() { r.Verdict = r.decided() }

func (r *Record) decided() Verdict {
	switch {
	case !r.Finished():
		return ""
	case r.Outcome == Failed && r.Final != nil && r.Final.Holds() && len(r.Review.Unmet()) > 0:
		return VerdictIncomplete
	case r.Outcome == Failed:
		return VerdictFailed
	case r.Tests != TestsPassed || r.Final == nil:
		return VerdictUntested
	case r.doubt() != "":
		return VerdictUnproven
	default:
		return VerdictPassed
	}
}

// doubt says why a run whose tests pass is not proven, if it is not.
func (r *Record) doubt() string {
	proof := r.Final.Proof
	switch {
	case proof == nil && len(r.Final.Fixed)+len(r.Final.Added) > 0: // a record from before proofs keeps its verdict
		return ""
	case proof == nil || len(proof.Tests) == 0:
		return cmp.Or(r.Proof().Lack, "The same tests pass without the change, so they do not show that it does what was asked.")
	case slices.ContainsFunc(proof.Expectations, func(e Expectation) bool { return r.Review == nil || !slices.Contains(r.Review.Accepted, e.Test) }):
		return "No review has confirmed that the request calls for the changed expectations."
	case r.Review != nil && len(r.Review.Gaps) > 0 && r.Review.Correction != nil && r.Review.Correction.Unmet:
		return "The review found a part missing, and gave no usable answer after the correction."
	}
	return ""
}

// Proof is that of the branch's last check. It is empty if there was none.
func (r *Record) Proof() Proof {
	if r.Final == nil || r.Final.Proof == nil {
		return Proof{}
	}
	return *r.Final.Proof
}

// Summary is how the run stands in a word or two, and the sentences that back it.
// The terminal and the report both open with it.
func (r *Record) Summary() (headline, detail string) {
	switch words := cmp.Or(verdictWords[r.Verdict], verdictWords[r.decided()]); {
	case r.Outcome == Failed:
		return words, r.Reason
	case r.Outcome == Passed && r.PlanOnly:
		return "Planned", "Nothing was built."
	case r.Outcome == Passed:
		return words, r.evidence()
	case r.Outcome == NeedsInput:
		return "Needs input", r.Reason
	case r.Outcome == Interrupted:
		return "Interrupted", r.Reason
	case r.Outcome == Errored:
		return "Stopped by an error", r.Reason
	case r.Step != "":
		return "Running", "Now: " + r.Step + "."
	}
	return "Not finished", "The run is still going, or its process was killed."
}

func (r *Record) evidence() string {
	switch {
	case r.Tests != TestsPassed && r.Final != nil && r.Final.NotRunCount > 0:
		return fmt.Sprintf("No test passed, and for lack of time %s did not run, so nothing shows that the change works.", text.Count(r.Final.NotRunCount, "test file"))
	case r.Tests == TestsFailed:
		return "No test passes, here or on the base, so nothing shows that the change works."
	case r.Tests != TestsPassed || r.Final == nil:
		return "No tests ran, so nothing shows that the change works."
	}
	proof := r.Proof()
	said := []string{r.Final.counts()}
	if doubt := r.doubt(); doubt != "" {
		said = append(said, doubt)
	}
	if n := len(proof.Expectations); n > 0 {
		said = append(said, "It changes "+text.Count(n, "expectation")+" of the existing tests.")
	}
	if n := r.Final.NotRunCount; n > 0 {
		said = append(said, fmt.Sprintf("Of a suite that is too long to run whole, %s did not run.", text.Count(n, "test file")))
	}
	if len(r.Final.Untested) > 0 {
		said = append(said, "Changed but untested: "+strings.Join(r.Final.Untested, ", ")+".")
	}
	if r.Disputed() {
		said = append(said, "A generated test failed against this code and was taken out.")
	}
	return strings.Join(said, " ")
}

func (t *TestRun) counts() string {
	said := text.Count(t.Passed, "test") + " passed"
	if t.Passed == 0 {
		said = "The command exited 0"
	} else if n := len(t.Fixed); n > 0 {
		said += fmt.Sprintf(", %d of them failing before the change", min(n, t.Passed))
	}
	if n := len(t.FailingBefore); n > 0 {
		said += fmt.Sprintf("; %d failed before and did so again", n)
	}
	return said + "."
}

// Disputed reports whether code was kept although the generated test fails against it.
func (r *Record) Disputed() bool {
	return slices.ContainsFunc(r.CurrentResults(), func(result *Result) bool { return result.Status == StatusDisputed })
}
