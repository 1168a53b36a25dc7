package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// evidence says, a sentence each, what ran on the branch's last commit and how it ended.
func evidence(r *record.Record) (sentences []string) {
	final := r.Final
	if final == nil {
		return nil
	}
	proof := r.Proof().Tests
	if len(proof) == 1 {
		sentences = []string{code(proof[0]) + " fails without the change and passes with it"}
	} else if len(proof) > 1 {
		sentences = []string{firstCodes(proof, 3) + " fail without the change and pass with it"}
	}
	sentences = append(sentences, listed([]listing{
		{"Newly failing", final.NewlyFailing}, {"Had to pass, and fail", final.StillFailing},
		{"Passed before, and no longer run", final.Missing}, {"Failed before, pass now", without(final.Fixed, proof)},
	})...)
	ran := telling(r)
	const most = 2
	for _, command := range ran[:min(len(ran), most)] {
		line := commandLine(command)
		if failedOnBase(r, command) && (command.Kind != testCommand || final.Holds()) {
			line += ", as on the base"
		}
		sentences = append(sentences, line)
	}
	if more := len(ran) - most; more > 0 {
		sentences = append(sentences, text.Count(more, "more command")+" under Results")
	}
	return append(each(sentences, func(s string) string { return s + "." }), tested(r)...)
}

const testCommand = "test"

// telling returns the commands that ran on the branch: those that newly fail, then the top project's, tests first.
func telling(r *record.Record) []record.Command {
	rank := func(c record.Command) (n int) {
		for _, later := range []bool{c.ExitCode == 0 && !c.TimedOut || failedOnBase(r, c), c.Project != "" && c.Project != ".", c.Kind != testCommand} {
			if n *= 2; later {
				n++
			}
		}
		return n
	}
	ran := slices.DeleteFunc(slices.Clone(r.Final.Commands), func(c record.Command) bool { return c.NotRun != "" })
	slices.SortStableFunc(ran, func(a, b record.Command) int { return rank(a) - rank(b) })
	return ran
}

func failedOnBase(r *record.Record, c record.Command) bool {
	return c.ExitCode != 0 && r.Baseline != nil && slices.ContainsFunc(r.Baseline.Commands, func(old record.Command) bool {
		return old.Command == c.Command && old.Project == c.Project && old.ExitCode == c.ExitCode
	})
}

// notRun has a line for the commands that could not run, if there are any.
func notRun(commands []record.Command) []string {
	var lines []string
	for _, c := range commands {
		if line := code(c.Command) + " (" + plain(c.NotRun) + ")"; c.NotRun != "" && !slices.Contains(lines, line) && len(lines) < 3 {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return []string{"Not run: " + strings.Join(lines, ", ")}
}

// alsoPassed names the checks other than tests that held.
func alsoPassed(r *record.Record) (held []string) {
	for _, check := range lastChecks(r) {
		if name := checkName(check); check.Status == record.StatusPassed && check.Name != "tests" && !slices.Contains(held, name) {
			held = append(held, name)
		}
	}
	return held
}

func checkName(check record.Check) string {
	if check.Name == "syntax" {
		return "syntax (" + check.Detail + ")"
	}
	return check.Name
}

func commandLine(c record.Command) string {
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
			lines = append(lines, l.label+": "+firstCodes(l.items, 4))
		}
	}
	return lines
}

// lastChecks returns the checks of the attempts that passed their tasks.
func lastChecks(r *record.Record) (checks []record.Check) {
	for _, result := range r.Results {
		if last := result.Last(); last != nil && result.Done() {
			checks = append(checks, last.Checks...)
		}
	}
	return checks
}

// concerns is what a reviewer should look at, most pressing first.
func concerns(r *record.Record) []string {
	lines := taskConcerns(r)
	for _, file := range r.Files {
		// An edit that changes what a test expects is shown above. Records without a proof do not tell the two apart.
		if file.Flag == record.FlagEditedTest && r.Final != nil && r.Final.Proof == nil && file.Removed > 0 {
			lines = append(lines, "Existing tests were edited: "+code(file.Path))
		}
	}
	for _, rule := range r.Libraries {
		if rule.Overruled {
			lines = append(lines, "The request's rule on "+code(rule.Name)+" is not followed, as another rule says the opposite.")
		}
	}
	if final := r.Final; final != nil {
		lines = append(lines, listed([]listing{
			{"Failing before, and still", final.FailingBefore}, {"Flaky", final.Flaky}, {"Changed, and no test passed there", final.Untested},
			{"Test files that did not run, the most related first", final.NotRun},
		})...)
		lines = append(lines, notRun(final.Commands)...)
	}
	for _, check := range lastChecks(r) {
		switch {
		case check.Status == record.StatusSkipped && check.Name != "tests":
			lines = append(lines, "Not checked for "+prose(check.Name+": "+check.Detail))
		case check.Name == "plan compliance" && check.Detail != "":
			lines = append(lines, "Differs from the plan: "+plain(check.Detail))
		}
	}
	if review := r.Review; review != nil && len(review.Findings) > 0 {
		worst := review.Findings[0]
		lines = append(lines, fmt.Sprintf("The model's review has %s, unchecked. The first (%s, %s): %s", text.Count(len(review.Findings), "finding"),
			plain(worst.Severity), code(fmt.Sprintf("%s:%d", worst.File, worst.Line)), prose(worst.Problem)))
	}
	if review := r.Review; review != nil && review.Correction != nil && !review.Correction.Kept {
		lines = append(lines, "The review asked for a correction, and none that passed the checks came of it.")
	}
	if plan := r.Stage1().Plan; plan != nil && plan.Fallback {
		lines = append(lines, "The planner gave no valid plan, so the whole request became one task.")
	}
	if c := r.Stage1().Refinement; c != nil && len(c.Assumptions) > 0 {
		lines = append(lines, "Assumed: "+prose(strings.ReplaceAll(strings.Join(c.Assumptions, "; "), ".; ", "; ")))
	}
	if r.Stage1().Direct {
		lines = append(lines, "Quick effort: the request is one small task, so no model refined, judged, planned or reviewed it.")
	}
	var once []string
	for _, line := range append(lines, each(r.Notices, prose)...) {
		if !slices.Contains(once, line) {
			once = append(once, line)
		}
	}
	return once
}

func taskConcerns(r *record.Record) (lines []string) {
	if len(r.Adopted) > 0 {
		lines = append(lines, "The branch also has commits by people, up to "+codes(each(r.Adopted, record.Short))+". The checks and the files below include them.")
	}
	for _, result := range r.CurrentResults() {
		id := plain(result.TaskID)
		if slices.ContainsFunc(result.Attempts, func(a *record.Attempt) bool { return slices.Contains(a.Forms, record.FormRewrite) }) {
			lines = append(lines, id+" wrote a function anew without seeing its old body. Check that nothing untested was lost.")
		}
		if last := result.Last(); last != nil && slices.Contains(last.Forms, record.FormLine) {
			lines = append(lines, id+" tried new versions of single lines until the tests passed. Check that the change is right, and does not only fit the tests.")
		}
		switch result.Status {
		case record.StatusFailed:
			for _, attempt := range slices.Backward(result.Attempts) {
				if attempt.Status == record.StatusFailed {
					lines = append(lines, fmt.Sprintf("The last error of %s: %s", id, code(attempt.Error)))
					break
				}
			}
		case record.StatusSkipped:
			lines = append(lines, fmt.Sprintf("%s was not done: %s.", id, plain(result.Reason)))
		case record.StatusDisputed:
			lines = append(lines, fmt.Sprintf("%s: %s. Either the code or that test is wrong; the test is in the branch's history.", id, plain(result.Reason)))
		case record.StatusDropped:
			lines = append(lines, "No test could be written first: "+plain(result.Reason)+".")
		}
	}
	return lines
}
