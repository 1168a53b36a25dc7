package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/text"
)

// evidence says what ran on the branch's last commit, and how it ended.
func evidence(r *audit.Record) (lines []string) {
	lines = tested(r)
	if final := r.Final; final != nil {
		const most = 6
		proof := r.Proof().Tests
		for _, command := range final.Commands[:min(len(final.Commands), most)] {
			lines = append(lines, commandLine(command))
		}
		if more := len(final.Commands) - most; more > 0 {
			lines = append(lines, text.Count(more, "more command")+", under Results")
		}
		lines = append(lines, listed([]listing{
			{"Proof, failing on the base's code and passing twice on this", proof},
			{"Failed before, pass now", without(final.Fixed, proof)}, {"Newly failing", final.NewlyFailing},
			{"Had to pass, and fail", final.StillFailing}, {"Passed before, and no longer run", final.Missing},
		})...)
	}
	var held []string
	for _, check := range lastChecks(r) {
		if name := checkName(check); check.Status == audit.StatusPassed && check.Name != "tests" && !slices.Contains(held, name) {
			held = append(held, name)
		}
	}
	if len(held) > 0 && r.Outcome == audit.Passed {
		lines = append(lines, "Also passed: "+plain(strings.Join(held, ", ")))
	}
	return lines
}

func checkName(check audit.Check) string {
	if check.Name == "syntax" {
		return "syntax (" + check.Detail + ")"
	}
	return check.Name
}

func commandLine(c audit.Command) string {
	line := code(c.Command)
	if c.Project != "" && c.Project != "." {
		line += " in " + code(c.Project)
	}
	switch {
	case c.NotRun != "":
		return line + " did not run: " + plain(c.NotRun)
	case c.TimedOut:
		return line + " timed out"
	default:
		return fmt.Sprintf("%s exited %d", line, c.ExitCode)
	}
}

type listing struct {
	label string
	items []string
}

func listed(listings []listing) (lines []string) {
	for _, l := range listings {
		if len(l.items) > 0 {
			lines = append(lines, l.label+": "+codes(l.items))
		}
	}
	return lines
}

// lastChecks returns the checks of the attempts that passed their tasks.
func lastChecks(r *audit.Record) (checks []audit.Check) {
	for _, result := range r.Results {
		if last := result.Last(); last != nil && result.Done() {
			checks = append(checks, last.Checks...)
		}
	}
	return checks
}

// concerns is what a reviewer should look at, most pressing first.
func concerns(r *audit.Record) []string {
	lines := taskConcerns(r)
	var written []string
	for _, file := range r.Files {
		// An edit that changes what a test expects is shown above. Records without a proof do not tell the two apart.
		if file.Flag == audit.FlagEditedTest && r.Final != nil && r.Final.Proof == nil && file.Removed > 0 {
			lines = append(lines, "Existing tests were edited: "+code(file.Path))
		} else if file.Flag != "" {
			written = append(written, file.Path)
		}
	}
	lines = append(lines, listed([]listing{{"The model wrote tests here, so they may share its mistakes", written}})...)
	if final := r.Final; final != nil {
		lines = append(lines, listed([]listing{
			{"Failing before, and still", final.FailingBefore}, {"Flaky", final.Flaky}, {"Changed, and no test passed there", final.Untested},
			{"Test files that did not run, the most related first", final.NotRun},
		})...)
	}
	for _, check := range lastChecks(r) {
		switch {
		case check.Status == audit.StatusSkipped && check.Name != "tests":
			lines = append(lines, "Not checked for "+plain(check.Name+": "+check.Detail))
		case check.Name == "plan compliance" && check.Detail != "":
			lines = append(lines, "Differs from the plan: "+plain(check.Detail))
		}
	}
	if review := r.Review; review != nil && len(review.Findings) > 0 {
		worst := review.Findings[0]
		lines = append(lines, fmt.Sprintf("The model's review has %s, unchecked. The first (%s, %s): %s", text.Count(len(review.Findings), "finding"),
			plain(worst.Severity), code(fmt.Sprintf("%s:%d", worst.File, worst.Line)), plain(worst.Problem)))
	}
	if review := r.Review; review != nil && review.Correction != nil && !review.Correction.Kept {
		lines = append(lines, "The review asked for a correction, and none that passed the checks came of it.")
	}
	if plan := r.Stage1().Plan; plan != nil && plan.Fallback {
		lines = append(lines, "The planner gave no valid plan, so the whole request became one task.")
	}
	return slices.Compact(append(lines, each(r.Notices, plain)...))
}

func taskConcerns(r *audit.Record) (lines []string) {
	if len(r.Adopted) > 0 {
		lines = append(lines, "The branch also has commits by people, up to "+codes(each(r.Adopted, audit.Short))+". The checks and the files below include them.")
	}
	for _, result := range r.CurrentResults() {
		id := plain(result.TaskID)
		if slices.ContainsFunc(result.Attempts, func(a *audit.Attempt) bool { return slices.Contains(a.Forms, audit.FormRewrite) }) {
			lines = append(lines, id+" wrote a function anew without seeing its old body. Check that nothing untested was lost.")
		}
		if last := result.Last(); last != nil && slices.Contains(last.Forms, audit.FormLine) {
			lines = append(lines, id+" tried new versions of single lines until the tests passed. Check that the change is right, and does not only fit the tests.")
		}
		switch result.Status {
		case audit.StatusFailed:
			for _, attempt := range slices.Backward(result.Attempts) {
				if attempt.Status == audit.StatusFailed {
					lines = append(lines, fmt.Sprintf("The last error of %s: %s", id, code(attempt.Error)))
					break
				}
			}
		case audit.StatusSkipped:
			lines = append(lines, fmt.Sprintf("%s was not done: %s.", id, plain(result.Reason)))
		case audit.StatusDisputed:
			lines = append(lines, fmt.Sprintf("%s: %s. Either the code or that test is wrong; the test is in the branch's history.", id, plain(result.Reason)))
		case audit.StatusDropped:
			lines = append(lines, "No test could be written first: "+plain(result.Reason)+".")
		}
	}
	return lines
}
