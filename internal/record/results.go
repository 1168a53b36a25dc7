package record

import (
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/text"
)

// Status is how a task, an attempt or a check stands.
type Status string

// The statuses.
const (
	StatusRunning   Status = "running"
	StatusPassed    Status = "passed"
	StatusFailed    Status = "failed"
	StatusSkipped   Status = "skipped"   // a task whose dependency failed; a check that could not run
	StatusUnchanged Status = "unchanged" // a task that earlier tasks had already done
	StatusStopped   Status = "stopped"   // a task that the model cannot do as planned; its commits stay
	StatusAnswered  Status = "answered"  // a comment that got an answer and no change
	StatusUnmet     Status = "unmet"     // a comment that could not be met; its commits are off the branch
	StatusDropped   Status = "dropped"   // a generated test that was taken out again
	StatusRefused   Status = "refused"   // a reply that changed nothing
	StatusDeferred  Status = "deferred"  // a failure that a later task has to mend
	StatusDisputed  Status = "disputed"  // an attempt that fails only the generated test
)

// The values of Attempt.Step, and of the Pullwright-Step trailer.
const (
	StepTask       = "task"
	StepCorrection = "correction"
	StepRevert     = "revert"
)

// The values of Attempt.Strategy.
const (
	First     = "first"
	Repair    = "repair"
	Fresh     = "fresh"     // in a new conversation, with another seed
	Escalate  = "escalate"  // in a new conversation, with the escalation model
	KnownFix  = "known_fix" // by code, with no model
	ForReview = "review"    // for what the review found
)

// The values of Attempt.Cause.
const (
	CauseCutOff    = "cut_off"
	CauseRepeating = "repeating"
	CauseNoChange  = "no_change"
	CauseBadEdit   = "bad_edit"
	CauseNoCode    = "no_code"
	CauseCannot    = "cannot"
)

// Result is what became of one task. From is the commit that it started on.
type Result struct {
	TaskID   string     `json:"task_id"`
	Status   Status     `json:"status"`
	Reason   string     `json:"reason,omitempty"`
	From     string     `json:"from,omitempty"`
	Attempts []*Attempt `json:"attempts,omitempty"`
}

// Attempt is one try at a task, or a revert. Error is what the next attempt is told.
type Attempt struct {
	Number   int       `json:"number"`
	Step     string    `json:"step"`
	Strategy string    `json:"strategy,omitempty"`
	Model    string    `json:"model,omitempty"`
	Status   Status    `json:"status"`
	Refusal  string    `json:"refusal,omitempty"`
	Cause    string    `json:"refusal_cause,omitempty"`
	Forms    []string  `json:"forms,omitempty"`
	Lesson   string    `json:"lesson,omitempty"`
	Fixes    []Fix     `json:"fixes,omitempty"`
	Checks   []Check   `json:"checks,omitempty"`
	Tests    *TestRun  `json:"tests,omitempty"`
	Error    string    `json:"error,omitempty"`
	Known    []string  `json:"known_issues,omitempty"`
	Mended   []string  `json:"known_fixes,omitempty"`
	Files    []File    `json:"files,omitempty"`
	Diff     string    `json:"diff,omitempty"`
	Tree     string    `json:"tree,omitempty"`
	Commit   string    `json:"commit,omitempty"`
	At       time.Time `json:"at,omitzero"`
	Seconds  float64   `json:"seconds"`

	// Answer is what the model said to a reviewer's comment.
	Answer string `json:"answer,omitempty"`
	// Conversation numbers the task's conversation that the attempt ended in. Without one, the next attempt starts its own.
	Conversation int    `json:"conversation,omitempty"`
	Looks        []Look `json:"look_ups,omitempty"`
	// Candidates are the draws that the checks chose among, if there was more than one.
	Candidates []Candidate `json:"candidates,omitempty"`
}

// KeptDiff is a patch as Attempt.Diff keeps it.
func KeptDiff(patch string) string { return text.Shorten(text.Clean(patch), 40_000) }

// Candidate is one draw of an attempt. Its reply is among the calls. Line, in a stored record, is the one line that it
// rewrote. One that repeats earlier code is not checked again.
type Candidate struct {
	Number  int    `json:"number"`
	Line    int    `json:"line,omitempty"`
	Status  Status `json:"status"`
	Tree    string `json:"tree,omitempty"`
	Repeats bool   `json:"repeats,omitempty"`
	Chosen  bool   `json:"chosen,omitempty"`
}

// Check is one check of an attempt. Skill names the verification skill that it belongs to.
type Check struct {
	Name   string `json:"name"`
	Skill  string `json:"skill,omitempty"`
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"`
}

// File is one changed file. Flag is why a reviewer should look at it.
type File struct {
	Path    string `json:"path"`
	Status  string `json:"status"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Flag    string `json:"flag,omitempty"`
	// Definitions are the functions, types and the like that differ.
	Definitions Definitions `json:"definitions,omitzero"`
	// Code, in Record.Files, is a new file's text or a changed file's hunks.
	Code string `json:"code,omitempty"`
}

// Definitions names what a change did to a file's definitions.
type Definitions struct {
	Added   []string `json:"added,omitempty"`
	Changed []string `json:"changed,omitempty"`
	Removed []string `json:"removed,omitempty"`
}

// Baseline is how the base commit's tests did. Detail explains the failing ones.
type Baseline struct {
	Commands []Command `json:"commands,omitempty"`
	Passed   int       `json:"passed"`
	Failing  []string  `json:"failing,omitempty"`
	Detail   string    `json:"detail,omitempty"`
}

// Explain returns the parts of Detail that are about some of the failing tests.
func (b *Baseline) Explain(ids []string) string {
	var kept strings.Builder
	keeping := false
	for line := range strings.Lines(b.Detail) {
		if i := slices.IndexFunc(b.Failing, func(id string) bool { return strings.HasPrefix(line, id+" ") }); i >= 0 {
			keeping = slices.Contains(ids, b.Failing[i])
		} else if strings.HasPrefix(line, "`") && strings.Contains(line, " failed") { // a command
			keeping = false
		}
		if keeping {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}

// TestRun is one run of the repository's checks on Tree, compared with the baseline.
type TestRun struct {
	Tree          string    `json:"tree"`
	Whole         bool      `json:"whole_suite"`
	Result        string    `json:"result"`
	Commands      []Command `json:"commands,omitempty"`
	Passed        int       `json:"passed"`
	Fixed         []string  `json:"fixed,omitempty"`
	Added         []string  `json:"added,omitempty"`
	NewlyFailing  []string  `json:"newly_failing,omitempty"`
	StillFailing  []string  `json:"required_failing,omitempty"`
	FailingBefore []string  `json:"failing_before,omitempty"`
	Missing       []string  `json:"missing,omitempty"`
	Flaky         []string  `json:"flaky,omitempty"`
	Skipped       []string  `json:"skipped,omitempty"`
	Broken        []string  `json:"broken,omitempty"`
	Untested      []string  `json:"untested,omitempty"`
	// Refusal says how the change gets round an existing test, if it does.
	Refusal string `json:"refusal,omitempty"`
	// NotRunCount is how many test files of a large suite did not run, and NotRun names the most related of them.
	NotRunCount int      `json:"not_run_count,omitempty"`
	NotRun      []string `json:"not_run,omitempty"`
	// Proof is set in Record.Final, once the checks hold.
	Proof *Proof `json:"proof,omitempty"`
}

// Command is a program that ran as a check. NotRun says why it did not.
type Command struct {
	Kind     string  `json:"kind"`
	Project  string  `json:"project,omitempty"`
	Command  string  `json:"command"`
	ExitCode int     `json:"exit_code"`
	TimedOut bool    `json:"timed_out,omitempty"`
	NotRun   string  `json:"not_run,omitempty"`
	Output   string  `json:"output,omitempty"`
	Seconds  float64 `json:"seconds"`
}

// Deferred reports whether the attempt left failing tests for a later task.
func (a *Attempt) Deferred() bool {
	return len(a.Checks) > 0 && a.Checks[len(a.Checks)-1].Status == StatusDeferred
}

// Holds reports whether nothing fails that must pass.
func (t *TestRun) Holds() bool {
	return len(t.NewlyFailing)+len(t.StillFailing)+len(t.Missing)+len(t.Broken)+len(t.Refusal) == 0
}

// Done reports whether the task's work is on the branch and its dependants may go on.
func (r *Result) Done() bool {
	return r.Status == StatusPassed || r.Status == StatusUnchanged || r.Status == StatusAnswered || r.Status == StatusDisputed
}

// Commits lists the task's commits, oldest first.
func (r *Result) Commits() []string {
	var commits []string
	for _, a := range r.Attempts {
		if a.Commit != "" {
			commits = append(commits, a.Commit)
		}
	}
	return commits
}

// Corrections counts the task's correction commits.
func (r *Result) Corrections() int {
	n := 0
	for _, a := range r.Attempts {
		if a.Step == StepCorrection && a.Commit != "" {
			n++
		}
	}
	return n
}

// Seconds is the time that the task took.
func (r *Result) Seconds() float64 {
	total := 0.0
	for _, a := range r.Attempts {
		total += a.Seconds
	}
	return total
}

// Last returns the latest attempt, or nil.
func (r *Result) Last() *Attempt {
	if len(r.Attempts) == 0 {
		return nil
	}
	return r.Attempts[len(r.Attempts)-1]
}

// The values of File.Flag.
const (
	FlagEditedTest = "existing test edited"
	FlagNewTest    = "test written by the model"
)

// FormRewrite and FormLine are among the Attempt.Forms of stored records: a function that was written without its old
// body in sight, and one of which the tests chose a line.
const (
	FormRewrite = "function written anew"
	FormLine    = "one line written anew"
)

// FormSections says, among Attempt.Forms, that the code came in several replies, as one was cut off.
const FormSections = "skeleton and sections"

// Failed counts the tests that fail, whether or not they did before.
func (t *TestRun) Failed() int {
	return len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.NewlyFailing, t.StillFailing, t.FailingBefore)))))
}
